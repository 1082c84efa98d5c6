package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/timeformat"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// options are those of one call. Any other is refused.
type options struct {
	zone *time.Location
	// formats has the pattern of each datetime type. One that is missing is read as a cast does.
	formats       map[types.Kind]*timeformat.Format
	failFast      bool
	corruptColumn string
	keepNulls     bool
	// The rest are for CSV.
	separator, quote, escape, null string
}

func readOptions(function string, args []expr.Expr, zone *time.Location) (*options, error) {
	entries := map[string]string{}
	for _, arg := range args {
		literal, ok := define.Literal[types.MapValue](arg)
		if !ok || len(literal.Keys) > 0 && arg.Type().SimpleString() != "map<string,string>" {
			return nil, sqlerr.New("INVALID_OPTIONS", "The options of `%s` should be a constant map of strings to strings.", function)
		}
		for i, key := range literal.Keys {
			entries[key.(string)], _ = literal.Values[i].(string)
		}
	}
	given := format.ReadOptions(function, entries)
	o := &options{
		zone: zone, keepNulls: !given.Bool("ignoreNullFields", true),
		failFast:      given.Choice("mode", "PERMISSIVE", "PERMISSIVE", "FAILFAST") == "FAILFAST",
		corruptColumn: given.String("columnNameOfCorruptRecord", "_corrupt_record"),
	}
	o.readTimeOptions(given, strings.HasPrefix(function, "to_"))
	if strings.HasSuffix(function, "csv") {
		separator, _ := given.Lookup("sep", "delimiter")
		o.separator = strings.ReplaceAll(cmp.Or(separator, ","), `\t`, "\t")
		o.quote, o.escape, o.null = given.String("quote", `"`), given.String("escape", `\`), given.String("nullValue", "")
		if len(o.quote) != 1 || len(o.escape) != 1 {
			given.Reject("quote", "and escape must each be one ASCII character")
		}
	}
	return o, given.Finish()
}

func (o *options) readTimeOptions(given *format.Options, writing bool) {
	if name, found := given.Lookup("timeZone"); found {
		if o.zone, found = calendar.ParseZone(name); !found {
			given.Reject("timeZone", "names no time zone")
		}
	}
	compile := timeformat.CompileParser
	if writing {
		compile = timeformat.Compile
	}
	o.formats = map[types.Kind]*timeformat.Format{}
	for _, option := range []struct {
		kind           types.Kind
		name, standard string
	}{
		{types.Date, "dateFormat", "yyyy-MM-dd"},
		{types.Timestamp, "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"},
		{types.TimestampNTZ, "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSS"},
	} {
		if pattern, found := given.Lookup(option.name); found || writing {
			compiled, err := compile(cmp.Or(pattern, option.standard))
			if o.formats[option.kind] = compiled; err != nil {
				given.Fail(err)
			}
		}
	}
}

func (o *options) parseTime(s string, kind types.Kind) (int64, bool) {
	pattern := o.formats[kind]
	switch {
	case pattern == nil && kind == types.Date:
		return cast.ParseDate(s)
	case pattern == nil && kind == types.Timestamp:
		return cast.ParseTimestamp(s, o.zone)
	case pattern == nil:
		return cast.ParseTimestampNTZ(s)
	case kind == types.Timestamp:
		return pattern.Parse(s, o.zone)
	}
	local, zone, ok := pattern.ParseLocal(s)
	if kind == types.Date {
		return calendar.FloorDiv(local, types.MicrosPerDay), ok
	}
	return local, ok && zone == nil
}

// appendText writes a value that is not nested as a cast does, but a datetime by its pattern.
func (o *options) appendText(out []byte, v *column.Vector, row int) ([]byte, error) {
	switch kind := v.Type.Kind(); {
	case kind == types.Date:
		return o.formats[kind].Append(out, v.IntAt(row)*types.MicrosPerDay, time.UTC)
	case kind == types.Timestamp:
		return o.formats[kind].Append(out, v.IntAt(row), o.zone)
	case kind == types.TimestampNTZ:
		return o.formats[kind].Append(out, v.IntAt(row), time.UTC)
	case kind == str:
		return append(out, v.StringAt(row)...), nil
	case kind.IsIntegral():
		return strconv.AppendInt(out, v.IntAt(row), 10), nil
	}
	return append(out, types.Format(v.Value(row), v.Type, o.zone)...), nil
}

// malformed fails in the mode FAILFAST. Otherwise it puts the record in the field for corrupt ones, if t has that.
func (o *options) malformed(record string, t types.DataType, partial types.Value) (types.Value, error) {
	if o.failFast {
		return nil, sqlerr.New("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
			"The record %.200q does not fit the schema. The mode PERMISSIVE gives NULL for what does not.", record)
	}
	schema, ok := t.(*types.StructType)
	if !ok {
		return partial, nil
	}
	fields, ok := partial.([]types.Value)
	if !ok {
		fields = make([]types.Value, len(schema.Fields))
	}
	if at := o.corruptField(schema); at >= 0 {
		fields[at] = record
	}
	return fields, nil
}

func (o *options) corruptField(schema *types.StructType) int {
	return slices.IndexFunc(schema.Fields, func(field types.StructField) bool { return field.Name == o.corruptColumn && field.DataType == str })
}

// parseScalar reads a number or a datetime.
func (o *options) parseScalar(s string, t types.DataType) (types.Value, bool) {
	switch kind := t.Kind(); {
	case kind.IsIntegral():
		low, high := cast.IntegerRange(kind)
		number, err := strconv.ParseInt(s, 10, 64)
		return number, err == nil && number >= low && number <= high
	case kind == types.Decimal:
		number, err := decimal.Parse(strings.ReplaceAll(s, ",", ""), cast.ScaleOf(t))
		return number, err == nil && decimal.Fits(number, t.(types.DecimalType).Precision)
	case kind == types.Float:
		return cast.ParseFloat(s, 32)
	case kind == types.Double:
		return cast.ParseFloat(s, 64)
	case kind.IsDatetime():
		return o.parseTime(s, kind)
	}
	return nil, false
}

func refuseIntervals(function string, t types.DataType) error {
	if strings.HasPrefix(function, "from_") && slices.ContainsFunc(
		[]types.Kind{types.YearMonthInterval, types.DayTimeInterval, types.CalendarInterval},
		func(kind types.Kind) bool { return types.Contains(t, kind) }) {
		return sqlerr.Unsupported("intervals in %s", function)
	}
	return nil
}
