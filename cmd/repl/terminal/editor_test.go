package terminal

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/chzyer/readline"

	"gospark/render"
	"gospark/session"
)

func newTestEditor() *editor {
	complete := func(source string) session.Completion {
		return session.Completion{Start: strings.LastIndexAny(source, ". \n") + 1, Matches: []session.Match{{Text: "Имя"}, {Text: "Имена"}}}
	}
	return &editor{buffer: newBuffer(), complete: complete, history: []string{"first\nsecond", "third", ""}, recalled: 2}
}

func TestKeys(t *testing.T) {
	const left, up, down, home, cutWord, cutRest, cutStart, yank, search = "\x02", "\x10", "\x0e", "\x01", "\x17", "\x0b", "\x15", "\x19", "\x12"
	for keys, want := range map[string]string{
		"if a {\rb(\rc,\r)\r}":            "if a {\n\tb(\n\t\tc,\n\t)\n}‸",
		"f(func() {\rx\r})":               "f(func() {\n\tx\n})‸",
		"df.\rShow":                       "df.\n\tShow‸",
		"{`\r\t}":                         "{`\n\t}‸",
		"(ab\rc" + up + "!" + down + home: "(a!b\n‸\tc",
		"один два" + left + cutWord:       "один ‸а",
		"один два" + strings.Repeat(left, 4) + cutWord + "\x05" + yank: " дваодин‸",
		"(a\rb" + up + cutRest:         "(a‸\tb",
		"(a\rb" + cutStart:             "(a\n‸",
		"x.\t":                         "x.Им‸",
		"x.\t\t\t":                     "x.Имена‸",
		"draft" + up + up:              "first\nsecond‸",
		"draft" + up + down:            "draft‸",
		search + "ir" + search + left:  "first\nsecon‸d",
		"draft" + search + "third\x07": "draft‸",
	} {
		e := newTestEditor()
		for _, key := range keys {
			if err := e.press(key, false); err != nil {
				t.Fatalf("%q: %v", keys, err)
			}
		}
		if got := e.beforeCursor() + "‸" + string(e.Runes()[e.Pos():]); got != want {
			t.Errorf("%q gave %q, want %q", keys, got, want)
		}
	}
}

func TestAnyKeysFitAnyScreen(t *testing.T) {
	keys := []rune("ab. {}`\"日😀\u0301\x01\x02\x03\x04\x05\x06\x07\x08\t\r\x0b\x0e\x10\x12\x14\x15\x17\x19")
	keys = append(keys, keyDelete, keyNewline, keyEscape, readline.MetaBackward, readline.MetaForward, readline.MetaDelete)
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		e, width, height := newTestEditor(), 4+random.IntN(30), 1+random.IntN(8)
		for range 60 {
			_ = e.press(keys[random.IntN(len(keys))], random.IntN(8) == 0) // and go on editing
			shown := (&layout{prompt: "In[1]: ", width: width, height: height, coloured: true}).editing(e)
			fits := len(shown.rows) <= height && shown.cursorRow >= 0 && shown.cursorRow < len(shown.rows) && shown.cursorColumn < width
			for _, row := range shown.rows {
				fits = fits && render.TextWidth(colours.ReplaceAllString(row, "")) < width
			}
			if !fits {
				t.Fatalf("%q on %d×%d: %#v", e.text(), width, height, shown)
			}
		}
	}
}
