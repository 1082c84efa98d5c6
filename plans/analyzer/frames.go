package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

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

// candidates lists what df.Col(name) can mean. Where df is in the input twice,
// a place that is itself an input wins, and then a column that is not hidden.
func (s *scope) candidates(name *expr.UnresolvedAttribute) []reference {
	var direct, visible, hidden []reference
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
		switch {
		case match.direct:
			direct = append(direct, found)
		case s.visible.has(current.ID):
			visible = append(visible, found)
		default:
			hidden = append(hidden, found)
		}
	}
	if direct != nil {
		return direct
	}
	if visible != nil {
		return visible
	}
	return hidden
}

func (s *scope) findInFrame(name *expr.UnresolvedAttribute) (reference, bool) {
	switch candidates := s.candidates(name); {
	case len(candidates) == 1:
		return candidates[0], true
	case len(candidates) > 1:
		fail("AMBIGUOUS_COLUMN_REFERENCE", "Column %s is ambiguous, because its DataFrame is on both sides of a join. "+
			`Name the sides, as in df.Alias("a").Join(df.Alias("b"), …), and use Col("a.%s").`, types.QuoteName(name.Parts...), name.Parts[0])
	case s.aggregated != nil:
		return s.aggregated.findInFrame(name)
	}
	return reference{}, false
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

// splitSelfEqualities reads an ambiguous a.Col("k").Eq(b.Col("k")) in a join's
// condition as a column of each side, as Spark does.
func (s *scope) splitSelfEqualities(condition expr.Expr) expr.Expr {
	return expr.Replace(condition, func(node expr.Expr) expr.Expr {
		switch node := node.(type) {
		case *expr.And, *expr.Or:
			return nil
		case *expr.Comparison:
			x, _ := node.Left.(*expr.UnresolvedAttribute)
			y, _ := node.Right.(*expr.UnresolvedAttribute)
			if node.Op <= expr.EqNullSafe && x != nil && y != nil && x.Frame != 0 && y.Frame != 0 {
				return node.WithChildren(s.oneOfEachSide(x, y))
			}
		}
		return node
	})
}

// oneOfEachSide leaves x and y as they are unless that is ambiguous, and there is just one way to part them.
func (s *scope) oneOfEachSide(x, y *expr.UnresolvedAttribute) []expr.Expr {
	written := []expr.Expr{x, y}
	if len(s.candidates(x)) < 2 && len(s.candidates(y)) < 2 {
		return written
	}
	sides := mapped(s.inputs, func(input logical.Plan) *scope { return s.scopeOf(input) })
	var ways [][]expr.Expr
	for i, side := range sides {
		other := sides[1-i]
		if side.framesWithID(x.Frame) == nil || other.framesWithID(y.Frame) == nil {
			continue
		}
		if a, b := side.candidates(x), other.candidates(y); len(a) == 1 && len(b) == 1 {
			s.readsHidden = s.readsHidden || side.readsHidden || other.readsHidden
			ways = append(ways, []expr.Expr{s.fields(a[0].column, a[0].fields), s.fields(b[0].column, b[0].fields)})
		}
	}
	if len(ways) == 1 || len(ways) == 2 && x.Frame == y.Frame && slices.Equal(x.Parts, y.Parts) {
		return ways[0]
	}
	return written
}
