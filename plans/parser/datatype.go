package parser

import (
	"strconv"

	"gospark/plans/types"
)

func simpleType(name string) types.DataType {
	switch name {
	case "VOID":
		return types.Null
	case "BOOLEAN":
		return types.Boolean
	case "TINYINT", "BYTE":
		return types.Byte
	case "SMALLINT", "SHORT":
		return types.Short
	case "INT", "INTEGER":
		return types.Integer
	case "BIGINT", "LONG":
		return types.Long
	case "FLOAT", "REAL":
		return types.Float
	case "DOUBLE":
		return types.Double
	case "STRING":
		return types.String
	case "BINARY":
		return types.Binary
	case "DATE":
		return types.Date
	case "TIMESTAMP", "TIMESTAMP_LTZ":
		return types.Timestamp
	case "TIMESTAMP_NTZ":
		return types.TimestampNTZ
	}
	return nil
}

func (p *parser) dataType() types.DataType {
	p.enter()
	defer p.leave()
	if !p.peek().isName() {
		p.unexpected("expected a type")
	}
	t := p.advance()
	if t.key == "TIMESTAMP" && p.accept("WITHOUT", "TIME", "ZONE") {
		return types.TimestampNTZ
	}
	if simple := simpleType(t.key); simple != nil && !p.at("(") {
		p.refuseCollation()
		return simple
	}
	switch t.key {
	case "DECIMAL", "DEC", "NUMERIC":
		return p.decimalType(t)
	case "CHAR", "CHARACTER", "VARCHAR":
		if !p.accept("(") {
			p.fail(t, "DATATYPE_MISSING_SIZE", "DataType %q requires a length parameter, for example %[1]q(10).", t.key)
		}
		p.integer()
		p.expect(")")
		return types.String
	case "INTERVAL":
		if _, ok := intervalField(p.peek().key); ok {
			return p.intervalFields()
		}
		return types.CalendarInterval
	case "ARRAY", "MAP", "STRUCT":
		return p.nestedType(t)
	case "VARIANT", "TIME", "GEOMETRY", "GEOGRAPHY":
		p.unsupported(t, "the "+t.key+" type")
	}
	p.fail(t, "UNSUPPORTED_DATATYPE", "Unsupported data type %q.", p.source(t))
	return nil
}

func (p *parser) refuseCollation() {
	if t := p.peek(); p.at("COLLATE") && p.ahead(1).isName() && !p.accept("COLLATE", "UTF8_BINARY") {
		p.unsupported(t, "collations")
	}
}

func (p *parser) integer() int {
	n, err := strconv.ParseInt(p.source(p.peek()), 10, 32)
	if err != nil {
		p.unexpected("expected an integer")
	}
	p.advance()
	return int(n)
}

func (p *parser) decimalType(at token) types.DecimalType {
	decimal := types.DecimalType{Precision: 10}
	if p.accept("(") {
		decimal.Precision = p.integer()
		if p.accept(",") {
			decimal.Scale = p.integer()
		}
		p.expect(")")
	}
	p.checkDecimal(at, decimal)
	return decimal
}

func (p *parser) checkDecimal(at token, decimal types.DecimalType) {
	if decimal.Precision > types.MaxPrecision {
		p.fail(at, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "Decimal precision %d exceeds max precision %d.",
			decimal.Precision, types.MaxPrecision)
	}
	if decimal.Scale > decimal.Precision {
		p.fail(at, "INVALID_DECIMAL_TYPE", "Decimal scale (%d) cannot be greater than precision (%d).", decimal.Scale, decimal.Precision)
	}
}

func intervalField(key string) (types.IntervalField, bool) {
	for field, name := range [...]string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"} {
		if key == name || key == name+"S" {
			return types.IntervalField(field), true
		}
	}
	return 0, false
}

// intervalFields parses DAY or DAY TO SECOND.
func (p *parser) intervalFields() types.IntervalType {
	field := func() types.IntervalField {
		field, ok := intervalField(p.peek().key)
		if !ok {
			p.unexpected("expected a unit from YEAR to SECOND")
		}
		p.advance()
		return field
	}
	at, start := p.peek(), field()
	if !p.accept("TO") {
		return types.IntervalType{Start: start, End: start}
	}
	end := field()
	if end <= start || start <= types.Month && end > types.Month {
		p.fail(at, "INVALID_INTERVAL_FORMAT", "Intervals from %v to %v are not supported.", start, end)
	}
	return types.IntervalType{Start: start, End: end}
}

func (p *parser) nestedType(name token) types.DataType {
	if name.key == "STRUCT" && (p.accept("<>") || p.accept("<", ">")) {
		return &types.StructType{}
	}
	if !p.accept("<") {
		p.fail(name, "INCOMPLETE_TYPE_DEFINITION."+name.key,
			"Incomplete complex type: write it as ARRAY<INT>, MAP<STRING, INT> or STRUCT<name: INT>.")
	}
	var nested types.DataType
	switch name.key {
	case "ARRAY":
		nested = &types.ArrayType{Element: p.dataType(), ContainsNull: true}
	case "MAP":
		key := p.dataType()
		p.expect(",")
		nested = &types.MapType{Key: key, Value: p.dataType(), ValueContainsNull: true}
	default:
		nested = &types.StructType{Fields: list(p, p.field)}
	}
	p.expect(">")
	return nested
}

func (p *parser) field() types.StructField {
	name := p.definedName()
	p.accept(":")
	field := types.StructField{Name: name, DataType: p.dataType(), Nullable: !p.accept("NOT", "NULL")}
	p.skipComment()
	return field
}

func (p *parser) skipComment() {
	if p.accept("COMMENT") {
		p.stringValue()
	}
}
