package scalar

import (
	"math"
	"strconv"
	"time"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Appender adds the text of a row that is not null.
type Appender func(text []byte, row int) []byte

// Appender returns the way to write the rows of a vector that is not nested, as Spark's files spell them.
func (s *Style) Appender(v *column.Vector, scratch *column.Scratch) Appender {
	switch kind := v.Type.Kind(); {
	case kind == types.String, kind == types.Binary:
		values := v.Strings(scratch)
		return func(text []byte, row int) []byte { return append(text, values[row]...) }
	case kind.IsFloating():
		values, bits := v.Float64s(scratch), 32<<(kind-types.Float)
		return func(text []byte, row int) []byte { return s.appendFloat(text, values[row], bits) }
	case kind == types.Decimal && v.IsNarrow() && v.Type.(types.DecimalType).Scale < int64Digits:
		values, scale := v.Int64s(scratch), v.Type.(types.DecimalType).Scale
		return func(text []byte, row int) []byte { return appendDecimal(text, values[row], scale) }
	case kind == types.Date && s.date != nil:
		values := v.Int64s(scratch)
		return func(text []byte, row int) []byte {
			return s.date.append(text, values[row]*types.MicrosPerDay, time.UTC)
		}
	case kind == types.Timestamp, kind == types.TimestampNTZ:
		values := v.Int64s(scratch)
		return func(text []byte, row int) []byte { return s.appendTimestamp(text, values[row], kind) }
	}
	return cast.Formatter(v, s.Zone)
}

// appendFloat spells the infinities as Spark does unless the user chose other words.
func (s *Style) appendFloat(text []byte, value float64, bits int) []byte {
	switch {
	case math.IsNaN(value):
		return append(text, s.nan...)
	case math.IsInf(value, 1) && s.infinity != "Inf":
		return append(text, s.infinity...)
	case math.IsInf(value, -1) && s.minusInfinity != "-Inf":
		return append(text, s.minusInfinity...)
	}
	return types.AppendFloat(text, value, bits)
}

func appendDecimal(text []byte, unscaled int64, scale int) []byte {
	magnitude, unit := uint64(unscaled), uint64(powers[scale])
	if unscaled < 0 {
		text, magnitude = append(text, '-'), -magnitude
	}
	if text = strconv.AppendUint(text, magnitude/unit, 10); scale == 0 {
		return text
	}
	// A leading 1 keeps the fraction's zeros, and its place goes to the point.
	point := len(text)
	text = strconv.AppendUint(text, unit+magnitude%unit, 10)
	text[point] = '.'
	return text
}

// appendTimestamp writes Spark's layout, with six digits where its three would lose some.
func (s *Style) appendTimestamp(text []byte, micros int64, kind types.Kind) []byte {
	zone, pattern := s.Zone, s.timestamp
	if kind == types.TimestampNTZ {
		zone, pattern = time.UTC, s.timestampNTZ
	}
	if pattern != nil {
		return pattern.append(text, micros, zone)
	}
	instant := time.UnixMicro(micros).In(zone)
	if _, offset := instant.Zone(); offset%60 != 0 {
		// Local mean times are off by seconds, which an offset in this layout cannot say.
		instant = instant.UTC()
	}
	text = types.AppendDateTime(text, instant, 'T')
	// A leading 1 keeps the fraction's zeros, and its place goes to the point.
	point := len(text)
	text = strconv.AppendInt(text, types.MicrosPerSecond+int64(instant.Nanosecond()/1000), 10)
	if text[point] = '.'; micros%1000 == 0 {
		text = text[:len(text)-3]
	}
	if kind == types.Timestamp {
		text = instant.AppendFormat(text, "Z07:00")
	}
	return text
}
