package types

// Value is one value outside a column: a literal, a constant's result, a cell
// of a small local table. Its Go type follows from its DataType:
//
//	NULL of any type                    nil
//	Boolean                             bool
//	Byte, Short, Integer, Long          int64
//	Date                                int64, days since 1970-01-01
//	Timestamp, TimestampNTZ             int64, microseconds since 1970-01-01
//	YearMonthInterval, DayTimeInterval  int64, months or microseconds
//	Float, Double                       float64; a Float is exact as a float32
//	Decimal                             Int128, unscaled
//	CalendarInterval                    Int128, from Interval.Pack
//	String, Binary                      string
//	Array, Struct                       []Value
//	Map                                 MapValue
type Value interface{}

// MapValue holds a map's entries in order.
type MapValue struct{ Keys, Values []Value }

// Interval is the content of a CalendarInterval.
type Interval struct {
	Months, Days int32
	Microseconds int64
}

// Pack gives the interval's form in columns and Values.
func (i Interval) Pack() Int128 {
	return Int128{Lo: uint64(i.Microseconds), Hi: int64(i.Months)<<32 | int64(uint32(i.Days))}
}

// UnpackInterval is the inverse of Interval.Pack.
func UnpackInterval(packed Int128) Interval {
	return Interval{Months: int32(packed.Hi >> 32), Days: int32(packed.Hi), Microseconds: int64(packed.Lo)}
}
