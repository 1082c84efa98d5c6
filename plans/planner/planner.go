// Package planner turns an optimized logical plan into physical operators. It
// may import physical, estimate, logical, expr, conf, types and sqlerr.
package planner

import (
	"slices"

	"gospark/plans/conf"
	"gospark/plans/estimate"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

// Plan chooses the operators for an optimized plan. Each scalar subquery's
// Plan becomes a physical.Plan, and equal subqueries share one.
func Plan(plan logical.Plan, settings conf.Settings) (physical.Plan, error) {
	p := &planner{settings: settings, estimator: estimate.New(), earlySteps: map[*logical.Aggregate]aggregateFunctions{}}
	root := p.root(plan)
	if p.err != nil {
		return nil, p.err
	}
	return root, nil
}

type planner struct {
	settings   conf.Settings
	estimator  *estimate.Estimator
	subqueries []plannedSubquery
	shuffles   []shuffle
	// earlySteps gives the functions of the nodes that stand for an aggregate's early partial step.
	earlySteps map[*logical.Aggregate]aggregateFunctions
	// recursions counts those around the node being planned. Their rows differ from round to round.
	recursions int
	err        error
}

type plannedSubquery struct {
	logical  logical.Plan
	physical *expr.Subquery
}

// planned is an operator, with what is known of where its rows are and how each partition is sorted.
type planned struct {
	physical.Plan
	layout layout
	order  []*expr.SortOrder
}

func (in planned) unary() physical.Unary { return physical.Unary{Child: in.Plan} }

// under returns op, which leaves the rows of in where they are and in their order.
func (in planned) under(op physical.Plan) planned { in.Plan = op; return in }

func (p *planner) root(plan logical.Plan) physical.Plan {
	if limit, ok := plan.(*logical.Limit); ok {
		return p.limit(limit, true).Plan
	}
	return p.plan(plan).Plan
}

func (p *planner) plan(node logical.Plan) planned {
	switch node := node.(type) {
	case *logical.Relation:
		return p.scan(node, nil, nil)
	case *logical.LocalRelation:
		return planned{Plan: &physical.LocalTableScan{Leaf: physical.Leaf{Attributes: node.Attributes}, Rows: node.Rows}}
	case *logical.Range:
		return p.count(node)
	case *logical.RecursionRef:
		return planned{Plan: &physical.RecursionRef{Leaf: physical.Leaf{Attributes: node.Attributes}, ID: node.ID}}
	case *logical.Project:
		return p.project(node)
	case *logical.Filter:
		return p.filter(node, nil)
	case *logical.Aggregate:
		return p.aggregate(node)
	case *logical.Join:
		return p.join(node)
	case *logical.Limit:
		return p.limit(node, false)
	case *logical.Sort:
		return p.sort(node)
	case *logical.Window:
		return p.window(node, nil)
	case *logical.Repartition:
		return p.repartition(node)
	case *logical.Generate:
		return p.generate(node, nil)
	case *logical.ObjectOperator:
		return p.objects(node)
	case *logical.Expand:
		return p.expand(node)
	case *logical.Sample:
		in := p.plan(node.Child)
		return in.under(&physical.Sample{
			Unary: in.unary(), Lower: node.Lower, Upper: node.Upper, WithReplacement: node.WithReplacement, Seed: node.Seed,
		})
	case *logical.Union:
		union := &physical.Union{}
		for _, input := range node.Inputs {
			union.Inputs = append(union.Inputs, p.plan(input).Plan)
		}
		return planned{Plan: union}
	case *logical.Recursion:
		p.recursions++
		defer func() { p.recursions-- }()
		return planned{Plan: &physical.Recursion{
			ID: node.ID, Anchor: p.plan(node.Anchor).Plan, Step: p.plan(node.Step).Plan,
			MaxRounds: node.MaxRounds, EnoughRows: node.EnoughRows,
		}}
	}
	p.err = sqlerr.Internal("No operator runs a %T.", node)
	return planned{Plan: &physical.LocalTableScan{Leaf: physical.Leaf{Attributes: node.Output()}}}
}

// expression plans the subqueries in e, which may be nil.
func (p *planner) expression(e expr.Expr) expr.Expr {
	switch e := e.(type) {
	case nil, *expr.Attribute, *expr.Literal:
		return e
	case *expr.Subquery:
		return p.subquery(e)
	}
	return expr.MapChildren(e, p.expression)
}

func (p *planner) expressions(es []expr.Expr) []expr.Expr {
	es, _ = expr.MapSlice(es, p.expression)
	return es
}

func (p *planner) sortOrders(order []*expr.SortOrder) []*expr.SortOrder {
	return expr.SortOrders(p.expressions(expr.Exprs(order)))
}

func (p *planner) subquery(e *expr.Subquery) expr.Expr {
	plan := e.Plan.(logical.Plan)
	if i := slices.IndexFunc(p.subqueries, func(s plannedSubquery) bool { return logical.SameResult(s.logical, plan) }); i >= 0 {
		return p.subqueries[i].physical
	}
	result := &expr.Subquery{Kind: e.Kind, ID: e.ID, Plan: p.root(plan)}
	p.subqueries = append(p.subqueries, plannedSubquery{logical: plan, physical: result})
	return result
}
