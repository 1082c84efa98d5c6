// Package interp runs Go cells: it type-checks each one, lowers its SSA to a
// small subset of Go, and runs that on yaegi. It may import engine and plans.
//
// Under internal, cell checks source against the session's names and library
// supplies the imports. link builds each function's SSA at its first call,
// lower prints it for yaegi with the types that reify makes, and vm is what the
// printed code calls. lift and effects read the SSA of the funcs that the engine
// is given. abi and gotypes hold what depends on the toolchain.
package interp

import "reflect"

// Cell is source text and the name that errors call it by.
type Cell struct {
	Name   string
	Source string
	// FirstLine is the number of Source's first line in Name; zero means 1.
	FirstLine int
}

// Result is what a cell that ran to its end leaves to display.
type Result struct {
	// Values are those of the last expression, with their real types.
	Values []any
}

// ErrorKind says how a cell failed.
type ErrorKind int

// The ways a cell fails.
const (
	CompileError ErrorKind = iota
	Panicked
	ReturnedError
	Interrupted
	Exited
)

// Location is a place in a cell, with the text of its line. Column counts
// bytes from 1 and is zero when unknown.
type Location struct {
	Cell         string
	Line, Column int
	Text         string
	Function     string
}

// Error is a failed cell. It holds the user's lines and none of our frames.
type Error struct {
	Kind    ErrorKind
	Message string
	// Trace lists the lines that led to the failure, innermost first.
	Trace []Location
	// Value is what was panicked with or returned.
	Value any
	// ExitCode is the argument of os.Exit.
	ExitCode int
	// More holds a cell's further compile errors.
	More []*Error
}

func (e *Error) Error() string { return e.Message }

// Variable is a top-level variable that cells declared.
type Variable struct {
	Name, Type string
	Value      reflect.Value
}
