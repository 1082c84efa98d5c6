package interp

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/export"
	"gospark/interp/internal/modules"
	"gospark/interp/internal/respell"
)

// Export checks cells without running them, and writes them as a Go module.
// Magics become calls of package gospark/engine/cells, the support package.
type Export struct {
	in       *Interpreter
	notebook export.Notebook
	// sources holds, by the name of each predeclared variable, the support function that gives it.
	sources map[string]string
}

// NewExport takes over an interpreter that has run nothing. The comment opens the program.
func (in *Interpreter) NewExport(comment string, sources map[string]string) *Export {
	return &Export{in, export.Notebook{Comment: comment, Predeclared: map[*types.Var]string{}}, sources}
}

func (in *Interpreter) forRespelling() respell.Session {
	return respell.Session{Linker: in.linker, Library: in.library, Text: func(start, end token.Pos) string {
		c, offset, _ := in.offsetOf(start)
		return c.Source[offset:min(offset+int(end-start), len(c.Source))]
	}}
}

// Cell starts a cell. If it may fail, the program goes on when it does.
func (x *Export) Cell(comment string, mayFail bool) {
	x.notebook.Cells = append(x.notebook.Cells, &export.Cell{Comment: comment, MayFail: mayFail})
}

func (x *Export) add(step export.Step) {
	last := x.notebook.Cells[len(x.notebook.Cells)-1]
	last.Steps = append(last.Steps, step)
}

// Go adds Go code to the cell.
func (x *Export) Go(ctx context.Context, c Cell) error {
	if err := prepareImports(ctx, c, modules.TypesOnly); err != nil {
		return err
	}
	return x.in.locked(func() error {
		for variable := range x.in.predeclared {
			x.notebook.Predeclared[variable] = x.sources[variable.Name()]
		}
		unit, err := x.in.declare(c)
		if err != nil {
			return err
		}
		for _, variable := range unit.Variables {
			x.in.session.Bind(variable)
		}
		x.add(export.Step{Unit: unit})
		return nil
	})
}

// Get is the package's Get, but runs none of the module's code.
func (x *Export) Get(ctx context.Context, wanted string) (Got, error) {
	return modules.Get(ctx, wanted, modules.TypesOnly)
}

// Call is a call of a support function.
type Call struct {
	Function string
	// Texts are its first arguments. If there are Variables, a map of their addresses follows.
	Texts, Variables []string
	// Result, if not empty, is a variable that has been defined, and takes what the function returns.
	Result string
}

func quoted(texts []string) (literals []string) {
	for _, text := range texts {
		literal := strconv.Quote(text)
		if raw := "`" + text + "`"; literal[1:len(literal)-1] != text && isRawString(raw, text) {
			literal = raw
		}
		literals = append(literals, literal)
	}
	return literals
}

func isRawString(literal, text string) bool {
	value, err := strconv.Unquote(literal)
	return err == nil && value == text && !strings.ContainsAny(text, "\x00\uFEFF")
}

// Call adds a call to the cell.
func (x *Export) Call(call Call) {
	step := export.Step{Call: call.Function, Arguments: quoted(call.Texts), Result: x.in.session.Variable(call.Result)}
	for _, name := range call.Variables {
		step.Variables = append(step.Variables, x.in.session.Variable(name))
	}
	x.add(step)
}

// Parameters adds the call that lets --param set some variables.
func (x *Export) Parameters(names []string) {
	x.notebook.Parameters = quoted(names)
	x.Call(Call{Function: "Parameters", Variables: names})
}

// Remark adds a comment to the cell.
func (x *Export) Remark(text string) { x.add(export.Step{Remark: text}) }

// Reset forgets the names that cells have declared.
func (x *Export) Reset() {
	x.in.session, x.in.predeclared = cell.NewSession(x.in.files, x.in.library), nil
}

// Write writes a module of that path into an empty folder. It returns notes on where the program may differ from the cells.
func (x *Export) Write(ctx context.Context, dir, modulePath string) (notes []string, err error) {
	var text []byte
	if err := x.in.locked(func() (err error) {
		text, notes, err = export.Program(x.in.forRespelling(), x.notebook)
		return err
	}); err != nil {
		return nil, err
	}
	if err := errors.Join(modules.WriteProject(dir, modulePath), os.WriteFile(filepath.Join(dir, "main.go"), text, 0o666)); err != nil {
		return nil, err
	}
	return notes, modules.Settle(ctx, dir)
}
