package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
)

func (b *binder) plan(p logical.Plan) logical.Plan {
	b.enter()
	saved, at := b.enclosing, b.at
	resolved := b.node(p)
	b.enclosing, b.at = saved, at
	b.leave()
	return resolved
}

// secondPlan resolves a plan that may have parts in common with one resolved before it.
func (b *binder) secondPlan(p logical.Plan) logical.Plan {
	defer b.restore(b.enclosing)
	b.needsNewIDs = true
	return b.plan(p)
}

// node may change b.enclosing for p's children, since plan restores it.
func (b *binder) node(p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.Frame:
		return b.frame(p)
	case *logical.SQLQuery:
		b.parameters = &logical.WithParameters{Positional: p.Positional, Named: p.Named}
		return b.plan(must(parser.Statement(p.Text)))
	case *logical.WithParameters:
		b.parameters = p
		return b.plan(p.Child)
	case *logical.With:
		b.defineCTEs(p)
		return b.plan(p.Child)
	case *logical.NamedWindows:
		b.windows = p.Windows
		return b.plan(p.Child)
	case *logical.Table:
		return b.table(p)
	case *logical.TableFunction:
		return b.tableFunction(p.Call)
	case *logical.InlineTable:
		return b.inlineTable(p)
	case *logical.Range:
		return newRange(*p)
	case *logical.Relation, *logical.LocalRelation:
		return b.reuse(p)
	case *logical.SubqueryAlias, *logical.Hint, *logical.Sample:
		return logical.MapChildren(p, b.plan)
	case *logical.Project:
		s := b.scopeOf(b.plan(p.Child))
		return s.selectItems(s.items(p.List))
	case *logical.Aggregate:
		return b.aggregate(p, nil)
	case *logical.Having:
		return b.aggregate(p.Child.(*logical.Aggregate), p.Condition)
	case *logical.Filter:
		return b.filter(p.Condition, b.plan(p.Child))
	case *logical.Sort:
		return b.sort(p)
	case *logical.Repartition:
		return b.repartition(*p, b.plan(p.Child))
	case *logical.Limit:
		return b.limit(p)
	case *logical.UnresolvedLimit:
		return b.unresolvedLimit(p)
	case *logical.UnresolvedHint:
		return b.hint(p)
	case *logical.LateralView:
		return b.lateralView(p)
	case *logical.Join:
		return b.join(p)
	case *logical.UsingJoin:
		return b.usingJoin(p)
	case *logical.Union:
		return b.union(b.operands(p.Inputs...))
	case *logical.SetOperation:
		return b.setOperation(p)
	}
	return b.reshape(p)
}

func (b *binder) reshape(p logical.Plan) logical.Plan {
	switch p := p.(type) {
	case *logical.WithColumns:
		return b.withColumns(p)
	case *logical.Drop:
		return b.drop(p)
	case *logical.Rename:
		return b.rename(p)
	case *logical.ToDF:
		return b.toDF(p)
	case *logical.ToSchema:
		return b.toSchema(p)
	case *logical.Distinct:
		return b.distinct(p.Names, b.plan(p.Child))
	case *logical.UnionByName:
		return b.unionByName(p)
	case *logical.GroupedAggregate:
		return b.groupedAggregate(p)
	case *logical.Apply:
		return b.applyFunc(p)
	case *logical.Pivot:
		return b.pivot(p)
	case *logical.Unpivot:
		return b.unpivot(p)
	case logical.Command:
		check(sqlerr.Unsupported("a command where a query is expected"))
	}
	panic(bailout{sqlerr.Internal("Cannot analyze %T.", p)})
}

func analyzedFrame(id int64, child logical.Plan) *logical.Frame {
	return &logical.Frame{ID: id, Child: child, Analyzed: child}
}

func (b *binder) frame(p *logical.Frame) logical.Plan {
	if p.Analyzed == nil {
		return analyzedFrame(p.ID, b.plan(p.Child))
	}
	if known, ok := p.Analyzed.(*logical.Frame); ok && known.ID == p.ID {
		return b.reuse(known)
	}
	return b.reuse(analyzedFrame(p.ID, p.Analyzed))
}

// reuse puts a resolved plan into the query.
func (b *binder) reuse(p logical.Plan) logical.Plan {
	if b.needsNewIDs {
		return b.renew(p)
	}
	return p
}

// keepColumns gives p with exactly these of its columns.
func keepColumns(columns []*expr.Attribute, p logical.Plan) logical.Plan {
	list := expr.Exprs(columns)
	if expr.AreColumns(list, p.Output()) {
		return p
	}
	return &logical.Project{List: list, Child: p}
}

// appendColumns gives p with more columns.
func appendColumns(p logical.Plan, named ...expr.Expr) logical.Plan {
	if len(named) == 0 {
		return p
	}
	return &logical.Project{List: slices.Concat(expr.Exprs(p.Output()), named), Child: p}
}

func columnNames(columns []*expr.Attribute) []string {
	return mapped(columns, func(column *expr.Attribute) string { return column.Name })
}

// without gives the columns that are not in the set.
func without(columns []*expr.Attribute, set expr.IDSet) []*expr.Attribute {
	return slices.DeleteFunc(slices.Clone(columns), func(column *expr.Attribute) bool { return set.Has(column.ID) })
}
