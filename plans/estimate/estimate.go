// Package estimate guesses how many rows and bytes a logical plan gives, from
// its sources' statistics. It may import logical, expr and types.
package estimate

import (
	"math"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// Estimator remembers what it has worked out about the plans of one query.
type Estimator struct {
	rows    map[logical.Plan]float64
	columns map[expr.ID]*column
}

// New returns an Estimator that knows nothing yet.
func New() *Estimator {
	return &Estimator{rows: map[logical.Plan]float64{}, columns: map[expr.ID]*column{}}
}

// Rows estimates the number of rows that p gives.
func (e *Estimator) Rows(p logical.Plan) float64 {
	rows, known := e.rows[p]
	if !known {
		rows = min(e.count(p), 1e30)
		e.rows[p] = rows
	}
	return rows
}

// Bytes estimates the size of p's rows in memory.
func (e *Estimator) Bytes(p logical.Plan) float64 {
	return e.Rows(p) * RowBytes(p.Output())
}

// RowBytes estimates the size of one row from its types.
func RowBytes(columns []*expr.Attribute) float64 {
	width := 8.0
	for _, attribute := range columns {
		width += sizeOf(attribute.DataType)
	}
	return width
}

func sizeOf(t types.DataType) float64 {
	switch kind := t.Kind(); {
	case kind == types.String, kind == types.Binary:
		return 20
	case kind.IsNested():
		return 64
	case kind <= types.Integer, kind == types.Float, kind == types.Date:
		return 4
	}
	return 8
}

const (
	rowsPerGenerator = 4
	recursionGrowth  = 10
)

func (e *Estimator) count(p logical.Plan) float64 {
	input := 0.0
	for _, child := range p.Children() {
		input += e.Rows(child)
	}
	switch p := p.(type) {
	case *logical.Relation:
		return e.describeRelation(p)
	case *logical.LocalRelation:
		return e.describeUnknown(p.Attributes, float64(len(p.Rows)))
	case *logical.Range:
		return e.describeRange(p)
	case *logical.RecursionRef:
		return e.describeUnknown(p.Attributes, recursionGrowth)
	case *logical.Recursion:
		return input * recursionGrowth
	case *logical.Filter:
		return e.filter(p, input)
	case *logical.Project:
		return e.describeList(p.List, input)
	case *logical.Aggregate:
		return e.describeList(p.List, e.Groups(p.GroupBy, input))
	case *logical.Deduplicate:
		return e.Groups(p.Keys, input)
	case *logical.Window:
		return e.describeList(p.Calls, input)
	case *logical.Expand:
		return e.describeExpand(p, input)
	case *logical.Generate:
		return e.describeUnknown(p.Generated, input*rowsPerGenerator)
	case *logical.ObjectOperator:
		return e.describeUnknown(p.Attributes, input)
	case *logical.Union:
		return e.describeUnion(p, input)
	case *logical.Join:
		return e.join(p)
	case *logical.Sample:
		return input * (p.Upper - p.Lower)
	case *logical.Limit:
		if input = max(0, input-float64(p.Offset)); p.Count != logical.NoLimit {
			return min(input, float64(p.Count))
		}
	}
	return input
}

func (e *Estimator) filter(p *logical.Filter, input float64) float64 {
	conjuncts := expr.Conjuncts(p.Condition)
	rows := atLeastOne(input*e.Selectivity(conjuncts), input)
	if relation, ok := p.Child.(*logical.Relation); ok && len(relation.Attributes) > 0 {
		e.columns[relation.Attributes[0].ID].table.kept = rows
		for _, conjunct := range conjuncts {
			e.noteListedValues(conjunct)
		}
	}
	return rows
}

// atLeastOne keeps a product of small fractions from claiming that input's rows all go.
func atLeastOne(rows, input float64) float64 { return max(rows, min(1, input)) }

// Groups estimates the distinct values of keys among input rows of a plan that Rows has seen.
func (e *Estimator) Groups(keys []expr.Expr, input float64) float64 {
	if len(keys) == 0 {
		return 1
	}
	var tables []*table
	perTable := map[*table]float64{}
	for _, key := range keys {
		c := e.column(key)
		if c.table == nil {
			return input
		}
		if _, seen := perTable[c.table]; !seen {
			tables, perTable[c.table] = append(tables, c.table), 1
		}
		perTable[c.table] = min(perTable[c.table]*c.remaining(), c.table.kept)
	}
	groups := 1.0
	for _, table := range tables {
		groups *= max(1, perTable[table])
	}
	return math.Min(groups, input)
}

// SeldomRepeat reports whether counts of their values, and not just the lack of any, say that most of input rows differ in keys.
func (e *Estimator) SeldomRepeat(keys []expr.Expr, input float64) bool {
	counted := slices.DeleteFunc(slices.Clone(keys), func(key expr.Expr) bool { return !e.column(key).counted })
	return len(counted) > 0 && e.Groups(counted, input) > input/2
}
