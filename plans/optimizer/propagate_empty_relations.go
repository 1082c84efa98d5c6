package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// propagateEmptyRelations removes the operators that have no rows to work on.
// An aggregate without keys stays, since it gives a row for none.
func propagateEmptyRelations(_ *optimizer, p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Join:
		return joinEmpty(p)
	case *logical.Union:
		return unionEmpty(p)
	case *logical.Limit:
		if p.Count == 0 || isEmpty(p.Child) {
			return emptied(p)
		}
	case *logical.Aggregate:
		if len(p.GroupBy) > 0 && isEmpty(p.Child) {
			return emptied(p)
		}
	case *logical.Project, *logical.Filter, *logical.Sort, *logical.Window, *logical.Expand, *logical.Generate, *logical.Sample:
		if isEmpty(p.Children()[0]) {
			return emptied(p)
		}
	}
	return p
}

func isEmpty(p logical.Plan) bool {
	relation, ok := p.(*logical.LocalRelation)
	return ok && len(relation.Rows) == 0
}

func emptied(p logical.Plan) logical.Plan { return &logical.LocalRelation{Attributes: p.Output()} }

func joinEmpty(p *logical.Join) logical.Plan {
	if !isEmpty(p.Left) && !isEmpty(p.Right) && !neverHolds(p.Condition) {
		return p
	}
	keepsLeft := !isEmpty(p.Left) && !isInner(p) && p.Type != logical.RightOuter && p.Type != logical.LeftSemi
	keepsRight := !isEmpty(p.Right) && (p.Type == logical.RightOuter || p.Type == logical.FullOuter)
	switch {
	case keepsLeft && keepsRight:
		return p
	case keepsLeft:
		return unmatched(p, p.Left)
	case keepsRight:
		return unmatched(p, p.Right)
	}
	return emptied(p)
}

// unmatched gives what join gives for the rows of side when none has a match.
func unmatched(join *logical.Join, side logical.Plan) logical.Plan {
	own := columnsOf(side)
	var list []expr.Expr
	for _, column := range join.Output() {
		switch {
		case own.Has(column.ID):
			list = append(list, column)
		case column == join.Exists:
			list = append(list, named(boolean(false), column))
		default:
			list = append(list, named(null(column.DataType), column))
		}
	}
	return &logical.Project{List: list, Child: side}
}

func unionEmpty(p *logical.Union) logical.Plan {
	inputs := slices.DeleteFunc(slices.Clone(p.Inputs), isEmpty)
	switch len(inputs) {
	case len(p.Inputs):
		return p
	case 0:
		return emptied(p)
	}
	list := expr.Exprs(inputs[0].Output())
	for i, column := range p.Output() {
		list[i] = named(list[i], column)
	}
	if inputs[0] = (&logical.Project{List: list, Child: inputs[0]}); len(inputs) == 1 {
		return inputs[0]
	}
	return &logical.Union{Inputs: inputs}
}
