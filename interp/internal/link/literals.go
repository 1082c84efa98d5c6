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

// From these lengths of source a literal is worth building directly: one of plain data, and one with formulas.
const largeLiteral, hugeLiteral = 400, 2000

// extractLiterals replaces each large literal under root with a call of a
// function that builds it. Pasted tables would otherwise cost several SSA
// instructions and lines of lowered code for each value.
func (u *unit) extractLiterals(root ast.Node, info *types.Info) ast.Node {
	return astutil.Apply(root, func(cursor *astutil.Cursor) bool {
		switch node := cursor.Node().(type) {
		case *ast.UnaryExpr:
			node.X = ast.Unparen(node.X)
		case *ast.CallExpr:
			gatherArguments(node, info)
		}
		literal, _ := cursor.Node().(ast.Expr)
		if !isLiteral(literal) || literal.End()-literal.Pos() < largeLiteral || takesAddress(cursor.Parent(), info.TypeOf(literal)) {
			return true
		}
		e := extractor{Linker: u.Linker, info: info, mentions: new(Literal)}
		if !e.isData(literal) {
			e.formulas = &formulas{uses: map[ast.Expr]formulaUse{}, shapes: map[string]int{}}
			if literal.End()-literal.Pos() < hugeLiteral || !e.isElement(literal) {
				return true
			}
		}
		cursor.Replace(u.callOfBuilder(literal, e))
		return false
	}, nil)
}

// manyArguments is the number from which variadic arguments are treated as a literal.
const manyArguments = 50

// gatherArguments turns a long f(a, b, …) into f([]T{a, b, …}...).
func gatherArguments(call *ast.CallExpr, info *types.Info) {
	if len(call.Args) < manyArguments {
		return
	}
	signature, ok := info.TypeOf(call.Fun).Underlying().(*types.Signature)
	if !ok || !signature.Variadic() || len(call.Args)-signature.Params().Len() < manyArguments {
		return
	}
	fixed := signature.Params().Len() - 1
	literal := &ast.CompositeLit{Lbrace: call.Args[fixed].Pos(), Elts: call.Args[fixed:], Rbrace: call.Rparen}
	info.Types[literal] = types.TypeAndValue{Type: signature.Params().At(fixed).Type()}
	call.Args, call.Ellipsis = append(call.Args[:fixed:fixed], literal), call.Rparen
}

// isLiteral recognises T{…} and &T{…}.
func isLiteral(expression ast.Expr) bool {
	_, ok := withoutAddress(expression).(*ast.CompositeLit)
	return ok
}

func withoutAddress(expression ast.Expr) ast.Expr {
	if unary, ok := expression.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		return unary.X
	}
	return expression
}

// takesAddress reports whether a literal of type t under parent may have to be addressable.
func takesAddress(parent ast.Node, t types.Type) bool {
	switch parent.(type) {
	case *ast.UnaryExpr:
		return true
	case *ast.ParenExpr, *ast.IndexExpr, *ast.SelectorExpr:
		switch t.Underlying().(type) {
		case *types.Struct, *types.Array:
			return true
		}
	}
	return false
}

func (u *unit) callOfBuilder(literal ast.Expr, e extractor) ast.Expr {
	t, position := e.info.TypeOf(literal), literal.Pos()
	shadow, fill := u.Types.Shadow(t), e.filler(literal, t)
	var functions []ast.Expr
	var parameters []*types.Var
	if e.formulas != nil {
		for _, model := range e.formulas.models {
			function := e.functionOf(model)
			functions, parameters = append(functions, function), append(parameters, e.parameter(e.info.TypeOf(function)))
		}
	}
	fn := types.NewFunc(token.NoPos, u.hidden, fmt.Sprint("literal ", position), e.returning(t, parameters))
	u.literals[fn] = e.mentions
	u.natives[fn] = func(fr *vm.Frame, arguments []reflect.Value) []reflect.Value {
		return []reflect.Value{evaluate(builder{fr, arguments}, fill, shadow)}
	}
	return gotypes.Call(e.info, fn, position, functions...)
}

func (e extractor) parameter(t types.Type) *types.Var {
	return types.NewParam(token.NoPos, e.hidden, "value", t)
}

func (e extractor) returning(result types.Type, parameters []*types.Var) *types.Signature {
	results := types.NewTuple(types.NewParam(token.NoPos, e.hidden, "", result))
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(parameters...), results, false)
}

// extractor recognises and builds plain data: constants, variables that outlive
// calls, literals of those, and calls of ordinary functions such as time.Date.
type extractor struct {
	*Linker
	info *types.Info
	// formulas is nil for a literal that is all plain data.
	formulas *formulas
	mentions *Literal
}

// isElement is isData, but takes what it can of the rest as formulas.
func (e extractor) isElement(expression ast.Expr) bool {
	if literal, ok := withoutAddress(expression).(*ast.CompositeLit); ok {
		return e.hasElements(literal, e.isElement)
	}
	return e.isData(expression) || e.addFormula(expression)
}

func (e extractor) isData(expression ast.Expr) bool {
	typed := e.info.Types[expression]
	if typed.Type == nil {
		return false
	}
	switch expression := expression.(type) {
	case *ast.CompositeLit:
		return e.hasElements(expression, e.isData)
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

func (e extractor) hasElements(literal *ast.CompositeLit, accept func(ast.Expr) bool) bool {
	structure, isStruct := gotypes.LiteralType(e.info.TypeOf(literal)).(*types.Struct)
	return all(literal.Elts, func(element ast.Expr) bool {
		pair, isPair := element.(*ast.KeyValueExpr)
		switch {
		case !isPair:
			return accept(element)
		case isStruct:
			return fieldIndex(structure, pair.Key) >= 0 && accept(pair.Value)
		}
		return accept(pair.Key) && accept(pair.Value)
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
