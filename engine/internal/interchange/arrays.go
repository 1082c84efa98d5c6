package interchange

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// ToArray copies one vector.
func ToArray(v *column.Vector) (arrow.Array, error) {
	exporter := NewExporter(new(types.StructType).Add("", v.Type))
	if err := exporter.Append(&column.Batch{Columns: []*column.Vector{v}, Rows: v.Len}); err != nil {
		return nil, err
	}
	return exporter.Table().Column(0).Data().Chunk(0), nil
}

// FromArray copies one array.
func FromArray(values arrow.Array) (*column.Vector, error) {
	schema := arrow.NewSchema([]arrow.Field{{Type: values.DataType(), Nullable: true}}, nil)
	_, rows, err := Import(array.NewRecord(schema, []arrow.Array{values}, int64(values.Len())))
	if err != nil {
		return nil, err
	}
	return rows.Children[0], nil
}
