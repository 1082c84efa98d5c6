package respell

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
)

// Edit replaces some source. It hides the edits within it.
type Edit struct {
	Start, End token.Pos
	Text       string
}

// Insert returns an edit that replaces nothing.
func Insert(at token.Pos, text string) Edit { return Edit{at, at, text} }

// Span is some source of one cell.
type Span struct {
	Start, End token.Pos
	Info       *types.Info
	// Syntax is what the source was parsed as.
	Syntax ast.Node
}

// SpanOf returns a node's own source.
func SpanOf(node ast.Node, info *types.Info) Span { return Span{node.Pos(), node.End(), info, node} }

func (span Span) has(position token.Pos) bool { return span.Start <= position && position < span.End }

// Source respells a span, with further edits.
func (s *Speller) Source(span Span, edits ...Edit) string {
	edits = append(edits, s.unusedEdits(span)...)
	edits = append(edits, s.nameEdits(span, edits)...)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)))
	})
	var text strings.Builder
	at := span.Start
	for _, edit := range edits {
		if edit.Start >= at {
			text.WriteString(s.Text(at, edit.Start) + edit.Text)
			at = edit.End
		}
	}
	return text.String() + s.Text(at, span.End)
}

// Mention is a name in the source.
type Mention struct {
	Position token.Pos
	types.Object
}

// Mentions returns a span's names in order. It goes by the checker's records,
// since the interpreter rewrites syntax, and leaves out what that adds.
func (s *Speller) Mentions(span Span) (mentions []Mention) {
	for _, record := range []map[*ast.Ident]types.Object{span.Info.Uses, span.Info.Defs} {
		for name, object := range record {
			if object != nil && span.has(name.Pos()) && object.Name() != "_" && s.Text(name.Pos(), name.Pos()+token.Pos(len(object.Name()))) == object.Name() {
				mentions = append(mentions, Mention{name.Pos(), object})
			}
		}
	}
	// An embedded field is first of all a use of its type.
	slices.SortStableFunc(mentions, func(a, b Mention) int { return cmp.Compare(a.Position, b.Position) })
	return slices.CompactFunc(mentions, func(a, b Mention) bool { return a.Position == b.Position })
}

func (s *Speller) nameEdits(span Span, others []Edit) (edits []Edit) {
	isQualified := false
	for _, mention := range s.Mentions(span) {
		if slices.ContainsFunc(others, func(other Edit) bool { return other.Start <= mention.Position && mention.Position < other.End }) {
			continue
		}
		if text := s.spellMention(mention.Object, span, isQualified); text != mention.Name() {
			edits = append(edits, Edit{mention.Position, mention.Position + token.Pos(len(mention.Name())), text})
		}
		_, isQualified = mention.Object.(*types.PkgName)
	}
	return edits
}

func (s *Speller) spellMention(object types.Object, span Span, isQualified bool) string {
	switch object := object.(type) {
	case *types.PkgName:
		return s.importAs(object.Imported().Path(), object.Imported().Name(), object.Name())
	case *types.Label:
		return object.Name()
	case *types.Var:
		if embedded := embeddedName(object); embedded != nil {
			return s.Name(embedded)
		} else if object.IsField() || IsOfCell(object) && s.Linker.AddressOf(object) == nil {
			return object.Name()
		}
	case *types.TypeName, *types.Const:
		if parameter, ok := object.Type().(*types.TypeParam); ok && parameter.Obj() == object ||
			IsOfCell(object) && span.has(object.Pos()) && !gotypes.IsPackageLevel(object) {
			return object.Name()
		}
	}
	switch {
	case IsMethod(object):
		return s.Name(object)
	case isQualified:
		return object.Name()
	}
	return s.Qualified(object)
}

// unusedEdits uses each local variable that is only assigned to, which a cell allows and the compiler does not.
func (s *Speller) unusedEdits(span Span) (edits []Edit) {
	used := usedIn(span)
	use := func(at token.Pos, names ...ast.Expr) {
		for _, name := range names {
			ident, _ := name.(*ast.Ident)
			if variable, ok := span.Info.Defs[ident].(*types.Var); ok && ident.Name != "_" && !used[variable] && s.Linker.AddressOf(variable) == nil {
				edits = append(edits, Insert(at, "; _ = "+ident.Name+";"))
			}
		}
	}
	useInClauses := func(body *ast.BlockStmt, init ast.Stmt) {
		if count := len(edits); len(body.List) > 0 {
			use(body.List[0].(*ast.CaseClause).Colon+1, DeclaredBy(init)...)
		} else if use(body.Rbrace, DeclaredBy(init)...); len(edits) > count {
			edits[count].Text = "default:" + edits[count].Text
		}
	}
	useAfterEach := func(statements []ast.Stmt) {
		for _, statement := range statements {
			use(statement.End(), DeclaredBy(statement)...)
		}
	}
	for node := range ast.Preorder(span.Syntax) {
		switch node := node.(type) {
		case *ast.BlockStmt:
			useAfterEach(node.List)
		case *ast.CaseClause:
			useAfterEach(node.Body)
		case *ast.CommClause:
			use(node.Colon+1, DeclaredBy(node.Comm)...)
			useAfterEach(node.Body)
		case *ast.IfStmt:
			use(node.Body.Lbrace+1, DeclaredBy(node.Init)...)
		case *ast.ForStmt:
			use(node.Body.Lbrace+1, DeclaredBy(node.Init)...)
		case *ast.RangeStmt:
			use(node.Body.Lbrace+1, node.Key, node.Value)
		case *ast.SwitchStmt:
			useInClauses(node.Body, node.Init)
		case *ast.TypeSwitchStmt:
			useInClauses(node.Body, node.Init)
			isUsed := func(clause ast.Stmt) bool { return used[span.Info.Implicits[clause]] }
			if guard, ok := node.Assign.(*ast.AssignStmt); ok && !slices.ContainsFunc(node.Body.List, isUsed) {
				edits = append(edits, Edit{guard.Pos(), guard.TokPos + 2, ""})
			}
		case *ast.LabeledStmt:
			if !used[span.Info.Defs[node.Label]] {
				edits = append(edits, Edit{node.Pos(), node.Colon + 1, ""})
			}
		}
	}
	return edits
}

// IsUsed returns a test of whether a span has a use of an object that the compiler would count.
func IsUsed(span Span) func(types.Object) bool {
	used := usedIn(span)
	return func(object types.Object) bool { return used[object] }
}

func usedIn(span Span) map[types.Object]bool {
	assigned := map[ast.Expr]bool{}
	for node := range ast.Preorder(span.Syntax) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				assigned[ast.Unparen(target)] = node.Tok == token.ASSIGN || node.Tok == token.DEFINE
			}
		case *ast.RangeStmt:
			assigned[node.Key], assigned[node.Value] = true, true
		}
	}
	used := map[types.Object]bool{}
	for name, object := range span.Info.Uses {
		if span.has(name.Pos()) && !assigned[name] {
			used[object] = true
		}
	}
	return used
}

// DeclaredBy returns the names that a statement, which may be nil, may declare as variables.
func DeclaredBy(statement ast.Stmt) (names []ast.Expr) {
	switch statement := statement.(type) {
	case *ast.LabeledStmt:
		return DeclaredBy(statement.Stmt)
	case *ast.AssignStmt:
		if statement.Tok == token.DEFINE {
			return statement.Lhs
		}
	case *ast.DeclStmt:
		for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				for _, name := range values.Names {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
