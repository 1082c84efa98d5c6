package connect

import (
	"strings"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

type platform struct{}

// Register implements backend.Backend.
func (s *Session) Register(function expr.Function) {
	s.registered.Store(strings.ToLower(function.Name()), function)
}

func (t *translator) defineMentioned() {}

func (t *translator) goStep(logical.Plan) *pb.Relation { return nil }

func (t *translator) goCall(e *expr.FunctionCall) *pb.Expression {
	if e.Function != nil && e.Name != "product" {
		t.fail(sqlerr.Unsupported("Go funcs on a cluster"))
	}
	return nil
}
