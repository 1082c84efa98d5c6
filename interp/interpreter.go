package interp

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/library"
	"gospark/interp/internal/link"
	"gospark/interp/internal/native"
	"gospark/interp/internal/vm"
)

// Options configure an Interpreter.
type Options struct {
	// Predeclared holds variables that every cell has, typed by their compiled
	// types. The exported names of package engine are predeclared too.
	Predeclared map[string]any
	// Background is told of a panic or exit in a goroutine, which ends only that goroutine.
	Background func(*Error)
	// Notice is given one-line remarks for the user.
	Notice func(text string)
}

// Interpreter is one session's variables, types and functions. It runs one
// cell at a time; its other methods may be called while that runs.
type Interpreter struct {
	options  Options
	machine  *vm.Machine
	compiler *native.Compiler

	// mutex guards the rest, and is never held while a cell's code runs.
	mutex   sync.Mutex
	files   *token.FileSet
	library *library.Library
	session *cell.Session
	linker  *link.Linker
	sources map[*token.File]source
	// inspected holds the files of the latest calls of Check.
	inspected []*token.File
	// predeclared is nil until the first use.
	predeclared map[*types.Var]bool
}

// New returns an interpreter. It loads nothing until it is used.
func New(options Options) *Interpreter {
	in := &Interpreter{options: options, files: token.NewFileSet(), sources: map[*token.File]source{}}
	in.machine = vm.NewMachine(vm.Host{Report: in.reportBackground, Locate: in.fileAndLine})
	in.library = library.New(in.files)
	in.session = cell.NewSession(in.files, in.library)
	in.linker = link.New(&in.mutex, in.files, in.library, in.machine)
	in.compiler = &native.Compiler{Lock: &in.mutex, Types: in.linker.Types, Machine: in.machine, Notice: options.Notice}
	return in
}

// locked runs f with the mutex held and the predeclared variables in place.
// A panic, which would be a fault of the interpreter's, becomes an error.
func (in *Interpreter) locked(f func() error) (err error) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	defer func() {
		if problem := recover(); problem != nil {
			err = &Error{Kind: CompileError, Message: link.Explain(problem).Error()}
		}
	}()
	if err := library.Generated(); err != nil {
		return &Error{Kind: CompileError, Message: err.Error()}
	}
	if in.predeclared == nil {
		in.predeclared = map[*types.Var]bool{}
		for _, name := range slices.Sorted(maps.Keys(in.options.Predeclared)) {
			variable, err := in.define(name, in.options.Predeclared[name])
			if err != nil {
				return err
			}
			in.predeclared[variable] = true
		}
	}
	return f()
}

// IsProgram reports whether source is a whole Go file, with a package clause.
func IsProgram(source string) bool { return cell.IsProgram(source) }

// Packages returns the import paths that cells can use, sorted.
func Packages() []string { return library.Packages() }
