package logical

import (
	"fmt"
	"hash/fnv"
	"io"

	"gospark/plans/expr"
)

// ResultHash is equal for resolved plans that have the SameResult. It reads their shape, operators and constants.
func ResultHash(p Plan) int32 {
	hash := fnv.New32a()
	hashPlan(hash, p)
	return int32(hash.Sum32())
}

func hashPlan(w io.Writer, p Plan) {
	p = unmarked(p)
	describe(w, "%T(", p)
	if r, ok := p.(*Range); ok {
		describe(w, "%d %d %d", r.Start, r.End, r.Step)
	}
	for _, child := range p.Children() {
		hashPlan(w, child)
	}
	for _, e := range p.Expressions() {
		hashExpression(w, e)
	}
	describe(w, ")")
}

func hashExpression(w io.Writer, e expr.Expr) {
	switch e := e.(type) {
	case *expr.Alias:
	case *expr.Literal:
		describe(w, "%s ", expr.SQL(e))
	case *expr.Comparison:
		describe(w, "compare %v ", e.Op)
	case *expr.Arithmetic:
		describe(w, "compute %v ", e.Op)
	default:
		describe(w, "%T ", e)
	}
	for _, child := range e.Children() {
		hashExpression(w, child)
	}
}

// describe writes to a hash, which cannot fail.
func describe(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
