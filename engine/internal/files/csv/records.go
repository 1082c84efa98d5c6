package csv

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/engine/internal/simd"
)

// records is a batch of the records of a span.
type records struct {
	*index
	file   *file
	stored io.ReaderAt
	// origin is the block's offset in the file.
	origin int64
	// numbers are the batch's records in the index.
	numbers []int32
	// firsts has the cut before each of those.
	firsts []int32
	// misshapen lists the rows that lack fields, have too many, or have flawed quotes.
	misshapen []int
	scratch   column.Scratch
}

// eachBatch calls use with the records of a span that are data, at most size at a time.
func (f *file) eachBatch(ctx context.Context, stored io.ReaderAt, span content.Span, size int, use func(*records) error) error {
	r := &records{index: indexes.Get().(*index), file: f, stored: stored}
	defer indexes.Put(r.index)
	return f.Blocks(ctx, stored, span, func(block content.Block) (int, error) {
		count, err := r.load(ctx, block, span)
		// Batches of even size spare the block a last one that is tiny.
		size := count/(count/size+1) + 1
		for record := 0; record < count && err == nil; {
			r.scratch.Reset()
			if record, err = r.choose(record, count, size); err == nil && len(r.numbers) > 0 {
				err = use(r)
			}
		}
		return r.offset(count), err
	})
}

// load indexes a block, and returns how many of its records can be used now.
func (r *records) load(ctx context.Context, block content.Block, span content.Span) (int, error) {
	text := r.file.terminated(block)
	d, err := r.file.dialectFor(ctx, r.stored, text)
	r.origin = block.Offset
	if r.build(text, d); err != nil {
		return 0, err
	}
	if block.Last && span.To != content.End {
		if r.offset(r.records()) < len(text) {
			return 0, fmt.Errorf("the quote on line %d is never closed, or holds so many lines that the file cannot be read in parallel. "+
				"For the latter, set the option multiLine to true", r.lineNumber(r.records()))
		}
		return r.records(), nil
	}
	if block.Last {
		r.finish()
	}
	// Bare separators wait for a record after them. At the end of the file they are padding.
	count := r.records()
	for count > 0 && !r.file.part && r.isBare(count-1) {
		count--
	}
	return count, nil
}

func (r *records) lineNumber(record int) int {
	return r.file.Line(r.stored, r.origin+int64(r.offset(record)))
}

// choose fills the batch from the records from and up to count, and returns where it stopped.
func (r *records) choose(record, count, size int) (int, error) {
	numbers, firsts, starts := r.numbers[:0], r.firsts[:0], r.starts
	r.misshapen = r.misshapen[:0]
	width := r.file.width
	usual := width > 1 && r.comment == 0 && len(r.flawed) == 0
	for ; record < count && len(numbers) < size; record++ {
		if !usual || int(starts[record+1]-starts[record]) != width {
			if r.isPadding(record) {
				continue
			}
			if problem, cure := r.shapeProblem(record); problem != "" {
				if r.file.options.Mode == format.FailFast {
					return record, format.Malformed(r.file.File.File, r.lineNumber(record), problem, cure)
				}
				r.misshapen = append(r.misshapen, len(numbers))
			}
		}
		numbers, firsts = append(numbers, int32(record)), append(firsts, starts[record])
	}
	r.numbers, r.firsts = numbers, firsts
	return record, nil
}

// isPadding reports whether a record is a comment or blank. One of just the right separators is a row of nulls.
func (r *records) isPadding(record int) bool {
	width := r.width(record)
	return width == 1 && r.line(record) == "" || r.isComment(record) ||
		(width != r.file.width || width == 1 && !r.file.part) && r.isBare(record)
}

func (r *records) shapeProblem(record int) (problem, cure string) {
	if _, flawed := slices.BinarySearch(r.flawed, record); flawed {
		return "a quote is not closed, or text follows the closing one, in " + format.Excerpt(r.line(record)),
			"If quotes mean nothing in this file, set the option quote to the empty string."
	}
	if r.fits(record, r.file.width) {
		return "", ""
	}
	cure = fmt.Sprintf("If %q is not the separator, set the option sep.", r.separator)
	if !r.file.options.header {
		cure += " If title lines come before a header, set the option header to true."
	}
	return fmt.Sprintf("the number of fields is %d, not %d, in %s", r.width(record), r.file.width, format.Excerpt(r.line(record))), cure
}

// field returns one field of each record.
func (r *records) field(field int) scalar.Fields {
	fields := scalar.Fields{Rows: len(r.numbers), Texts: func(rows []int32) ([]string, column.Bitmap) { return r.texts(field, rows) }}
	if len(r.misshapen) == 0 && !strings.ContainsAny(r.file.options.null, "0123456789") {
		fields.Raw = new(r.raws(field, r.firsts))
	}
	return fields
}

func (r *records) raws(field int, firsts []int32) simd.Fields {
	return simd.Fields{Text: r.text, Cuts: r.cuts[field:], Firsts: firsts, Gap: r.gap(field)}
}

// texts returns one field of some rows, nil meaning all, and which are not null.
func (r *records) texts(field int, rows []int32) ([]string, column.Bitmap) {
	numbers, firsts := r.numbers, r.firsts
	if rows != nil {
		numbers, firsts = column.Alloc[int32](&r.scratch, len(rows)), column.Alloc[int32](&r.scratch, len(rows))
		for i, row := range rows {
			numbers[i], firsts[i] = r.numbers[row], r.firsts[row]
		}
	}
	texts, valid := r.scratch.Strings(len(numbers)), r.scratch.Bitmap(len(numbers), true)
	o := r.file.options
	if len(r.misshapen) > 0 || o.null != "" || o.empty != "" || o.trimLeft || o.trimRight || r.file.width == 1 || r.file.spaced {
		for row, record := range numbers {
			var present bool
			if texts[row], present = r.value(int(record), field); !present {
				valid.Clear(row)
			}
		}
		return texts, valid
	}
	// The rows that need a second look are listed without a branch, which would often be mispredicted.
	raws, unusual, count := r.raws(field, firsts), column.Alloc[int32](&r.scratch, len(texts)), 0
	var opensQuote [256]uint8
	if r.quoted {
		opensQuote[r.quote], opensQuote[' '] = 1, 1
	}
	for row := range texts {
		raw := raws.At(row)
		texts[row], unusual[count] = raw, int32(row)
		count += int(opensQuote[*unsafe.StringData(raw)]) | int(uint(len(raw)-1)>>63)
	}
	for _, row := range unusual[:count] {
		if texts[row] == "" {
			valid.Clear(int(row))
		} else {
			texts[row], _ = r.unquote(texts[row], &r.scratch)
		}
	}
	return texts, valid
}

// value reads a field with every option taken into account.
func (r *records) value(record, field int) (text string, present bool) {
	if field >= r.width(record) {
		return "", false
	}
	o, raw := r.file.options, r.raw(record, field)
	text, quoted := r.unquote(raw, &r.scratch)
	switch {
	case !quoted:
		if r.file.spaced {
			text = strings.TrimLeft(text, " ")
		}
		if text = o.trim(text); text == o.null || text == "" {
			return "", false
		}
	case text == "":
		if r.file.part && r.file.width == 1 && r.file.quotedNulls != strings.HasSuffix(raw, " ") {
			return "", false
		}
		return o.empty, true
	case text == o.null && !r.file.part:
		return "", false
	}
	return text, true
}
