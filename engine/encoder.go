package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/unsaferow"
	"gospark/plans/types"
	"gospark/render"
)

// Encoder turns values of a Go type into rows and back. It is a Schema, a Serializer and a Deserializer.
type Encoder struct {
	goType reflect.Type
	schema *StructType
	// source is the columns of the Dataset that the Encoder came from, if it did.
	source *StructType
}

// EncoderOf returns the Encoder of T. It fails, naming the field, if part of T has no column type.
func EncoderOf[T any]() Encoder { return encoderOf(reflect.TypeFor[T]()) }

func encoderOf(t reflect.Type) Encoder {
	if t == reflect.TypeFor[Row]() {
		panic(invalidArgument("The type Row does not say what its columns are. Use RowEncoder(schema), or a DataFrame's Encoder()."))
	}
	return Encoder{goType: t, schema: must(encoder.SchemaOf(t))}
}

// RowEncoder returns the Encoder of Rows that have a schema: a StructType or DDL.
func RowEncoder(schema any) Encoder {
	return Encoder{goType: reflect.TypeFor[Row](), schema: asSchema("RowEncoder", schema)}
}

// Encoder returns the RowEncoder of the schema.
func (df DataFrame) Encoder() Encoder { return RowEncoder(df.Schema()) }

// Encoder returns the Encoder of T. Its Deserializer reads this Dataset's columns, with the up-casts that they need.
func (ds Dataset[T]) Encoder() Encoder { return ds.encoderFor(reflect.TypeFor[T]()) }

func (df DataFrame) encoderFor(t reflect.Type) Encoder {
	if t == reflect.TypeFor[Row]() {
		return df.Encoder()
	}
	e := encoderOf(t)
	e.source = df.Schema()
	return e
}

func (e Encoder) assigned() Encoder {
	if e.schema == nil {
		panic(invalidArgument("The Encoder is its zero value. EncoderOf and RowEncoder make one."))
	}
	return e
}

// Schema describes the columns that the values become.
func (e Encoder) Schema() *StructType { return encoder.Clone(e.assigned().schema).(*StructType) }

// Serializer describes the steps from a value to its columns.
func (e Encoder) Serializer() EncoderTree {
	return EncoderTree{e.serializer().Tree()}
}

func (e Encoder) serializer() *encoder.Serializer {
	if e.assigned().goType == reflect.TypeFor[Row]() {
		return encoder.NewRowSerializer(e.schema, time.UTC)
	}
	return must(encoder.NewSerializer(e.goType))
}

// Deserializer describes the steps from columns to a value.
func (e Encoder) Deserializer() EncoderTree {
	return EncoderTree{must(encoder.NewRowDeserializer(cmp.Or(e.source, e.assigned().schema), e.goType, time.UTC)).Tree()}
}

// String names the Go type and its columns.
func (e Encoder) String() string {
	if e.schema == nil {
		return "Encoder(unassigned)"
	}
	return fmt.Sprintf("Encoder[%s](%s)", e.goType, e.schema.ToDDL())
}

// ToRow serializes one value of the Encoder's type.
func (e Encoder) ToRow(value any) UnsafeRow {
	values := reflect.MakeSlice(reflect.SliceOf(e.assigned().goType), 1, 1)
	if given := reflect.ValueOf(value); given.IsValid() && given.Type().AssignableTo(e.goType) {
		values.Index(0).Set(given)
	} else if n, isConstant := value.(int); isConstant && values.Index(0).CanInt() && !e.goType.OverflowInt(int64(n)) {
		values.Index(0).SetInt(int64(n))
	} else if value != nil || !encoder.HoldsNull(e.goType) {
		panic(wrongType("ToRow", "a "+e.goType.String(), value))
	}
	rows := must(e.serializer().Rows(values, new(column.Scratch)))
	return UnsafeRow{schema: e.schema, bytes: unsaferow.Append(nil, rows.Children, 0)}
}

// FromRow deserializes a row as a value of the Encoder's type, matching columns as DataFrame.As does. Times are in UTC.
func (e Encoder) FromRow(row UnsafeRow) any {
	builder := column.NewBuilder(row.Schema())
	unsaferow.Read(builder, row.Schema(), row.bytes)
	deserializer := must(encoder.NewRowDeserializer(row.Schema(), e.assigned().goType, time.UTC))
	return must(deserializer.Slice(builder.Vector())).Index(0).Interface()
}

// EncoderTree is a serializer or a deserializer: each step above those that feed it.
type EncoderTree struct{ root *encoder.Tree }

// TreeString writes a line for each step.
func (t EncoderTree) TreeString() string {
	if t.root == nil {
		return ""
	}
	return render.Tree(t.root, func(step *encoder.Tree) (string, []*encoder.Tree) {
		if step.Label == "" {
			return step.Head(), step.Args
		}
		return step.Label + ": " + step.Head(), step.Args
	})
}

// String is TreeString without the last line break.
func (t EncoderTree) String() string { return strings.TrimSuffix(t.TreeString(), "\n") }

// UnsafeRow is a row in Spark's binary format, byte for byte: null bits, an 8-byte slot for each field, and a variable part.
// Encoder.ToRow makes one.
type UnsafeRow struct {
	schema *StructType
	bytes  []byte
}

// Schema describes the fields.
func (r UnsafeRow) Schema() *StructType {
	return encoder.Clone(cmp.Or(r.schema, new(types.StructType))).(*StructType)
}

// Bytes returns a copy of the row.
func (r UnsafeRow) Bytes() []byte { return bytes.Clone(r.bytes) }

// GetBytes is Bytes.
func (r UnsafeRow) GetBytes() []byte { return r.Bytes() }

// SizeInBytes is the length of Bytes.
func (r UnsafeRow) SizeInBytes() int { return len(r.bytes) }

// GetSizeInBytes is SizeInBytes.
func (r UnsafeRow) GetSizeInBytes() int { return r.SizeInBytes() }

// NumFields is the number of slots.
func (r UnsafeRow) NumFields() int { return len(r.Schema().Fields) }

// IsNullAt reads the null bit of a field, counted from 0.
func (r UnsafeRow) IsNullAt(field int) bool {
	if field < 0 || field >= r.NumFields() {
		panic(invalidArgument("There is no field %d: the row has %d.", field, r.NumFields()))
	}
	return unsaferow.IsNull(r.bytes, field)
}

// Dump shows the bytes eight to a line, each with its offset and what it means.
func (r UnsafeRow) Dump() string { return unsaferow.Dump(r.bytes, r.Schema()) }

// MIMEBundle makes a cell display the Dump.
func (r UnsafeRow) MIMEBundle() host.Bundle {
	return host.Bundle{"text/plain": strings.TrimSuffix(r.Dump(), "\n")}
}

// String writes each 8-byte word in hexadecimal, as Spark does: [0,7,1800000003,616441].
func (r UnsafeRow) String() string {
	words := make([]string, len(r.bytes)/8)
	for i := range words {
		words[i] = fmt.Sprintf("%x", binary.LittleEndian.Uint64(r.bytes[8*i:]))
	}
	return "[" + strings.Join(words, ",") + "]"
}
