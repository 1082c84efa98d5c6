package engine

import (
	"reflect"

	"gospark/engine/internal/closure"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// UserDefinedFunction is a Go func that is called like a SQL function, with Columns or their names.
type UserDefinedFunction func(columns ...any) Column

// UDF makes a function for columns of a Go func that returns T or (T, error):
//
//	shout := UDF(strings.ToUpper)
//	df.Select(shout("name"))
//
// A NULL for a parameter that cannot be nil gives NULL without a call. As in Spark, the func is
// taken to depend only on its arguments, so it may be called more or fewer times than there are rows.
func UDF(f any) UserDefinedFunction { return callable(must(closure.New("UDF", f))) }

func callable(function *closure.Function) UserDefinedFunction {
	return func(columns ...any) Column {
		return Column{&expr.FunctionCall{Name: function.Name(), Function: function, Args: asColumns(columns)}}
	}
}

// UDFRegistration adds functions to a session's SQL.
type UDFRegistration struct{ session *SparkSession }

// UDF gives the way to add functions to the session's SQL.
func (s *SparkSession) UDF() UDFRegistration { return UDFRegistration{s} }

// Register lets SQL call a Go func, or what UDF made of one, by name. It returns the function for use with Columns.
func (r UDFRegistration) Register(name string, f any) UserDefinedFunction {
	var function *closure.Function
	if made, ok := f.(UserDefinedFunction); ok && made != nil {
		if call, ok := made().node.(*expr.FunctionCall); ok {
			function, _ = call.Function.(*closure.Function)
		}
	}
	if function == nil {
		function = must(closure.New(name, f))
	}
	function = function.Named(name)
	r.session.engine().Register(function)
	return callable(function)
}

// overRows calls a func of one whole row. The result is a column of the DataFrame that is returned with it.
func (df DataFrame) overRows(method string, f any) (DataFrame, Column) {
	source, columns := df.byPosition()
	return source, callable(must(closure.OverRows(method, f, df.checked().schema)))(columns)
}

func (df DataFrame) filterRows(test any) DataFrame {
	source, kept := df.overRows("TypedFilter", test)
	return source.Filter(kept).withNamesOf(df)
}

func (df DataFrame) mapRows(f any) DataFrame {
	source, result := df.overRows("MapElements", f)
	return source.Select(result.Alias("value")).spreadStruct()
}

// spreadStruct makes columns of the fields of the only column, "value", if that is a struct.
func (df DataFrame) spreadStruct() DataFrame {
	if df.fields()[0].DataType.Kind() == types.Struct {
		return df.Select("value.*")
	}
	return df
}

func isFunc(x any) bool { return reflect.ValueOf(x).Kind() == reflect.Func }

// Map gives a Dataset of f's result for each row.
func (ds Dataset[T]) Map[U any](f func(T) U) Dataset[U] { return Dataset[U]{ds.mapRows(f)} }

// Map gives a Dataset of f's result for each row.
func (df DataFrame) Map[U any](f func(Row) U) Dataset[U] { return Dataset[U]{df.mapRows(f)} }

func (df DataFrame) flatMapRows(f any) DataFrame {
	source, results := df.overRows("MapElements", f)
	return source.Select(Explode(results).Alias("value")).spreadStruct()
}

// FlatMap gives a Dataset of all the values that f returns for each row.
func (ds Dataset[T]) FlatMap[U any](f func(T) []U) Dataset[U] { return Dataset[U]{ds.flatMapRows(f)} }

// FlatMap gives a Dataset of all the values that f returns for each row.
func (df DataFrame) FlatMap[U any](f func(Row) []U) Dataset[U] { return Dataset[U]{df.flatMapRows(f)} }

// Reduce combines the rows with f, in order, on the caller's goroutine. An empty Dataset is an error.
func (ds Dataset[T]) Reduce(f func(T, T) T) (result T) {
	empty := true
	for row := range ds.ToLocalIterator() {
		if empty {
			result, empty = row, false
		} else {
			result = f(result, row)
		}
	}
	if empty {
		panic(sqlerr.New("NO_SUCH_ELEMENT", "Reduce needs at least one row: the Dataset is empty."))
	}
	return result
}
