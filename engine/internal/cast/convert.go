package cast

import (
	"math"
	"strconv"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// conversion is one cast of a vector to a type that is not nested. Its methods
// give NULL for the rows that fail, and the first of those or -1.
type conversion struct {
	v    *column.Vector
	to   types.DataType
	zone *time.Location
	s    *column.Scratch
}

func (c conversion) run() (*column.Vector, int) {
	switch source := c.v.Type.Kind(); {
	case c.to == types.String:
		return c.toText(), -1
	case source == types.String:
		return c.fromText()
	case source == types.Boolean:
		bits := c.v.Bools(c.s)
		c.v, _ = c.as(types.Byte).ints(func(row int) (int64, bool) { return int64(bits[row>>6] >> (row & 63) & 1), true })
		return c.fromExact()
	case source.IsFloating():
		return c.fromFloat()
	case source.IsDatetime():
		return c.fromDatetime()
	case source.IsANSIInterval():
		return c.fromInterval()
	}
	return c.fromExact()
}

func (c conversion) as(to types.DataType) conversion {
	c.to = to
	return c
}

// ints also fails the rows that are outside the range of the type.
func (c conversion) ints(f func(row int) (int64, bool)) (*column.Vector, int) {
	low, high := IntegerRange(c.to.Kind())
	return numbers(c, func(row int) (int64, bool) {
		value, ok := f(row)
		return value, ok && value >= low && value <= high
	})
}

// decimals also fails the rows that have too many digits for the type.
func (c conversion) decimals(f func(row int) (types.Int128, bool)) (*column.Vector, int) {
	precision := c.to.(types.DecimalType).Precision
	result, failed := numbers(c, func(row int) (types.Int128, bool) {
		value, ok := f(row)
		return value, ok && decimal.Fits(value, precision)
	})
	return result.Narrowed(c.s), failed
}

func numbers[T column.Number](c conversion, f func(row int) (T, bool)) (*column.Vector, int) {
	out := column.Alloc[T](c.s, c.v.Len)
	valid, failed := column.Compute(out, c.v.Valid, c.s, f)
	return column.Of(c.to, out, valid, c.s), failed
}

func (c conversion) bools(f func(row int) bool) (*column.Vector, int) {
	return column.OfBools(column.Test(c.v.Len, c.v.Valid, c.s, f), c.v.Len, c.v.Valid, c.s), -1
}

func (c conversion) floatBits() int {
	if c.to == types.Float {
		return 32
	}
	return 64
}

func (c conversion) toText() *column.Vector {
	offsets, format := column.Alloc[uint32](c.s, c.v.Len+1), Formatter(c.v, c.zone)
	text := column.Alloc[byte](c.s, usualText*c.v.Len)[:0]
	offsets[0] = 0
	for row := range c.v.Len {
		if !c.v.IsNull(row) {
			text = format(text, row)
		}
		offsets[row+1] = column.Offset(len(text))
	}
	return c.s.Vector(&column.Vector{Type: types.String, Len: c.v.Len, Valid: c.v.Valid, Offsets: offsets, Data: text})
}

// usualText is room for the text of nearly any number or time.
const usualText = 28

// Formatter returns a function that appends the text that a row of v, which is not null, casts to.
func Formatter(v *column.Vector, zone *time.Location) func(text []byte, row int) []byte {
	switch kind := v.Type.Kind(); {
	case kind.IsIntegral():
		return func(text []byte, row int) []byte { return strconv.AppendInt(text, v.IntAt(row), 10) }
	case kind.IsFloating():
		bits := conversion{to: kind}.floatBits()
		return func(text []byte, row int) []byte { return types.AppendFloat(text, v.FloatAt(row), bits) }
	case kind == types.Decimal:
		scale := ScaleOf(v.Type)
		return func(text []byte, row int) []byte { return v.Int128At(row).AppendDecimal(text, scale) }
	case kind == types.Date:
		return func(text []byte, row int) []byte { return types.AppendDate(text, v.IntAt(row)) }
	case kind == types.Timestamp || kind == types.TimestampNTZ:
		if kind == types.TimestampNTZ {
			zone = time.UTC
		}
		return func(text []byte, row int) []byte { return types.AppendTimestamp(text, v.IntAt(row), zone) }
	}
	return func(text []byte, row int) []byte { return append(text, types.Format(v.Value(row), v.Type, zone)...) }
}

func (c conversion) fromText() (*column.Vector, int) {
	texts := c.v.Strings(c.s)
	switch c.to.Kind() {
	case types.Boolean:
		values := column.Alloc[bool](c.s, c.v.Len)
		valid, failed := column.Compute(values, c.v.Valid, c.s, func(row int) (bool, bool) { return ParseBool(texts[row]) })
		bits := column.Test(c.v.Len, nil, c.s, func(row int) bool { return values[row] })
		return column.OfBools(bits, c.v.Len, valid, c.s), failed
	case types.Float, types.Double:
		bits := c.floatBits()
		return numbers(c, func(row int) (float64, bool) { return ParseFloat(texts[row], bits) })
	case types.Decimal:
		scale := ScaleOf(c.to)
		return c.decimals(func(row int) (types.Int128, bool) {
			value, err := decimal.Parse(trim(texts[row]), scale)
			return value, err == nil
		})
	case types.Date:
		return numbers(c, func(row int) (int64, bool) { return ParseDate(texts[row]) })
	case types.Timestamp:
		return numbers(c, func(row int) (int64, bool) { return ParseTimestamp(texts[row], c.zone) })
	case types.TimestampNTZ:
		return numbers(c, func(row int) (int64, bool) { return ParseTimestampNTZ(texts[row]) })
	case types.YearMonthInterval, types.DayTimeInterval:
		return numbers(c, func(row int) (int64, bool) {
			value, err := ParseInterval(texts[row], c.to.(types.IntervalType))
			return value, err == nil
		})
	case types.CalendarInterval:
		// Spark gives NULL for malformed text here, even in ANSI mode.
		result, _ := numbers(c, func(row int) (types.Int128, bool) {
			interval, _, err := types.ParseInterval(texts[row])
			return interval.Pack(), err == nil
		})
		return result, -1
	}
	return c.ints(func(row int) (int64, bool) { return ParseInt(texts[row]) })
}

func (c conversion) fromFloat() (*column.Vector, int) {
	values := c.v.Float64s(c.s)
	switch c.to.Kind() {
	case types.Boolean:
		return c.bools(func(row int) bool { return values[row] != 0 })
	case types.Double:
		return c.v, -1
	case types.Float:
		return numbers(c, func(row int) (float32, bool) { return float32(values[row]), true })
	case types.Decimal:
		finite := column.Test(c.v.Len, nil, c.s, func(row int) bool { return math.Abs(values[row]) <= math.MaxFloat64 })
		c.v = c.v.WithValid(finite, c.s)
		scale := ScaleOf(c.to)
		return c.decimals(func(row int) (types.Int128, bool) { return decimal.FromFloat(values[row], scale) })
	case types.Timestamp:
		return numbers(c, func(row int) (int64, bool) { return Truncate(values[row] * types.MicrosPerSecond) })
	}
	return c.ints(func(row int) (int64, bool) { return Truncate(values[row]) })
}

// Truncate returns the whole part of f, and whether a BIGINT holds it. 2^63 counts as the greatest BIGINT.
func Truncate(f float64) (int64, bool) {
	if f == 1<<63 {
		return math.MaxInt64, true
	}
	return int64(f), math.Abs(f) <= 1<<63
}

// fromExact casts integers and decimals.
func (c conversion) fromExact() (*column.Vector, int) {
	if result := c.proven(); result != nil {
		return result, -1
	}
	values, scale := c.v.Int128s(c.s), ScaleOf(c.v.Type)
	switch kind := c.to.Kind(); kind {
	case types.Boolean:
		return c.bools(func(row int) bool { return values[row] != types.Int128{} })
	case types.Double:
		return numbers(c, func(row int) (float64, bool) { return decimal.ToFloat(values[row], scale), true })
	case types.Float:
		return numbers(c, func(row int) (float64, bool) { return ParseFloat(values[row].DecimalString(scale), 32) })
	case types.Decimal:
		to := ScaleOf(c.to)
		return c.decimals(func(row int) (types.Int128, bool) { return decimal.Rescale(values[row], scale, to, decimal.HalfUp) })
	case types.Timestamp:
		saturates := c.v.Type.Kind().IsIntegral()
		return numbers(c, func(row int) (int64, bool) {
			micros, ok := decimal.Rescale(values[row], scale, 6, decimal.Down)
			if saturates && !micros.IsInt64() {
				return math.MaxInt64 ^ micros.Hi>>63, true
			}
			return int64(micros.Lo), ok
		})
	case types.YearMonthInterval, types.DayTimeInterval:
		return c.ints(func(row int) (int64, bool) {
			value, ok := scaleInterval(values[row], scale, c.to.(types.IntervalType).End)
			return int64(value.Lo), ok && value.IsInt64()
		})
	}
	return c.ints(func(row int) (int64, bool) {
		whole, _ := decimal.Rescale(values[row], scale, 0, decimal.Down)
		return narrow(whole, types.Long)
	})
}

// scaleInterval returns the months or microseconds in an amount of a field.
func scaleInterval(amount types.Int128, scale int, field types.IntervalField) (types.Int128, bool) {
	return decimal.Multiply(amount, scale, types.Int128Of(field.Unit()), 0, 0)
}

// proven casts an integer or decimal to another number without checks, or gives nil if its bounds do not allow that.
func (c conversion) proven() *column.Vector {
	if !c.v.IsNarrow() || !c.to.Kind().IsNumeric() {
		return nil
	}
	v, scale := c.v.Flatten(c.s), ScaleOf(c.v.Type)
	low, high := v.LooseBounds()
	if c.to.Kind().IsFloating() {
		return c.provenFloat(v, scale, max(high, ^low))
	}
	shift := ScaleOf(c.to) - scale
	if max(shift, -shift) > decimal.MaxInt64Digits {
		return nil
	}
	if shift < 0 {
		return c.provenQuotient(v, int64(decimal.Pow10(-shift).Lo), low, high)
	}
	factor := int64(decimal.Pow10(shift).Lo)
	if least, most := Limits(c.to); low < least/factor || high > most/factor {
		return nil
	}
	result := v.WithType(c.to, c.s)
	if shift > 0 {
		out := column.Alloc[int64](c.s, v.Len)
		simd.Affine(out, v.Integers(), factor, 0)
		result = column.Of(c.to, out, v.Valid, c.s)
	}
	result.Bounded, result.Min, result.Max = true, low*factor, high*factor
	return result
}

// provenQuotient drops decimals: a decimal rounds them, and an integer does not.
func (c conversion) provenQuotient(v *column.Vector, divisor, low, high int64) *column.Vector {
	low, high = low/divisor-1, high/divisor+1
	if least, most := Limits(c.to); low < least || high > most {
		return nil
	}
	out := column.Alloc[int64](c.s, v.Len)
	simd.Quotients(out, v.Int64s(c.s), divisor, c.to.Kind() == types.Decimal)
	result := column.Of(c.to, out, v.Valid, c.s)
	result.Bounded, result.Min, result.Max = true, low, high
	return result
}

// provenFloat needs a dividend and a divisor that the float holds exactly, so that it rounds only once.
func (c conversion) provenFloat(v *column.Vector, scale int, largest int64) *column.Vector {
	if c.to == types.Float && (scale == 0 || largest < 1<<24 && scale <= 10) {
		return column.Of(c.to, quotients[float32](v.Int64s(c.s), scale, c.s), v.Valid, c.s)
	}
	if c.to == types.Double && (scale == 0 || largest < 1<<53 && scale <= 22) {
		return column.Of(c.to, quotients[float64](v.Int64s(c.s), scale, c.s), v.Valid, c.s)
	}
	return nil
}

func quotients[T float32 | float64](values []int64, scale int, s *column.Scratch) []T {
	out := column.Alloc[T](s, len(values))[:len(values)]
	for i, value := range values {
		out[i] = T(value)
	}
	if divisor := T(math.Pow10(scale)); scale > 0 {
		for i := range out {
			out[i] /= divisor
		}
	}
	return out
}

func (c conversion) fromDatetime() (*column.Vector, int) {
	values, source := c.v.Int64s(c.s), c.v.Type.Kind()
	switch target := c.to.Kind(); {
	case target.IsIntegral():
		return c.ints(func(row int) (int64, bool) { return calendar.FloorDiv(values[row], types.MicrosPerSecond), true })
	case target.IsNumeric():
		c.v, _ = numbers(c.as(types.Double), func(row int) (float64, bool) {
			return float64(values[row]) / types.MicrosPerSecond, true
		})
		return c.fromFloat()
	}
	target := c.to.Kind()
	if c.zone = calendar.Plain(c.zone); source == types.TimestampNTZ && target == types.Date || source != types.Date && c.zone == time.UTC {
		return c.withoutZone(values), -1
	}
	return numbers(c, func(row int) (int64, bool) {
		local, ok := values[row], true
		switch source {
		case types.Date:
			local, ok = calendar.Micros(local, 0)
		case types.Timestamp:
			local = calendar.ToLocal(local, c.zone)
		}
		switch target {
		case types.Date:
			return calendar.FloorDiv(local, types.MicrosPerDay), ok
		case types.Timestamp:
			return calendar.FromLocal(local, c.zone), ok
		}
		return local, ok
	})
}

// withoutZone casts timestamps whose clocks need no shifting.
func (c conversion) withoutZone(micros []int64) *column.Vector {
	if c.to != types.Date {
		return c.v.WithType(c.to, c.s)
	}
	days := column.Alloc[int32](c.s, len(micros))
	for row, value := range micros {
		days[row] = int32(calendar.FloorDiv(value, types.MicrosPerDay))
	}
	return column.Of(c.to, days, c.v.Valid, c.s)
}

func (c conversion) fromInterval() (*column.Vector, int) {
	values, end := c.v.Int64s(c.s), c.v.Type.(types.IntervalType).End
	switch to := c.to.(type) {
	case types.IntervalType:
		unit := to.End.Unit()
		if to.End == types.Second {
			unit = 1
		}
		return numbers(c, func(row int) (int64, bool) { return values[row] - values[row]%unit, true })
	case types.DecimalType:
		unit, scale := end.Unit(), 0
		if end == types.Second {
			unit, scale = 1, 6
		}
		return c.decimals(func(row int) (types.Int128, bool) {
			return decimal.Rescale(types.Int128Of(values[row]/unit), scale, to.Scale, decimal.HalfUp)
		})
	}
	return c.ints(func(row int) (int64, bool) { return values[row] / end.Unit(), true })
}
