package lower

import (
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/vm"
)

// registers are the printed function's variables.
type registers struct {
	registerTypes []reflect.Type
	names         map[ssa.Value]string
	typeOf        map[string]reflect.Type
	free          map[reflect.Type][]string
	// scratch registers are free again after the current instruction.
	scratch []string
	// garbage registers are free, and may be all that keeps much memory alive.
	garbage []string
	// indexes holds the int index of each folded element address.
	indexes map[*ssa.IndexAddr]string
}

func newRegisters() registers {
	return registers{
		names: map[ssa.Value]string{}, typeOf: map[string]reflect.Type{},
		free: map[reflect.Type][]string{}, indexes: map[*ssa.IndexAddr]string{},
	}
}

func registerName(index int) string { return fmt.Sprint("v", index) }

func (r *registers) fresh(t reflect.Type) string {
	name := registerName(len(r.registerTypes))
	r.registerTypes, r.typeOf[name] = append(r.registerTypes, t), t
	return name
}

func (r *registers) reuse(t reflect.Type) string {
	free := r.free[t]
	if len(free) == 0 {
		return r.fresh(t)
	}
	name := free[len(free)-1]
	r.free[t] = free[:len(free)-1]
	r.garbage = slices.DeleteFunc(r.garbage, func(other string) bool { return other == name })
	return name
}

// release frees the scratch registers and those of values that are dead.
func (p *printer) release(dead []ssa.Value) {
	for _, v := range dead {
		if name := p.names[v]; name != "" {
			if p.scratch = append(p.scratch, name); p.mayHoldMuch(v) {
				p.garbage = append(p.garbage, name)
			}
		}
	}
	for _, name := range p.scratch {
		p.free[p.typeOf[name]] = append(p.free[p.typeOf[name]], name)
	}
	p.scratch = nil
}

// mayHoldMuch picks the values worth clearing: new memory, but not an argument list.
func (p *printer) mayHoldMuch(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Alloc:
		return v.Heap && v.Comment != "varargs"
	case *ssa.Slice:
		return p.mayHoldMuch(v.X)
	case *ssa.MakeSlice, *ssa.MakeMap, *ssa.Call:
		kind := p.shadow(v).Kind()
		return kind == reflect.Slice || kind == reflect.UnsafePointer
	}
	return false
}

func (p *printer) clearGarbage() {
	for _, name := range p.garbage {
		p.line("%s = %s", name, p.zero(p.typeOf[name]))
	}
	p.garbage = nil
}

func (p *printer) shadow(v ssa.Value) reflect.Type { return p.valueShadow(v.Type()) }

// valueShadow refuses the types too large to copy, as the compiler does: yaegi
// allocates its registers without asking whether there is room.
func (p *printer) valueShadow(t types.Type) reflect.Type {
	shadow := p.types.Shadow(t)
	if shadow.Size() > 1<<30 {
		panic(fmt.Errorf("a value of type %v is over 1 GB", t))
	}
	return shadow
}

func (p *printer) scratchCopy(t reflect.Type, expression string) string {
	name := p.reuse(t)
	p.scratch = append(p.scratch, name)
	p.line("%s = %s", name, expression)
	return name
}

// assign returns v's register, which has type t.
func (p *printer) assign(v ssa.Value, t reflect.Type) string {
	if p.names[v] == "" && p.temporary[v] {
		p.names[v] = p.reuse(t)
	} else if p.names[v] == "" {
		p.names[v] = p.fresh(t)
	}
	return p.names[v]
}

func (p *printer) destination(v ssa.Value) string { return p.assign(v, p.shadow(v)) }

func (p *printer) set(v ssa.Value, format string, arguments ...any) {
	p.line("%s = %s", p.destination(v), fmt.Sprintf(format, arguments...))
}

// destinations returns the registers for each part of a value that may be a tuple, or nil.
func (p *printer) destinations(v ssa.Value) (names []string, shadows []reflect.Type) {
	if v == nil {
		return nil, nil
	}
	tuple, isTuple := v.Type().(*types.Tuple)
	if !isTuple {
		return []string{p.destination(v)}, []reflect.Type{p.shadow(v)}
	}
	if next, ok := v.(*ssa.Next); ok && !next.IsString { // Its unused parts have no valid type.
		m := p.mapOf(next.Iter.(*ssa.Range).X)
		shadows = []reflect.Type{reflect.TypeFor[bool](), m.Key, m.Element}
	} else if ok {
		shadows = []reflect.Type{reflect.TypeFor[bool](), intType, reflect.TypeFor[rune]()}
	} else {
		shadows = p.types.Shadows(tuple)
	}
	names = slices.Repeat([]string{"_"}, len(shadows))
	for _, user := range *v.Referrers() {
		if extract, ok := user.(*ssa.Extract); ok && len(*extract.Referrers()) > 0 {
			if names[extract.Index] == "_" {
				names[extract.Index] = p.fresh(shadows[extract.Index])
			}
			p.names[extract] = names[extract.Index]
		}
	}
	return names, shadows
}

// operand returns a register or a constant.
func (p *printer) operand(v ssa.Value) string {
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value == nil {
			return p.zero(p.shadow(v))
		}
		return p.constant(Constant(v.Value, p.shadow(v)).Interface())
	case *ssa.Global:
		return p.constant(p.linker.Global(v))
	case *ssa.Function:
		return p.constant(p.link(v).Value())
	}
	return p.destination(v)
}

// register is operand for the places where yaegi would fold a constant, or refuse it.
func (p *printer) register(v ssa.Value) string {
	text := p.operand(v)
	if strings.HasPrefix(text, "x.") {
		return p.scratchCopy(p.shadow(v), text)
	}
	return text
}

func (p *printer) link(fn *ssa.Function) *vm.Function {
	if p.functions[fn] == nil {
		p.functions[fn] = p.linker.Function(fn)
	}
	return p.functions[fn]
}

// Constant returns a constant's value in a basic type.
func Constant(value constant.Value, t reflect.Type) reflect.Value {
	result := reflect.New(t).Elem()
	part := func(value constant.Value, bits int) float64 {
		if bits == 32 {
			rounded, _ := constant.Float32Val(constant.ToFloat(value))
			return float64(rounded) + 0 // A constant is never negative zero.
		}
		rounded, _ := constant.Float64Val(constant.ToFloat(value))
		return rounded + 0
	}
	switch {
	case result.CanInt():
		n, _ := constant.Int64Val(constant.ToInt(value))
		result.SetInt(n)
	case result.CanUint():
		n, _ := constant.Uint64Val(constant.ToInt(value))
		result.SetUint(n)
	case result.CanFloat():
		result.SetFloat(part(value, t.Bits()))
	case result.CanComplex():
		result.SetComplex(complex(part(constant.Real(value), t.Bits()/2), part(constant.Imag(value), t.Bits()/2)))
	case t.Kind() == reflect.UnsafePointer: // go/ssa folds unsafe.Pointer(uintptr(n)).
		n, _ := constant.Uint64Val(value)
		*(*uint64)(result.Addr().UnsafePointer()) = n
	case t.Kind() == reflect.Bool:
		result.SetBool(constant.BoolVal(value))
	case value.Kind() == constant.Int:
		n, _ := constant.Int64Val(value)
		result.SetString(string(rune(n)))
	default:
		result.SetString(constant.StringVal(value))
	}
	return result
}
