package analyzer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// renew copies a resolved plan, with new IDs for the columns that it defines.
func (b *binder) renew(p logical.Plan) logical.Plan {
	return (&renewal{b: b, ids: map[expr.ID]expr.ID{}, columns: map[*expr.Attribute]*expr.Attribute{}}).plan(p)
}

type renewal struct {
	b   *binder
	ids map[expr.ID]expr.ID
	// columns keeps the copies of an Attribute that many nodes share, so that they go on sharing it.
	columns map[*expr.Attribute]*expr.Attribute
}

func (r *renewal) define(id expr.ID) expr.ID {
	if _, defined := r.ids[id]; !defined {
		r.ids[id] = expr.NewID()
	}
	return r.ids[id]
}

func (r *renewal) column(a *expr.Attribute) *expr.Attribute {
	if renewed, ok := r.columns[a]; ok {
		return renewed
	}
	id, ok := r.ids[a.ID]
	if !ok {
		return a
	}
	renewed := *a
	renewed.ID, r.columns[a] = id, &renewed
	return &renewed
}

func (r *renewal) defineColumn(a *expr.Attribute) *expr.Attribute {
	r.define(a.ID)
	return r.column(a)
}

func (r *renewal) plan(p logical.Plan) logical.Plan {
	r.b.enter()
	defer r.b.leave()
	switch p := logical.MapExpressions(logical.MapChildren(p, r.plan), r.expression).(type) {
	case *logical.Relation:
		return &logical.Relation{Source: p.Source, Attributes: mapped(p.Attributes, r.defineColumn)}
	case *logical.LocalRelation:
		return &logical.LocalRelation{Rows: p.Rows, Attributes: mapped(p.Attributes, r.defineColumn)}
	case *logical.Range:
		renewed := *p
		renewed.ID = r.defineColumn(p.ID)
		return &renewed
	case *logical.RecursionRef:
		return &logical.RecursionRef{ID: r.define(p.ID), Attributes: mapped(p.Attributes, r.defineColumn)}
	case *logical.Recursion:
		return &logical.Recursion{ID: r.define(p.ID), Anchor: p.Anchor, Step: p.Step, MaxRounds: p.MaxRounds}
	case *logical.Expand:
		return &logical.Expand{Projections: p.Projections, Attributes: mapped(p.Attributes, r.defineColumn), Child: p.Child}
	case *logical.Generate:
		return &logical.Generate{Generator: p.Generator, Outer: p.Outer, Generated: mapped(p.Generated, r.defineColumn), Child: p.Child}
	case *logical.Frame:
		return analyzedFrame(p.ID, p.Child)
	default:
		return p
	}
}

func (r *renewal) expression(e expr.Expr) expr.Expr {
	if column, ok := e.(*expr.Attribute); ok {
		return r.column(column)
	}
	r.b.enter()
	defer r.b.leave()
	switch e := expr.MapChildren(e, r.expression).(type) {
	case *expr.OuterReference:
		return &expr.OuterReference{Attribute: r.column(e.Attribute)}
	case *expr.Alias:
		return &expr.Alias{Child: e.Child, Name: e.Name, ID: r.define(e.ID)}
	case *expr.Subquery:
		return &expr.Subquery{Kind: e.Kind, Plan: r.plan(e.Plan.(logical.Plan)), ID: expr.NewID(), Values: e.Values, Outer: e.Outer}
	default:
		return e
	}
}
