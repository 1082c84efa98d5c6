package types

import (
	"encoding/json"
	"fmt"
	"strings"
)

// TypeName implements DataType.
func (k Kind) TypeName() string { return treeName(k) }

// TypeName implements DataType.
func (DecimalType) TypeName() string { return Decimal.String() }

// TypeName implements DataType.
func (t IntervalType) TypeName() string { return t.SimpleString() }

// TypeName implements DataType.
func (*ArrayType) TypeName() string { return Array.String() }

// TypeName implements DataType.
func (*MapType) TypeName() string { return Map.String() }

// TypeName implements DataType.
func (*StructType) TypeName() string { return Struct.String() }

// SimpleString writes the field as in "id:bigint".
func (f StructField) SimpleString() string { return f.Name + ":" + f.DataType.SimpleString() }

// Names is FieldNames.
func (t *StructType) Names() []string { return t.FieldNames() }

// JSON writes the schema in the form that Spark's StructType.fromJson reads.
func (t *StructType) JSON() string { return JSON(t) }

// JSON writes a type in the form that Spark's DataType.fromJson reads.
func JSON(t DataType) string {
	switch t := t.(type) {
	case *ArrayType:
		return fmt.Sprintf(`{"containsNull":%t,"elementType":%s,"type":"array"}`, t.ContainsNull, JSON(t.Element))
	case *MapType:
		return fmt.Sprintf(`{"keyType":%s,"type":"map","valueContainsNull":%t,"valueType":%s}`, JSON(t.Key), t.ValueContainsNull, JSON(t.Value))
	case *StructType:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			name, _ := json.Marshal(field.Name) // a string always encodes
			fields[i] = fmt.Sprintf(`{"metadata":{},"name":%s,"nullable":%t,"type":%s}`, name, field.Nullable, JSON(field.DataType))
		}
		return `{"fields":[` + strings.Join(fields, ",") + `],"type":"struct"}`
	}
	return `"` + treeName(t) + `"`
}
