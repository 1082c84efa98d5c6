package link

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/vm"
)

// builder is one evaluation of a literal.
type builder struct {
	*vm.Frame
	formulas []reflect.Value
}

// A filler stores a value in zeroed memory. It stops early if its frame is unwinding.
type filler func(b builder, address unsafe.Pointer)

// filler returns the filler for an expression that is assigned to a target.
func (e extractor) filler(expression ast.Expr, target types.Type) filler {
	typed := e.info.Types[expression]
	if typed.IsNil() {
		return func(builder, unsafe.Pointer) {}
	}
	shadow := e.Types.Shadow(typed.Type)
	if types.IsInterface(target) && !types.Identical(typed.Type, target) {
		return e.converted(expression, target)
	}
	if e.formulas != nil {
		if use, ok := e.formulas.uses[expression]; ok {
			return e.formula(expression, use)
		}
	}
	if typed.Value != nil {
		value := lower.Constant(typed.Value, shadow)
		return func(_ builder, address unsafe.Pointer) { store(address, value) }
	}
	switch expression := expression.(type) {
	case *ast.CompositeLit:
		if pointer, ok := typed.Type.Underlying().(*types.Pointer); ok {
			return e.allocated(expression, pointer.Elem())
		}
		return e.composite(expression, typed.Type)
	case *ast.UnaryExpr:
		return e.allocated(expression.X.(*ast.CompositeLit), e.info.TypeOf(expression.X))
	case *ast.CallExpr:
		switch {
		case e.isNew(expression):
			pointee := typed.Type.Underlying().(*types.Pointer).Elem()
			return behindPointer(e.Types.Shadow(pointee), e.filler(expression.Args[0], pointee))
		case e.isConversion(expression):
			return e.filler(expression.Args[0], typed.Type)
		}
		return e.call(expression)
	}
	at := e.address(e.objectOf(expression).(*types.Var))
	e.mentions.Variables = append(e.mentions.Variables, Variable{at, typed.Type})
	variable := abi.View(shadow, at)
	return func(_ builder, address unsafe.Pointer) { store(address, variable) }
}

func store(address unsafe.Pointer, value reflect.Value) {
	reflect.NewAt(value.Type(), address).Elem().Set(value)
}

// evaluate runs a filler on a new variable.
func evaluate(b builder, fill filler, shadow reflect.Type) reflect.Value {
	address := vm.Allocate(shadow)
	fill(b, address)
	return abi.View(shadow, address)
}

func (e extractor) converted(expression ast.Expr, target types.Type) filler {
	source := e.info.TypeOf(expression)
	shadow, fill := e.Types.Shadow(source), e.filler(expression, source)
	var convert vm.Op
	if types.IsInterface(source) {
		convert = vm.ChangeInterface(e.Types.Interface(source), e.Types.Interface(target))
	} else {
		convert = vm.MakeInterface(e.Types.Real(source), e.Types.Interface(target))
	}
	return func(b builder, address unsafe.Pointer) {
		store(address, convert(b.Frame, []reflect.Value{evaluate(b, fill, shadow)})[0])
	}
}

func (e extractor) allocated(literal *ast.CompositeLit, t types.Type) filler {
	return behindPointer(e.Types.Shadow(t), e.composite(literal, t))
}

func behindPointer(shadow reflect.Type, fill filler) filler {
	return func(b builder, address unsafe.Pointer) {
		*(*unsafe.Pointer)(address) = vm.Allocate(shadow)
		fill(b, *(*unsafe.Pointer)(address))
	}
}

// part fills a field or an element.
type part struct {
	offset uintptr
	fill   filler
}

func combine(parts []part) filler {
	return func(b builder, address unsafe.Pointer) {
		for _, part := range parts {
			if part.fill(b, unsafe.Add(address, part.offset)); b.Unwinding {
				return
			}
		}
	}
}

func (e extractor) composite(literal *ast.CompositeLit, t types.Type) filler {
	switch underlying := t.Underlying().(type) {
	case *types.Slice:
		return e.slice(literal.Elts, underlying.Elem())
	case *types.Array:
		fill, _ := e.elements(literal.Elts, underlying.Elem())
		return fill
	case *types.Map:
		return e.entries(literal.Elts, underlying)
	}
	structure, shadow := t.Underlying().(*types.Struct), e.Types.Shadow(t)
	var parts []part
	for i, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			i, element = fieldIndex(structure, pair.Key), pair.Value
		}
		if field := structure.Field(i); field.Name() != "_" {
			parts = append(parts, part{shadow.Field(i).Offset, e.filler(element, field.Type())})
		}
	}
	return combine(parts)
}

func (e extractor) elements(elements []ast.Expr, t types.Type) (fill filler, length int) {
	parts, size, index := make([]part, len(elements)), e.Types.Shadow(t).Size(), 0
	for i, element := range elements {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, _ := constant.Int64Val(constant.ToInt(e.info.Types[pair.Key].Value))
			index, element = int(key), pair.Value
		}
		parts[i] = part{uintptr(index) * size, e.filler(element, t)}
		index++
		length = max(length, index)
	}
	return combine(parts), length
}

func (e extractor) slice(elements []ast.Expr, t types.Type) filler {
	fill, length := e.elements(elements, t)
	fill = behindPointer(reflect.ArrayOf(length, e.Types.Shadow(t)), fill)
	return func(b builder, address unsafe.Pointer) {
		fill(b, address)
		(*abi.Slice)(address).Len, (*abi.Slice)(address).Cap = length, length
	}
}

func (e extractor) entries(elements []ast.Expr, t *types.Map) filler {
	m := vm.Map{Type: e.Types.Real(t), Key: e.Types.Shadow(t.Key()), Element: e.Types.Shadow(t.Elem())}
	var keys, values []filler
	for _, element := range elements {
		pair := element.(*ast.KeyValueExpr)
		keys, values = append(keys, e.filler(pair.Key, t.Key())), append(values, e.filler(pair.Value, t.Elem()))
	}
	return func(b builder, address unsafe.Pointer) {
		made, update := m.Make()(b.Frame, nil)[0], m.Update()
		for i := 0; i < len(keys) && !b.Unwinding; i++ {
			update(b.Frame, []reflect.Value{made, evaluate(b, keys[i], m.Key), evaluate(b, values[i], m.Element)})
		}
		store(address, made)
	}
}

func (e extractor) call(call *ast.CallExpr) filler {
	signature := e.info.TypeOf(call.Fun).(*types.Signature)
	typeArguments := slices.Collect(e.info.Instances[nameOf(call.Fun)].TypeArgs.Types())
	function, parameters := e.instance(e.plainCallee(call), typeArguments, e.signatureOf(signature)), signature.Params()
	if !slices.Contains(e.mentions.Functions, function) {
		e.mentions.Functions = append(e.mentions.Functions, function)
	}
	fills := make([]filler, parameters.Len())
	for i := range fills {
		switch t := parameters.At(i).Type(); {
		case !signature.Variadic() || i < len(fills)-1:
			fills[i] = e.filler(call.Args[i], t)
		case i < len(call.Args):
			fills[i] = e.slice(call.Args[i:], t.(*types.Slice).Elem())
		default:
			fills[i] = combine(nil)
		}
	}
	return calling(call.Pos(), fills, slices.Collect(function.Signature().Ins()), func(b builder, arguments []reflect.Value) []reflect.Value {
		results, _ := function.Call(b.Frame, arguments)
		return results
	})
}

// calling returns a filler that evaluates arguments and stores the result of a call with them.
func calling(position token.Pos, fills []filler, shadows []reflect.Type, call func(builder, []reflect.Value) []reflect.Value) filler {
	return func(b builder, address unsafe.Pointer) {
		arguments := make([]reflect.Value, len(fills))
		for i, fill := range fills {
			arguments[i] = evaluate(b, fill, shadows[i])
		}
		if b.Unwinding {
			return
		}
		b.MoveTo(position)
		if results := call(b, arguments); !b.Unwinding {
			store(address, results[0])
		}
	}
}
