package csv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/storage"
)

const (
	// sampleSize is the text that a layout is found from, unless its records are very long.
	sampleSize = 32 << 10
	// The text after a cut that is searched for proof that the cut is outside quotes.
	shortProof, longProof = 64 << 10, 4 << 20
)

var indexes = sync.Pool{New: func() any { return new(index) }}

// file is a CSV file with its layout.
type file struct {
	*content.File
	options *readOptions
	dialect dialect
	// start is where the records start, after any header.
	start int64
	// names are in the header. width is their number or that of the first record's fields, and 0 if there is neither.
	names []string
	width int
	// fields has the field that holds each column of the table, or -1.
	fields []int
	// part says that the file is named as a job's output is, and so has no line that is not data.
	part bool
	// quotedNulls says that in this file of one column "" is null, and the empty string has a space after it.
	quotedNulls bool

	// spaced says that the header has a space after each separator, which is then no part of a value either.
	spaced bool

	hasQuotes bool
	rowBytes  float64

	escapeMu    sync.Mutex
	escapeKnown bool
	escape      byte
}

func openFile(ctx context.Context, listed storage.File, o *readOptions, expected int) (*file, error) {
	name := path.Base(listed.Path)
	f := &file{options: o, dialect: o.dialect, escapeKnown: !o.findEscape, escape: o.escape}
	f.part = strings.HasPrefix(name, "part-") && strings.Contains(name, "-c0")
	f.quotedNulls = f.part && strings.Contains(name, quotedNullsTag)
	return f, listed.Use(ctx, func(stored io.ReaderAt) (err error) {
		if f.File, err = content.Open(listed, stored, o.encoding); err != nil {
			return err
		}
		return f.Blocks(ctx, stored, content.Span{To: content.End}, func(block content.Block) (int, error) {
			return 0, f.findLayout(block, expected)
		})
	})
}

// terminated returns a block's text, with a line end after the last record of a file.
func (f *file) terminated(block content.Block) []byte {
	if n := len(block.Text); block.Last && n > 0 && !f.dialect.endsLine(block.Text[n-1]) {
		return append(block.Text, cmp.Or(f.dialect.lineEnd, '\n'))
	}
	return block.Text
}

// findLayout returns nil to be given a longer block.
func (f *file) findLayout(block content.Block, expected int) error {
	text, d := f.terminated(block), f.options.dialect
	separator, skipped := cutSeparatorLine(text)
	text, d.separator = text[skipped:], cmp.Or(d.separator, separator)
	s := f.options.findDialect(text[:min(len(text), sampleSize)], d, block.Last && len(text) <= sampleSize, expected)
	if len(s.rows) < maxTitleLines && len(text) > sampleSize {
		if s = f.options.findDialect(text, d, block.Last, expected); !block.Last &&
			(len(s.rows) == 0 || len(s.rows) == 1 && len(text) < longProof) {
			return nil
		}
	}
	f.dialect.separator, f.start = s.separator, int64(skipped)
	f.hasQuotes = d.quote != 0 && bytes.IndexByte(text, d.quote) >= 0
	if len(s.rows) == 0 {
		if first, _, found := bytes.Cut(text, []byte{'\n'}); f.part && found && !f.options.header {
			f.width = 1 + bytes.Count(first, []byte(s.separator))
		}
		return content.ErrStop
	}
	return cmp.Or(f.takeFirstRow(s, text), content.ErrStop)
}

// takeFirstRow takes the file's width from the first row that is no title, and its names too if that is a header.
func (f *file) takeFirstRow(s sample, text []byte) error {
	titles := 0
	if !f.part {
		titles = f.options.countTitles(s)
	}
	first := s.rows[titles]
	if line := text[first.start:first.end]; bytes.Count(line, []byte{0})*3 > len(line) && !f.part && s.separator != "\x00" {
		return errors.New("it is full of zero bytes. If it is text, name its encoding with the option encoding, such as UTF-16LE")
	}
	f.width, f.rowBytes = len(first.fields), float64(s.rows[len(s.rows)-1].end)/float64(len(s.rows))
	if !f.options.header {
		return nil
	}
	if f.start += int64(first.end); bytes.HasPrefix(text[first.end-1:], []byte("\r\n")) {
		f.start++
	}
	if !f.part {
		f.width -= s.padding(titles)
		f.spaced = f.options.findSpaces && first.spaced > 0 && first.spaced >= f.width-1
	}
	for _, name := range first.fields[:f.width] {
		f.names = append(f.names, strings.Clone(name))
	}
	return nil
}

// dialectFor returns the dialect of a part of the file. Without a backslash and a quote
// in that part, it does not matter whether the one escapes the other, which is costly to learn.
func (f *file) dialectFor(ctx context.Context, stored io.ReaderAt, text []byte) (dialect, error) {
	d := f.dialect
	if !f.options.findEscape || d.quote == 0 || bytes.IndexByte(text, d.quote) < 0 || bytes.IndexByte(text, '\\') < 0 {
		return d, nil
	}
	f.escapeMu.Lock()
	defer f.escapeMu.Unlock()
	if !f.escapeKnown {
		standard, err := f.countFlaws(ctx, stored, d)
		if d.escape = '\\'; err == nil && standard > 0 {
			var escaped int
			if escaped, err = f.countFlaws(ctx, stored, d); escaped < standard {
				f.escape = '\\'
			}
		}
		if err != nil {
			return d, err
		}
		f.escapeKnown = true
	}
	d.escape = f.escape
	return d, nil
}

// countFlaws counts the misplaced quotes and the records of another width in the whole file.
func (f *file) countFlaws(ctx context.Context, stored io.ReaderAt, d dialect) (flaws int, err error) {
	x := indexes.Get().(*index)
	defer indexes.Put(x)
	err = f.Blocks(ctx, stored, content.Span{To: content.End}, func(block content.Block) (int, error) {
		x.build(f.terminated(block), d)
		if block.Last || len(block.Text) > content.MaxRecord/2 && x.records() == 0 {
			x.finish()
		}
		flaws += len(x.flawed) + x.strays + f.countRagged(x)
		return x.offset(x.records()), nil
	})
	return flaws, err
}

func (f *file) countRagged(x *index) (ragged int) {
	for record := range x.records() {
		if !x.fits(record, f.width) && !x.isComment(record) && !x.isBare(record) {
			ragged++
		}
	}
	return ragged
}

// spans cuts the file's records into parts of about size bytes.
func (f *file) spans(ctx context.Context, size int64) ([]content.Span, error) {
	if f.options.whole {
		return []content.Span{{From: f.start, To: content.End}}, nil
	}
	return f.Cut(ctx, f.start, size, func(stored io.ReaderAt, offset int64) (int64, error) {
		at, proven, err := f.boundary(ctx, stored, offset, shortProof)
		if err == nil && !proven && (f.hasQuotes || at < 0) {
			at, _, err = f.boundary(ctx, stored, offset, longProof)
		}
		return at, err
	})
}

// boundary finds the start of a record with data after an offset. The first line break
// there is inside quotes or outside, and where both readings start a record, one does.
// If they never agree, the reading without a flaw is taken, and the span before will check it.
func (f *file) boundary(ctx context.Context, stored io.ReaderAt, offset int64, size int) (at int64, proven bool, err error) {
	window, err := f.Window(stored, offset, size)
	lineEnd := slices.IndexFunc(window, f.dialect.endsLine)
	if err != nil || lineEnd < 0 {
		return -1, false, err
	}
	window, offset = window[lineEnd:], offset+int64(lineEnd)
	d, err := f.dialectFor(ctx, stored, window)
	if err != nil {
		return -1, false, err
	}
	x := indexes.Get().(*index)
	defer indexes.Put(x)
	x.build(window, d)
	var outside []int
	for record := 1; record < x.records(); record++ {
		if !x.isComment(record) && !x.isBare(record) {
			outside = append(outside, x.offset(record))
		}
	}
	if len(outside) == 0 {
		return -1, false, nil
	}
	certain := d.quote == 0 || d.singleLine
	sound := len(x.flawed)+x.strays+f.countRagged(x) == 0
	if !certain && x.quoted {
		window[0] = d.quote
		x.build(window, d)
		for record := 1; record <= x.records(); record++ {
			if _, agreed := slices.BinarySearch(outside, x.offset(record)); agreed {
				return offset + int64(x.offset(record)), true, nil
			}
		}
	}
	if certain || sound {
		return offset + int64(outside[0]), certain, nil
	}
	return -1, false, nil
}
