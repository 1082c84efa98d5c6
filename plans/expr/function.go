package expr

import (
	"slices"

	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// FunctionClass says how many rows a function takes and gives.
type FunctionClass uint8

// The classes of function.
const (
	ScalarFunction FunctionClass = iota
	AggregateFunction
	// WindowFunction needs an OVER clause, as rank and lag do.
	WindowFunction
	// GeneratorFunction gives rows, as explode does.
	GeneratorFunction
)

// Function is what planning knows of a function. The engine's implementations
// have further methods, which run it.
type Function interface {
	Name() string
	Class() FunctionClass
	// Bind checks resolved arguments, and gives the signature of that call.
	Bind(args []Expr) (Signature, error)
}

// Rewriter is a Function that may stand for another expression, as nvl does
// for coalesce. The analyzer tries it before Bind, and resolves the result,
// which may hold unresolved nodes. A nil result means: Bind as usual.
type Rewriter interface {
	Rewrite(args []Expr) (Expr, error)
}

// ConstantTaker is a Function that needs the values of some arguments to be
// bound. Those that are constant reach Rewrite and Bind as Literals.
type ConstantTaker interface {
	ConstantArguments() []int
}

// HigherOrder is a Function that takes lambdas.
type HigherOrder interface {
	// LambdaParameters gives the types of the count parameters of the lambda
	// args[index]. The arguments that are not lambdas, and earlier lambdas, are resolved.
	LambdaParameters(args []Expr, index, count int) ([]types.StructField, error)
}

// Lacking is a function of Spark's that we do not have. However it is called, it gives its Refusal.
type Lacking string

func (f Lacking) Name() string                   { return string(f) }
func (f Lacking) Class() FunctionClass           { return ScalarFunction }
func (f Lacking) Bind([]Expr) (Signature, error) { return Signature{}, f.Refusal() }

// Refusal names the function.
func (f Lacking) Refusal() error { return sqlerr.Unsupported("the function %s", string(f)) }

// UserDefined is a Function that a user made, and may have registered under the name of a built-in one.
type UserDefined interface {
	UserDefined()
}

// BuiltinName is the name by which a rule may recognise a function. It is empty for a user's own.
func BuiltinName(f Function) string {
	if _, own := f.(UserDefined); own {
		return ""
	}
	return f.Name()
}

// Aliased is a Function that may be another under a second name, as substr is substring.
type Aliased interface {
	Original() Function
}

// Speller is a Function whose calls do not name their column as name(a, b).
type Speller interface {
	Spell(args []string) string
}

// Signature describes one call of a function.
type Signature struct {
	// Params are the types that the analyzer casts the arguments to. A nil or
	// missing one leaves its argument as it is; a lambda's applies to its body.
	Params []types.DataType
	// Result is, for a generator, a struct of the columns that it gives.
	Result   types.DataType
	Nullable bool
	MayFail  bool
	// Volatile results can differ between calls with the same arguments.
	Volatile bool
	// Strict results are NULL whenever an argument is.
	Strict bool
	// State lists the columns of an aggregate's partial result.
	State []types.StructField
	// Frame is the frame that a window function requires, if it does.
	Frame *Frame
	// NeedsOrder window functions are refused without an ORDER BY.
	NeedsOrder bool
}

// Call is a resolved call of a scalar, generator or window function.
type Call struct {
	Function    Function
	Args        []Expr
	Signature   Signature
	IgnoreNulls bool
}

func (e *Call) Children() []Expr           { return e.Args }
func (e *Call) WithChildren(c []Expr) Expr { n := *e; n.Args = c; return &n }
func (e *Call) Type() types.DataType       { return e.Signature.Result }
func (e *Call) mayFail() bool              { return e.Signature.MayFail }

// Nullable follows the arguments of a strict call, which an outer join can make nullable later.
func (e *Call) Nullable() bool {
	return e.Signature.Nullable || e.Signature.Strict && anyNullable(e.Args...)
}

// AggregateCall is a resolved call of an aggregate function.
type AggregateCall struct {
	Function    Function
	Args        []Expr
	Signature   Signature
	Distinct    bool
	IgnoreNulls bool
	// Filter is the FILTER (WHERE …) condition, or nil.
	Filter Expr
}

func (e *AggregateCall) Children() []Expr {
	if e.Filter == nil {
		return e.Args
	}
	return append(slices.Clip(e.Args), e.Filter)
}

func (e *AggregateCall) WithChildren(c []Expr) Expr {
	n := *e
	n.Args = c[:len(e.Args)]
	if e.Filter != nil {
		n.Filter = c[len(e.Args)]
	}
	return &n
}

func (e *AggregateCall) Type() types.DataType { return e.Signature.Result }
func (e *AggregateCall) Nullable() bool       { return e.Signature.Nullable }

// Lambda is an argument of a higher-order function. Its type is its body's.
type Lambda struct {
	Params []*LambdaVariable
	Body   Expr
}

func (e *Lambda) Children() []Expr           { return []Expr{e.Body} }
func (e *Lambda) WithChildren(c []Expr) Expr { return &Lambda{Params: e.Params, Body: c[0]} }
func (e *Lambda) Type() types.DataType       { return e.Body.Type() }
func (e *Lambda) Nullable() bool             { return e.Body.Nullable() }

// LambdaVariable is a lambda's parameter. Until it is resolved it has only a name.
type LambdaVariable struct {
	Leaf
	ID        ID
	Name      string
	DataType  types.DataType
	CanBeNull bool
}

func (e *LambdaVariable) WithChildren([]Expr) Expr { return e }
func (e *LambdaVariable) Type() types.DataType     { return e.DataType }
func (e *LambdaVariable) Nullable() bool           { return e.CanBeNull }
