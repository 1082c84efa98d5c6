package connect

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/interchange"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	// inlineBytes is the most rows' bytes that travel inside each plan that reads them. More are uploaded, once.
	inlineBytes = 64 << 10
	// uploadBytes is half of the largest piece that Spark takes by default.
	uploadBytes = 8 << 20
)

func (t *translator) source(p *logical.Relation) *pb.Relation {
	local, ok := p.Source.(interface{ Table() *column.Batch })
	if !ok {
		t.fail(sqlerr.Unsupported("sending a cluster rows that only this machine's engine can read"))
		return &pb.Relation{}
	}
	return t.rows(p.Source.Schema(), local.Table())
}

func (t *translator) values(p *logical.LocalRelation) *pb.Relation {
	if len(p.Attributes) == 0 {
		return project(&pb.Relation{Range: &pb.Range{End: int64(len(p.Rows)), Step: 1, NumPartitions: new(int32(1))}})
	}
	rows := &column.Batch{Rows: len(p.Rows)}
	for i, attribute := range p.Attributes {
		cells := mapSlice(p.Rows, func(row []types.Value) types.Value { return row[i] })
		rows.Columns = append(rows.Columns, column.FromValues(attribute.DataType, cells...))
	}
	return t.rows(expr.SchemaOf(p.Attributes), rows)
}

func (t *translator) rows(schema *types.StructType, rows *column.Batch) *pb.Relation {
	if rows.Rows == 0 {
		return &pb.Relation{LocalRelation: &pb.LocalRelation{Schema: new(schema.JSON())}}
	}
	if size := byteSize(rows); size <= inlineBytes {
		data, err := interchange.Marshal(schema, rows)
		t.fail(err)
		return &pb.Relation{LocalRelation: &pb.LocalRelation{Schema: new(schema.JSON()), Data: data}}
	}
	schemaHash, err := t.upload(t.ctx, "cache", []byte(schema.JSON()))
	t.fail(err)
	uploaded := &pb.ChunkedCachedLocalRelation{Schemahash: &schemaHash}
	pieceRows := max(1, rows.Rows/(1+byteSize(rows)/(uploadBytes/2)))
	for from := 0; from < rows.Rows; from += pieceRows {
		t.uploadRows(uploaded, schema, rows.Slice(from, min(from+pieceRows, rows.Rows), new(column.Scratch)))
	}
	return &pb.Relation{ChunkedCachedLocalRelation: uploaded}
}

// uploadRows halves a piece whose rows are larger than the average.
func (t *translator) uploadRows(uploaded *pb.ChunkedCachedLocalRelation, schema *types.StructType, rows *column.Batch) {
	if t.err != nil {
		return
	}
	data, err := interchange.Marshal(schema, rows)
	if t.fail(err); len(data) > uploadBytes && rows.Rows > 1 {
		t.uploadRows(uploaded, schema, rows.Slice(0, rows.Rows/2, new(column.Scratch)))
		t.uploadRows(uploaded, schema, rows.Slice(rows.Rows/2, rows.Rows, new(column.Scratch)))
	} else if err == nil {
		hash, err := t.upload(t.ctx, "cache", data)
		t.fail(err)
		uploaded.Datahashes = append(uploaded.Datahashes, hash)
	}
}

func byteSize(rows *column.Batch) (size int) {
	for _, v := range rows.Columns {
		size += v.ByteSize()
	}
	return size
}
