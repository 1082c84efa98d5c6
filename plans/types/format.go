package types

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// The lengths of the units of time.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
)

// Unit gives the field's length in months or microseconds.
func (f IntervalField) Unit() int64 {
	return [...]int64{12, 1, MicrosPerDay, MicrosPerHour, MicrosPerMinute, MicrosPerSecond}[f]
}

// Format gives the text of CAST(value AS STRING), and "null" for NULL.
func Format(value Value, t DataType, zone *time.Location) string {
	if value == nil {
		return "null"
	}
	switch t.Kind() {
	case Float:
		return string(AppendFloat(nil, value.(float64), 32))
	case Double:
		return string(AppendFloat(nil, value.(float64), 64))
	case Decimal:
		return value.(Int128).DecimalString(t.(DecimalType).Scale)
	case Date:
		return string(AppendDate(nil, value.(int64)))
	case Timestamp:
		return string(AppendTimestamp(nil, value.(int64), zone))
	case TimestampNTZ:
		return string(AppendTimestamp(nil, value.(int64), time.UTC))
	case YearMonthInterval, DayTimeInterval:
		return FormatInterval(value.(int64), t.(IntervalType))
	case CalendarInterval:
		return UnpackInterval(value.(Int128)).String()
	case Array, Map, Struct:
		return FormatNested(value, t, func(part Value, t DataType) string { return Format(part, t, zone) })
	}
	switch value := value.(type) {
	case string:
		return value
	case int64:
		return strconv.FormatInt(value, 10)
	}
	return fmt.Sprint(value)
}

// FormatNested lays out an array, a map or a struct whose parts are written by format.
func FormatNested(value Value, t DataType, format func(Value, DataType) string) string {
	items, children := make([]string, 0, 8), Children(t)
	if entries, ok := value.(MapValue); ok {
		for i, key := range entries.Keys {
			items = append(items, format(key, children[0])+" -> "+format(entries.Values[i], children[1]))
		}
	} else {
		for i, item := range value.([]Value) {
			items = append(items, format(item, children[min(i, len(children)-1)]))
		}
	}
	if t.Kind() == Array {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// AppendFloat writes a number of 32 or 64 bits as Java does: 1.0, 1.0E7, NaN.
func AppendFloat(text []byte, v float64, bits int) []byte {
	magnitude := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return append(text, "NaN"...)
	case math.IsInf(v, 1):
		return append(text, "Infinity"...)
	case math.IsInf(v, -1):
		return append(text, "-Infinity"...)
	case v == 0 || magnitude >= 1e-3 && magnitude < 1e7:
		text = strconv.AppendFloat(text, v, 'f', -1, bits)
		if v == math.Trunc(v) {
			text = append(text, ".0"...)
		}
		return text
	}
	var buffer [32]byte
	digits := strconv.AppendFloat(buffer[:0], v, 'E', -1, bits)
	if bytes.IndexByte(digits, '.') < 0 {
		digits = strconv.AppendFloat(buffer[:0], v, 'E', 1, bits)
	}
	mantissa, exponent, _ := bytes.Cut(digits, []byte("E"))
	text = append(append(text, mantissa...), 'E')
	if exponent[0] == '-' {
		text = append(text, '-')
	}
	return append(text, bytes.TrimLeft(exponent[1:], "0")...)
}

// AppendDate writes days since 1970 as yyyy-MM-dd.
func AppendDate(text []byte, days int64) []byte {
	return appendDay(text, time.Unix(days*86400, 0).UTC())
}

// AppendTimestamp writes microseconds since 1970 as a time in zone, with no trailing zeros.
func AppendTimestamp(text []byte, micros int64, zone *time.Location) []byte {
	t := time.UnixMicro(micros).In(zone)
	text = AppendDateTime(text, t, ' ')
	if fraction := t.Nanosecond() / 1000; fraction != 0 {
		text = bytes.TrimRight(appendPair(appendPair(appendPair(append(text, '.'), fraction/10000), fraction/100%100), fraction%100), "0")
	}
	return text
}

// AppendDateTime writes the date of t, a separator, and its time to the second.
func AppendDateTime(text []byte, t time.Time, separator byte) []byte {
	hour, minute, second := t.Clock()
	text = appendPair(append(appendDay(text, t), separator), hour)
	return appendPair(append(appendPair(append(text, ':'), minute), ':'), second)
}

func appendDay(text []byte, t time.Time) []byte {
	year, month, day := t.Date()
	if year > 9999 {
		text = append(text, '+')
	}
	if year < 0 || year > 9999 {
		return t.AppendFormat(text, time.DateOnly)
	}
	text = appendPair(appendPair(text, year/100), year%100)
	return appendPair(append(appendPair(append(text, '-'), int(month)), '-'), day)
}

func appendPair(text []byte, n int) []byte { return append(text, '0'+byte(n)/10, '0'+byte(n)%10) }

// FormatInterval writes months or microseconds as a literal, such as INTERVAL '1 02:03' DAY TO MINUTE.
func FormatInterval(value int64, t IntervalType) string {
	text, rest := []byte("INTERVAL '"), uint64(value)
	if value < 0 {
		text, rest = append(text, '-'), -rest
	}
	for field := t.Start; field <= t.End; field++ {
		if field > t.Start {
			text = append(text, " -  ::"[field])
		}
		unit := uint64(field.Unit())
		if field >= Hour && rest/unit < 10 {
			text = append(text, '0')
		}
		text = strconv.AppendUint(text, rest/unit, 10)
		rest %= unit
	}
	if t.End == Second && rest > 0 {
		text = append(text, strings.TrimRight(fmt.Sprintf(".%06d", rest), "0")...)
	}
	return string(text) + "'" + strings.TrimPrefix(SQLName(t), "INTERVAL")
}

// String writes the interval as in "1 years 2 days 3.5 seconds".
func (i Interval) String() string {
	var items []string
	amounts := [...]int64{
		int64(i.Months / 12), int64(i.Months % 12), int64(i.Days),
		i.Microseconds / MicrosPerHour, i.Microseconds % MicrosPerHour / MicrosPerMinute,
	}
	for field, amount := range amounts {
		if amount != 0 {
			items = append(items, fmt.Sprintf("%d %vs", amount, IntervalField(field)))
		}
	}
	if micros := i.Microseconds % MicrosPerMinute; micros != 0 || items == nil {
		seconds := strings.TrimRight(Int128Of(micros).DecimalString(6), "0")
		items = append(items, strings.TrimSuffix(seconds, ".")+" seconds")
	}
	return strings.Join(items, " ")
}
