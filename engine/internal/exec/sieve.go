package exec

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// A task gives up a sieve that passed more than usefulShare of its last trialRows, and tries again after restRows.
const (
	trialRows   = 4096
	restRows    = 64 * trialRows
	usefulShare = 0.75
)

// sieve is a run-time filter: a join above will drop the rows whose column is not among its keys.
type sieve struct {
	// keys builds the set on first use.
	keys func() *keys.Sieve
	// sparse says that the keys are few for their range, so that few rows are likely to pass.
	sparse bool
	column *expr.Attribute
}

// on returns the same test of another column.
func (s sieve) on(column *expr.Attribute) *sieve {
	s.column = column
	return &s
}

// renameSieves follows each sieve to the expression that makes its column, and drops it unless that is a column too.
func renameSieves(sieves []*sieve, source func(expr.ID) expr.Expr) []*sieve {
	var renamed []*sieve
	for _, s := range sieves {
		if attribute, ok := source(s.column.ID).(*expr.Attribute); ok {
			renamed = append(renamed, s.on(attribute))
		}
	}
	return renamed
}

// passSieves splits sieves into those that p's inputs can apply, and those to apply to p's output.
func passSieves(p physical.Plan, sieves []*sieve) (below, here []*sieve) {
	if len(sieves) == 0 || slices.ContainsFunc(physical.Expressions(p), expr.Volatile) {
		return nil, sieves
	}
	for _, s := range sieves {
		if source := sourceColumn(p, s); source != nil {
			below = append(below, s.on(source))
		} else {
			here = append(here, s)
		}
	}
	return below, here
}

// sourceColumn returns the input column that a sieve's column of p comes from, if dropping
// input rows by it changes no output row but those with the dropped values.
func sourceColumn(p physical.Plan, s *sieve) *expr.Attribute {
	c, passes := s.column, false
	switch p := p.(type) {
	case *physical.Filter:
		// A scan's own filter is the cheaper test, so it goes first unless the sieve will leave it little to do.
		passes = s.sparse || len(p.Child.Children()) > 0
	case *physical.Sort, *physical.Union, *physical.Coalesce, *physical.BroadcastExchange:
		passes = true
	case *physical.Exchange:
		passes = p.Partitioning.Kind == physical.HashPartitioning
	case *physical.Project:
		return aliasedColumn(p.List, c)
	case *physical.Aggregate:
		if grouped := aliasedColumn(p.List, c); grouped != nil {
			return aliasedColumn(p.Keys, grouped)
		}
	case *physical.Join:
		inner := p.Type == logical.Inner || p.Type == logical.Cross
		if expr.IndexOf(p.Left.Output(), c.ID) >= 0 {
			passes = p.Type != logical.RightOuter && p.Type != logical.FullOuter
		} else {
			passes = inner || p.Type == logical.RightOuter
		}
	}
	if passes {
		return c
	}
	return nil
}

func aliasedColumn(list []expr.Expr, c *expr.Attribute) *expr.Attribute {
	for _, item := range list {
		if expr.ColumnID(item) == c.ID {
			source, _ := expr.Unalias(item).(*expr.Attribute)
			return source
		}
	}
	return nil
}

// sievesOn returns those of sieves that test one of p's columns.
func sievesOn(p physical.Plan, sieves []*sieve) []*sieve {
	output := p.Output()
	return slices.DeleteFunc(slices.Clone(sieves), func(s *sieve) bool { return expr.IndexOf(output, s.column.ID) < 0 })
}

// sifted applies sieves to the output of p.
func (r *run) sifted(p physical.Plan, in stream, sieves []*sieve) stream {
	if len(sieves) == 0 {
		return in
	}
	initial := make([]sieveTrial, len(sieves))
	for i, s := range sieves {
		initial[i] = sieveTrial{sieve: s, position: expr.IndexOf(p.Output(), s.column.ID)}
		r.report.list(p, "test %s against the keys of a join", s.column.Name)
		r.report.note(p, "run-time filter on %s", s.column.Name)
	}
	return in.then(func(t *task, _ int, emit emitter) (emitter, error) {
		trials := slices.Clone(initial)
		s := t.newScratch()
		return func(b *column.Batch) error {
			s.Reset()
			for i := range trials {
				if b = trials[i].apply(b, s); b.Len() == 0 {
					return nil
				}
				// The sieve that passes least moves to the front.
				if i > 0 && trials[i].share < trials[i-1].share {
					trials[i], trials[i-1] = trials[i-1], trials[i]
				}
			}
			return emit(b)
		}, nil
	})
}

// sieveTrial is one task's experience of a sieve.
type sieveTrial struct {
	*sieve
	position             int
	tested, passed, rest int
	share                float64
}

func (t *sieveTrial) apply(b *column.Batch, s *column.Scratch) *column.Batch {
	if t.rest > 0 {
		t.rest -= b.Len()
		return b
	}
	passed := t.keys().Select(b.Columns[t.position], b.Sel, s)
	if t.tested, t.passed = t.tested+b.Len(), t.passed+len(passed); t.tested >= trialRows {
		if t.share = float64(t.passed) / float64(t.tested); t.share > usefulShare {
			t.rest = restRows
		}
		t.tested, t.passed = 0, 0
	}
	if len(passed) == b.Len() {
		return b
	}
	return &column.Batch{Columns: b.Columns, Rows: b.Rows, Sel: passed}
}
