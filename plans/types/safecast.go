package types

// CastNeverFails reports whether every value of from has a value of to.
func CastNeverFails(from, to DataType) bool {
	source, target := from.Kind(), to.Kind()
	switch {
	case source == Null, target == String, Equal(from, to):
		return true
	case source.IsNumeric() && target.IsFloating():
		return true
	case source.IsIntegral() && target.IsIntegral():
		return source <= target
	case target == Decimal && (source.IsIntegral() || source == Decimal):
		narrow, wide := AsDecimal(from), to.(DecimalType)
		return wide.Scale >= narrow.Scale && wide.Precision-wide.Scale >= narrow.Precision-narrow.Scale
	}
	return false
}

// AsDecimal returns the decimal type that holds every value of an integral or decimal type.
func AsDecimal(t DataType) DecimalType {
	if decimal, ok := t.(DecimalType); ok {
		return decimal
	}
	return DecimalType{Precision: [...]int{Byte: 3, Short: 5, Integer: 10, Long: 20}[t.Kind()]}
}
