package native

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/vm"
)

func (f *function) instruction(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Phi, *ssa.Extract, *ssa.RunDefers: // Done by their edges, tuples and returns.

	case *ssa.Jump:
		f.line("%s", f.jump(f.block.Succs[0]))
	case *ssa.If:
		f.line("if %s { %s }; %s", f.operand(v.Cond), f.jump(f.block.Succs[0]), f.jump(f.block.Succs[1]))
	case *ssa.Return:
		f.line("return %s", join(f.operands(v.Results...)))
	case *ssa.Panic:
		f.line("panic(as[any](%s))", f.operand(v.X))
	case *ssa.Call:
		f.call(v)
	case *ssa.Defer:
		f.deferCall(v)
	case *ssa.MakeClosure:
		if !isOnlyCalled(v) {
			f.set(v, "%s", f.funcValue(v.Fn.(*ssa.Function), v.Bindings))
		}

	case *ssa.BinOp:
		f.binary(v)
	case *ssa.UnOp:
		f.unary(v)
	case *ssa.Convert:
		f.convert(v)
	case *ssa.ChangeType:
		f.changeType(v, v.X)
	case *ssa.ChangeInterface:
		f.changeType(v, v.X)
	case *ssa.MakeInterface:
		table := f.types.Interface(v.Type()).TableFor(f.types.Real(v.X.Type()))
		f.set(v, "I{%s, as[I](any(%s)).Data}", f.slot(table, table), f.operand(v.X))
	case *ssa.TypeAssert:
		f.assert(v)

	case *ssa.Go:
		f.refuse("starts a goroutine")
	case *ssa.MakeChan, *ssa.Send, *ssa.Select:
		f.refuse("uses a channel")
	default:
		f.dataInstruction(instruction)
	}
}

func (f *function) binary(v *ssa.BinOp) {
	x, y, t := f.operand(v.X), f.operand(v.Y), f.shadow(v.X)
	isWanted := v.Op == token.EQL
	if lower.IsZero(v.X) && (t == interfaceType || t.Kind() == reflect.Slice) {
		x = y
	}
	switch {
	case t == interfaceType && (lower.IsZero(v.X) || lower.IsZero(v.Y)):
		f.set(v, "%s.Tab %s nil", x, v.Op)
	case t == interfaceType:
		f.set(v, "%s(%s, %s) == %t", f.helper(vm.InterfaceEquality(f.types.Interface(v.X.Type()), f.types.Interface(v.Y.Type()))), x, y, isWanted)
	case t.Kind() == reflect.Slice:
		f.set(v, "%s %s nil", x, v.Op)
	case !comparesAsShadow(v.X.Type()):
		f.line("{ x, y := %s, %s; %s = %s(P(&x), P(&y)) == %t }", x, y, f.register(v), f.helper(vm.Equality(f.types.Real(v.X.Type()))), isWanted)
	case v.Op == token.ADD && t.Kind() == reflect.String:
		f.line("%s; %s = %s + %s", f.reserving(fmt.Sprintf("len(%s)+len(%s)", x, y), 1), f.register(v), x, y)
	default: // The conversion rounds a product, which could otherwise be fused with a sum.
		f.set(v, "%s(%s %s %s)", f.spell(f.shadow(v)), x, v.Op, y)
	}
}

// comparesAsShadow reports whether t has no interface and no blank field in it.
func comparesAsShadow(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Interface:
		return false
	case *types.Array:
		return comparesAsShadow(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool {
			return field.Name() == "_" || !comparesAsShadow(field.Type())
		})
	}
	return true
}

// hasInterface reports whether a comparable type has an interface in it.
func hasInterface(t types.Type) bool {
	switch underlying := t.Underlying().(type) {
	case *types.Array, *types.Struct:
		return slices.ContainsFunc(gotypes.Parts(underlying), hasInterface)
	}
	return types.IsInterface(t)
}

func (f *function) unary(v *ssa.UnOp) {
	switch {
	case v.Op == token.ARROW:
		f.refuse("uses a channel")
	case v.Op != token.MUL:
		f.set(v, "%s%s", v.Op, f.operand(v.X))
	case !lower.IsOnlyCounted(v):
		f.set(v, "%s", f.place(v.X))
	}
}

func (f *function) convert(v *ssa.Convert) {
	from, to := f.shadow(v.X), f.shadow(v)
	if (from == pointerType || to == pointerType) && !f.isLibrary() {
		f.refuse("uses package unsafe")
	}
	f.set(v, "(%s)(%s)", f.spell(to), f.operand(v.X))
}

func (f *function) changeType(v, x ssa.Value) {
	if types.IsInterface(v.Type()) {
		f.set(v, "%s(%s)", f.helper(vm.Converter(f.types.Interface(x.Type()), f.types.Interface(v.Type()))), f.operand(x))
	} else {
		f.set(v, "%s", f.as(f.shadow(v), f.shadow(x), f.operand(x)))
	}
}

// as is cast, where the types differ.
func (f *function) as(to, from reflect.Type, value string) string {
	if to == from {
		return value
	}
	return f.cast(to, value)
}

func (f *function) assert(v *ssa.TypeAssert) {
	if lower.IsReceiverCheck(v) {
		f.line("_ = *(*byte)(%s.Tab)", f.operand(v.X))
		return
	}
	to, shadow := f.types.Real(v.AssertedType), f.types.Shadow(v.AssertedType)
	test := f.helper(vm.Assertion{From: f.types.Interface(v.X.Type()), To: to, CommaOk: v.CommaOk}.Test())
	value := fmt.Sprintf("*(*%s)(held.Data)", f.spell(shadow))
	if types.IsInterface(v.AssertedType) {
		value = "held"
	} else if abi.IsDirect(to.Current()) {
		value = f.cast(shadow, "held.Data")
	}
	targets := append(f.targets(v), "_")
	f.line("if held, ok := %s(%s); ok { %s, %s = %s, true } else { %[3]s, %[4]s = %[6]s, false }",
		test, f.operand(v.X), targets[0], targets[1], value, f.typedVariable(shadow))
}
