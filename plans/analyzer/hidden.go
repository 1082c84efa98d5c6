package analyzer

import (
	"maps"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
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
	if s.timeWindow != nil {
		input = s.timeWindow.over(input)
	}
	return input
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

// frameMatch is one place where a DataFrame is part of the input.
type frameMatch struct {
	columns *columnSet
	// direct matches are an input themselves.
	direct bool
}

func (s *scope) framesWithID(id int64) []frameMatch {
	if matches, ok := s.frames[id]; ok {
		return matches
	}
	var matches []frameMatch
	var search func(p logical.Plan, direct bool)
	search = func(p logical.Plan, direct bool) {
		if frame, ok := p.(*logical.Frame); ok && frame.ID == id {
			matches = append(matches, frameMatch{columns: s.columnSet(p.Output()), direct: direct})
			return
		}
		for _, child := range p.Children() {
			search(child, false)
		}
	}
	for _, input := range s.inputs {
		search(input, true)
	}
	if s.frames == nil {
		s.frames = map[int64][]frameMatch{}
	}
	s.frames[id] = matches
	return matches
}

// placesOf gives the DataFrames in the input that name can be a column of, or else its own.
func (s *scope) placesOf(name *expr.UnresolvedAttribute) []frameMatch {
	matches := s.framesWithID(name.Frame)
	if origin, ok := name.Origin.(*logical.Frame); ok && matches == nil && origin.Analyzed != nil {
		return []frameMatch{{columns: s.columnSet(origin.Analyzed.Output())}}
	}
	return matches
}

// findInFrame resolves df.Col(name). Where df is in the input twice, the place that is itself an input wins.
func (s *scope) findInFrame(name *expr.UnresolvedAttribute) (reference, bool) {
	var direct, indirect []reference
	for _, match := range s.placesOf(name) {
		found, ok := match.columns.find(name.Parts)
		if !ok {
			continue
		}
		current := s.reach(found.column.ID)
		if current == nil {
			continue
		}
		found.column.CanBeNull, found.column.Qualifier = current.CanBeNull, current.Qualifier
		if match.direct {
			direct = append(direct, found)
		} else {
			indirect = append(indirect, found)
		}
	}
	if direct == nil {
		direct = indirect
	}
	if len(direct) > 1 {
		if shown := slices.DeleteFunc(slices.Clone(direct), func(r reference) bool { return !s.visible.has(r.column.ID) }); len(shown) == 1 {
			return shown[0], true
		}
		fail("AMBIGUOUS_COLUMN_REFERENCE", "Column %s is ambiguous, because its DataFrame is on both sides of a join. "+
			`Name the sides, as in df.Alias("a").Join(df.Alias("b"), …), and use Col("a.%s").`, types.QuoteName(name.Parts...), name.Parts[0])
	}
	if direct != nil {
		return direct[0], true
	}
	if s.aggregated != nil {
		return s.aggregated.findInFrame(name)
	}
	return reference{}, false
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

func (s *scope) failInFrame(name *expr.UnresolvedAttribute) {
	for _, match := range s.placesOf(name) {
		if _, ok := match.columns.find(name.Parts); !ok {
			check(unresolvedColumn(name.Parts, match.columns.list))
		}
	}
	fail("MISSING_ATTRIBUTES", "The column %s belongs to another DataFrame, or has been dropped or replaced since. The columns here are [%s].",
		types.QuoteName(name.Parts...), quoteNames(columnNames(s.visible.list)))
}
