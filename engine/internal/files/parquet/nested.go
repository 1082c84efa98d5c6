package parquet

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// levelBatch is how many levels a nested leaf decodes ahead.
const levelBatch = 1024

// nestedLeaf gathers whole rows of a leaf inside a nested column, which may span pages.
type nestedLeaf struct {
	*chunkReader
	// The levels of the entries gathered, and after the first taken of them those decoded ahead.
	repetition, definition []int32
	taken                  int
	builder                *column.Builder
	scratch                column.Scratch
}

// gather reads the entries of the next rows.
func (l *nestedLeaf) gather(rows int) error {
	l.repetition, l.definition = slices.Delete(l.repetition, 0, l.taken), slices.Delete(l.definition, 0, l.taken)
	l.taken = 0
	l.builder.Reset()
	for {
		if l.taken == len(l.definition) {
			if err := l.decodeLevels(); err != nil {
				return err
			}
		}
		end := l.taken
		for ; end < len(l.repetition) && (rows > 0 || l.repetition[end] > 0); end++ {
			if l.repetition[end] == 0 {
				rows--
			}
		}
		if end == l.taken {
			break
		}
		if err := l.take(end); err != nil {
			return err
		}
	}
	if rows > 0 || l.repetition[0] != 0 {
		return corrupt("the column %s has too few rows", l.leaf.name)
	}
	return nil
}

func (l *nestedLeaf) decodeLevels() error {
	if err := l.advance(); err != nil {
		return err
	}
	n := min(l.left, levelBatch)
	l.left -= n
	l.repetition, l.definition = append(l.repetition, make([]int32, n)...), append(l.definition, make([]int32, n)...)
	if l.leaf.repetition > 0 {
		if err := l.repetitions.read(l.repetition[l.taken:]); err != nil {
			return err
		}
	}
	if l.leaf.definition > 0 {
		return l.definitions.read(l.definition[l.taken:])
	}
	return nil
}

// take appends the values of the entries up to end, which are all in the current page.
func (l *nestedLeaf) take(end int) error {
	levels, count := l.definition[l.taken:end], 0
	l.taken = end
	for _, level := range levels {
		if level == l.leaf.definition {
			count++
		}
	}
	var values *column.Vector
	if count > 0 {
		l.scratch.Reset()
		var err error
		if values, err = l.values(count, &l.scratch); err != nil {
			return err
		}
	}
	next := 0
	for _, level := range levels {
		if level == l.leaf.definition {
			l.builder.AppendRow(values, next)
			next++
		} else if level >= l.leaf.slot {
			l.builder.AppendNull()
		}
	}
	return nil
}

// assemble makes the vector of n from what its leaves gathered. It consumes those from the front of leaves.
func assemble(n *node, leaves *[]*nestedLeaf, s *column.Scratch) (*column.Vector, error) {
	first := (*leaves)[0]
	if n.children == nil {
		*leaves = (*leaves)[1:]
		return first.builder.Vector(), nil
	}
	v, items := first.shape(n, s)
	v.Children = s.Vectors(len(n.children))
	for i, child := range n.children {
		var err error
		if v.Children[i], err = assemble(child, leaves, s); err != nil {
			return nil, err
		}
		if v.Children[i].Len != items {
			return nil, corrupt("the parts of the column %s differ in length", n.name)
		}
	}
	return v, nil
}

// shape returns the rows of an ancestor of the leaf without their children, and how long those must be.
func (l *nestedLeaf) shape(n *node, s *column.Scratch) (v *column.Vector, items int) {
	v = s.Vector(&column.Vector{Type: n.dataType, Valid: s.Bitmap(l.taken, true)})
	spans, item := column.Alloc[column.Span](s, l.taken), n.children[0]
	for i, level := range l.definition[:l.taken] {
		if l.repetition[i] <= n.repetition && level >= n.slot {
			if level < n.definition {
				v.Valid.Clear(v.Len)
			}
			spans[v.Len] = column.Span{Start: int32(items)}
			v.Len++
		}
		if l.repetition[i] <= item.repetition && level >= item.slot {
			spans[v.Len-1].Len++
			items++
		}
	}
	if n.dataType.Kind() != types.Struct {
		v.Spans = spans[:v.Len]
	}
	if v.Valid.Count(v.Len) == v.Len {
		v.Valid = nil
	}
	return v, items
}
