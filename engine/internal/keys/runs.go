package keys

import (
	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Runs numbers keys as a Table does, for input in which equal keys are neighbours.
type Runs struct {
	builders []*column.Builder
	// keys views the builders.
	keys []*column.Vector
}

// NewRuns returns an empty index of keys of those types.
func NewRuns(keyTypes []types.DataType) *Runs {
	r := &Runs{keys: make([]*column.Vector, len(keyTypes))}
	for _, t := range keyTypes {
		r.builders = append(r.builders, column.NewBuilder(t))
	}
	return r
}

// Len returns the number of keys.
func (r *Runs) Len() int { return r.builders[0].Len() }

// Continues reports whether the first row of keys belongs to the last run.
func (r *Runs) Continues(keys []*column.Vector) bool {
	return r.Len() > 0 && column.CompareRows(r.keys, r.Len()-1, keys, 0) == 0
}

// Insert returns the number of each row's run, and the rows that start one.
func (r *Runs) Insert(keys []*column.Vector, rows int, s *column.Scratch) (ids, fresh []int32) {
	ids = column.Alloc[int32](s, rows)
	for row := range ids {
		if row == 0 && !r.Continues(keys) || row > 0 && column.CompareRows(keys, row-1, keys, row) != 0 {
			fresh = append(fresh, int32(row))
			for i, builder := range r.builders {
				builder.AppendRow(keys[i], row)
			}
		}
		ids[row] = int32(r.Len() - 1)
	}
	for i, builder := range r.builders {
		r.keys[i] = builder.Vector()
	}
	return ids, fresh
}

// Keys returns the keys numbered from and up to those given.
func (r *Runs) Keys(from, to int, s *column.Scratch) []*column.Vector {
	keys := s.Vectors(len(r.keys))
	for i, key := range r.keys {
		keys[i] = key.Slice(from, to, s)
	}
	return keys
}
