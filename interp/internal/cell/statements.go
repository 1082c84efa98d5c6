package cell

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
)

// BodyName is the name of the function that holds a cell's statements.
const BodyName = "<cell>"

func (u *Unit) checkStatements() {
	body := u.syntax.body()
	statements := slices.Clone(body.Body.List)
	// Only a call may have no value or several. Any other last expression is checked as `_ = x`.
	last := lastExpression(statements)
	if _, isCall := ast.Unparen(last).(*ast.CallExpr); last != nil && !isCall {
		blank := &ast.Ident{NamePos: last.Pos(), Name: "_"}
		statements[len(statements)-1] = &ast.AssignStmt{Lhs: []ast.Expr{blank}, TokPos: last.Pos(), Tok: token.ASSIGN, Rhs: []ast.Expr{last}}
	}
	u.statements = gotypes.Blank(body)
	u.statements.Body = nestRedeclarations(statements, body.Body.Lbrace, body.Body.Rbrace)
	u.checkStep([]ast.Decl{u.statements}, nil, types.Config{})
	if last != nil {
		u.excuseLastExpression(last)
	}

	for _, statement := range statements {
		for _, variable := range u.variablesOf(statement) {
			switch u.declared[variable.Name()].(type) {
			case *types.Func, *types.TypeName, *types.Const:
				u.report(variable, "%s redeclared in this cell", variable.Name())
			}
			u.declared[variable.Name()], u.Variables = variable, append(u.Variables, variable)
		}
	}
}

// excuseLastExpression drops what go/types says only because it does not know that the value is shown.
func (u *Unit) excuseLastExpression(last ast.Expr) {
	var kept []Problem
	for _, problem := range u.Problems {
		if problem.Position >= last.Pos() && problem.Position <= ast.Unparen(last).Pos() {
			if strings.HasSuffix(problem.Message, " is not used") {
				continue
			}
			problem.Message = strings.Replace(problem.Message, " in assignment to _ identifier", "", 1)
		}
		kept = append(kept, problem)
	}
	u.Problems = kept
}

func lastExpression(statements []ast.Stmt) ast.Expr {
	if len(statements) > 0 {
		if last, ok := statements[len(statements)-1].(*ast.ExprStmt); ok {
			return last.X
		}
	}
	return nil
}

// namesOf returns the names that a statement may declare as variables.
func namesOf(statement ast.Stmt) (names []*ast.Ident) {
	if assignment, ok := statement.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE {
		for _, target := range assignment.Lhs {
			if name, ok := target.(*ast.Ident); ok {
				names = append(names, name)
			}
		}
	}
	for _, spec := range specsOf(statement) {
		names = append(names, spec.Names...)
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

func specsOf(statement ast.Stmt) (specs []*ast.ValueSpec) {
	if declaration, ok := statement.(*ast.DeclStmt); ok {
		if group, ok := declaration.Decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				specs = append(specs, spec.(*ast.ValueSpec))
			}
		}
	}
	return specs
}

func (u *Unit) variablesOf(statement ast.Stmt) (variables []*types.Var) {
	for _, name := range namesOf(statement) {
		if variable, ok := u.Info.Defs[name].(*types.Var); ok {
			variables = append(variables, variable)
		}
	}
	return variables
}

// nestRedeclarations opens a new block wherever Go would reject a name's second declaration.
func nestRedeclarations(statements []ast.Stmt, start, end token.Pos) *ast.BlockStmt {
	declared := map[string]bool{}
	for i, statement := range statements {
		names, repeated := namesOf(statement), 0
		for _, name := range names {
			if declared[name.Name] {
				repeated++
			}
		}
		if _, isShort := statement.(*ast.AssignStmt); repeated > 0 && (!isShort || repeated == len(names)) {
			rest := nestRedeclarations(statements[i:], statement.Pos(), end)
			return &ast.BlockStmt{Lbrace: start, List: append(slices.Clone(statements[:i]), rest), Rbrace: end}
		}
		for _, name := range names {
			declared[name.Name] = true
		}
	}
	return &ast.BlockStmt{Lbrace: start, List: statements, Rbrace: end}
}

// Body is a cell's statements as a function, and the two hooks that it calls.
type Body struct {
	gotypes.Source
	// Reached takes the number of the unit's variables that have now been set.
	Reached *types.Func
	// Show takes the values of the last expression.
	Show *types.Func
	// EndsInError says that the last of those is an error, and IsPrint that the others are of no interest.
	EndsInError, IsPrint bool
}

// Body returns the statements of a unit that has no problems.
func (u *Unit) Body() Body {
	hook := func(name string, parameter types.Type, isVariadic bool) *types.Func {
		parameters := types.NewTuple(types.NewParam(token.NoPos, u.Package, "", parameter))
		return types.NewFunc(token.NoPos, u.Package, name, types.NewSignatureType(nil, nil, nil, parameters, nil, isVariadic))
	}
	body := Body{
		Reached: hook("<reached>", types.Typ[types.Int], false),
		Show:    hook("<show>", types.NewSlice(types.Universe.Lookup("any").Type()), true),
	}
	var statements []ast.Stmt
	reached := 0
	for _, statement := range u.syntax.body().Body.List {
		statements = append(statements, statement)
		if variables := u.variablesOf(statement); len(variables) > 0 {
			u.zeroUninitialized(statement)
			reached += len(variables)
			count := &ast.BasicLit{ValuePos: statement.Pos(), Kind: token.INT}
			u.Info.Types[count] = types.TypeAndValue{Type: types.Typ[types.Int], Value: constant.MakeInt64(int64(reached))}
			statements = append(statements, &ast.ExprStmt{X: gotypes.Call(u.Info, body.Reached, statement.Pos(), count)})
		}
	}
	if last, endsInError, isPrint := u.Shown(); last != nil {
		statements[len(statements)-1] = &ast.ExprStmt{X: gotypes.Call(u.Info, body.Show, last.Pos(), last)}
		body.EndsInError, body.IsPrint = endsInError, isPrint
	}
	u.statements.Body.List = statements
	body.Source = gotypes.Attach(types.NewFunc(u.syntax.Start, u.Package, BodyName, nil), u.statements, u.Info)
	return body
}

// Syntax returns what the unit was checked from, and its statements.
func (u *Unit) Syntax() (*Syntax, *ast.BlockStmt) { return u.syntax, u.syntax.body().Body }

// Shown returns the last expression if it has values, with what Body says of those.
func (u *Unit) Shown() (last ast.Expr, isError, isPrint bool) {
	if last = lastExpression(u.syntax.body().Body.List); last == nil || u.Info.Types[last].IsVoid() {
		return nil, false, false
	}
	return last, endsInError(u.Info.TypeOf(last)), u.isPrint(last)
}

// zeroUninitialized makes `var x T` store a zero, since x may be an earlier variable.
func (u *Unit) zeroUninitialized(statement ast.Stmt) {
	for _, spec := range specsOf(statement) {
		if len(spec.Values) > 0 {
			continue
		}
		for range spec.Names {
			zero := ast.NewIdent("nil") // go/ssa makes this the zero of its recorded type.
			u.Info.Uses[zero], u.Info.Types[zero] = types.Universe.Lookup("nil"), types.TypeAndValue{Type: u.Info.TypeOf(spec.Type)}
			spec.Values = append(spec.Values, zero)
		}
	}
}

func endsInError(t types.Type) bool {
	if tuple, ok := t.(*types.Tuple); ok {
		t = tuple.At(tuple.Len() - 1).Type()
	}
	return types.Identical(t, types.Universe.Lookup("error").Type())
}

// isPrint recognises fmt's printers and Write methods, by their (n int, err error).
func (u *Unit) isPrint(expression ast.Expr) bool {
	call, ok := ast.Unparen(expression).(*ast.CallExpr)
	results, isTuple := u.Info.TypeOf(expression).(*types.Tuple)
	if !ok || !isTuple || results.Len() != 2 || !endsInError(results) || results.At(0).Type() != types.Typ[types.Int] {
		return false
	}
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && strings.HasPrefix(selector.Sel.Name, "Write") {
		return true
	}
	return results.At(0).Name() == "n" && u.Info.TypeOf(call.Fun).Underlying().(*types.Signature).Variadic()
}
