package keys

import (
	"math"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// Table numbers distinct keys from zero, in the order they first come. NULL is a value like any other.
type Table struct {
	// MostKeys, if set, is a number of keys that may come and that there is memory for. It saves growing step by step.
	MostKeys int

	arena           *memory.Arena
	keyTypes        []types.DataType
	columns         []keyColumn
	inserter        *Finder
	expected        int
	count, inserted int
	// stored has each lane of each key; one that is all zero is nil.
	stored [][]int64

	layout layout
	array  []int32
	slots  []slot
	shift  uint
}

type keyColumn struct {
	dataType types.DataType
	strings  *column.StringSet
	// dictionary is a copy of strings, made for Keys if each is in several keys.
	dictionary *column.Vector
	// nested has the value behind each of strings, for an array or a map.
	nested *column.Builder
}

// NewTable returns a table of keys of those types, with room for expected of them.
func NewTable(arena *memory.Arena, keyTypes []types.DataType, expected int) *Table {
	flat := flatTypes(keyTypes)
	t := &Table{arena: arena, keyTypes: keyTypes, expected: expected, stored: make([][]int64, lanesPerColumn*len(flat))}
	for _, dataType := range flat {
		c := keyColumn{dataType: dataType}
		if column.ClassOf(dataType) >= column.Strings {
			c.strings = column.NewStringSet(arena)
		}
		if dataType.Kind().IsNested() {
			c.nested = column.NewBuilder(dataType)
		}
		t.columns = append(t.columns, c)
	}
	t.inserter = t.NewFinder()
	return t
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Insert returns the number of each row's key, and the rows whose keys are new.
func (t *Table) Insert(keys []*column.Vector, rows int, s *column.Scratch) (ids, fresh []int32) {
	lanes, keys := t.inserter.lanes, flatten(keys, s)
	for i, c := range t.columns {
		var strings numbering
		if c.strings != nil {
			strings = numbering{number: c.strings.Add, count: c.strings.Len}
		}
		own := lanes[i*lanesPerColumn:][:lanesPerColumn]
		toLanes(own, keys[i], &t.inserter.interners[i], strings, s)
		if c.nested != nil {
			c.keepNested(keys[i], own[valueLane].values)
		}
	}
	if needed := t.count + rows; t.admit(lanes, s) {
		t.rebuild(max(t.expected, needed+t.count/2))
	} else if t.array == nil && needed > roomIn(len(t.slots)) {
		t.grow(needed)
	}
	t.inserted += rows
	t.layout.fillNulls(lanes, s)
	ids, fresh = column.Alloc[int32](s, rows), column.Alloc[int32](s, rows)
	for before := t.count; ; t.rehash(before, before+rows) {
		words := t.layout.words(lanes, rows, s)
		if t.array != nil {
			fresh = t.insertInArray(ids, words, fresh[:0])
		} else {
			fresh = t.insertInSlots(ids, words, fresh[:0], s)
		}
		if t.store(lanes, fresh); t.verify(ids, lanes, s) {
			return ids, fresh
		}
	}
}

// admit changes the layout to suit lanes, and reports whether it had to.
func (t *Table) admit(lanes []lane, s *column.Scratch) (changed bool) {
	before := t.layout.ranges
	if changed = !t.layout.covers(lanes); changed {
		before = slices.Clone(before)
		t.layout.widen(lanes)
	}
	for i := range t.layout.ranges {
		r, hadNull := &t.layout.ranges[i], before != nil && before[i].nullable
		if !r.nullable {
			continue
		}
		null := r.null
		if t.layout.size != 0 {
			null = r.first()
		} else if !hadNull || lanes[i].without(null, s) != nil {
			null = unusedValue(null, t.stored[i], lanes[i].values)
		}
		if hadNull && null != r.null {
			replaceAll(t.stored[i], r.null, null)
			changed = true
		}
		r.null = null
	}
	return changed
}

func unusedValue(value int64, stored, coming []int64) int64 {
	for {
		if value = int64(mix(uint64(value) + golden)); !slices.Contains(stored, value) && !slices.Contains(coming, value) {
			return value
		}
	}
}

func replaceAll(values []int64, old, replacement int64) {
	for i, value := range values {
		if value == old {
			values[i] = replacement
		}
	}
}

func (c *keyColumn) keepNested(v *column.Vector, ids []int64) {
	if c.nested.Len() == c.strings.Len() {
		return
	}
	for row, id := range ids {
		if int(id) == c.nested.Len() {
			c.nested.AppendRow(v, row)
		}
	}
}

func (t *Table) store(lanes []lane, fresh []int32) {
	if len(fresh) == 0 {
		return
	}
	total := t.count + len(fresh)
	for i, lane := range lanes {
		if lane.values == nil && t.stored[i] == nil {
			continue
		}
		t.stored[i] = memory.Grow(t.arena, t.stored[i], total)
		if lane.values != nil {
			added := t.stored[i][t.count:total]
			for k, row := range fresh {
				added[k] = lane.values[row]
			}
		}
	}
	t.count = total
}

func (t *Table) storedLane(i, from, to int) []int64 {
	if t.stored[i] == nil {
		return nil
	}
	return t.stored[i][from:to]
}

// Keys returns the keys numbered from and up to those given, valid until the next Insert.
func (t *Table) Keys(from, to int, s *column.Scratch) []*column.Vector {
	keys := s.Vectors(len(t.columns))
	for i, c := range t.columns {
		first := i * lanesPerColumn
		stored := lane{values: t.storedLane(first+valueLane, from, to), low: math.MinInt64, high: math.MaxInt64}
		if t.count > 0 && t.layout.ranges[first+valueLane].nullable {
			stored.valid = stored.without(t.layout.ranges[first+valueLane].null, s)
		}
		values := stored.filled(0, s)
		if c.strings != nil {
			keys[i] = t.columns[i].numbered(t, values, s)
		} else {
			keys[i] = fromLanes(c.dataType, values, t.storedLane(first+highLane, from, to), s)
		}
		keys[i] = keys[i].WithValid(stored.valid, s)
	}
	keys, _ = assemble(t.keyTypes, keys, s)
	return keys
}

func (c *keyColumn) numbered(t *Table, ids []int64, s *column.Scratch) *column.Vector {
	if c.strings.Len() == 0 {
		return column.Nulls(c.dataType, len(ids), s)
	}
	rows := column.Alloc[int32](s, len(ids))
	for i, id := range ids {
		rows[i] = int32(id)
	}
	if c.nested != nil {
		return c.nested.Vector().Take(rows, s)
	}
	if t.count < column.BatchRows || c.strings.Len() > t.count/2 {
		return c.strings.Take(c.dataType, rows, s)
	}
	if c.dictionary == nil || c.dictionary.Len != c.strings.Len() {
		c.dictionary = c.strings.Dictionary(t.arena, c.dataType)
	}
	return column.OfDictionary(c.dictionary, rows, nil, s)
}

// Finder looks keys up in a table that no longer changes. Each goroutine needs its own.
type Finder struct {
	table     *Table
	interners []column.Interner
	lanes     []lane
}

// NewFinder returns a Finder of t's keys.
func (t *Table) NewFinder() *Finder {
	return &Finder{table: t, interners: make([]column.Interner, len(t.columns)), lanes: make([]lane, len(t.stored))}
}

// Find returns the number of each row's key, or -1.
func (f *Finder) Find(keys []*column.Vector, rows int, s *column.Scratch) []int32 {
	t, ids := f.table, column.Alloc[int32](s, rows)
	if t.count == 0 {
		for row := range ids {
			ids[row] = -1
		}
		return ids
	}
	keys = flatten(keys, s)
	for i, c := range t.columns {
		own := f.lanes[i*lanesPerColumn:][:lanesPerColumn]
		toLanes(own, keys[i], &f.interners[i], numbering{number: c.strings.Find}, s)
	}
	clear(ids)
	t.layout.markOutside(ids, f.lanes, s)
	t.layout.fillNulls(f.lanes, s)
	t.find(ids, t.layout.words(f.lanes, rows, s), s)
	t.verify(ids, f.lanes, s)
	return ids
}
