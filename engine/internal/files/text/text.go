// Package text reads and writes files as lines. It may import content, format, column, scan and plans.
package text

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/scan"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// searchSize is the text after a cut in which a line's end is looked for.
const searchSize = 64 << 10

type table struct {
	// separator is empty for any of CR, LF and CR LF.
	separator  string
	whole      bool
	files      []*content.File
	schema     *types.StructType
	statistics logical.Statistics
}

func lineSeparator(given *format.Options, fallback string) string {
	separator, found := given.Lookup("lineSep")
	if !found {
		return fallback
	} else if separator == "" {
		given.Reject("lineSep", "cannot be empty")
	}
	return separator
}

func checkSchema(schema *types.StructType) error {
	if len(schema.Fields) != 1 {
		return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
			"Text data source supports only a single column, and you have %d columns.", len(schema.Fields))
	}
	return format.CheckTypes("Text", schema, func(t types.DataType) bool { return t == types.String })
}

// Open prepares to read the input's files as a column named value.
func Open(ctx context.Context, input format.Input) (format.Table, error) {
	t := &table{separator: lineSeparator(input.Options, ""), whole: input.Options.Bool("wholetext", false), schema: input.Schema}
	if t.schema == nil {
		t.schema = &types.StructType{Fields: []types.StructField{{Name: "value", DataType: types.String, Nullable: true}}}
	}
	var err error
	countLines := func(text []byte) int { return bytes.Count(text, []byte("\n")) }
	if t.files, t.statistics, err = content.OpenAll(ctx, input, countLines); err != nil {
		return nil, err
	}
	return t, checkSchema(t.schema)
}

func (t *table) Schema() *types.StructType      { return t.schema }
func (t *table) Statistics() logical.Statistics { return t.statistics }

func (t *table) Pieces(ctx context.Context, file int, size int64, request scan.Request) ([]format.Piece, error) {
	f := t.files[file]
	spans, err := f.Cut(ctx, 0, size, func(stored io.ReaderAt, offset int64) (int64, error) {
		if t.whole || len(t.separator) > 1 {
			return -1, nil
		}
		window, err := f.Window(stored, offset, searchSize)
		if at := bytes.IndexByte(window, (t.separator + "\n")[0]); at >= 0 {
			return offset + int64(at) + 1, err
		}
		return -1, err
	})
	return f.Pieces(spans, func(ctx context.Context, stored io.ReaderAt, span content.Span, emit format.Emit) error {
		var lines []string
		var scratch column.Scratch
		return f.Blocks(ctx, stored, span, func(block content.Block) (used int, err error) {
			lines, used = t.split(lines[:0], content.String(block.Text), block.Last)
			for chunk := range slices.Chunk(lines, format.BatchRows(request.Settings)) {
				scratch.Reset()
				columns := slices.Repeat([]*column.Vector{column.OfStrings(types.String, chunk, nil, &scratch)}, len(request.Columns))
				if err := emit(&column.Batch{Columns: columns, Rows: len(chunk)}); err != nil {
					return 0, err
				}
			}
			return used, nil
		})
	}), err
}

// split appends the whole lines of a block, and returns their length.
func (t *table) split(lines []string, text string, last bool) (_ []string, used int) {
	separator, anyBreak := t.separator, t.separator == "" && strings.IndexByte(text, '\r') >= 0
	if separator == "" {
		separator = "\n"
	}
	for !t.whole {
		rest, length := text[used:], len(separator)
		var end int
		if !anyBreak {
			end = strings.Index(rest, separator)
		} else if end = strings.IndexAny(rest, "\r\n"); end >= 0 && strings.HasPrefix(rest[end:], "\r\n") {
			length = 2
		} else if end == len(rest)-1 && !last {
			break
		}
		if end < 0 {
			break
		}
		lines, used = append(lines, rest[:end]), used+end+length
	}
	if last && (used < len(text) || t.whole) {
		return append(lines, text[used:]), len(text)
	}
	return lines, used
}

type writer struct {
	*content.Writer
	separator string
}

// NewEncoder prepares to write a column of strings as lines. A null is an empty line.
func NewEncoder(output format.Output) (format.Encoder, error) {
	separator, target := lineSeparator(output.Options, "\n"), content.NewTarget(output.Options)
	if err := output.Options.Finish(); err != nil {
		return format.Encoder{}, err
	}
	start := func(file io.Writer) (format.FileWriter, error) {
		out, err := target.Start(file)
		return &writer{out, separator}, err
	}
	return format.Encoder{Extension: ".txt" + target.Extension(), Start: start}, checkSchema(output.Schema)
}

func (w *writer) Write(batch *column.Batch) error {
	for row, v := 0, batch.Columns[0]; row < batch.Rows; row++ {
		if !v.IsNull(row) {
			w.Text = append(w.Text, v.StringAt(row)...)
		}
		w.Text = append(w.Text, w.separator...)
	}
	return w.Spill()
}
