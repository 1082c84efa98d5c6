package session

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"gospark/render"
)

// screen writes events down as a terminal would show them.
type screen struct{ text strings.Builder }

// Write leaves out the notice that a machine without cgo adds.
func (s *screen) Write(_ Stream, text string) {
	if !strings.HasPrefix(text, "Closures that are not lifted stay interpreted") {
		s.text.WriteString(text)
	}
}

func (s *screen) Display(bundle Bundle) {
	s.text.WriteString(strings.TrimSuffix(bundle["text/plain"], "\n") + "\n")
}
func (s *screen) Screen() render.Screen                    { return render.Screen{} }
func (s *screen) Progress(Bundle)                          {}
func (s *screen) ReadLine(context.Context) (string, error) { return "", io.EOF }

func newSession(t *testing.T) *Session {
	s, err := New(Options{CaptureOutput: true, CaptureInput: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// TestTranscripts replays testdata/*.txtar in a folder that holds the archive's
// files. ">>> " begins a cell, "tab " text to complete and "doc " text to
// inspect at "|" or its end; "... " continues them. The lines that follow are the
// answer, in which <*> stands for anything.
func TestTranscripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { replay(t, unpack(t, file)) })
	}
}

func replay(t *testing.T, transcript string) {
	step := regexp.MustCompile(`(?m)^(>>>|tab|doc) (.*\n(?:\.\.\..*\n)*)`)
	s := newSession(t)
	answers := step.Split(transcript, -1)[1:]
	for i, match := range step.FindAllStringSubmatch(transcript, -1) {
		source := strings.NewReplacer("\n... ", "\n", "\n...", "\n").Replace(strings.TrimSuffix(match[2], "\n"))
		got, want := strings.TrimRight(answer(s, match[1], source), "\n"), strings.TrimRight(answers[i], "\n")
		if !regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), `<\*>`, ".*") + "$").MatchString(got) {
			t.Errorf("%s--- gave:\n%s\n--- want:\n%s", match[0], got, want)
		}
	}
}

func unpack(t *testing.T, file string) (transcript string) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	return string(archive.Comment)
}

func answer(s *Session, verb, source string) string {
	switch verb {
	case "doc":
		before, after, _ := strings.Cut(source, "|")
		return s.Inspect(before+after, len(before))
	case "tab":
		completion := s.Complete(source)
		var texts []string
		for _, match := range completion.Matches {
			texts = append(texts, match.Text)
		}
		return fmt.Sprintf("[%s] %s", source[completion.Start:], strings.Join(texts, " "))
	}
	front := new(screen)
	result, failure := s.Execute(context.Background(), Cell{Name: "cell", Source: source}, front)
	if result != nil {
		front.Display(result)
	}
	if failure != nil {
		front.Write(Stderr, failure.Text(false))
	}
	return front.text.String()
}

func TestCompleteness(t *testing.T) {
	for want, sources := range map[Completeness][]string{
		Complete: {
			"", "x := 1", "x++", "f() // {", "s := `a\n%b`", "/* (\n*/", "!echo (", "!a \\\nb", "%vars", "%time f()",
			"%%sql\nselect '(';", "%%sql\nselect 1\n", "%%time\nf()\n", "ok := a &&\n!b",
		},
		Incomplete: {
			"if x {", "f(1,\n2", "df.", "df. // then", "x := 1 +\n", "s := `a\n", "/* a", "!a \\", "%time for {",
			"%%sql", "%%sql\nselect 1", "%%time\nf()", "%%time\nfor {\n", "%timeit",
		},
		Invalid: {"f(]", "}", `s := "a`, "if x {\n'ab"},
	} {
		for _, source := range sources {
			if got := NewDraft(source).Completeness(); got != want {
				t.Errorf("%q is %s, want %s", source, got, want)
			}
		}
	}
}

// Every prefix of a cell is something that a user has on the screen at some time.
func TestAssistanceSurvivesAnyText(t *testing.T) {
	s := newSession(t)
	answer(s, ">>>", "df := spark.Range(3)")
	pieces := strings.Fields("df . Select ( ) \" ` ' { } [ ] , := if for func type struct import package % %% ! %time %run // /* я 1 strings Col < - *")
	pieces = append(pieces, " ", "\n", "\r\n", "\t")
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		source := ""
		for range random.IntN(10) {
			source += pieces[random.IntN(len(pieces))]
		}
		if start := s.complete(source).Start; start < 0 || start > len(source) {
			t.Errorf("completion of %q starts at %d", source, start)
		}
		s.inspect(source, len(source))
	}
}

func TestHistoryIsBoundedAndSkipsDamagedLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	t.Setenv("GOSPARK_HISTORY", path)
	if err := os.WriteFile(path, []byte(strings.Repeat("\"old\"\n", 2*historyCells)+"\"torn\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	history, err := OpenHistory()
	for _, cell := range []string{"a\n\tb", "a\n\tb", strings.Repeat("x", historyCellBytes+1)} {
		if err == nil {
			err = history.Add(cell)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	history, err = OpenHistory()
	data, _ := os.ReadFile(path)
	if last := history.Cells[len(history.Cells)-2:]; err != nil || last[0] != "old" || last[1] != "a\n\tb" || strings.Count(string(data), "\n") != historyCells+1 {
		t.Errorf("the history ends with %q, and has %d bytes; %v", last, len(data), err)
	}
}
