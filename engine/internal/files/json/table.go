package json

import (
	"bytes"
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

type readOptions struct {
	format.Tolerance
	style                    scalar.Style
	singleQuotes, nonNumbers bool

	primitivesAsString, prefersDecimal, dropAllNull, inferTimestamp bool
}

func newReadOptions(given *format.Options, input format.Input) *readOptions {
	given.Refuse("singleVariantColumn", "enableDateTimeParsingFallback", "locale")
	given.RefuseOn("allowComments", "allowUnquotedFieldNames", "allowNumericLeadingZeros", "allowBackslashEscapingAnyCharacter", "allowUnquotedControlChars")
	// Every layout is read without being named, and inference reads all records.
	given.Bool("multiLine", true)
	given.Lookup("samplingRatio")
	if separator := given.String("lineSep", "\n"); separator != "\n" && separator != "\r\n" && separator != "\r" {
		given.Refuse("lineSep")
	}
	return &readOptions{
		Tolerance: format.NewTolerance(given), style: scalar.NewStyle(given, input.Settings),
		singleQuotes: given.Bool("allowSingleQuotes", true), nonNumbers: given.Bool("allowNonNumericNumbers", true),
		primitivesAsString: given.Bool("primitivesAsString", false), prefersDecimal: given.Bool("prefersDecimal", false),
		dropAllNull: given.Bool("dropFieldIfAllNull", false), inferTimestamp: given.Bool("inferTimestamp", false),
	}
}

type table struct {
	options    *readOptions
	files      []*content.File
	schema     *types.StructType
	statistics logical.Statistics
}

// Open prepares to read the input's files, and finds their schema.
func Open(ctx context.Context, input format.Input) (format.Table, error) {
	t := &table{options: newReadOptions(input.Options, input), schema: input.Schema}
	var err error
	countObjects := func(text []byte) int { return bytes.Count(text, []byte("{")) }
	if t.files, t.statistics, err = content.OpenAll(ctx, input, countObjects); err != nil {
		return nil, err
	}
	if t.schema != nil {
		return t, format.CheckTypes("JSON", t.schema, holds)
	}
	return t, t.inferSchema(ctx, input.Settings)
}

func holds(t types.DataType) bool {
	entries, isMap := t.(*types.MapType)
	return t != types.CalendarInterval && (!isMap || !entries.Key.Kind().IsNested() && entries.Key != types.Binary)
}

func (t *table) Schema() *types.StructType      { return t.schema }
func (t *table) Statistics() logical.Statistics { return t.statistics }

func (t *table) Pieces(ctx context.Context, file int, size int64, request scan.Request) ([]format.Piece, error) {
	f := t.files[file]
	cut, err := spans(ctx, f, size)
	return f.Pieces(cut, func(ctx context.Context, stored io.ReaderAt, span content.Span, emit format.Emit) error {
		return t.options.scan(ctx, f, stored, span, t.newBatcher(request, emit))
	}), err
}

// batcher is the sink that makes batches.
type batcher struct {
	request scan.Request
	emit    format.Emit
	root    *decoder
	// corrupt is the column that takes malformed records, or -1.
	corrupt int
	// texts has each row's record and starts where it is. broken lists the rows that are no JSON.
	texts   []string
	starts  []int
	broken  []int
	scratch column.Scratch
}

func (t *table) newBatcher(request scan.Request, emit format.Emit) *batcher {
	b := &batcher{request: request, emit: emit, corrupt: t.options.Position(t.schema)}
	b.root = newDecoder("", t.schema, t.options.style, request.Settings.CaseSensitive)
	all := t.options.NeedsAllColumns(request.Columns, b.corrupt)
	for i := range b.root.children {
		if !all && !slices.Contains(request.Columns, i) {
			b.root.children[i] = nil
		}
	}
	return b
}

func (b *batcher) object(r *records) { b.root.decodeStruct(&r.scanner) }
func (b *batcher) undo()             { b.root.truncate(len(b.texts)) }

func (b *batcher) accept(r *records, start int) error {
	b.texts, b.starts = append(b.texts, r.text[start:r.at]), append(b.starts, start)
	if len(b.texts) < format.BatchRows(b.request.Settings) {
		return nil
	}
	return b.endBlock(r)
}

func (b *batcher) malformed(r *records, text string) error {
	b.root.endStruct()
	b.broken, b.texts, b.starts = append(b.broken, len(b.texts)), append(b.texts, text), append(b.starts, r.at)
	return nil
}

func (b *batcher) endBlock(r *records) error {
	rows, s := len(b.texts), &b.scratch
	if rows == 0 {
		return nil
	}
	s.Reset()
	record, misfits := b.root.vector(s)
	if len(misfits) > 0 && r.mode == format.FailFast {
		m := slices.MinFunc(misfits, func(a, b misfit) int { return a.row - b.row })
		problem := fmt.Sprintf("the value %s in the column %s cannot be read as %s", format.Excerpt(m.text), m.in.path, types.SQLName(m.in.parser.Type))
		return format.Malformed(r.file.File, r.line(b.starts[m.row]), problem, m.in.parser.Cure(m.text))
	}
	sound := s.Bitmap(rows, true)
	for _, m := range misfits {
		sound.Clear(m.row)
	}
	for _, row := range b.broken {
		sound.Clear(row)
	}
	batch := &column.Batch{Columns: s.Vectors(len(b.request.Columns)), Rows: rows}
	for i, position := range b.request.Columns {
		if batch.Columns[i] = record.Children[position]; position == b.corrupt && r.mode == format.Permissive {
			batch.Columns[i] = format.CorruptRecords(b.texts, sound, s)
		}
	}
	err := r.mode.Emit(batch, sound, s, b.emit)
	b.root.truncate(0)
	b.texts, b.starts, b.broken = b.texts[:0], b.starts[:0], b.broken[:0]
	return err
}
