package encoder

import (
	"math"
	"reflect"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func encodeAtomic(t reflect.Type, to types.DataType, at Place) encode {
	switch to.Kind() {
	case types.Boolean:
		return encodeBools
	case types.String:
		return encodeStrings
	case types.Binary:
		return encodeBytes
	case types.Date:
		return encodeChecked(to, at, daysOf)
	case types.Timestamp:
		return encodeChecked(to, at, microsOf)
	case types.DayTimeInterval:
		return encodeChecked(to, at, func(d time.Duration) (int64, error) { return d.Microseconds(), nil })
	case types.CalendarInterval:
		return encodeChecked(to, at, func(i types.Interval) (types.Int128, error) { return i.Pack(), nil })
	case types.Decimal:
		if t == decimalType {
			return encodeChecked(to, at, func(d values.Decimal) (types.Int128, error) { return rescale(d, defaultDecimal) })
		}
		return encodeChecked(to, at, func(n uint64) (types.Int128, error) { return types.Int128{Lo: n}, nil })
	}
	return [...]func(types.DataType) encode{
		reflect.Int8: encodeNumbers[int8, int8], reflect.Int16: encodeNumbers[int16, int16], reflect.Int32: encodeNumbers[int32, int32],
		reflect.Int: encodeNumbers[int64, int64], reflect.Int64: encodeNumbers[int64, int64],
		reflect.Uint8: encodeNumbers[uint8, int16], reflect.Uint16: encodeNumbers[uint16, int32], reflect.Uint32: encodeNumbers[uint32, int64],
		reflect.Float32: encodeNumbers[float32, float32], reflect.Float64: encodeNumbers[float64, float64],
	}[t.Kind()](to)
}

func encodeNumbers[From number, To column.Integer | float32 | float64](to types.DataType) encode {
	return func(from source, s *column.Scratch) (*column.Vector, error) {
		numbers := column.Alloc[To](s, from.rows)
		for row := range numbers {
			numbers[row] = To(*(*From)(from.at(row)))
		}
		return column.Of(to, numbers, nil, s), nil
	}
}

func encodeChecked[From any, To int64 | types.Int128](to types.DataType, at Place, convert func(From) (To, error)) encode {
	return func(from source, s *column.Scratch) (_ *column.Vector, err error) {
		numbers := column.Alloc[To](s, from.rows)
		for row := range numbers {
			if numbers[row], err = convert(*(*From)(from.at(row))); err != nil {
				return nil, at.refusal(err)
			}
		}
		return column.Of(to, numbers, nil, s).Narrowed(s), nil
	}
}

func encodeBools(from source, s *column.Scratch) (*column.Vector, error) {
	bits := column.Test(from.rows, nil, s, func(row int) bool { return *(*bool)(from.at(row)) })
	return column.OfBools(bits, from.rows, nil, s), nil
}

func encodeStrings(from source, s *column.Scratch) (*column.Vector, error) {
	texts := s.Strings(from.rows)
	for row := range texts {
		texts[row] = *(*string)(from.at(row))
	}
	return column.OfStrings(types.String, texts, nil, s), nil
}

func encodeBytes(from source, s *column.Scratch) (*column.Vector, error) {
	texts := s.Strings(from.rows)
	for row := range texts {
		texts[row] = s.String(*(*[]byte)(from.at(row)))
	}
	return column.OfStrings(types.Binary, texts, from.present(s), s), nil
}

func daysOf(date values.Date) (int64, error) {
	days := calendar.Days(date.Year, int(date.Month), date.Day)
	if !calendar.IsDate(days) || dateOf(days) != date {
		return 0, sqlerr.New("DATETIME_FIELD_OUT_OF_BOUNDS", "There is no date %s. For a missing one, use a nil *Date.", date)
	}
	return days, nil
}

func microsOf(moment time.Time) (int64, error) {
	if seconds := moment.Unix(); max(seconds, -seconds) >= math.MaxInt64/types.MicrosPerSecond-secondsPerDay {
		return 0, outOfBounds(types.Timestamp, reflect.ValueOf(moment))
	}
	return moment.UnixMicro(), nil
}

// rescale rounds half up to the type's scale, as Spark does.
func rescale(d values.Decimal, t types.DecimalType) (types.Int128, error) {
	unscaled, ok := decimal.Rescale(values.Unscaled(d), d.Scale(), t.Scale, decimal.HalfUp)
	if !ok || !decimal.Fits(unscaled, t.Precision) {
		return unscaled, decimalOutOfRange(d, t)
	}
	return unscaled, nil
}

func decimalOutOfRange(value any, t types.DecimalType) error {
	return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION", "The value %v does not fit in the type %s.", value, t)
}
