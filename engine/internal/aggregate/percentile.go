package aggregate

import (
	"math"
	"sort"

	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// percentileMethod says how a fraction of the way through sorted values becomes a result.
type percentileMethod uint8

const (
	interpolated percentileMethod = iota
	// discrete takes the first value that reaches the fraction.
	discrete
	// nearest is discrete, with a result of the values' own type.
	nearest
)

// percentiles says which arguments of a call are which. Zero weight means none.
type percentiles struct {
	method                   percentileMethod
	value, fractions, weight int
}

func percentileDefinitions() []define.Definition {
	exact := percentiles{method: interpolated, fractions: 1, weight: 2}
	return []define.Definition{
		define.New("percentile", "col, 'percentage, 'frequency?", "returns the interpolated percentile of col, or an array of them.",
			exact.function(3, "1")),
		define.New("percentile_approx approx_percentile", "col, 'percentage, 'accuracy?",
			"returns the least value of col that reaches the percentile, exactly, or an array of them.",
			percentiles{method: nearest, fractions: 1}.function(3, "10000")),
		define.New("median", "col", "returns the interpolated middle value of col.", macro(1, func(_ string, args []expr.Expr) (expr.Expr, error) {
			return expr.CallNamed("percentile", args[0], expr.NewLiteral(0.5, types.Double)), nil
		})),
		define.New("percentile_cont", "'percentage", "returns the interpolated percentile of what WITHIN GROUP orders by.",
			percentiles{method: interpolated, value: 1}.function(2, "")).ForSQL(),
		define.New("percentile_disc", "'percentage", "returns the first value, in the order of WITHIN GROUP, that reaches the percentile.",
			percentiles{method: discrete, value: 1}.function(2, "")).ForSQL(),
	}
}

// function takes up to most arguments. A column's name shows lastDefault for a third that was left out.
func (p percentiles) function(most int, lastDefault string) *function {
	return &function{
		least: 2 - p.value, most: most, constants: []int{p.fractions}, bind: p.bind, start: p.start,
		spell: func(name string, args []string) string {
			plain, within := spellWithinGroup(args)
			if len(plain) == 2 {
				plain = append(plain, lastDefault)
			}
			return define.CallText(name, plain) + shortOrder.Replace(within)
		},
	}
}

func (p percentiles) bind(name string, args []expr.Expr) (expr.Signature, error) {
	if p.value > 0 && (len(args) < 2 || !isSortOrder(args[1])) {
		return expr.Signature{}, sqlerr.New("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", "`%s` needs WITHIN GROUP.", name)
	}
	t := args[p.value].Type()
	_, isInterval := t.(types.IntervalType)
	if kind := t.Kind(); !isInterval && (p.method != nearest || kind < types.Date || kind > types.TimestampNTZ) {
		var ok bool
		if t, ok = types.ImplicitNumber(t); !ok {
			return expr.Signature{}, expr.UnexpectedInput(name, args, p.value, "NUMERIC")
		}
	}
	signature := expr.Signature{Params: make([]types.DataType, len(args)), Result: t, Nullable: true}
	if signature.Params[p.value] = t; p.method != nearest && !isInterval {
		signature.Result = types.Double
	} else if p.method != nearest && t.Kind() == types.YearMonthInterval {
		signature.Result = types.IntervalType{Start: types.Year, End: types.Month}
	} else if p.method != nearest {
		signature.Result = types.IntervalType{Start: types.Day, End: types.Second}
	}
	if len(args) == 3 && !args[2].Type().Kind().IsIntegral() {
		return expr.Signature{}, expr.UnexpectedInput(name, args, 2, "INTEGRAL")
	}
	if accuracy, ok := define.Literal[int64](args[len(args)-1]); ok && len(args) == 3 && p.method == nearest && accuracy <= 0 {
		return expr.Signature{}, expr.Mismatch("VALUE_OUT_OF_RANGE", name, args, "The accuracy must be positive.")
	}
	if args[p.fractions].Type().Kind() == types.Array {
		signature.Result = &types.ArrayType{Element: signature.Result}
	}
	_, err := p.readFractions(name, args)
	return signature, err
}

func (p percentiles) readFractions(name string, args []expr.Expr) ([]float64, error) {
	arg, to := args[p.fractions], types.DataType(types.Double)
	if arg.Type().Kind() == types.Array {
		to = &types.ArrayType{Element: to, ContainsNull: true}
	}
	if !types.CanCast(arg.Type(), to) {
		return nil, expr.UnexpectedInput(name, args, p.fractions, "DOUBLE")
	}
	value, err := eval.Constant(&expr.Cast{Child: arg, To: to}, &eval.Env{})
	if err != nil {
		return nil, err
	}
	values, isArray := value.([]types.Value)
	if !isArray {
		values = []types.Value{value}
	}
	fractions := make([]float64, len(values))
	for i, value := range values {
		if value == nil {
			return nil, expr.Mismatch("UNEXPECTED_NULL", name, args, "The percentage must not be null.")
		}
		if fractions[i] = value.(float64); !(fractions[i] >= 0 && fractions[i] <= 1) {
			return nil, expr.Mismatch("VALUE_OUT_OF_RANGE", name, args, "The percentage must be between 0 and 1, but is %v.", fractions[i])
		}
	}
	return fractions, nil
}

func (p percentiles) start(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
	fractions, fractionsErr := p.readFractions(call.Function.Name(), call.Args)
	valueType := call.Args[p.value].Type()
	c := collecting{args: []int{p.value}, order: sorting.Order{{}}}
	if order, ok := call.Args[p.value].(*expr.SortOrder); ok {
		c.order[0] = order
	}
	if p.weight > 0 && p.weight < len(call.Args) {
		c.args = []int{p.value, p.weight, p.value}
	}
	write := func(result *column.Builder, sorted ranked) error {
		switch {
		case fractionsErr != nil:
			return fractionsErr
		case sorted.size() == 0 || len(fractions) == 0:
			result.AppendNull()
		case result.Children == nil:
			p.method.appendPercentile(result, sorted, valueType, fractions[0])
		default:
			for _, fraction := range fractions {
				p.method.appendPercentile(result.Children[0], sorted, valueType, fraction)
			}
			result.EndNested()
		}
		return nil
	}
	if len(c.args) == 1 && column.ClassOf(valueType) != column.Wides {
		return &selector{arena: arena, value: p.value, result: call.Type(), write: write, group: selection{
			floats: column.ClassOf(valueType) == column.Floats, scale: scaleOf(valueType), descending: c.order[0].Descending,
		}}
	}
	c.finish = func(result *column.Builder, columns []*column.Vector, rows []int32) error {
		sorted, err := weigh(columns, rows)
		if err != nil {
			return err
		}
		return write(result, sorted)
	}
	return c.start(call, arena)
}

// ranked is a group's values by their rank, from zero.
type ranked interface {
	size() int64
	number(rank int64) float64
	appendValue(result *column.Builder, rank int64)
}

// weighted is a group's values in order, each repeated by its weight.
type weighted struct {
	values *column.Vector
	rows   []int32
	// ends is nil without weights, and otherwise their running total.
	ends  []int64
	total int64
}

func weigh(columns []*column.Vector, rows []int32) (weighted, error) {
	if len(columns) == 1 {
		return weighted{values: columns[0], rows: rows, total: int64(len(rows))}, nil
	}
	r := weighted{values: columns[0], rows: rows}
	for _, row := range rows {
		if weight := columns[1].IntAt(int(row)); !columns[1].IsNull(int(row)) {
			if weight < 0 {
				return r, sqlerr.New("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "A frequency must not be negative, but is %d.", weight)
			}
			r.total += weight
		}
		r.ends = append(r.ends, r.total)
	}
	return r, nil
}

func (r weighted) row(rank int64) int {
	if r.ends != nil {
		rank = int64(sort.Search(len(r.ends), func(i int) bool { return r.ends[i] > rank }))
	}
	return int(r.rows[rank])
}

func (r weighted) number(rank int64) float64 {
	if r.values.Class() == column.Floats {
		return r.values.FloatAt(r.row(rank))
	}
	return decimal.ToFloat(r.values.Int128At(r.row(rank)), scaleOf(r.values.Type))
}

func (r weighted) size() int64 { return r.total }

func (r weighted) appendValue(result *column.Builder, rank int64) {
	result.AppendRow(r.values, r.row(rank))
}

func (method percentileMethod) appendPercentile(result *column.Builder, r ranked, t types.DataType, fraction float64) {
	reached := max(int64(math.Ceil(fraction*float64(r.size()))), 1) - 1
	var value float64
	switch method {
	case nearest:
		r.appendValue(result, reached)
		return
	case discrete:
		value = r.number(reached)
	default:
		position := float64(r.size()-1) * fraction
		below, above := math.Floor(position), math.Ceil(position)
		value = r.number(int64(below))
		if next := r.number(int64(above)); value != next {
			value = float64((above-position)*value) + float64((position-below)*next)
		}
	}
	if _, isInterval := t.(types.IntervalType); isInterval {
		result.AppendInt(int64(value))
	} else {
		result.AppendFloat(value)
	}
}
