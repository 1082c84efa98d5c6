package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// pruneColumns stops computing and carrying the columns that nothing reads.
func pruneColumns(_ *optimizer, plan logical.Plan) logical.Plan {
	return pruner{used: columnsOf(plan)}.prune(plan)
}

// pruner goes down a plan, gathering in used the columns that the operators above have read.
type pruner struct{ used expr.IDSet }

func (r pruner) prune(p logical.Plan) logical.Plan {
	switch node := p.(type) {
	case *logical.Union:
		return r.union(node)
	case *logical.Project:
		if list, changed := r.keep(node.List); changed {
			p = &logical.Project{List: list, Child: node.Child}
		}
	case *logical.Aggregate:
		if list, changed := r.keep(node.List); changed {
			p = &logical.Aggregate{GroupBy: node.GroupBy, List: list, Child: node.Child}
		}
	case *logical.Window:
		if calls, changed := r.keep(node.Calls); len(calls) == 0 {
			return r.prune(node.Child)
		} else if changed {
			p = &logical.Window{Calls: calls, Child: node.Child}
		}
	case *logical.Expand:
		p = r.expand(node)
	}
	r.used.AddReferences(p.Expressions()...)
	switch p.(type) {
	case *logical.Project, *logical.Filter, *logical.Sample:
		return logical.MapChildren(p, r.prune)
	case *logical.Aggregate, *logical.Join, *logical.Sort, *logical.Window, *logical.Expand, *logical.Generate,
		*logical.Limit, *logical.Repartition, *logical.ObjectOperator:
		return logical.MapChildren(p, r.narrow)
	}
	return logical.MapChildren(p, func(child logical.Plan) logical.Plan {
		r.used.AddReferences(expr.Exprs(child.Output())...)
		return r.prune(child)
	})
}

func (r pruner) keep(list []expr.Expr) ([]expr.Expr, bool) {
	isUsed := func(item expr.Expr) bool { return r.used.Has(expr.ColumnID(item)) }
	if all(list, isUsed) {
		return list, false
	}
	kept, _ := partition(list, isUsed)
	return kept, true
}

// narrow prunes p, and puts a Project over it if it still gives columns that are not used.
func (r pruner) narrow(p logical.Plan) logical.Plan {
	needed := r.used.Keep(p.Output())
	if p = r.prune(p); len(p.Output()) > len(needed) {
		return &logical.Project{List: expr.Exprs(needed), Child: p}
	}
	return p
}

func (r pruner) usedPositions(columns []*expr.Attribute) []int {
	var positions []int
	for i, column := range columns {
		if r.used.Has(column.ID) {
			positions = append(positions, i)
		}
	}
	return positions
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}

func (r pruner) union(p *logical.Union) logical.Plan {
	positions := r.usedPositions(p.Inputs[0].Output())
	return logical.MapChildren(p, func(input logical.Plan) logical.Plan {
		columns := pick(input.Output(), positions)
		r.used.AddReferences(expr.Exprs(columns)...)
		return projected(r.prune(input), columns)
	})
}

func (r pruner) expand(p *logical.Expand) logical.Plan {
	positions := r.usedPositions(p.Attributes)
	if len(positions) == len(p.Attributes) {
		return p
	}
	pruned := &logical.Expand{Attributes: pick(p.Attributes, positions), Child: p.Child}
	for _, projection := range p.Projections {
		pruned.Projections = append(pruned.Projections, pick(projection, positions))
	}
	return pruned
}
