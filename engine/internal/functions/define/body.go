package define

import (
	"errors"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Body computes one form of a function.
type Body struct {
	newKernel func(call *expr.Call, env *eval.Env) (eval.Kernel, error)
	fails     bool
}

// ErrNull is what a scalar function returns for a NULL result. The function must be Nullable.
var ErrNull = errors.New("a function that is not nullable gave NULL")

// Limits on the text that functions build, which lives on the Go heap.
const (
	MaxValueBytes = 64 << 20
	MaxBatchBytes = 512 << 20
)

// TooLong refuses a result of more than MaxValueBytes.
func TooLong(function string) error {
	return sqlerr.Unsupported("a result of %s that is longer than %d MB", function, MaxValueBytes>>20)
}

// TooMuchText refuses results of more than MaxBatchBytes together.
func TooMuchText(function string) error {
	return sqlerr.Unsupported("more than %d MB of text from %s in one batch of rows", MaxBatchBytes>>20, function)
}

// Vectors is a body written over whole vectors.
func Vectors(newKernel func(call *expr.Call, env *eval.Env) (eval.Kernel, error)) Body {
	return Body{newKernel: newKernel, fails: true}
}

// Prepare makes the body anew for each task: it may depend on the call's types
// and constants and on the time zone, and keep state.
func Prepare(prepare func(call *expr.Call, env *eval.Env) (Body, error)) Body {
	return Vectors(func(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
		body, err := prepare(call, env)
		if err != nil {
			return nil, err
		}
		return body.newKernel(call, env)
	})
}

// Memo remembers what compile gave for the latest few texts, so that a pattern or
// format that is constant, or one of few, is compiled once. Call it within Prepare.
func Memo[T any](compile func(string) (T, error)) func(string) (T, error) {
	const most = 64
	type outcome struct {
		text     string
		compiled T
		err      error
	}
	var latest *outcome
	known := map[string]*outcome{}
	return func(text string) (T, error) {
		if latest == nil || text != latest.text {
			if latest = known[text]; latest == nil {
				if len(known) == most {
					clear(known)
				}
				latest = &outcome{text: strings.Clone(text)}
				latest.compiled, latest.err = compile(latest.text)
				known[latest.text] = latest
			}
		}
		return latest.compiled, latest.err
	}
}

// Rows is a body that appends one value to out for each row: for many or
// optional arguments, and for nested results. It returns ErrNull before it appends anything.
func Rows(f func(out *column.Builder, args []*column.Vector, row int) error) Body {
	return batched(true, func(b *batch) (*column.Vector, error) {
		out := column.NewBuilder(b.call.Type())
		for row := range b.rows {
			if !b.call.Signature.Strict || b.has(row) {
				if err := f(out, b.args, row); err != nil {
					if err = b.failed(row, err); err != nil {
						return nil, err
					}
				}
			}
			if out.Len() == row {
				out.AppendNull()
			}
		}
		return out.Vector(), nil
	})
}

// Parts is the body of a function that gives an array of parts of its arguments, which it does not copy.
func Parts(f func(add func(string), args []*column.Vector, row int) error) Body {
	// Prepare gives each task its own expected, the number of parts in its latest batch.
	return Prepare(func(*expr.Call, *eval.Env) (Body, error) {
		expected := 0
		return batched(true, func(b *batch) (*column.Vector, error) {
			parts, spans := b.s.Strings(expected + expected/8)[:0], column.Alloc[column.Span](b.s, b.rows)
			add := func(part string) { parts = append(parts, part) }
			for row := range spans {
				start := len(parts)
				if b.has(row) {
					if err := f(add, b.args, row); err != nil {
						return nil, err
					}
					column.ElementCount(len(parts))
				}
				spans[row] = column.Span{Start: int32(start), Len: int32(len(parts) - start)}
			}
			expected = min(len(parts), 1<<18)
			elements := []*column.Vector{column.OfStrings(types.String, parts, nil, b.s)}
			return b.s.Vector(&column.Vector{Type: b.call.Type(), Len: b.rows, Valid: b.valid, Spans: spans, Children: elements}), nil
		}), nil
	})
}

// OrNull is the try_ form of a body: a row that fails is NULL, unless its pattern is invalid or we refuse it.
func OrNull(body Body) Body {
	return Body{fails: body.fails, newKernel: func(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
		forgiving := *call
		forgiving.Function = forgiver{call.Function}
		return body.newKernel(&forgiving, env)
	}}
}

type forgiver struct{ expr.Function }

// batch is one run of a kernel.
type batch struct {
	call *expr.Call
	args []*column.Vector
	rows int
	s    *column.Scratch
	// valid has the rows whose result is not NULL. It is the arguments' until owned.
	valid column.Bitmap
	owned bool
	text  []byte
}

func batched(fails bool, run func(b *batch) (*column.Vector, error)) Body {
	return Body{fails: fails, newKernel: func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) {
		b := &batch{call: call}
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			b.args, b.rows, b.s, b.valid, b.owned = args, rows, s, nil, false
			for _, arg := range args {
				b.valid = column.Intersect(b.valid, arg.Valid, rows, s)
			}
			return run(b)
		}, nil
	}}
}

func (b *batch) has(row int) bool { return b.valid == nil || b.valid.Get(row) }

// failed makes the row NULL if that is what err means, and otherwise returns it.
func (b *batch) failed(row int, err error) error {
	if !b.meansNull(err) {
		return err
	}
	if !b.owned {
		valid := b.s.Bitmap(b.rows, true)
		copy(valid, b.valid)
		b.valid, b.owned = valid, true
	}
	b.valid.Clear(row)
	return nil
}

func (b *batch) meansNull(err error) bool {
	if errors.Is(err, ErrNull) {
		return b.call.Signature.Nullable
	}
	_, forgiving := b.call.Function.(forgiver)
	failure, ok := errors.AsType[*sqlerr.Error](err)
	return forgiving && ok && failure.Condition != "UNSUPPORTED_FEATURE" &&
		!strings.HasPrefix(failure.Condition, "INVALID_DATETIME_PATTERN") &&
		!strings.HasPrefix(failure.Condition, "INCONSISTENT_BEHAVIOR")
}

// Scalar is a Go type that stands for SQL values, as in types.Value. A string
// argument is borrowed: a result may be part of it, but nothing may keep it.
type Scalar interface {
	bool | int64 | float64 | string | types.Int128
}

func read[T Scalar](b *batch, index int) []T {
	v := b.args[index]
	var values []T
	switch to := any(&values).(type) {
	case *[]int64:
		*to = v.Int64s(b.s)
	case *[]float64:
		*to = v.Float64s(b.s)
	case *[]string:
		*to = v.Strings(b.s)
	case *[]types.Int128:
		*to = v.Int128s(b.s)
	case *[]bool:
		*to = column.Alloc[bool](b.s, b.rows)
		bits := v.Bools(b.s)
		for row := range *to {
			(*to)[row] = bits.Get(row)
		}
	}
	return values[:b.rows]
}

// results returns a zero for each row.
func results[T Scalar](b *batch) []T {
	var values []T
	switch to := any(&values).(type) {
	case *[]int64:
		*to = column.Alloc[int64](b.s, b.rows)
	case *[]float64:
		*to = column.Alloc[float64](b.s, b.rows)
	case *[]string:
		*to = b.s.Strings(b.rows)
	case *[]types.Int128:
		*to = column.Alloc[types.Int128](b.s, b.rows)
	case *[]bool:
		*to = column.Alloc[bool](b.s, b.rows)
	}
	clear(values)
	return values
}

func vector[T Scalar](b *batch, values []T) *column.Vector {
	t := b.call.Type()
	switch values := any(&values).(type) {
	case *[]int64:
		return column.Of(t, *values, b.valid, b.s)
	case *[]float64:
		return column.Of(t, *values, b.valid, b.s)
	case *[]string:
		return column.OfStrings(t, *values, b.valid, b.s)
	case *[]types.Int128:
		return column.Of(t, *values, b.valid, b.s).Narrowed(b.s)
	}
	bits := b.s.Bitmap(b.rows, false)
	for row, set := range *any(&values).(*[]bool) {
		var bit uint64
		if set {
			bit = 1
		}
		bits[row>>6] |= bit << (uint(row) & 63)
	}
	return column.OfBools(bits, b.rows, b.valid, b.s)
}

// Skip hides the first arguments from body: constants that Prepare has dealt with.
func Skip(count int, body Body) Body {
	return Body{fails: body.fails, newKernel: func(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
		kernel, err := body.newKernel(call, env)
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			return kernel(args[count:], rows, s)
		}, err
	}}
}

// Shortcut gives what whole makes of a batch, and runs body where that is nil.
func Shortcut(body Body, whole func(args []*column.Vector, s *column.Scratch) *column.Vector) Body {
	return Body{fails: body.fails, newKernel: func(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
		kernel, err := body.newKernel(call, env)
		return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			if result := whole(args, s); result != nil {
				return result, nil
			}
			return kernel(args, rows, s)
		}, err
	}}
}
