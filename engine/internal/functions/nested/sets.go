package nested

import (
	"math"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// maxScanned is the most members that a set compares one by one before it hashes them.
const maxScanned = 12

// set holds distinct elements of one vector. NULL is a value like any other.
type set struct {
	elements *column.Vector
	compare  func(i, j int) int
	members  []int32
	hashed   map[string]int32
	key      []byte
}

func newSet(elements *column.Vector) set {
	return set{elements: elements, compare: column.Comparer(elements, elements)}
}

// setOf returns an empty set for a pool's elements. As in Spark, it tells -0.0 from 0.0, which a map's keys do not.
func (b *batch) setOf(p pool) set {
	elements := p.children[0]
	if elements.Class() != column.Floats {
		return newSet(elements)
	}
	keys := column.Alloc[int64](b.s, elements.Len)
	for i, value := range elements.Float64s(b.s) {
		if keys[i] = int64(math.Float64bits(value)); math.IsNaN(value) {
			keys[i] = math.MaxInt64
		}
	}
	return newSet(column.Of(types.Long, keys, elements.Valid, b.s))
}

// reset leaves the elements in span as the only members.
func (s *set) reset(span column.Span) {
	s.members, s.hashed = s.members[:0], nil
	for at := span.Start; at < end(span); at++ {
		s.add(at)
	}
}

func (s *set) keyOf(at int32) []byte {
	s.key = column.AppendKey(s.key[:0], s.elements, int(at))
	return s.key
}

// find gives the member that equals an element, or none.
func (s *set) find(at int32) int32 {
	if s.hashed != nil {
		if member, ok := s.hashed[string(s.keyOf(at))]; ok {
			return member
		}
		return none
	}
	for _, member := range s.members {
		if s.compare(int(member), int(at)) == 0 {
			return member
		}
	}
	return none
}

// add reports whether the element is new.
func (s *set) add(at int32) bool {
	if s.find(at) != none {
		return false
	}
	if s.members = append(s.members, at); len(s.members) > maxScanned {
		if s.hashed == nil {
			s.hashed = map[string]int32{}
		}
		for _, member := range s.members[len(s.hashed):] {
			s.hashed[string(s.keyOf(member))] = member
		}
	}
	return true
}

func unionType(b *binder) types.DataType {
	left, right := b.twoArrays()
	return arrayOf(left.Element, left.ContainsNull || right.ContainsNull)
}

// union gives the distinct elements of all its arguments.
func union(b *batch) (*column.Vector, error) {
	p := b.pooled(len(b.args))
	seen := b.setOf(p)
	return b.pick(p.children, func(positions []int32, row int) ([]int32, error) {
		seen.reset(column.Span{})
		for _, spans := range p.spans {
			positions = appendIf(positions, spans[row], seen.add)
		}
		return positions, nil
	})
}

func exceptType(b *binder) types.DataType {
	left, _ := b.twoArrays()
	return left
}

func except(b *batch) (*column.Vector, error) {
	p := b.pooled(2)
	seen := b.setOf(p)
	return b.pick(p.children, func(positions []int32, row int) ([]int32, error) {
		seen.reset(p.spans[1][row])
		return appendIf(positions, p.spans[0][row], seen.add), nil
	})
}

func intersectType(b *binder) types.DataType {
	left, right := b.twoArrays()
	return arrayOf(left.Element, left.ContainsNull && right.ContainsNull)
}

func intersect(b *batch) (*column.Vector, error) {
	p := b.pooled(2)
	seen := b.setOf(p)
	right := seen
	return b.pick(p.children, func(positions []int32, row int) ([]int32, error) {
		seen.reset(column.Span{})
		right.reset(p.spans[1][row])
		return appendIf(positions, p.spans[0][row], func(at int32) bool { return right.find(at) != none && seen.add(at) }), nil
	})
}

func overlapType(b *binder) types.DataType {
	left, right := b.twoArrays()
	b.Nullable = left.ContainsNull || right.ContainsNull
	return types.Boolean
}

func overlap(b *batch) (*column.Vector, error) {
	p := b.pooled(2)
	elements := p.children[0]
	others := b.setOf(p)
	return b.test(func(row int) (found, known bool) {
		left, right := p.spans[0][row], p.spans[1][row]
		others.reset(right)
		for at := left.Start; at < end(left); at++ {
			if !elements.IsNull(int(at)) && others.find(at) != none {
				return true, true
			}
		}
		return false, left.Len == 0 || right.Len == 0 || !hasNull(elements, left) && !hasNull(elements, right)
	})
}
