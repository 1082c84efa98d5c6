package text

import (
	byteorder "encoding/binary"
	"math/bits"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
)

const (
	eachByte = 0x0101010101010101
	topBits  = 0x8080808080808080
	// twoByteRunes is the first character that takes three bytes.
	twoByteRunes = 0x800
)

// letterCase converts text to one case. Most text keeps its length, and is changed in place.
type letterCase struct {
	// first is the first of the 26 ASCII letters that change.
	first byte
	caser func(language.Tag, ...cases.Option) cases.Caser
	once  sync.Once
	// twoBytes has what each character of two bytes becomes, or zero if that is not always one of two bytes.
	twoBytes []uint16
}

var upperCase, lowerCase = letterCase{first: 'a', caser: cases.Upper}, letterCase{first: 'A', caser: cases.Lower}

// AppendLower appends s in lower case.
func AppendLower(out []byte, s string) []byte { return lowerCase.append(out, s) }

func (c *letterCase) append(out []byte, s string) []byte {
	if longer := append(out, s...); c.convert(longer[len(out):]) {
		return longer
	}
	return append(out, c.caser(language.Und).String(s)...)
}

// body converts the bytes of all rows as one text if it can.
func (c *letterCase) body() define.Body {
	return define.Shortcut(define.Write1(c.append), func(args []*column.Vector, s *column.Scratch) *column.Vector { return c.convertAll(args[0], s) })
}

func (c *letterCase) convertAll(v *column.Vector, s *column.Scratch) *column.Vector {
	if v.Offsets == nil {
		return nil
	}
	converted, start := s.Vector(v), v.Offsets[0]
	converted.Data = append(column.Alloc[byte](s, int(v.Offsets[v.Len]-start))[:0], v.Data[start:v.Offsets[v.Len]]...)
	converted.Offsets = column.Alloc[uint32](s, v.Len+1)
	for row, at := range v.Offsets[:v.Len+1] {
		// A broken character must not be completed by the next row.
		if converted.Offsets[row] = at - start; int(at-start) < len(converted.Data) && !utf8.RuneStart(converted.Data[at-start]) {
			return nil
		}
	}
	if !c.convert(converted.Data) {
		return nil
	}
	return converted
}

// convert reports false, with text partly changed, if it needs Unicode's full rules.
func (c *letterCase) convert(text []byte) bool {
	if flipASCII(text, c.first) {
		return true
	}
	c.once.Do(c.tabulate)
	for at := nextNonASCII(text, 0); at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		switch {
		case size == 2 && c.twoBytes[r] != 0:
			utf8.EncodeRune(text[at:], rune(c.twoBytes[r]))
		case size <= 2 || unicode.SimpleFold(r) != r || unicode.IsLower(r):
			return false
		}
		at = nextNonASCII(text, at+size)
	}
	return true
}

func (c *letterCase) tabulate() {
	c.twoBytes = make([]uint16, twoByteRunes)
	caser := c.caser(language.Und)
	for r := rune(utf8.RuneSelf); r < twoByteRunes; r++ {
		// A capital sigma has two lower cases.
		text := caser.String(string(r))
		if mapped, size := utf8.DecodeRuneInString(text); size == 2 && len(text) == 2 && (r != 'Σ' || mapped == r) {
			c.twoBytes[r] = uint16(mapped)
		}
	}
}

func nextNonASCII(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if high := byteorder.LittleEndian.Uint64(text[at:]) & topBits; high != 0 {
			return at + bits.TrailingZeros64(high)/8
		}
	}
	if len(text) >= 8 && byteorder.LittleEndian.Uint64(text[len(text)-8:])&topBits == 0 {
		return len(text)
	}
	for at < len(text) && text[at] < utf8.RuneSelf {
		at++
	}
	return at
}

// flipASCII flips the case of the 26 letters from first, and reports whether all of text is ASCII.
func flipASCII(text []byte, first byte) bool {
	var all uint64
	// Eight at a time: a sum sets a byte's top bit where the byte has reached a bound.
	for ; len(text) >= 8; text = text[8:] {
		word := byteorder.LittleEndian.Uint64(text)
		all |= word
		low := word &^ topBits
		letters := (low + eachByte*uint64(0x80-first)) &^ (low + eachByte*uint64(0x80-26-first)) &^ word & topBits
		byteorder.LittleEndian.PutUint64(text, word^letters>>2)
	}
	for i, c := range text {
		all |= uint64(c)
		var flip byte
		if c-first < 26 {
			flip = 'a' ^ 'A'
		}
		text[i] = c ^ flip
	}
	return all&topBits == 0
}
