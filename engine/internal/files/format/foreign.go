package format

import (
	"math"
	"time"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// This file maps what Parquet and Arrow hold, and Spark has no type for, to types that it has.

// Uint64Type holds every unsigned 64-bit integer.
var Uint64Type = types.DecimalType{Precision: 20}

// FromUint32 reads a flat vector of 32-bit integers as unsigned.
func FromUint32(v *column.Vector, s *column.Scratch) *column.Vector {
	values := column.Alloc[int64](s, v.Len)
	for i, value := range column.Raw[uint32](v) {
		values[i] = int64(value)
	}
	return column.Of(types.Long, values, v.Valid, s)
}

// FromUint64 reads a flat vector of 64-bit integers as unsigned.
func FromUint64(v *column.Vector, s *column.Scratch) *column.Vector {
	values := column.Alloc[types.Int128](s, v.Len)
	for i, value := range column.Raw[uint64](v) {
		values[i] = types.Int128{Lo: value}
	}
	return column.Of(Uint64Type, values, v.Valid, s).Narrowed(s)
}

// ToMicros converts counts of unit to microseconds of type t, rounding down. It is nil if they are that already.
func ToMicros(t types.DataType, unit time.Duration) Conversion {
	switch {
	case unit == time.Microsecond:
		return nil
	case unit == time.Nanosecond:
		return mapIntegers(t, func(nanos int64) int64 { return nanos/1000 + nanos%1000>>63 })
	}
	factor := unit.Microseconds()
	// Writers spell infinity as the largest count: it must not wrap into the past.
	return mapIntegers(t, func(count int64) int64 {
		return min(max(count, math.MinInt64/factor), math.MaxInt64/factor) * factor
	})
}

// TimeOfDay spells the time since midnight.
func TimeOfDay(elapsed time.Duration) string {
	if elapsed == 24*time.Hour {
		return "24:00:00"
	}
	return time.Time{}.Add(elapsed).Format("15:04:05.999999999")
}

// Float16 returns the value of a half-precision float.
func Float16(bits uint16) float32 {
	sign, exponent, fraction := uint32(bits>>15)<<31, uint32(bits>>10&31), uint32(bits&1023)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)/(1<<24)))
	case 31:
		return math.Float32frombits(sign | 255<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+127-15)<<23 | fraction<<13)
}
