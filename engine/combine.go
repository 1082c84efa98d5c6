package engine

import (
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// Join pairs the rows of two DataFrames: Join(other, on) or Join(other, on, how).
//
// on is a Column, or the name or []string of columns that both sides have, which then appear once.
// how is "inner" (the default), "left", "right", "full", "cross", "semi" or "anti".
func (df DataFrame) Join(other dataFrameOrDataset, onAndHow ...any) DataFrame {
	args := trailing("Join", onAndHow, 2)
	how, left, right := joinType(keyword(args, 1, "inner")), df.plan(), frameOf(other).plan()
	on := spread([]any{args.at(0)})
	if len(on) > 0 {
		if _, byName := on[0].(string); byName {
			return df.derive(&logical.UsingJoin{Type: how, Left: left, Right: right, Columns: stringList("Join", on)})
		}
	}
	return df.derive(&logical.Join{Type: how, Left: left, Right: right, Condition: joinCondition("Join", args.at(0))})
}

// CrossJoin pairs every row with every row of other.
func (df DataFrame) CrossJoin(other dataFrameOrDataset) DataFrame {
	return df.Join(other, nil, "cross")
}

func joinCondition(method string, on any) expr.Expr {
	if on == nil {
		return nil
	}
	return expr.Conjunction(mapSlice(spread([]any{on}), func(condition any) expr.Expr {
		column, ok := condition.(Column)
		if !ok {
			panic(wrongType(method, "a Column or the names of columns", condition))
		}
		return column.expression()
	}))
}

func joinType(how string) logical.JoinType {
	switch strings.ToLower(strings.ReplaceAll(how, "_", "")) {
	case "inner":
		return logical.Inner
	case "cross":
		return logical.Cross
	case "left", "leftouter":
		return logical.LeftOuter
	case "right", "rightouter":
		return logical.RightOuter
	case "outer", "full", "fullouter":
		return logical.FullOuter
	case "semi", "leftsemi":
		return logical.LeftSemi
	case "anti", "leftanti":
		return logical.LeftAnti
	}
	panic(sqlerr.New("UNSUPPORTED_JOIN_TYPE", "Unsupported join type %q. The types are inner, left, right, full, cross, semi and anti.", how))
}

// Union appends the rows of other, matching columns by position. It keeps duplicates: Distinct removes them.
func (df DataFrame) Union(other dataFrameOrDataset) DataFrame {
	return df.derive(&logical.Union{Inputs: []logical.Plan{df.plan(), frameOf(other).plan()}})
}

// UnionAll is Union.
func (df DataFrame) UnionAll(other dataFrameOrDataset) DataFrame { return df.Union(other) }

// UnionByName is Union with columns matched by name. If true follows, those that one side lacks are NULL there.
func (df DataFrame) UnionByName(other dataFrameOrDataset, allowMissingColumns ...bool) DataFrame {
	return df.derive(&logical.UnionByName{Left: df.plan(), Right: frameOf(other).plan(), AllowMissing: optional("UnionByName", allowMissingColumns, false)})
}

// Intersect keeps the distinct rows that other has too.
func (df DataFrame) Intersect(other dataFrameOrDataset) DataFrame {
	return df.derive(&logical.SetOperation{Left: df.plan(), Right: frameOf(other).plan()})
}

// IntersectAll keeps each row as many times as both sides have it.
func (df DataFrame) IntersectAll(other dataFrameOrDataset) DataFrame {
	return df.derive(&logical.SetOperation{All: true, Left: df.plan(), Right: frameOf(other).plan()})
}

// Except keeps the distinct rows that other does not have.
func (df DataFrame) Except(other dataFrameOrDataset) DataFrame {
	return df.derive(&logical.SetOperation{Except: true, Left: df.plan(), Right: frameOf(other).plan()})
}

// Subtract is Except.
func (df DataFrame) Subtract(other dataFrameOrDataset) DataFrame { return df.Except(other) }

// ExceptAll removes each row as many times as other has it.
func (df DataFrame) ExceptAll(other dataFrameOrDataset) DataFrame {
	return df.derive(&logical.SetOperation{Except: true, All: true, Left: df.plan(), Right: frameOf(other).plan()})
}
