// Package native compiles an interpreted func, with the interpreted code that
// it calls, as a plugin. It may import abi, gotypes, link, lower, reify,
// toolchain, vm and engine/host.
//
// The plugin's text is printed from SSA in shadow types, as the interpreter's
// is, so both work on the same memory. All else that the text needs (library
// functions, variables, real types) it finds in a table. So it depends on no
// package of ours, and serves again whenever the same code is run.
package native

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/link"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

// prefix stands in the text before each top-level name, and is replaced to tell programs apart.
const prefix = "§"

// The values that every program can make, before those of its functions.
const (
	makeFunc = iota
	makeMap
	makeFold
	firstMaker
)

// program is a func as Go text, and what that text must be bound to.
type program struct {
	text  string
	slots []func(*instance) unsafe.Pointer
	// places are what the text's line numbers stand for.
	places []vm.Call
	// captures are the func's own.
	captures []reflect.Value
	// values holds the interpreted func values that the text has twins of, and methods the methods.
	values  map[unsafe.Pointer]twin
	methods map[*vm.Function]int
	// makerOf numbers the functions that the text can make func values of.
	makerOf map[*ssa.Function]int
}

// twin says how to make the native form of a func value.
type twin struct {
	maker    int
	captures []reflect.Value
}

// obstacle is why code stays interpreted. The printer panics with it.
type obstacle string

func (o obstacle) Error() string { return string(o) }

// printer prints one program.
type printer struct {
	program
	types   *reify.Types
	machine *vm.Machine
	out     strings.Builder

	// functions are printed in order, which adds to them.
	functions []*link.Code
	numbers   map[*ssa.Function]int
	// makers are the functions that are used as values.
	makers    []*link.Code
	slotOf    map[any]int
	typeNames map[reflect.Type]string
	// invoked are the interface methods that the text calls.
	invoked []invocation
	visited map[visit]bool
}

type invocation struct {
	iface *types.Interface
	id    string
}

// printProgram needs the linker's lock.
func printProgram(fn any, reified *reify.Types, machine *vm.Machine) (_ *program, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			if err, _ = problem.(error); !errors.As(err, new(obstacle)) {
				err = link.Explain(problem)
			}
		}
	}()
	p := &printer{
		types: reified, machine: machine, numbers: map[*ssa.Function]int{}, slotOf: map[any]int{},
		typeNames: map[reflect.Type]string{}, visited: map[visit]bool{},
		program: program{values: map[unsafe.Pointer]twin{}, methods: map[*vm.Function]int{}, makerOf: map[*ssa.Function]int{}, places: []vm.Call{{}}},
	}
	entry := link.FuncOf(abi.Words(fn).Data)
	p.captures = entry.Captures
	p.maker(entry.Code)
	p.discoverInCaptures(entry)
	for printed := 0; printed < len(p.functions); p.addMethods() {
		for ; printed < len(p.functions); printed++ {
			newFunction(p, p.functions[printed]).print()
		}
	}
	for _, code := range p.functions { // A call that began interpreted may go on in any of them.
		if fn := code.SSA(); fn.Parent() == nil && !callsRecover(fn) {
			p.maker(code)
		}
	}
	p.printMakers(entry.Code)
	p.text = p.out.String()
	return &p.program, nil
}

// name returns the name of a function, which will be printed.
func (p *printer) name(code *link.Code) string {
	number, ok := p.numbers[code.SSA()]
	if !ok {
		number = len(p.functions)
		p.numbers[code.SSA()], p.functions = number, append(p.functions, code)
	}
	return fmt.Sprint(prefix, "f", number)
}

// maker returns the number of what makes func values of a function.
func (p *printer) maker(code *link.Code) int {
	if callsRecover(code.SSA()) {
		panic(obstacle("it uses a func that calls recover as a value"))
	}
	p.name(code)
	if p.makerOf[code.SSA()] == 0 {
		p.makerOf[code.SSA()], p.makers = firstMaker+len(p.makers), append(p.makers, code)
	}
	return p.makerOf[code.SSA()]
}

// addMethods adds the methods of cells' types that calls through interfaces can reach.
func (p *printer) addMethods() {
	for _, call := range p.invoked {
		for _, t := range p.types.Implementers(call.iface) {
			if method := vm.BoxedMethod(p.types.Real(t).Current(), call.id); method != nil && link.FuncFor(method).Code != nil {
				p.methods[method] = p.maker(link.FuncFor(method).Code)
			}
		}
	}
}

// late returns the table's entry for a value that each instance has its own of.
func (p *printer) late(value func(*instance) unsafe.Pointer) string {
	p.slots = append(p.slots, value)
	return fmt.Sprintf("e.x[%d]", len(p.slots)-1)
}

// slot returns the table's entry for a pointer.
func (p *printer) slot(key any, pointer unsafe.Pointer) string {
	if index, ok := p.slotOf[key]; ok && key != nil {
		return fmt.Sprintf("e.x[%d]", index)
	}
	p.slotOf[key] = len(p.slots)
	return p.late(func(*instance) unsafe.Pointer { return pointer })
}

// helper spells a func of this binary, whose signature must be of shadow types.
func (p *printer) helper(fn any) string {
	return p.cast(reflect.TypeOf(fn), p.slot(nil, abi.Words(fn).Data))
}

// cast spells a value's bytes as another type.
func (p *printer) cast(to reflect.Type, value string) string {
	return fmt.Sprintf("as[%s](%s)", p.spell(to), value)
}

var (
	pointerType   = reflect.TypeFor[unsafe.Pointer]()
	interfaceType = reflect.TypeFor[abi.Interface]()
)

// maxValue is the size of the largest value that may be on a stack.
const maxValue = 256 << 10

func (p *printer) spell(t reflect.Type) string {
	switch {
	case t == pointerType:
		return "P"
	case t == interfaceType:
		return "I"
	case t.Name() != "":
		return t.Name()
	case p.typeNames[t] != "":
		return p.typeNames[t]
	}
	var text string
	switch t.Kind() {
	case reflect.Slice:
		return "[]" + p.spell(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), p.spell(t.Elem()))
	case reflect.Map:
		return fmt.Sprintf("map[%s]%s", p.spell(t.Key()), p.spell(t.Elem()))
	case reflect.Func:
		return fmt.Sprintf("func(%s) (%s)", join(p.spellAll(slices.Collect(t.Ins()))), join(p.spellAll(slices.Collect(t.Outs()))))
	}
	for field := range t.Fields() {
		text += field.Name + " " + p.spell(field.Type) + ";"
	}
	p.typeNames[t] = fmt.Sprint(prefix, "t", len(p.typeNames))
	fmt.Fprintf(&p.out, "type %s = struct{%s}\n", p.typeNames[t], text)
	return p.typeNames[t]
}

func (p *printer) spellAll(shadows []reflect.Type) []string {
	texts := make([]string, len(shadows))
	for i, t := range shadows {
		texts[i] = p.spell(t)
	}
	return texts
}

// declare returns numbered names for values of some types, and the same with the types.
func (p *printer) declare(stem string, shadows []reflect.Type) (names, declarations []string) {
	for i, text := range p.spellAll(shadows) {
		names, declarations = append(names, fmt.Sprint(stem, i)), append(declarations, fmt.Sprint(stem, i, " ", text))
	}
	return names, declarations
}

func join(texts ...[]string) string { return strings.Join(slices.Concat(texts...), ", ") }

// assigning spells a call whose results, if it has any, go to targets.
func assigning(targets []string, call string) string {
	if len(targets) == 0 {
		return call
	}
	return join(targets) + " = " + call
}

func shadowsOf[V ssa.Value](reified *reify.Types, values []V) []reflect.Type {
	shadows := make([]reflect.Type, len(values))
	for i, value := range values {
		shadows[i] = reified.Shadow(value.Type())
	}
	return shadows
}
