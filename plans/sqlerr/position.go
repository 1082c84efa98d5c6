package sqlerr

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Position is a byte offset in SQL text. The zero Position is nowhere.
type Position struct {
	Text   string
	Offset int
}

// pointerContext is how many characters of a long line are shown on each side of the caret.
const pointerContext = 70

// Pointer shows the position's line with a caret below it.
func (p Position) Pointer() string {
	if p.Text == "" {
		return ""
	}
	head, tail := p.Text[:p.Offset], p.Text[p.Offset:]
	before := head[strings.LastIndexByte(head, '\n')+1:]
	after, _, _ := strings.Cut(tail, "\n")
	title := fmt.Sprintf("== SQL (line %d, position %d) ==", strings.Count(head, "\n")+1, utf8.RuneCountInString(before)+1)
	if runes := []rune(before); len(runes) > pointerContext {
		before = "..." + string(runes[len(runes)-pointerContext:])
	}
	if runes := []rune(after); len(runes) > pointerContext {
		after = string(runes[:pointerContext]) + "..."
	}
	line := strings.ReplaceAll(strings.TrimRight(before+after, "\r"), "\t", " ")
	return title + "\n" + line + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

// Mark makes err point at p, unless it is not an Error or points somewhere already.
func (p Position) Mark(err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || p.Text == "" || failure.Pointer != "" {
		return err
	}
	marked := *failure
	marked.Pointer, marked.At = p.Pointer(), p
	return &marked
}
