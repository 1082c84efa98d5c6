package nested

import (
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

const many = expr.Unbounded

// Arrays defines the functions of arrays.
func Arrays() []define.Definition {
	searched := func(b *binder) types.DataType { return b.search(b.tightest) }
	compared := func(b *binder) types.DataType { return b.comparableArray(0) }
	withoutNulls := func(b *binder) types.DataType { return arrayOf(b.array(0).Element, false) }
	return []define.Definition{
		define.New("array", "cols...", "makes an array of its arguments.", scalar(0, many, arrayType, array)),
		define.New("array_repeat", "col, count", "makes an array that has col count times.", scalar(2, 2, repeatType, repeat)),
		define.New("sequence", "start, stop, step?", "makes an array of the integers, dates or timestamps from start to stop.", scalar(2, 3, sequenceType, sequence)),
		define.New("size cardinality", "col", "returns the number of elements in an array or a map.", scalar(1, 1, sizeType, size)),
		define.New("array_size", "col", "returns the number of elements in an array.", scalar(1, 1, sizeType, size)),
		define.New("element_at", "col, 'key", "returns a map's value, or an array's element counting from 1 or back from -1.", scalar(2, 2, elementAtType, elementAt(false))),
		define.New("try_element_at", "col, key", "is element_at with NULL for an index out of bounds.", scalar(2, 2, elementAtType, elementAt(true))),
		define.New("get", "col, index", "returns an array's element counting from 0, or NULL out of bounds.", scalar(2, 2, getType, get)),
		define.New("array_contains", "col, 'value", "reports whether an array has value.", scalar(2, 2, containsType, contains)),
		define.New("array_position", "col, 'value", "returns where an array first has value, counting from 1, or 0.", scalar(2, 2, positionType, position)),
		define.New("array_max", "col", "returns an array's greatest element.", scalar(1, 1, extremeType, extreme(1))),
		define.New("array_min", "col", "returns an array's least element.", scalar(1, 1, extremeType, extreme(-1))),
		define.New("array_append", "col, 'value", "adds value at the end of an array.", scalar(2, 2, insertType, insert(-1))),
		define.New("array_prepend", "col, 'value", "adds value at the start of an array.", scalar(2, 2, insertType, insert(1))),
		define.New("array_insert", "col, index, 'value", "adds value to an array at index, counting from 1 or back from -1.", scalar(3, 3, insertType, insert(0))),
		define.New("array_remove", "col, 'value", "returns an array without the elements that equal value.", scalar(2, 2, searched, remove)),
		define.New("array_compact", "col", "returns an array without its NULLs.", scalar(1, 1, withoutNulls, compact)),
		define.New("array_distinct", "col", "returns an array without repeated elements.", scalar(1, 1, compared, union)),
		define.New("array_union", "left, right", "returns the distinct elements that either array has.", scalar(2, 2, unionType, union)),
		define.New("array_intersect", "left, right", "returns the distinct elements that both arrays have.", scalar(2, 2, intersectType, intersect)),
		define.New("array_except", "left, right", "returns the distinct elements of left that right lacks.", scalar(2, 2, exceptType, except)),
		define.New("arrays_overlap", "left, right", "reports whether two arrays share an element.", scalar(2, 2, overlapType, overlap)),
		define.New("arrays_zip", "cols...", "makes an array whose n-th struct has the n-th element of each array.", scalar(0, many, zipType, zip)),
		define.New("slice", "col, start, length", "returns length elements of an array, from start counting from 1 or back from -1.", scalar(3, 3, sliceType, slice)),
		define.New("flatten", "col", "joins the arrays in an array.", scalar(1, 1, flattenType, flatten)),
		define.New("sort_array", "col, 'ascending?", "sorts an array, with NULL as the least value.",
			scalar(1, 2, sortArrayType, sortArray).Rewrites(ascendingByDefault)),
		define.New("shuffle", "col, 'seed?", "puts an array's elements in a random order.", shuffle()),
		define.New("array_join", "col, 'separator, 'replacement?", "joins an array's strings, and leaves NULL out unless it has a replacement.",
			define.Custom(shape{2, 3, joinType}.bind, define.Append(join))),
		// concat and reverse become these for arrays.
		define.New("array_concat", "cols...", "", scalar(1, many, concatType, concat)).ForSQL(),
		define.New("array_reverse", "col", "", scalar(1, 1, sameArray, reverse)).ForSQL(),
	}
}

func ascendingByDefault(name string, args []expr.Expr) (expr.Expr, error) {
	if len(args) != 1 {
		return nil, nil
	}
	return expr.CallNamed(name, args[0], expr.NewLiteral(true, types.Boolean)), nil
}

// Maps defines the functions of maps and structs.
func Maps() []define.Definition {
	return []define.Definition{
		define.New("named_struct", "cols...", "makes a struct of constant names, each followed by its value.", scalar(0, many, namedStructType, namedStruct)),
		define.New("map", "cols...", "makes a map of keys, each followed by its value.", scalar(0, many, mapType, makeMap)),
		define.New("map_from_arrays", "keys, values", "makes a map of two arrays of one length.", scalar(2, 2, fromArraysType, fromArrays)),
		define.New("map_from_entries", "col", "makes a map of an array of pairs.", scalar(1, 1, fromEntriesType, fromEntries)),
		define.New("map_concat", "cols...", "joins maps that share no key.", scalar(0, many, mapConcatType, mapConcat)),
		define.New("map_keys", "col", "returns a map's keys.", mapPart(0)),
		define.New("map_values", "col", "returns a map's values.", mapPart(1)),
		define.New("map_entries", "col", "returns a map as an array of structs of key and value.", scalar(1, 1, entriesType, entries)),
		define.New("map_contains_key", "col, 'key", "reports whether a map has key.", scalar(2, 2, containsKeyType, contains)),
	}
}

// HigherOrder defines the functions that take lambdas.
func HigherOrder() []define.Definition {
	return []define.Definition{
		define.New("transform", "col, f", "replaces each element of an array by f(element) or f(element, index).", withLambda(1, elementAndIndex, transformType, transform)),
		define.New("filter", "col, f", "keeps the elements of an array that pass f(element) or f(element, index).", withLambda(1, elementAndIndex, filterType, filter)),
		define.New("exists", "col, f", "reports whether some element of an array passes f.", withLambda(1, elementParameter, quantifierType, quantifier(true))),
		define.New("forall", "col, f", "reports whether every element of an array passes f.", withLambda(1, elementParameter, quantifierType, quantifier(false))),
		define.New("aggregate reduce", "col, initial, merge, finish?", "folds an array into initial with merge(total, element), then applies finish.", aggregate()),
		define.New("array_sort", "col, comparator?", "sorts an array upwards with NULL last, or by the sign of comparator(a, b).", arraySort()),
		define.New("zip_with", "left, right, f", "merges two arrays element by element with f, padding the shorter with NULL.", withLambda(2, twoElements, zipWithType, zipWith)),
		define.New("transform_keys", "col, f", "replaces each key of a map by f(key, value).", withLambda(1, keyAndValue, transformKeysType, transformKeys)),
		define.New("transform_values", "col, f", "replaces each value of a map by f(key, value).", withLambda(1, keyAndValue, transformValuesType, transform)),
		define.New("map_filter", "col, f", "keeps the entries of a map that pass f(key, value).", withLambda(1, keyAndValue, filterType, filter)),
		define.New("map_zip_with", "left, right, f", "merges two maps key by key with f(key, left, right).", withLambda(2, keyAndTwoValues, mapZipWithType, mapZipWith)),
	}
}

// Generators defines the functions that give rows. The analyzer makes the _outer forms of the plain ones.
func Generators() []define.Definition {
	const outer = " that gives a row of NULLs where there would be none."
	return []define.Definition{
		define.New("explode", "col", "gives a row for each element of an array or entry of a map.", explode("explode", false)),
		define.New("explode_outer", "col", "is an explode"+outer, nil),
		define.New("posexplode", "col", "gives a row for each element or entry, with its position from 0.", explode("posexplode", true)),
		define.New("posexplode_outer", "col", "is a posexplode"+outer, nil),
		define.New("inline", "col", "gives a row of the fields of each struct in an array.", &generator{"inline", shape{1, 1, inlineType}, inline}),
		define.New("inline_outer", "col", "is an inline"+outer, nil),
		define.New("stack", "count, cols...", "lays its other arguments out in count rows.", &generator{"stack", shape{2, many, stackType}, stack}),
	}
}
