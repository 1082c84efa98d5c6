package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/vm"
)

// place spells the variable that an address points to.
func (p *printer) place(address ssa.Value) string {
	if p.folded[address] {
		return p.selection(address)
	}
	shadow := p.types.Shadow(Pointee(address))
	switch address := address.(type) {
	case *ssa.Alloc:
		if p.inRegister[address] {
			return p.names[address]
		}
	case *ssa.Global:
		return "(*" + p.export("G", address, func() reflect.Value { return reflect.NewAt(shadow, p.linker.Global(address)) }) + ")"
	}
	return fmt.Sprintf("(*%s(%s))", p.typeName(reflect.PointerTo(shadow)), p.register(address))
}

// selection spells the field or element that an address is computed for.
func (p *printer) selection(address ssa.Value) string {
	if field, ok := address.(*ssa.FieldAddr); ok {
		return fmt.Sprintf("%s.F%d", p.place(field.X), field.Field)
	}
	element := address.(*ssa.IndexAddr)
	if p.shadow(element.X).Kind() == reflect.Slice {
		return p.register(element.X) + "[" + p.indexes[element] + "]"
	}
	return p.place(element.X) + "[" + p.indexes[element] + "]"
}

func (p *printer) checkNotNil(pointer ssa.Value) {
	switch pointer.(type) {
	case *ssa.Alloc, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr:
		return
	case *ssa.FreeVar:
		if !IsWrapper(p.fn) { // A captured variable's address, not a bound receiver.
			return
		}
	}
	if !slices.ContainsFunc(p.notNil[pointer], func(checked *ssa.BasicBlock) bool { return checked.Dominates(p.block) }) {
		p.notNil[pointer] = append(p.notNil[pointer], p.block)
		p.failIf(p.register(pointer)+" == nil", vm.NilDereference)
	}
}

func (p *printer) alloc(v *ssa.Alloc) {
	shadow := p.types.Shadow(Pointee(v))
	switch {
	case IsMake(v):
	case p.inRegister[v]:
		p.line("%s = %s", p.assign(v, shadow), p.zero(shadow))
	case shadow.Size() > 16<<10:
		p.try(v, vm.New(shadow))
	default:
		p.set(v, "%s(new(%s))", p.typeName(pointerType), p.typeName(shadow))
	}
	if index, ok := p.results[v]; ok {
		p.do(nil, vm.KeepResult(index), p.inputs(v)...)
	}
}

func (p *printer) load(v *ssa.UnOp) {
	if IsOnlyCounted(v) {
		return
	}
	if p.checkNotNil(v.X); len(*v.Referrers()) > 0 {
		p.set(v, "%s", p.place(v.X))
	}
}

// IsOnlyCounted recognises the array of `for i := range *p`, which Go does not
// evaluate unless it comes from a call, and go/ssa does.
func IsOnlyCounted(load *ssa.UnOp) bool {
	_, isArray := load.Type().Underlying().(*types.Array)
	_, isCall := load.X.(*ssa.Call)
	block := load.Block()
	return isArray && !isCall && len(*load.Referrers()) == 0 && block.Instrs[len(block.Instrs)-2] == load &&
		len(block.Succs) == 1 && block.Succs[0].Comment == "rangeindex.loop"
}

func (p *printer) store(store *ssa.Store) {
	if p.checkNotNil(store.Addr); !IsBlank(store.Addr) {
		p.line("%s = %s", p.place(store.Addr), p.operand(store.Val))
	}
}

// IsBlank reports whether an address is within a field named _, which stays zero.
func IsBlank(address ssa.Value) bool {
	switch address := address.(type) {
	case *ssa.FieldAddr:
		return Pointee(address.X).Underlying().(*types.Struct).Field(address.Field).Name() == "_" || IsBlank(address.X)
	case *ssa.IndexAddr:
		return IsBlank(address.X)
	}
	return false
}

func (p *printer) takeAddress(v ssa.Value) {
	if !p.folded[v] {
		p.set(v, "%s(&%s)", p.typeName(pointerType), p.selection(v))
	}
}

func (p *printer) indexAddress(v *ssa.IndexAddr) {
	length := -1
	if p.shadow(v.X).Kind() != reflect.Slice {
		p.checkNotNil(v.X)
		length = p.types.Shadow(Pointee(v.X)).Len()
	}
	p.indexes[v] = p.checkIndex(v.X, length, v.Index)
	if isIndexable(v, p.types) {
		p.takeAddress(v)
	} else {
		p.do(v, p.sliceOf(v.X.Type()).Element(), p.inputs(v.X, v.Index)...)
	}
}

// index reads an element of an array value or a string.
func (p *printer) index(v, sequence, index ssa.Value) {
	length := -1
	if shadow := p.shadow(sequence); shadow.Kind() == reflect.Array {
		length = shadow.Len()
	}
	checked := p.checkIndex(sequence, length, index)
	p.set(v, "%s[%s]", p.register(sequence), checked)
}

// checkIndex returns an int that is within a sequence, whose length is -1 unless it is an array.
func (p *printer) checkIndex(sequence ssa.Value, arrayLength int, index ssa.Value) string {
	known, isConstant := index.(*ssa.Const)
	isConstant = isConstant && known.Int64() >= 0 && (arrayLength < 0 || known.Int64() < int64(arrayLength))
	var text string
	switch {
	case isConstant && arrayLength >= 0:
		return p.constant(int(known.Int64()))
	case isConstant:
		text = p.constant(int(known.Int64()))
	case p.shadow(index) == intType && !strings.HasPrefix(p.operand(index), "x."):
		text = p.operand(index)
	default: // It must outlive this instruction, so it is no scratch register.
		text = p.fresh(intType)
		p.line("%s = int(%s)", text, p.register(index))
	}
	length := p.constant(arrayLength)
	if arrayLength < 0 {
		length = p.scratchCopy(intType, "len("+p.register(sequence)+")")
	}
	condition := length + " <= " + text
	if !isConstant {
		condition = fmt.Sprintf("%s >= %s || %s < %s", text, length, text, p.constant(0))
	}
	p.failIf(condition, vm.IndexOutOfRange, append(p.inputs(index), input{length, intType})...)
	return text
}

// IsMake recognises the array that go/ssa slices in place of a make with a constant capacity.
func IsMake(v ssa.Value) bool {
	array, ok := v.(*ssa.Alloc)
	return ok && array.Comment == "makeslice" && len(*array.Referrers()) == 1 && (*array.Referrers())[0].Pos() == array.Pos()
}

func (p *printer) slice(v *ssa.Slice) {
	if IsMake(v.X) {
		capacity := input{p.constant(p.types.Shadow(Pointee(v.X)).Len()), intType}
		p.try(v, p.sliceOf(v.Type()).Make(), append(p.inputs(v.High), capacity)...)
		return
	}
	bounds := vm.Bounds{Low: v.Low != nil, High: v.High != nil, Max: v.Max != nil}
	operands := slices.DeleteFunc([]ssa.Value{v.X, v.Low, v.High, v.Max}, func(operand ssa.Value) bool { return operand == nil })
	switch p.shadow(v.X).Kind() {
	case reflect.String:
		p.try(v, vm.Substring(bounds), p.inputs(operands...)...)
	case reflect.Slice:
		p.try(v, p.sliceOf(v.Type()).Reslice(bounds), p.inputs(operands...)...)
	default:
		p.checkNotNil(v.X)
		if slice := p.sliceOf(v.Type()); len(operands) == 1 && slice.Shadow == slice.Typed {
			p.set(v, "%s[:]", p.place(v.X))
		} else {
			p.try(v, slice.SliceArray(p.types.Shadow(Pointee(v.X)).Len(), bounds), p.inputs(operands...)...)
		}
	}
}

func (p *printer) sliceOf(t types.Type) vm.Slice {
	return vm.Slice{Shadow: p.types.Shadow(t), Typed: reflect.SliceOf(p.types.Shadow(t.Underlying().(*types.Slice).Elem()))}
}

func (p *printer) mapOf(v ssa.Value) vm.Map {
	t := v.Type().Underlying().(*types.Map)
	return vm.Map{Type: p.types.Real(t), Key: p.valueShadow(t.Key()), Element: p.valueShadow(t.Elem())}
}

func (p *printer) channelOf(v ssa.Value) vm.Channel {
	return vm.ChannelOf(p.types.Shadow(v.Type().Underlying().(*types.Chan).Elem()))
}
