// Package csv reads and writes CSV files. It may import content, scalar,
// format, storage, simd, column, scan and plans.
package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/simd"
)

// dialect is a file's syntax. A zero byte stands for none.
type dialect struct {
	separator string
	quote     byte
	// escape takes away the meaning of a quote or escape after it, inside quotes. A doubled quote is always a quote.
	escape  byte
	comment byte
	// lineEnd, if set, ends records instead of CR and LF.
	lineEnd byte
	// singleLine says that a line break ends a record even inside quotes.
	singleLine bool
}

func (d *dialect) endsLine(b byte) bool {
	if d.lineEnd != 0 {
		return b == d.lineEnd
	}
	return b == '\n' || b == '\r'
}

// index says where the fields and records of a block are. CR LF is a record's end and then a blank record.
type index struct {
	dialect
	text string
	// cuts has -1 and then the position of the separator or line end after each field.
	cuts []int32
	// starts has the cut before each record's first field, and then the one that ends the last record.
	starts []int32
	// flawed lists the records with a quote left open or with text after a closing one.
	flawed []int
	// strays counts quotes inside fields that do not start with one.
	strays int
	// quoted says that the block has a quote.
	quoted bool

	scratch column.Scratch
}

func (x *index) records() int { return len(x.starts) - 1 }

func (x *index) width(record int) int { return int(x.starts[record+1] - x.starts[record]) }

// offset returns where a record starts. That of records() is the length of all whole records.
func (x *index) offset(record int) int { return int(x.cuts[x.starts[record]]) + 1 }

func (x *index) line(record int) string { return x.text[x.offset(record) : x.offset(record+1)-1] }

// raw returns a field as it is written.
func (x *index) raw(record, field int) string {
	cut := int(x.starts[record]) + field
	return x.text[int(x.cuts[cut])+x.gap(field) : x.cuts[cut+1]]
}

// gap is the distance from the cut before a field to its start.
func (x *index) gap(field int) int {
	if field == 0 {
		return 1
	}
	return len(x.separator)
}

// fits reports whether a record has that many fields, or more that are all empty.
func (x *index) fits(record, width int) bool {
	own := x.width(record)
	for own > width && strings.TrimSpace(x.raw(record, own-1)) == "" {
		own--
	}
	return own == width
}

// isBare reports whether a record has nothing but separators and spaces.
func (x *index) isBare(record int) bool {
	for field := range x.width(record) {
		if strings.Trim(x.raw(record, field), " \t\x1a") != "" {
			return false
		}
	}
	return true
}

func (x *index) isComment(record int) bool {
	return x.comment != 0 && x.text[x.offset(record)] == x.comment
}

// build indexes the whole records of text.
func (x *index) build(text []byte, d dialect) {
	x.dialect, x.text, x.flawed, x.strays = d, content.String(text), x.flawed[:0], 0
	x.quoted = d.quote != 0 && bytes.IndexByte(text, d.quote) >= 0
	x.cuts, x.starts = append(x.cuts[:0], -1), append(x.starts[:0], 0)
	unusual := len(d.separator) > 1 || d.lineEnd != 0 || x.quoted && (d.escape != 0 || d.comment != 0 || d.singleLine)
	if unusual || !x.buildFromBitmaps(text) {
		x.buildByteByByte(0)
	}
}

// finish indexes what a quote that is never closed has left over at the end of a file.
func (x *index) finish() {
	x.singleLine = true
	x.buildByteByByte(x.offset(x.records()))
}

// buildFromBitmaps takes 64 bytes at a step. It gives up on quotes that RFC 4180 does not allow.
func (x *index) buildFromBitmaps(text []byte) bool {
	x.scratch.Reset()
	cuts, lines, quotes := x.scratch.Bitmap(len(text), false), x.scratch.Bitmap(len(text), false), x.scratch.Bitmap(len(text), false)
	simd.Classify(cuts, lines, quotes, text, x.separator[0], x.quote)
	if x.quoted && !maskQuoted(cuts, quotes, len(text)) {
		return false
	}
	x.cuts = slices.Grow(x.cuts, len(text))
	x.cuts = x.cuts[:1+simd.Selection(x.cuts[1:1+len(text)], cuts, len(text))]
	x.starts = countCuts(slices.Grow(x.starts, lines.Count(len(text))+1), cuts, lines)
	x.cuts = x.cuts[:x.starts[x.records()]+1]
	return true
}

// countCuts adds to starts, which has room for one more, the number of cuts up to each that ends a line.
func countCuts(starts []int32, cuts, lines []uint64) []int32 {
	n, before := len(starts), 0
	starts, lines = starts[:cap(starts)], lines[:len(cuts)]
	for i, word := range cuts {
		// Whether a word ends a line cannot be predicted, so its first end is stored even if there is none.
		for ends := lines[i] & word; ; {
			starts[n] = int32(before + bits.OnesCount64(word&(ends^(ends-1))))
			n += int((ends | -ends) >> 63)
			if ends &= ends - 1; ends == 0 {
				break
			}
		}
		before += bits.OnesCount64(word)
	}
	return starts[:n]
}

// maskQuoted clears the cuts between quotes, and reports whether every quote is at the edge of a field or doubled.
func maskQuoted(cuts, quotes []uint64, length int) bool {
	var inside, afterClose, misplaced uint64
	mayOpen := uint64(1)
	for i, quote := range quotes {
		within := quote ^ quote<<1
		within ^= within << 2
		within ^= within << 4
		within ^= within << 8
		within ^= within << 16
		within ^= within<<32 ^ inside
		opens, closes := quote&within, quote&^within
		edges := cuts[i] | closes
		wrong := opens&^(edges<<1|mayOpen) | (closes<<1|afterClose)&^(cuts[i]|opens)
		if rest := length - i*64; rest < 64 {
			wrong &= 1<<uint(rest) - 1
		}
		misplaced |= wrong
		inside, mayOpen, afterClose = uint64(int64(within)>>63), edges>>63, closes>>63
		cuts[i] &^= within
	}
	return misplaced == 0
}

func (x *index) buildByteByByte(at int) {
	text, flawed := x.text, false
	for at < len(text) {
		end, isFirst := at, len(x.cuts)-1 == int(x.starts[x.records()])
		comment := isFirst && x.comment != 0 && text[at] == x.comment
		if open := x.skipSpaces(at); !comment && x.quoted && open < len(text) && text[open] == x.quote {
			var closed bool
			end, closed = x.skipQuoted(open + 1)
			end = x.skipSpaces(end)
			flawed = flawed || !closed || end < len(text) && !x.endsField(end)
		}
		for ; end < len(text) && !x.endsLine(text[end]) && (comment || !x.endsField(end)); end++ {
			if text[end] == x.quote && x.quoted && !comment {
				x.strays++
			}
		}
		if end == len(text) {
			break
		}
		x.cuts, at = append(x.cuts, int32(end)), end+len(x.separator)
		if x.endsLine(text[end]) {
			if flawed {
				x.flawed = append(x.flawed, x.records())
			}
			x.starts, at, flawed = append(x.starts, int32(len(x.cuts)-1)), end+1, false
		}
	}
	x.cuts = x.cuts[:x.starts[x.records()]+1]
}

func (x *index) endsField(at int) bool {
	return x.endsLine(x.text[at]) || x.text[at] == x.separator[0] && strings.HasPrefix(x.text[at:], x.separator)
}

func (x *index) skipSpaces(at int) int {
	for at < len(x.text) && x.text[at] == ' ' && !x.endsField(at) {
		at++
	}
	return at
}

// skipQuoted returns the position after the closing quote.
func (x *index) skipQuoted(at int) (end int, closed bool) {
	for text := x.text; at < len(text); at++ {
		switch b := text[at]; {
		case x.isEscape(text, at):
			at++
		case b == x.quote:
			return at + 1, true
		case x.singleLine && x.endsLine(b):
			return at, false
		}
	}
	return len(x.text), false
}

// isEscape reports whether the byte at a position inside quotes only says that the next is literal.
func (d *dialect) isEscape(text string, at int) bool {
	b := text[at]
	if b != d.quote && (b != d.escape || b == 0) || at+1 == len(text) {
		return false
	}
	return text[at+1] == d.quote || text[at+1] == b
}

// unquote returns what a field says. One whose quotes are flawed stays as it is.
func (d *dialect) unquote(raw string, s *column.Scratch) (text string, quoted bool) {
	trimmed := raw
	if raw != "" && (raw[0] == ' ' || raw[len(raw)-1] == ' ') {
		trimmed = strings.Trim(raw, " ")
	}
	if len(trimmed) < 2 || trimmed[0] != d.quote || trimmed[len(trimmed)-1] != d.quote || d.quote == 0 {
		return raw, false
	}
	inner := trimmed[1 : len(trimmed)-1]
	if strings.IndexByte(inner, d.quote) < 0 && (d.escape == 0 || strings.IndexByte(inner, d.escape) < 0) {
		return inner, true
	}
	plain := column.Alloc[byte](s, len(inner))[:0]
	for at := 0; at < len(inner); at++ {
		if d.isEscape(inner, at) {
			at++
		}
		plain = append(plain, inner[at])
	}
	return content.String(plain), true
}
