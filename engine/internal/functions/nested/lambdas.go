package nested

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// higherOrder is a function whose first arguments are values, and the rest lambdas.
type higherOrder struct {
	name string
	// values counts the arguments before the lambdas.
	values int
	// parameters gives those of the lambda that is argument index, which declares count of them.
	parameters func(b *binder, index, count int) []types.StructField
	typing     typing
	body       body
	// omitted is how a column's name shows the last lambda, if a call may leave that out.
	omitted string
	// lambdas counts them, the one that may be left out included.
	lambdas int
}

func withLambda(values int, parameters func(*binder, int, int) []types.StructField, typing typing, compute body) *higherOrder {
	return &higherOrder{values: values, parameters: parameters, typing: typing, body: compute, lambdas: 1}
}

// Named implements define.Nameable.
func (f *higherOrder) Named(name string) expr.Function {
	named := *f
	named.name = name
	return &named
}

func (f *higherOrder) Name() string              { return f.name }
func (f *higherOrder) Class() expr.FunctionClass { return expr.ScalarFunction }

// Spell implements expr.Speller.
func (f *higherOrder) Spell(args []string) string {
	if len(args) < f.values+f.lambdas {
		args = append(args, f.omitted)
	}
	return define.CallText(f.name, args)
}

func (f *higherOrder) checkArguments(args []expr.Expr) error {
	least, most := f.values+f.lambdas, f.values+f.lambdas
	if f.omitted != "" {
		least--
	}
	if err := expr.CheckArgCount(f.name, args, least, most); err != nil {
		return err
	}
	for i, arg := range args[:f.values] {
		if isLambda(arg) {
			return sqlerr.New("INVALID_LAMBDA_FUNCTION_CALL.PARAMETER_DOES_NOT_ACCEPT_LAMBDA_FUNCTION",
				"Argument %d of `%s` cannot be a lambda function.", i+1, f.name)
		}
		if arg.Type() == types.Null && (i == 0 || f.lambdas == 1) {
			return expr.UnexpectedInput(f.name, args, i, "ARRAY or MAP")
		}
	}
	return nil
}

func isLambda(e expr.Expr) bool {
	_, ok := e.(*expr.Lambda)
	return ok
}

// Rewrite implements expr.Rewriter: any other expression in a lambda's place is a lambda that ignores its parameters.
func (f *higherOrder) Rewrite(args []expr.Expr) (expr.Expr, error) {
	if err := f.checkArguments(args); err != nil {
		return nil, err
	}
	lambdas, changed := expr.MapSlice(args[f.values:], func(arg expr.Expr) expr.Expr {
		if isLambda(arg) {
			return arg
		}
		return &expr.Lambda{Body: arg}
	})
	if !changed {
		return nil, nil
	}
	return expr.CallNamed(f.name, slices.Concat(args[:f.values], lambdas)...), nil
}

// LambdaParameters implements expr.HigherOrder.
func (f *higherOrder) LambdaParameters(args []expr.Expr, index, count int) ([]types.StructField, error) {
	if err := f.checkArguments(args); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, nil
	}
	b := newBinder(f.name, args)
	parameters := f.parameters(b, index, count)
	return parameters, b.err
}

// Bind implements expr.Function. Rewrite has checked the arguments.
func (f *higherOrder) Bind(args []expr.Expr) (expr.Signature, error) {
	b := newBinder(f.name, args)
	f.parameters(b, f.values, 0)
	// A lambda's NULL does not make the result NULL, so the call is not strict as planning means it.
	b.lenient(0)
	b.Result = f.typing(b)
	return b.Signature, b.err
}

// NewLambdaKernel implements eval.HigherOrder.
func (f *higherOrder) NewLambdaKernel(call *expr.Call, env *eval.Env, lambdas []eval.Lambda) (eval.Kernel, error) {
	return body(func(b *batch) (*column.Vector, error) {
		b.require(b.args[0].Valid)
		return f.body(b)
	}).kernel(call, env, lambdas), nil
}

func elementParameter(b *binder, _, _ int) []types.StructField {
	t := b.array(0)
	return []types.StructField{field("", t.Element, t.ContainsNull)}
}

func elementAndIndex(b *binder, index, count int) []types.StructField {
	if count == 2 {
		return append(elementParameter(b, index, count), field("", types.Integer, false))
	}
	return elementParameter(b, index, count)
}

func keyAndValue(b *binder, _, _ int) []types.StructField { return entryFields(b.mapAt(0)) }

// mapped gives the first argument, packed, and the lambda's result for each of its elements or entries.
func (b *batch) mapped() (lists, results *column.Vector, err error) {
	lists = b.packed(0)
	params := lists.Children
	if len(params) == 1 {
		params = []*column.Vector{params[0], indexes(lists, b.s)}
	}
	results, err = b.lambdas[0](lists.Parents(b.s), b.s, params...)
	return lists, results, err
}

// lambdaResult gives the type and nullability of the last argument's body.
func (b *binder) lambdaResult() (types.DataType, bool) {
	last := b.args[len(b.args)-1]
	return last.Type(), last.Nullable()
}

func transformType(b *binder) types.DataType { return arrayOf(b.lambdaResult()) }

func transformValuesType(b *binder) types.DataType {
	value, nullable := b.lambdaResult()
	return &types.MapType{Key: b.mapAt(0).Key, Value: value, ValueContainsNull: nullable}
}

// transform replaces an array's elements or a map's values.
func transform(b *batch) (*column.Vector, error) {
	lists, results, err := b.mapped()
	if err != nil {
		return nil, err
	}
	if len(lists.Children) == 2 {
		return b.list(lists.Spans, lists.Children[0], results), nil
	}
	return b.list(lists.Spans, results), nil
}

func transformKeysType(b *binder) types.DataType {
	t := b.mapAt(0)
	return b.mapOf(b.args[1].Type(), t.Value, t.ValueContainsNull)
}

func transformKeys(b *batch) (*column.Vector, error) {
	maps, keys, err := b.mapped()
	if err != nil {
		return nil, err
	}
	return b.checkKeys(b.list(maps.Spans, keys, maps.Children[1]), nil)
}

// requireCondition takes the lambda's body as a boolean.
func (b *binder) requireCondition() {
	if t := b.args[1].Type(); t != types.Boolean && t != types.Null {
		b.unexpected(1, "BOOLEAN")
	}
	b.Params[1] = types.Boolean
}

func filterType(b *binder) types.DataType {
	b.requireCondition()
	return b.Params[0]
}

func filter(b *batch) (*column.Vector, error) {
	lists, results, err := b.mapped()
	if err != nil {
		return nil, err
	}
	passed := column.Intersect(results.Bools(b.s), results.Valid, results.Len, b.s)
	return b.pick(lists.Children, func(positions []int32, row int) ([]int32, error) {
		return appendIf(positions, lists.Spans[row], func(at int32) bool { return passed.Get(int(at)) }), nil
	})
}

func quantifierType(b *binder) types.DataType {
	b.requireCondition()
	b.lenient(1)
	return types.Boolean
}

// quantifier is exists or forall: the first element that gives decisive settles a row.
func quantifier(decisive bool) body {
	return func(b *batch) (*column.Vector, error) {
		lists, results, err := b.mapped()
		if err != nil {
			// The failure may lie past the element that settles its row, where Spark never looks.
			if results, err = b.untilSettled(lists, decisive); err != nil {
				return nil, err
			}
		}
		return b.test(func(row int) (result, known bool) {
			span := lists.Spans[row]
			for at := int(span.Start); at < int(end(span)); at++ {
				if !results.IsNull(at) && results.BoolAt(at) == decisive {
					return decisive, true
				}
			}
			return !decisive, !hasNull(results, span)
		})
	}
}

// untilSettled gives the lambda's results one element at a time, and NULL for those after a decisive one.
func (b *batch) untilSettled(lists *column.Vector, decisive bool) (*column.Vector, error) {
	results, work := column.NewBuilder(types.Boolean), new(column.Scratch)
	for row, span := range lists.Spans {
		for at := int(span.Start); at < int(end(span)); at++ {
			work.Reset()
			v, err := b.lambdas[0](work.Sequence(row, row+1), work, lists.Children[0].Slice(at, at+1, work))
			if err != nil {
				return nil, err
			}
			if results.AppendRow(v, 0); v.Value(0) == decisive {
				break
			}
		}
		for results.Len() < int(end(span)) {
			results.AppendNull()
		}
	}
	return results.Vector(), nil
}

func twoElements(b *binder, _, _ int) []types.StructField {
	return []types.StructField{field("", b.array(0).Element, true), field("", b.array(1).Element, true)}
}

func zipWithType(b *binder) types.DataType {
	b.lenient(1)
	return transformType(b)
}

func zipWith(b *batch) (*column.Vector, error) {
	b.require(b.args[1].Valid)
	spans, elements := b.zipped()
	results, err := b.lambdas[0](b.list(spans, elements[0]).Parents(b.s), b.s, elements...)
	return b.list(spans, results), err
}

func keyAndTwoValues(b *binder, _, _ int) []types.StructField {
	left, right := b.mapAt(0), b.mapAt(1)
	key := b.widest(left.Key, right.Key, "MAP_ZIP_WITH_DIFF_TYPES")
	b.Params[0] = &types.MapType{Key: key, Value: left.Value, ValueContainsNull: left.ValueContainsNull}
	b.Params[1] = &types.MapType{Key: key, Value: right.Value, ValueContainsNull: right.ValueContainsNull}
	return []types.StructField{field("", key, false), field("", left.Value, true), field("", right.Value, true)}
}

func mapZipWithType(b *binder) types.DataType {
	b.lenient(1)
	value, nullable := b.lambdaResult()
	return &types.MapType{Key: types.Children(b.Params[0])[0], Value: value, ValueContainsNull: nullable}
}

func mapZipWith(b *batch) (*column.Vector, error) {
	b.require(b.args[1].Valid)
	left, right := b.packed(0), b.packed(1)
	split := int32(left.Children[0].Len)
	allKeys := column.Chain(left.Children[0].Type, []*column.Vector{left.Children[0], right.Children[0]}, b.s)
	// For each of allKeys, the entry on either side that has it.
	inLeft, inRight := b.s.Sequence(0, allKeys.Len), b.s.Sequence(-int(split), allKeys.Len-int(split))
	seen := newSet(allKeys)
	spans, positions, err := layout(b, column.Alloc[int32](b.s, allKeys.Len)[:0], func(positions []int32, row int) ([]int32, error) {
		seen.reset(left.Spans[row])
		others := column.Span{Start: split + right.Spans[row].Start, Len: right.Spans[row].Len}
		return appendIf(appendSpan(positions, left.Spans[row]), others, func(at int32) bool {
			match := seen.find(at)
			if inLeft[at] = none; match != none {
				inRight[match] = at - split
			}
			return match == none
		}), nil
	})
	if err != nil {
		return nil, err
	}
	keys := allKeys.Take(positions, b.s)
	results, err := b.lambdas[0](b.list(spans, keys).Parents(b.s), b.s, keys,
		left.Children[1].TakeOrNull(inLeft, b.s).Take(positions, b.s), right.Children[1].TakeOrNull(inRight, b.s).Take(positions, b.s))
	return b.list(spans, keys, results), err
}
