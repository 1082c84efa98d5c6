package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/respell"
)

// wholeOf is all of a unit's source, as one of its two parses.
func wholeOf(unit *cell.Unit, parsed ast.Node) respell.Span {
	syntax, statements := unit.Syntax()
	return respell.Span{Start: syntax.Start, End: statements.Rbrace - 1, Info: unit.Info, Syntax: parsed}
}

// variablesOf returns the session's variables that a statement of a unit declares.
func variablesOf(unit *cell.Unit, statement ast.Stmt) (variables []*types.Var) {
	for _, name := range respell.DeclaredBy(statement) {
		ident, _ := name.(*ast.Ident)
		if variable, ok := unit.Info.Defs[ident].(*types.Var); ok && slices.Contains(unit.Variables, variable) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// findLocals finds the variables that only their own cell's statements mention, which can stay as they are written.
func (w *writer) findLocals() {
	shared := map[any]bool{}
	for variable := range w.Predeclared {
		shared[w.Identity(variable)] = true
	}
	for _, c := range w.Cells {
		for _, step := range c.Steps {
			for _, variable := range append(slices.Clip(step.Variables), step.Result) {
				shared[w.Identity(variable)] = true
			}
			if step.Unit != nil {
				w.findShared(step.Unit, len(c.Steps) > 1, shared)
			}
		}
	}
	for _, unit := range w.units() {
		_, statements := unit.Syntax()
		for _, statement := range statements.List {
			variables := variablesOf(unit, statement)
			if !slices.ContainsFunc(variables, func(variable *types.Var) bool { return shared[w.Identity(variable)] }) && !w.assignsToShared(unit, statement) {
				for _, variable := range variables {
					w.local[w.Identity(variable)] = true
					w.Rename(variable, variable.Name())
				}
			}
		}
	}
}

func (w *writer) findShared(unit *cell.Unit, hasCompany bool, shared map[any]bool) {
	syntax, _ := unit.Syntax()
	for _, mention := range w.Mentions(wholeOf(unit, syntax.Statements)) {
		variable, ok := mention.Object.(*types.Var)
		if !ok || w.Linker.AddressOf(variable) == nil {
			continue
		}
		isInDeclaration := slices.ContainsFunc(syntax.Declarations.Decls, func(decl ast.Decl) bool {
			return decl.Pos() <= mention.Position && mention.Position < decl.End()
		})
		namesakes := slices.DeleteFunc(slices.Clone(unit.Variables), func(other *types.Var) bool { return other.Name() != variable.Name() })
		if isInDeclaration || hasCompany || len(namesakes) > 1 || !slices.Contains(namesakes, variable) {
			shared[w.Identity(variable)] = true
		}
	}
}

// assignsToShared recognises `a, b := …` where the cell has declared a, but at the top level.
func (w *writer) assignsToShared(unit *cell.Unit, statement ast.Stmt) bool {
	return slices.ContainsFunc(respell.DeclaredBy(statement), func(name ast.Expr) bool {
		ident, _ := name.(*ast.Ident)
		return unit.Info.Uses[ident] != nil && !w.local[w.Identity(unit.Info.Uses[ident])]
	})
}

// statements returns a unit's statements. Those in company of others get a function to themselves if they may need one.
func (w *writer) statements(unit *cell.Unit, hasCompany bool) string {
	syntax, block := unit.Syntax()
	span := wholeOf(unit, block)
	var edits []respell.Edit
	for _, decl := range syntax.Declarations.Decls {
		start, end := w.extent(decl, span)
		edits = append(edits, respell.Edit{Start: start, End: end})
	}
	isUsed := respell.IsUsed(span)
	for _, statement := range block.List {
		edits = append(edits, w.assignments(unit, statement, isUsed)...)
	}
	opening := w.opening(unit)
	if last, isError, isPrint := unit.Shown(); last != nil && !isPrint {
		if contains[*ast.DeferStmt](block) {
			opening += "defer " + w.Member(supportPath, "Postpone") + "()()\n"
		}
		show := map[bool]string{false: "Display", true: "Check"}[isError]
		edits = append(edits, respell.Insert(last.Pos(), w.Member(supportPath, show)+"("), respell.Insert(last.End(), ")"))
	}
	text := opening + strings.TrimSpace(w.Source(span, edits...))
	if hasCompany && (contains[*ast.DeferStmt](block) || contains[*ast.ReturnStmt](block) || contains[*ast.LabeledStmt](block)) {
		return "func() {\n" + text + "\n}()"
	}
	return text
}

// contains reports whether a block has a statement of some kind, outside its function literals.
func contains[Statement ast.Node](block *ast.BlockStmt) (found bool) {
	ast.Inspect(block, func(node ast.Node) bool {
		switch node.(type) {
		case Statement:
			found = true
		case *ast.FuncLit:
			return false
		}
		return !found
	})
	return found
}

// assignments turns the declaration of variables that are at the top level into an assignment.
func (w *writer) assignments(unit *cell.Unit, statement ast.Stmt, isUsed func(types.Object) bool) (edits []respell.Edit) {
	variables := variablesOf(unit, statement)
	if len(variables) == 0 {
		return nil
	}
	if w.local[w.Identity(variables[0])] {
		for _, variable := range slices.DeleteFunc(variables, func(variable *types.Var) bool { return isUsed(variable) }) {
			edits = append(edits, respell.Insert(statement.End(), "; _ = "+variable.Name()))
		}
		return edits
	}
	if short, ok := statement.(*ast.AssignStmt); ok {
		return []respell.Edit{{Start: short.TokPos, End: short.TokPos + 1}}
	}
	group := statement.(*ast.DeclStmt).Decl.(*ast.GenDecl)
	edits = append(edits, respell.Edit{Start: group.Pos(), End: max(group.Pos()+token.Pos(len("var")), group.Lparen+1)})
	if group.Rparen.IsValid() {
		edits = append(edits, respell.Edit{Start: group.Rparen, End: group.Rparen + 1})
	}
	for _, spec := range group.Specs {
		edits = append(edits, w.specAssignment(unit, spec.(*ast.ValueSpec))...)
	}
	return edits
}

func (w *writer) specAssignment(unit *cell.Unit, spec *ast.ValueSpec) []respell.Edit {
	switch {
	case spec.Type == nil:
		return nil
	case len(spec.Values) > 0 && slices.ContainsFunc(spec.Names, func(name *ast.Ident) bool { return name.Name != "_" }):
		return []respell.Edit{{Start: spec.Type.Pos(), End: spec.Type.End()}}
	case len(spec.Values) > 0:
		return []respell.Edit{respell.Insert(spec.Pos(), "var ")}
	}
	var resets []string
	for _, name := range spec.Names {
		if variable := unit.Info.Defs[name].(*types.Var); name.Name != "_" && w.isDeclaredBefore(variable) {
			resets = append(resets, fmt.Sprintf("%s = *new(%s)", w.Name(variable), w.Type(variable.Type())))
		}
	}
	return []respell.Edit{{Start: spec.Pos(), End: spec.End(), Text: strings.Join(resets, "; ")}}
}

// isDeclaredBefore reports whether a declaration gives a variable that may have a value already.
func (w *writer) isDeclaredBefore(variable *types.Var) bool {
	isSame := func(other *types.Var) bool { return other != nil && w.Identity(other) == w.Identity(variable) }
	for predeclared := range w.Predeclared {
		if isSame(predeclared) {
			return true
		}
	}
	for _, c := range w.Cells {
		for _, step := range c.Steps {
			if isSame(step.Result) {
				return true
			} else if step.Unit != nil && slices.ContainsFunc(step.Unit.Variables, isSame) {
				return step.Unit.Variables[slices.IndexFunc(step.Unit.Variables, isSame)] != variable
			}
		}
	}
	return false
}
