package analyzer

import (
	"maps"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// Some names reach columns that their input does not give: ORDER BY a column
// that was not selected, or t.key after a USING join. This file finds such
// columns, and widens the plans in between to carry them.

// passesColumns reports whether p can carry up any column of its only child.
func passesColumns(p logical.Plan) bool {
	switch p := p.(type) {
	case *logical.Project, *logical.Filter, *logical.Sort, *logical.Limit, *logical.Window, *logical.Generate,
		*logical.Repartition, *logical.Sample, *logical.Hint, *logical.Frame:
		return true
	case *logical.ObjectOperator:
		return p.Kind == logical.TypedFilter
	case *logical.Deduplicate:
		return len(p.Keys) < len(p.Output())
	}
	return false
}

// columnsBelow lists the inputs of the Projects below, nearest first.
func (s *scope) columnsBelow() []*columnSet {
	if s.reachesBelow && s.below == nil {
		for p := s.inputs[0]; passesColumns(p); p = p.Children()[0] {
			if project, ok := p.(*logical.Project); ok {
				s.below = append(s.below, s.columnSet(project.Child.Output()))
			}
		}
	}
	return s.below
}

// mergedKeys lists the keys that USING joins in plans have left out.
func mergedKeys(plans ...logical.Plan) []*expr.Attribute {
	var keys []*expr.Attribute
	for _, p := range plans {
		if project, ok := p.(*logical.Project); ok && project.MergedKeys != nil {
			keys = append(keys, slices.DeleteFunc(slices.Clone(project.Child.Output()), func(column *expr.Attribute) bool {
				return !slices.Contains(project.MergedKeys, column.ID)
			})...)
		}
		if join, ok := p.(*logical.Join); ok {
			keys = append(keys, join.Type.Output(mergedKeys(join.Left), mergedKeys(join.Right), nil)...)
		} else if passesColumns(p) {
			keys = append(keys, mergedKeys(p.Children()...)...)
		}
	}
	return keys
}

// inputFor gives the input, with every column that es read.
func (s *scope) inputFor(es ...expr.Expr) logical.Plan {
	input := s.inputs[0]
	if s.readsHidden {
		input = carry(input, expr.References(es...))
	}
	switch {
	case s.timeWindow == nil:
		return input
	case s.timeWindow.sessionEnd != nil:
		return s.sessions(input)
	}
	return s.timeWindow.over(input)
}

// carry widens p to give those of the wanted columns that are somewhere below.
func carry(p logical.Plan, wanted expr.IDSet) logical.Plan {
	switch p := p.(type) {
	case *logical.Frame:
		return analyzedFrame(p.ID, carry(p.Child, wanted))
	case *logical.Project:
		missing := maps.Clone(wanted)
		for _, item := range p.List {
			delete(missing, expr.ColumnID(item))
		}
		if len(missing) == 0 {
			return p
		}
		child := carry(p.Child, missing)
		return &logical.Project{List: slices.Concat(p.List, expr.Exprs(missing.Keep(child.Output()))), Child: child, MergedKeys: p.MergedKeys}
	}
	if is[*logical.Join](p) || passesColumns(p) {
		return logical.MapChildren(p, func(child logical.Plan) logical.Plan { return carry(child, wanted) })
	}
	return p
}

// reach gives the column id as the input gives it or can be made to, or nil.
func (s *scope) reach(id expr.ID) *expr.Attribute {
	if i := expr.IndexOf(s.visible.list, id); i >= 0 {
		return s.visible.list[i]
	}
	for _, columns := range append([]*columnSet{s.columnSet(mergedKeys(s.inputs...))}, s.columnsBelow()...) {
		if i := expr.IndexOf(columns.list, id); i >= 0 {
			s.readsHidden = true
			return columns.list[i]
		}
	}
	return nil
}
