// Package link gives the functions and variables of go/types their run-time
// identities. It builds a function's SSA and lowers it at its first call. It
// may import abi, gotypes, library, lower, reify and vm.
package link

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

// Linker holds a session's functions and variables. Callers hold its lock,
// which it takes itself when running code calls a function for the first time.
type Linker struct {
	Types *reify.Types

	lock    sync.Locker
	files   *token.FileSet
	library *library.Library
	machine *vm.Machine

	definitions map[*types.Func]*definition
	variables   map[*types.Var]unsafe.Pointer
	wrappers    typeutil.Map // receiver -> map[*types.Func]*vm.Function
	// hidden is the package of the functions that the interpreter adds to cells.
	hidden *types.Package
	// units counts the units made.
	units int
}

// New returns a linker that knows only the library.
func New(lock sync.Locker, files *token.FileSet, lib *library.Library, machine *vm.Machine) *Linker {
	l := &Linker{
		lock: lock, files: files, library: lib, machine: machine,
		definitions: map[*types.Func]*definition{}, variables: map[*types.Var]unsafe.Pointer{},
		hidden: types.NewPackage("hidden", "hidden"),
	}
	l.Types = reify.New(l.method)
	return l
}

// definition is a function through all its redeclarations with one signature.
type definition struct {
	// source is unset until a library function's is needed.
	source gotypes.Source
	// instances has one entry, under no type arguments, if the function is not generic.
	instances typeutil.Map // *types.Tuple -> *vm.Function
}

func (l *Linker) definitionOf(fn *types.Func) *definition {
	if l.definitions[fn] == nil {
		l.definitions[fn] = &definition{source: gotypes.Source{Object: fn}}
	}
	return l.definitions[fn]
}

// Define records a function's source. If it replaces one of the same
// signature, all that call or hold that one get the new body.
func (l *Linker) Define(source gotypes.Source, replaced *types.Func) {
	if replaced != nil {
		l.definitions[source.Object] = l.definitionOf(replaced)
	}
	d := l.definitionOf(source.Object)
	d.source = source
	l.numberLocalTypes(source.Decl)
	d.instances.Iterate(func(key types.Type, instance any) {
		instance.(*vm.Function).Redefine(l.loader(d, gotypes.Parts(key), nil))
	})
}

// Statements returns the function of a cell's statements, given the hooks that it calls.
func (l *Linker) Statements(source gotypes.Source, hooks map[*types.Func]vm.Op) *vm.Function {
	l.numberLocalTypes(source.Decl)
	return l.machine.Interpreted(l.signatureOf(source.Object.Signature()), l.loader(&definition{source: source}, nil, hooks))
}

// DefineVariable makes v a variable that outlives calls: the same one as shared, unless that is nil.
func (l *Linker) DefineVariable(v, shared *types.Var) {
	if shared != nil {
		l.variables[v] = l.variables[shared]
	} else {
		l.variables[v] = vm.Allocate(l.Types.Shadow(v.Type()))
	}
}

// SourceOf returns the latest declaration of a function. That of a library's has only the object.
func (l *Linker) SourceOf(fn *types.Func) gotypes.Source {
	if d := l.definitions[fn]; d != nil {
		return d.source
	}
	return gotypes.Source{Object: fn}
}

// AddressOf returns that of a defined variable, or nil.
func (l *Linker) AddressOf(v *types.Var) unsafe.Pointer { return l.variables[v] }

// Variable returns a defined variable, with its real type.
func (l *Linker) Variable(v *types.Var) reflect.Value {
	return reflect.NewAt(l.Types.Real(v.Type()).Current(), l.variables[v]).Elem()
}

func (l *Linker) address(v *types.Var) unsafe.Pointer {
	if address := l.variables[v]; address != nil {
		return address
	}
	if address := library.Symbol(v); address != nil {
		return address
	}
	panic(unavailable(v))
}

// Refusal says that something in the library cannot be run.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func unavailable(object types.Object) error {
	return Refusal(fmt.Sprintf("%s.%s is not supported in interpreted code", object.Pkg().Name(), gotypes.Key(object)))
}

// Verify returns an error if fn is a generic function that cannot be run.
func (l *Linker) Verify(fn *types.Func) error {
	fn = fn.Origin()
	if gotypes.IsGeneric(fn) && fn.Pkg().Path() != reify.MainPath && !gotypes.IsAbstract(fn) && !library.HasSource(fn) {
		return unavailable(fn)
	}
	return nil
}

// parametersOf is signatureOf for a function that may be an instance of a generic method.
func (l *Linker) parametersOf(fn *ssa.Function) reflect.Type {
	base, isPointer := gotypes.Receiver(fn.Object().(*types.Func))
	switch {
	case base == nil:
		return l.Types.Signature(nil, fn.Signature)
	case isPointer:
		return l.Types.Signature(types.NewPointer(base), fn.Signature)
	}
	return l.Types.Signature(base, fn.Signature)
}

// Declared returns a function that is not generic.
func (l *Linker) Declared(fn *types.Func) *vm.Function {
	return l.instance(fn, nil, l.signatureOf(fn.Signature()))
}

func (l *Linker) signatureOf(signature *types.Signature) reflect.Type {
	if signature.Recv() == nil {
		return l.Types.Signature(nil, signature)
	}
	return l.Types.Signature(signature.Recv().Type(), signature)
}

func (l *Linker) instance(fn *types.Func, arguments []types.Type, signature reflect.Type) *vm.Function {
	variables := make([]*types.Var, len(arguments))
	for i, argument := range arguments {
		variables[i] = types.NewParam(token.NoPos, nil, "", argument)
	}
	d, key := l.definitionOf(fn), types.NewTuple(variables...)
	function, ok := d.instances.At(key).(*vm.Function)
	if ok {
		return function
	}
	if fn.FullName() == "cmp.Compare" {
		function = l.machine.Native(signature, vm.Compare)
	} else if d.source.Decl == nil && !gotypes.IsGeneric(fn) {
		if function = l.compiled(fn, signature); function != nil && IsPrinter(fn) {
			function.GuardPrinting(strings.HasSuffix(fn.Name(), "f"))
		}
	}
	if function == nil {
		function = l.machine.Interpreted(signature, l.loader(d, arguments, nil))
	} else {
		function.Symbol = fn.FullName()
	}
	d.instances.Set(key, function)
	return function
}

// IsPrinter recognises the functions of fmt and log that format their arguments.
func IsPrinter(fn *types.Func) bool {
	path := fn.Pkg().Path()
	return (path == "fmt" || path == "log") && fn.Signature().Variadic() && !strings.Contains(strings.ToLower(fn.Name()), "scan")
}

// compiled returns a library function that is in this binary, or nil.
func (l *Linker) compiled(fn *types.Func, signature reflect.Type) *vm.Function {
	if op := vm.Intrinsic(fn.FullName(), signature); op != nil {
		return l.machine.Native(signature, op)
	}
	if funcValue := library.Symbol(fn); funcValue != nil {
		return l.machine.Compiled(signature, funcValue)
	}
	base, isPointer := gotypes.Receiver(fn)
	if base == nil {
		return nil
	}
	receiver := reify.Compiled(base)
	if receiver == nil {
		return nil
	} else if isPointer {
		receiver = reflect.PointerTo(receiver)
	}
	if code := abi.MethodCode(receiver, fn.Name()); code != nil {
		return l.machine.Compiled(signature, abi.FuncValue(code))
	}
	return nil
}

// method returns the function for an entry of a type's method table.
func (l *Linker) method(selection *types.Selection) *vm.Function {
	fn, receiver := selection.Obj().(*types.Func), selection.Recv()
	signature := l.Types.Signature(receiver, fn.Signature())
	if len(selection.Index()) == 1 && types.Identical(receiver, fn.Signature().Recv().Type()) {
		base, _ := gotypes.Receiver(fn)
		return l.instance(fn.Origin(), slices.Collect(base.TypeArgs().Types()), signature)
	}
	known, ok := l.wrappers.At(receiver).(map[*types.Func]*vm.Function)
	if !ok {
		known = map[*types.Func]*vm.Function{}
		l.wrappers.Set(receiver, known)
	}
	if known[fn.Origin()] == nil {
		known[fn.Origin()] = l.machine.Interpreted(signature, l.newUnit(nil).lowering(func() *ssa.Function {
			return l.newProgram().MethodValue(selection)
		}))
	}
	return known[fn.Origin()]
}

func (l *Linker) loader(d *definition, arguments []types.Type, hooks map[*types.Func]vm.Op) *Code {
	u, source := l.newUnit(hooks), d.source
	return u.lowering(func() *ssa.Function {
		if source.Decl == nil {
			source = l.librarySource(d)
		}
		if u.info = source.Info; len(arguments) == 0 { // A generic function's syntax serves all its instances.
			u.extractLiterals(source.Decl, source.Info)
		}
		return l.build(source, arguments)
	})
}

func (l *Linker) librarySource(d *definition) gotypes.Source {
	if d.source.Decl == nil {
		if !library.HasSource(d.source.Object) {
			panic(unavailable(d.source.Object))
		}
		source, err := l.library.Source(d.source.Object)
		if err != nil {
			panic(err)
		}
		d.source = source
	}
	return d.source
}

// Explain turns a panic of the interpreter's own into an error.
func Explain(problem any) error {
	if refusal, ok := problem.(Refusal); ok {
		return refusal
	}
	return fmt.Errorf("the interpreter cannot run this code: %v", problem)
}
