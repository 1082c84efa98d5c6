// Package export writes checked cells as one Go program, with a function for
// each cell's statements. It may import cell, gotypes and respell.
package export

import (
	"fmt"
	"go/format"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/respell"
)

// supportPath is the package that does in a program what the session does around cells.
const supportPath = "gospark/engine/cells"

// Cell is a cell of a notebook.
type Cell struct {
	// Comment goes above it.
	Comment string
	// MayFail says that the program goes on if the cell fails.
	MayFail bool
	Steps   []Step
}

// Step is Go code, or else a call that stands for a magic, or else only a remark.
type Step struct {
	Unit *cell.Unit
	// Call names a function of the support package.
	Call string
	// Arguments are Go literals. The addresses of Variables follow them, each after its name.
	Arguments []string
	Variables []*types.Var
	// Result is set to what the call returns.
	Result *types.Var
	Remark string
}

// Notebook is what a program is written from.
type Notebook struct {
	// Comment opens the file.
	Comment string
	Cells   []*Cell
	// Parameters are the quoted names that --param may set.
	Parameters []string
	// Predeclared holds, for each variable that cells start with, the support function that gives its value.
	Predeclared map[*types.Var]string
}

// writer writes one program.
type writer struct {
	*respell.Speller
	Notebook
	body strings.Builder
	// declared holds the identities of the variables that have been declared, and local those that stay in their cell's function.
	declared, local map[any]bool
	// versions holds each function's declarations in order, by its identity.
	versions map[any][]*version
	// progress is the variable by which a function that is declared again chooses its body.
	progress string
	blank    []string
	notes    []string
}

// Program returns the text of main.go, and notes on where it may differ from the notebook.
func Program(session respell.Session, notebook Notebook) (text []byte, notes []string, err error) {
	defer respell.Catch(&err)
	w := &writer{Notebook: notebook, declared: map[any]bool{}, local: map[any]bool{}, versions: map[any][]*version{}}
	locals := map[string]bool{}
	w.Speller = &respell.Speller{Session: session, Mark: "_", IsLocal: func(name string) bool { return locals[name] }}
	for _, unit := range w.units() {
		for name, object := range unit.Info.Defs {
			variable, isVariable := object.(*types.Var)
			if _, isFunc := object.(*types.Func); !isFunc && (!isVariable || !variable.IsField()) {
				locals[name.Name] = true
			}
		}
	}
	w.findLocals()
	w.findVersions()
	start, calls := w.predeclare(), ""
	for i, c := range w.Cells {
		calls += w.cell(c, i+1)
	}
	main := fmt.Sprintf("func main() {\ndefer %s()\n%s\n%s%s}\n", w.Member(supportPath, "End"), w.call(Step{Call: "Start", Arguments: w.Notebook.Parameters}), start, calls)
	source := fmt.Sprintf("%s\npackage main\n\n%s\n%s\n%s", commented(w.Comment), w.Imports(w.blank...), main, &w.body)
	if text, err = format.Source([]byte(source)); err != nil {
		return nil, nil, fmt.Errorf("internal error in Go-Spark: the program is not well formed: %w", err)
	}
	return text, w.notes, nil
}

func (w *writer) units() (units []*cell.Unit) {
	for _, c := range w.Cells {
		for _, step := range c.Steps {
			if step.Unit != nil {
				units = append(units, step.Unit)
			}
		}
	}
	return units
}

func commented(text string) string {
	lines := strings.FieldsFunc(strings.ReplaceAll(text, "\n\n", "\n \n"), func(r rune) bool { return r == '\n' || r == '\r' || r == 0 || r == '\uFEFF' })
	return "// " + strings.Join(lines, "\n// ")
}

// predeclare declares those of the session's own variables that cells use, and returns the statements that set them.
func (w *writer) predeclare() (statements string) {
	for _, unit := range w.units() {
		syntax, _ := unit.Syntax()
		for _, mention := range w.Mentions(wholeOf(unit, syntax.Statements)) {
			variable, _ := mention.Object.(*types.Var)
			for predeclared, source := range w.Predeclared {
				if variable != nil && w.Identity(variable) == w.Identity(predeclared) && !w.declared[w.Identity(variable)] {
					w.body.WriteString(w.declare(variable))
					statements += fmt.Sprintf("%s = %s()\n", w.Name(variable), w.Member(supportPath, source))
				}
			}
		}
	}
	if w.progress != "" {
		fmt.Fprintf(&w.body, "\n// %s counts the declarations of functions that have replaced earlier ones.\nvar %[1]s int\n", w.progress)
	}
	return statements
}

// declare returns the declaration of a variable, unless it needs none.
func (w *writer) declare(variable *types.Var) (text string) {
	if w.declared[w.Identity(variable)] || w.local[w.Identity(variable)] {
		return ""
	}
	w.declared[w.Identity(variable)] = true
	var err error
	func() {
		defer respell.Catch(&err)
		text = w.Declaration(variable) + "\n"
	}()
	if err != nil {
		panic(respell.Obstacle(fmt.Sprintf("%[1]s cannot be declared for other cells, since %[2]v; give it an interface type, as in `var %[1]s any = …`", variable.Name(), err)))
	}
	return text
}

// cell writes a cell's declarations and its function, and returns the statement that runs that.
func (w *writer) cell(c *Cell, number int) string {
	var declarations, variables string
	var statements []string
	goSteps := len(slices.DeleteFunc(slices.Clone(c.Steps), func(step Step) bool { return step.Remark != "" }))
	for _, step := range c.Steps {
		switch {
		case step.Unit != nil:
			declarations += w.declarations(step.Unit)
			for _, variable := range step.Unit.Variables {
				variables += w.declare(variable)
			}
			statements = append(statements, w.statements(step.Unit, goSteps > 1))
		case step.Result != nil:
			variables += w.declare(step.Result)
			statements = append(statements, w.Name(step.Result)+" = "+w.call(step))
		case step.Call != "":
			statements = append(statements, w.call(step))
		default:
			statements = append(statements, commented(step.Remark))
		}
	}
	fmt.Fprintf(&w.body, "\n%s\n\n%s\n%s\n", commented(c.Comment), declarations, variables)
	text := strings.TrimSpace(strings.Join(statements, "\n"))
	if text == "" {
		return ""
	}
	name := w.New(fmt.Sprint("cell", number))
	fmt.Fprintf(&w.body, "func %s() {\n%s\n}\n", name, text)
	if c.MayFail {
		return fmt.Sprintf("%s(%s)\n", w.Member(supportPath, "MayFail"), name)
	}
	return name + "()\n"
}

func (w *writer) call(step Step) string {
	arguments := step.Arguments
	if step.Variables != nil {
		var entries string
		for _, variable := range step.Variables {
			entries += fmt.Sprintf("%q: &%s, ", variable.Name(), w.Name(variable))
		}
		arguments = append(arguments, "map[string]any{"+entries+"}")
	}
	return fmt.Sprintf("%s(%s)", w.Member(supportPath, step.Call), strings.Join(arguments, ", "))
}
