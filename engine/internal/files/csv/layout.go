package csv

import (
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/scalar"
)

const (
	// candidates are the separators that are found without being named.
	candidates = ",;\t|"
	// sampleRecords is how many records decide a file's layout.
	sampleRecords = 1000
	// maxTitleLines is how far down the header may be.
	maxTitleLines = 30
)

// row is a record of a sample that is neither blank nor a comment.
type row struct {
	fields []string
	flawed bool
	// filled counts the fields that are not empty, and reach those up to the last such.
	filled, reach int
	// afterGap says that a blank line or bare separators come before the row.
	afterGap bool
	// spaced counts the fields that start with a space.
	spaced     int
	start, end int
}

func (r row) hasData() bool { return slices.ContainsFunc(r.fields, scalar.LooksLikeData) }

// sample is the first rows of a file, read in one dialect.
type sample struct {
	dialect
	rows []row
	// width is the commonest number of fields, and agreeing the number of sound rows that have it.
	width, agreeing int
}

func takeSample(text []byte, d dialect, last bool) sample {
	x := indexes.Get().(*index)
	defer indexes.Put(x)
	if x.build(text, d); last {
		x.finish()
	}
	s := sample{dialect: d}
	counts, gap := map[int]int{}, false
	var scratch column.Scratch
	for record := 0; record < x.records() && len(s.rows) < sampleRecords; record++ {
		r := row{start: x.offset(record), end: x.offset(record + 1), afterGap: gap, flawed: slices.Contains(x.flawed, record)}
		if x.isComment(record) || x.isBare(record) {
			halfOfBreak := r.start > 0 && x.text[r.start-1:r.end] == "\r\n"
			gap = gap || !halfOfBreak
			continue
		}
		for i := range x.width(record) {
			field, quoted := d.unquote(x.raw(record, i), &scratch)
			if strings.HasPrefix(x.raw(record, i), " ") {
				r.spaced++
			}
			if !quoted {
				field = strings.TrimSpace(field)
				r.flawed = r.flawed || x.quoted && strings.HasSuffix(field, string(d.quote)) && strings.ContainsAny(field, candidates)
			}
			if r.fields = append(r.fields, field); field != "" {
				r.filled, r.reach = r.filled+1, i+1
			}
		}
		s.rows, gap = append(s.rows, r), false
		if width := len(r.fields); !r.flawed {
			if counts[width]++; counts[width] > s.agreeing || counts[width] == s.agreeing && width > s.width {
				s.width, s.agreeing = width, counts[width]
			}
		}
	}
	return s
}

// findDialect returns the sample in the dialect that fits it best. expected is the width of the user's schema, or 0.
func (o *readOptions) findDialect(text []byte, d dialect, last bool, expected int) sample {
	read := func(separator string) sample {
		d.separator = separator
		s := takeSample(text, d, last)
		if o.findEscape && s.agreeing < len(s.rows) && slices.Contains(text, '\\') {
			escaped := d
			escaped.escape = '\\'
			if other := takeSample(text, escaped, last); other.agreeing > s.agreeing {
				return other
			}
		}
		return s
	}
	if d.separator != "" {
		return read(d.separator)
	}
	best := read(",")
	for _, separator := range candidates[1:] {
		if slices.Contains(text, byte(separator)) {
			if s := read(string(separator)); o.fitsBetter(s, best, string(text), expected) {
				best = s
			}
		}
	}
	return best
}

func (o *readOptions) fitsBetter(s, best sample, text string, expected int) bool {
	if s.width < 2 || expected == 1 && !o.header {
		return false
	}
	switch {
	case best.width < 2:
		return len(s.rows[0].fields) > 1 || best.agreeing < len(best.rows) || s.isTitledTable()
	case s.agreeing != best.agreeing:
		return s.agreeing > best.agreeing
	case (s.width == expected) != (best.width == expected):
		return s.width == expected
	}
	return s.width > best.width || best.separator == "," && commasAreInValues(text)
}

// isTitledTable tells a table under a title from one column of text that has the separator in it.
func (s sample) isTitledTable() bool {
	first := slices.IndexFunc(s.rows, func(r row) bool { return len(r.fields) > 1 })
	switch header := s.rows[first]; {
	case s.agreeing != len(s.rows)-first:
		return false
	case first > 1, header.afterGap:
		return true
	case s.agreeing == 1, header.hasData():
		return false
	default:
		// Lists in a value mostly have a bar or a space between their items, and differ in length.
		return s.rows[first+1].hasData() || header.spaced == 0 && (strings.Contains(s.rows[0].fields[0], " ") || s.agreeing > 2 && s.separator != "|")
	}
}

// commasAreInValues reports whether every comma is between digits or before a space.
func commasAreInValues(text string) bool {
	for at := 1; at < len(text)-1; at++ {
		if text[at] == ',' && text[at+1] != ' ' && (text[at-1]-'0' > 9 || text[at+1]-'0' > 9) {
			return false
		}
	}
	return true
}

// countTitles returns the number of rows above the header. They are passed over only if what
// follows them reads as names, and if they could not be a header that lacks some names.
func (o *readOptions) countTitles(s sample) int {
	if !o.header || s.width < 2 {
		return 0
	}
	widest := 0
	for _, r := range s.rows {
		if len(r.fields) == s.width {
			widest = max(widest, r.reach)
		}
	}
	// A header may leave the first columns, an index, without names.
	sparse := func(r row) bool {
		return r.filled <= max(1, widest/2) && r.filled < widest && (r.fields[0] != "" || r.reach < widest)
	}
	allSparse, allPlain := true, true
	for i, r := range s.rows[:min(len(s.rows), maxTitleLines)] {
		if len(r.fields) != s.width || sparse(r) {
			allSparse = allSparse && sparse(r)
			allPlain = allPlain && sparse(r) && (len(r.fields) != s.width || r.reach == 1 && widest > 2)
			continue
		}
		aboveData := i+1 < len(s.rows) && s.rows[i+1].hasData()
		if (allPlain && r.spaced == 0 || r.afterGap || allSparse && aboveData) && r.filled >= r.reach-1 && !r.hasData() {
			return i
		}
		break
	}
	return 0
}

// padding returns how many columns at the end have neither a name nor a value: each line ends with a separator.
func (s sample) padding(header int) int {
	reach := 0
	for _, r := range s.rows[header:] {
		reach = max(reach, r.reach)
	}
	return max(0, len(s.rows[header].fields)-max(reach, 1))
}

// cutSeparatorLine takes off the first line with which Excel is told a file's separator.
func cutSeparatorLine(text []byte) (separator string, length int) {
	const line = len("sep=;")
	if len(text) > line && strings.EqualFold(string(text[:line-1]), "sep=") && (text[line] == '\n' || text[line] == '\r') {
		return string(text[line-1 : line]), line + 1
	}
	return "", 0
}
