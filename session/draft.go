package session

import (
	"strings"
	"unicode"

	"gospark/interp/assist"
)

// Completeness says whether text can run as it stands, in Jupyter's words.
type Completeness string

// The answers of Draft.Completeness.
const (
	Complete   Completeness = "complete"
	Incomplete Completeness = "incomplete"
	Invalid    Completeness = "invalid"
)

// Draft divides a cell into Go, shell commands and magics as its lines arrive.
// The zero value is empty.
type Draft struct {
	parts   []*part
	balance assist.Balance
	lines   int
}

// part is a run of Go, or one magic or shell command with the lines it takes.
type part struct {
	// word is the "!", "%name" or "%%name" that begins the part; empty for Go.
	word   string
	offset int // of its first line in the cell
	lines  []string
}

// NewDraft reads a whole cell.
func NewDraft(source string) *Draft {
	d := new(Draft)
	for line := range strings.SplitSeq(source, "\n") {
		d.Add(line)
	}
	return d
}

// Add appends one line, given without its newline.
func (d *Draft) Add(line string) {
	line = strings.TrimSuffix(line, "\r")
	code := line
	if last := d.last(); last == nil || !d.continues(last) {
		word := leadingWord(line)
		if word != "" || last == nil || last.word != "" {
			d.parts = append(d.parts, &part{word: word, offset: d.lines})
		}
		code = strings.Replace(line, word, "", 1)
	}
	last := d.last()
	last.lines = append(last.lines, line)
	if last.holdsGo() {
		d.balance.Add(code)
	}
	d.lines++
}

func leadingWord(line string) string {
	line = strings.TrimLeft(line, " \t")
	switch {
	case strings.HasPrefix(line, "!"):
		return "!"
	case strings.HasPrefix(line, "%"):
		return strings.Fields(line)[0]
	}
	return ""
}

func (d *Draft) last() *part {
	if len(d.parts) == 0 {
		return nil
	}
	return d.parts[len(d.parts)-1]
}

// continues reports whether the next line belongs to p, whatever it begins with.
func (d *Draft) continues(p *part) bool {
	if p.word == "!" {
		return strings.HasSuffix(p.lines[len(p.lines)-1], `\`)
	}
	return p.takesRest() || d.balance.Open()
}

// Completeness tells a terminal whether Enter should run the cell. A cell magic
// ends at an empty line, and SQL also at a semicolon.
func (d *Draft) Completeness() Completeness {
	last := d.last()
	switch {
	case last == nil:
		return Complete
	case d.balance.Broken() && !d.balance.InRawString():
		return Invalid
	case last.takesRest() && !d.balance.Open():
		end := strings.TrimSpace(last.lines[len(last.lines)-1])
		if end == "" || !last.holdsGo() && strings.HasSuffix(end, ";") {
			return Complete
		}
		return Incomplete
	case d.continues(last):
		return Incomplete
	}
	return Complete
}

// Indent is what the next line should begin with.
func (d *Draft) Indent() string { return strings.Repeat("\t", d.balance.Indent()) }

// InRawString reports whether the next line would begin inside a raw string.
func (d *Draft) InRawString() bool { return d.balance.InRawString() }

func (p *part) holdsGo() bool { return p.word == "" || timingMagic(p.word) }

// takesRest reports whether the part runs to the end of the cell.
func (p *part) takesRest() bool {
	return strings.HasPrefix(p.word, "%%") || timingMagic(p.word) && strings.TrimSpace(p.lines[0]) == p.word
}

func timingMagic(word string) bool {
	name := strings.TrimLeft(word, "%")
	return name == "time" || name == "timeit"
}

// source is the part's text with its word blanked out, which keeps every column.
func (p *part) source() string {
	return strings.Replace(strings.Join(p.lines, "\n"), p.word, strings.Repeat(" ", len(p.word)), 1)
}

// argument is what follows the word on the first line.
func (p *part) argument() string {
	_, rest, _ := strings.Cut(p.lines[0], p.word)
	return strings.TrimSpace(rest)
}

func (p *part) blank() bool {
	return p.word == "" && strings.IndexFunc(p.source(), func(r rune) bool { return !unicode.IsSpace(r) }) < 0
}
