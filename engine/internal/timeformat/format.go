// Package timeformat writes and reads times by the patterns of Java's
// DateTimeFormatter that Spark allows, in US English. It may import calendar and plans.
package timeformat

import (
	"strings"

	"gospark/plans/sqlerr"
)

// Format is a compiled pattern, such as yyyy-MM-dd HH:mm. Goroutines may share it.
type Format struct {
	pattern string
	items   []item
	hasEra  bool
	// template is nil unless the pattern has only text and the usual numbers.
	template *template
}

// item is a run of one letter, literal text (no letter), or a bracket of an optional section.
type item struct {
	letter byte
	count  int
	text   string
	// reserved is how many digits the fixed-width numbers that follow at once need.
	reserved int
}

// longestRun gives how many times a letter may repeat: zero for one that Spark refuses.
func longestRun(letter byte) int {
	for i, letters := range [...]string{"aF", "dHhKkmsV", "D", "GMLEQqzO", "XxZ", "y", "", "", "S"} {
		if strings.IndexByte(letters, letter) >= 0 {
			return i + 1
		}
	}
	return 0
}

// Compile reads a pattern for writing. One for reading comes from CompileParser.
func Compile(pattern string) (*Format, error) {
	f := &Format{pattern: pattern}
	open := 0
	for rest := pattern; rest != ""; {
		c, size := rest[0], 1
		next := item{text: rest[:1]}
		switch {
		case c|0x20-'a' < 26:
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			next, f.hasEra = item{letter: c, count: size}, f.hasEra || c == 'G'
			if size > longestRun(c) || c == 'V' && size == 1 || c == 'O' && size != 1 && size != 4 {
				return nil, f.invalid("'" + rest[:size] + "' is not allowed")
			}
		case c == '\'':
			if next.text, size = quoted(rest); size < 0 {
				return nil, f.invalid("a quote is not closed")
			}
		case c == '[':
			next, open = item{letter: c}, open+1
		case c == ']' && open > 0:
			next, open = item{letter: c}, open-1
		case strings.IndexByte("]{}#", c) >= 0:
			return nil, f.invalid("'" + rest[:1] + "' needs quotes")
		}
		f.items, rest = append(f.items, next), rest[size:]
	}
	for i := len(f.items) - 2; i >= 0; i-- {
		if next := f.items[i+1]; next.isFixedWidth() {
			f.items[i].reserved = next.count + next.reserved
		}
	}
	f.template = newTemplate(f.items)
	return f, nil
}

// CompileParser is Compile, but refuses the letters that Spark only writes.
func CompileParser(pattern string) (*Format, error) {
	f, err := Compile(pattern)
	if err != nil {
		return nil, err
	}
	for _, it := range f.items {
		if strings.IndexByte("EFqQ", it.letter) >= 0 {
			return nil, f.invalid("'" + string(it.letter) + "' can be written but not parsed")
		}
	}
	return f, nil
}

// quoted reads the text in quotes that begins s, and gives a negative size if it does not end.
func quoted(s string) (text string, size int) {
	for end := 1; end < len(s); end++ {
		switch {
		case s[end] != '\'':
		case end+1 < len(s) && s[end+1] == '\'':
			end++
		case end == 1:
			return "'", 2
		default:
			return strings.ReplaceAll(s[1:end], "''", "'"), end + 1
		}
	}
	return "", -1
}

// invalid gives the condition that Spark does, which depends on whether Spark 2 took the pattern.
func (f *Format) invalid(why string) error {
	condition := "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
	isNew := func(r rune) bool {
		return uint32(r|0x20-'a') < 26 && !strings.ContainsRune("GyMdkHmsSEDFwWahKzZYuXL", r)
	}
	parts := strings.Split(f.pattern, "'")
	for i := 0; i < len(parts); i += 2 {
		if len(parts)%2 == 0 || strings.ContainsFunc(parts[i], isNew) {
			condition = "INVALID_DATETIME_PATTERN"
		}
	}
	if strings.Contains(why, "'Y") {
		why += " (the year is yyyy)"
	}
	return sqlerr.New(condition, "The datetime pattern '%s' is invalid: %s.", f.pattern, why)
}

func (it item) isFixedWidth() bool {
	return it.count == 2 && strings.IndexByte("yMLdHhKkms", it.letter) >= 0 || it.count == 3 && it.letter == 'D'
}
