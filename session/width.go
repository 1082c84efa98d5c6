package session

import (
	"unicode"

	"golang.org/x/text/width"
)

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
