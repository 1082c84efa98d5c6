package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"gospark/interp"
)

// magic is a command of the session. An entry in magics is all that it takes to
// have it in both front ends, in %help and in completion.
type magic struct {
	word      string
	arguments string
	summary   string
	run       func(s *Session, ctx context.Context, c call) (Bundle, error)
}

func magics() []magic {
	return []magic{
		{"!", "COMMAND", "Run a shell command", (*Session).runShell},
		{"%%sql", "[NAME]", "Run the rest of the cell as SQL; with NAME, keep the result in that variable", (*Session).runSQLCell},
		{"%%init_spark", "", "Start Spark afresh with the launcher. lines below, such as launcher.num_executors = 4", (*Session).initSpark},
		{"%time", "STATEMENT", "Run a statement and report its time", (*Session).timeOnce},
		{"%%time", "", "Run the rest of the cell and report its time", (*Session).timeOnce},
		{"%timeit", "STATEMENT", "Run a statement many times and report its mean time", (*Session).timeRepeatedly},
		{"%%timeit", "", "Run the rest of the cell many times and report its mean time", (*Session).timeRepeatedly},
		{"%vars", "", "List the variables", (*Session).listVariables},
		{"%jobs", "[ID | last]", "List recent jobs and their stages, or one job's tasks", (*Session).listJobs},
		{"%executors", "", "List the executors", (*Session).listExecutors},
		{"%storage", "", "List what is cached", (*Session).listStorage},
		{"%get", "MODULE[@VERSION] | ./FOLDER", "Fetch and compile a Go module, which cells can then import", (*Session).getModules},
		{"%run", "FILE [ARGUMENTS]", "Run a .gos, .sql or .ipynb file in this session, or a .go program", (*Session).runFile},
		{"%check", "EXERCISE", "Check your answer to an exercise of the lessons, such as 2.1", (*Session).checkExercise},
		{"%solution", "EXERCISE", "Show the solution of an exercise", (*Session).showSolution},
		{"%reset", "", "Forget all variables, functions and types, and empty the cache", (*Session).reset},
		{"%help", "[NAME]", "Show this list, or the signature and documentation of a Go name", (*Session).help},
	}
}

// call is one part of a cell, ready to run. Its Source has the word blanked out.
type call struct {
	Cell
	magic    magic
	argument string
	lines    []string
}

func newCall(cell Cell, p *part) (call, error) {
	c := call{Cell: Cell{Name: cell.Name, Source: p.source(), FirstLine: max(cell.FirstLine, 1) + p.offset}, lines: p.lines}
	if p.word == "" {
		c.magic.run = (*Session).runGo
		return c, nil
	}
	all := magics()
	i := slices.IndexFunc(all, func(m magic) bool { return m.word == p.word })
	if i < 0 {
		return c, c.failure(usageError, unknownMagic(p.word))
	}
	c.magic, c.argument = all[i], p.argument()
	if c.magic.arguments == "" && c.argument != "" {
		return c, c.misuse()
	}
	return c, nil
}

func unknownMagic(word string) string {
	for _, m := range magics() {
		if m.word != "!" && strings.EqualFold(strings.TrimLeft(m.word, "%"), strings.TrimLeft(word, "%")) {
			return fmt.Sprintf("there is no magic %s; did you mean %s?", word, m.word)
		}
	}
	return fmt.Sprintf("there is no magic %s; %%help lists them", word)
}

func (c call) location(index int) interp.Location {
	return interp.Location{Cell: c.Name, Line: c.FirstLine + index, Text: c.lines[index]}
}

// lastLine is the last line that is neither empty nor a comment.
func (c call) lastLine() interp.Location {
	for i, line := range slices.Backward(c.lines) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			return c.location(i)
		}
	}
	return c.location(0)
}

func (c call) failure(name, message string) *Failure { return c.failureAt(0, name, message) }

func (c call) failureAt(line int, name, message string) *Failure {
	return &Failure{Name: name, Message: message, Trace: []interp.Location{c.location(line)}}
}

func (c call) misuse() *Failure { return c.failure(usageError, "usage: "+c.magic.usage()) }

func (m magic) usage() string {
	if m.word == "!" {
		return m.word + m.arguments
	}
	return strings.TrimSpace(m.word + " " + m.arguments)
}

func (s *Session) help(_ context.Context, c call) (Bundle, error) {
	var rows [][]any
	for _, m := range magics() {
		if c.argument == "" || c.argument == m.word {
			rows = append(rows, []any{m.usage(), m.summary})
		}
	}
	if c.argument == "" {
		const intro = "A cell is Go. `spark` is the SparkSession, and standard packages import themselves.\nTry spark.Range(5).Show()\n\n"
		return plain(intro + columns(rows)), nil
	}
	if rows != nil {
		return plain(columns(rows)), nil
	}
	if text := s.assistant().Inspect(c.argument, len(c.argument)); text != "" {
		return plain(text), nil
	}
	return nil, c.failure(usageError, "nothing is known about "+c.argument)
}

func (s *Session) reset(context.Context, call) (Bundle, error) {
	s.spark.Stop()
	s.newInterpreter()
	return nil, nil
}

// columns lines up rows of cells.
func columns(rows [][]any) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Join(strings.Fields(fmt.Sprint(cell)), " ")
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	w.Flush()
	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.Join(lines, "\n")
}
