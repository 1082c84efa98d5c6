package nested

import (
	"strconv"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// constant gives an argument's value, or nil if it is not a constant of type t.
func (b *binder) constant(index int, t types.DataType) types.Value {
	if arg := b.args[index]; arg.Type() != t || !expr.Foldable(arg) {
		return nil
	}
	value, err := eval.Constant(b.args[index], &eval.Env{TimeZone: time.UTC, Now: time.Now()})
	if err != nil {
		b.fail(err)
	}
	return value
}

func (b *binder) requirePairs() {
	if len(b.args)%2 != 0 {
		b.fail(sqlerr.New("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
			"The `%s` requires an even number of parameters but the actual number is %d.", b.name, len(b.args)))
	}
}

func namedStructType(b *binder) types.DataType {
	b.lenient()
	b.requirePairs()
	t := structOf()
	for i := 0; i+1 < len(b.args); i += 2 {
		name, ok := b.constant(i, types.String).(string)
		if !ok {
			b.mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "A field's name must be a constant string, but one is %s.", expr.Quote(b.args[i]))
		}
		t.Fields = append(t.Fields, field(name, b.args[i+1].Type(), b.args[i+1].Nullable()))
	}
	return t
}

func namedStruct(b *batch) (*column.Vector, error) {
	return structs(b.result, b.rows, everyOther(b.args, 1), b.s), nil
}

func structs(t types.DataType, rows int, fields []*column.Vector, s *column.Scratch) *column.Vector {
	return s.Vector(&column.Vector{Type: t, Len: rows, Children: fields})
}

func everyOther(vectors []*column.Vector, first int) []*column.Vector {
	half := make([]*column.Vector, len(vectors)/2)
	for i := range half {
		half[i] = vectors[2*i+first]
	}
	return half
}

// interleave gives the first row of each vector, then the second of each, and so on. A nil vector is all NULL.
func interleave(t types.DataType, vectors []*column.Vector, rows int, s *column.Scratch) *column.Vector {
	total := column.ElementCount(rows * len(vectors))
	parts := make([]column.Part, 0, len(vectors))
	for i, v := range vectors {
		if v == nil {
			continue
		}
		places := column.Alloc[int32](s, rows)
		for row := range places {
			places[row] = int32(row*len(vectors) + i)
		}
		parts = append(parts, column.Part{Rows: places, Values: v})
	}
	return column.Merge(t, total, parts, s)
}

// evenSpans gives each row that many elements.
func (b *batch) evenSpans(length int) []column.Span {
	spans := column.Alloc[column.Span](b.s, b.rows)
	for row := range spans {
		spans[row] = column.Span{Start: int32(row * length), Len: int32(length)}
	}
	return spans
}

func arrayType(b *binder) types.DataType {
	b.lenient()
	return arrayOf(b.common(0, 1, "DATA_DIFF_TYPES"))
}

func array(b *batch) (*column.Vector, error) {
	return b.list(b.evenSpans(len(b.args)), interleave(types.Children(b.result)[0], b.args, b.rows, b.s)), nil
}

func mapType(b *binder) types.DataType {
	b.lenient()
	b.requirePairs()
	key, _ := b.common(0, 2, "CREATE_MAP_KEY_DIFF_TYPES")
	value, nullable := b.common(1, 2, "CREATE_MAP_VALUE_DIFF_TYPES")
	return b.mapOf(key, value, nullable)
}

func makeMap(b *batch) (*column.Vector, error) {
	t := b.result.(*types.MapType)
	keys, values := interleave(t.Key, everyOther(b.args, 0), b.rows, b.s), interleave(t.Value, everyOther(b.args, 1), b.rows, b.s)
	return b.checkKeys(b.list(b.evenSpans(len(b.args)/2), keys, values), nil)
}

func repeatType(b *binder) types.DataType {
	b.lenient(1)
	b.as(1, types.Integer)
	return arrayOf(b.args[0].Type(), b.args[0].Nullable())
}

func repeat(b *batch) (*column.Vector, error) {
	b.require(b.args[1].Valid)
	return b.pick(b.args[:1], func(positions []int32, row int) ([]int32, error) {
		return appendRepeated(positions, int32(row), b.args[1].IntAt(row))
	})
}

func zipType(b *binder) types.DataType {
	t := structOf()
	for i, arg := range b.args {
		name := strconv.Itoa(i)
		switch arg := arg.(type) {
		case *expr.Attribute:
			name = arg.Name
		case *expr.Alias:
			name = arg.Name
		case *expr.GetField:
			name = arg.Field().Name
		}
		t.Fields = append(t.Fields, field(name, b.array(i).Element, true))
	}
	return arrayOf(t, false)
}

func zip(b *batch) (*column.Vector, error) {
	spans, fields := b.zipped()
	length := 0
	if len(fields) > 0 {
		length = fields[0].Len
	}
	return b.list(spans, structs(types.Children(b.result)[0], length, fields, b.s)), nil
}

// zipped gives the elements of each argument, with the arrays of a row padded with NULL to one length.
func (b *batch) zipped() (spans []column.Span, elements []*column.Vector) {
	spans, lists, total := b.evenSpans(0), make([]*column.Vector, len(b.args)), 0
	for i := range lists {
		lists[i] = b.packed(i)
	}
	for row := range spans {
		spans[row].Start = int32(total)
		for _, list := range lists {
			spans[row].Len = max(spans[row].Len, list.Spans[row].Len)
		}
		total = column.ElementCount(total + int(spans[row].Len))
	}
	for _, list := range lists {
		positions := column.Alloc[int32](b.s, total)[:0]
		for row, span := range list.Spans {
			for positions = appendSpan(positions, span); len(positions) < int(end(spans[row])); {
				positions = append(positions, none)
			}
		}
		elements = append(elements, take(list.Children[0], positions, b.s))
	}
	return spans, elements
}
