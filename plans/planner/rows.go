package planner

import (
	"cmp"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// scan reads the needed columns of a relation, or all if needed is nil.
func (p *planner) scan(node *logical.Relation, needed expr.IDSet, filters []expr.Expr) planned {
	scan := &physical.Scan{Source: node.Source, Filters: filters}
	for i, attribute := range node.Attributes {
		if needed == nil || needed.Has(attribute.ID) {
			scan.Attributes, scan.Columns = append(scan.Attributes, attribute), append(scan.Columns, i)
		}
	}
	return planned{Plan: scan}
}

func (p *planner) count(node *logical.Range) planned {
	counter := *node
	counter.Slices = cmp.Or(node.Slices, p.settings.Parallelism)
	order := &expr.SortOrder{Child: node.ID, Descending: node.Step < 0, NullsFirst: node.Step > 0}
	return planned{
		Plan:   &physical.Range{Leaf: physical.Leaf{Attributes: node.Output()}, Range: &counter},
		layout: layoutOf(physical.Partitioning{Kind: physical.RangePartitioning, Keys: []expr.Expr{order}, Partitions: counter.Slices}),
		order:  []*expr.SortOrder{order},
	}
}

// narrowed plans node for a parent that reads only the columns that the expressions in reads do.
func (p *planner) narrowed(node logical.Plan, reads []expr.Expr) planned {
	switch node := node.(type) {
	case *logical.Relation:
		return p.scan(node, expr.References(reads...), nil)
	case *logical.Filter:
		return p.filter(node, expr.References(reads...))
	case *logical.Generate:
		return p.generate(node, expr.References(reads...))
	}
	return p.plan(node)
}

func (p *planner) project(node *logical.Project) planned {
	in := p.narrowed(node.Child, node.List)
	if _, isProject := in.Plan.(*physical.Project); !isProject && expr.AreColumns(node.List, in.Output()) {
		return in
	}
	list := p.expressions(node.List)
	return in.through(&physical.Project{Unary: in.unary(), List: list}, list)
}

// filter plans node for a parent that reads the needed columns, or all if needed is nil.
func (p *planner) filter(node *logical.Filter, needed expr.IDSet) planned {
	if needed != nil {
		needed.AddReferences(node.Condition)
	}
	condition := p.expression(node.Condition)
	var in planned
	switch child := node.Child.(type) {
	case *logical.Relation:
		in = p.scan(child, needed, scanFilters(condition))
	case *logical.Generate:
		in = p.generate(child, needed)
	case *logical.Filter:
		in = p.filter(child, needed)
	case *logical.Window:
		in = p.window(child, p.groupLimit(child, node.Condition))
	default:
		in = p.plan(child)
	}
	return in.under(&physical.Filter{Unary: in.unary(), Condition: condition})
}

// scanFilters picks the conjuncts that a source may test on any row, in any order.
func scanFilters(condition expr.Expr) []expr.Expr {
	if expr.Volatile(condition) {
		return nil
	}
	return slices.DeleteFunc(expr.Conjuncts(condition), func(conjunct expr.Expr) bool {
		return expr.MayFail(conjunct) || expr.Contains[*expr.Subquery](conjunct)
	})
}

// generate plans node for a parent that reads the needed columns, or all if needed is nil.
func (p *planner) generate(node *logical.Generate, needed expr.IDSet) planned {
	in := p.plan(node.Child)
	kept := in.Output()
	if needed != nil {
		kept = needed.Keep(kept)
	}
	return in.through(&physical.Generate{
		Unary: in.unary(), Generator: p.expression(node.Generator).(*expr.Call),
		Outer: node.Outer, Kept: kept, Generated: node.Generated,
	}, expr.Exprs(kept))
}

func (p *planner) expand(node *logical.Expand) planned {
	in := p.plan(node.Child)
	expand := &physical.Expand{Unary: in.unary(), Attributes: node.Attributes}
	for _, projection := range node.Projections {
		expand.Projections = append(expand.Projections, p.expressions(projection))
	}
	return planned{Plan: expand}
}
