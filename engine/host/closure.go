package host

import (
	"reflect"

	"gospark/plans/expr"
)

// ClosureResolver is a Host that can see inside the Go funcs that the API is
// given. Without one, each func is called row by row, one task at a time.
type ClosureResolver interface {
	// ResolveClosure is called when an action starts, so what it reads of captured variables is current.
	ResolveClosure(fn any) Closure
}

// Closure is what is known of a func. The zero Closure knows nothing, which is always safe.
type Closure struct {
	// Lift gives the resolved expression that has the func's meaning for these columns, or nil if there is none.
	Lift func(columns []expr.Expr) expr.Expr
	// Captures are the present values of the variables that the func captured.
	Captures []any
	// Concurrent says that the func writes to nothing that it captured, so that tasks may call it at once.
	Concurrent bool
	// Batch, if set, calls the func for many rows. It takes a slice for each parameter, and fills the slice results.
	Batch func(parameters []reflect.Value, results reflect.Value) error
}
