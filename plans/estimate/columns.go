package estimate

import (
	"math"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// table is where some columns come from. Of its rows, its own filter leaves kept.
type table struct{ rows, kept float64 }

// column describes values as they are in their table, before any filter.
type column struct {
	table    *table
	distinct float64
	// counted is false where distinct is only an upper bound.
	counted bool
	// listed, unless zero, is the number of values that the table's filter allows.
	listed       float64
	nullFraction float64
	bounded      bool
	low, high    float64
}

func (c *column) remaining() float64 {
	if c.listed > 0 {
		return min(c.distinct, c.listed)
	}
	return c.distinct
}

// column describes an expression by the one column that it reads. The table is nil if there is no such column.
func (e *Estimator) column(x expr.Expr) *column {
	switch x := x.(type) {
	case *expr.Attribute:
		if c := e.columns[x.ID]; c != nil {
			return c
		}
	case *expr.Literal:
		return &column{table: &table{rows: 1, kept: 1}, distinct: 1, counted: true}
	case *expr.Cast:
		if x.To.Kind().IsNumeric() && x.Child.Type().Kind().IsNumeric() {
			return e.column(x.Child)
		}
	}
	read := expr.Collect[*expr.Attribute](x)
	if len(read) == 0 || e.columns[read[0].ID] == nil || len(expr.SetOf(read)) > 1 ||
		expr.Contains[*expr.AggregateCall](x) || expr.Contains[*expr.WindowCall](x) {
		return &column{}
	}
	source := e.columns[read[0].ID]
	derived := &column{table: source.table, distinct: source.distinct, nullFraction: source.nullFraction}
	if remainder, ok := x.(*expr.Arithmetic); ok && remainder.Op == expr.Remainder {
		if divisor, ok := constant(remainder.Right); ok && math.Abs(divisor) < derived.distinct {
			derived.distinct, derived.counted = max(1, math.Abs(divisor)), true
		}
	}
	return derived
}

func (e *Estimator) describeRelation(p *logical.Relation) float64 {
	statistics := p.Source.Statistics()
	rows := statistics.Rows
	origin := &table{rows: rows, kept: rows}
	columns := make([]column, len(p.Attributes))
	for i, attribute := range p.Attributes {
		columns[i] = column{table: origin, distinct: max(1, rows)}
		if attribute.DataType == types.Boolean {
			columns[i].distinct, columns[i].counted = 2, true
		}
		if statistics.Columns != nil {
			columns[i].refine(statistics.Columns[i], attribute.DataType)
		}
		e.columns[attribute.ID] = &columns[i]
	}
	return rows
}

func (c *column) refine(statistics logical.ColumnStatistics, t types.DataType) {
	c.nullFraction = min(1, statistics.Nulls/max(1, c.table.rows))
	low, hasLow := number(statistics.Min, t)
	high, hasHigh := number(statistics.Max, t)
	c.low, c.high, c.bounded = low, high, hasLow && hasHigh
	if statistics.Distinct > 0 {
		c.distinct, c.counted = statistics.Distinct, true
	}
	if step := stepOf(t); c.bounded && step > 0 {
		if span := (high-low)/step + 1; span <= c.distinct {
			c.distinct, c.counted = span, true
		}
	}
}

// stepOf gives the distance between neighbouring values of t, or zero if they are dense.
func stepOf(t types.DataType) float64 {
	if decimal, ok := t.(types.DecimalType); ok {
		return math.Pow10(-decimal.Scale)
	}
	if t.Kind().IsIntegral() || t == types.Date {
		return 1
	}
	return 0
}

func (e *Estimator) describeRange(p *logical.Range) float64 {
	rows := float64(p.Count())
	first := float64(p.Start)
	last := first + (rows-1)*float64(p.Step)
	e.columns[p.ID.ID] = &column{
		table: &table{rows: rows, kept: rows}, distinct: max(1, rows), counted: true,
		bounded: true, low: min(first, last), high: max(first, last),
	}
	return rows
}

func (e *Estimator) describeUnknown(attributes []*expr.Attribute, rows float64) float64 {
	origin := &table{rows: rows, kept: rows}
	for _, attribute := range attributes {
		e.columns[attribute.ID] = &column{table: origin, distinct: max(1, rows)}
	}
	return rows
}

func (e *Estimator) describeList(list []expr.Expr, rows float64) float64 {
	origin := &table{rows: rows, kept: rows}
	for _, item := range list {
		if alias, ok := item.(*expr.Alias); ok {
			c := e.column(alias.Child)
			if c.table == nil {
				c = &column{table: origin, distinct: max(1, rows)}
			}
			e.columns[alias.ID] = c
		}
	}
	return rows
}

func (e *Estimator) describeExpand(p *logical.Expand, input float64) float64 {
	sets := float64(len(p.Projections))
	for i, attribute := range p.Attributes {
		if _, isConstant := p.Projections[0][i].(*expr.Literal); isConstant {
			e.describeUnknown(p.Attributes[i:i+1], sets)
		} else if source := e.column(p.Projections[0][i]); source.table != nil {
			e.columns[attribute.ID] = source
		}
	}
	return input * sets
}

// describeUnion widens the first input's columns, whose IDs the union's have.
func (e *Estimator) describeUnion(p *logical.Union, rows float64) float64 {
	origin := &table{rows: rows, kept: rows}
	for _, attribute := range p.Inputs[0].Output() {
		if first := e.columns[attribute.ID]; first != nil {
			origin.rows = max(origin.rows, first.table.rows)
			e.columns[attribute.ID] = &column{table: origin, distinct: first.distinct, counted: first.counted}
		}
	}
	return rows
}

func (e *Estimator) noteListedValues(conjunct expr.Expr) {
	if c := e.listedColumn(conjunct); c != nil {
		if count := float64(len(conjunct.Children()) - 1); c.listed == 0 || count < c.listed {
			c.listed = count
		}
	}
}

func constant(e expr.Expr) (float64, bool) {
	if literal, ok := e.(*expr.Literal); ok {
		return number(literal.Value, literal.DataType)
	}
	return 0, false
}

func number(value types.Value, t types.DataType) (float64, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case types.Int128:
		decimal, ok := t.(types.DecimalType)
		return float64(int64(value.Lo)) / math.Pow10(decimal.Scale), ok && value.IsInt64()
	}
	return 0, false
}
