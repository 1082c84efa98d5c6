package engine

import (
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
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
func UDF(f any) UserDefinedFunction { return callable(must(typed.NewUDF("UDF", f))) }

// BatchUDF is UDF for a func that takes a few thousand rows at a time, as slices or Arrow arrays, and returns one as long:
//
//	lengths := BatchUDF(func(words []string) []int { … })
//	doubled := BatchUDF(func(prices *array.Float64) *array.Float64 { … })
//
// They are copies, which the func may keep. A row with a NULL for a slice whose elements cannot be nil is left out, and gives NULL.
// The result's type follows only for an Arrow array that does not say what it holds, such as an arrow.Array or an *array.List.
func BatchUDF(f any, resultType ...any) UserDefinedFunction {
	var result DataType
	if given := optional("BatchUDF", resultType, nil); given != nil {
		result = asType("BatchUDF", given)
	}
	return callable(must(typed.NewBatchUDF("BatchUDF", f, result)))
}

// UDAF makes an aggregate function, for Agg, windows and SQL, of the four parts of Spark's Aggregator:
//
//	type Total struct{ Sum, N float64 }
//	mean := UDAF(Total{},
//		func(t Total, x float64) Total { return Total{t.Sum + x, t.N + 1} },
//		func(a, b Total) Total { return Total{a.Sum + b.Sum, a.N + b.N} },
//		func(t Total) float64 { return t.Sum / t.N })
//
// In each partition, a group's buffer starts as a copy of zero and reduce adds the rows to it. merge joins the partitions'
// buffers, and finish makes the result. If IN is a struct, its fields take the arguments in order. A row with a NULL
// for a type that cannot be nil is passed over.
func UDAF[B, IN, OUT any](zero B, reduce func(B, IN) B, merge func(B, B) B, finish func(B) OUT) UserDefinedFunction {
	return newUDAF(zero,
		typed.Given{Func: reduce, Loops: func() typed.Loops { return typed.FoldLoops(reduce) }},
		typed.Given{Func: merge, Loops: func() typed.Loops { return typed.FoldLoops(merge) }},
		typed.Given{Func: finish, Loops: func() typed.Loops { return typed.MapLoops(finish) }})
}

func newUDAF(zero any, reduce, merge, finish typed.Given) UserDefinedFunction {
	return callable(must(typed.NewUDAF("UDAF", zero, reduce, merge, finish)))
}

func callable(function typed.Function) UserDefinedFunction {
	return func(columns ...any) Column {
		return Column{&expr.FunctionCall{Name: function.Name(), Function: function, Args: asColumns(columns)}}
	}
}

// function gives what UDF, BatchUDF or UDAF made.
func (f UserDefinedFunction) function() typed.Function {
	if f != nil {
		if call, ok := f().node.(*expr.FunctionCall); ok {
			if function, ok := call.Function.(typed.Function); ok {
				return function
			}
		}
	}
	panic(invalidArgument("The UserDefinedFunction was not made by UDF, BatchUDF or UDAF."))
}

// WithName returns the function under the name that its columns, plans and errors are to show.
func (f UserDefinedFunction) WithName(name string) UserDefinedFunction {
	return callable(f.function().Named(name))
}

// AsNondeterministic marks a UDF whose result can differ for the same arguments. Its calls are then never merged, repeated or moved.
func (f UserDefinedFunction) AsNondeterministic() UserDefinedFunction {
	if udf, ok := f.function().(*typed.UDF); ok {
		return callable(udf.Nondeterministic())
	}
	panic(invalidArgument("A UDAF cannot be nondeterministic."))
}

// UDFRegistration adds functions to a session's SQL.
type UDFRegistration struct{ session *SparkSession }

// UDF gives the way to add functions to the session's SQL.
func (s *SparkSession) UDF() UDFRegistration { return UDFRegistration{s} }

// Register lets SQL call a Go func, or what UDF, BatchUDF or UDAF made, by name. It returns the function for use with Columns.
func (r UDFRegistration) Register(name string, f any) UserDefinedFunction {
	var function typed.Function
	if made, ok := f.(UserDefinedFunction); ok {
		function = made.function().Named(name)
	} else {
		function = must(typed.NewUDF(name, f))
	}
	r.session.engine().Register(function)
	return callable(function)
}
