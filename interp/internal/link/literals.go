package link

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"golang.org/x/tools/go/ast/astutil"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/vm"
)

// largeLiteral is the length of source from which a literal is worth building directly.
const largeLiteral = 400

// ExtractLiterals replaces each large literal of plain data under root with a
// call of a function that builds it. Pasted tables would otherwise cost several
// SSA instructions and lines of lowered code for each value.
func (l *Linker) ExtractLiterals(root ast.Node, info *types.Info) {
	replaced := map[ast.Expr]ast.Expr{}
	astutil.Apply(root, func(cursor *astutil.Cursor) bool {
		if decl, ok := cursor.Node().(*ast.FuncDecl); ok { // A generic function's types are not known yet.
			return !gotypes.IsGeneric(info.Defs[decl.Name].(*types.Func))
		}
		literal, ok := cursor.Node().(*ast.CompositeLit)
		if !ok || literal.End()-literal.Pos() < largeLiteral || takesAddress(cursor.Parent()) || !(extractor{l, info}).isData(literal) {
			return true
		}
		replaced[literal] = l.callOfBuilder(literal, info)
		cursor.Replace(replaced[literal])
		return false
	}, nil)
	for _, initializer := range info.InitOrder {
		if call := replaced[initializer.Rhs]; call != nil {
			initializer.Rhs = call
		}
	}
}

// takesAddress reports whether a literal under parent may have to be addressable.
func takesAddress(parent ast.Node) bool {
	switch parent.(type) {
	case *ast.UnaryExpr, *ast.ParenExpr, *ast.IndexExpr, *ast.SelectorExpr:
		return true
	}
	return false
}

func (l *Linker) callOfBuilder(literal *ast.CompositeLit, info *types.Info) ast.Expr {
	typed := info.Types[literal]
	results := types.NewTuple(types.NewParam(token.NoPos, l.hidden, "", typed.Type))
	fn := types.NewFunc(token.NoPos, l.hidden, fmt.Sprint("literal ", literal.Pos()), types.NewSignatureType(nil, nil, nil, nil, results, false))
	shadow, fill := l.Types.Shadow(typed.Type), extractor{l, info}.filler(literal, typed.Type)
	l.defineNative(fn, func(fr *vm.Frame, _ []reflect.Value) []reflect.Value {
		address := vm.Allocate(shadow)
		fill(fr, address)
		return []reflect.Value{abi.View(shadow, address)}
	})
	return gotypes.Call(info, fn, literal.Pos())
}

// extractor recognises and builds plain data: constants, variables that outlive
// calls, literals of those, and calls of ordinary functions such as time.Date.
type extractor struct {
	*Linker
	info *types.Info
}

func (e extractor) isData(expression ast.Expr) bool {
	typed := e.info.Types[expression]
	if typed.Type == nil {
		return false
	}
	switch expression := expression.(type) {
	case *ast.CompositeLit:
		return e.hasDataElements(expression)
	case *ast.UnaryExpr:
		if _, ok := expression.X.(*ast.CompositeLit); ok {
			return e.isData(expression.X)
		}
	case *ast.CallExpr:
		if fn := e.plainCallee(expression); fn != nil {
			return !containsOther(expression.Args, e.isData)
		}
	}
	_, isVariable := e.objectOf(expression).(*types.Var)
	return typed.Value != nil || typed.IsNil() || isVariable
}

func containsOther(expressions []ast.Expr, accept func(ast.Expr) bool) bool {
	for _, expression := range expressions {
		if !accept(expression) {
			return true
		}
	}
	return false
}

func (e extractor) hasDataElements(literal *ast.CompositeLit) bool {
	structure, isStruct := gotypes.LiteralType(e.info.TypeOf(literal)).(*types.Struct)
	return !containsOther(literal.Elts, func(element ast.Expr) bool {
		pair, isPair := element.(*ast.KeyValueExpr)
		switch {
		case !isPair:
			return e.isData(element)
		case isStruct:
			return fieldIndex(structure, pair.Key) >= 0 && e.isData(pair.Value)
		}
		return e.isData(pair.Key) && e.isData(pair.Value)
	})
}

func fieldIndex(structure *types.Struct, key ast.Expr) int {
	for i := range structure.NumFields() {
		if structure.Field(i).Name() == key.(*ast.Ident).Name {
			return i
		}
	}
	return -1
}

// objectOf returns the linked function or variable that an expression names, or nil.
func (e extractor) objectOf(expression ast.Expr) types.Object {
	if selector, ok := expression.(*ast.SelectorExpr); ok {
		expression = selector.Sel
	}
	if name, ok := expression.(*ast.Ident); ok && e.isLinked(e.info.Uses[name]) {
		return e.info.Uses[name]
	}
	return nil
}

func (e extractor) plainCallee(call *ast.CallExpr) *types.Func {
	fn, ok := e.objectOf(call.Fun).(*types.Func)
	if !ok || gotypes.IsGeneric(fn) || call.Ellipsis.IsValid() || fn.Signature().Results().Len() != 1 {
		return nil
	}
	return fn
}

// A filler stores a value in zeroed memory. It stops early if its frame is unwinding.
type filler func(fr *vm.Frame, address unsafe.Pointer)

// filler returns the filler for an expression that is assigned to a target.
func (e extractor) filler(expression ast.Expr, target types.Type) filler {
	typed := e.info.Types[expression]
	if typed.IsNil() {
		return func(*vm.Frame, unsafe.Pointer) {}
	}
	shadow := e.Types.Shadow(typed.Type)
	if types.IsInterface(target) && !types.Identical(typed.Type, target) {
		return e.converted(expression, target)
	}
	if typed.Value != nil {
		value := lower.Constant(typed.Value, shadow)
		return func(_ *vm.Frame, address unsafe.Pointer) { store(address, value) }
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
		return e.call(expression)
	}
	variable := abi.View(shadow, e.address(e.objectOf(expression).(*types.Var)))
	return func(_ *vm.Frame, address unsafe.Pointer) { store(address, variable) }
}

func store(address unsafe.Pointer, value reflect.Value) {
	reflect.NewAt(value.Type(), address).Elem().Set(value)
}

// evaluate runs a filler on a new variable.
func evaluate(fr *vm.Frame, fill filler, shadow reflect.Type) reflect.Value {
	address := reflect.New(shadow).UnsafePointer()
	fill(fr, address)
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
	return func(fr *vm.Frame, address unsafe.Pointer) {
		store(address, convert(fr, []reflect.Value{evaluate(fr, fill, shadow)})[0])
	}
}

func (e extractor) allocated(literal *ast.CompositeLit, t types.Type) filler {
	return behindPointer(e.Types.Shadow(t), e.composite(literal, t))
}

func behindPointer(shadow reflect.Type, fill filler) filler {
	return func(fr *vm.Frame, address unsafe.Pointer) {
		*(*unsafe.Pointer)(address) = vm.Allocate(shadow)
		fill(fr, *(*unsafe.Pointer)(address))
	}
}

// part fills a field or an element.
type part struct {
	offset uintptr
	fill   filler
}

func combine(parts []part) filler {
	return func(fr *vm.Frame, address unsafe.Pointer) {
		for _, part := range parts {
			if part.fill(fr, unsafe.Add(address, part.offset)); fr.Unwinding {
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
		parts = append(parts, part{shadow.Field(i).Offset, e.filler(element, structure.Field(i).Type())})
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
	return func(fr *vm.Frame, address unsafe.Pointer) {
		fill(fr, address)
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
	return func(fr *vm.Frame, address unsafe.Pointer) {
		made, update := m.Make()(fr, nil)[0], m.Update()
		for i := 0; i < len(keys) && !fr.Unwinding; i++ {
			update(fr, []reflect.Value{made, evaluate(fr, keys[i], m.Key), evaluate(fr, values[i], m.Element)})
		}
		store(address, made)
	}
}

func (e extractor) call(call *ast.CallExpr) filler {
	fn := e.plainCallee(call)
	function, parameters := e.Declared(fn), fn.Signature().Params()
	fills := make([]filler, parameters.Len())
	for i := range fills {
		switch t := parameters.At(i).Type(); {
		case !fn.Signature().Variadic() || i < len(fills)-1:
			fills[i] = e.filler(call.Args[i], t)
		case i < len(call.Args):
			fills[i] = e.slice(call.Args[i:], t.(*types.Slice).Elem())
		default:
			fills[i] = combine(nil)
		}
	}
	return func(fr *vm.Frame, address unsafe.Pointer) {
		arguments := make([]reflect.Value, len(fills))
		for i, fill := range fills {
			if arguments[i] = evaluate(fr, fill, function.Signature().In(i)); fr.Unwinding {
				return
			}
		}
		if results, ok := function.Call(fr, arguments); ok {
			store(address, results[0])
		}
	}
}
