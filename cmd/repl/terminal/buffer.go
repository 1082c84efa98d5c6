package terminal

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/chzyer/readline"
)

// buffer is the cell being edited: readline's buffer, which thinks in one line,
// with the motions that several lines need. We draw it, since readline misplaces
// the cursor among wrapped lines and wide characters.
type buffer struct{ *readline.RuneBuffer }

func newBuffer() buffer {
	neverDraw := &readline.Config{FuncIsTerminal: func() bool { return false }}
	return buffer{readline.NewRuneBuffer(io.Discard, "", neverDraw, 0)}
}

func (b buffer) text() string { return string(b.Runes()) }

func (b buffer) beforeCursor() string { return string(b.RuneSlice(-b.Pos())) }

// lineSoFar is the cursor's line up to the cursor.
func (b buffer) lineSoFar() string {
	before := b.beforeCursor()
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func (b buffer) moveTo(position int) { b.SetWithIdx(position, b.Runes()) }

// skip returns the position reached by stepping (1 or -1) over runes that pass a test.
func skip(text []rune, position, step int, over func(rune) bool) int {
	for {
		next := min(position, position+step)
		if next < 0 || next >= len(text) || !over(text[next]) {
			return position
		}
		position += step
	}
}

func inLine(r rune) bool { return r != '\n' }

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// lineEdge is the start (step -1) or the end (step 1) of the cursor's line.
func (b buffer) lineEdge(step int) int { return skip(b.Runes(), b.Pos(), step, inLine) }

func (b buffer) wordEdge(step int) int {
	text := b.Runes()
	return skip(text, skip(text, b.Pos(), step, func(r rune) bool { return !inWord(r) }), step, inWord)
}

// moveLine goes up (step -1) or down a line, if there is one.
func (b buffer) moveLine(step int) bool {
	text, other := b.Runes(), b.lineEdge(step)+step
	if other < 0 || other > len(text) {
		return false
	}
	column := b.Pos() - b.lineEdge(-1)
	b.moveTo(min(skip(text, other, -1, inLine)+column, skip(text, other, 1, inLine)))
	return true
}

// cutTo removes the text between the cursor and a position, for Yank.
func (b buffer) cutTo(position int) {
	text, from, to := b.Runes(), min(b.Pos(), position), max(b.Pos(), position)
	b.SetWithIdx(from, slices.Clone(text[:to]))
	b.Kill()
	b.SetWithIdx(from, slices.Delete(text, from, to))
}

// replaceFrom puts text in place of what lies between a position and the cursor.
func (b buffer) replaceFrom(position int, text string) {
	b.SetWithIdx(position, slices.Delete(b.Runes(), position, b.Pos()))
	b.WriteString(text)
}
