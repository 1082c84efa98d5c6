package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// maxInlinedNodes bounds the expressions that substitution builds, which could otherwise double at each step.
const maxInlinedNodes = 128

// pushFilters moves tests towards the scans. It stops at a limit or a sample,
// whose choice of rows would change. A test that can fail moves only where it meets no new rows.
func pushFilters(o *optimizer, p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Filter:
		return o.pushFilter(p)
	case *logical.Join:
		return pushJoinCondition(p)
	}
	return p
}

// splitMovable picks the conjuncts that may run ahead of the rest: none after a
// volatile one, and none that can fail after one that stays, which may be its guard.
func splitMovable(conjuncts []expr.Expr, wanted func(expr.Expr) bool) (moved, kept []expr.Expr) {
	for i, conjunct := range conjuncts {
		switch {
		case expr.Volatile(conjunct):
			return moved, append(kept, conjuncts[i:]...)
		case wanted(conjunct) && (len(kept) == 0 || !expr.MayFail(conjunct)):
			moved = append(moved, conjunct)
		default:
			kept = append(kept, conjunct)
		}
	}
	return moved, kept
}

func (o *optimizer) pushFilter(p *logical.Filter) logical.Plan {
	switch child := p.Child.(type) {
	case *logical.Filter:
		if expr.IsBarrier(child.Condition) {
			return pushPastCheck(p, child)
		}
		if lower := o.pushFilter(child); lower != child {
			return o.pushFilter(&logical.Filter{Condition: p.Condition, Child: lower})
		}
		return p
	case *logical.Join:
		return pushIntoJoin(p, child)
	case *logical.Union:
		return pushIntoUnion(p, child)
	}
	wanted, names := passage(p.Child)
	if wanted == nil || slices.ContainsFunc(p.Child.Expressions(), expr.Volatile) {
		return p
	}
	moved, kept := splitMovable(expr.Conjuncts(p.Condition), func(conjunct expr.Expr) bool {
		inlined := names.apply(conjunct)
		return wanted(inlined) && (!largerThan(inlined, maxInlinedNodes) || onlyRenames(conjunct, names))
	})
	if len(moved) == 0 {
		return p
	}
	below := filtered(p.Child.Children()[0], names.applyAll(moved))
	if o.enabled("MergeFilters") {
		below = mergeFilters(o, below)
	}
	return filtered(withChild(p.Child, below), kept)
}

func onlyRenames(e expr.Expr, names substitution) bool {
	return all(expr.Collect[*expr.Attribute](e), func(a *expr.Attribute) bool { return !largerThan(names.apply(a), 1) })
}

// passage says which tests can run below the operator p, once rewritten by names. It is nil if none can.
func passage(p logical.Plan) (wanted func(expr.Expr) bool, names substitution) {
	anything := func(expr.Expr) bool { return true }
	switch p := p.(type) {
	case *logical.Project:
		return anything, aliasesOf(p.List)
	case *logical.Sort, *logical.Repartition:
		return anything, nil
	case *logical.Aggregate:
		if len(p.GroupBy) > 0 {
			return func(e expr.Expr) bool { return !expr.Contains[*expr.AggregateCall](e) }, aliasesOf(p.List)
		}
	case *logical.Window:
		keys, _ := partition(expr.Unalias(p.Calls[0]).(*expr.WindowCall).PartitionBy, isColumn)
		return expr.References(keys...).Covers, nil
	case *logical.Generate:
		generated := expr.SetOf(p.Generated)
		return func(e expr.Expr) bool { return !generated.Touches(e) && !expr.MayFail(e) }, nil
	case *logical.Expand:
		names = substitution{}
		for i, column := range p.Attributes {
			if all(p.Projections, func(row []expr.Expr) bool { return expr.Equal(row[i], p.Projections[0][i]) }) {
				names[column.ID] = p.Projections[0][i]
			}
		}
		return columnsOf(p.Child).Covers, names
	}
	return nil, nil
}

func pushIntoUnion(p *logical.Filter, union *logical.Union) logical.Plan {
	moved, kept := splitMovable(expr.Conjuncts(p.Condition), func(expr.Expr) bool { return true })
	if len(moved) == 0 {
		return p
	}
	columns := union.Output()
	return filtered(logical.MapChildren(union, func(input logical.Plan) logical.Plan {
		return filtered(input, renaming(columns, input.Output()).applyAll(moved))
	}), kept)
}

// pushIntoJoin moves tests into an inner join's condition, and for other joins to a side that is never padded with NULLs.
func pushIntoJoin(p *logical.Filter, join *logical.Join) logical.Plan {
	if join.Type == logical.FullOuter || join.Condition != nil && expr.Volatile(join.Condition) {
		return p
	}
	side := &join.Left
	if join.Type == logical.RightOuter {
		side = &join.Right
	}
	columns, dropsRows := columnsOf(*side), join.Type == logical.LeftSemi || join.Type == logical.LeftAnti
	moved, kept := splitMovable(expr.Conjuncts(p.Condition), func(conjunct expr.Expr) bool {
		return isInner(join) || columns.Covers(conjunct) && (!dropsRows || !expr.MayFail(conjunct))
	})
	conjuncts := expr.Conjuncts(join.Condition)
	switch {
	case len(moved) == 0:
		return p
	case isInner(join):
		join = rejoined(join, join.Left, join.Right, append(conjuncts, moved...))
		join.Type = logical.Inner
	case side == &join.Left:
		join = rejoined(join, filtered(join.Left, moved), join.Right, conjuncts)
	default:
		join = rejoined(join, join.Left, filtered(join.Right, moved), conjuncts)
	}
	return filtered(pushJoinCondition(join), kept)
}

// filterableSides says from which sides of a join the rows without a match may be removed.
func filterableSides(join *logical.Join) (left, right bool) {
	return isInner(join) || join.Type == logical.LeftSemi || join.Type == logical.RightOuter,
		join.Type != logical.RightOuter && join.Type != logical.FullOuter
}

// pushJoinCondition moves a test of one side to that side, unless it can fail: the join kept rows from it.
func pushJoinCondition(p *logical.Join) logical.Plan {
	if p.Condition == nil {
		return p
	}
	toLeft, toRight := filterableSides(p)
	columns := columnsOf(p.Left)
	isLeft := func(e expr.Expr) bool { return toLeft && columns.Covers(e) }
	moved, kept := splitMovable(expr.Conjuncts(p.Condition), func(e expr.Expr) bool {
		return (isLeft(e) || toRight && !columns.Touches(e)) && !expr.MayFail(e)
	})
	if len(moved) == 0 {
		return p
	}
	left, right := partition(moved, isLeft)
	return rejoined(p, filtered(p.Left, left), filtered(p.Right, right), kept)
}
