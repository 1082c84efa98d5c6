package effects

import (
	"go/types"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/link"
	"gospark/interp/internal/vm"
)

// fingerprint gathers all the code that a func may run, and all the memory that this mentions.
type fingerprint struct {
	walker
	linker *link.Linker
	codes  map[*ssa.Function]bool
	boxed  map[reflect.Type]bool
	queue  []link.Func
	// queries says that some of the code uses a session, or what one makes.
	queries bool
}

// Version changes when f, a function that it may call, or a value that those may read from outside does.
func Version(linker *link.Linker, f link.Func) uint64 { return gather(linker, f).sum }

// MayQuery reports whether f, or a function that it may call, uses a session, a DataFrame or an RDD.
func MayQuery(linker *link.Linker, f link.Func) bool { return gather(linker, f).queries }

func gather(linker *link.Linker, f link.Func) *fingerprint {
	p := &fingerprint{linker: linker, codes: map[*ssa.Function]bool{}, boxed: map[reflect.Type]bool{}, queue: []link.Func{f}}
	p.walker = walker{hashes: true, foundBoxed: p.addMethods, foundFunc: func(f link.Func, _ reflect.Type) { p.queue = append(p.queue, f) }}
	for len(p.queue) > 0 {
		f, p.queue = p.queue[0], p.queue[1:]
		p.addFunc(f)
		p.queries = p.queries || isQuerying(f.Name())
	}
	return p
}

func isQuerying(fullName string) bool {
	return isOfEngine(fullName) && slices.ContainsFunc([]string{"Spark", "DataFrame", "Dataset", "RDD"}, func(subject string) bool {
		return strings.Contains(parse(fullName).receiver, subject)
	})
}

func (p *fingerprint) addFunc(f link.Func) {
	if f.Literal != nil {
		for _, function := range f.Literal.Functions {
			p.queue = append(p.queue, link.FuncFor(function))
		}
		for _, variable := range f.Literal.Variables {
			p.add(variable.Address, p.linker.Types.Real(variable.Type).Current())
		}
	}
	if f.Code == nil {
		return
	}
	addCaptures(&p.walker, p.linker, f)
	fn := f.Code.SSA()
	if p.codes[fn] {
		return
	}
	p.codes[fn] = true
	p.sum += maphash.String(seed, f.Code.ID())
	if isSynchronized(f.Name()) {
		return
	}
	for _, block := range fn.Blocks {
		for _, instruction := range block.Instrs {
			p.addInstruction(f.Code, instruction)
		}
	}
}

func addCaptures(w *walker, linker *link.Linker, f link.Func) {
	for i, captured := range f.Captures {
		t := linker.Types.Real(f.Code.SSA().FreeVars[i].Type()).Current()
		w.sum += mix(uint64(i), w.include(abi.View(t, abi.Address(captured))))
	}
}

func (p *fingerprint) addInstruction(code *link.Code, instruction ssa.Instruction) {
	for _, operand := range instruction.Operands(nil) {
		switch operand := (*operand).(type) {
		case *ssa.Function:
			p.queue = append(p.queue, code.Callee(operand))
		case *ssa.Global:
			if store, ok := instruction.(*ssa.Store); !ok || store.Addr != operand {
				p.add(code.Global(operand), p.linker.Types.Real(pointee(operand.Type())).Current())
			}
		}
	}
	switch instruction := instruction.(type) {
	case *ssa.MakeInterface:
		p.addMethods(p.linker.Types.Real(instruction.X.Type()).Current())
	case ssa.CallInstruction:
		if call := instruction.Common(); call.IsInvoke() { // The receiver may come from a parameter.
			p.queue = append(p.queue, p.linker.MethodsNamed(call.Method.Name())...)
		}
	}
}

func pointee(pointer types.Type) types.Type { return pointer.Underlying().(*types.Pointer).Elem() }

// addMethods takes in those that the library may call, given a value of the type t in an interface.
func (p *fingerprint) addMethods(t reflect.Type) {
	if p.boxed[t] {
		return
	}
	p.boxed[t] = true
	for name, method := range vm.Methods(t) {
		if f := link.FuncFor(method); isHook(name) && f.Code != nil {
			p.queue = append(p.queue, f)
		}
	}
	switch t.Kind() {
	case reflect.Map:
		p.addMethods(t.Key())
		p.addMethods(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		p.addMethods(t.Elem())
	case reflect.Struct:
		for i := 0; i < t.NumField() && !keepsOwnState(t); i++ {
			p.addMethods(t.Field(i).Type)
		}
	}
}
