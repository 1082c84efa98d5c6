package column

import (
	"errors"

	"gospark/plans/sqlerr"
)

// maxElements is the most elements that the lists of one vector hold together.
const maxElements = 1 << 26

// ErrTooManyElements is why CheckElements refuses. Fewer rows at a time may fit.
var ErrTooManyElements = errors.New("array or map elements in one batch of one column")

// CheckElements refuses more elements than the lists of one vector can hold.
func CheckElements(n int) error {
	if n > maxElements {
		return sqlerr.New("UNSUPPORTED_FEATURE", "Go-Spark does not support more than %d %w.", maxElements, ErrTooManyElements)
	}
	return nil
}

// ElementCount returns n. It panics, as running out of memory does, if CheckElements refuses it.
func ElementCount(n int) int {
	if err := CheckElements(n); err != nil {
		panic(err)
	}
	return n
}

// RecoverElements, when deferred, turns ElementCount's panic into *err.
func RecoverElements(err *error) {
	cause := recover()
	if failure, ok := cause.(error); ok && errors.Is(failure, ErrTooManyElements) {
		*err = failure
	} else if cause != nil {
		panic(cause)
	}
}

// Weight counts the elements inside v's rows at every depth, with eight bytes of text as one.
// Rows can share what they hold, so a copy of v may be far larger than v. It stops counting past limit.
func (v *Vector) Weight(limit int) int { return v.weigh(Span{Len: int32(v.Len)}, limit) }

// CheckWeight is CheckElements for all that a copy of v would hold.
func (v *Vector) CheckWeight() error { return CheckElements(v.Weight(maxElements)) }

func (v *Vector) weigh(rows Span, limit int) (weight int) {
	class := v.Class()
	for row := int(rows.Start); class >= Strings && row < int(rows.Start+rows.Len) && weight <= limit; row++ {
		if v.IsNull(row) {
			continue
		}
		flat, at := v.Locate(row)
		inside := Span{Start: int32(at), Len: 1}
		switch class {
		case Strings:
			weight += len(flat.StringAt(at)) / 8
		case Lists:
			inside = flat.Spans[at]
			weight += int(inside.Len)
		}
		for _, child := range flat.Children {
			weight += child.weigh(inside, limit-weight)
		}
	}
	return weight
}
