package nested

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// checkKeys passes on new maps, or the error that making them gave, unless one has a key that is NULL or repeated.
func (b *batch) checkKeys(maps *column.Vector, err error) (*column.Vector, error) {
	if err != nil {
		return nil, err
	}
	keys := maps.Children[0]
	seen := newSet(keys)
	return maps, b.each(func(row int) error {
		seen.reset(column.Span{})
		for at := maps.Spans[row].Start; at < end(maps.Spans[row]); at++ {
			if keys.IsNull(int(at)) {
				return sqlerr.New("NULL_MAP_KEY", "Cannot use null as map key.")
			}
			if !seen.add(at) {
				return sqlerr.New("DUPLICATED_MAP_KEY", "Duplicate map key %s was found, please check the input data.",
					types.Format(keys.Value(int(at)), keys.Type, b.env.TimeZone))
			}
		}
		return nil
	})
}

// mapPart gives the keys if child is 0, and the values if it is 1.
func mapPart(child int) *define.Function {
	typing := func(b *binder) types.DataType { return arrayOf(types.Children(b.mapAt(0))[child], true) }
	return scalar(1, 1, typing, func(b *batch) (*column.Vector, error) {
		maps := b.lists(0)
		return b.list(maps.Spans, maps.Children[child]), nil
	})
}

func entriesType(b *binder) types.DataType {
	return arrayOf(structOf(entryFields(b.mapAt(0))...), false)
}

func entries(b *batch) (*column.Vector, error) {
	maps := b.lists(0)
	return b.list(maps.Spans, structs(types.Children(b.result)[0], maps.Children[0].Len, maps.Children, b.s)), nil
}

func containsKeyType(b *binder) types.DataType {
	if b.args[1].Type() == types.Null {
		b.mismatch("NULL_TYPE", "Null typed values cannot be used as arguments of `%s`.", b.name)
	}
	if b.args[0].Type().Kind() != types.Map {
		b.unexpected(0, "MAP")
	}
	elementAtType(b)
	b.Nullable = true
	return types.Boolean
}

func fromArraysType(b *binder) types.DataType {
	keys, values := b.array(0), b.array(1)
	return b.mapOf(keys.Element, values.Element, values.ContainsNull)
}

func fromArrays(b *batch) (*column.Vector, error) {
	keys, values := b.packed(0), b.packed(1)
	for row, span := range keys.Spans {
		if other := values.Spans[row].Len; span.Len != other {
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH",
				"The arrays of `map_from_arrays` must have one length, but hold %d keys and %d values.", span.Len, other)
		}
	}
	return b.checkKeys(b.list(keys.Spans, keys.Children[0], values.Children[0]), nil)
}

func fromEntriesType(b *binder) types.DataType {
	array := b.array(0)
	entry, ok := array.Element.(*types.StructType)
	if !ok || len(entry.Fields) != 2 {
		b.unexpected(0, "ARRAY of pair STRUCT")
		return array
	}
	b.Nullable = array.ContainsNull
	return b.mapOf(entry.Fields[0].DataType, entry.Fields[1].DataType, entry.Fields[1].Nullable)
}

func fromEntries(b *batch) (*column.Vector, error) {
	lists := b.packed(0)
	pairs := lists.Children[0].Flatten(b.s)
	b.require(column.Test(b.rows, nil, b.s, func(row int) bool { return !hasNull(pairs, lists.Spans[row]) }))
	return b.checkKeys(b.list(lists.Spans, pairs.Children...), nil)
}

func mapConcatType(b *binder) types.DataType {
	for _, arg := range b.args {
		if arg.Type().Kind() != types.Map && arg.Type() != types.Null {
			b.mismatch("MAP_CONCAT_DIFF_TYPES", "The `%s` takes maps, but got %q.", b.name, types.SQLName(arg.Type()))
		}
	}
	if t, ok := concatType(b).(*types.MapType); ok {
		return b.mapOf(t.Key, t.Value, t.ValueContainsNull)
	}
	if len(b.args) > 0 {
		b.mismatch("MAP_CONCAT_DIFF_TYPES", "The `%s` takes maps.", b.name)
	}
	return b.mapOf(types.String, types.String, true)
}

func mapConcat(b *batch) (*column.Vector, error) {
	if len(b.args) == 0 {
		return makeMap(b)
	}
	return b.checkKeys(concat(b))
}
