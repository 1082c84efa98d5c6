package engine

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/encoder"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// call is a call of the SQL function name.
func call(name string, args ...expr.Expr) Column { return Column{expr.CallNamed(name, args...)} }

// asColumn reads a string as a column's name, and anything else as asValue does.
func asColumn(x any) expr.Expr {
	if name, ok := x.(string); ok {
		return Col(name).node
	}
	return asValue(x)
}

// asValue reads a Column as itself, a DataType as its DDL text, and any other Go value as a literal.
func asValue(x any) expr.Expr {
	switch x := x.(type) {
	case Column:
		return x.expression()
	case string:
		return expr.NewLiteral(x, types.String)
	case int:
		if x == int(int32(x)) {
			return expr.NewLiteral(int64(x), types.Integer)
		}
	case []Column, []int, []any:
		if elements := spread([]any{x}); len(elements) > 0 && !slices.ContainsFunc(elements, isList) {
			return expr.CallNamed("array", mapSlice(elements, asValue)...)
		}
	case DataType:
		return expr.NewLiteral(typeDDL(checkedType(x)), types.String)
	case dataFrameOrDataset:
		panic(invalidArgument("A DataFrame is not a column. Use its Col method, or Scalar for a subquery."))
	}
	value, dataType, err := encoder.Literal(x)
	check(err)
	return expr.NewLiteral(value, dataType)
}

func asColumns(xs []any) []expr.Expr { return mapSlice(spread(xs), asColumn) }

func asValues(xs []any) []expr.Expr { return mapSlice(spread(xs), asValue) }

// given leaves out the nils at the end of optional arguments, which stand for their defaults.
func given(optional []any) []any {
	for len(optional) > 0 && optional[len(optional)-1] == nil {
		optional = optional[:len(optional)-1]
	}
	return optional
}

// columnList reads the arguments of a method that takes only columns, their names, and slices of those.
func columnList(method string, xs []any) []expr.Expr {
	lists := mapSlice(xs, func(x any) []any { return spread([]any{x}) })
	return mapSlice(slices.Concat(lists...), func(x any) expr.Expr {
		switch x.(type) {
		case string, Column:
			return asColumn(x)
		}
		panic(sqlerr.New("NOT_COLUMN_OR_STR", "%s takes Columns and names of columns, not %s. For a constant, use Lit.", method, describe(x)))
	})
}

// stringList reads a list of strings. It is nil only if xs is empty.
func stringList(method string, xs []any) []string {
	if len(xs) == 0 {
		return nil
	}
	return mapSlice(spread(xs), func(x any) string { return argument[string](method, x) })
}

// spread lets one slice stand for a list of arguments.
func spread(xs []any) []any {
	if len(xs) != 1 || !isList(xs[0]) {
		return xs
	}
	list := reflect.ValueOf(xs[0])
	items := make([]any, list.Len())
	for i := range items {
		items[i] = list.Index(i).Interface()
	}
	return items
}

func isList(x any) bool {
	t := reflect.TypeOf(x)
	return t != nil && (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() != reflect.Uint8
}

func mapSlice[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func describe(x any) string {
	if x == nil {
		return "nil"
	}
	return "a value of type " + strings.ReplaceAll(fmt.Sprintf("%T", x), "engine.", "")
}

func wrongType(method, wanted string, x any) *Error {
	return invalidArgument("%s needs %s here, not %s.", method, wanted, describe(x))
}

// argument reads x as a T. Any number serves as a float64, and any whole one as an int or int64.
func argument[T any](method string, x any) T {
	if value, ok := x.(T); ok {
		return value
	}
	var value T
	from, into := reflect.ValueOf(x), reflect.ValueOf(&value).Elem()
	whole := from.CanInt() || from.CanUint() && from.Uint() <= math.MaxInt64 ||
		from.CanFloat() && from.Float() == math.Trunc(from.Float()) && math.Abs(from.Float()) < 1<<63
	if into.CanInt() && whole || into.CanFloat() && (whole || from.CanFloat()) {
		into.Set(from.Convert(into.Type()))
		return value
	}
	panic(wrongType(method, "a value of type "+into.Type().String(), x))
}

// keywords reads trailing arguments, which stand for Spark's keyword arguments.
type keywords struct {
	method string
	args   []any
}

func trailing(method string, args []any, most int) keywords {
	checkCount(method, len(args), most)
	return keywords{method, args}
}

func checkCount(method string, count, most int) {
	if count > most {
		panic(sqlerr.New("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "%s was given %d more arguments than it takes.", method, count-most))
	}
}

// at gives an argument, or nil if it was left out.
func (k keywords) at(index int) any {
	if index >= len(k.args) {
		return nil
	}
	return k.args[index]
}

// keyword reads an argument that may be left out or nil.
func keyword[T any](k keywords, index int, fallback T) T {
	if k.at(index) == nil {
		return fallback
	}
	return argument[T](k.method, k.args[index])
}

// optional reads the only trailing argument of a method.
func optional[T any](method string, args []T, fallback T) T {
	if checkCount(method, len(args), 1); len(args) == 0 {
		return fallback
	}
	return args[0]
}

// entry is a key of a map and its value.
type entry struct{ key, value any }

// mapEntries lists a map's entries in the order of their keys' text, and reports whether x is a map.
func mapEntries(x any) ([]entry, bool) {
	m := reflect.ValueOf(x)
	if m.Kind() != reflect.Map {
		return nil, false
	}
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, entry{key.Interface(), value.Interface()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(fmt.Sprint(a.key), fmt.Sprint(b.key)) })
	return entries, true
}

// quotedCol refers to the column with exactly this name, whatever characters it has.
func quotedCol(name string) Column { return Column{&expr.UnresolvedAttribute{Parts: []string{name}}} }
