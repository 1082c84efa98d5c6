// Package golang holds the functions that lifted Go funcs are made of: Go's
// operators where they differ from SQL's, and part of its library. SQL cannot
// call them. It may import define, text, eval, column and plans.
package golang

import (
	"maps"
	"strings"
	"sync"

	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
)

var byName = sync.OnceValue(func() map[string]expr.Function {
	bodies := operators()
	for _, more := range []map[string]define.Body{containers(), stringsPackage(), strconvPackage(), mathPackage()} {
		maps.Copy(bodies, more)
	}
	functions := make(map[string]expr.Function, len(bodies))
	for name, body := range bodies {
		functions[name] = define.Takes(define.Any).Repeated().Gives(nil, body).Spelled(spell).Named(name)
	}
	return functions
})

// maxTableText is how much of a captured slice or map a plan shows.
const maxTableText = 60

func spell(name string, args []string) string {
	for i, arg := range args {
		if strings.HasPrefix(arg, "[") && len(arg) > maxTableText {
			args[i] = strings.ToValidUTF8(arg[:maxTableText], "") + "…]"
		}
	}
	return define.CallText(name, args)
}

// Lookup finds a scalar function by the name that package expr or Go's library gives it.
// Its calls are not bound: the caller knows their types.
func Lookup(name string) (expr.Function, bool) {
	if eval.IsGoArithmetic(name) {
		return arithmetic(name), true
	}
	function, ok := byName()[name]
	return function, ok
}

// arithmetic is an operator that package eval runs by itself.
type arithmetic string

func (f arithmetic) Name() string              { return string(f) }
func (f arithmetic) Class() expr.FunctionClass { return expr.ScalarFunction }

func (f arithmetic) Bind(args []expr.Expr) (expr.Signature, error) {
	return expr.Signature{Result: args[0].Type(), Strict: true}, nil
}
