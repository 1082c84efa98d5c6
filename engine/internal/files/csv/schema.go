package csv

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// inferenceSpan is the text that one task infers types from.
const inferenceSpan = 16 << 20

// dataColumns returns the positions of the columns that come from fields.
func (t *table) dataColumns() []int {
	var positions []int
	for i := range t.schema.Fields {
		if i != t.corrupt {
			positions = append(positions, i)
		}
	}
	return positions
}

// columns returns the file's own columns, as strings. Empty and repeated names get their position, as in Spark.
func (f *file) columns(caseSensitive bool) []types.StructField {
	fold := strings.ToLower
	if caseSensitive {
		fold = strings.Clone
	}
	uses := map[string]int{}
	for _, name := range f.names {
		uses[fold(name)]++
	}
	fields := make([]types.StructField, f.width)
	for i := range fields {
		name := "_c" + strconv.Itoa(i)
		if f.names != nil && f.names[i] != "" {
			if name = f.names[i]; uses[fold(name)] > 1 {
				name += strconv.Itoa(i)
			}
		}
		fields[i] = types.StructField{Name: name, DataType: types.String, Nullable: true}
	}
	return fields
}

// locate sets f.fields by name, and returns how many columns were found, and how many of them out of place.
func (t *table) locate(f *file, caseSensitive bool) (found, moved int) {
	own := f.columns(caseSensitive)
	f.fields = slices.Repeat([]int{-1}, len(t.schema.Fields))
	for place, position := range t.dataColumns() {
		name := t.schema.Fields[position].Name
		at := place
		if place >= len(own) || own[place].Name != name {
			at = format.FindField(own, name, caseSensitive)
		}
		if f.fields[position] = at; at >= 0 {
			if found++; at != place {
				moved++
			}
		}
	}
	return found, moved
}

func (t *table) takeInOrder(f *file) {
	positions := t.dataColumns()
	f.fields, f.width = slices.Repeat([]int{-1}, len(t.schema.Fields)), len(positions)
	for place, position := range positions {
		f.fields[position] = place
	}
}

// matchSchema finds the user's columns in each file. Names of the user's own, in the file's order, rename its columns.
func (t *table) matchSchema(caseSensitive bool) error {
	wanted := len(t.dataColumns())
	for _, f := range t.files {
		if f.names == nil || t.options.byPosition {
			t.takeInOrder(f)
			continue
		}
		switch found, moved := t.locate(f, caseSensitive); {
		case found == wanted:
		case moved > 0, t.options.byName:
			return t.headerMismatch(f, "Give the schema the header's names, or set the option enforceSchema to true to take columns in order.")
		default:
			t.takeInOrder(f)
		}
	}
	return nil
}

func (t *table) headerMismatch(f *file, cure string) error {
	var names []string
	for _, position := range t.dataColumns() {
		names = append(names, t.schema.Fields[position].Name)
	}
	return sqlerr.New("CSV_HEADER_MISMATCH", "The header of %s has the columns %s, but the schema has %s. %s",
		f.Path, strings.Join(f.names, ", "), strings.Join(names, ", "), cure)
}

// nameColumns makes a schema of strings from the first file that has a record.
func (t *table) nameColumns(caseSensitive bool) error {
	first := slices.IndexFunc(t.files, func(f *file) bool { return f.width > 0 })
	if first < 0 {
		return format.CannotInfer("CSV")
	}
	t.schema = &types.StructType{Fields: t.files[first].columns(caseSensitive)}
	if t.options.merge {
		for _, f := range t.files[first+1:] {
			for _, field := range f.columns(caseSensitive) {
				if format.FindField(t.schema.Fields, field.Name, caseSensitive) < 0 {
					t.schema.Fields = append(t.schema.Fields, field)
				}
			}
		}
	}
	for _, f := range t.files {
		if !t.options.merge && (f.names == nil || t.options.byPosition) {
			t.takeInOrder(f)
		} else if found, _ := t.locate(f, caseSensitive); !t.options.merge && (found != f.width || found != len(t.schema.Fields)) {
			return t.headerMismatch(f, "To read the columns of all files, set the option mergeSchema to true.")
		}
	}
	return nil
}

// inferTypes reads every value of every file.
func (t *table) inferTypes(ctx context.Context, input format.Input) error {
	type task struct {
		file    *file
		span    content.Span
		guesses []scalar.Guess
	}
	var tasks []task
	separator := ""
	for _, f := range t.files {
		spans, err := f.spans(ctx, inferenceSpan)
		if err != nil {
			return format.ReadError(f.File.File, err)
		}
		for _, span := range spans {
			tasks = append(tasks, task{file: f, span: span})
		}
		if f.width > 0 && separator != "," {
			separator = f.dialect.separator
		}
	}
	err := format.Parallel(ctx, len(tasks), input.Settings, func(i int) error {
		f := tasks[i].file
		tasks[i].guesses = make([]scalar.Guess, len(t.schema.Fields))
		return format.ReadError(f.File.File, f.Use(ctx, func(stored io.ReaderAt) error {
			return f.eachBatch(ctx, stored, tasks[i].span, column.BatchRows, func(r *records) error {
				r.guess(tasks[i].guesses)
				return nil
			})
		}))
	})
	if err != nil {
		return err
	}
	guesses := make([]scalar.Guess, len(t.schema.Fields))
	for _, task := range tasks {
		for i, guess := range task.guesses {
			guesses[i].Merge(guess)
		}
	}
	t.inferred = scalar.Decide(guesses, t.options.style, separator)
	for i := range t.inferred {
		if t.inferred[i].Type == types.Date && !t.options.preferDate {
			t.inferred[i].Type = types.Timestamp
		}
		t.schema.Fields[i].DataType = t.inferred[i].Type
	}
	if input.Notice == nil {
		return nil
	}
	first := t.files[slices.IndexFunc(t.files, func(f *file) bool { return f.width > 0 })]
	return format.ReadError(first.File.File, t.explainText(ctx, first, guesses, input.Notice))
}

func (r *records) guess(guesses []scalar.Guess) {
	if r.file.options.Mode == format.DropMalformed {
		r.dropMisshapen()
	}
	for i, field := range r.file.fields {
		if field >= 0 && !guesses[i].IsText() {
			guesses[i].AddFields(r.field(field), &r.file.options.style, &r.scratch)
		}
	}
}

func (r *records) dropMisshapen() {
	for _, row := range slices.Backward(r.misshapen) {
		r.numbers, r.firsts = slices.Delete(r.numbers, row, row+1), slices.Delete(r.firsts, row, row+1)
	}
	r.misshapen = r.misshapen[:0]
}
