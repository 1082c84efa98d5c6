package simd

import "unsafe"

// Classify sets the bits of text's line breaks in lines, of those and its separators in cuts, and of its quotes in quotes.
// Unlike other bitmaps, these have no bit set past the last byte.
func Classify(cuts, lines, quotes []uint64, text []byte, separator, quote byte) {
	done := fastClassify(cuts, lines, quotes, text, separator, quote)
	for word := done >> 6; word<<6 < len(text); word++ {
		var cut, line, quoted uint64
		for i, b := range text[word<<6 : min(len(text), word<<6+64)] {
			cut, line, quoted = cut|bit(b == separator)<<i, line|(bit(b == '\n')|bit(b == '\r'))<<i, quoted|bit(b == quote)<<i
		}
		cuts[word], lines[word], quotes[word] = cut|line, line, quoted
	}
}

// Fields is one field of each of some records: that of row i is Text[Cuts[Firsts[i]]+Gap : Cuts[Firsts[i]+1]].
// Nothing checks that those are in range, and a byte must follow each.
type Fields struct {
	Text         string
	Cuts, Firsts []int32
	Gap          int
}

// At returns a row's field.
func (f *Fields) At(row int) string {
	cut := (*[2]int32)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(f.Cuts)), 4*int(f.Firsts[row])))
	start := int(cut[0]) + f.Gap
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(f.Text)), start)), int(cut[1])-start)
}

// A shape says how a field is spelt. The loops that read fields have no twin: they call Odd
// whatever they do not read, and without assembly that is all, which leaves it to the caller's own parser.
const (
	// Whole has no point. Up to MostPlaces, a shape is one more than the digits after the point.
	Whole, MostPlaces = 0, 16
	// Padded is added to the shape of a number with a needless zero before it.
	Padded = 0x20
	// The value of an Empty or Odd field is zero.
	Empty, Odd = 0x40, 0x7f
)

// Numbers reads fields of up to 16 bytes such as -12.50, without their point.
func Numbers(values []int64, shapes []int8, f Fields, point byte) {
	markOdd(values, shapes, fastNumbers(values, shapes, f, point))
}

// Doubles reads the fields that Numbers does, rounded correctly. No shape is Padded.
func Doubles(values []float64, shapes []int8, f Fields, point byte) {
	markOdd(values, shapes, fastDoubles(values, shapes, f, point))
}

// Dates reads fields such as 2024-03-05 as days from 1970. Their shape is Whole.
func Dates(values []int64, shapes []int8, f Fields) {
	markOdd(values, shapes, fastDates(values, shapes, f))
}

func markOdd[T int64 | float64](values []T, shapes []int8, done int) {
	for row := done; row < len(values); row++ {
		values[row], shapes[row] = 0, Odd
	}
}
