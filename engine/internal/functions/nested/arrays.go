package nested

import (
	"math/rand/v2"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// sameArray is the typing of a function that only reorders an array.
func sameArray(b *binder) types.DataType { return b.array(0) }

func sizeType(b *binder) types.DataType {
	if b.args[0].Type().Kind() != types.Map || b.name == "array_size" {
		b.array(0)
	}
	return types.Integer
}

func size(b *batch) (*column.Vector, error) {
	spans := b.lists(0).Spans
	return b.integers(func(row int) int64 { return int64(spans[row].Len) })
}

func elementAtType(b *binder) types.DataType {
	if t, ok := b.args[0].Type().(*types.MapType); ok {
		key := b.tightest(t.Key, b.args[1].Type(), "MAP_FUNCTION_DIFF_TYPES")
		b.Params[0], b.Params[1] = &types.MapType{Key: key, Value: t.Value, ValueContainsNull: t.ValueContainsNull}, key
		b.Nullable = true
		return t.Value
	}
	b.MayFail = true
	b.index(1)
	return b.element(b.name == "element_at", offsetOf)
}

// element types the reading of an array at an index. As in Spark, a constant
// index into an array that is written out is as nullable as the element there.
func (b *binder) element(failsOutside bool, offset func(index int64, span column.Span) int64) types.DataType {
	array := b.array(0)
	b.as(1, types.Integer)
	b.Nullable = array.ContainsNull || !failsOutside
	if index, ok := define.Literal[int64](b.args[1]); ok {
		b.Nullable = true
		if call, ok := b.args[0].(*expr.Call); ok && expr.BuiltinName(call.Function) == "array" {
			span := column.Span{Len: int32(len(call.Args))}
			at := positionIn(span, offset(index, span))
			b.Nullable = at == none && !failsOutside || at != none && call.Args[at].Nullable()
		}
	}
	return array.Element
}

func zeroIndex() error {
	return sqlerr.New("INVALID_INDEX_OF_ZERO", "The index 0 is invalid: the first element has index 1, and the last -1.")
}

// offsetOf turns an index that counts from 1, or back from -1, into one that counts from 0.
func offsetOf(index int64, span column.Span) int64 {
	if index < 0 {
		return index + int64(span.Len)
	}
	return index - 1
}

// positionIn gives none for an offset outside the span.
func positionIn(span column.Span, offset int64) int32 {
	if offset < 0 || offset >= int64(span.Len) {
		return none
	}
	return span.Start + int32(offset)
}

func elementAt(try bool) body {
	return func(b *batch) (*column.Vector, error) {
		if b.args[0].Type.Kind() == types.Map {
			return eval.MapValues(b.args[0], b.args[1], b.s), nil
		}
		lists, indexes := b.lists(0), b.args[1].Int64s(b.s)
		return b.pickOne(lists.Children[0], func(row int) (int32, error) {
			span, index := lists.Spans[row], indexes[row]
			at := positionIn(span, offsetOf(index, span))
			switch {
			case index == 0:
				return none, zeroIndex()
			case at == none && !try:
				return none, sqlerr.New("INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
					"The index %d is out of bounds. The array has %d elements. Use `try_element_at` to get NULL instead.", index, span.Len)
			}
			return at, nil
		})
	}
}

func getType(b *binder) types.DataType {
	return b.element(false, func(index int64, _ column.Span) int64 { return index })
}

func get(b *batch) (*column.Vector, error) {
	lists, offsets := b.lists(0), b.args[1].Int64s(b.s)
	return b.pickOne(lists.Children[0], func(row int) (int32, error) { return positionIn(lists.Spans[row], offsets[row]), nil })
}

func (b *binder) refuseNullType() {
	if b.args[0].Type() == types.Null || b.args[1].Type() == types.Null {
		b.mismatch("NULL_TYPE", "Null typed values cannot be used as arguments of `%s`.", b.name)
	}
}

func containsType(b *binder) types.DataType {
	b.refuseNullType()
	b.Nullable = b.search(b.widest).ContainsNull
	return types.Boolean
}

func contains(b *batch) (*column.Vector, error) {
	lists := b.lists(0)
	find := eval.Finder(lists, b.args[1])
	return b.test(func(row int) (found, known bool) {
		found = find(row) != none
		return found, found || !hasNull(lists.Children[0], lists.Spans[row])
	})
}

func positionType(b *binder) types.DataType {
	if b.args[0].Type() == types.Null || b.search(b.tightest).Element == types.Null {
		b.refuseNullType()
	}
	return types.Long
}

func position(b *batch) (*column.Vector, error) {
	lists := b.lists(0)
	find := eval.Finder(lists, b.args[1])
	return b.integers(func(row int) int64 { return int64(max(0, find(row)-lists.Spans[row].Start+1)) })
}

func extremeType(b *binder) types.DataType {
	b.Nullable = true
	return b.comparableArray(0).Element
}

// extreme gives the greatest element if sign is 1, and the least if it is -1.
func extreme(sign int) body {
	return func(b *batch) (*column.Vector, error) {
		lists := b.lists(0)
		elements := lists.Children[0]
		compare := column.Comparer(elements, elements)
		return b.pickOne(elements, func(row int) (int32, error) {
			best := none
			for at := int(lists.Spans[row].Start); at < int(end(lists.Spans[row])); at++ {
				if !elements.IsNull(at) && (best == none || compare(at, best) == sign) {
					best = at
				}
			}
			return int32(best), nil
		})
	}
}

func remove(b *batch) (*column.Vector, error) {
	lists := b.lists(0)
	compare := column.Comparer(lists.Children[0], b.args[1])
	return b.pick(lists.Children, func(positions []int32, row int) ([]int32, error) {
		return appendIf(positions, lists.Spans[row], func(at int32) bool { return compare(int(at), row) != 0 }), nil
	})
}

func compact(b *batch) (*column.Vector, error) {
	lists := b.lists(0)
	return b.pick(lists.Children, func(positions []int32, row int) ([]int32, error) {
		return appendIf(positions, lists.Spans[row], func(at int32) bool { return !lists.Children[0].IsNull(int(at)) }), nil
	})
}

// insertType types array_insert, and array_append and array_prepend, which have no index.
func insertType(b *binder) types.DataType {
	if b.lenient(0); len(b.args) == 3 {
		b.lenient(1)
		b.index(1)
		b.MayFail = true
	}
	return arrayOf(b.arrayAndElement(len(b.args)-1, b.tightest).Element, true)
}

// insert puts the last argument at the index that the call gives, or else at the one given here.
func insert(index int64) body {
	return func(b *batch) (*column.Vector, error) {
		last := len(b.args) - 1
		b.require(b.args[0].Valid)
		b.require(b.args[last-1].Valid)
		p := b.pooled(1, b.args[last])
		return b.pick(p.children, func(positions []int32, row int) ([]int32, error) {
			if last == 2 {
				return insertAt(positions, p.spans[0][row], p.spans[1][row].Start, b.args[1].IntAt(row))
			}
			return insertAt(positions, p.spans[0][row], p.spans[1][row].Start, index)
		})
	}
}

// insertAt pads with NULL up to an index that lies beyond either end.
func insertAt(positions []int32, span column.Span, item int32, index int64) ([]int32, error) {
	if index == 0 {
		return nil, zeroIndex()
	}
	offset := offsetOf(index, column.Span{Len: span.Len + 1})
	before := int32(min(max(offset, 0), int64(span.Len)))
	positions, err := appendRepeated(appendSpan(positions, column.Span{Start: span.Start, Len: before}), none, offset-int64(span.Len))
	if err != nil {
		return nil, err
	}
	positions, err = appendRepeated(append(positions, item), none, -offset)
	return appendSpan(positions, column.Span{Start: span.Start + before, Len: span.Len - before}), err
}

func sliceType(b *binder) types.DataType {
	t := b.array(0)
	b.as(1, types.Integer)
	b.as(2, types.Integer)
	b.MayFail = true
	return t
}

func slice(b *batch) (*column.Vector, error) {
	lists := b.lists(0)
	return b.pick(lists.Children, func(positions []int32, row int) ([]int32, error) {
		span, start, length := lists.Spans[row], b.args[1].IntAt(row), b.args[2].IntAt(row)
		switch {
		case start == 0:
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.START", "The `start` of `slice` cannot be 0: indexes count from 1, or back from -1.")
		case length < 0:
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH", "The `length` of `slice` cannot be negative, but is %d.", length)
		}
		if first := positionIn(span, offsetOf(start, span)); first != none {
			positions = appendSpan(positions, column.Span{Start: first, Len: min(int32(length), end(span)-first)})
		}
		return positions, nil
	})
}

// reorder gives the elements of each row of lists in the order that f leaves their positions in.
func (b *batch) reorder(lists *column.Vector, f func(positions []int32, row int)) (*column.Vector, error) {
	return b.pick(lists.Children, func(positions []int32, row int) ([]int32, error) {
		longer := appendSpan(positions, lists.Spans[row])
		f(longer[len(positions):], row)
		return longer, nil
	})
}

func reverse(b *batch) (*column.Vector, error) {
	return b.reorder(b.lists(0), func(positions []int32, _ int) { slices.Reverse(positions) })
}

func sortArrayType(b *binder) types.DataType {
	t := b.comparableArray(0)
	b.as(1, types.Boolean)
	return t
}

func sortArray(b *batch) (*column.Vector, error) {
	lists := b.lists(0)
	compare := column.Comparer(lists.Children[0], lists.Children[0])
	return b.reorder(lists, func(positions []int32, row int) {
		sign := -1
		if b.args[1].BoolAt(row) {
			sign = 1
		}
		slices.SortStableFunc(positions, func(x, y int32) int { return sign * compare(int(x), int(y)) })
	})
}

// shuffle follows its seed, if it has one, but gives another order than Spark does.
func shuffle() *define.Function {
	typing := func(b *binder) types.DataType {
		if b.Volatile = true; len(b.args) == 2 {
			b.as(1, types.Long)
		}
		return b.array(0)
	}
	return define.Custom(shape{1, 2, typing}.bind, define.Vectors(func(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
		var random *rand.Rand
		return body(func(b *batch) (*column.Vector, error) {
			return b.reorder(b.lists(0), func(positions []int32, row int) {
				if random == nil {
					seed := rand.Uint64()
					if len(b.args) == 2 {
						seed = uint64(b.args[1].IntAt(row))
					}
					random = rand.New(rand.NewPCG(seed, uint64(env.Partition)))
				}
				random.Shuffle(len(positions), func(i, j int) { positions[i], positions[j] = positions[j], positions[i] })
			})
		}).kernel(call, env, nil), nil
	})).Spelled(func(name string, args []string) string { return define.CallText(name, args[:1]) })
}

func concatType(b *binder) types.DataType {
	t, _ := b.common(0, 1, "DATA_DIFF_TYPES")
	return t
}

// concat joins arrays, or the entries of maps.
func concat(b *batch) (*column.Vector, error) {
	p := b.pooled(len(b.args))
	return b.pick(p.children, func(positions []int32, row int) ([]int32, error) {
		for _, spans := range p.spans {
			positions = appendSpan(positions, spans[row])
		}
		return positions, nil
	})
}

func flattenType(b *binder) types.DataType {
	outer := b.array(0)
	if outer.Element.Kind() != types.Array {
		b.unexpected(0, "ARRAY of ARRAY")
	}
	b.Nullable = outer.ContainsNull
	return outer.Element
}

func flatten(b *batch) (*column.Vector, error) {
	outer := b.packed(0)
	inner := outer.Children[0].Flatten(b.s)
	return b.pick(inner.Children, func(positions []int32, row int) ([]int32, error) {
		span := outer.Spans[row]
		if hasNull(inner, span) {
			return nil, define.ErrNull
		}
		for _, part := range inner.Spans[span.Start:end(span)] {
			if err := column.CheckElements(len(positions) + int(part.Len)); err != nil {
				return nil, err
			}
			positions = appendSpan(positions, part)
		}
		return positions, nil
	})
}

func joinType(b *binder) types.DataType {
	b.as(0, arrayOf(types.String, true))
	for i := 1; i < len(b.args); i++ {
		b.as(i, types.String)
	}
	return types.String
}

// join leaves out NULL elements, unless a third argument replaces them.
func join(out []byte, args []*column.Vector, row int) ([]byte, error) {
	lists, at := args[0].Locate(row)
	elements, span, start, separator := lists.Children[0], lists.Spans[at], len(out), ""
	for i := int(span.Start); i < int(end(span)); i++ {
		switch {
		case !elements.IsNull(i):
			out = append(append(out, separator...), elements.StringAt(i)...)
		case len(args) == 3:
			out = append(append(out, separator...), args[2].StringAt(row)...)
		default:
			continue
		}
		if separator = args[1].StringAt(row); len(out)-start > define.MaxValueBytes {
			return nil, define.TooLong("array_join")
		}
	}
	return out, nil
}
