// Package eval compiles resolved expressions to programs of vector kernels. It
// may import cast, decimal, calendar, column, simd and plans.
package eval

import (
	"context"
	"time"

	"gospark/engine/internal/column"
	"gospark/plans/expr"
)

// Env is what evaluation knows of the query and the task that it runs in.
type Env struct {
	TimeZone *time.Location
	// Now is when the query started.
	Now       time.Time
	Partition int
	// Context, if set, stops a lambda that one row calls over and over.
	Context context.Context
}

// Kernel computes a function over rows rows. Its arguments are that long and
// of any encoding; its result stays valid until s is reset, though it may be
// called again before that. One goroutine calls it, so it may keep state.
type Kernel func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error)

// Scalar is an expr.Function that gives one value for each row.
//
// Unless the call is volatile, its kernel may be given only the distinct values
// of constant and dictionary arguments, so kernels need no such shortcuts of their own.
type Scalar interface {
	NewKernel(call *expr.Call, env *Env) (Kernel, error)
}

// Opaque marks a Scalar that runs a user's code, which may count or print. Its
// kernel gets exactly the rows that reach the call, never a dictionary's values instead.
type Opaque interface{ Opaque() }

// Lambda evaluates a lambda's body once for each of parents, which are rows of
// the running kernel's arguments. params are as long as parents; the lambda ignores those it does not declare.
type Lambda func(parents []int32, s *column.Scratch, params ...*column.Vector) (*column.Vector, error)

// HigherOrder is a Scalar whose calls have lambdas. The kernel's arguments are the rest.
type HigherOrder interface {
	NewLambdaKernel(call *expr.Call, env *Env, lambdas []Lambda) (Kernel, error)
}

// Generated holds the rows that a generator gives for a batch.
type Generated struct {
	// Parents has, in ascending order, the input row of each generated row.
	Parents []int32
	Columns []*column.Vector
}

// GeneratorKernel is a Kernel that gives rows.
type GeneratorKernel func(args []*column.Vector, rows int, s *column.Scratch) (Generated, error)

// Generator is an expr.Function of the class GeneratorFunction.
type Generator interface {
	NewGenerator(call *expr.Call, env *Env) (GeneratorKernel, error)
}
