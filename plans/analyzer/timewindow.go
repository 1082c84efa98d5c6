package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// maxOverlap is the most sliding time windows that one row can be in.
const maxOverlap = 10_000

// timeWindow is window(time, duration, slide, start): a column that the input
// gains, with a row for each window that the time is in.
type timeWindow struct {
	args   []expr.Expr
	column *expr.Attribute
	time   expr.Expr
	// candidates are the windows that may hold the time, and keep says whether the one in column does.
	candidates []expr.Expr
	keep       expr.Expr
	// sessionEnd is set instead for session_window, whose sessions are kept apart by the other keys in grouped.
	sessionEnd expr.Expr
	grouped    groupBy
}

func (s *scope) timeWindowCall(call *expr.FunctionCall) expr.Expr {
	args := s.expandArguments(call.Args, false)
	check(expr.CheckArgCount("window", args, 2, 4))
	return s.timeWindowOf("window", args, s.slidingWindows)
}

// timeWindowOf gives the column of the scope's one time window, which complete finishes when it is first met.
func (s *scope) timeWindowOf(name string, args []expr.Expr, complete func(w *timeWindow)) expr.Expr {
	if s.timeWindow != nil {
		if name != s.timeWindow.column.Name || !slices.EqualFunc(args, s.timeWindow.args, expr.Equal) {
			fail("MULTIPLE_TIME_WINDOWS", "Multiple time windows in one select list or GROUP BY are not supported.")
		}
		return s.timeWindow.column
	}
	if len(s.inputs) != 1 || s.aggregated != nil {
		fail("UNSUPPORTED_EXPR_FOR_OPERATOR", "%s() can only be selected or grouped by.", name)
	}
	timeType, ok := types.ImplicitCast(args[0].Type(), types.Timestamp, types.TimestampNTZ)
	if !ok {
		check(expr.UnexpectedInput(name, args, 0, "TIMESTAMP"))
	}
	s.refuseSpecial(args[0], name+"()")
	w := &timeWindow{args: args, time: cast(args[0], timeType)}
	complete(w)
	s.timeWindow = w
	return w.column
}

func (s *scope) span(start, end expr.Expr) expr.Expr {
	return s.makeStruct([]*expr.Alias{{Name: "start", Child: start}, {Name: "end", Child: end}})
}

func (s *scope) slidingWindows(w *timeWindow) {
	duration, slide, start := s.windowSpans(w.args)
	timeType := w.time.Type()
	micros := s.toMicros(w.time)
	offset := s.apply("pmod", s.apply("-", micros, long(start)), long(slide))
	for back := int64(0); back < duration; back += slide {
		from := s.apply("-", s.apply("-", micros, offset), long(back))
		w.candidates = append(w.candidates, s.span(s.fromMicros(from, timeType), s.fromMicros(s.apply("+", from, long(duration)), timeType)))
	}
	w.column = expr.NewAttribute("window", types.AsNullable(w.candidates[0].Type()), len(w.candidates) > 1)
	w.candidates = castAll(w.candidates, w.column.DataType)
	if duration%slide != 0 {
		w.keep = s.apply("<", w.time, &expr.GetField{Child: w.column, Ordinal: 1})
	}
}

// windowSpans gives the arguments after the time, in microseconds.
func (s *scope) windowSpans(args []expr.Expr) (duration, slide, start int64) {
	spans := mapped(args[1:], func(arg expr.Expr) int64 {
		var value types.Value
		if expr.Foldable(arg) {
			value = s.evaluate(arg)
		}
		if micros, ok := value.(int64); ok && (arg.Type().Kind() == types.DayTimeInterval || arg.Type().Kind().IsIntegral()) {
			return micros
		}
		text, _ := value.(string)
		interval, _, err := types.ParseInterval(text)
		if err != nil || interval.Months != 0 {
			fail("CANNOT_PARSE_INTERVAL", "Unable to parse %s as a duration in weeks or smaller units, such as '10 minutes'.", expr.Quote(arg))
		}
		return int64(interval.Days)*types.MicrosPerDay + interval.Microseconds
	})
	spans = append(spans, []int64{spans[0], 0}[len(spans)-1:]...)
	duration, slide, start = spans[0], spans[1], spans[2]
	switch {
	case duration <= 0 || slide <= 0:
		check(expr.Mismatch("VALUE_OUT_OF_RANGE", "window", args, "The duration and the slide must be positive."))
	case slide > duration || max(start, -start) >= slide:
		check(expr.Mismatch("PARAMETER_CONSTRAINT_VIOLATION", "window", args, "The slide must not pass the duration, and the start must be less than the slide."))
	case duration/slide > maxOverlap:
		fail("LIMIT_EXCEEDED", "A row would be in more than %d time windows.", maxOverlap)
	}
	return duration, slide, start
}

func microsecond() expr.Expr {
	return expr.NewLiteral(int64(1), types.IntervalType{Start: types.Day, End: types.Second})
}

func (s *scope) toMicros(time expr.Expr) expr.Expr {
	if time.Type() == types.Timestamp {
		return s.apply("unix_micros", time)
	}
	return s.apply("div", s.apply("-", time, expr.NewLiteral(int64(0), types.TimestampNTZ)), microsecond())
}

func (s *scope) fromMicros(micros expr.Expr, t types.DataType) expr.Expr {
	if t == types.Timestamp {
		return s.apply("timestamp_micros", micros)
	}
	return s.apply("+", expr.NewLiteral(int64(0), t), s.apply("*", microsecond(), micros))
}

func (w *timeWindow) over(input logical.Plan) logical.Plan {
	input = &logical.Filter{Condition: &expr.IsNull{Child: w.time, Negated: true}, Child: input}
	if len(w.candidates) == 1 {
		return appendColumns(input, &expr.Alias{Child: w.candidates[0], Name: w.column.Name, ID: w.column.ID})
	}
	columns := input.Output()
	expand := &logical.Expand{Attributes: append(slices.Clip(columns), w.column), Child: input}
	for _, candidate := range w.candidates {
		expand.Projections = append(expand.Projections, append(expr.Exprs(columns), candidate))
	}
	if w.keep == nil {
		return expand
	}
	return &logical.Filter{Condition: w.keep, Child: expand}
}
