package eval_test

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/column/columntest"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func TestEveryEncodingGivesTheSameRows(t *testing.T) {
	all := columnsOf(testSchema)
	for line, text := range strings.Split(string(must(os.ReadFile("testdata/expressions.txt"))), "\n") {
		if text == "" || text[0] == '#' {
			continue
		}
		t.Run(text, func(t *testing.T) {
			e := resolve(t, text, all)
			c := check{t: t, e: e, input: expr.References(e).Keep(all), r: rand.New(rand.NewPCG(1, uint64(line)))}
			c.program = must(eval.Compile([]expr.Expr{e}, c.input, env))
			if e.Type() == types.Boolean {
				c.filter = must(eval.CompileFilter(e, c.input, env))
			}
			for range 25 {
				c.randomBatch()
			}
		})
	}
}

// check runs one program, so that what it remembers from a batch must not spoil the next.
type check struct {
	t       *testing.T
	r       *rand.Rand
	e       expr.Expr
	input   []*expr.Attribute
	program *eval.Program
	filter  *eval.Filter
	s       column.Scratch
}

func (c *check) randomBatch() {
	b, memory := &column.Batch{Rows: columntest.Choose(c.r, 2, 70, 140)}, new(column.Scratch)
	for _, attribute := range c.input {
		b.Columns = append(b.Columns, columntest.Vector(c.r, attribute.DataType, b.Rows, memory))
	}
	want, sound, failing := make([]types.Value, b.Rows), []int32{}, []int32{}
	for row := range want {
		var err error
		if want[row], err = forRow(c.e, c.input, b, row); err == nil {
			sound = append(sound, int32(row))
		} else {
			failing = append(failing, int32(row))
		}
	}
	if len(failing) == 0 {
		c.expect(b, sound, want)
	} else {
		b.Sel = slices.Sorted(slices.Values(append(slices.Clone(sound), columntest.Choose(c.r, failing...))))
		if _, err := c.program.Run(b, &c.s); err == nil {
			c.t.Fatal("a row that fails alone passed in a batch")
		}
	}
	for _, sparseness := range []int{1, 2, 40} {
		b.Sel = slices.DeleteFunc(slices.Clone(sound), func(int32) bool { return c.r.IntN(sparseness) > 0 })
		c.expect(b, b.Sel, want)
	}
}

func (c *check) expect(b *column.Batch, rows []int32, want []types.Value) {
	c.s.Reset()
	results, err := c.program.Run(b, &c.s)
	if err != nil || results[0].Len != len(rows) || !types.Equal(results[0].Type, c.e.Type()) {
		c.t.Fatalf("got %+v and the error %v for %d rows", results, err, len(rows))
	}
	v := results[0]
	for i, row := range rows {
		if got, want := eval.FormatValue(v.Value(i), v.Type, env.TimeZone), eval.FormatValue(want[row], v.Type, env.TimeZone); got != want {
			c.t.Fatalf("row %d: got %s, want %s", row, got, want)
		}
		if v.Bounded && !v.IsNull(i) && (v.IntAt(i) < v.Min || v.IntAt(i) > v.Max) {
			c.t.Fatalf("%d is outside the bounds %d and %d", v.IntAt(i), v.Min, v.Max)
		}
	}
	if c.filter == nil {
		return
	}
	selected, err := c.filter.Select(b, &c.s)
	if err != nil {
		c.t.Fatal(err)
	}
	got := selected.Sel
	if got == nil {
		got = c.s.Sequence(0, b.Rows)
	}
	if passing := slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return want[row] != true }); !slices.Equal(got, passing) {
		c.t.Fatalf("the filter keeps %v, want %v", got, passing)
	}
}

func TestIntegersOverflowExactlyWhereTheirTypeEnds(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	operators := map[expr.ArithmeticOp]func(z, a, b *big.Int) *big.Int{
		expr.Add: (*big.Int).Add, expr.Subtract: (*big.Int).Sub, expr.Multiply: (*big.Int).Mul,
		expr.IntegralDivide: (*big.Int).Quo, expr.Remainder: (*big.Int).Rem,
	}
	for range 20_000 {
		a, b := columntest.Value(r, types.Long, true).(int64), columntest.Value(r, types.Long, true).(int64)
		op := columntest.Choose(r, expr.Add, expr.Subtract, expr.Multiply, expr.IntegralDivide, expr.Remainder)
		var want types.Value
		if b != 0 || op < expr.Divide {
			if exact := operators[op](new(big.Int), big.NewInt(a), big.NewInt(b)); exact.IsInt64() {
				want = exact.Int64()
			}
		}
		e := &expr.Arithmetic{Op: op, Left: expr.NewLiteral(a, types.Long), Right: expr.NewLiteral(b, types.Long), Result: types.Long, Try: true}
		if got := must(eval.Constant(e, env)); got != want {
			t.Fatalf("%d %v %d is %v, want %v", a, op, b, got, want)
		}
	}
}

func TestDeepAndWideExpressions(t *testing.T) {
	const size = 5000
	n := expr.NewAttribute("n", types.Long, false)
	long := func(value int) expr.Expr { return expr.NewLiteral(int64(value), types.Long) }
	is := func(op expr.ComparisonOp, value int) expr.Expr {
		return &expr.Comparison{Op: op, Left: n, Right: long(value)}
	}
	var sum, doubled, nested, anyOf, allOf expr.Expr = n, n, long(-1), is(expr.Eq, -1), is(expr.Ge, 0)
	for i := range size {
		sum = &expr.Arithmetic{Left: long(1), Right: sum, Result: types.Long}
		doubled = &expr.Arithmetic{Op: expr.BitwiseOr, Left: doubled, Right: doubled, Result: types.Long}
		nested = &expr.CaseWhen{Branches: []expr.Branch{{When: is(expr.Eq, i), Then: long(2 * i)}}, Else: nested}
		anyOf = &expr.Or{Left: anyOf, Right: is(expr.Eq, 2*i)}
		allOf = &expr.And{Left: &expr.Not{Child: is(expr.Eq, 2*i)}, Right: allOf}
	}
	program := must(eval.Compile([]expr.Expr{sum, doubled, nested, anyOf, allOf}, []*expr.Attribute{n}, env))
	b := &column.Batch{Columns: []*column.Vector{column.FromValues(types.Long, int64(3), int64(4000), int64(size))}, Rows: 3}
	var got []string
	for _, v := range must(program.Run(b, new(column.Scratch))) {
		got = append(got, strings.Join(eval.Format(v, env), " "))
	}
	if want := []string{"5003 9000 10000", "3 4000 5000", "6 8000 -1", "false true true", "true false false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// counter is a function that gives its argument, and counts the values that it sees.
type counter struct {
	expr.Function
	seen int
}

func (c *counter) Name() string { return "counter" }

func (c *counter) NewKernel(*expr.Call, *eval.Env) (eval.Kernel, error) {
	return func(args []*column.Vector, rows int, _ *column.Scratch) (*column.Vector, error) {
		c.seen += rows
		return args[0], nil
	}, nil
}

func TestACallSeesEachValueOfASharedDictionaryOnce(t *testing.T) {
	text, function, s := expr.NewAttribute("text", types.String, false), new(counter), new(column.Scratch)
	call := func() expr.Expr {
		return &expr.Call{Function: function, Args: []expr.Expr{text}, Signature: expr.Signature{Result: types.String, Strict: true}}
	}
	program := must(eval.Compile([]expr.Expr{call(), &expr.IsNull{Child: call()}}, []*expr.Attribute{text}, env))
	base := column.FromValues(types.String, "a", "b", "c")
	base.ID = column.NewID()
	for range 10 {
		must(program.Run(&column.Batch{Columns: []*column.Vector{column.OfDictionary(base, make([]int8, 100), nil, s)}, Rows: 100}, s))
	}
	if function.seen != base.Len {
		t.Errorf("the function saw %d values, want %d", function.seen, base.Len)
	}
}

func TestAnInterruptStopsALongFold(t *testing.T) {
	input := columnsOf("n INT")
	e := resolve(t, "aggregate(sequence(1, n), 0L, (total, x) -> total + x)", input)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	program := must(eval.Compile([]expr.Expr{e}, input, &eval.Env{Context: ctx}))
	b := &column.Batch{Columns: []*column.Vector{column.FromValues(types.Integer, int64(1000))}, Rows: 1}
	if _, err := program.Run(b, new(column.Scratch)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

func TestValuesThatShareTheirElementsAreRefusedBeforeTheyAreCopied(t *testing.T) {
	for _, text := range []string{
		"array_repeat(array_repeat(1, 100000), 100000)",
		"array_repeat(named_struct('text', repeat('x', 100000)), 100000)",
		"transform(sequence(1, 100000), x -> sequence(1, 100000))",
		"aggregate(sequence(1, 40), array(repeat('x', 1000000)), (total, x) -> concat(total, total))",
		"sequence(1, 2000000000)",
	} {
		if _, err := eval.Constant(resolve(t, text, nil), env); !errors.Is(err, column.ErrTooManyElements) {
			t.Errorf("%s gives %v, want a refusal", text, err)
		}
	}
}

func TestListingShowsWhatIsFused(t *testing.T) {
	input := columnsOf(testSchema)
	filter := must(eval.CompileFilter(resolve(t, "s LIKE '%a%' AND n >= 1 AND n < 5", input), input, env))
	program := must(eval.Compile([]expr.Expr{resolve(t, "price * (1 - rate)", input), resolve(t, "price * (1 - rate) > 0", input)}, input, env))
	got := strings.Join(slices.Concat(filter.Listing(), program.Listing()), "\n")
	const want = `v1 = in_range(n): boolean -- ((n >= 1) AND (n < 5))
keep rows where v1
v2 = like(s, %a%): boolean
keep rows where v2
v1 = multiply_by_difference(price, 1, rate): decimal(32,4)
v2 = in_range(v1): boolean -- ((price * (1 - rate)) > 0.0000)`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
