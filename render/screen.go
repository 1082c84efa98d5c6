package render

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Screen says what a front end can show. The zero value is a file or a pipe, which gets Spark's plain text.
type Screen struct {
	// Columns is the width of a terminal, and zero for anything else.
	Columns int `json:"columns"`
	// Colour says that text may have ANSI styles.
	Colour bool `json:"colour"`
	// Pictures says that a notebook is watching.
	Pictures bool `json:"pictures"`
}

// Style is an ANSI style code.
type Style string

// The styles that more than one kind of output uses.
const (
	Bold  Style = "1"
	Faint Style = "2"
	Green Style = "32"
	Cyan  Style = "36"
)

// Ink is the colour of a chart's series.
func Ink(series int) Style {
	inks := [...]Style{"34", "33", "31", "36", "32", "35", "93", "95", "91", "90"}
	return inks[series%len(inks)]
}

// Paint styles text, if the screen has colours.
func (s Screen) Paint(style Style, text string) string {
	if !s.Colour || style == "" || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// RuneWidth is how many columns of a terminal a character fills.
func RuneWidth(r rune) int {
	if r >= ' ' && r <= '~' {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// TextWidth is the sum of its characters' widths.
func TextWidth(text string) (columns int) {
	for _, r := range text {
		columns += RuneWidth(r)
	}
	return columns
}

// Printable spells out what would move a terminal's cursor, turn the line round, or be illegal in XML.
func Printable(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Clip makes text Printable, and cuts it to so many columns with an ellipsis.
func Clip(text string, columns int) string {
	if text = Printable(text); TextWidth(text) <= columns {
		return text
	}
	used := 0
	for i, r := range text {
		if used += RuneWidth(r); used >= columns {
			return text[:i] + "…"
		}
	}
	return text
}

// Align clips text and pads it to so many columns.
func Align(text string, columns int, right bool) string {
	text = Clip(text, columns)
	padding := strings.Repeat(" ", max(0, columns-TextWidth(text)))
	if right {
		return padding + text
	}
	return text + padding
}
