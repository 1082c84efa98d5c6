package functions

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func TestNamesAreDefinedOnce(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range Lacking() {
		seen[name] = true
	}
	for _, family := range Families() {
		for _, d := range family.Definitions {
			for _, name := range d.Names() {
				if seen[name] {
					t.Errorf("%s is defined twice, or also listed as lacking", name)
				}
				seen[name] = true
			}
			if d.Doc != "" && !strings.HasSuffix(d.Doc, ".") {
				t.Errorf("the doc of %s is not a sentence", d.Name)
			}
		}
	}
}

func TestLackingFunctionsAreRefusedByName(t *testing.T) {
	for _, name := range Lacking() {
		function, ok := Lookup(strings.ToUpper(name))
		if !ok {
			t.Fatalf("%s is unknown", name)
		}
		if _, err := function.Bind(nil); err == nil || !strings.Contains(err.Error(), "does not support the function "+name) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

// awkward holds values of each type that sit at some function's edge.
var awkward = map[types.DataType][]types.Value{
	types.Boolean: {true, false},
	types.Integer: {int64(0), int64(1), int64(-1), int64(2), int64(16), int64(-7), int64(300), int64(math.MaxInt32), int64(math.MinInt32)},
	types.Long:    {int64(0), int64(-1), int64(1e10), int64(math.MaxInt64), int64(math.MinInt64)},
	types.Double:  {0.0, -0.5, 2.675, 1e300, 5e-324, math.NaN(), math.Inf(-1)},
	types.String: {
		"", "a", "é😀 b", "\xff\xc3", "%", `\`, "(a)|$", "[", "$1", "yyyy-MM[ HH']'", "2020-01-02", "S9,999.9", "%5.2s%d", "#,##0.0", "-12",
		"YEAR", "UTC", "UTF-16", "QUERY", "http://a:1/?x#", `{"a":[1,{"b":"\u00e9"}]`, `[{"a":1}]`, "$[*].a", "a INT", "0123456789abcdef", "CBC", "DEFAULT",
	},
	types.Binary:    {"", "\x00\xff", "0123456789abcdef"},
	types.Date:      {int64(0), int64(19782), int64(math.MaxInt32), int64(math.MinInt32)},
	types.Timestamp: {int64(-1), int64(1583661600e6), int64(math.MaxInt64), int64(math.MinInt64)},
	types.DecimalType{Precision: 38, Scale: 6}: {types.Int128{}, types.Int128Of(-2500000), types.Int128{Hi: 1 << 61}},
}

// TestKernelsOnAwkwardArguments binds random calls of every declared function. No kernel
// may panic, look under a NULL, or give a row another value than it gives that row alone.
func TestKernelsOnAwkwardArguments(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var kinds []types.DataType
	for kind := range awkward {
		kinds = append(kinds, kind)
	}
	slices.SortFunc(kinds, func(a, b types.DataType) int { return strings.Compare(a.SimpleString(), b.SimpleString()) })
	zone, _ := time.LoadLocation("America/Los_Angeles")
	env, checked := &eval.Env{TimeZone: zone}, 0
	for _, name := range All() {
		found, _ := Lookup(name)
		// Between these extremes, sequence rightly takes long.
		if function, ok := found.(*define.Function); ok && name != "sequence" {
			t.Run(name, func(t *testing.T) {
				for range 600 {
					if call := randomCall(function, kinds, random); call != nil {
						checkKernel(t, call, env, random)
						checked++
					}
				}
			})
		}
	}
	if checked < 2000 {
		t.Errorf("only %d calls were bound", checked)
	}
}

func pick[T any](items []T, random *rand.Rand) T { return items[random.IntN(len(items))] }

// randomCall gives nil if the function refuses or rewrites the arguments that it drew.
func randomCall(function *define.Function, kinds []types.DataType, random *rand.Rand) *expr.Call {
	draw := func(i int, t types.DataType) expr.Expr {
		if slices.Contains(function.ConstantArguments(), i) && awkward[t] != nil {
			return expr.NewLiteral(pick(awkward[t], random), t)
		}
		return &expr.Attribute{Name: "c", DataType: t, CanBeNull: true}
	}
	args := make([]expr.Expr, pick([]int{1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7}, random))
	for i := range args {
		args[i] = draw(i, pick([]types.DataType{types.String, pick(kinds, random)}, random))
	}
	for range 2 {
		if rewritten, err := function.Rewrite(args); rewritten != nil || err != nil {
			return nil
		}
		signature, err := function.Bind(args)
		if err != nil || signature.Volatile {
			return nil
		}
		exact := true
		for i, to := range signature.Params {
			if to != nil && !types.Equal(to, args[i].Type()) {
				args[i], exact = draw(i, to), false
			}
		}
		if exact {
			return &expr.Call{Function: function, Args: args, Signature: signature}
		}
	}
	return nil
}

func checkKernel(t *testing.T, call *expr.Call, env *eval.Env, random *rand.Rand) {
	const rows = 4
	s := new(column.Scratch)
	args := make([]*column.Vector, len(call.Args))
	for i, arg := range call.Args {
		values, valid := make([]types.Value, rows), s.Bitmap(rows, true)
		for row := range values {
			if literal, ok := arg.(*expr.Literal); ok {
				values[row] = literal.Value
			} else if choices := awkward[arg.Type()]; choices != nil {
				if values[row] = pick(choices, random); random.IntN(6) == 0 {
					valid.Clear(row)
				}
			}
		}
		args[i] = column.FromValues(arg.Type(), values...).WithValid(valid, s)
	}
	together, err := run(t, call, env, args, rows)
	for row := range rows {
		alone := make([]*column.Vector, len(args))
		for i, arg := range args {
			alone[i] = column.FromValues(arg.Type, arg.Value(row))
		}
		single, singleErr := run(t, call, env, alone, 1)
		if singleErr != nil && err != nil {
			return
		}
		if singleErr != nil || err == nil && !slices.Equal(column.AppendKey(nil, single, 0), column.AppendKey(nil, together, row)) {
			t.Fatalf("%s of %s differs alone and in a batch (%v)", expr.SQL(call), describe(alone), singleErr)
		}
	}
	if err != nil {
		t.Fatalf("%s of %s fails, but none of its rows does: %v", expr.SQL(call), describe(args), err)
	}
}

func run(t *testing.T, call *expr.Call, env *eval.Env, args []*column.Vector, rows int) (*column.Vector, error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%s of %s panics: %v", expr.SQL(call), describe(args), cause)
		}
	}()
	kernel, err := call.Function.(eval.Scalar).NewKernel(call, env)
	if err != nil {
		return nil, err
	}
	result, err := kernel(args, rows, new(column.Scratch))
	failure, named := errors.AsType[*sqlerr.Error](err)
	if err != nil && (!named || !call.Signature.MayFail && failure.Condition != "UNSUPPORTED_FEATURE") {
		t.Fatalf("%s of %s was not meant to fail so: %v", expr.SQL(call), describe(args), err)
	}
	// The optimizer drops tests and outer joins on the word of Strict and Nullable.
	for row := 0; err == nil && row < rows; row++ {
		hasNull := slices.ContainsFunc(args, func(arg *column.Vector) bool { return arg.Value(row) == nil })
		if isNull := result.Value(row) == nil; call.Signature.Strict && hasNull && !isNull || isNull && !call.Nullable() {
			t.Fatalf("%s of %s belies its signature's Strict or Nullable", expr.SQL(call), describe(args))
		}
	}
	return result, err
}

func describe(args []*column.Vector) string {
	var texts []string
	for _, arg := range args {
		for row := range arg.Len {
			texts = append(texts, types.Format(arg.Value(row), arg.Type, time.UTC))
		}
		texts = append(texts, arg.Type.SimpleString()+";")
	}
	return strings.Join(texts, " ")
}
