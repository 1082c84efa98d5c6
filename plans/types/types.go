// Package types holds Spark's data types, the values of those types, and the
// rules for coercing one to another. It may import sqlerr.
package types

import (
	"fmt"
	"strings"
)

// DataType is the type of a column. A type without parameters is its Kind, so
// `t == types.Long` is a valid test; compare others with Equal.
type DataType interface {
	Kind() Kind
	// SimpleString is the lower-case DDL spelling, such as "array<bigint>".
	SimpleString() string
	// TypeName is the name of the type's family in a schema's JSON, such as "long" or "array".
	TypeName() string
}

// Kind is a family of types.
type Kind uint8

// The kinds up to CalendarInterval are types in themselves.
const (
	Null Kind = iota
	Boolean
	Byte
	Short
	Integer
	Long
	Float
	Double
	String
	Binary
	Date
	Timestamp
	TimestampNTZ
	CalendarInterval
	Decimal
	YearMonthInterval
	DayTimeInterval
	Array
	Map
	Struct
	Object
)

var kindNames = [...]string{
	"void", "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "string", "binary",
	"date", "timestamp", "timestamp_ntz", "interval", "decimal", "interval year to month",
	"interval day to second", "array", "map", "struct", "object",
}

// Kind returns k.
func (k Kind) Kind() Kind { return k }

// SimpleString implements DataType.
func (k Kind) SimpleString() string { return kindNames[k] }

func (k Kind) String() string { return kindNames[k] }

// IsIntegral reports whether k is one of the four integer types.
func (k Kind) IsIntegral() bool { return k >= Byte && k <= Long }

// IsFloating reports whether k is Float or Double.
func (k Kind) IsFloating() bool { return k == Float || k == Double }

// IsNumeric reports whether k is an integer, floating or decimal type.
func (k Kind) IsNumeric() bool { return k.IsIntegral() || k.IsFloating() || k == Decimal }

// IsNested reports whether values of k hold other values.
func (k Kind) IsNested() bool { return k >= Array && k <= Struct }

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// DecimalType has Precision digits, Scale of them after the point.
type DecimalType struct{ Precision, Scale int }

// Kind implements DataType.
func (DecimalType) Kind() Kind { return Decimal }

// SimpleString implements DataType.
func (t DecimalType) SimpleString() string {
	return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
}

// IntervalField is a unit of an interval.
type IntervalField uint8

// The units, largest first.
const (
	Year IntervalField = iota
	Month
	Day
	Hour
	Minute
	Second
)

func (f IntervalField) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[f]
}

// IntervalType is a year-month or a day-time interval over the units Start to End.
type IntervalType struct{ Start, End IntervalField }

// Kind implements DataType.
func (t IntervalType) Kind() Kind {
	if t.End <= Month {
		return YearMonthInterval
	}
	return DayTimeInterval
}

// SimpleString implements DataType.
func (t IntervalType) SimpleString() string {
	if t.Start == t.End {
		return "interval " + t.Start.String()
	}
	return "interval " + t.Start.String() + " to " + t.End.String()
}

// ArrayType is a list of elements.
type ArrayType struct {
	Element      DataType
	ContainsNull bool
}

// Kind implements DataType.
func (*ArrayType) Kind() Kind { return Array }

// SimpleString implements DataType.
func (t *ArrayType) SimpleString() string { return "array<" + t.Element.SimpleString() + ">" }

// MapType is a list of entries with distinct keys, none of them null.
type MapType struct {
	Key, Value        DataType
	ValueContainsNull bool
}

// Kind implements DataType.
func (*MapType) Kind() Kind { return Map }

// SimpleString implements DataType.
func (t *MapType) SimpleString() string {
	return "map<" + t.Key.SimpleString() + "," + t.Value.SimpleString() + ">"
}

// StructField is a named part of a struct or schema.
type StructField struct {
	Name     string
	DataType DataType
	Nullable bool
}

// StructType is a list of fields: the type of a struct, and a DataFrame's schema.
type StructType struct{ Fields []StructField }

// Kind implements DataType.
func (*StructType) Kind() Kind { return Struct }

// SimpleString implements DataType.
func (t *StructType) SimpleString() string {
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = field.Name + ":" + field.DataType.SimpleString()
	}
	return "struct<" + strings.Join(fields, ",") + ">"
}

// ObjectType is a Go type, by name. Its values pass between a plan's object operators, and are in no DataFrame's column.
type ObjectType string

// Kind implements DataType.
func (ObjectType) Kind() Kind { return Object }

// SimpleString implements DataType.
func (t ObjectType) SimpleString() string { return string(t) }

// TypeName implements DataType.
func (ObjectType) TypeName() string { return Object.String() }

// Children lists the types directly inside t: the element, the key and value, or the fields.
func Children(t DataType) []DataType {
	switch t := t.(type) {
	case *ArrayType:
		return []DataType{t.Element}
	case *MapType:
		return []DataType{t.Key, t.Value}
	case *StructType:
		children := make([]DataType, len(t.Fields))
		for i, field := range t.Fields {
			children[i] = field.DataType
		}
		return children
	}
	return nil
}

// Equal reports whether a and b are the same type, nullability aside.
func Equal(a, b DataType) bool {
	if a == b {
		return true
	}
	return a.Kind() == b.Kind() && a.Kind().IsNested() && a.SimpleString() == b.SimpleString()
}
