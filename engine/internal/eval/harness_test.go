package eval_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions"
	"gospark/plans/analyzer"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/types"
)

const testSchema = `tiny TINYINT, n INT, m INT, l BIGINT, price DECIMAL(15,2), rate DECIMAL(15,2), huge DECIMAL(38,6),
	d DOUBLE, e DOUBLE, f FLOAT, day DATE, s STRING, t STRING, p BOOLEAN, q BOOLEAN,
	a ARRAY<INT>, b ARRAY<INT>, kv MAP<STRING, INT>, r STRUCT<x: INT, y: STRING>`

var env = &eval.Env{TimeZone: time.UTC}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func columnsOf(ddl string) []*expr.Attribute { return expr.AttributesOf(must(parser.Schema(ddl))) }

// resolve analyzes SQL text over input, and folds its constants unless they fail.
func resolve(t testing.TB, text string, input []*expr.Attribute) expr.Expr {
	t.Helper()
	plan := &logical.Project{List: []expr.Expr{must(parser.Expression(text + " AS result"))}, Child: &logical.LocalRelation{Attributes: input}}
	analyzed, err := analyzer.Analyze(plan, analyzer.Environment{
		Settings: conf.Default(), Function: functions.Lookup,
		Evaluate: func(e expr.Expr) (types.Value, error) { return eval.Constant(e, env) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return expr.TransformUp(expr.Unalias(analyzed.Children()[0].(*logical.Project).List[0]), func(e expr.Expr) expr.Expr {
		if _, isLambda := e.(*expr.Lambda); !isLambda && expr.Foldable(e) {
			if value, err := eval.Constant(e, env); err == nil {
				return expr.NewLiteral(value, e.Type())
			}
		}
		return e
	})
}

func choose[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// randomValue gives a value that is not NULL. Only a wild one comes near the ends of its type.
func randomValue(r *rand.Rand, t types.DataType, wild bool) types.Value {
	integer := func(bits int) int64 {
		if wild && r.IntN(3) == 0 {
			return choose(r, math.MinInt64, math.MaxInt64, int64(r.Uint64())>>r.IntN(64)) >> (64 - bits)
		}
		return r.Int64N(9) - 3
	}
	part := func(t types.DataType) types.Value {
		return choose(r, nil, randomValue(r, t, wild), randomValue(r, t, wild))
	}
	switch t.Kind() {
	case types.Boolean:
		return r.IntN(2) == 0
	case types.Byte:
		return integer(8)
	case types.Integer:
		return integer(32)
	case types.Date:
		return integer(8 + 12*(r.IntN(200)/199))
	case types.Long:
		return integer(64)
	case types.Decimal:
		if t.(types.DecimalType).Precision < 38 {
			return types.Int128Of(integer(49) * choose[int64](r, 1, 1, 0, -1))
		}
		value, _ := decimal.Multiply(types.Int128Of(integer(64)), 0, types.Int128Of(integer(63)), 0, 0)
		return value
	case types.Float, types.Double:
		return choose(r, float64(integer(20))/4, 0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 0.75)
	case types.String:
		return choose(r, "", "a", "b", "1", "12", " 7", "true", "é", "more than eight", "more than seven")
	case types.Map:
		keys := []types.Value{"a", "1", "b"}[r.IntN(2) : 1+r.IntN(3)]
		return types.MapValue{Keys: keys, Values: []types.Value{part(types.Integer), part(types.Integer), part(types.Integer)}[:len(keys)]}
	case types.Struct:
		return []types.Value{part(types.Integer), part(types.String)}
	}
	return []types.Value{part(types.Integer), part(types.Integer), part(types.Integer)}[:r.IntN(4)]
}

// randomColumn gives a vector in some encoding and width, with garbage under its nulls.
func randomColumn(r *rand.Rand, t types.DataType, rows int, s *column.Scratch) *column.Vector {
	wild, encoding := r.IntN(2) == 0, choose(r, column.Flat, column.Flat, column.Dictionary, column.Dictionary, column.Constant)
	var valid column.Bitmap
	if sparseness := choose(r, 0, 0, 1, 4, 4, 50); sparseness > 0 {
		valid = column.Test(rows, nil, s, func(int) bool { return r.IntN(sparseness) > 0 })
	}
	values := make([]types.Value, [...]int{column.Flat: rows, column.Constant: 1, column.Dictionary: choose(r, 3, 20, 120, 300)}[encoding])
	for row := range values {
		values[row] = randomValue(r, t, wild || encoding == column.Flat && valid != nil && !valid.Get(row))
	}
	v := reencoded(r, column.FromValues(t, values...), s)
	switch encoding {
	case column.Constant:
		v = v.Repeat(0, rows, s)
	case column.Dictionary:
		codes := make([]types.Value, rows)
		for row := range codes {
			codes[row] = r.Int64N(int64(v.Len+1) / 2)
		}
		base := v
		base.ID = choose(r, 0, column.NewID())
		v = inWidth(column.FromValues(types.Integer, codes...), max(column.WidthFor(0, int64(base.Len)), choose(r, 1, 2, 4)), s)
		v.Type, v.Encoding, v.Base = t, column.Dictionary, base
	}
	v = v.WithValid(valid, s)
	if class := v.Class(); (class == column.Ints || class == column.Wides) && v.IsNarrow() && r.IntN(2) == 0 {
		v.Min, v.Max = v.Bounds(s)
		v.Bounded = true
	}
	return v
}

func reencoded(r *rand.Rand, v *column.Vector, s *column.Scratch) *column.Vector {
	switch class := v.Class(); {
	case class == column.Wides && (!v.IsNarrow() || r.IntN(3) == 0):
		return column.Of(v.Type, v.Int128s(s), nil, s)
	case class == column.Ints || class == column.Wides:
		return inWidth(v, max(column.WidthFor(v.Bounds(s)), choose(r, 1, 1, 2, 4, 8)), s)
	case class == column.Floats && r.IntN(2) == 0:
		return column.Of(v.Type, converted[float32](v.Float64s(s)), nil, s)
	case class == column.Strings && r.IntN(2) == 0:
		return column.OfStrings(v.Type, v.Strings(s), nil, s)
	}
	return v
}

func inWidth(v *column.Vector, width int, s *column.Scratch) *column.Vector {
	switch values := v.Int64s(s); width {
	case 1:
		return column.Of(v.Type, converted[int8](values), nil, s)
	case 2:
		return column.Of(v.Type, converted[int16](values), nil, s)
	case 4:
		return column.Of(v.Type, converted[int32](values), nil, s)
	}
	return v
}

func converted[To int8 | int16 | int32 | float32, From int64 | float64](values []From) []To {
	out := make([]To, len(values))
	for i, value := range values {
		out[i] = To(value)
	}
	return out
}

// forRow evaluates e with one row's values in place of its columns.
func forRow(e expr.Expr, input []*expr.Attribute, b *column.Batch, row int) (types.Value, error) {
	return eval.Constant(expr.TransformUp(e, func(node expr.Expr) expr.Expr {
		if attribute, ok := node.(*expr.Attribute); ok {
			// A COALESCE of one value is that value, but gets none of a literal's shortcuts.
			value := b.Columns[expr.IndexOf(input, attribute.ID)].Value(row)
			return &expr.Coalesce{Args: []expr.Expr{expr.NewLiteral(value, node.Type())}}
		}
		return node
	}), env)
}
