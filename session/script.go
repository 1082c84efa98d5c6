package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Script is a file read as cells: a Go program, a cell script, SQL or a notebook.
type Script struct {
	Path  string
	Cells []*ScriptCell
	// Args are a Go program's arguments.
	Args []string

	notebook *notebook // what was read, if the file is one
}

// ScriptCell is a cell of a Script.
type ScriptCell struct {
	Cell
	title string // what follows `// %%`
	tags  []string
	// record is the cell in a notebook; nil until there is one.
	record *notebookCell
}

// ReadScript reads a file, whose extension tells its kind.
func ReadScript(path string) (*Script, error) {
	kind := strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{".go", ".gos", ".sql", ".ipynb"}, kind) {
		return nil, fmt.Errorf("cannot run %s: its name must end in .go, .gos, .sql or .ipynb", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("cannot run %s: it is not UTF-8 text", path)
	}
	text := strings.TrimPrefix(string(data), "\uFEFF")
	script := &Script{Path: path}
	switch kind {
	case ".ipynb":
		return script, script.readNotebook(text)
	case ".gos":
		script.splitCells(text)
	default:
		script.Cells = []*ScriptCell{{Cell: Cell{Name: path, Source: text}}}
	}
	return script, nil
}

func (s *Script) is(extension string) bool { return strings.EqualFold(filepath.Ext(s.Path), extension) }

// IsProgram reports whether the script is a Go program.
func (s *Script) IsProgram() bool { return s.is(".go") }

// CellTitle returns what follows the `// %%` that begins a cell, if the line has it.
func CellTitle(line string) (title string, found bool) {
	comment, isComment := strings.CutPrefix(line, "//")
	title, found = strings.CutPrefix(strings.TrimSpace(comment), "%%")
	return strings.TrimSpace(title), isComment && found
}

func (s *Script) splitCells(text string) {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	start, title, draft := 0, "", new(Draft)
	if strings.HasPrefix(text, "#!") {
		start = 1
	}
	endCell := func(end int) {
		source := strings.TrimRight(strings.Join(lines[start:end], "\n"), " \t\n")
		if source == "" {
			return
		}
		cell := &ScriptCell{Cell: Cell{Name: s.Path, Source: source, FirstLine: start + 1}, title: title}
		if title == parametersTag || strings.Contains(title, `"`+parametersTag+`"`) {
			cell.tags = []string{parametersTag}
		}
		s.Cells = append(s.Cells, cell)
	}
	for i := start; i < len(lines); i++ {
		if next, found := CellTitle(lines[i]); found && !draft.InRawString() {
			endCell(i)
			start, title, draft = i+1, next, new(Draft)
		} else {
			draft.Add(lines[i])
		}
	}
	endCell(len(lines))
}

// Expects reports whether the cell is meant to fail in this way, as a lesson's
// may be: its last line is `// Error: TEXT`, or it is tagged raises-exception.
func (c *ScriptCell) Expects(failure *Failure) bool {
	text, mayFail := c.expectedText()
	return mayFail && failure.Name != interrupted && strings.Contains(failure.Message, text)
}

func (c *ScriptCell) expectedText() (text string, mayFail bool) {
	if slices.Contains(c.tags, "raises-exception") {
		return "", true
	}
	return strings.CutPrefix(c.Source[strings.LastIndexByte(c.Source, '\n')+1:], "// Error: ")
}

// RunOptions are the options of RunScript.
type RunOptions struct {
	// Parameters holds name=value pairs, for the cell tagged "parameters".
	Parameters []string
	// Output is where to save the script as a notebook, with its cells' output.
	Output string
}

// RunScript runs a script's cells, and stops at the first unexpected failure.
func (s *Session) RunScript(ctx context.Context, script *Script, options RunOptions, front Frontend) *Failure {
	run := &scriptRun{session: s, script: script, parameters: options.Parameters}
	if len(options.Parameters) > 0 {
		script.dropInjectedCells()
	}
	if options.Output != "" {
		var err error
		if run.recorder, err = newRecorder(script, options.Output, front); err != nil {
			return newFailure(err)
		}
		front = run.recorder
	}
	_, failure := s.during(ctx, front, func(ctx context.Context) (Bundle, error) { return nil, run.all(ctx) })
	if run.recorder != nil {
		if err := run.recorder.save(); err != nil && failure == nil {
			return newFailure(err)
		} else if err != nil {
			front.Write(Stderr, err.Error()+"\n")
		}
	}
	return failure
}

type scriptRun struct {
	session    *Session
	script     *Script
	parameters []string
	recorder   *recorder // nil without an output notebook
}

func (r *scriptRun) all(ctx context.Context) error {
	tagged := slices.IndexFunc(r.script.Cells, func(c *ScriptCell) bool { return slices.Contains(c.tags, parametersTag) })
	if len(r.parameters) > 0 && tagged < 0 {
		return fmt.Errorf("--param needs a cell tagged %q, and %s has none", parametersTag, r.script.Path)
	}
	for i, cell := range r.script.Cells {
		if err := r.one(ctx, cell); err != nil {
			return err
		}
		if i != tagged || len(r.parameters) == 0 {
			continue
		}
		injected, err := r.session.parameterCell(cell, r.parameters)
		if err != nil {
			return err
		}
		if r.recorder != nil {
			r.recorder.insertAfter(cell, injected)
		}
		if err := r.one(ctx, injected); err != nil {
			return err
		}
	}
	return nil
}

func (r *scriptRun) one(ctx context.Context, cell *ScriptCell) error {
	s := r.session
	if r.recorder != nil {
		s.out.emit(func(Frontend) { r.recorder.begin(cell) })
	}
	var result Bundle
	var err error
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case r.script.IsProgram():
		err = s.interp.RunProgram(ctx, cell.Cell, r.script.Args)
	case r.script.is(".sql"):
		err = s.runSQLFile(ctx, cell.Cell)
	default:
		result, err = s.runCell(ctx, cell.Cell)
	}
	if result != nil {
		s.out.Display(result)
	}
	failure := newFailure(err)
	if r.recorder != nil {
		s.out.emit(func(Frontend) { r.recorder.end(result != nil, failure) })
	}
	if failure == nil {
		return nil
	}
	if !cell.Expects(failure) {
		return failure
	}
	s.out.emit(func(front Frontend) {
		if r.recorder != nil {
			front = r.recorder.console
		}
		front.Write(Stderr, failure.Text(false))
	})
	return nil
}

// runFile is %run.
func (s *Session) runFile(ctx context.Context, c call) (Bundle, error) {
	return nil, s.withFile(c, func(script *Script) error { return (&scriptRun{session: s, script: script}).all(ctx) })
}

// withFile hands use the script that a call of %run names.
func (s *Session) withFile(c call, use func(*Script) error) error {
	path, args, quoted := strings.Cut(strings.TrimPrefix(c.argument, `"`), `"`)
	if _, err := os.Stat(path); !quoted && err != nil {
		path, args, _ = strings.Cut(c.argument, " ")
	}
	if path == "" {
		return c.misuse()
	}
	path = s.expand(path)
	script, err := ReadScript(path)
	if err != nil {
		return c.failure(usageError, err.Error())
	}
	for _, argument := range strings.Fields(args) {
		script.Args = append(script.Args, s.expand(argument))
	}
	if len(script.Args) > 0 && !script.IsProgram() {
		return c.failure(usageError, "only a .go program takes arguments")
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.running, func(other os.FileInfo) bool { return os.SameFile(file, other) }) {
		return c.failure(usageError, path+" would run itself without end")
	}
	s.running = append(s.running, file)
	defer func() { s.running = s.running[:len(s.running)-1] }()
	return use(script)
}
