package terminal

import (
	"fmt"
	"go/scanner"
	"go/token"
	"math"
	"strings"
	"unicode"

	"gospark/render"
)

// style is an ANSI style code; empty for plain text.
type style string

const (
	promptStyle  style = "32"
	keywordStyle style = "35"
	stringStyle  style = "33"
	numberStyle  style = "36"
	commentStyle style = "2"
	chosenStyle  style = "7"
)

const (
	tabWidth    = 4
	maxMenuRows = 8
	// maxColouredBytes keeps typing quick in a cell of pasted data.
	maxColouredBytes = 64 << 10
)

// layout cuts a cell into rows.
type layout struct {
	prompt        string
	width, height int
	coloured      bool

	overlay
	row    strings.Builder
	column int
	style  style
}

// editing lays out the editor, scrolled to its cursor if it is taller than the screen.
func (l *layout) editing(e *editor) overlay {
	l.cell(e.text(), e.Pos())
	var footer []string
	switch {
	case e.menu != nil:
		footer = l.menuRows(e.menu)
	case e.search != nil && e.search.failed:
		footer = []string{l.clip("no match: " + e.search.query)}
	case e.search != nil:
		footer = []string{l.clip("search: " + e.search.query)}
	}
	footer = footer[:min(len(footer), l.height-1)]
	room := l.height - len(footer)
	first := max(min(l.cursorRow-room/2, len(l.rows)-room), 0)
	l.rows, l.cursorRow = append(l.rows[first:min(first+room, len(l.rows))], footer...), l.cursorRow-first
	return l.overlay
}

// finished is the cell as it stays on the screen. The terminal wraps its lines,
// so that they can be copied whole.
func (l *layout) finished(text string) string {
	l.width = math.MaxInt
	l.cell(text, -1)
	return strings.Join(l.rows, "\n")
}

func (l *layout) cell(text string, cursor int) {
	styles := highlight(text, l.coloured)
	continuation := continuationOf(l.prompt)
	l.addText(l.prompt, promptStyle)
	index := 0
	for offset, r := range text + "\n" {
		shown := visible(r)
		l.makeRoom(max(render.TextWidth(shown), 1))
		if index == cursor {
			l.cursorRow, l.cursorColumn = len(l.rows), l.column
		}
		index++
		switch {
		case r != '\n' && styles != nil:
			l.addText(shown, styles[offset])
		case r != '\n':
			l.addText(shown, "")
		case offset < len(text):
			l.endRow()
			l.addText(continuation, promptStyle)
		}
	}
	l.endRow()
}

// visible keeps pasted control characters from acting on the terminal.
func visible(r rune) string {
	switch {
	case r == '\t':
		return strings.Repeat(" ", tabWidth)
	case unicode.IsControl(r):
		return string(unicode.ReplacementChar)
	}
	return string(r)
}

// makeRoom leaves the last column free, where terminals disagree about wrapping.
func (l *layout) makeRoom(columns int) {
	if l.column > 0 && l.column+columns >= l.width {
		l.endRow()
	}
}

func (l *layout) addText(text string, s style) {
	for _, r := range text {
		l.makeRoom(render.RuneWidth(r))
		l.setStyle(s)
		l.row.WriteRune(r)
		l.column += render.RuneWidth(r)
	}
}

func (l *layout) setStyle(s style) {
	if l.coloured && s != l.style {
		l.style = s
		l.row.WriteString("\x1b[" + strings.TrimSuffix("0;"+string(s), ";") + "m")
	}
}

func (l *layout) endRow() {
	l.setStyle("")
	l.rows, l.column = append(l.rows, l.row.String()), 0
	l.row.Reset()
}

func (l *layout) clip(text string) string {
	var clipped strings.Builder
	columns := 0
	for _, r := range text {
		if columns += render.TextWidth(visible(r)); columns >= l.width {
			break
		}
		clipped.WriteString(visible(r))
	}
	return clipped.String()
}

// menuRows lists the page of matches that holds the chosen one.
func (l *layout) menuRows(m *menu) []string {
	widest := 0
	for _, match := range m.matches {
		widest = max(widest, render.TextWidth(l.clip(match)))
	}
	across := max((l.width-1)/(widest+2), 1)
	page := across * maxMenuRows
	first := max(m.chosen, 0) / page * page
	last := min(first+page, len(m.matches))
	var rows []string
	for i := first; i < last; i++ {
		if i%across == 0 {
			rows = append(rows, "")
		}
		text := l.clip(m.matches[i])
		padding := strings.Repeat(" ", widest+2-render.TextWidth(text))
		if i == m.chosen && l.coloured {
			text = "\x1b[" + string(chosenStyle) + "m" + text + "\x1b[0m"
		}
		if (i+1)%across != 0 {
			text += padding
		}
		rows[len(rows)-1] += text
	}
	if last < len(m.matches) {
		rows = append(rows, l.clip(fmt.Sprintf("… and %d more", len(m.matches)-last)))
	}
	return rows
}

// highlight gives the style of each byte of Go source, or nil for none.
func highlight(text string, coloured bool) []style {
	if !coloured || len(text) > maxColouredBytes || strings.HasPrefix(text, "!") || strings.HasPrefix(text, "%%sql") {
		return nil
	}
	styles := make([]style, len(text))
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	for {
		pos, tok, literal := s.Scan()
		if tok == token.EOF {
			return styles
		}
		for i := file.Offset(pos); i < min(file.Offset(pos)+len(literal), len(text)); i++ {
			styles[i] = styleOf(tok)
		}
	}
}

func styleOf(tok token.Token) style {
	switch {
	case tok.IsKeyword():
		return keywordStyle
	case tok == token.STRING || tok == token.CHAR:
		return stringStyle
	case tok == token.INT || tok == token.FLOAT || tok == token.IMAG:
		return numberStyle
	case tok == token.COMMENT:
		return commentStyle
	}
	return ""
}
