package csv

import (
	"context"
	"fmt"
	"io"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/engine/internal/scan"
	"gospark/plans/logical"
	"gospark/plans/types"
)

type table struct {
	options *readOptions
	files   []*file
	schema  *types.StructType
	// inferred has the way to read each column, if the types were inferred.
	inferred []scalar.Parser
	// corrupt is the column that takes malformed records, or -1.
	corrupt int
}

// Open finds the layout of each of the input's files, and the schema.
func Open(ctx context.Context, input format.Input) (format.Table, error) {
	o, err := newReadOptions(input.Options, input.Settings)
	if err != nil {
		return nil, err
	}
	t := &table{options: o, schema: input.Schema, files: make([]*file, len(input.Files)), corrupt: -1}
	expected := 0
	if t.schema != nil {
		if err := format.CheckTypes("CSV", t.schema, holds); err != nil {
			return nil, err
		}
		t.corrupt = o.Position(t.schema)
		expected = len(t.dataColumns())
	}
	err = format.Parallel(ctx, len(t.files), input.Settings, func(i int) (err error) {
		t.files[i], err = openFile(ctx, input.Files[i], o, expected)
		return format.ReadError(input.Files[i], err)
	})
	if err != nil {
		return nil, err
	}
	if t.schema != nil {
		return t, t.matchSchema(input.Settings.CaseSensitive)
	}
	if err := t.nameColumns(input.Settings.CaseSensitive); err != nil || !o.infer {
		return t, err
	}
	return t, t.inferTypes(ctx, input)
}

func (t *table) Schema() *types.StructType { return t.schema }

func (t *table) Statistics() logical.Statistics {
	var statistics logical.Statistics
	for _, f := range t.files {
		if size := float64(max(f.Length()-f.start, 0)); f.rowBytes > 0 {
			statistics.Rows, statistics.Bytes = statistics.Rows+size/f.rowBytes, statistics.Bytes+size
		}
	}
	return statistics
}

func (t *table) Pieces(ctx context.Context, file int, size int64, request scan.Request) ([]format.Piece, error) {
	f := t.files[file]
	spans, err := f.spans(ctx, size)
	return f.Pieces(spans, func(ctx context.Context, stored io.ReaderAt, span content.Span, emit format.Emit) error {
		c := t.newConverter(f, request.Columns)
		return f.eachBatch(ctx, stored, span, format.BatchRows(request.Settings), func(r *records) error { return c.convert(r, emit) })
	}), err
}

// converter turns records into batches.
type converter struct {
	*table
	requested []int
	// parsers has one for each column that must be parsed, at the column's position.
	parsers []*scalar.Parser
	vectors []*column.Vector
}

func (t *table) newConverter(f *file, requested []int) *converter {
	n := len(t.schema.Fields)
	c := &converter{table: t, requested: requested, parsers: make([]*scalar.Parser, n), vectors: make([]*column.Vector, n)}
	all := t.options.NeedsAllColumns(requested, t.corrupt)
	for i, field := range t.schema.Fields {
		switch {
		case f.fields[i] < 0, !all && !slices.Contains(requested, i):
		case t.inferred != nil:
			c.parsers[i] = new(t.inferred[i])
		default:
			c.parsers[i] = &scalar.Parser{Style: t.options.style.Separated(f.dialect.separator), Type: field.DataType}
		}
	}
	return c
}

func (c *converter) convert(r *records, emit format.Emit) error {
	s, rows := &r.scratch, len(r.numbers)
	sound := s.Bitmap(rows, true)
	for _, row := range r.misshapen {
		sound.Clear(row)
	}
	firstRow, firstColumn := rows, -1
	for i, parser := range c.parsers {
		if parser == nil {
			continue
		}
		c.vectors[i] = parser.ParseFields(r.field(r.file.fields[i]), s)
		for _, row := range parser.Bad {
			if sound.Clear(row); row < firstRow {
				firstRow, firstColumn = row, i
			}
		}
	}
	if firstColumn >= 0 && c.options.Mode == format.FailFast {
		return c.badValue(r, int(r.numbers[firstRow]), firstColumn)
	}
	batch := &column.Batch{Columns: s.Vectors(len(c.requested)), Rows: rows}
	for i, position := range c.requested {
		switch {
		case position == c.corrupt:
			batch.Columns[i] = format.CorruptRecords(r.lines(), sound, s)
		case c.parsers[position] == nil:
			batch.Columns[i] = column.Nulls(c.schema.Fields[position].DataType, rows, s)
		default:
			batch.Columns[i] = c.vectors[position]
		}
	}
	return c.options.Mode.Emit(batch, sound, s, emit)
}

func (r *records) lines() []string {
	lines := r.scratch.Strings(len(r.numbers))
	for row, record := range r.numbers {
		lines[row] = r.line(int(record))
	}
	return lines
}

func (c *converter) badValue(r *records, record, position int) error {
	field := c.schema.Fields[position]
	text, _ := r.value(record, r.file.fields[position])
	line, cure := r.lineNumber(record), c.parsers[position].Cure(text)
	if !c.options.header && (line == 1 || text == field.Name) {
		cure = "If that line names the columns, set the option header to true."
	} else if cure == "" {
		cure = "If it stands for a missing value, set the option nullValue."
	}
	problem := fmt.Sprintf("the value %s in the column %s cannot be read as %s",
		format.Excerpt(text), types.QuoteName(field.Name), types.SQLName(field.DataType))
	return format.Malformed(r.file.File.File, line, problem, cure)
}
