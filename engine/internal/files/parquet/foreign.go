package parquet

import (
	"math"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/plans/types"
)

// This file maps what Parquet holds, and Spark has no type for, to types that it has.

// uint64Type holds every unsigned 64-bit integer.
var uint64Type = types.DecimalType{Precision: 20}

// fromUint32 reads a flat vector of 32-bit integers as unsigned.
func fromUint32(v *column.Vector, s *column.Scratch) *column.Vector {
	values := column.Alloc[int64](s, v.Len)
	for i, value := range column.Raw[uint32](v) {
		values[i] = int64(value)
	}
	return column.Of(types.Long, values, v.Valid, s)
}

// fromUint64 reads a flat vector of 64-bit integers as unsigned.
func fromUint64(v *column.Vector, s *column.Scratch) *column.Vector {
	values := column.Alloc[types.Int128](s, v.Len)
	for i, value := range column.Raw[uint64](v) {
		values[i] = types.Int128{Lo: value}
	}
	return column.Of(uint64Type, values, v.Valid, s).Narrowed(s)
}

// toMicros converts counts of unit to microseconds of type t, rounding down. It is nil if they are that already.
func toMicros(t types.DataType, unit time.Duration) format.Conversion {
	switch unit {
	case time.Microsecond:
		return nil
	case time.Nanosecond:
		return format.MapIntegers(t, func(nanos int64) int64 { return nanos/1000 + nanos%1000>>63 })
	}
	factor := unit.Microseconds()
	// Writers spell infinity as the largest count: it must not wrap into the past.
	return format.MapIntegers(t, func(count int64) int64 {
		return min(max(count, math.MinInt64/factor), math.MaxInt64/factor) * factor
	})
}

// timeOfDay spells the time since midnight.
func timeOfDay(elapsed time.Duration) string {
	if elapsed == 24*time.Hour {
		return "24:00:00"
	}
	return time.Time{}.Add(elapsed).Format("15:04:05.999999999")
}

// float16 returns the value of a half-precision float.
func float16(bits uint16) float32 {
	sign, exponent, fraction := uint32(bits>>15)<<31, uint32(bits>>10&31), uint32(bits&1023)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)/(1<<24)))
	case 31:
		return math.Float32frombits(sign | 255<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+127-15)<<23 | fraction<<13)
}
