package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/vm"
)

func (p *printer) instruction(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Phi, *ssa.Extract: // Set by their edges and tuples.

	case *ssa.Jump:
		p.jump(p.block.Succs[0], true)
	case *ssa.If:
		p.branch(v)
	case *ssa.Return:
		var results []string
		for _, result := range v.Results {
			results = append(results, p.operand(result))
		}
		p.line("return %s", join(results))
	case *ssa.Panic:
		p.do(nil, vm.Panic, p.inputs(v.X)...)
		p.line("return")
	case *ssa.RunDefers:
		p.try(nil, vm.RunDefers)
	case *ssa.Call:
		p.call(v)
	case *ssa.Go:
		callee, inputs := p.callee(v.Common())
		p.try(nil, callee.Go(), inputs...)
	case *ssa.Defer:
		p.deferCall(v)
	case *ssa.MakeClosure:
		p.do(v, vm.MakeClosure(p.link(v.Fn.(*ssa.Function))), p.inputs(v.Bindings...)...)

	case *ssa.BinOp:
		p.binary(v)
	case *ssa.UnOp:
		p.unary(v)
	case *ssa.Convert:
		p.convert(v)
	case *ssa.ChangeType:
		p.changeType(v, v.X)
	case *ssa.ChangeInterface:
		p.changeType(v, v.X)
	case *ssa.MakeInterface:
		p.makeInterface(v)
	case *ssa.TypeAssert:
		p.assert(v)

	default:
		p.dataInstruction(instruction)
	}
}

func (p *printer) dataInstruction(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Alloc:
		p.alloc(v)
	case *ssa.Store:
		p.store(v)
	case *ssa.FieldAddr:
		p.checkNotNil(v.X)
		p.takeAddress(v)
	case *ssa.Field:
		p.set(v, "%s.F%d", p.register(v.X), v.Field)
	case *ssa.IndexAddr:
		p.indexAddress(v)
	case *ssa.Index:
		p.index(v, v.X, v.Index)

	case *ssa.MakeSlice:
		p.try(v, p.sliceOf(v.Type()).Make(), p.inputs(v.Len, v.Cap)...)
	case *ssa.Slice:
		p.slice(v)
	case *ssa.SliceToArrayPointer:
		p.try(v, vm.ArrayPointer(p.types.Shadow(Pointee(v)).Len()), p.inputs(v.X)...)

	case *ssa.MakeMap:
		p.do(v, p.mapOf(v).Make())
	case *ssa.Lookup:
		p.try(v, p.mapOf(v.X).Lookup(v.CommaOk), p.inputs(v.X, v.Index)...)
	case *ssa.MapUpdate:
		p.try(nil, p.mapOf(v.Map).Update(), p.inputs(v.Map, v.Key, v.Value)...)
	case *ssa.Range:
		if p.shadow(v.X).Kind() == reflect.String {
			p.do(v, vm.RangeString, p.inputs(v.X)...)
		} else {
			p.do(v, p.mapOf(v.X).Range(), p.inputs(v.X)...)
		}
	case *ssa.Next:
		if v.IsString {
			p.do(v, vm.NextRune, p.inputs(v.Iter)...)
		} else {
			p.do(v, p.mapOf(v.Iter.(*ssa.Range).X).Next(), p.inputs(v.Iter)...)
		}

	case *ssa.MakeChan:
		p.try(v, p.channelOf(v).Make(), p.inputs(v.Size)...)
	case *ssa.Send:
		p.try(nil, p.channelOf(v.Chan).Send(), p.inputs(v.Chan, v.X)...)
	case *ssa.Select:
		p.selectStatement(v)

	default:
		panic(fmt.Errorf("the instruction %T is not supported", instruction))
	}
}

func (p *printer) branch(branch *ssa.If) {
	if p.folded[branch.Cond] {
		p.line("if %s {", p.operation(branch.Cond.(*ssa.BinOp)))
	} else {
		p.line("if %s {", p.register(branch.Cond))
	}
	p.jump(p.block.Succs[0], false)
	p.line("}")
	p.jump(p.block.Succs[1], true)
}

func (p *printer) binary(v *ssa.BinOp) {
	switch {
	case p.folded[v]:
	case isNativeComparison(v):
		p.set(v, "%s", p.operation(v))
	default:
		p.compare(v)
	}
}

func (p *printer) compare(v *ssa.BinOp) {
	t, inputs := v.X.Type(), p.inputs(v.X, v.Y)
	if types.IsInterface(t) { // The two may be different interface types.
		t = types.Universe.Lookup("any").Type()
		for i, side := range []ssa.Value{v.X, v.Y} {
			if from := p.types.Interface(side.Type()); !from.IsEmpty {
				change := p.opCall(vm.ChangeInterface(from, p.types.Interface(t)), []reflect.Type{inputs[i].shadow}, inputs[i:i+1])
				inputs[i].text = p.scratchCopy(inputs[i].shadow, change)
			}
		}
	}
	p.try(v, vm.Equal(p.types.Real(t), v.Op == token.EQL), inputs...)
}

// operation spells a binary operation, after printing the checks that it needs.
func (p *printer) operation(v *ssa.BinOp) string {
	x, y := v.X, v.Y
	switch kind := p.shadow(x).Kind(); {
	case kind == reflect.Slice || kind == reflect.Struct: // Compared with nil.
		if IsZero(x) {
			x = y
		}
		if kind == reflect.Struct {
			return fmt.Sprintf("%s.Tab %s nil", p.register(x), v.Op)
		}
		return fmt.Sprintf("%s %s nil", p.register(x), v.Op)
	case kind == reflect.UnsafePointer && IsZero(y):
		return fmt.Sprintf("%s %s nil", p.register(x), v.Op)
	}
	left, right := p.register(x), p.checkedRightOperand(v)
	if v.Op == token.ADD && p.shadow(x).Kind() == reflect.String {
		p.line("if len(%s) > %s {", left, p.constant(vm.LargeAllocation))
		p.try(nil, vm.ReserveStrings, p.inputs(x, y)...)
		p.line("}")
	}
	return fmt.Sprintf("%s %s %s", left, v.Op, right)
}

func (p *printer) checkedRightOperand(v *ssa.BinOp) string {
	isShift, isDivision := v.Op == token.SHL || v.Op == token.SHR, v.Op == token.QUO || v.Op == token.REM
	known, isConstant := v.Y.(*ssa.Const)
	isPositive := isConstant && known.Value != nil && (isShift || isDivision) &&
		known.Value.Kind() != constant.Complex && constant.Sign(known.Value) > 0
	if isPositive || !isShift && !isDivision {
		return p.operand(v.Y)
	}
	right, zero := p.register(v.Y), reflect.Zero(p.shadow(v.Y))
	if isShift && zero.CanInt() {
		p.failIf(right+" < "+p.zero(zero.Type()), vm.NegativeShift)
	} else if isDivision && (zero.CanInt() || zero.CanUint()) {
		p.failIf(right+" == "+p.zero(zero.Type()), vm.DivideByZero)
	}
	return right
}

func (p *printer) unary(v *ssa.UnOp) {
	switch v.Op {
	case token.MUL:
		p.load(v)
	case token.ARROW:
		p.try(v, p.channelOf(v.X).Receive(v.CommaOk), p.inputs(v.X)...)
	default:
		p.set(v, "%s%s", v.Op, p.register(v.X))
	}
}

func (p *printer) convert(v *ssa.Convert) {
	from, to := p.shadow(v.X), p.shadow(v)
	isReal := func(t reflect.Type) bool { return t.Kind() <= reflect.Float64 }
	switch {
	case from == to:
		p.set(v, "%s", p.operand(v.X))
	case from == pointerType || to == pointerType:
		p.do(v, vm.Reinterpret(to), p.inputs(v.X)...)
	case isReal(from) && from.Kind() >= reflect.Float32 && to.Kind() < reflect.Float32 && to.Size() < 8:
		p.do(v, vm.Convert(to), p.inputs(v.X)...)
	case isReal(from) && isReal(to) && (to.Kind() != reflect.Float32 || from.Kind() == reflect.Float64):
		p.set(v, "%s(%s)", p.typeName(to), p.register(v.X))
	default:
		p.do(v, vm.Convert(to), p.inputs(v.X)...)
	}
}

func (p *printer) changeType(v, x ssa.Value) {
	switch {
	case types.IsInterface(v.Type()):
		p.try(v, vm.ChangeInterface(p.types.Interface(x.Type()), p.types.Interface(v.Type())), p.inputs(x)...)
	case p.shadow(v) == p.shadow(x):
		p.set(v, "%s", p.operand(x))
	default:
		p.do(v, vm.Reinterpret(p.shadow(v)), p.inputs(x)...)
	}
}

func (p *printer) makeInterface(v *ssa.MakeInterface) {
	target := p.types.Interface(v.Type())
	known, isConstant := v.X.(*ssa.Const)
	if _, isBasic := v.X.Type().(*types.Basic); isBasic && isConstant && known.Value != nil && target.IsEmpty {
		p.set(v, "%s", p.constant(abi.Words(Constant(known.Value, p.shadow(known)).Interface())))
		return
	}
	if op := vm.MakeInterface(p.types.Real(v.X.Type()), target); target.IsEmpty {
		p.do(v, op, p.inputs(v.X)...)
	} else {
		p.try(v, op, p.inputs(v.X)...)
	}
}

// IsReceiverCheck recognises the assertion with which go/ssa checks that a method value's interface is not nil.
func IsReceiverCheck(v *ssa.TypeAssert) bool {
	return !v.CommaOk && len(*v.Referrers()) == 0 && slices.ContainsFunc(v.Block().Instrs, func(other ssa.Instruction) bool {
		closure, ok := other.(*ssa.MakeClosure)
		return ok && IsWrapper(closure.Fn.(*ssa.Function)) && closure.Bindings[0] == v.X && (closure.Pos() == v.Pos() || !v.Pos().IsValid())
	})
}

func (p *printer) assert(v *ssa.TypeAssert) {
	if IsReceiverCheck(v) {
		p.try(nil, vm.CheckInterface, p.inputs(v.X)...)
		return
	}
	op := vm.Assertion{
		From: p.types.Interface(v.X.Type()), To: p.types.Real(v.AssertedType),
		Shadow: p.types.Shadow(v.AssertedType), CommaOk: v.CommaOk,
	}.Op()
	if v.CommaOk {
		p.do(v, op, p.inputs(v.X)...)
	} else {
		p.try(v, op, p.inputs(v.X)...)
	}
}

func (p *printer) selectStatement(v *ssa.Select) {
	var clauses []vm.SelectCase
	var operands []ssa.Value
	for _, state := range v.States {
		clauses = append(clauses, vm.SelectCase{Channel: p.channelOf(state.Chan), IsSend: state.Send != nil})
		if operands = append(operands, state.Chan); state.Send != nil {
			operands = append(operands, state.Send)
		}
	}
	p.try(v, vm.Select(clauses, v.Blocking), p.inputs(operands...)...)
}
