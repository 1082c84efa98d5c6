package estimate

import (
	"math"

	"gospark/plans/expr"
)

// The fractions of rows that pass a test about which the statistics say nothing.
const (
	unknownEquality = 0.05
	unknownRange    = 0.33
	unknownTest     = 0.2
	unknownNull     = 0.05
)

// interval is the part of a column's span that range tests leave, as fractions of it.
type interval struct {
	column   *column
	from, to float64
	// most is the fraction that its narrowest list of values leaves. Tests of one column are far from independent.
	most float64
}

// Selectivity estimates the fraction of rows that meet all conjuncts. Rows must
// have seen the plans whose columns they read.
func (e *Estimator) Selectivity(conjuncts []expr.Expr) float64 {
	fraction := 1.0
	var intervals []interval
	for _, conjunct := range conjuncts {
		if next, ok := e.asInterval(conjunct); ok {
			intervals = intersect(intervals, next)
		} else if c := e.listedColumn(conjunct); c != nil {
			intervals = intersect(intervals, interval{column: c, to: 1, most: e.passing(conjunct)})
		} else {
			fraction *= e.passing(conjunct)
		}
	}
	for _, left := range intervals {
		fraction *= min(left.most, max(left.to-left.from, min(1/left.column.distinct, unknownEquality)))
	}
	return fraction
}

// listedColumn returns the column that test, an equality or an IN, allows only some constants in, or nil.
func (e *Estimator) listedColumn(test expr.Expr) *column {
	var value expr.Expr
	switch test := test.(type) {
	case *expr.In:
		value = test.Value
	case *expr.Comparison:
		if test.Op == expr.Eq && !expr.ReadsColumns(test.Right) {
			value = test.Left
		}
	}
	if attribute, ok := value.(*expr.Attribute); ok {
		return e.columns[attribute.ID]
	}
	return nil
}

func intersect(intervals []interval, next interval) []interval {
	for i, known := range intervals {
		if known.column == next.column {
			intervals[i].from, intervals[i].to = max(known.from, next.from), min(known.to, next.to)
			intervals[i].most = min(known.most, next.most)
			return intervals
		}
	}
	return append(intervals, next)
}

func (e *Estimator) asInterval(conjunct expr.Expr) (interval, bool) {
	test, ok := conjunct.(*expr.Comparison)
	if !ok || test.Op == expr.Eq || test.Op == expr.EqNullSafe {
		return interval{}, false
	}
	value, limit, op := test.Left, test.Right, test.Op
	if !expr.ReadsColumns(value) {
		value, limit, op = limit, value, op.Flip()
	}
	c := e.column(value)
	point, ok := constant(limit)
	if !ok || !c.bounded {
		return interval{}, false
	}
	step := max(stepOf(value.Type()), (c.high-c.low)*1e-9, math.SmallestNonzeroFloat64)
	if op == expr.Le || op == expr.Gt {
		point += step
	}
	below := min(1, max(0, (point-c.low)/(c.high-c.low+step)))
	if op == expr.Lt || op == expr.Le {
		return interval{column: c, to: below, most: 1}, true
	}
	return interval{column: c, from: below, to: 1, most: 1}, true
}

func (e *Estimator) passing(test expr.Expr) float64 {
	switch test := test.(type) {
	case *expr.Literal:
		if test.Value == true {
			return 1
		}
		return 0
	case *expr.Or:
		left, right := e.Selectivity(expr.Conjuncts(test.Left)), e.Selectivity(expr.Conjuncts(test.Right))
		return left + right - left*right
	case *expr.Not:
		return max(unknownEquality, 1-e.Selectivity(expr.Conjuncts(test.Child)))
	case *expr.IsNull:
		nulls := e.column(test.Child).nullFraction
		if test.Negated {
			return 1 - nulls
		}
		return max(nulls, unknownNull)
	case *expr.In:
		return min(1, float64(len(test.List))*e.oneValue(test.Value))
	case *expr.Comparison:
		switch {
		case test.Op != expr.Eq && test.Op != expr.EqNullSafe:
			return unknownRange
		case !expr.ReadsColumns(test.Left):
			return e.oneValue(test.Right)
		case !expr.ReadsColumns(test.Right):
			return e.oneValue(test.Left)
		}
		return min(e.oneValue(test.Left), e.oneValue(test.Right))
	}
	return unknownTest
}

// oneValue estimates the fraction of rows in which x has a given value.
func (e *Estimator) oneValue(x expr.Expr) float64 {
	c := e.column(x)
	switch {
	case c.counted:
		return 1 / c.distinct
	case c.table != nil:
		return max(1/c.distinct, unknownEquality)
	}
	return unknownEquality
}
