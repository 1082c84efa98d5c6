package optimizer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// collapseProjects merges a Project into the Project or Aggregate below it,
// unless that would compute something twice, and drops one that changes nothing.
func collapseProjects(_ *optimizer, p logical.Plan) logical.Plan {
	project, ok := p.(*logical.Project)
	if !ok {
		return p
	}
	switch child := project.Child.(type) {
	case *logical.Project:
		if list, ok := inline(project.List, child.List); ok {
			project = &logical.Project{List: list, Child: child.Child}
		}
	case *logical.Aggregate:
		if list, ok := inline(project.List, child.List); ok {
			return &logical.Aggregate{GroupBy: child.GroupBy, List: list, Child: child.Child}
		}
	}
	if all(project.List, isColumn) && expr.AreColumns(project.List, project.Child.Output()) {
		return project.Child
	}
	return project
}

// inline rewrites upper, which reads the columns of lower, to read what lower does.
func inline(upper, lower []expr.Expr) ([]expr.Expr, bool) {
	aliases := make(map[expr.ID]*expr.Alias)
	for _, item := range lower {
		if alias, ok := item.(*expr.Alias); ok {
			aliases[alias.ID] = alias
		}
	}
	in := inliner{aliases: aliases, used: make(expr.IDSet, len(aliases)), ok: true}
	list := make([]expr.Expr, len(upper))
	for i, item := range upper {
		if list[i] = in.item(item); !in.ok {
			return nil, false
		}
	}
	return list, true
}

type inliner struct {
	aliases map[expr.ID]*expr.Alias
	used    expr.IDSet
	ok      bool
}

// take returns the alias that defines column, or nil, and notes a second use of a costly one.
func (in *inliner) take(column *expr.Attribute) *expr.Alias {
	alias := in.aliases[column.ID]
	if alias != nil && !isCheap(alias.Child) {
		in.ok = in.ok && !in.used.Has(column.ID)
		in.used[column.ID] = struct{}{}
	}
	return alias
}

func (in *inliner) item(item expr.Expr) expr.Expr {
	if column, ok := expr.Unalias(item).(*expr.Attribute); ok {
		switch alias := in.take(column); {
		case alias == nil:
			return item
		case item == column:
			return alias
		default:
			return item.WithChildren([]expr.Expr{alias.Child})
		}
	}
	return in.operand(item, false)
}

// operand inlines within an expression. A lambda's body runs many times for a row.
func (in *inliner) operand(e expr.Expr, inLambda bool) expr.Expr {
	switch e := e.(type) {
	case *expr.Lambda:
		inLambda = true
	case *expr.Attribute:
		alias := in.take(e)
		if alias == nil {
			return e
		}
		if !isCheap(alias.Child) && (inLambda || largerThan(alias.Child, maxInlinedNodes) || expr.Volatile(alias.Child)) {
			in.ok = false
		}
		return alias.Child
	}
	return expr.MapChildren(e, func(child expr.Expr) expr.Expr { return in.operand(child, inLambda) })
}

// isCheap reports whether computing e twice costs nothing. The planner computes equal aggregate calls once.
func isCheap(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Attribute, *expr.Literal:
		return true
	case *expr.GetField:
		return isCheap(e.Child)
	case *expr.AggregateCall:
		return !expr.Volatile(e)
	}
	return false
}
