package datetime

import (
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/timeformat"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func conversions() []define.Definition {
	standard := define.Text("yyyy-MM-dd HH:mm:ss")
	return []define.Definition{
		define.New("date_format", "timestamp, 'format", "writes a date or a timestamp by a datetime pattern, such as 'd MMM yyyy'.",
			define.Takes(timestamp, str).Gives(str, formatting(1))),
		define.New("from_unixtime", "seconds, 'format?", "writes a count of seconds since 1970 as a time in the session's zone.",
			define.Takes(long, str).Gives(str, formatting(types.MicrosPerSecond)).Defaults(standard).Nullable()),
		define.New("unix_timestamp", "time?, 'format?", "counts the seconds since 1970 to a timestamp, a date or parsed text; by default, to now.",
			epochSeconds().Defaults(expr.CallNamed("current_timestamp"), standard)),
		define.New("to_unix_timestamp", "time, format?", "is unix_timestamp, whose first argument it requires.", epochSeconds().Defaults(standard)),
		define.New("to_date", "str, 'format?", "parses a date, by a datetime pattern or else as a cast does.", parsing(date, false)),
		define.New("try_to_date", "str, 'format?", "is to_date, but gives NULL for text that it cannot parse.", parsing(date, true)),
		define.New("to_timestamp", "str, 'format?", "parses a timestamp, by a datetime pattern or else as a cast does.", parsing(timestamp, false)),
		define.New("to_timestamp_ltz", "str, format?", "is to_timestamp.", parsing(timestamp, false)),
		define.New("to_timestamp_ntz", "str, format?", "parses a timestamp without a time zone.", parsing(ntz, false)),
		define.New("try_to_timestamp", "str, format?", "is to_timestamp, but gives NULL for text that it cannot parse.", parsing(timestamp, true)),
	}
}

func formatting(unit int64) define.Body {
	return zoned(func(zone *time.Location) define.Body {
		compile := define.Memo(timeformat.Compile)
		return define.Append2(func(out []byte, count int64, pattern string) ([]byte, error) {
			format, err := compile(pattern)
			if err != nil {
				return nil, err
			}
			return format.Append(out, count*unit, zone)
		})
	})
}

// parser is the body that reads text by a pattern, and gives what finish makes of the instant.
func parser(finish func(micros int64, zone *time.Location) int64) define.Body {
	return define.Prepare(func(call *expr.Call, env *eval.Env) (define.Body, error) {
		compile := define.Memo(timeformat.CompileParser)
		return define.Try2(func(text, pattern string) (int64, error) {
			format, err := compile(pattern)
			if err != nil {
				return 0, err
			}
			local, zone, ok := format.ParseLocal(text)
			switch {
			case !ok:
				return 0, sqlerr.New("CANNOT_PARSE_TIMESTAMP",
					"Text '%.200s' could not be parsed with the pattern '%s'. Use `try_to_timestamp` or `try_to_date` to get NULL instead.", text, pattern)
			case call.Type() == ntz:
				return local, nil
			case zone == nil:
				zone = env.TimeZone
			}
			return finish(calendar.FromLocal(local, zone), env.TimeZone), nil
		}), nil
	})
}

func epochSeconds() *define.Function {
	seconds := func(micros int64) int64 { return micros / types.MicrosPerSecond }
	return define.Takes(define.Exactly(str), str).Gives(long, parser(func(micros int64, _ *time.Location) int64 { return seconds(micros) })).
		Or(define.Takes(define.Exactly(timestamp, ntz, date), str).Gives(long, define.Map1(seconds))).
		Check(func(_ string, _ []expr.Expr, signature *expr.Signature) error {
			if signature.Params[0] == date {
				signature.Params[0] = timestamp
			}
			return nil
		})
}

// parsing is a cast, unless it is given text and a pattern.
func parsing(to types.Kind, try bool) *define.Function {
	body := parser(func(micros int64, zone *time.Location) int64 {
		if to == date {
			micros, _ = split(micros, zone)
		}
		return micros
	})
	if try {
		body = define.OrNull(body)
	}
	f := define.Takes(str, str).Gives(to, body).Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
		if err := expr.CheckArgCount(name, args, 1, 2); err != nil {
			return nil, err
		}
		value, from := args[0], args[0].Type().Kind()
		if len(args) == 2 && !from.IsDatetime() {
			return nil, nil
		}
		if !from.IsDatetime() && !from.IsNested() && (to != timestamp || !from.IsNumeric()) {
			value = &expr.Cast{Child: value, To: str, Implicit: true}
		}
		return &expr.Cast{Child: value, To: to, Try: try}, nil
	})
	if try {
		return f.Nullable()
	}
	return f
}
