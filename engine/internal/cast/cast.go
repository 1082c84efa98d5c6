// Package cast converts vectors and text from one type to another as Spark's
// ANSI casts do. It may import column, decimal, calendar, simd and plans.
package cast

import (
	"errors"
	"math"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Options says how to cast.
type Options struct {
	Zone *time.Location
	// Try gives NULL for a value that cannot be cast.
	Try bool
}

// Vector casts v to a type that types.CanCast accepts.
func Vector(v *column.Vector, to types.DataType, options Options, s *column.Scratch) (*column.Vector, error) {
	from := v.Type
	switch {
	case from == types.Null:
		return column.Nulls(to, v.Len, s), nil
	case Relabels(from, to):
		return v.WithType(to, s), nil
	case to.Kind().IsNested():
		return nested(v, to, options, s)
	case !types.CanCast(from, to):
		return nil, sqlerr.Unsupported("a cast from %s to %s", types.SQLName(from), types.SQLName(to))
	}
	result, failed := conversion{v: v, to: to, zone: options.Zone, s: s}.run()
	if failed >= 0 && !options.Try {
		return nil, failure(v.Value(failed), from, to, options.Zone)
	}
	return result, nil
}

// Relabels reports whether a cast changes only the type's name, and so costs nothing.
func Relabels(from, to types.DataType) bool {
	switch source, target := from.Kind(), to.Kind(); {
	case from == to, source == types.Float && target == types.Double:
		return true
	case source == types.String || source == types.Binary:
		return target == types.String || target == types.Binary
	case isExact(source) && isExact(target):
		return types.CastNeverFails(from, to) && ScaleOf(from) == ScaleOf(to)
	}
	return false
}

func isExact(kind types.Kind) bool { return kind.IsIntegral() || kind == types.Decimal }

// ScaleOf returns the scale of a decimal type, and zero for any other.
func ScaleOf(t types.DataType) int {
	d, _ := t.(types.DecimalType)
	return d.Scale
}

// IntegerRange returns the least and greatest value of a kind that is held as an integer.
func IntegerRange(kind types.Kind) (low, high int64) {
	switch kind {
	case types.Byte:
		return math.MinInt8, math.MaxInt8
	case types.Short:
		return math.MinInt16, math.MaxInt16
	case types.Integer, types.Date, types.YearMonthInterval:
		return math.MinInt32, math.MaxInt32
	}
	return math.MinInt64, math.MaxInt64
}

// Limits is IntegerRange for any such type: for a decimal, the unscaled values that fit both it and an int64.
func Limits(t types.DataType) (low, high int64) {
	if d, ok := t.(types.DecimalType); ok && d.Precision <= decimal.MaxInt64Digits {
		high = int64(decimal.Pow10(d.Precision).Lo) - 1
		return -high, high
	}
	return IntegerRange(t.Kind())
}

func narrow(value types.Int128, kind types.Kind) (int64, bool) {
	low, high := IntegerRange(kind)
	return int64(value.Lo), value.IsInt64() && int64(value.Lo) >= low && int64(value.Lo) <= high
}

func nested(v *column.Vector, to types.DataType, options Options, s *column.Scratch) (*column.Vector, error) {
	isList := v.Class() == column.Lists
	if v = v.Flatten(s); isList {
		v = v.Packed(s)
	}
	result := s.Vector(v)
	result.Type, result.Children = to, s.Vectors(len(v.Children))
	for i, childType := range types.Children(to) {
		child := v.Children[i]
		if !isList {
			child = v.Field(i, s)
		}
		var err error
		if result.Children[i], err = Vector(child, childType, options, s); err != nil {
			return nil, err
		}
	}
	if to.Kind() == types.Map && result.Children[0].Valid != nil {
		// A map cannot have the NULL key that try_cast made.
		keyed := s.Bitmap(v.Len, true)
		for element, row := range v.Parents(s) {
			if result.Children[0].IsNull(element) {
				keyed.Clear(int(row))
			}
		}
		return result.WithValid(keyed, s), nil
	}
	return result, nil
}

// failure says why value has no value of the type to.
func failure(value types.Value, from, to types.DataType, zone *time.Location) error {
	text, isText := value.(string)
	number, isFloat := value.(float64)
	malformed := isText || isFloat && to == types.Timestamp && (math.IsNaN(number) || math.IsInf(number, 0))
	switch to := to.(type) {
	case types.IntervalType:
		if isText {
			_, err := ParseInterval(text, to)
			return err
		}
	case types.DecimalType:
		_, err := decimal.Parse(trim(text), 0)
		if errors.Is(err, decimal.ErrRange) {
			return sqlerr.New("NUMERIC_OUT_OF_SUPPORTED_RANGE",
				"The value %s cannot be interpreted as a numeric since it has more than 38 digits.", text)
		}
		if !isText || err == nil {
			return decimal.OutOfRange(types.Format(value, from, zone), to)
		}
	}
	shown := expr.Printer{Zone: zone}.Text(expr.NewLiteral(value, from))
	if isText {
		shown = "'" + text + "'"
	}
	if malformed {
		return sqlerr.New("CAST_INVALID_INPUT", "The value %s of the type %q cannot be cast to %q because it is malformed. "+
			"Correct the value, or use `try_cast` to get NULL instead.", shown, types.SQLName(from), types.SQLName(to))
	}
	return sqlerr.New("CAST_OVERFLOW", "The value %s of the type %q cannot be cast to %q due to an overflow. "+
		"Use `try_cast` to get NULL instead.", shown, types.SQLName(from), types.SQLName(to))
}
