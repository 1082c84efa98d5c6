package json

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
)

const (
	// nearEnd is how close to a block's end a failure may be caused by the end alone.
	nearEnd = 16
	// searchSize is the text after a cut in which a record's start is looked for.
	searchSize = 1 << 20
)

// sink takes the records of a span.
type sink interface {
	// object reads the object that is next. If the scanner then has failed, undo is called.
	object(r *records)
	undo()
	// accept ends a record, which is r.text[start:r.at].
	accept(r *records, start int) error
	// malformed takes text that is no record.
	malformed(r *records, text string) error
	// endBlock is called before the text that was scanned goes away.
	endBlock(r *records) error
}

// place is where a scanner is among the values at a file's top level.
type place uint8

const (
	outside place = iota
	atArrayStart
	afterItem
	afterComma
)

// records finds the objects of a file: on lines, spread over lines, or in arrays.
type records struct {
	scanner
	file   *content.File
	stored io.ReaderAt
	origin int64
	place  place
	mode   format.Mode
}

func (o *readOptions) scan(ctx context.Context, file *content.File, stored io.ReaderAt, span content.Span, to sink) error {
	r := &records{file: file, stored: stored, mode: o.Mode}
	r.singleQuotes, r.nonNumbers = o.singleQuotes, o.nonNumbers
	return file.Blocks(ctx, stored, span, func(block content.Block) (int, error) {
		r.text, r.at, r.origin = content.String(block.Text), 0, block.Offset
		r.scratch.Reset()
		used, err := r.scanBlock(block.Last, to)
		if err != nil {
			return 0, err
		}
		return used, to.endBlock(r)
	})
}

func (r *records) scanBlock(last bool, to sink) (used int, err error) {
	for err == nil {
		r.expected, r.depth = "", 0
		b := r.peek()
		start := r.at
		switch {
		case start == len(r.text) && (!last || r.place == outside):
			return start, nil
		case r.punctuation(b):
			r.at++
			continue
		case b == '{' && r.place != afterItem:
			if to.object(r); r.expected == "" {
				if r.place != outside {
					r.place = afterItem
				}
				err = to.accept(r, start)
				continue
			}
			to.undo()
		case r.place == afterItem:
			r.fail("a comma or ]")
		default:
			r.fail("an object")
		}
		end := r.resume(start)
		if !last && (r.failedAt > len(r.text)-nearEnd || end == len(r.text) && r.mode != format.FailFast) {
			return start, nil
		}
		if r.mode == format.FailFast {
			return 0, r.syntaxError()
		}
		if r.at = end; r.place != outside && strings.HasPrefix(r.text[end:], "{") {
			r.place = atArrayStart
		} else {
			r.place = outside
		}
		err = to.malformed(r, strings.TrimSpace(r.text[start:end]))
	}
	return 0, err
}

// punctuation follows the brackets and commas of an array at the top level.
func (r *records) punctuation(b byte) bool {
	switch {
	case b == '[' && r.place == outside:
		r.place = atArrayStart
	case b == ',' && r.place == afterItem:
		r.place = afterComma
	case b == ']' && (r.place == atArrayStart || r.place == afterItem):
		r.place = outside
	default:
		return false
	}
	return true
}

// resume returns where to go on after a malformed record: the next line or, if the
// record seems to be spread over lines, the next that starts with a bracket.
func (r *records) resume(start int) int {
	line, _, _ := strings.Cut(r.text[start:], "\n")
	spread := r.place != outside || strings.TrimSpace(line) == "{"
	for at := start + len(line) + 1; at < len(r.text); at++ {
		if r.text[at-1] == '\n' && (!spread || r.text[at] == '{' || r.text[at] == '[') {
			return at
		}
	}
	return len(r.text)
}

func (r *records) line(at int) int { return r.file.Line(r.stored, r.origin+int64(at)) }

func (r *records) syntaxError() error {
	rest, _, _ := strings.Cut(r.text[r.failedAt:], "\n")
	found, cure := format.Excerpt(strings.TrimSuffix(rest, "\r")), ""
	switch {
	case r.failedAt == len(r.text):
		found = "the end of the file"
	case strings.TrimSpace(rest) == "":
		found = "the end of the line"
	case rest[0] == 0:
		cure = "If the text is in UTF-16, set the option encoding."
	}
	at := len(strings.TrimRight(r.text[:min(r.failedAt+1, len(r.text))], "\r\n")) - 1
	return format.Malformed(r.file.File, r.line(max(at, 0)), fmt.Sprintf("JSON needs %s, but there is %s", r.expected, found), cure)
}

// spans cuts a file between two objects with only a line break between them. No string has a
// raw line break, and inside an array or object a comma would be there.
func spans(ctx context.Context, file *content.File, size int64) ([]content.Span, error) {
	return file.Cut(ctx, 0, size, func(stored io.ReaderAt, offset int64) (int64, error) {
		for _, size := range []int{searchSize >> 6, searchSize} {
			window, err := file.Window(stored, offset, size)
			if err != nil {
				return -1, err
			}
			for _, between := range []string{"}\n{", "}\r\n{"} {
				if at := bytes.Index(window, []byte(between)); at >= 0 {
					return offset + int64(at+len(between)-1), nil
				}
			}
		}
		return -1, nil
	})
}
