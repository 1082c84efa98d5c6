package native

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/vm"
)

func (f *function) dataInstruction(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Alloc:
		f.alloc(v)
	case *ssa.Store:
		f.store(v)
	case *ssa.FieldAddr:
		if !isLocal(v) {
			f.set(v, "P(&%s.F%d)", f.place(v.X), v.Field)
		}
	case *ssa.Field:
		f.set(v, "%s.F%d", f.operand(v.X), v.Field)
	case *ssa.IndexAddr:
		if !isLocal(v) {
			f.set(v, "P(&%s[%s])", f.sequence(v.X), f.operand(v.Index))
		}
	case *ssa.Index:
		f.set(v, "%s[%s]", f.operand(v.X), f.operand(v.Index))

	case *ssa.MakeSlice:
		f.makeSlice(v, f.operand(v.Len), f.operand(v.Cap))
	case *ssa.Slice:
		f.slice(v)
	case *ssa.SliceToArrayPointer:
		f.set(v, "P((*%s)(%s))", f.spell(f.types.Shadow(lower.Pointee(v))), f.sequence(v.X))

	case *ssa.MakeMap:
		f.set(v, "as[P](make(%s))", f.spell(f.mapShadow(v)))
	case *ssa.Lookup:
		f.lookup(v)
	case *ssa.MapUpdate:
		f.update(v)
	case *ssa.Range:
		f.startRange(v)
	case *ssa.Next:
		f.next(v)

	default:
		f.refuse(fmt.Sprintf("needs the instruction %T", instruction))
	}
}

// isLocal reports whether an address is that of a variable which ends with the call, or of a fixed part of one.
func isLocal(address ssa.Value) bool {
	switch address := address.(type) {
	case *ssa.Alloc:
		return !address.Heap || isAppended(address)
	case *ssa.FieldAddr:
		return isLocal(address.X)
	case *ssa.IndexAddr:
		array, ok := address.X.(*ssa.Alloc)
		return ok && isAppended(array)
	}
	return false
}

// isAppended recognises the array that go/ssa makes of the values in append(s, a, b).
func isAppended(array *ssa.Alloc) bool {
	return array.Comment == "varargs" && slices.ContainsFunc(*array.Referrers(), func(user ssa.Instruction) bool {
		slice, ok := user.(*ssa.Slice)
		if !ok || len(*slice.Referrers()) != 1 {
			return false
		}
		call, ok := (*slice.Referrers())[0].(*ssa.Call)
		return ok && builtinName(call.Common()) == "append" && call.Call.Args[0] != slice
	})
}

// place spells the variable that an address points to.
func (f *function) place(address ssa.Value) string {
	if !isLocal(address) {
		return fmt.Sprintf("(*(*%s)(%s))", f.spell(f.types.Shadow(lower.Pointee(address))), f.operand(address))
	}
	switch address := address.(type) {
	case *ssa.FieldAddr:
		return fmt.Sprintf("%s.F%d", f.place(address.X), address.Field)
	case *ssa.IndexAddr:
		return fmt.Sprintf("%s[%d]", f.place(address.X), address.Index.(*ssa.Const).Int64())
	}
	return f.register(address)
}

// typedSlice is a slice's shadow, but with the element's own even if that is recursive.
func (f *function) typedSlice(t types.Type) reflect.Type {
	return reflect.SliceOf(f.types.Shadow(t.Underlying().(*types.Slice).Elem()))
}

// sequence spells a string, a slice or the array behind a pointer, so that it can be indexed.
func (f *function) sequence(v ssa.Value) string {
	switch f.shadow(v).Kind() {
	case reflect.String:
		return f.operand(v)
	case reflect.Slice:
		return f.as(f.typedSlice(v.Type()), f.shadow(v), f.operand(v))
	}
	return f.place(v)
}

// setSequence is the inverse of sequence.
func (f *function) setSequence(v ssa.Value, text string) {
	if f.shadow(v).Kind() == reflect.Slice {
		text = f.as(f.shadow(v), f.typedSlice(v.Type()), text)
	}
	f.set(v, "%s", text)
}

// largeAllocation is the size from which an allocation is checked before it is made. The supervisor watches the rest.
const largeAllocation = 1 << 20

// reserving spells a statement that panics if there is no room for so many values.
func (f *function) reserving(count string, size uintptr) string {
	return fmt.Sprintf("if n := int(%s); n > %d { %s(n, %d) }", count, largeAllocation/max(size, 1), f.helper(vm.Reserve), size)
}

func (f *function) alloc(v *ssa.Alloc) {
	switch t := f.types.Shadow(lower.Pointee(v)); {
	case lower.IsMake(v):
	case isLocal(v):
		f.set(v, "%s", f.typedVariable(t))
	case t.Size() > largeAllocation:
		f.line("%s; %s = P(new(%s))", f.reserving("1", t.Size()), f.register(v), f.spell(t))
	default:
		f.set(v, "P(new(%s))", f.spell(t))
	}
}

func (f *function) store(v *ssa.Store) {
	if f.outlivesJob(v.Addr) && holdsFuncs(v.Val.Type(), nil) {
		f.refuse("keeps a func in a variable that outlives the job")
	}
	if !lower.IsBlank(v.Addr) {
		f.line("%s = %s", f.place(v.Addr), f.operand(v.Val))
	}
}

// outlivesJob reports whether an address or a map is plainly reached from a variable of the session, or one that the func captured.
func (f *function) outlivesJob(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		return f.outlivesJob(v.X)
	case *ssa.IndexAddr:
		return f.outlivesJob(v.X)
	case *ssa.UnOp:
		return f.outlivesJob(v.X)
	case *ssa.FreeVar:
		return f.numbers[f.fn] == 0
	}
	_, isGlobal := v.(*ssa.Global)
	return isGlobal
}

func (f *function) makeSlice(v ssa.Value, length, capacity string) {
	t := f.typedSlice(v.Type())
	f.line("%s", f.reserving(capacity, t.Elem().Size()))
	f.setSequence(v, fmt.Sprintf("make(%s, %s, %s)", f.spell(t), length, capacity))
}

func (f *function) slice(v *ssa.Slice) {
	if lower.IsMake(v.X) {
		f.makeSlice(v, f.operand(v.High), f.variable(fmt.Sprint("= ", f.types.Shadow(lower.Pointee(v.X)).Len())))
		return
	}
	if array, ok := v.X.(*ssa.Alloc); ok && isAppended(array) {
		return
	}
	bound := func(bound ssa.Value) string {
		if bound == nil {
			return ""
		}
		return f.operand(bound)
	}
	bounds := bound(v.Low) + ":" + bound(v.High)
	if v.Max != nil {
		bounds += ":" + bound(v.Max)
	}
	f.setSequence(v, fmt.Sprintf("%s[%s]", f.sequence(v.X), bounds))
}

func (f *function) appendTo(call *ssa.Call) {
	head, tail := f.sequence(call.Call.Args[0]), call.Call.Args[1]
	var count string
	var values []string
	if slice, ok := tail.(*ssa.Slice); ok && isLocal(slice.X) {
		for i := range f.types.Shadow(lower.Pointee(slice.X)).Len() {
			values = append(values, fmt.Sprintf("%s[%d]", f.place(slice.X), i))
		}
		count = fmt.Sprint(len(values))
	} else {
		count, values = "len("+f.sequence(tail)+")", []string{f.sequence(tail) + "..."}
	}
	f.line("if length := len(%s) + %s; length > cap(%[1]s) { %[3]s }", head, count, f.reserving("length+length/4", f.typedSlice(call.Type()).Elem().Size()))
	f.setSequence(call, fmt.Sprintf("append(%s, %s)", head, join(values)))
}

// mapShadow has the layout of a map's type. It hashes as that does only if its key is simple.
func (f *function) mapShadow(m ssa.Value) reflect.Type {
	t := m.Type().Underlying().(*types.Map)
	if _, isOwn := m.(*ssa.MakeMap); !isOwn && f.machine.HasGoroutines() {
		f.refuse("uses a map while a goroutine that may share it is running")
	}
	return reflect.MapOf(f.types.Shadow(t.Key()), f.types.Shadow(t.Elem()))
}

func hasSimpleKey(m reflect.Type) bool {
	key := reflect.Zero(m.Key())
	return key.Kind() == reflect.String || m.Key() == pointerType || (key.CanInt() || key.CanUint()) && m.Key().Size() >= 4
}

// byRuntime spells a call of the runtime with a map's real type, and the address of the variable key.
func (f *function) byRuntime(operation any, m ssa.Value, variable string) string {
	descriptor := abi.Descriptor(f.types.Real(m.Type().Underlying()).Current())
	return fmt.Sprintf("%s(%s, %s, borrowed(P(&%s)))", f.helper(operation), f.slot(descriptor, descriptor), f.operand(m), variable)
}

// key spells the statements that declare the variable key, as the map would hold it.
func (f *function) key(m ssa.Value, value string) string {
	if t := m.Type().Underlying().(*types.Map); vm.AnyReplaced() && hasInterface(t.Key()) {
		return fmt.Sprintf("key := %s; %s(%s, P(&key))", value, f.helper(vm.KeyAsStored(f.types.Real(t))), f.operand(m))
	}
	return "key := " + value
}

func (f *function) lookup(v *ssa.Lookup) {
	t, targets := f.mapShadow(v.X), append(f.targets(v), "_")
	if hasSimpleKey(t) {
		f.line("%s = %s[%s]", join(targets[:2]), f.cast(t, f.operand(v.X)), f.operand(v.Index))
		return
	}
	f.line("{ %s; if element, ok := %s; ok { %s = *(*%s)(element), true } else { %[3]s = %[5]s, false } }",
		f.key(v.X, f.operand(v.Index)), f.byRuntime(abi.MapAccess, v.X, "key"), join(targets[:2]), f.spell(t.Elem()), f.typedVariable(t.Elem()))
}

func (f *function) update(v *ssa.MapUpdate) {
	if f.outlivesJob(v.Map) && holdsFuncs(v.Value.Type(), nil) {
		f.refuse("keeps a func in a map that outlives the job")
	}
	if t := f.mapShadow(v.Map); hasSimpleKey(t) {
		f.line("%s[%s] = %s", f.cast(t, f.operand(v.Map)), f.operand(v.Key), f.operand(v.Value))
	} else {
		f.line("{ %s; *(*%s)(%s) = %s }", f.key(v.Map, "kept("+f.operand(v.Key)+")"), f.spell(t.Elem()), f.byRuntime(abi.MapAssign, v.Map, "key"), f.operand(v.Value))
	}
}

func (f *function) deleteFrom(m, key ssa.Value) {
	if t := f.mapShadow(m); hasSimpleKey(t) {
		f.line("delete(%s, %s)", f.cast(t, f.operand(m)), f.operand(key))
	} else {
		f.line("{ %s; %s }", f.key(m, f.operand(key)), f.byRuntime(abi.MapDelete, m, "key"))
	}
}

// iterator returns the variable that holds the state of a range loop.
func (f *function) iterator(v *ssa.Range) string {
	if f.names[v] == "" && f.shadow(v.X).Kind() == reflect.String {
		f.names[v] = f.variable("int")
	} else if f.names[v] == "" {
		f.names[v] = f.variable("struct { offset int; entry [4]P }")
	}
	return f.names[v]
}

func (f *function) startRange(v *ssa.Range) {
	if f.shadow(v.X).Kind() == reflect.String {
		f.line("%s = 0", f.iterator(v))
	} else {
		f.line("%s.offset, %[1]s.entry = 0, [4]P{}", f.iterator(v))
	}
}

func (f *function) next(v *ssa.Next) {
	loop := v.Iter.(*ssa.Range)
	state, targets := f.iterator(loop), f.targets(v)
	if v.IsString {
		f.line("if text := %s; %s >= len(text) { %s = false } else { r, width := rune(text[%[2]s]), 1; "+
			"if r >= utf8.RuneSelf { r, width = utf8.DecodeRuneInString(text[%[2]s:]) }; %[4]s = true, %[2]s, r; %[2]s += width }",
			f.operand(loop.X), state, targets[0], join(targets))
		return
	}
	t := f.mapShadow(loop.X)
	f.line("if %s.offset++; %[1]s.offset == 1 { %s } else { %s(borrowed(P(&%[1]s.entry))) }", state, f.byRuntime(abi.MapStart, loop.X, state+".entry"), f.helper(abi.MapNext))
	f.line("if %s.entry[0] == nil { %s = false } else { %s = true, *(*%s)(%[1]s.entry[0]), *(*%[5]s)(%[1]s.entry[1]) }",
		state, targets[0], join(targets), f.spell(t.Key()), f.spell(t.Elem()))
}
