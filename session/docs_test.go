package session

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDocs runs the Go examples of each page in order, in one session and an empty folder.
// A block may end with "// Output:" and comment lines, or with "// Error: TEXT"; one that
// begins with a prompt is a transcript. "<!-- setup" hides a cell, and "```go fragment" does not run.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	example := regexp.MustCompile("(?ms)^(?:```go\n(.*?)^```|<!-- setup\n(.*?)^-->)$")
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strings.TrimSuffix(filepath.Base(page), ".md"), func(t *testing.T) {
			t.Chdir(t.TempDir())
			s := newSession(t)
			answer(s, ">>>", `spark.Conf().Set("spark.sql.session.timeZone", "UTC")`)
			for _, match := range example.FindAllStringSubmatch(string(text), -1) {
				for _, cell := range cellsOfExample(match[1] + match[2]) {
					checkExample(t, s, strings.TrimSpace(cell))
				}
			}
		})
	}
}

// cellsOfExample turns each step of a transcript into a cell with its output in comments.
func cellsOfExample(block string) (cells []string) {
	steps := regexp.MustCompile(`(?m)^In\[\d+\]: `).Split(block, -1)
	if len(steps) == 1 {
		return steps
	}
	for _, step := range steps[1:] {
		source, output, _ := strings.Cut(strings.TrimSpace(step), "\n")
		cells = append(cells, source+"\n// Output:\n// "+strings.ReplaceAll(output, "\n", "\n// "))
	}
	return cells
}

func checkExample(t *testing.T, s *Session, source string) {
	front := new(screen)
	result, failure := s.Execute(t.Context(), Cell{Name: "example", Source: source}, front)
	if result != nil {
		front.Display(result)
	}
	switch cell := (ScriptCell{Cell: Cell{Source: source}}); {
	case failure != nil && !cell.Expects(failure):
		t.Errorf("%s\n--- failed:\n%s", source, failure.Text(false))
	case failure == nil && strings.Contains(source, "\n// Error: "):
		t.Errorf("%s\n--- did not fail", source)
	}
	if _, comments, checked := strings.Cut(source, "// Output:\n"); checked {
		trim := func(text string) string {
			return strings.TrimSpace(regexp.MustCompile(`(?m)^// ?| +$`).ReplaceAllString(text, ""))
		}
		if got := front.text.String(); trim(got) != trim(comments) {
			t.Errorf("%s\n--- gave:\n%s", source, got)
		}
	}
}
