package define

import (
	"gospark/engine/internal/column"
)

// Each adapter here calls its function for the rows where none of the call's
// arguments is NULL. The function may leave out the last arguments.

// Map1 is the body of a function that cannot fail.
func Map1[A, R Scalar](f func(A) R) Body {
	return batched(false, func(b *batch) (*column.Vector, error) {
		x, out, valid := read[A](b, 0), results[R](b), b.valid
		for row := range out {
			if valid == nil || valid.Get(row) {
				out[row] = f(x[row])
			}
		}
		return vector(b, out), nil
	})
}

// Map2 is Map1 for two arguments.
func Map2[A, B, R Scalar](f func(A, B) R) Body {
	return batched(false, func(b *batch) (*column.Vector, error) {
		x, y, out, valid := read[A](b, 0), read[B](b, 1), results[R](b), b.valid
		for row := range out {
			if valid == nil || valid.Get(row) {
				out[row] = f(x[row], y[row])
			}
		}
		return vector(b, out), nil
	})
}

// Map3 is Map1 for three arguments.
func Map3[A, B, C, R Scalar](f func(A, B, C) R) Body {
	return batched(false, func(b *batch) (*column.Vector, error) {
		x, y, z, out, valid := read[A](b, 0), read[B](b, 1), read[C](b, 2), results[R](b), b.valid
		for row := range out {
			if valid == nil || valid.Get(row) {
				out[row] = f(x[row], y[row], z[row])
			}
		}
		return vector(b, out), nil
	})
}

func tryRows[R Scalar](b *batch, f func(row int) (R, error)) (*column.Vector, error) {
	out := results[R](b)
	for row := range out {
		if !b.has(row) {
			continue
		}
		if value, err := f(row); err == nil {
			out[row] = value
		} else if err = b.failed(row, err); err != nil {
			return nil, err
		}
	}
	return vector(b, out), nil
}

// Try is the body of a function that reads its arguments from their vectors, and may fail or give ErrNull.
func Try[R Scalar](f func(args []*column.Vector, row int) (R, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		return tryRows(b, func(row int) (R, error) { return f(b.args, row) })
	})
}

// Try1 is the body of a function that may fail or give ErrNull.
func Try1[A, R Scalar](f func(A) (R, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		x := read[A](b, 0)
		return tryRows(b, func(row int) (R, error) { return f(x[row]) })
	})
}

// Try2 is Try1 for two arguments.
func Try2[A, B, R Scalar](f func(A, B) (R, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		x, y := read[A](b, 0), read[B](b, 1)
		return tryRows(b, func(row int) (R, error) { return f(x[row], y[row]) })
	})
}

// Try3 is Try1 for three arguments.
func Try3[A, B, C, R Scalar](f func(A, B, C) (R, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		x, y, z := read[A](b, 0), read[B](b, 1), read[C](b, 2)
		return tryRows(b, func(row int) (R, error) { return f(x[row], y[row], z[row]) })
	})
}

func appendRows(b *batch, f func(out []byte, row int) ([]byte, error)) (*column.Vector, error) {
	text, offsets := b.text[:0], column.Alloc[uint32](b.s, b.rows+1)
	offsets[0] = 0
	for row := range b.rows {
		if b.has(row) {
			if longer, err := f(text, row); err == nil {
				text = longer
			} else if err = b.failed(row, err); err != nil {
				return nil, err
			}
			if len(text) > MaxBatchBytes {
				return nil, TooMuchText(b.call.Function.Name())
			}
		}
		offsets[row+1] = uint32(len(text))
	}
	// Small results move to the scratch, so that the buffer serves the next batch.
	if b.text = nil; len(text) < 1<<20 {
		b.text, text = text, append(column.Alloc[byte](b.s, len(text))[:0], text...)
	}
	return b.s.Vector(&column.Vector{Type: b.call.Type(), Len: b.rows, Valid: b.valid, Offsets: offsets, Data: text}), nil
}

// Append is Try for a function that appends its string or binary result to out.
func Append(f func(out []byte, args []*column.Vector, row int) ([]byte, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		if !b.call.Signature.Strict {
			b.valid = nil
		}
		return appendRows(b, func(out []byte, row int) ([]byte, error) { return f(out, b.args, row) })
	})
}

// Write1 is Map1 for a function that appends its string or binary result to out.
func Write1[A Scalar](f func(out []byte, a A) []byte) Body {
	return batched(false, func(b *batch) (*column.Vector, error) {
		x := read[A](b, 0)
		return appendRows(b, func(out []byte, row int) ([]byte, error) { return f(out, x[row]), nil })
	})
}

// Append1 is Try1 for a function that appends its string or binary result to out.
func Append1[A Scalar](f func(out []byte, a A) ([]byte, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		x := read[A](b, 0)
		return appendRows(b, func(out []byte, row int) ([]byte, error) { return f(out, x[row]) })
	})
}

// Append2 is Append1 for two arguments.
func Append2[A, B Scalar](f func(out []byte, a A, b B) ([]byte, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		x, y := read[A](b, 0), read[B](b, 1)
		return appendRows(b, func(out []byte, row int) ([]byte, error) { return f(out, x[row], y[row]) })
	})
}

// Append3 is Append1 for three arguments.
func Append3[A, B, C Scalar](f func(out []byte, a A, b B, c C) ([]byte, error)) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		x, y, z := read[A](b, 0), read[B](b, 1), read[C](b, 2)
		return appendRows(b, func(out []byte, row int) ([]byte, error) { return f(out, x[row], y[row], z[row]) })
	})
}
