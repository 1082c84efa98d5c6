package interp

import (
	"context"
	"flag"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"slices"
	"sync/atomic"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/cell"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/modules"
	"gospark/interp/internal/vm"
)

// execution is a cell that has been linked, and what its run leaves behind.
type execution struct {
	unit      *cell.Unit
	body      cell.Body
	functions []*vm.Function
	// reached counts the unit's variables that have been set.
	reached atomic.Int64
	values  []any
}

// Run runs a cell, or a program if it has a package clause. Cancelling ctx
// interrupts it. An error is always an *Error.
func (in *Interpreter) Run(ctx context.Context, c Cell) (Result, error) {
	if IsProgram(c.Source) {
		return Result{}, in.RunProgram(ctx, c, nil)
	}
	if err := prepareImports(ctx, c, modules.Run); err != nil {
		return Result{}, err
	}
	run := new(execution)
	if err := in.locked(func() error { return in.prepare(c, run) }); err != nil {
		return Result{}, err
	}
	failure := in.machine.RunCell(ctx, callInTurn(run.functions))
	in.compiler.EndCell()
	in.mutex.Lock()
	for _, variable := range run.unit.Variables[:run.reached.Load()] {
		in.session.Bind(variable)
	}
	in.mutex.Unlock()

	values := run.values
	if failure == nil && run.body.EndsInError && len(values) > 0 {
		returned := values[len(values)-1]
		if values = values[:len(values)-1]; returned != nil {
			last := run.body.Decl.Body.List[len(run.body.Decl.Body.List)-1]
			err := in.describe(ctx, &vm.Failure{Value: returned, Trace: []vm.Call{{Position: last.Pos()}}})
			if err.Kind == Panicked {
				err.Kind = ReturnedError
			}
			return Result{}, err
		}
	}
	if failure != nil {
		return Result{}, in.describe(ctx, failure)
	}
	if run.body.IsPrint || len(values) == 0 {
		return Result{}, nil
	}
	return Result{Values: values}, nil
}

// prepare checks and links a cell. If that fails, the session is unchanged.
func (in *Interpreter) prepare(c Cell, run *execution) (err error) {
	if run.unit, err = in.declare(c); err == nil {
		run.body = run.unit.Body()
		in.link(run)
	}
	return err
}

// declare checks a cell, and defines its variables and functions.
func (in *Interpreter) declare(c Cell) (*cell.Unit, error) {
	syntax, problems := cell.Parse(in.files, c.Name, c.Source)
	in.sources[syntax.File] = source{c, syntax.Start}
	if len(problems) > 0 {
		return nil, in.compileError(problems)
	}
	unit, committed := in.session.Check(syntax), false
	defer func() {
		if !committed {
			unit.Discard()
		}
	}()
	for i, problem := range unit.Problems[:min(len(unit.Problems), maxProblems)] {
		unit.Problems[i].Message += in.origins(unit.Namesakes(problem.Message))
	}
	if problems = append(unit.Problems, in.unsupported(unit.Info)...); len(problems) > 0 {
		return nil, in.compileError(problems)
	}
	for i, variable := range unit.Variables {
		in.linker.DefineVariable(variable, in.sharedWith(variable, unit.Variables[:i]))
	}

	unit.Commit()
	committed = true
	for _, function := range unit.Functions {
		in.linker.Define(function.Source, function.Replaced)
	}
	return unit, nil
}

// sharedWith returns the variable that v declares again, from its own cell or an earlier one.
func (in *Interpreter) sharedWith(v *types.Var, earlier []*types.Var) *types.Var {
	for _, other := range slices.Backward(earlier) {
		if other.Name() == v.Name() && types.Identical(other.Type(), v.Type()) {
			return other
		}
	}
	return in.session.Shared(v)
}

// unsupported finds the uses of library functions that cannot be interpreted.
func (in *Interpreter) unsupported(info *types.Info) (problems []cell.Problem) {
	verified := map[*types.Func]bool{}
	for name, object := range info.Uses {
		if fn, ok := object.(*types.Func); ok && !verified[fn.Origin()] {
			if err := in.linker.Verify(fn); err != nil {
				problems = append(problems, cell.Problem{Position: name.Pos(), Message: err.Error()})
			} else {
				verified[fn.Origin()] = true
			}
		}
	}
	return problems
}

func (in *Interpreter) link(run *execution) {
	for _, changed := range run.unit.Changed {
		in.linker.Types.MethodsChanged(changed)
	}
	for _, initializer := range run.unit.Inits {
		run.functions = append(run.functions, in.linker.Declared(initializer))
	}
	run.functions = append(run.functions, in.linker.Statements(run.body.Source, map[*types.Func]vm.Op{
		run.body.Reached: func(_ *vm.Frame, arguments []reflect.Value) []reflect.Value {
			run.reached.Store(arguments[0].Int())
			return nil
		},
		run.body.Show: func(_ *vm.Frame, arguments []reflect.Value) []reflect.Value {
			vm.UpgradeArguments(arguments)
			run.values = *(*[]any)(abi.Address(arguments[0]))
			return nil
		},
	}))
}

func callInTurn(functions []*vm.Function) func(*vm.Frame) {
	return func(fr *vm.Frame) {
		for _, function := range functions {
			if _, ok := function.Call(fr, nil); !ok {
				return
			}
		}
	}
}

// Guard calls f as if it were a cell. Use it for what may call a cell's code,
// such as printing a value: a panic or an interrupt comes back as an *Error.
func (in *Interpreter) Guard(ctx context.Context, f func()) error {
	if failure := in.machine.RunCell(ctx, func(*vm.Frame) { f() }); failure != nil {
		return in.describe(ctx, failure)
	}
	return nil
}

// RunProgram runs a file of package main as `go run` would, apart from the
// session's names. An error is always an *Error, and os.Exit(0) is none.
func (in *Interpreter) RunProgram(ctx context.Context, c Cell, arguments []string) error {
	if err := prepareImports(ctx, c, modules.Run); err != nil {
		return err
	}
	functions, isClosed, err := in.loadProgram(c)
	if err != nil {
		return err
	}
	ownArguments, ownFlags := os.Args, flag.CommandLine
	defer func() { os.Args, flag.CommandLine = ownArguments, ownFlags }()
	os.Args, flag.CommandLine = append([]string{c.Name}, arguments...), flag.NewFlagSet(c.Name, flag.ExitOnError)
	flag.CommandLine.Usage = func() { flag.Usage() }

	failure := in.machine.RunProgram(ctx, isClosed, callInTurn(functions))
	if failure == nil || failure.Kind == vm.Exited && failure.ExitCode == 0 {
		return nil
	}
	return in.describe(ctx, failure)
}

func (in *Interpreter) loadProgram(c Cell) (functions []*vm.Function, isClosed bool, err error) {
	err = in.locked(func() error {
		file := in.files.AddFile(c.Name, -1, len(c.Source))
		in.sources[file] = source{c, token.Pos(file.Base())}
		program := in.session.CheckProgram(file, c.Source)
		if problems := append(program.Problems, in.unsupported(program.Info)...); len(problems) > 0 {
			return in.compileError(problems)
		}
		functions, isClosed = in.linkProgram(program), program.IsClosed()
		return nil
	})
	return functions, isClosed, err
}

// linkProgram returns the functions that initialise a program, and then main.
func (in *Interpreter) linkProgram(program *cell.Program) []*vm.Function {
	scope := program.Package.Scope()
	for _, name := range scope.Names() {
		if variable, ok := scope.Lookup(name).(*types.Var); ok {
			in.linker.DefineVariable(variable, nil)
		}
	}
	functions := []*vm.Function{in.linker.Initializer(program.Package, program.Info)}
	for _, decl := range program.File.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok {
			fn := program.Info.Defs[decl.Name].(*types.Func)
			in.linker.Define(gotypes.Source{Object: fn, Decl: decl, Info: program.Info}, nil)
			if decl.Recv == nil && fn.Name() == "init" {
				functions = append(functions, in.linker.Declared(fn))
			}
		}
	}
	return append(functions, in.linker.Declared(scope.Lookup("main").(*types.Func)))
}
