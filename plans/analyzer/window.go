package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (s *scope) windowCall(e *expr.WindowCall) expr.Expr {
	function := parsed(e.Function)
	if alias, ok := function.(*expr.Alias); ok {
		function = alias.Child
	}
	call, ok := function.(*expr.FunctionCall)
	if !ok {
		fail("UNSUPPORTED_EXPR_FOR_WINDOW", "Expression %s not supported within a window function.", expr.Quote(function))
	}
	written := s.namedWindow(e)
	window := &expr.WindowCall{PartitionBy: mapped(written.PartitionBy, s.operand), OrderBy: mapped(written.OrderBy, s.sortOrder)}
	for _, key := range window.PartitionBy {
		if types.Contains(key.Type(), types.Map) {
			fail("EXPRESSION_TYPE_IS_NOT_ORDERABLE", "Cannot partition a window by %s, whose type is %q.", expr.Quote(key), types.SQLName(key.Type()))
		}
	}
	if frame := written.Frame; frame != nil {
		window.Frame = &expr.Frame{Range: frame.Range, Lower: s.bound(frame.Lower, frame.Range), Upper: s.bound(frame.Upper, frame.Range)}
		s.checkFrame(window)
	}
	return s.call(call, window)
}

// sortOrder resolves a key whose Child may itself be a sort order, as in OrderBy(Expr(…).Desc()).
func (s *scope) sortOrder(order *expr.SortOrder) *expr.SortOrder {
	if inner, ok := order.Child.(*expr.SortOrder); ok {
		return s.sortOrder(inner)
	}
	return s.resolve(order).(*expr.SortOrder)
}

// namedWindow follows a reference to the WINDOW clause.
func (b *binder) namedWindow(window *expr.WindowCall) *expr.WindowCall {
	for steps := 0; window.WindowName != ""; steps++ {
		name := window.WindowName
		if window = b.windows[strings.ToLower(name)]; window == nil || steps > len(b.windows) {
			fail("MISSING_WINDOW_SPECIFICATION", "Window specification is not defined in the WINDOW clause for `%s`.", name)
		}
	}
	return window
}

func (s *scope) bound(bound expr.Bound, isRange bool) expr.Bound {
	if bound.Offset == nil {
		return bound
	}
	offset := s.operand(bound.Offset)
	if !expr.Foldable(offset) || hasSpecial(offset) {
		fail("INVALID_SQL_SYNTAX.INVALID_WINDOW_FRAME_BOUND", "The frame bound %s must be a constant.", expr.Quote(offset))
	}
	value := s.evaluate(offset)
	count, isInteger := value.(int64)
	if value == nil || !isRange && !offset.Type().Kind().IsIntegral() {
		check(expr.MismatchIn("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", offset, "A frame's bound cannot be NULL, and that of ROWS must be an integer."))
	}
	if isInteger && count < 0 {
		// -1 PRECEDING is 1 FOLLOWING.
		bound.Kind, value = expr.Preceding+expr.Following-bound.Kind, -count
	}
	return expr.Bound{Kind: bound.Kind, Offset: expr.NewLiteral(value, offset.Type()), Signed: bound.Signed}
}

func (s *scope) checkFrame(window *expr.WindowCall) {
	frame := window.Frame
	refuse := func(subclass, why string) {
		fail("DATATYPE_MISMATCH."+subclass, "The window frame is invalid: %s.", why)
	}
	if frame.Lower.Kind == expr.UnboundedFollowing || frame.Upper.Kind == expr.UnboundedPreceding {
		refuse("SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "it cannot start at UNBOUNDED FOLLOWING or end at UNBOUNDED PRECEDING")
	}
	if lower, upper := frame.Lower.Offset, frame.Upper.Offset; lower != nil && upper != nil {
		signedOffset := func(bound expr.Bound) expr.Expr {
			if bound.Kind == expr.Preceding {
				return &expr.Negate{Child: bound.Offset}
			}
			return bound.Offset
		}
		if s.evaluate(s.resolve(expr.Operation(">", signedOffset(frame.Lower), signedOffset(frame.Upper)))) == true {
			refuse("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "its lower bound must be less than or equal to its upper bound")
		}
	}
	if !frame.Range {
		return
	}
	if len(window.OrderBy) == 0 && (frame.Lower.Kind != expr.UnboundedPreceding || frame.Upper.Kind != expr.UnboundedFollowing) {
		refuse("RANGE_FRAME_WITHOUT_ORDER", "a range frame needs ORDER BY")
	}
	for _, bound := range []*expr.Bound{&frame.Lower, &frame.Upper} {
		if bound.Offset == nil {
			continue
		}
		if len(window.OrderBy) > 1 {
			refuse("RANGE_FRAME_MULTI_ORDER", "a range frame with offsets needs exactly one ORDER BY key")
		}
		key := window.OrderBy[0].Type()
		offset, ok := rangeOffsetType(key, bound.Offset.Type())
		if !ok {
			refuse("RANGE_FRAME_INVALID_TYPE", fmt.Sprintf("an offset of the type %q does not go with a key of the type %q",
				types.SQLName(bound.Offset.Type()), types.SQLName(key)))
		}
		literal := bound.Offset
		bound.Offset = &expr.Literal{Value: s.evaluate(cast(literal, offset)), DataType: offset, Written: s.printer.Text(literal)}
	}
}

// rangeOffsetType gives the type in which an offset is added to a sort key.
func rangeOffsetType(key, offset types.DataType) (types.DataType, bool) {
	switch kind := offset.Kind(); {
	case key.Kind().IsNumeric():
		return key, kind.IsNumeric() || kind == types.String
	case key == types.Date && kind.IsIntegral():
		return types.Integer, true
	case key.Kind().IsDatetime():
		return offset, kind.IsInterval()
	}
	return offset, key.Kind().IsANSIInterval() && key.Kind() == offset.Kind()
}

// over puts a resolved function into a window, and gives the window a frame if it has none.
func (s *scope) over(function expr.Expr, signature expr.Signature, window expr.WindowCall) expr.Expr {
	window.Function = function
	if aggregate, ok := function.(*expr.AggregateCall); ok && aggregate.Distinct {
		fail("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "Distinct window functions are not supported: %s.", expr.Quote(function))
	}
	if signature.NeedsOrder && len(window.OrderBy) == 0 {
		fail("WINDOW_FUNCTION_FRAME_NOT_ORDERED", "Window function %s requires the window to be ordered: add ORDER BY.", expr.Quote(function))
	}
	switch required, given := signature.Frame, window.Frame; {
	case required != nil:
		if given != nil && (given.Range != required.Range || given.Lower.Kind != required.Lower.Kind || given.Upper.Kind != required.Upper.Kind) {
			fail("WINDOW_FUNCTION_AND_FRAME_MISMATCH", "The window function %s has a frame of its own, and cannot be given another.", expr.Quote(function))
		}
		window.Frame = required
	case given != nil:
	case len(window.OrderBy) > 0:
		window.Frame = &expr.Frame{Range: true, Upper: expr.Bound{Kind: expr.CurrentRow}}
	default:
		window.Frame = &expr.Frame{Upper: expr.Bound{Kind: expr.UnboundedFollowing}}
	}
	return &window
}

// windowExtraction moves the windows in a select list into Window nodes.
type windowExtraction struct {
	b *binder
	// inputs are the Aliases that compute the windows' arguments and keys.
	inputs []expr.Expr
	nodes  []*logical.Window
	count  int
}

func (b *binder) extractWindows(items []expr.Expr, child logical.Plan) ([]expr.Expr, logical.Plan) {
	x := &windowExtraction{b: b}
	items, found := expr.MapSlice(items, func(item expr.Expr) expr.Expr {
		if alias, ok := item.(*expr.Alias); ok {
			if window, ok := alias.Child.(*expr.WindowCall); ok {
				return x.add(window, alias.Name, alias.ID)
			}
		}
		return expr.Replace(item, func(node expr.Expr) expr.Expr {
			if window, ok := node.(*expr.WindowCall); ok {
				return x.add(window, fmt.Sprint("_we", x.count), expr.NewID())
			}
			return nil
		})
	})
	if found && x.inputs != nil {
		child = b.project(slices.Concat(expr.Exprs(child.Output()), x.inputs), child)
	}
	for _, node := range x.nodes {
		node.Child, child = child, node
	}
	return items, child
}

// input gives a column or a constant with the value of e.
func (x *windowExtraction) input(e expr.Expr) expr.Expr {
	if is[*expr.SortOrder](e) {
		return expr.MapChildren(e, x.input)
	}
	if expr.Contains[*expr.LambdaVariable](e) && !expr.Contains[*expr.Lambda](e) {
		fail("UNSUPPORTED_FEATURE", "Go-Spark does not support a window function over a lambda's parameter.")
	}
	if is[*expr.Attribute](e) || expr.Foldable(e) && !hasSpecial(e) {
		return e
	}
	i := slices.IndexFunc(x.inputs, func(input expr.Expr) bool { return expr.Equal(expr.Unalias(input), e) })
	if i < 0 {
		i, x.inputs = len(x.inputs), append(x.inputs, expr.NewAlias(e, fmt.Sprint("_w", len(x.inputs))))
	}
	return expr.ToAttribute(x.inputs[i])
}

func (x *windowExtraction) add(written *expr.WindowCall, name string, id expr.ID) expr.Expr {
	x.count++
	window := &expr.WindowCall{
		Function:    expr.MapChildren(written.Function, x.input),
		PartitionBy: mapped(written.PartitionBy, x.input),
		OrderBy:     expr.SortOrders(mapped(expr.Exprs(written.OrderBy), x.input)),
		Frame:       new(*written.Frame),
	}
	for _, bound := range []*expr.Bound{&window.Frame.Lower, &window.Frame.Upper} {
		if window.Frame.Range && bound.Offset != nil {
			bound.Key = x.b.movedKey(window.OrderBy[0], *bound)
		}
	}
	i := slices.IndexFunc(x.nodes, func(node *logical.Window) bool {
		other := expr.Unalias(node.Calls[0]).(*expr.WindowCall)
		return slices.EqualFunc(other.PartitionBy, window.PartitionBy, expr.Equal) &&
			slices.EqualFunc(expr.Exprs(other.OrderBy), expr.Exprs(window.OrderBy), expr.Equal)
	})
	if i < 0 {
		i, x.nodes = len(x.nodes), append(x.nodes, &logical.Window{})
	}
	alias := &expr.Alias{Child: window, Name: name, ID: id}
	x.nodes[i].Calls = append(x.nodes[i].Calls, alias)
	return expr.ToAttribute(alias)
}

// movedKey gives the value of the sort key at a range frame's bound.
func (b *binder) movedKey(order *expr.SortOrder, bound expr.Bound) expr.Expr {
	op := expr.Add
	if order.Descending != (bound.Kind == expr.Preceding) {
		op = expr.Subtract
	}
	return cast(unspelled(b.arithmetic(&expr.Arithmetic{Op: op, Left: order.Child, Right: bound.Offset})), order.Type())
}
