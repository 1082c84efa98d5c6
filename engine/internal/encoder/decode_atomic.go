package encoder

import (
	"math"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// atomic follows Spark's rules for casting up, and gives nil where they refuse. to is the column type of t.
func (d decoders) atomic(from, to types.DataType, t reflect.Type, at Place) decode {
	source, target := from.Kind(), to.Kind()
	switch {
	case isUnsigned(t):
		return decodeUnsigned(from, t, at)
	case source.IsIntegral() && target >= source && target <= types.Double:
		return [...]decode{
			types.Byte: decodeIntegers[int8], types.Short: decodeIntegers[int16], types.Integer: decodeIntegers[int32],
			types.Long: decodeIntegers[int64], types.Float: decodeIntegers[float32], types.Double: decodeIntegers[float64],
		}[target]
	case source.IsFloating() && target == types.Double:
		return decodeFloats[float64]
	case source == types.Float && target == source:
		return decodeFloats[float32]
	case source == types.Boolean && target == source:
		return decodeBools
	case source == types.Binary && target == source:
		return decodeBytes
	case source == types.String && target == source:
		return new(dictionaries).decodeStrings
	case !source.IsNested() && target == types.String:
		return func(v *column.Vector, to slots, _ *column.Scratch) error {
			for row := range v.Len {
				*(*string)(to.at(row)) = types.Format(v.Value(row), from, d.zone)
			}
			return nil
		}
	case (source == types.Decimal || source.IsIntegral()) && target == types.Decimal:
		scale := types.AsDecimal(from).Scale
		return converting((*column.Vector).Int128s, func(unscaled types.Int128) values.Decimal { return values.NewDecimal(unscaled, scale) })
	}
	return d.temporal(source, target, at)
}

func isUnsigned(t reflect.Type) bool { return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uint64 }

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func storeNumbers[To, From number](to slots, numbers []From) {
	for row, value := range numbers {
		*(*To)(to.at(row)) = To(value)
	}
}

func decodeIntegers[T number](v *column.Vector, to slots, s *column.Scratch) error {
	storeNumbers[T](to, v.Int64s(s))
	return nil
}

func decodeFloats[T number](v *column.Vector, to slots, s *column.Scratch) error {
	storeNumbers[T](to, v.Float64s(s))
	return nil
}

func decodeBools(v *column.Vector, to slots, s *column.Scratch) error {
	bits := v.Bools(s)
	for row := range v.Len {
		*(*bool)(to.at(row)) = bits.Get(row)
	}
	return nil
}

func totalLength(texts []string) (length int) {
	for _, text := range texts {
		length += len(text)
	}
	return length
}

// dictionaries holds copies of the last few dictionaries of one column, which several tasks may be reading.
type dictionaries [4]atomic.Pointer[dictionary]

type dictionary struct {
	id    uint64
	texts []string
}

// of gives the copy of v's dictionary, or nil if there is none and v has too few rows to be worth one.
func (d *dictionaries) of(v *column.Vector, s *column.Scratch) []string {
	id := v.Base.ID
	slot := &d[id%uint64(len(d))]
	if known := slot.Load(); id != 0 && known != nil && known.id == id {
		return known.texts
	} else if v.Base.Len > v.Len {
		return nil
	}
	texts := make([]string, v.Base.Len)
	if cloneStrings(slotsOf(reflect.ValueOf(texts)), v.Base.Strings(s)); id != 0 {
		slot.Store(&dictionary{id, texts})
	}
	return texts
}

// decodeStrings copies the text once: rows share the values of their dictionary.
func (d *dictionaries) decodeStrings(v *column.Vector, to slots, s *column.Scratch) error {
	var distinct []string
	if v.Base != nil {
		distinct = d.of(v, s)
	}
	if distinct == nil {
		cloneStrings(to, v.Strings(s))
		return nil
	}
	for row, code := range v.Codes(s) {
		*(*string)(to.at(row)) = distinct[code]
	}
	return nil
}

func cloneStrings(to slots, texts []string) {
	joined := strings.Builder{}
	joined.Grow(totalLength(texts))
	for _, text := range texts {
		joined.WriteString(text)
	}
	rest := joined.String()
	for row, text := range texts {
		*(*string)(to.at(row)), rest = rest[:len(text)], rest[len(text):]
	}
}

func decodeBytes(v *column.Vector, to slots, s *column.Scratch) error {
	texts := v.Strings(s)
	rest := make([]byte, totalLength(texts))
	for row, text := range texts {
		length := copy(rest, text)
		*(*[]byte)(to.at(row)), rest = rest[:length:length], rest[length:]
	}
	return nil
}

func converting[From, To any](read func(*column.Vector, *column.Scratch) []From, convert func(From) To) decode {
	return func(v *column.Vector, to slots, s *column.Scratch) error {
		for row, value := range read(v, s) {
			*(*To)(to.at(row)) = convert(value)
		}
		return nil
	}
}

func (d decoders) temporal(source, target types.Kind, at Place) decode {
	int64s := (*column.Vector).Int64s
	switch {
	case source == types.Date && target == source:
		return converting(int64s, dateOf)
	case source.IsDatetime() && target == types.Timestamp:
		return converting(int64s, func(value int64) time.Time { return d.timeOf(value, source) })
	case source == types.DayTimeInterval && target == source:
		return decodeDurations(at)
	case source == types.YearMonthInterval && target == types.CalendarInterval:
		return converting(int64s, func(months int64) types.Interval { return types.Interval{Months: int32(months)} })
	case source == types.CalendarInterval && target == source:
		return converting((*column.Vector).Int128s, types.UnpackInterval)
	}
	return nil
}

// decodeUnsigned checks each value, since no column type is unsigned.
func decodeUnsigned(from types.DataType, t reflect.Type, at Place) decode {
	if decimal, ok := from.(types.DecimalType); !from.Kind().IsIntegral() && (!ok || decimal.Scale > 0) {
		return nil
	}
	store := [...]func(slots, []uint64){1: storeNumbers[uint8, uint64], 2: storeNumbers[uint16, uint64], 4: storeNumbers[uint32, uint64], 8: storeNumbers[uint64, uint64]}[t.Size()]
	greatest := uint64(math.MaxUint64) >> (64 - t.Bits())
	return func(v *column.Vector, to slots, s *column.Scratch) error {
		numbers := column.Alloc[uint64](s, v.Len)
		for row, value := range v.Int128s(s) {
			if numbers[row] = value.Lo; value.Hi != 0 || value.Lo > greatest {
				return sqlerr.New("VALUE_OUT_OF_BOUNDS", "The value %s does not fit in %s, a %s. Use a signed or a wider type.", value.DecimalString(0), at, t)
			}
		}
		store(to, numbers)
		return nil
	}
}

func dateOf(days int64) values.Date {
	year, month, day := calendar.Civil(days)
	return values.Date{Year: year, Month: time.Month(month), Day: day}
}

func (d decoders) timeOf(value int64, kind types.Kind) time.Time {
	switch kind {
	case types.Date:
		date := dateOf(value)
		return time.Date(date.Year, date.Month, date.Day, 0, 0, 0, 0, d.zone)
	case types.TimestampNTZ:
		return time.UnixMicro(value).UTC()
	}
	return time.UnixMicro(value).In(d.zone)
}

func decodeDurations(at Place) decode {
	const limit = int64(math.MaxInt64 / time.Microsecond)
	return func(v *column.Vector, to slots, s *column.Scratch) error {
		for row, micros := range v.Int64s(s) {
			if micros > limit || micros < -limit {
				return sqlerr.New("VALUE_OUT_OF_BOUNDS", "An interval of %d days does not fit in %s, a time.Duration.", micros/types.MicrosPerDay, at)
			}
			*(*time.Duration)(to.at(row)) = time.Duration(micros) * time.Microsecond
		}
		return nil
	}
}
