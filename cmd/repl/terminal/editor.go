package terminal

import (
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"gospark/session"
)

// errAccepted is how a key says that the cell is ready to run.
var errAccepted = errors.New("accepted")

// editor holds the state of one prompt. It does no I/O.
type editor struct {
	buffer
	complete func(source string) session.Completion
	// history ends with the new cell; recalled is the index of the one shown.
	history  []string
	recalled int
	menu     *menu
	search   *search
	// draft has read the buffer up to drafted, while a paste only appends to it,
	// so that each pasted line does not read the whole cell again.
	draft   *session.Draft
	drafted int
}

// menu is the completions on show.
type menu struct {
	matches []string
	start   int // in the buffer
	chosen  int // or -1
}

// search is a Ctrl-R search through the history.
type search struct {
	query  string
	failed bool
}

// press applies a key; hurried says that more input is waiting. It returns
// errAccepted, readline.ErrInterrupt or io.EOF when the prompt is over.
func (e *editor) press(key rune, hurried bool) error {
	if key != readline.CharTab {
		e.menu = nil
	}
	if !hurried || !printable(key) && !strings.ContainsRune("\t\r\n", key) {
		e.draft = nil
	}
	if e.search != nil && e.searchKey(key) {
		return nil
	}
	switch key {
	case readline.CharEnter, readline.CharCtrlJ:
		return e.enter(hurried)
	case readline.CharInterrupt:
		return readline.ErrInterrupt
	case readline.CharDelete:
		if e.Len() == 0 {
			return io.EOF
		}
		e.Delete()
	case keyNewline:
		e.newline(hurried)
	case readline.CharTab:
		e.tab(hurried)
	case readline.CharPrev:
		e.upOrDown(-1)
	case readline.CharNext:
		e.upOrDown(1)
	case readline.CharBckSearch:
		e.search = new(search)
	default:
		e.edit(key, hurried)
	}
	return nil
}

func (e *editor) edit(key rune, hurried bool) {
	switch key {
	case readline.CharBackward:
		e.MoveBackward()
	case readline.CharForward:
		e.MoveForward()
	case readline.CharLineStart:
		e.moveTo(e.lineEdge(-1))
	case readline.CharLineEnd:
		e.moveTo(e.lineEdge(1))
	case readline.MetaBackward:
		e.moveTo(e.wordEdge(-1))
	case readline.MetaForward:
		e.moveTo(e.wordEdge(1))
	case readline.CharBackspace, readline.CharCtrlH:
		e.Backspace()
	case keyDelete:
		e.Delete()
	case readline.CharCtrlU:
		e.cutTo(e.lineEdge(-1))
	case readline.CharKill:
		e.cutTo(min(max(e.lineEdge(1), e.Pos()+1), e.Len()))
	case readline.CharCtrlW, readline.MetaBackspace:
		e.cutTo(e.wordEdge(-1))
	case readline.MetaDelete:
		e.cutTo(e.wordEdge(1))
	case readline.CharCtrlY:
		e.Yank()
	case readline.CharTranspose:
		if e.Len() > 1 { // readline would step past a lone character
			e.Transpose()
		}
	default:
		if printable(key) {
			e.typeRune(key, hurried)
		}
	}
}

func printable(key rune) bool { return key >= ' ' && !unicode.IsControl(key) }

func (e *editor) typeRune(r rune, hurried bool) {
	if !hurried && strings.ContainsRune(")]}", r) {
		if line := e.lineSoFar(); line != "" && strings.Trim(line, "\t") == "" && !session.NewDraft(e.beforeCursor()).InRawString() {
			e.Backspace()
		}
	}
	e.WriteRune(r)
}

// enter runs a complete cell, unless the cursor is above its last line.
func (e *editor) enter(hurried bool) error {
	if e.draft == nil {
		e.draft = session.NewDraft(e.text())
	} else {
		e.draft.Add(string(e.RuneSlice(e.drafted - e.Pos())))
	}
	_, below, _ := strings.Cut(string(e.RuneSlice(e.Len()-e.Pos())), "\n")
	if strings.TrimSpace(below) == "" && e.draft.Completeness() != session.Incomplete {
		return errAccepted
	}
	e.newline(hurried)
	if e.drafted = e.Len(); e.Pos() < e.Len() || !hurried {
		e.draft = nil
	}
	return nil
}

// newline indents the next line, unless that is being pasted with its own tabs.
func (e *editor) newline(hurried bool) {
	indent := ""
	if !hurried {
		indent = session.NewDraft(e.beforeCursor()).Indent()
	}
	e.WriteString("\n" + indent)
}

// tab indents, or completes as far as the matches agree, and then lists them and
// goes through them.
func (e *editor) tab(hurried bool) {
	if m := e.menu; m != nil {
		m.chosen = (m.chosen + 1) % len(m.matches)
		e.replaceFrom(m.start, m.matches[m.chosen])
		return
	}
	if hurried || strings.TrimSpace(e.lineSoFar()) == "" {
		e.WriteRune('\t')
		return
	}
	source := e.beforeCursor()
	completion := e.complete(source)
	if len(completion.Matches) == 0 {
		return
	}
	m := &menu{start: utf8.RuneCountInString(source[:completion.Start]), chosen: -1}
	common := []rune(completion.Matches[0].Text)
	for _, match := range completion.Matches {
		m.matches = append(m.matches, match.Text)
		for !strings.HasPrefix(match.Text, string(common)) {
			common = common[:len(common)-1]
		}
	}
	if len(common) >= e.Pos()-m.start {
		e.replaceFrom(m.start, string(common))
	}
	if len(m.matches) > 1 {
		e.menu = m
	}
}

// upOrDown moves within the cell, or from its first or last line through the history.
func (e *editor) upOrDown(step int) {
	if next := e.recalled + step; !e.moveLine(step) && next >= 0 && next < len(e.history) {
		e.recall(next)
	}
}

func (e *editor) recall(index int) {
	e.history[e.recalled], e.recalled = e.text(), index
	e.Set([]rune(e.history[index]))
}

// searchKey reports whether the search took the key. Any other key ends it.
func (e *editor) searchKey(key rune) bool {
	s, from := e.search, e.recalled
	switch {
	case key == readline.CharBckSearch:
		from--
	case key == readline.CharBackspace || key == readline.CharCtrlH:
		_, last := utf8.DecodeLastRuneInString(s.query)
		s.query, from = s.query[:len(s.query)-last], len(e.history)-1
	case printable(key):
		s.query += string(key)
	case key == readline.CharBell || key == readline.CharInterrupt:
		e.search = nil
		e.recall(len(e.history) - 1)
		return true
	default:
		e.search = nil
		return false
	}
	for from >= 0 && !strings.Contains(e.history[from], s.query) {
		from--
	}
	if s.failed = from < 0; !s.failed {
		e.recall(from)
	}
	return true
}
