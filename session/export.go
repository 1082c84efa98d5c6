package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gospark/engine"
	"gospark/interp"
)

// exporter hands a script's cells to an interp.Export.
type exporter struct {
	*Session
	*interp.Export
	// leftOut holds the magics that only report, which a program does without.
	leftOut []string
}

// Export writes a script as a Go module in a folder that is new or empty. It
// runs none of the script, and the session is of no further use.
func (s *Session) Export(ctx context.Context, script *Script, dir string, front Frontend) *Failure {
	_, failure := s.during(ctx, front, func(ctx context.Context) (Bundle, error) {
		entries, err := os.ReadDir(dir)
		isNew := errors.Is(err, fs.ErrNotExist)
		switch {
		case script.IsProgram():
			return nil, fmt.Errorf("%s is a Go program already: export takes a .gos, .ipynb or .sql file", script.Path)
		case len(entries) > 0:
			return nil, fmt.Errorf("%s is not empty: export writes only to a new or empty folder", dir)
		case err != nil && !isNew:
			return nil, err
		}
		comment := fmt.Sprintf("This program was exported from %s. It takes --param NAME=VALUE and --conf KEY=VALUE.", filepath.Base(script.Path))
		x := &exporter{Session: s, Export: s.interp.NewExport(comment, map[string]string{"spark": "Spark", "sc": "Spark().SparkContext"})}
		if err := x.script(ctx, script, true); err != nil {
			return nil, err
		}
		notes, err := x.Write(ctx, dir, modulePathFor(dir))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot export %s: %w", script.Path, err), takeBack(dir, isNew))
		}
		if x.leftOut != nil {
			notes = append(notes, "the program leaves out what only reports: "+strings.Join(x.leftOut, ", "))
		}
		for _, note := range notes {
			s.out.Notice("Note: " + note + ".")
		}
		return nil, nil
	})
	return failure
}

// takeBack removes what a failed export wrote.
func takeBack(dir string, isNew bool) error {
	if isNew {
		return os.RemoveAll(dir)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
	}
	return err
}

// modulePathFor ends in the folder's name, which `go build` gives to the program.
func modulePathFor(dir string) string {
	absolute, _ := filepath.Abs(dir) // The name then falls back on the default.
	words := strings.FieldsFunc(filepath.Base(absolute), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
	})
	name := cmp.Or(strings.Join(words, "-"), "job")
	if strings.Trim(name, "v0123456789") == "" || name == "vendor" || name == "third_party" { // These mean something to the go command.
		name += "-job"
	}
	return "notebook/" + name
}

func (x *exporter) script(ctx context.Context, script *Script, isOutermost bool) error {
	tagged := slices.IndexFunc(script.Cells, func(c *ScriptCell) bool { return slices.Contains(c.tags, parametersTag) })
	if isOutermost && tagged >= 0 && tagged+1 < len(script.Cells) && slices.Contains(script.Cells[tagged+1].tags, injectedTag) {
		x.out.Notice("Note: the values that an earlier run injected are the parameters' defaults.")
	}
	for i, cell := range script.Cells {
		_, mayFail := cell.expectedText()
		x.Cell(script.commentOn(i), mayFail)
		var err error
		if script.is(".sql") {
			x.Call(interp.Call{Function: "SQLFile", Texts: []string{cell.Source}})
		} else if err = x.cell(ctx, cell.Cell); err != nil && cell.Expects(newFailure(err)) {
			x.Remark("The rest of this cell is left out, since it is meant not to compile:\n" + newFailure(err).Message)
		} else if err != nil {
			return err
		}
		isInjectedNext := i+1 < len(script.Cells) && slices.Contains(script.Cells[i+1].tags, injectedTag)
		if isOutermost && tagged >= 0 && i >= tagged && !isInjectedNext {
			if _, names := x.variablesAmong(identifiers(script.Cells[tagged].Source)); names != nil {
				x.Parameters(names)
			}
			tagged = -1
		}
	}
	return ctx.Err()
}

// commentOn gives a cell's place and title, and the Markdown that comes just before it.
func (s *Script) commentOn(index int) string {
	cell := s.Cells[index]
	comment := strings.TrimSuffix(fmt.Sprintf("%s, cell %d: %s", filepath.Base(s.Path), index+1, cell.title), ": ")
	if s.notebook == nil {
		return comment
	}
	var prose string
	for _, record := range slices.Backward(s.notebook.Cells[:slices.Index(s.notebook.Cells, cell.record)]) {
		if record.Type != "markdown" {
			break
		}
		text, _ := record.text() // One without text adds nothing.
		prose = "\n\n" + strings.TrimSpace(text) + prose
	}
	return comment + prose
}

func (x *exporter) cell(ctx context.Context, cell Cell) error {
	calls, err := callsOf(cell)
	for _, c := range calls {
		if err == nil {
			err = x.call(ctx, c)
		}
	}
	return err
}

func (x *exporter) call(ctx context.Context, c call) error {
	switch word := c.magic.word; word {
	case "":
		if interp.IsProgram(c.Source) {
			x.leaveOutProgram(c)
			return nil
		}
		return x.Go(ctx, c.Cell)
	case "%time", "%%time":
		x.leaveOut("the times of " + word)
		return x.Go(ctx, c.Cell)
	case "!":
		if x.isNegation(c) {
			c.Source = c.lines[0]
			return x.Go(ctx, c.Cell)
		}
		_, names := x.variablesAmong(dollarNames(c.Source))
		x.Call(interp.Call{Function: "Shell", Texts: []string{strings.TrimSpace(c.Source)}, Variables: names})
	case "%%sql":
		return x.sql(c)
	case "%%init_spark":
		return x.launch(ctx, c)
	case "%get":
		return getEach(ctx, c, wantedModules(c.argument), x.Get, func(interp.Got) {})
	case "%run":
		return x.run(ctx, c)
	case "%reset":
		x.Call(interp.Call{Function: "Spark().Stop"})
		x.Reset()
	default:
		x.leaveOut(word)
		x.Remark(strings.Join(c.lines, "\n"))
	}
	return nil
}

// leaveOutProgram passes over a Go program, which shares no names with the cells.
func (x *exporter) leaveOutProgram(c call) {
	x.Remark(strings.Join(c.lines, "\n"))
	x.out.Notice(fmt.Sprintf("Note: the Go program at %s:%d is left out, with all that it does; build it on its own.", c.Name, c.FirstLine))
}

func (x *exporter) run(ctx context.Context, c call) error {
	if slices.ContainsFunc(strings.Fields(c.argument), func(word string) bool { return strings.HasSuffix(strings.Trim(word, `"`), ".go") }) {
		x.leaveOutProgram(c)
		return nil
	}
	if _, names := x.variablesAmong(dollarNames(c.argument)); names != nil {
		return c.failure(usageError, "cannot export a %run whose file is named by the variable "+names[0]+", since export runs no cell")
	}
	return x.withFile(c, func(script *Script) error {
		defer x.Cell("After "+filepath.Base(script.Path), false)
		return x.script(ctx, script, false)
	})
}

func (x *exporter) leaveOut(what string) {
	if !slices.Contains(x.leftOut, what) {
		x.leftOut = append(x.leftOut, what)
	}
}

func (x *exporter) sql(c call) error {
	script, _, err := sqlOf(c)
	if err != nil {
		return err
	}
	call := interp.Call{Function: "SQL", Texts: []string{strings.TrimSpace(script.Source)}}
	if c.argument != "" {
		call.Function, call.Result, err = "KeepSQL", c.argument, x.interp.Define(c.argument, engine.DataFrame{})
	}
	x.Call(call)
	return err
}

func (x *exporter) launch(ctx context.Context, c call) error {
	l, err := readLaunch(c)
	if err != nil {
		return err
	}
	var settings, modules []string
	for _, setting := range l.settings {
		if setting.key != driverMemoryKey { // It stands for another setting, which is there too.
			settings = append(settings, setting.key, setting.value)
		}
	}
	for _, module := range l.packages {
		modules = append(modules, module.value)
	}
	x.Call(interp.Call{Function: "InitSpark", Texts: settings})
	if modules == nil {
		return nil
	}
	return getEach(ctx, c, modules, x.Get, func(interp.Got) {})
}
