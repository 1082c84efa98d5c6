package optimizer

import (
	"maps"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// separateColumns gives new IDs to columns that a plan defines a second time,
// as it does when it reads one view twice. Rules can then move expressions freely.
func separateColumns(_ *optimizer, plan logical.Plan) logical.Plan {
	plan, _ = renumberer{seen: expr.IDSet{}}.plan(plan, nil)
	return plan
}

// renewed copies p with new IDs for all its columns.
func renewed(p logical.Plan) logical.Plan {
	p, _ = renumberer{}.plan(p, nil)
	return p
}

// renumberer renumbers the columns that it has seen defined before, or all if seen is nil.
type renumberer struct{ seen expr.IDSet }

// newIDs maps a column's old ID to its new one.
type newIDs map[expr.ID]expr.ID

func (ids newIDs) with(more newIDs) newIDs {
	if len(ids) == 0 {
		return more
	}
	if len(more) > 0 {
		ids = maps.Clone(ids)
		maps.Copy(ids, more)
	}
	return ids
}

func (ids newIDs) attribute(a *expr.Attribute) *expr.Attribute {
	id, ok := ids[a.ID]
	if !ok {
		return a
	}
	changed := *a
	changed.ID = id
	return &changed
}

// plan returns p renumbered, and the new IDs of its output. outer is for its OuterReferences.
func (r renumberer) plan(p logical.Plan, outer newIDs) (logical.Plan, newIDs) {
	var inputs newIDs
	join, isJoin := p.(*logical.Join)
	result := logical.MapChildren(p, func(child logical.Plan) logical.Plan {
		visible := outer
		if isJoin && join.Lateral {
			visible = outer.with(inputs)
		}
		child, ids := r.plan(child, visible)
		inputs = inputs.with(ids)
		return child
	})
	changed := len(inputs) > 0
	define := func(id expr.ID) expr.ID {
		if r.seen != nil && !r.seen.Has(id) {
			r.seen[id] = struct{}{}
			return id
		}
		changed = true
		return expr.NewID()
	}
	result = logical.MapExpressions(result, func(e expr.Expr) expr.Expr { return r.expression(e, inputs, outer, define) })
	if result = redefine(result, define); !changed {
		return result, nil
	}
	outputs, after := newIDs{}, result.Output()
	for i, before := range p.Output() {
		if before.ID != after[i].ID {
			outputs[before.ID] = after[i].ID
		}
	}
	return result, outputs
}

func (r renumberer) expression(e expr.Expr, inputs, outer newIDs, define func(expr.ID) expr.ID) expr.Expr {
	if attribute, ok := e.(*expr.Attribute); ok {
		return inputs.attribute(attribute)
	}
	e = expr.MapChildren(e, func(child expr.Expr) expr.Expr { return r.expression(child, inputs, outer, define) })
	switch e := e.(type) {
	case *expr.OuterReference:
		if attribute := outer.attribute(e.Attribute); attribute != e.Attribute {
			return &expr.OuterReference{Attribute: attribute}
		}
	case *expr.Alias:
		if id := define(e.ID); id != e.ID {
			return &expr.Alias{Child: e.Child, Name: e.Name, ID: id}
		}
	case *expr.Subquery:
		if plan, _ := r.plan(e.Plan.(logical.Plan), outer.with(inputs)); plan != e.Plan {
			changed := *e
			changed.Plan = plan
			return &changed
		}
	}
	return e
}

// redefine passes through define the columns that p makes by other means than Aliases.
func redefine(p logical.Plan, define func(expr.ID) expr.ID) logical.Plan {
	changed := false
	one := func(a *expr.Attribute) *expr.Attribute {
		id := define(a.ID)
		if id == a.ID {
			return a
		}
		changed = true
		return newIDs{a.ID: id}.attribute(a)
	}
	each := func(attributes []*expr.Attribute) []*expr.Attribute {
		attributes, _ = expr.MapSlice(attributes, one)
		return attributes
	}
	var result logical.Plan
	switch p := p.(type) {
	case *logical.Relation:
		result = &logical.Relation{Source: p.Source, Attributes: each(p.Attributes)}
	case *logical.LocalRelation:
		result = &logical.LocalRelation{Rows: p.Rows, Attributes: each(p.Attributes)}
	case *logical.RecursionRef:
		result = &logical.RecursionRef{ID: p.ID, Attributes: each(p.Attributes)}
	case *logical.Range:
		result = &logical.Range{Start: p.Start, End: p.End, Step: p.Step, Slices: p.Slices, ID: one(p.ID)}
	case *logical.Expand:
		result = &logical.Expand{Projections: p.Projections, Attributes: each(p.Attributes), Child: p.Child}
	case *logical.Generate:
		result = &logical.Generate{Generator: p.Generator, Outer: p.Outer, Generated: each(p.Generated), Child: p.Child}
	case *logical.Join:
		if join := *p; p.Exists != nil {
			join.Exists = one(p.Exists)
			result = &join
		}
	}
	if changed {
		return result
	}
	return p
}
