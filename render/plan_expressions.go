package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gospark/plans/estimate"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// planPrinter writes plans and their expressions in the words of Spark's plans.
type planPrinter struct {
	expr.Printer
	wholeStage bool
	// estimator and metrics, if set, add figures to logical and physical operators.
	estimator *estimate.Estimator
	metrics   map[physical.Plan]OperatorMetrics
	// planIDs numbers exchanges, so that a ReusedExchange can name its own.
	planIDs map[physical.Plan]int
}

func newPlanPrinter(zone *time.Location) *planPrinter {
	p := &planPrinter{planIDs: map[physical.Plan]int{}}
	p.Printer = expr.Printer{Zone: cmp.Or(zone, time.UTC), Override: p.override}
	return p
}

// Expression writes e as plans do, with the IDs of its columns.
func Expression(e expr.Expr) string { return newPlanPrinter(nil).Text(e) }

func (p *planPrinter) list(es []expr.Expr) string { return bracketed(p.Texts(es)) }

func (p *planPrinter) columns(columns []*expr.Attribute) string { return p.list(expr.Exprs(columns)) }

func (p *planPrinter) joined(es []expr.Expr) string { return abridged(p.Texts(es), ", ") }

// optional writes nothing for a nil e.
func (p *planPrinter) optional(e expr.Expr) string {
	if e == nil {
		return ""
	}
	return p.Text(e)
}

var planTextEscapes = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func columnLabel(name string, id expr.ID, t types.DataType) string {
	label := fmt.Sprintf("%s#%d", planTextEscapes.Replace(name), id)
	if t == types.Long {
		return label + "L"
	}
	return label
}

func (p *planPrinter) override(e expr.Expr) (string, bool) {
	switch e := e.(type) {
	case *expr.Attribute:
		return columnLabel(e.Name, e.ID, e.DataType), true
	case *expr.LambdaVariable:
		if e.ID == 0 {
			return "lambda '" + e.Name, true
		}
		return "lambda " + columnLabel(e.Name, e.ID, e.DataType), true
	case *expr.Alias:
		if e.ID == 0 || expr.Any(e, isUnresolvedExpression) {
			return p.Text(e.Child) + " AS " + planTextEscapes.Replace(e.Name), true
		}
		return p.Text(e.Child) + " AS " + columnLabel(e.Name, e.ID, e.Type()), true
	case *expr.Spelled:
		return p.Text(e.Child), true
	case *expr.Literal:
		if e.Value == nil {
			return "null", true
		} else if e.DataType == types.Binary {
			return fmt.Sprintf("0x%X", e.Value), true
		}
		return planTextEscapes.Replace(types.Format(e.Value, e.DataType, p.Zone)), true
	case *expr.Cast:
		if e.Try {
			return "try_cast(" + p.Text(e.Child) + " as " + e.To.SimpleString() + ")", true
		}
		return "cast(" + p.Text(e.Child) + " as " + e.To.SimpleString() + ")", true
	case *expr.Arithmetic:
		if e.Try {
			return "try(" + p.Text(e.Left) + " " + e.Op.String() + " " + p.Text(e.Right) + ")", true
		}
	case *expr.Negate:
		return "-" + p.Text(e.Child), true
	case *expr.Not:
		return "NOT " + p.Text(e.Child), true
	case *expr.IsNull:
		if e.Negated {
			return "isnotnull(" + p.Text(e.Child) + ")", true
		}
		return "isnull(" + p.Text(e.Child) + ")", true
	case *expr.In:
		return p.Text(e.Value) + " IN (" + abridged(p.Texts(e.List), ",") + ")", true
	case *expr.Raise:
		return "raise_error(" + e.Condition + ")", true
	case *expr.UnresolvedAttribute:
		return "'" + strings.Join(e.Parts, "."), true
	case *expr.FunctionCall:
		return "'" + p.call(e.Name, e.Args, e.Distinct, e.Filter), true
	case *expr.AggregateCall:
		return p.call(e.Function.Name(), e.Args, e.Distinct, e.Filter), true
	case *expr.WindowCall:
		return p.window(e), true
	case *expr.Subquery:
		return p.subquery(e), true
	}
	return "", false
}

func isUnresolvedExpression(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Arithmetic:
		return e.Result == nil
	case *expr.Subquery:
		return e.ID == 0
	case *expr.UnresolvedAttribute, *expr.FunctionCall, *expr.SQLText, *expr.Star, *expr.Located:
		return true
	}
	return false
}

func (p *planPrinter) call(name string, args []expr.Expr, distinct bool, filter expr.Expr) string {
	if name += "("; distinct {
		name += "distinct "
	}
	if name += p.joined(args) + ")"; filter != nil {
		name += " FILTER (WHERE " + p.Text(filter) + ")"
	}
	return name
}

func (p *planPrinter) window(e *expr.WindowCall) string {
	if e.WindowName != "" {
		return p.optional(e.Function) + " OVER " + e.WindowName
	}
	frame := "unspecifiedframe$()"
	if e.Frame != nil {
		unit := "RowFrame"
		if e.Frame.Range {
			unit = "RangeFrame"
		}
		frame = "specifiedwindowframe(" + unit + ", " + p.bound(e.Frame.Lower) + ", " + p.bound(e.Frame.Upper) + ")"
	}
	parts := append(append(p.Texts(e.PartitionBy), p.Texts(expr.Exprs(e.OrderBy))...), frame)
	return p.optional(e.Function) + " windowspecdefinition(" + strings.Join(parts, ", ") + ")"
}

func (p *planPrinter) bound(bound expr.Bound) string {
	return [...]string{"unboundedpreceding$()", "-", "currentrow$()", "", "unboundedfollowing$()"}[bound.Kind] + p.optional(bound.Offset)
}

func (p *planPrinter) subquery(e *expr.Subquery) string {
	name := [...]string{"scalar-subquery", "exists", "list"}[e.Kind]
	if e.ID != 0 {
		name += fmt.Sprintf("#%d", e.ID)
	}
	if _, planned := e.Plan.(physical.Plan); planned {
		return "Subquery " + name
	}
	if name += " " + p.list(e.Outer); e.Kind == expr.InSubquery {
		values := p.joined(e.Values)
		if len(e.Values) > 1 {
			values = "(" + values + ")"
		}
		return values + " IN (" + name + ")"
	}
	return name
}
