package column

// Compute sets each row of out that valid has to what f gives for it. It returns
// valid without the rows for which f was not ok, and the first of those or -1.
func Compute[T any](out []T, valid Bitmap, s *Scratch, f func(row int) (T, bool)) (computed Bitmap, failed int) {
	var zero T
	computed, failed = valid, -1
	for row := range out {
		if valid != nil && !valid.Get(row) {
			out[row] = zero
			continue
		}
		var ok bool
		if out[row], ok = f(row); ok {
			continue
		}
		if failed < 0 {
			computed, failed = s.Bitmap(len(out), true), row
			copy(computed, valid)
		}
		computed.Clear(row)
	}
	return computed, failed
}

// Test returns the bits that f gives for the rows that valid has, and clear bits for the rest.
func Test(rows int, valid Bitmap, s *Scratch, f func(row int) bool) Bitmap {
	bits := s.Bitmap(rows, false)
	for row := range rows {
		if valid == nil || valid.Get(row) {
			bits[row>>6] |= uint64(bit(f(row))) << (uint(row) & 63)
		}
	}
	return bits
}

// Not returns the complement of b.
func (b Bitmap) Not(rows int, s *Scratch) Bitmap {
	complement := Bitmap(Alloc[uint64](s, Words(rows)))
	for i := range complement {
		complement[i] = ^b[i]
	}
	return complement
}

// Packed returns Lists as a flat vector whose children hold the elements of its
// rows that are not null, in order, and nothing else.
func (v *Vector) Packed(s *Scratch) *Vector {
	v = v.Flatten(s)
	spans, total, inPlace := Alloc[Span](s, v.Len), int32(0), true
	for row := range spans {
		span := v.Spans[row]
		if v.IsNull(row) {
			span.Len = 0
		}
		spans[row] = Span{Start: total, Len: span.Len}
		inPlace = inPlace && (span.Len == 0 || span.Start == total)
		total = int32(ElementCount(int(total) + int(span.Len)))
	}
	packed := s.Vector(v)
	packed.Spans = spans
	if inPlace && int(total) == v.Children[0].Len {
		return packed
	}
	elements := Alloc[int32](s, int(total))
	for row, span := range spans {
		for i := range span.Len {
			elements[span.Start+i] = v.Spans[row].Start + i
		}
	}
	packed.Children = TakeAll(v.Children, elements, s)
	return packed
}

// Parents returns the row that each element of a Packed vector belongs to.
func (v *Vector) Parents(s *Scratch) []int32 {
	parents := Alloc[int32](s, v.Children[0].Len)
	for row, span := range v.Spans {
		fill(parents[span.Start:span.Start+span.Len], int32(row))
	}
	return parents
}

// Field returns a field of Structs, null where the struct is.
func (v *Vector) Field(ordinal int, s *Scratch) *Vector {
	if v.Encoding != Flat {
		return v.Base.Children[ordinal].Take(v.Codes(s), s).WithValid(v.Valid, s)
	}
	return v.Children[ordinal].WithValid(v.Valid, s)
}

// Detached returns a flat copy of v on the Go heap.
func (v *Vector) Detached() *Vector {
	builder := NewBuilder(v.Type)
	builder.AppendSpan(v, Span{Len: int32(v.Len)})
	return builder.Vector()
}
