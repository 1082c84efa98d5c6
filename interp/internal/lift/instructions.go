package lift

import (
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/lower"
	"gospark/plans/expr"
)

func (fr *frame) operands(operands []ssa.Value) []value {
	values := make([]value, len(operands))
	for i, operand := range operands {
		values[i] = fr.operand(operand)
	}
	return values
}

func (fr *frame) operand(operand ssa.Value) value {
	switch operand := operand.(type) {
	case *ssa.Const:
		if operand.Value == nil {
			return fr.zero(operand.Type())
		}
		t := types.Default(operand.Type())
		return literalOf(lower.Constant(operand.Value, fr.Types.Shadow(t)), kindOf(t))
	case *ssa.Global:
		return fr.outside(fr.code.Global(operand), pointee(operand.Type()))
	case *ssa.Function:
		return &function{Func: fr.code.Callee(operand)}
	}
	return fr.registers[operand]
}

// index gives an operand of any integer type as a bigint, and nil for none.
func (fr *frame) index(operand ssa.Value) expr.Expr {
	if operand == nil {
		return nil
	}
	return fr.convertInteger(fr.scalar(fr.operand(operand)), kindOf(operand.Type()), kindOf(types.Typ[types.Int]))
}

func (fr *frame) execute(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Phi:
	case *ssa.Store:
		fr.requireNotNil(fr.operand(v.Addr))
		fr.store(fr.operand(v.Addr), fr.operand(v.Val), truth(true))
	case ssa.Value:
		result := fr.evaluate(v)
		if e, ok := result.(expr.Expr); ok {
			fr.sized(e)
		}
		fr.registers[v] = result
	default:
		panic(unsupported(instruction))
	}
}

func (fr *frame) evaluate(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Alloc:
		return fr.allocate(pointee(v.Type()))
	case *ssa.BinOp:
		return fr.binary(v.Op, fr.operand(v.X), fr.operand(v.Y), v.X.Type(), v.Y.Type())
	case *ssa.UnOp:
		return fr.unary(v)
	case *ssa.Convert:
		return fr.convert(fr.operand(v.X), v.X.Type(), v.Type())
	case *ssa.ChangeType:
		return fr.retyped(fr.operand(v.X), v.Type())
	case *ssa.ChangeInterface:
		return fr.operand(v.X)
	case *ssa.MakeInterface:
		return &boxed{fr.operand(v.X), v.X.Type()}
	case *ssa.TypeAssert:
		return fr.assert(v)
	case *ssa.MakeClosure:
		return &function{fr.code.Callee(v.Fn.(*ssa.Function)), fr.operands(v.Bindings)}
	case *ssa.Call:
		return fr.callInstruction(v.Common())
	}
	return fr.access(v)
}

func (fr *frame) access(v ssa.Value) value {
	switch v := v.(type) {
	case *ssa.Extract:
		return fr.part(fr.operand(v.Tuple), v.Index)
	case *ssa.Field:
		return fr.part(fr.operand(v.X), v.Field)
	case *ssa.FieldAddr:
		fr.requireNotNil(fr.operand(v.X))
		return fr.partAddress(fr.operand(v.X), pointee(v.X.Type()), v.Field)
	case *ssa.Index:
		return fr.element(fr.operand(v.X), v.X.Type(), fr.index(v.Index))
	case *ssa.IndexAddr:
		return fr.elementAddress(fr.operand(v.X), v.X.Type(), fr.index(v.Index))
	case *ssa.Slice:
		return fr.slice(fr.operand(v.X), v.X.Type(), fr.index(v.Low), fr.index(v.High))
	case *ssa.Lookup:
		found := fr.lookup(fr.operand(v.X), v.X.Type().Underlying().(*types.Map), fr.operand(v.Index))
		if v.CommaOk {
			return found
		}
		return fr.part(found, 0)
	}
	panic(unsupported(v.(ssa.Instruction)))
}

func unsupported(instruction ssa.Instruction) refusal {
	switch instruction.(type) {
	case *ssa.Range, *ssa.Next:
		return "it has a loop"
	case *ssa.Defer, *ssa.RunDefers:
		return "it defers a call"
	case *ssa.Go:
		return "it starts a goroutine"
	case *ssa.MakeMap:
		return "it makes a map"
	case *ssa.MapUpdate:
		return "it writes to a map"
	case *ssa.MakeSlice, *ssa.SliceToArrayPointer:
		return "it makes a slice"
	}
	return "it uses a channel"
}

func (fr *frame) unary(v *ssa.UnOp) value {
	switch x := fr.operand(v.X); v.Op {
	case token.MUL:
		fr.requireNotNil(x)
		return fr.load(x, v.Type())
	case token.NOT:
		return not(fr.scalar(x))
	case token.SUB:
		return fr.negate(fr.scalar(x), kindOf(v.Type()))
	case token.XOR:
		return fr.complement(fr.scalar(x), kindOf(v.Type()))
	}
	panic(unsupported(v))
}

// retyped converts between types of one structure. An input is first decoded as its own type, whose tags may differ.
func (l *lifter) retyped(v value, to types.Type) value {
	switch to.Underlying().(type) {
	case *types.Basic:
		return l.scalar(v)
	case *types.Signature:
		return v
	}
	return l.each(v, func(v value) value {
		if known, ok := v.(*stored); ok && known.v.Kind() != reflect.Interface {
			return newStored(known.v.Convert(l.real(to)), to)
		}
		return v
	})
}

// unboxed gives the one dynamic value that an interface has in all rows.
func (l *lifter) unboxed(v value) *boxed {
	switch v := v.(type) {
	case *boxed:
		return v
	case *stored:
		if t := l.Types.Source(v.v.Elem().Type()); t != nil {
			return &boxed{newStored(v.v.Elem(), t), t}
		}
	}
	panic(refusal("it looks inside an interface"))
}

func (fr *frame) assert(v *ssa.TypeAssert) value {
	box := fr.unboxed(fr.operand(v.X))
	if !types.Identical(box.t, v.AssertedType) && (!v.CommaOk || types.IsInterface(v.AssertedType)) {
		panic(refusal("it looks inside an interface"))
	}
	switch {
	case !v.CommaOk:
		return box.v
	case types.Identical(box.t, v.AssertedType):
		return &record{[]value{box.v, truth(true)}}
	}
	return &record{[]value{fr.zero(v.AssertedType), truth(false)}}
}
