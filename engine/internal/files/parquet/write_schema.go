package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"gospark/plans/types"
)

// wideDecimalSize is the bytes of a decimal of more than 18 digits.
const wideDecimalSize = 16

func describeSchema(schema *types.StructType) []meta.SchemaElement {
	elements := appendElement(nil, "spark_schema", schema, meta.Required)
	elements[0].RepetitionType.Reset()
	return elements
}

func appendElement(elements []meta.SchemaElement, name string, t types.DataType, repetition meta.FieldRepetitionType) []meta.SchemaElement {
	e := meta.SchemaElement{Name: name, RepetitionType: thrift.New(repetition)}
	repeated := func(name string, children int32) meta.SchemaElement {
		return meta.SchemaElement{Name: name, RepetitionType: thrift.New(meta.Repeated), NumChildren: thrift.New(children)}
	}
	switch t := t.(type) {
	case *types.StructType:
		e.NumChildren.Set(int32(len(t.Fields)))
		elements = append(elements, e)
		for _, field := range t.Fields {
			elements = appendElement(elements, field.Name, field.DataType, meta.Optional)
		}
		return elements
	case *types.ArrayType:
		e.NumChildren.Set(1)
		annotate(&e, &meta.ListType{}, deprecated.List)
		return appendElement(append(elements, e, repeated("list", 1)), "element", t.Element, meta.Optional)
	case *types.MapType:
		e.NumChildren.Set(1)
		annotate(&e, &meta.MapType{}, deprecated.Map)
		elements = appendElement(append(elements, e, repeated("key_value", 2)), "key", t.Key, meta.Required)
		return appendElement(elements, "value", t.Value, meta.Optional)
	}
	e.Type.Set(annotateLeaf(&e, t))
	return append(elements, e)
}

func annotate(e *meta.SchemaElement, logical meta.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	e.ConvertedType.Set(converted)
}

// annotateLeaf returns the physical type.
func annotateLeaf(e *meta.SchemaElement, t types.DataType) meta.Type {
	micros := meta.TimeUnit{Value: &meta.MicroSeconds{}}
	switch t.Kind() {
	case types.Null:
		e.LogicalType.Value = &meta.NullType{}
	case types.Boolean:
		return meta.Boolean
	case types.Byte:
		annotate(e, &meta.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
	case types.Short:
		annotate(e, &meta.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case types.Date:
		annotate(e, &meta.DateType{}, deprecated.Date)
	case types.Long, types.DayTimeInterval:
		return meta.Int64
	case types.Float:
		return meta.Float
	case types.Double:
		return meta.Double
	case types.String:
		annotate(e, &meta.StringType{}, deprecated.UTF8)
		return meta.ByteArray
	case types.Binary:
		return meta.ByteArray
	case types.Timestamp:
		annotate(e, &meta.TimestampType{IsAdjustedToUTC: true, Unit: micros}, deprecated.TimestampMicros)
		return meta.Int64
	case types.TimestampNTZ:
		e.LogicalType.Value = &meta.TimestampType{Unit: micros}
		return meta.Int64
	case types.Decimal:
		precision, scale := int32(t.(types.DecimalType).Precision), int32(t.(types.DecimalType).Scale)
		annotate(e, &meta.DecimalType{Precision: precision, Scale: scale}, deprecated.Decimal)
		if e.Precision, e.Scale = thrift.New(precision), thrift.New(scale); precision > 18 {
			e.TypeLength.Set(wideDecimalSize)
			return meta.FixedLenByteArray
		} else if precision > 9 {
			return meta.Int64
		}
	}
	return meta.Int32
}

// leafPaths returns the names that lead to each leaf of a schema that we made.
func leafPaths(elements []meta.SchemaElement) (paths [][]string) {
	var walk func(above []string)
	walk = func(above []string) {
		e := elements[0]
		elements, above = elements[1:], append(slices.Clip(above), e.Name)
		if e.Type.Valid {
			paths = append(paths, above[1:])
		}
		for range e.NumChildren.V {
			walk(above)
		}
	}
	walk(nil)
	return paths
}
