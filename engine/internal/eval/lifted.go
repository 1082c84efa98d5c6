package eval

import (
	"cmp"
	"context"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func (c *compiler) buildCheck(n *node, e *expr.Check) {
	conditions, inputs, value := n.args[:len(e.Failures)], n.args[len(e.Failures):len(n.args)-1], n.args[len(n.args)-1]
	ctx := cmp.Or(c.env.Context, context.Background())
	n.name, n.constant = "go_fail_if", false
	n.control = func(m *machine, _ *node) (*column.Vector, error) {
		for _, input := range inputs {
			if input.mayFail {
				if _, err := m.value(input); err != nil {
					return nil, err
				}
			}
		}
		failure, row, err := m.firstTrue(conditions)
		if err != nil {
			return nil, err
		} else if failure < 0 {
			return m.value(value)
		}
		values, err := m.row(inputs, row)
		if err != nil {
			return nil, err
		}
		// The func returns after all if another has changed what it captured.
		return nil, cmp.Or[error](e.Origin.Replay(ctx, e.Inputs, values), sqlerr.New("FAILED_EXECUTE_UDF", "%s", e.Failures[failure].Message))
	}
}

// firstTrue finds the first row for which one of conditions is true, and the first of those, or else -1.
func (m *machine) firstTrue(conditions []*node) (which int, row int32, err error) {
	which = -1
	for i, condition := range conditions {
		v, err := m.value(condition)
		if err != nil {
			return -1, 0, err
		}
		if bits := truth(v, m.scratch()); bits.Count(v.Len) > 0 {
			if first := bits.Selection(v.Len, m.scratch())[0]; which < 0 || first < row {
				which, row = i, first
			}
		}
	}
	return which, row, nil
}

// row evaluates nodes for one row.
func (m *machine) row(nodes []*node, row int32) ([]types.Value, error) {
	m.enter([]int32{row}, m.scratch())
	defer m.leave()
	values := make([]types.Value, len(nodes))
	for i, n := range nodes {
		v, err := m.value(n)
		if err != nil {
			return nil, err
		}
		values[i] = v.Value(0)
	}
	return values, nil
}

// goOperators has, in the place of SQL's operator, Go's that agrees with it wherever SQL's does not fail.
var goOperators = [...]string{
	expr.Add: expr.GoAdd, expr.Subtract: expr.GoSubtract, expr.Multiply: expr.GoMultiply,
	expr.IntegralDivide: expr.GoDivide, expr.Remainder: expr.GoRemainder,
}

// IsGoArithmetic reports whether a function of that name needs no kernel of its own.
func IsGoArithmetic(name string) bool { return name != "" && slices.Contains(goOperators[:], name) }

// buildGoArithmetic gives Go's operators the kernels of SQL's, where bounds prove that nothing overflows.
func (c *compiler) buildGoArithmetic(n *node, call *expr.Call) bool {
	name := call.Function.Name()
	if _, hasKernel := call.Function.(Scalar); hasKernel || !IsGoArithmetic(name) {
		return false
	}
	e := &expr.Arithmetic{Op: expr.ArithmeticOp(slices.Index(goOperators[:], name)), Left: call.Args[0], Right: call.Args[1], Result: call.Type()}
	x := &arithmetic{Arithmetic: e, env: c.env, total: true}
	if e.Result.Kind().IsFloating() {
		e.Op, x.compute = expr.Divide, x.floats
	} else {
		x.bounded, x.compute = newBoundedArithmetic(e, c.env.TimeZone), x.wrapping
	}
	n.arithmetic = x
	n.use(name, x.kernel)
	fuseProduct(n)
	return true
}

func (x *arithmetic) wrapping(a, b *column.Vector, valid column.Bitmap, s *column.Scratch) (*column.Vector, int) {
	out := column.Alloc[int64](s, a.Len)
	switch x.Op {
	case expr.Add:
		simd.Sum(out, a.Int64s(s), integers(b, s), 1)
	case expr.Subtract:
		simd.Sum(out, a.Int64s(s), integers(b, s), -1)
	case expr.Multiply:
		simd.Product(out, integers(a, s), integers(b, s), 1, 0)
	default:
		dividends, operator := a.Int64s(s), integerOperators[x.Op]
		for row, divisor := range b.Int64s(s)[:len(out)] {
			out[row], _ = operator(dividends[row], cmp.Or(divisor, 1))
		}
	}
	return Wrapped(x.Result, out, valid, s), -1
}

// Wrapped returns a vector of the integral type t, after cutting values down to as many bits as that has.
func Wrapped(t types.DataType, values []int64, valid column.Bitmap, s *column.Scratch) *column.Vector {
	if unused := (64 - 8<<(t.Kind()-types.Byte)) & 63; unused > 0 {
		for row, value := range values {
			values[row] = value << unused >> unused
		}
	}
	return column.Of(t, values, valid, s)
}
