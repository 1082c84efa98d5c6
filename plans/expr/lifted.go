package expr

import (
	"context"

	"gospark/plans/types"
)

// A lifted Go func is made of ordinary nodes where those mean the same, and
// otherwise of Calls of the functions named here and of Go's own library,
// under names such as "strings.ToUpper". All are strict, and none fails: where
// Go would panic they give any value, and a Check fails in their stead.
//
// An unsigned integer is held in the next wider type, and masked after each
// operation, but for a uint64, whose bits are held in a bigint.
const (
	// GoAdd, GoSubtract and GoMultiply take two integers of one type, and wrap around.
	GoAdd      = "go_add"
	GoSubtract = "go_subtract"
	GoMultiply = "go_multiply"
	// GoDivide truncates and wraps for integers, and gives an infinity or NaN for floats over zero.
	GoDivide = "go_divide"
	// GoRemainder takes integers, and has the sign of the first.
	GoRemainder         = "go_remainder"
	GoDivideUnsigned    = "go_divide_unsigned"
	GoRemainderUnsigned = "go_remainder_unsigned"
	// The shifts move out every bit for a count that is negative or past the type's width.
	GoShiftLeft          = "go_shift_left"
	GoShiftRight         = "go_shift_right"
	GoShiftRightUnsigned = "go_shift_right_unsigned"
	// GoMin and GoMax take two floats. NaN wins, and -0.0 is below 0.0.
	GoMin = "go_min"
	GoMax = "go_max"

	// GoInt8 to GoInt64 keep the low bits of an integer or a decimal(20,0). The
	// last two also truncate a float, with the processor's answer if it is out of range.
	GoInt8  = "go_int8"
	GoInt16 = "go_int16"
	GoInt32 = "go_int32"
	GoInt64 = "go_int64"
	// GoUint64 truncates a float to the bits of a uint64, and the next three take such bits.
	GoUint64          = "go_uint64"
	GoUnsignedDecimal = "go_unsigned_decimal"
	GoUnsignedDouble  = "go_unsigned_double"
	GoUnsignedFloat   = "go_unsigned_float"

	// GoLen counts the bytes of a string, or the elements of an array or a map.
	GoLen = "go_len"
	// GoIndex gives a byte of a string or an element of an array, counting from 0.
	GoIndex = "go_index"
	// GoSlice gives the bytes of a string from one offset up to another.
	GoSlice = "go_slice"
	// GoRune is string(r).
	GoRune = "go_rune"
	// GoPosition gives the place of a value in a constant array, counting from 0, or -1.
	GoPosition = "go_position"
	// GoHasNull reports whether an array has a NULL element, or a map a NULL value.
	GoHasNull = "go_has_null"
)

// A lifted reducer is made of the aggregates min, max, first, last, bit_and,
// bit_or and bit_xor, and of these, which take rows in order and keep their type.
const (
	// GoSum and GoProduct wrap around for integers.
	GoSum     = "go_sum"
	GoProduct = "go_product"
	// GoLeast and GoGreatest apply GoMin and GoMax.
	GoLeast    = "go_least"
	GoGreatest = "go_greatest"
	// GoMathLeast and GoMathGreatest apply math.Min and math.Max, for which an infinity beats NaN.
	GoMathLeast    = "go_math_least"
	GoMathGreatest = "go_math_greatest"
	// GoPick takes a value, a key and a constant set of Orders. It keeps its
	// value for as long as that one's key stands to the next row's in one of them.
	GoPick = "go_pick"
)

// Order is how one value stands to another, as a bit of a set.
type Order int64

// The orders.
const (
	Below Order = 1 << iota
	Level
	Above
	FirstIsNaN
	SecondIsNaN
	BothAreNaN
)

// Failure is one way in which a lifted func can fail.
type Failure struct {
	// When is true for the rows that fail. It cannot fail itself.
	When Expr
	// Message says what happens, and where, as far as that is the same for all rows.
	Message string
}

// Origin is the Go func that a Check stands for.
type Origin interface {
	// Replay calls the func with the values that the Check's Inputs have in a row that fails, and returns its failure.
	Replay(ctx context.Context, inputs []Expr, values []types.Value) error
}

// Check gives Value, unless the row is one that a lifted func fails for. Of its
// Inputs, those that may fail are evaluated first, and the others only for such a row.
type Check struct {
	Failures []Failure
	Inputs   []Expr
	Value    Expr
	Origin   Origin
	// Barrier marks a Check that is a Filter's whole condition, and whose Value
	// is true. It counts as volatile, so that it sees every row that the func would have.
	Barrier bool
}

func (e *Check) Children() []Expr {
	children := make([]Expr, 0, len(e.Failures)+len(e.Inputs)+1)
	for _, failure := range e.Failures {
		children = append(children, failure.When)
	}
	return append(append(children, e.Inputs...), e.Value)
}

func (e *Check) WithChildren(c []Expr) Expr {
	n := *e
	n.Failures = make([]Failure, len(e.Failures))
	for i, failure := range e.Failures {
		n.Failures[i] = Failure{When: c[i], Message: failure.Message}
	}
	n.Inputs, n.Value = c[len(e.Failures):len(c)-1], c[len(c)-1]
	return &n
}

func (e *Check) Type() types.DataType { return e.Value.Type() }
func (e *Check) Nullable() bool       { return e.Value.Nullable() }
func (e *Check) mayFail() bool        { return true }

// IsBarrier reports whether e is a Check that is a Barrier.
func IsBarrier(e Expr) bool { check, ok := e.(*Check); return ok && check.Barrier }

// Conditions lists the When of each failure.
func (e *Check) Conditions() []Expr { return e.Children()[:len(e.Failures):len(e.Failures)] }

// Disjunction joins conditions with Or, and gives nil for none.
func Disjunction(conditions []Expr) Expr {
	var either Expr
	for _, condition := range conditions {
		if either == nil {
			either = condition
		} else {
			either = &Or{Left: either, Right: condition}
		}
	}
	return either
}
