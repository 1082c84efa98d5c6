package link

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"gospark/interp/internal/vm"
)

// These keep a builder and its formulas within the parameters that a function may have.
const maxFormulas, maxConstants = 100, 32

// formulas are the elements of a literal that are not plain data, such as
// `price * 3`. Those that differ only in their constants share a function
// literal, which takes the constants and is passed to the literal's builder.
type formulas struct {
	uses   map[ast.Expr]formulaUse
	shapes map[string]int
	// models holds the first element of each shape.
	models []ast.Expr
}

type formulaUse struct {
	index     int
	constants []ast.Expr
}

// addFormula reports whether an element can be a formula, and records it if so.
func (e extractor) addFormula(element ast.Expr) bool {
	shape, constants, ok := e.shapeOf(element)
	if !ok || len(constants) > maxConstants {
		return false
	}
	index, isKnown := e.formulas.shapes[shape]
	if !isKnown {
		index, e.formulas.models = len(e.formulas.models), append(e.formulas.models, element)
	}
	e.formulas.shapes[shape], e.formulas.uses[element] = index, formulaUse{index, constants}
	return index < maxFormulas
}

// shapeOf spells an expression without the constants that could be variables.
// Names need no resolving, since all of a literal's elements have one scope.
func (e extractor) shapeOf(root ast.Expr) (shape string, constants []ast.Expr, ok bool) {
	var text strings.Builder
	var keys []ast.Expr
	ok = true
	ast.Inspect(root, func(node ast.Node) bool {
		expression, _ := node.(ast.Expr)
		switch typed := e.info.Types[expression]; {
		case typed.IsType():
			fmt.Fprintf(&text, "%q %q,", types.ExprString(expression), typed.Type)
			return false
		case typed.Value != nil && (types.Default(typed.Type) != typed.Type || slices.Contains(keys, expression)):
			fmt.Fprintf(&text, "%p %s,", typed.Type, typed.Value.ExactString())
			return false
		case typed.Value != nil:
			fmt.Fprintf(&text, "%p,", typed.Type)
			constants = append(constants, expression)
			return false
		}
		fmt.Fprintf(&text, "%T ", node)
		switch node := node.(type) {
		case *ast.Ident:
			text.WriteString(node.Name)
			ok = ok && node.Name != "recover"
		case *ast.BinaryExpr:
			fmt.Fprint(&text, node.Op)
		case *ast.UnaryExpr:
			fmt.Fprint(&text, node.Op)
		case *ast.CallExpr:
			fmt.Fprint(&text, node.Ellipsis.IsValid())
		case *ast.SliceExpr:
			fmt.Fprint(&text, node.Low == nil, node.High == nil)
		case *ast.KeyValueExpr:
			keys = append(keys, node.Key)
		case *ast.FuncLit:
			fmt.Fprint(&text, node.Pos())
			return false
		}
		ok = ok && len(keys) <= maxConstants
		return ok
	})
	return text.String(), constants, ok
}

// signatureOfFormula returns the type of the function that evaluates an element.
func (e extractor) signatureOfFormula(element ast.Expr) *types.Signature {
	var parameters []*types.Var
	for _, constant := range e.formulas.uses[element].constants {
		parameters = append(parameters, e.parameter(e.info.TypeOf(constant)))
	}
	return e.returning(types.Default(e.info.TypeOf(element)), parameters)
}

// functionOf turns a model into a function literal. Having no position keeps that out of traces.
func (e extractor) functionOf(model ast.Expr) *ast.FuncLit {
	signature, parameters := e.signatureOfFormula(model), new(ast.FieldList)
	astutil.Apply(model, func(cursor *astutil.Cursor) bool {
		expression, _ := cursor.Node().(ast.Expr)
		i := slices.Index(e.formulas.uses[model].constants, expression)
		if i < 0 {
			return true
		}
		parameter := signature.Params().At(i)
		definition, use := ast.NewIdent(parameter.Name()), ast.NewIdent(parameter.Name())
		e.info.Defs[definition], e.info.Uses[use], e.info.Types[use] = parameter, parameter, types.TypeAndValue{Type: parameter.Type()}
		parameters.List = append(parameters.List, &ast.Field{Names: []*ast.Ident{definition}})
		cursor.Replace(use)
		return false
	}, nil)
	function := &ast.FuncLit{
		Type: &ast.FuncType{Func: token.NoPos, Params: parameters, Results: &ast.FieldList{List: []*ast.Field{{}}}},
		Body: &ast.BlockStmt{List: []ast.Stmt{&ast.ReturnStmt{Results: []ast.Expr{model}}}},
	}
	e.info.Types[function], e.info.Types[function.Type] = types.TypeAndValue{Type: signature}, types.TypeAndValue{Type: signature}
	return function
}

func (e extractor) formula(element ast.Expr, use formulaUse) filler {
	fills, shadows := make([]filler, len(use.constants)), make([]reflect.Type, len(use.constants))
	for i, constant := range use.constants {
		fills[i], shadows[i] = e.filler(constant, e.info.TypeOf(constant)), e.Types.Shadow(e.info.TypeOf(constant))
	}
	index := use.index
	return calling(element.Pos(), fills, shadows, func(b builder, arguments []reflect.Value) []reflect.Value {
		return vm.ClosureOf(b.formulas[index].UnsafePointer()).Call(b.Frame, arguments)
	})
}
