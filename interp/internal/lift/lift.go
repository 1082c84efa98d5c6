// Package lift turns a func's SSA into column expressions with Go's meaning.
// It may import abi, library, link, lower, reify, vm, engine/host and plans.
//
// It runs the func once on values that stand for all rows. Both ways of a branch
// are taken, and what they leave is joined by its condition. An operation that
// can panic adds a failure, and then goes on with a value that cannot.
package lift

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/engine/host"
	"gospark/interp/internal/link"
	"gospark/interp/internal/reify"
	"gospark/plans/expr"
)

// These keep lifting, and then planning, quick. Plans are trees, in which a value that is used twice counts twice.
const (
	maxSteps         = 200_000
	maxNodes         = 10_000
	maxFailureNodes  = 30_000
	maxTableElements = 10_000
)

// Session is what lifting needs of the interpreter, whose lock is held.
type Session struct {
	Types *reify.Types
	// Locate spells a position for a message.
	Locate func(token.Pos) string
}

type lifter struct {
	Session
	encoding host.Encoding

	// path is true for the rows that reach the instruction at position.
	path     expr.Expr
	position token.Pos
	memory   memory
	calls    []*ssa.Function

	lifting             host.Lifting
	steps, failureNodes int
	sizes               map[expr.Expr]int
}

// refusal is panicked with, and says why a func is not lifted.
type refusal string

func refuse(format string, args ...any) refusal { return refusal(fmt.Sprintf(format, args...)) }

func must[T any](result T, err error) T {
	if err != nil {
		panic(refusal(err.Error()))
	}
	return result
}

// Lift implements host.Closure's for a func of the type t.
func (s Session) Lift(f link.Func, t reflect.Type, parameters []expr.Expr, encoding host.Encoding) (_ host.Lifting, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			reason, ok := problem.(refusal)
			if !ok {
				panic(problem)
			}
			err = errors.New(string(reason))
		}
	}()
	l := &lifter{Session: s, encoding: encoding, path: truth(true), memory: memory{}, sizes: map[expr.Expr]int{}}
	ins, outs := typesOf(f, t)
	if len(parameters) != len(ins) {
		return host.Lifting{}, fmt.Errorf("it takes %d parameters, not %d", len(ins), len(parameters))
	}
	arguments := make([]value, len(ins))
	for i, e := range parameters {
		arguments[i] = &input{e: e, t: ins[i], present: truth(true), nullable: e.Nullable()}
	}
	for i, result := range l.invoke(l.functionOf(f), arguments, ins, outs) {
		if isError(outs[i]) {
			l.lifting.Results, l.lifting.Opaque = append(l.lifting.Results, not(l.isNil(result))), true
		} else {
			l.lifting.Results = append(l.lifting.Results, l.column(result, outs[i]))
		}
	}
	return l.lifting, nil
}

var errorType = types.Universe.Lookup("error").Type()

func isError(t types.Type) bool { return types.Identical(t, errorType) }

func typesOf(f link.Func, t reflect.Type) (parameters, results []types.Type) {
	if f.Code != nil {
		return typesOfValues(f.Code.SSA().Params), elementTypes(f.Code.SSA().Signature.Results())
	}
	for in := range t.Ins() {
		parameters = append(parameters, libraryType(in))
	}
	for out := range t.Outs() {
		results = append(results, libraryType(out))
	}
	return parameters, results
}

// libraryType knows the types that the library's liftable functions are declared with.
func libraryType(t reflect.Type) types.Type {
	if t.Kind() == reflect.Slice && t.Name() == "" {
		return types.NewSlice(libraryType(t.Elem()))
	}
	if name := types.Universe.Lookup(t.Name()); name != nil && t.PkgPath() == "" {
		return name.Type()
	}
	panic(refusal("its source is not known"))
}

func typesOfValues[V ssa.Value](values []V) []types.Type {
	all := make([]types.Type, len(values))
	for i, v := range values {
		all[i] = v.Type()
	}
	return all
}

func (l *lifter) real(t types.Type) reflect.Type { return l.Types.Real(t).Current() }

func (l *lifter) step() {
	if l.steps++; l.steps > maxSteps {
		panic(tooLarge)
	}
}

const tooLarge = refusal("it is too large")

// sized returns e, unless it has grown past what a plan should hold.
func (l *lifter) sized(e expr.Expr) expr.Expr {
	if l.size(e) > maxNodes {
		panic(tooLarge)
	}
	return e
}

func (l *lifter) size(e expr.Expr) int {
	total, known := l.sizes[e]
	if !known {
		total = 1
		for _, child := range e.Children() {
			total += l.size(child)
		}
		l.sizes[e] = total
	}
	return total
}

// panicIf records that the rows which get here panic where condition is true.
func (l *lifter) panicIf(condition expr.Expr, message string) {
	if isTruth(condition, false) || excludes(l.path, condition) {
		return
	}
	if place := l.Locate(l.position); place != "" {
		message += " at " + place
	}
	l.failIf(and(l.path, condition), "panic: "+message)
}

func (l *lifter) failIf(condition expr.Expr, message string) {
	failures := l.lifting.Failures
	if isTruth(condition, false) || slices.ContainsFunc(failures, func(known expr.Failure) bool { return expr.Equal(known.When, condition) }) {
		return
	}
	if l.failureNodes += l.size(condition); l.failureNodes > maxFailureNodes {
		panic(tooLarge)
	}
	l.lifting.Failures = append(failures, expr.Failure{When: condition, Message: message})
}
