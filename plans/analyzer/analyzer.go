// Package analyzer resolves names, types and functions, in one pass from the
// leaves of a plan to its root. It may import parser, logical, expr, types,
// conf and sqlerr.
//
// No two nodes of its output define the same column ID.
package analyzer

import (
	"strings"

	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// The limits on a query, however it was built.
const (
	// MaxDepth is the most expressions and plan nodes inside one another.
	MaxDepth = 20_000
	// MaxNodes is the most expressions and plan nodes, once views and CTEs are written out.
	MaxNodes = 2_000_000
	// MaxCopiedOperators is the most plan nodes that the repeated parts of a query come to.
	MaxCopiedOperators = 100_000
)

// Environment is what a plan's names refer to.
type Environment struct {
	Settings conf.Settings
	// Table gives the plan of a view, a table or format.`path`, and nil if there is none.
	Table func(name []string) (logical.Plan, error)
	// Function takes a name in lower case.
	Function func(name string) (expr.Function, bool)
	// FunctionNames and TableNames, if set, give the candidates for "did you mean".
	FunctionNames, TableNames func() []string
	// Evaluate gives the value of a resolved expression that reads no column.
	Evaluate func(expr.Expr) (types.Value, error)
}

// Analyze resolves plan. The result is a Frame, which can be part of another plan or be its Analyzed.
func Analyze(plan logical.Plan, env Environment) (analyzed logical.Plan, err error) {
	b := &binder{env: env, printer: expr.Printer{Zone: env.Settings.TimeZone}, origins: map[expr.Expr]sqlerr.Position{}}
	defer func() {
		if r := recover(); r != nil {
			failure, ok := r.(bailout)
			if !ok {
				panic(r)
			}
			err = b.at.Mark(failure.err)
		}
	}()
	if analyzed = b.plan(plan); !is[*logical.Frame](analyzed) {
		analyzed = analyzedFrame(0, analyzed)
	}
	return analyzed, nil
}

// binder reports the first error by panicking with a bailout, which Analyze recovers.
type binder struct {
	enclosing
	env     Environment
	printer expr.Printer
	// at is the innermost SQL token that is being resolved.
	at sqlerr.Position
	// origins says where references and calls were written, for the checks that follow their resolution.
	origins         map[expr.Expr]sqlerr.Position
	depth, nodes    int
	copiedOperators int
}

// enclosing is what the plans around a node declare for it.
type enclosing struct {
	outer      *correlation
	ctes       *cte
	windows    map[string]*expr.WindowCall
	parameters *logical.WithParameters
	// needsNewIDs is set where a plan that was analyzed before may be in the query for a second time.
	needsNewIDs bool
}

type bailout struct{ err error }

func (b *binder) restore(saved enclosing) { b.enclosing = saved }

func check(err error) {
	if err != nil {
		panic(bailout{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func fail(condition, format string, args ...any) { check(sqlerr.New(condition, format, args...)) }

// pointAt makes errors point at a token, and returns where they pointed before.
func (b *binder) pointAt(at sqlerr.Position) sqlerr.Position {
	before := b.at
	if at.Text != "" {
		b.at = at
	}
	return before
}

// failAt fails at the place where e was written.
func (b *binder) failAt(e expr.Expr, condition, format string, args ...any) {
	b.pointAt(b.origins[e])
	fail(condition, format, args...)
}

func (b *binder) remember(e expr.Expr) expr.Expr {
	if b.at.Text != "" {
		b.origins[e] = b.at
	}
	return e
}

// enter counts a node and a level of depth, which leave ends.
func (b *binder) enter() {
	if b.depth++; b.depth > MaxDepth {
		fail("LIMIT_EXCEEDED", "The query is nested more than %d levels deep.", MaxDepth)
	}
	if b.nodes++; b.nodes > MaxNodes {
		fail("LIMIT_EXCEEDED", "The query has more than %d nodes, once its views, CTEs and shared expressions are written out.", MaxNodes)
	}
}

func (b *binder) leave() { b.depth-- }

// renew copies a resolved plan under new column IDs, and counts its nodes towards the query's.
func (b *binder) renew(p logical.Plan) logical.Plan {
	return logical.Renew(p, func(operator bool) {
		b.enter()
		b.leave()
		if !operator {
			return
		}
		if b.copiedOperators++; b.copiedOperators > MaxCopiedOperators {
			fail("LIMIT_EXCEEDED", "The query has more than %d operators, once its views, CTEs and DataFrames are written out. "+
				"LocalCheckpoint cuts a plan that grows in a loop.", MaxCopiedOperators)
		}
	})
}

// key is what two names that mean the same have in common.
func (b *binder) key(name string) string {
	if b.env.Settings.CaseSensitive {
		return name
	}
	return strings.ToLower(name)
}

func (b *binder) sameName(x, y string) bool {
	return x == y || !b.env.Settings.CaseSensitive && strings.EqualFold(x, y)
}

func is[T any](node any) bool {
	_, ok := node.(T)
	return ok
}

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
