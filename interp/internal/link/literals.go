package link

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/vm"
)

// largeLiteral is the length of source from which a literal is worth building directly.
const largeLiteral = 400

// extractLiterals replaces each large literal of plain data under root with a
// call of a function that builds it. Pasted tables would otherwise cost several
// SSA instructions and lines of lowered code for each value.
func (u *unit) extractLiterals(root ast.Node, info *types.Info) ast.Node {
	return astutil.Apply(root, func(cursor *astutil.Cursor) bool {
		literal, ok := cursor.Node().(*ast.CompositeLit)
		if !ok || literal.End()-literal.Pos() < largeLiteral || takesAddress(cursor.Parent()) || !(extractor{u.Linker, info}).isData(literal) {
			return true
		}
		cursor.Replace(u.callOfBuilder(literal, info))
		return false
	}, nil)
}

// takesAddress reports whether a literal under parent may have to be addressable.
func takesAddress(parent ast.Node) bool {
	switch parent.(type) {
	case *ast.UnaryExpr, *ast.ParenExpr, *ast.IndexExpr, *ast.SelectorExpr:
		return true
	}
	return false
}

func (u *unit) callOfBuilder(literal *ast.CompositeLit, info *types.Info) ast.Expr {
	t := info.TypeOf(literal)
	results := types.NewTuple(types.NewParam(token.NoPos, u.hidden, "", t))
	fn := types.NewFunc(token.NoPos, u.hidden, fmt.Sprint("literal ", literal.Pos()), types.NewSignatureType(nil, nil, nil, nil, results, false))
	shadow, fill := u.Types.Shadow(t), extractor{u.Linker, info}.filler(literal, t)
	u.natives[fn] = func(fr *vm.Frame, _ []reflect.Value) []reflect.Value {
		return []reflect.Value{evaluate(fr, fill, shadow)}
	}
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
		if typed.Value == nil && (e.plainCallee(expression) != nil || e.isNew(expression) || e.isConversion(expression)) {
			return all(expression.Args, e.isData)
		}
	}
	_, isVariable := e.objectOf(expression).(*types.Var)
	return typed.Value != nil || typed.IsNil() || isVariable
}

func all(expressions []ast.Expr, accept func(ast.Expr) bool) bool {
	return !slices.ContainsFunc(expressions, func(expression ast.Expr) bool { return !accept(expression) })
}

func (e extractor) hasDataElements(literal *ast.CompositeLit) bool {
	structure, isStruct := gotypes.LiteralType(e.info.TypeOf(literal)).(*types.Struct)
	return all(literal.Elts, func(element ast.Expr) bool {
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

// nameOf returns the last name of `x` or `p.x`, or nil.
func nameOf(expression ast.Expr) *ast.Ident {
	if selector, ok := expression.(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	name, _ := expression.(*ast.Ident)
	return name
}

// objectOf returns the linked function or variable that an expression names, or nil.
func (e extractor) objectOf(expression ast.Expr) types.Object {
	if object := e.info.Uses[nameOf(expression)]; e.isLinked(object) {
		return object
	}
	return nil
}

func (e extractor) plainCallee(call *ast.CallExpr) *types.Func {
	fn, ok := e.objectOf(call.Fun).(*types.Func)
	if !ok || call.Ellipsis.IsValid() || fn.Signature().Results().Len() != 1 {
		return nil
	}
	return fn
}

// isNew recognises new(value).
func (e extractor) isNew(call *ast.CallExpr) bool {
	return e.info.Uses[nameOf(call.Fun)] == types.Universe.Lookup("new") && e.info.Types[call.Args[0]].IsValue()
}

// isConversion recognises the conversions that an assignment could make too.
func (e extractor) isConversion(call *ast.CallExpr) bool {
	return e.info.Types[call.Fun].IsType() && types.AssignableTo(e.info.TypeOf(call.Args[0]), e.info.TypeOf(call))
}
