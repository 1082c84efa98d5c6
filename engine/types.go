package engine

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"gospark/engine/internal/encoder"
	"gospark/engine/internal/values"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// DataType is the type of a column. SimpleString gives its name in DDL, such as "array<int>".
type DataType = types.DataType

// StructType is a schema, and the type of a struct column. Build one with NewStructType and Add.
type StructType = types.StructType

// StructField is one column of a schema: its Name, DataType and Nullable.
type StructField = types.StructField

// ArrayType is the type that ArrayOf makes.
type ArrayType = types.ArrayType

// MapType is the type that MapOf makes.
type MapType = types.MapType

// DecimalType is the type that DecimalOf makes.
type DecimalType = types.DecimalType

const (
	// NullType is the type of a bare NULL.
	NullType = types.Null
	// BooleanType is BOOLEAN: a Go bool.
	BooleanType = types.Boolean
	// ByteType is TINYINT: a Go int8.
	ByteType = types.Byte
	// ShortType is SMALLINT: a Go int16.
	ShortType = types.Short
	// IntegerType is INT: a Go int32.
	IntegerType = types.Integer
	// LongType is BIGINT: a Go int64 or int.
	LongType = types.Long
	// FloatType is FLOAT: a Go float32.
	FloatType = types.Float
	// DoubleType is DOUBLE: a Go float64.
	DoubleType = types.Double
	// StringType is STRING: a Go string.
	StringType = types.String
	// BinaryType is BINARY: a Go []byte.
	BinaryType = types.Binary
	// DateType is DATE: a Date.
	DateType = types.Date
	// TimestampType is TIMESTAMP, an instant shown in the session's time zone: a time.Time.
	TimestampType = types.Timestamp
	// TimestampNTZType is TIMESTAMP_NTZ, the reading of a clock in no time zone: a time.Time in UTC.
	TimestampNTZType = types.TimestampNTZ
	// CalendarIntervalType is INTERVAL: an Interval.
	CalendarIntervalType = types.CalendarInterval
)

var (
	// DayTimeIntervalType is INTERVAL DAY TO SECOND: a time.Duration.
	DayTimeIntervalType DataType = types.IntervalType{Start: types.Day, End: types.Second}
	// YearMonthIntervalType is INTERVAL YEAR TO MONTH: the Months of an Interval.
	YearMonthIntervalType DataType = types.IntervalType{Start: types.Year, End: types.Month}
)

// NewStructType returns a schema of the fields given, to which Add appends more:
//
//	NewStructType().Add("id", LongType, false).Add("name", StringType, true)
func NewStructType(fields ...StructField) *StructType { return &StructType{Fields: fields} }

// ArrayOf returns the type of arrays of element, which may hold NULL unless false follows.
func ArrayOf(element DataType, containsNull ...bool) *ArrayType {
	return &ArrayType{Element: checkedType(element), ContainsNull: optional("ArrayOf", containsNull, true)}
}

// MapOf returns the type of maps from key to value, whose values may be NULL unless false follows.
func MapOf(key, value DataType, valueContainsNull ...bool) *MapType {
	return &MapType{Key: checkedType(key), Value: checkedType(value), ValueContainsNull: optional("MapOf", valueContainsNull, true)}
}

// DecimalOf returns the type of exact numbers with precision digits, scale of them after the point.
func DecimalOf(precision, scale int) DecimalType {
	return checkedType(DecimalType{Precision: precision, Scale: scale}).(DecimalType)
}

// checkedType gives a copy of a user's type, which is sound and which the user cannot change.
func checkedType(t DataType) DataType {
	checkType(t, 0)
	return encoder.Clone(t)
}

func checkType(t DataType, depth int) {
	sound := depth <= parser.MaxNesting
	switch t := t.(type) {
	case types.Kind:
		sound = t <= types.CalendarInterval
	case types.IntervalType:
	case DecimalType:
		if t.Precision > types.MaxPrecision {
			panic(sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "Decimal precision %d exceeds max precision %d.", t.Precision, types.MaxPrecision))
		}
		if t.Precision < 1 || t.Scale < 0 || t.Scale > t.Precision {
			panic(invalidArgument("There is no type %s: the precision is at least 1, and the scale from 0 to the precision.", t))
		}
	case *ArrayType, *MapType, *StructType:
		sound = sound && !reflect.ValueOf(t).IsNil()
	default:
		sound = false
	}
	if !sound {
		panic(invalidArgument("A type is missing or incomplete: it is %s.", describe(t)))
	}
	for _, child := range types.Children(t) {
		checkType(child, depth+1)
	}
}

// typeDDL writes a type so that the parser reads it back, whatever its fields are called.
func typeDDL(t DataType) string {
	parts := mapSlice(types.Children(t), typeDDL)
	if schema, ok := t.(*StructType); ok {
		for i, field := range schema.Fields {
			parts[i] = types.QuoteName(field.Name) + ":" + parts[i]
		}
	}
	if !t.Kind().IsNested() {
		return t.SimpleString()
	}
	return t.Kind().String() + "<" + strings.Join(parts, ",") + ">"
}

// asType reads a DataType or its name in DDL.
func asType(method string, x any) DataType {
	switch x := x.(type) {
	case string:
		return must(parser.DataType(x))
	case DataType:
		return checkedType(x)
	}
	panic(wrongType(method, `a DataType or its name, such as "bigint",`, x))
}

// asSchema reads a StructType or a list of columns in DDL.
func asSchema(method string, x any) *StructType {
	switch x := x.(type) {
	case string:
		return must(parser.Schema(x))
	case *StructType:
		return checkedType(x).(*StructType)
	case StructType:
		return checkedType(&x).(*StructType)
	}
	panic(wrongType(method, `a StructType or DDL, such as "id BIGINT, name STRING",`, x))
}

// Row is one row of a result, or one struct in it. Its getters, such as Get, GetLong,
// GetString and GetAs[T], take a field's position, counted from 0, or its name.
type Row = values.Row

// NewRow returns a row of the values given, with nil for NULL, for CreateDataFrame.
func NewRow(fields ...any) Row { return values.NewRow(nil, slices.Clone(fields)) }

// Decimal is an exact number of up to 38 digits. Compare two with Cmp: == also compares their scales.
type Decimal = values.Decimal

// NewDecimal reads a number such as "-12.50", and keeps its scale.
func NewDecimal(text string) Decimal { return must(values.ParseDecimal(text)) }

// Date is a day of the calendar in no time zone: its Year, Month and Day.
type Date = values.Date

// NewDate returns that day of the calendar.
func NewDate(year int, month time.Month, day int) Date {
	return Date{Year: year, Month: month, Day: day}
}

// DateOf returns the day that t falls on in its own location.
func DateOf(t time.Time) Date { return values.DateOf(t) }

// Interval is a length of time in Months, Days and Microseconds: the value of a calendar or year-month interval.
type Interval = types.Interval
