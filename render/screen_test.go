package render

import (
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func awkwardText(random *rand.Rand) string {
	pieces := []string{"a", "word ", "日本語", "e\u0301", "\n", "\x1b[2J", "<script>", "&", `"`, "\xff", "\u202e", "\x00"}
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestGridsFitAnyTerminalAndEscapeTheirText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		g := Grid{Rows: make([][]GridCell, random.IntN(4))}
		for range 1 + random.IntN(12) {
			g.Columns = append(g.Columns, GridColumn{awkwardText(random), awkwardText(random), random.IntN(3) == 0})
			for r := range g.Rows {
				g.Rows[r] = append(g.Rows[r], GridCell{Text: awkwardText(random)})
			}
		}
		screen := Screen{Columns: 12 + random.IntN(150)}
		text := g.Boxed(screen)
		lines := strings.Split(strings.TrimSuffix(text, " columns shown"), "\n")
		for _, line := range lines {
			if width := TextWidth(line); width > screen.Columns || strings.HasPrefix(line, "│") && width != TextWidth(lines[0]) || line != Printable(line) {
				t.Fatalf("in %d columns:\n%s", screen.Columns, text)
			}
		}
		if page := g.HTML(); strings.Contains(page, "<script") {
			t.Fatal(page)
		}
	}
}

func TestAReportLosesNoColumn(t *testing.T) {
	g := Grid{Rows: [][]GridCell{{{Text: "7"}, {Text: "a long description"}, {Text: "0 B"}, {Text: "123456789"}}}}
	for _, name := range []string{"Key", "What", "Spilled", "Rows"} {
		g.Columns = append(g.Columns, GridColumn{Name: name, Numeric: name != "What"})
	}
	const want = `┌─────┬────────────────────┐
│ Key │ What               │
├─────┼────────────────────┤
│   7 │ a long description │
└─────┴────────────────────┘
┌─────┬───────────┐
│ Key │      Rows │
├─────┼───────────┤
│   7 │ 123456789 │
└─────┴───────────┘
all 0: Spilled`
	if got := g.BoxedWhole(Screen{Columns: 30}, 1); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestDiagramsAreWellFormedAndHoldEveryStep(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		steps := 0
		var grow func(depth int, stage, pipeline *Frame) *Step
		grow = func(depth int, stage, pipeline *Frame) *Step {
			switch steps++; random.IntN(5) {
			case 0:
				stage, pipeline = &Frame{Label: awkwardText(random)}, nil
			case 1:
				pipeline = &Frame{Remark: awkwardText(random)}
			}
			step := &Step{Title: awkwardText(random), Detail: awkwardText(random), Stage: stage, Pipeline: pipeline}
			for range random.IntN(depth) {
				step.Inputs = append(step.Inputs, grow(depth-1, stage, pipeline))
			}
			return step
		}
		picture := Diagram(awkwardText(random), grow(5, nil, nil))
		decoder := xml.NewDecoder(strings.NewReader(picture))
		var err error
		for err == nil {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) || strings.Count(picture, "<title>") != steps || strings.Contains(picture, "<script") {
			t.Fatalf("%v, in a diagram of %d steps:\n%s", err, steps, picture)
		}
	}
}

func TestMarkdownInATerminal(t *testing.T) {
	const source = "# A `title`\nSome **bold** words that\nwrap, and `a * b * c`.\n\n- an item that wraps as [well](x)\n```go\nif x {\n\ty()\n```\n| k | v |\n|---|---|\n| 1 | a value that is far too wide |"
	const want = "A title\n───────\nSome bold words that\nwrap, and a * b * c.\n\n- an item that wraps\n  as well\n    if x {\n        y()\n- 1\n    v: a value that is\n    far too wide"
	if got := MarkdownText(source, Screen{Columns: 23}); got != want {
		t.Errorf("got:\n%s", got)
	}
}
