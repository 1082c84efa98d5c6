package types

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Add returns the schema with one more field, which is nullable unless false follows.
// The schema that it is called on stays as it is.
func (t *StructType) Add(name string, dataType DataType, nullable ...bool) *StructType {
	field := StructField{Name: name, DataType: dataType, Nullable: len(nullable) == 0 || nullable[0]}
	return &StructType{Fields: append(slices.Clip(t.Fields), field)}
}

// FieldNames lists the names of the fields, in order.
func (t *StructType) FieldNames() []string {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = field.Name
	}
	return names
}

// ToDDL writes the schema as in "id BIGINT NOT NULL,name STRING".
func (t *StructType) ToDDL() string {
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = QuoteIfNeeded(field.Name) + " " + SQLName(field.DataType)
		if !field.Nullable {
			fields[i] += " NOT NULL"
		}
	}
	return strings.Join(fields, ",")
}

func (t *StructType) String() string { return t.SimpleString() }
func (t *ArrayType) String() string  { return t.SimpleString() }
func (t *MapType) String() string    { return t.SimpleString() }
func (t DecimalType) String() string { return t.SimpleString() }

// TreeString draws the schema as PrintSchema does, down to the depth given or to its leaves.
func (t *StructType) TreeString(depth ...int) string {
	levels := math.MaxInt
	if len(depth) > 0 && depth[0] > 0 {
		levels = depth[0]
	}
	var tree strings.Builder
	tree.WriteString("root\n")
	writeTree(&tree, t, " |", levels)
	return tree.String()
}

func writeTree(tree *strings.Builder, t DataType, prefix string, levels int) {
	if levels == 0 {
		return
	}
	branch := func(name string, child DataType, remark string) {
		fmt.Fprintf(tree, "%s-- %s: %s%s\n", prefix, EscapeControls(name), treeName(child), remark)
		writeTree(tree, child, prefix+"    |", levels-1)
	}
	switch t := t.(type) {
	case *StructType:
		for _, field := range t.Fields {
			branch(field.Name, field.DataType, fmt.Sprintf(" (nullable = %t)", field.Nullable))
		}
	case *ArrayType:
		branch("element", t.Element, fmt.Sprintf(" (containsNull = %t)", t.ContainsNull))
	case *MapType:
		branch("key", t.Key, "")
		branch("value", t.Value, fmt.Sprintf(" (valueContainsNull = %t)", t.ValueContainsNull))
	}
}

func treeName(t DataType) string {
	switch kind := t.Kind(); {
	case kind.IsIntegral():
		return [...]string{Byte: "byte", Short: "short", Integer: "integer", Long: "long"}[kind]
	case kind.IsNested():
		return kind.String()
	}
	return t.SimpleString()
}

var controlEscapes = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// EscapeControls writes the characters that would break a line of output as Spark does: \n, \t and the like.
func EscapeControls(text string) string { return controlEscapes.Replace(text) }
