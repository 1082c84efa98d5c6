package unsaferow

import (
	"encoding/binary"
	"reflect"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/plans/sqlerr"
)

// sizePrefix is the bytes that say how long the next row of a stream is.
const sizePrefix = 4

// Codec turns Go values of one type into a stream of UnsafeRows and back. As in Spark's
// shuffles, each row follows its big-endian size. It may be used from several goroutines.
type Codec struct {
	slice        reflect.Type
	serializer   *encoder.Serializer
	deserializer *encoder.Deserializer
}

// NewCodec fails for a type that has no encoder. The times that it reads are in zone.
func NewCodec(t reflect.Type, zone *time.Location) (*Codec, error) {
	serializer, err := encoder.NewSerializer(t)
	if err != nil {
		return nil, err
	}
	deserializer, err := encoder.NewRowDeserializer(serializer.Schema(), t, zone)
	return &Codec{reflect.SliceOf(t), serializer, deserializer}, err
}

// Append adds to a stream a row for each element of a slice.
func (c *Codec) Append(stream []byte, values reflect.Value) ([]byte, error) {
	var s column.Scratch
	for from := 0; from < values.Len(); from += column.BatchRows {
		s.Reset()
		rows, err := c.serializer.Rows(values.Slice(from, min(from+column.BatchRows, values.Len())), &s)
		if err != nil {
			return nil, err
		}
		for row := range rows.Len {
			start := len(stream)
			stream = Append(appendZeros(stream, sizePrefix), rows.Children, row)
			size := len(stream) - start - sizePrefix
			if int(int32(size)) != size {
				return nil, sqlerr.Unsupported("a serialized value of more than 2 GB")
			}
			binary.BigEndian.PutUint32(stream[start:], uint32(size))
		}
	}
	return stream, nil
}

// Read gives a new slice of the values in a stream. They share no memory with it.
func (c *Codec) Read(stream []byte) (reflect.Value, error) {
	values, schema := reflect.New(c.slice).Elem(), c.serializer.Schema()
	builder := column.NewBuilder(schema)
	for len(stream) > 0 {
		for builder.Reset(); len(stream) > 0 && builder.Len() < column.BatchRows; {
			end := sizePrefix + int(binary.BigEndian.Uint32(stream))
			Read(builder, schema, stream[sizePrefix:end])
			stream = stream[end:]
		}
		if err := c.deserializer.Append(values, &column.Batch{Columns: builder.Vector().Children, Rows: builder.Len()}); err != nil {
			return values, err
		}
	}
	return values, nil
}
