package host

import (
	"context"
	"reflect"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// ClosureResolver is a Host that can see inside the Go funcs that the API is
// given. Without one, each func is called as it is, one task at a time.
type ClosureResolver interface {
	// ResolveClosure is called when an action starts, so what it reads of captured variables is current.
	ResolveClosure(fn any) Closure
}

// Closure is what is known of a func. The zero Closure knows nothing, which is always safe.
type Closure struct {
	// Position says where the user wrote the func, as in "In[3]:2:14".
	Position string
	// Interpreted is false for a func that was compiled into the program, such as strings.Fields.
	Interpreted bool
	// Concurrent says that the func writes to nothing outside itself, so that tasks may call it at once.
	Concurrent bool
	// Isolated says that it reads no variable outside itself either, so that it may run while another func writes.
	Isolated bool
	// MayQuery reports whether the func might run an action. If it is nil, it might.
	MayQuery func() bool
	// Version changes with the func's code and with the values that it reads from outside itself. It may be nil.
	Version func() uint64
	// Lift takes a resolved expression for each parameter, of any type that decodes to the parameter's.
	// Its error says in a phrase why the func has no expression. It may be nil.
	Lift func(parameters []expr.Expr, encoding Encoding) (Lifting, error)
	// Enter, if not nil, must run what calls the func and turns its panic into an error.
	// Those calls are then cheaper, and the error leads back to the user's line.
	Enter func(run func() error) error
	// EnterCleanup is Enter for a func that is to run even though its cell was interrupted.
	EnterCleanup func(run func() error) error
	// Compile gives the way to the func's native form, and builds nothing yet. It may be nil.
	Compile func() Build
}

// Lifting is a func as expressions with Go's meaning, none of which can fail.
type Lifting struct {
	// Results have the column types of the func's results. An error is a boolean: whether it is not nil.
	Results []expr.Expr
	// Failures are the rows for which the func panics, or a value that it reads cannot be decoded.
	Failures []expr.Failure
	// Opaque says that the text of a failure may depend on values that no Failure mentions.
	Opaque bool
}

// Encoding says how Go values are held in columns, and which functions work on those.
type Encoding interface {
	TypeOf(t reflect.Type) (types.DataType, error)
	Literal(v reflect.Value) (expr.Expr, error)
	// Read converts e to the column type of t, which is neither a pointer nor a struct of
	// columns. invalid, if not nil, is true where a value that is not NULL cannot be decoded.
	Read(e expr.Expr, t reflect.Type) (value, invalid expr.Expr, err error)
	// Field gives what a field of the struct t is decoded from, or nil if it is no column.
	Field(e expr.Expr, t reflect.Type, index int) (expr.Expr, error)
	// Struct makes a t, and asks field for those of its fields that are columns.
	Struct(t reflect.Type, field func(index int) expr.Expr) expr.Expr
	// Call calls one of SQL's functions, one that expr names, or one of Go's
	// library, with arguments of the right types. It gives nil if there is none of that name.
	Call(name string, result types.DataType, args ...expr.Expr) expr.Expr
}

// Build is the native form of a func, which is made in the background.
type Build interface {
	// Obstacle says why there will be no native form, as far as that is known. It starts no build.
	Obstacle() error
	// Native gives the native form if it is ready. The time from a call until ctx ends counts as
	// spent on the func, and enough of that starts the build. With wait, it is built first.
	Native(ctx context.Context, wait bool) (Native, bool)
}

// Native is a func with compiled loops around it.
// Each slice that they take holds values of the parameter's or the result's own Go type.
type Native struct {
	// Func has the type of the user's func.
	Func any
	// Map sets results[r][i] to the func's results for parameters[p][i], for each i.
	Map func(ctx context.Context, parameters, results []reflect.Value)
	// Fold sets totals[groups[i]] = f(totals[groups[i]], values[i]) for each i in order.
	// Nil groups are all zero. It is nil unless the func is a func(A, V) A.
	Fold func(ctx context.Context, totals reflect.Value, groups []int32, values reflect.Value)
}
