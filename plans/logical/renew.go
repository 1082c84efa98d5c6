package logical

import (
	"cmp"

	"gospark/plans/expr"
)

// Renew copies a resolved plan, with new IDs for the columns that it defines. It calls count for each operator and expression.
func Renew(p Plan, count func(operator bool)) Plan {
	return (&renewal{count: count, ids: map[expr.ID]expr.ID{}, columns: map[*expr.Attribute]*expr.Attribute{}}).plan(p)
}

type renewal struct {
	count func(operator bool)
	ids   map[expr.ID]expr.ID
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

func (r *renewal) defineColumns(columns []*expr.Attribute) []*expr.Attribute {
	columns, _ = expr.MapSlice(columns, r.defineColumn)
	return columns
}

func (r *renewal) plan(p Plan) Plan {
	r.count(true)
	if recursion, ok := p.(*Recursion); ok {
		r.define(recursion.ID)
	}
	switch p := MapExpressions(MapChildren(p, r.plan), r.expression).(type) {
	case *Relation:
		return &Relation{Source: p.Source, Attributes: r.defineColumns(p.Attributes)}
	case *LocalRelation:
		return &LocalRelation{Rows: p.Rows, Attributes: r.defineColumns(p.Attributes)}
	case *Range:
		renewed := *p
		renewed.ID = r.defineColumn(p.ID)
		return &renewed
	case *RecursionRef:
		// A copy of only a part of a recursion's step goes on reading that recursion.
		return &RecursionRef{ID: cmp.Or(r.ids[p.ID], p.ID), Attributes: r.defineColumns(p.Attributes)}
	case *Recursion:
		return &Recursion{ID: r.ids[p.ID], Anchor: p.Anchor, Step: p.Step, MaxRounds: p.MaxRounds, EnoughRows: p.EnoughRows}
	case *Expand:
		return &Expand{Projections: p.Projections, Attributes: r.defineColumns(p.Attributes), Child: p.Child}
	case *Generate:
		return &Generate{Generator: p.Generator, Outer: p.Outer, Generated: r.defineColumns(p.Generated), Child: p.Child}
	case *ObjectOperator:
		return &ObjectOperator{Kind: p.Kind, Func: p.Func, Inputs: p.Inputs, Attributes: r.defineColumns(p.Attributes)}
	case *Join:
		renewed := *p
		if p.Exists != nil {
			renewed.Exists = r.defineColumn(p.Exists)
		}
		return &renewed
	case *Project:
		mergedKeys, _ := expr.MapSlice(p.MergedKeys, r.define)
		return &Project{List: p.List, Child: p.Child, MergedKeys: mergedKeys}
	case *Frame:
		return &Frame{ID: p.ID, Child: p.Child, Analyzed: p.Child}
	default:
		return p
	}
}

func (r *renewal) expression(e expr.Expr) expr.Expr {
	if column, ok := e.(*expr.Attribute); ok {
		return r.column(column)
	}
	r.count(false)
	switch e := expr.MapChildren(e, r.expression).(type) {
	case *expr.OuterReference:
		return &expr.OuterReference{Attribute: r.column(e.Attribute)}
	case *expr.Alias:
		return &expr.Alias{Child: e.Child, Name: e.Name, ID: r.define(e.ID)}
	case *expr.Subquery:
		return &expr.Subquery{Kind: e.Kind, Plan: r.plan(e.Plan.(Plan)), ID: expr.NewID(), Values: e.Values, Outer: e.Outer}
	default:
		return e
	}
}
