package interp

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/vm"
)

// source is a cell and the position of its first byte.
type source struct {
	Cell
	start token.Pos
}

// offsetOf finds the cell that a position is in. The library's are in none.
func (in *Interpreter) offsetOf(position token.Pos) (c Cell, offset int, ok bool) {
	found, ok := in.sources[in.files.File(position)]
	return found.Cell, min(max(int(position-found.start), 0), len(found.Source)), ok
}

func (in *Interpreter) locate(position token.Pos) (Location, bool) {
	c, offset, ok := in.offsetOf(position)
	return c.Locate(offset), ok
}

// Locate gives the place of a byte of the source.
func (c Cell) Locate(offset int) Location {
	before := c.Source[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	text, _, _ := strings.Cut(c.Source[lineStart:], "\n")
	return Location{
		Cell: c.Name, Line: max(c.FirstLine, 1) + strings.Count(before, "\n"),
		Column: offset - lineStart + 1, Text: strings.TrimSuffix(text, "\r"),
	}
}

// maxProblems is how many of a cell's compile errors are reported.
const maxProblems = 10

func (in *Interpreter) compileError(problems []cell.Problem) *Error {
	slices.SortStableFunc(problems, func(a, b cell.Problem) int { return int(a.Position - b.Position) })
	var all []*Error
	for _, problem := range problems[:min(len(problems), maxProblems)] {
		err := &Error{Kind: CompileError, Message: problem.Message}
		if location, ok := in.locate(problem.Position); ok {
			err.Trace = []Location{location}
		}
		all = append(all, err)
	}
	all[0].More = all[1:]
	return all[0]
}

// origins says which cells declared some types of one name.
func (in *Interpreter) origins(namesakes []*types.TypeName) string {
	if len(namesakes) < 2 {
		return ""
	}
	var cells []string
	for _, name := range namesakes {
		location, _ := in.locate(name.Pos())
		cells = append(cells, fmt.Sprintf("%s line %d", location.Cell, location.Line))
	}
	return fmt.Sprintf(" (%s was declared in %s; these are different types)", namesakes[0].Name(), strings.Join(cells, " and again in "))
}

// describe is errorOf under the protection of a cell, since the message may come from a cell's Error method.
func (in *Interpreter) describe(ctx context.Context, failure *vm.Failure) *Error {
	if failure.Kind != vm.Panicked {
		return in.errorOf(failure)
	}
	described := make(chan *Error, 1)
	if second := in.machine.RunCell(ctx, func(*vm.Frame) { described <- in.errorOf(failure) }); second != nil {
		return in.errorOf(second)
	}
	return <-described
}

func (in *Interpreter) errorOf(failure *vm.Failure) *Error {
	kinds := [...]ErrorKind{vm.Panicked: Panicked, vm.Fatal: Panicked, vm.Interrupted: Interrupted, vm.Exited: Exited}
	err := &Error{Kind: kinds[failure.Kind], Message: failure.Error(), Value: failure.Value, ExitCode: failure.ExitCode}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	for _, call := range failure.Trace {
		if location, ok := in.locate(call.Position); ok {
			location.Column, location.Function = 0, functionName(call.Function)
			err.Trace = append(err.Trace, location)
		}
	}
	if assertion, ok := failure.Value.(*vm.AssertionError); ok {
		err.Message += in.origins(in.namesakes(assertion.Have, assertion.Want))
	}
	return err
}

// functionName makes an SSA name readable. A cell's own statements have none.
func functionName(name string) string {
	name, _, isLiteral := strings.Cut(name, "$")
	name, _, _ = strings.Cut(name, "[")
	switch {
	case isLiteral && name == cell.BodyName:
		return "func literal"
	case isLiteral:
		return "func literal in " + name
	case name == cell.BodyName:
		return ""
	}
	return name
}

// namesakes returns two different types of one name that a and b are spelled with, or nil.
func (in *Interpreter) namesakes(a, b reflect.Type) []*types.TypeName {
	for _, x := range gotypes.Mentions(in.linker.Types.Source(a)) {
		for _, y := range gotypes.Mentions(in.linker.Types.Source(b)) {
			if x, y := x.Obj(), y.Obj(); x != y && x.Name() == y.Name() && x.Pkg() == in.session.Package && y.Pkg() == x.Pkg() {
				return []*types.TypeName{x, y}
			}
		}
	}
	return nil
}

func (in *Interpreter) reportBackground(failure *vm.Failure) {
	if in.options.Background != nil {
		in.options.Background(in.errorOf(failure))
	}
}

func (in *Interpreter) fileAndLine(position token.Pos) (string, int) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	location, _ := in.locate(position)
	return location.Cell, location.Line
}
