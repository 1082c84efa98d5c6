package types

import (
	"slices"
	"strings"
)

// DefaultDecimal is what a string or NULL becomes where any decimal will do.
var DefaultDecimal = DecimalType{Precision: MaxPrecision, Scale: 18}

// IsDatetime reports whether k is Date or a timestamp.
func (k Kind) IsDatetime() bool { return k >= Date && k <= TimestampNTZ }

// IsANSIInterval reports whether k is a year-month or a day-time interval.
func (k Kind) IsANSIInterval() bool { return k == YearMonthInterval || k == DayTimeInterval }

// IsInterval reports whether k is any of the three intervals.
func (k Kind) IsInterval() bool { return k.IsANSIInterval() || k == CalendarInterval }

func (k Kind) isAtomic() bool { return k != Null && k != CalendarInterval && !k.IsNested() }

// Common returns the type that ts all widen to in CASE, IN, UNION, coalesce
// and array, and false if there is none. That of no types is Null.
func Common(ts ...DataType) (DataType, bool) {
	var common DataType = Null
	for _, t := range ts {
		if common = wider(common, t); common == nil {
			return nil, false
		}
	}
	return common, true
}

// CommonWithoutStrings is Common for VALUES, greatest and least, where a string meets only strings.
func CommonWithoutStrings(ts ...DataType) (DataType, bool) {
	common, ok := Common(ts...)
	return common, ok && !slices.ContainsFunc(ts, func(t DataType) bool { return convertsString(t, common) })
}

func convertsString(from, to DataType) bool {
	if from.Kind().IsNested() {
		return !partsMatch(from, to, func(x, y StructField) bool { return !convertsString(x.DataType, y.DataType) })
	}
	return from == String && to != String
}

// wider returns nil if a and b have no common type.
func wider(a, b DataType) DataType {
	left, right := a.Kind(), b.Kind()
	switch {
	case a == b, right == Null:
		return a
	case left == Null:
		return b
	case left.IsNumeric() && right.IsNumeric():
		return widerNumber(a, b)
	case left.IsDatetime() && right.IsDatetime():
		if left == Timestamp || right == Timestamp {
			return Timestamp
		}
		return TimestampNTZ
	case left == String:
		return stringPromotion(b)
	case right == String:
		return stringPromotion(a)
	case left != right:
		return nil
	case left.IsANSIInterval():
		x, y := a.(IntervalType), b.(IntervalType)
		return IntervalType{Start: min(x.Start, y.Start), End: max(x.End, y.End)}
	}
	return widerNested(a, b)
}

func widerNumber(a, b DataType) DataType {
	left, right := a.Kind(), b.Kind()
	switch {
	case left.IsFloating() || right.IsFloating():
		return Double
	case left.IsIntegral() && right.IsIntegral():
		return max(left, right)
	}
	x, y := AsDecimal(a), AsDecimal(b)
	whole := max(x.Precision-x.Scale, y.Precision-y.Scale)
	scale := min(max(x.Scale, y.Scale), MaxPrecision-whole)
	return DecimalType{Precision: whole + scale, Scale: scale}
}

// stringPromotion gives the type in which a string meets other, or nil.
func stringPromotion(other DataType) DataType {
	switch kind := other.Kind(); {
	case kind.IsIntegral():
		return Long
	case kind.IsNumeric():
		return Double
	case kind.isAtomic() && !kind.IsANSIInterval():
		return other
	}
	return nil
}

func widerNested(a, b DataType) DataType {
	left, right := parts(a), parts(b)
	if len(left) != len(right) {
		return nil
	}
	merged := make([]StructField, len(left))
	for i, x := range left {
		y := right[i]
		t := wider(x.DataType, y.DataType)
		if t == nil || !strings.EqualFold(x.Name, y.Name) {
			return nil
		}
		nullable := x.Nullable || y.Nullable || CastAddsNull(x.DataType, t) || CastAddsNull(y.DataType, t)
		merged[i] = StructField{Name: x.Name, DataType: t, Nullable: nullable}
	}
	if a.Kind() == Map && merged[0].Nullable {
		return nil
	}
	return fromParts(a.Kind(), merged)
}

// parts describes the inside of any nested type as fields.
func parts(t DataType) []StructField {
	switch t := t.(type) {
	case *ArrayType:
		return []StructField{{DataType: t.Element, Nullable: t.ContainsNull}}
	case *MapType:
		return []StructField{{DataType: t.Key}, {DataType: t.Value, Nullable: t.ValueContainsNull}}
	case *StructType:
		return t.Fields
	}
	return nil
}

func fromParts(kind Kind, fields []StructField) DataType {
	switch kind {
	case Array:
		return &ArrayType{Element: fields[0].DataType, ContainsNull: fields[0].Nullable}
	case Map:
		return &MapType{Key: fields[0].DataType, Value: fields[1].DataType, ValueContainsNull: fields[1].Nullable}
	}
	return &StructType{Fields: fields}
}

// partsMatch reports whether a and b are nested types of one shape whose parts all pass test.
func partsMatch(a, b DataType, test func(a, b StructField) bool) bool {
	return a.Kind() == b.Kind() && a.Kind().IsNested() && slices.EqualFunc(parts(a), parts(b), test)
}

// Identical reports whether a and b are the same type, with the same nullability inside.
func Identical(a, b DataType) bool {
	return a == b || partsMatch(a, b, func(x, y StructField) bool {
		return x.Name == y.Name && x.Nullable == y.Nullable && Identical(x.DataType, y.DataType)
	})
}

// SameShape reports whether a and b are the same type, field names and nullability aside.
func SameShape(a, b DataType) bool {
	return a == b || partsMatch(a, b, func(x, y StructField) bool { return SameShape(x.DataType, y.DataType) })
}

// AsNullable returns t with every element, map value and field nullable.
func AsNullable(t DataType) DataType {
	if !t.Kind().IsNested() {
		return t
	}
	fields := slices.Clone(parts(t))
	for i := range fields {
		fields[i].DataType, fields[i].Nullable = AsNullable(fields[i].DataType), true
	}
	return fromParts(t.Kind(), fields)
}

// Contains reports whether t or a type inside it is of that kind.
func Contains(t DataType, kind Kind) bool {
	return t.Kind() == kind || slices.ContainsFunc(Children(t), func(child DataType) bool { return Contains(child, kind) })
}

// Orderable reports whether values of t can be compared and sorted.
func Orderable(t DataType) bool { return !Contains(t, Map) && !Contains(t, CalendarInterval) }

// ImplicitCast gives the type that an argument of type from takes for a
// parameter that accepts any of accepted, and false if it is refused.
//
// A bare Decimal, YearMonthInterval, DayTimeInterval, Array, Map or Struct
// accepts every type of that kind. An argument that is accepted as it is stays
// so; another becomes the first accepted type that it can.
func ImplicitCast(from DataType, accepted ...DataType) (DataType, bool) {
	for _, to := range accepted {
		if to == from.Kind() || Equal(from, to) {
			return from, true
		}
	}
	for _, to := range accepted {
		if family, ok := to.(Kind); ok && family >= Decimal {
			if member := familyMember(from.Kind(), family); member != nil {
				return member, true
			}
		} else if from == String && to.Kind().isAtomic() || CanStore(from, to) {
			return to, true
		}
	}
	return nil, false
}

// ImplicitNumber is ImplicitCast for a parameter that takes any number: strings and NULL become Double.
func ImplicitNumber(from DataType) (DataType, bool) {
	if from == String || from == Null {
		return Double, true
	}
	return from, from.Kind().IsNumeric()
}

// familyMember gives the type of that family which from becomes, or nil.
func familyMember(from, family Kind) DataType {
	switch {
	case family == Decimal && (from == Null || from == String):
		return DefaultDecimal
	case from != Null:
		return nil
	case family == YearMonthInterval:
		return IntervalType{Start: Year, End: Month}
	case family == DayTimeInterval:
		return IntervalType{Start: Day, End: Second}
	case family == Array:
		return &ArrayType{Element: Null, ContainsNull: true}
	case family == Map:
		return &MapType{Key: Null, Value: Null, ValueContainsNull: true}
	}
	return &StructType{}
}

// CanStore reports whether ANSI's store assignment converts from to to.
func CanStore(from, to DataType) bool {
	source, target := from.Kind(), to.Kind()
	switch {
	case source == Null, from == to, source.IsNumeric() && target.IsNumeric(), source.IsDatetime() && target.IsDatetime():
		return true
	case target == String:
		return !source.IsNested()
	case source.IsANSIInterval():
		return source == target
	}
	return partsMatch(from, to, func(x, y StructField) bool { return CanStore(x.DataType, y.DataType) })
}

// CanCast reports whether CAST accepts these types.
func CanCast(from, to DataType) bool {
	source, target := from.Kind(), to.Kind()
	exact := func(k Kind) bool { return k.IsIntegral() || k == Decimal }
	switch {
	case source == Null, from == to, target == String:
		return true
	case source == String:
		return target != Null && !target.IsNested()
	case source.IsNumeric():
		return target.IsNumeric() || target == Boolean || target == Timestamp || exact(source) && target.IsANSIInterval()
	case source == Boolean:
		return target.IsNumeric()
	case source.IsDatetime():
		return target.IsDatetime() || source == Timestamp && target.IsNumeric()
	case source.IsANSIInterval():
		return source == target || exact(target)
	}
	return partsMatch(from, to, func(x, y StructField) bool {
		return CanCast(x.DataType, y.DataType) && (y.Nullable || !x.Nullable)
	})
}

// CastAddsNull reports whether Spark's schema calls the cast of a value that is never NULL nullable.
func CastAddsNull(from, to DataType) bool {
	source, target := from.Kind(), to.Kind()
	switch {
	case source == Null, from == to, target == String:
		return false
	case source == String:
		return target != Binary
	case source == Timestamp && target == Date, source == Date && target == Timestamp:
		return false
	case source == Date, target == Date, target == CalendarInterval:
		return true
	case target == Decimal:
		return !fitsDecimal(from, to.(DecimalType))
	case target == Timestamp:
		return source.IsFloating()
	case source == Timestamp:
		return target >= Byte && target <= Integer
	}
	return target.IsIntegral() && (source.IsFloating() || source == Decimal)
}

// fitsDecimal reports whether every value of from fits to, once rounded.
func fitsDecimal(from DataType, to DecimalType) bool {
	if decimal, ok := from.(DecimalType); ok && to.Precision-to.Scale > decimal.Precision-decimal.Scale {
		return true
	}
	return from == Boolean && to.Precision > to.Scale || CastNeverFails(from, to)
}

// SQLName spells t as CAST and error messages do, such as ARRAY<BIGINT>.
func SQLName(t DataType) string {
	switch t := t.(type) {
	case *ArrayType:
		return "ARRAY<" + SQLName(t.Element) + ">"
	case *MapType:
		return "MAP<" + SQLName(t.Key) + ", " + SQLName(t.Value) + ">"
	case *StructType:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = QuoteIfNeeded(field.Name) + ": " + SQLName(field.DataType)
			if !field.Nullable {
				fields[i] += " NOT NULL"
			}
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	}
	return strings.ToUpper(t.SimpleString())
}

// QuoteName puts each part of a name in backticks, and dots between them.
func QuoteName(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = "`" + strings.ReplaceAll(part, "`", "``") + "`"
	}
	return strings.Join(quoted, ".")
}

// QuoteIfNeeded puts name in backticks unless it is a plain identifier.
func QuoteIfNeeded(name string) string {
	for i, r := range name {
		if plain := r == '_' || r|0x20 >= 'a' && r|0x20 <= 'z' || i > 0 && r >= '0' && r <= '9'; !plain {
			return QuoteName(name)
		}
	}
	if name == "" {
		return "``"
	}
	return name
}

// WithFieldNames gives t with the field names of model, wherever the two have one shape.
func WithFieldNames(t, model DataType) DataType {
	fields, names := slices.Clone(parts(t)), parts(model)
	if !t.Kind().IsNested() || t.Kind() != model.Kind() || len(fields) != len(names) {
		return t
	}
	for i, name := range names {
		fields[i].Name, fields[i].DataType = name.Name, WithFieldNames(fields[i].DataType, name.DataType)
	}
	return fromParts(t.Kind(), fields)
}
