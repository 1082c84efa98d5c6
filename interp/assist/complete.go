// Package assist helps with unfinished Go: completion, inspection, and whether
// a cell is complete. It runs none of the user's code, and may import interp.
package assist

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"gospark/interp"
)

// Assistant answers questions about source in an interpreter's scope.
type Assistant struct {
	Interpreter *interp.Interpreter
	// Columns gives the column names of a variable that holds a DataFrame.
	Columns func(variable string) []string
}

// Match is a completion, with what a menu may show beside it.
type Match struct {
	Text string
	// Kind is in Jupyter's words: function, variable, field, class, module, ….
	Kind string
}

// Completion offers Matches in place of the source from Start to the cursor.
type Completion struct {
	Matches []Match
	Start   int
}

// Complete offers what can follow source, which ends at the cursor.
func (a Assistant) Complete(source string) Completion {
	c := scanToCursor(source)
	switch {
	case c.inComment:
		return Completion{Start: len(source)}
	case c.quote >= 0:
		return a.completeString(c)
	}
	start := wordStart(source)
	word := source[start:]
	if startsWithDigit(word) {
		return Completion{Start: len(source)}
	}
	// The suffix makes an identifier of an empty word or a keyword.
	checked, path := c.check(a.Interpreter, "_", start)
	var candidates []Match
	if strings.HasSuffix(strings.TrimSpace(source[:start]), ".") {
		candidates = matchesOf(a.selectable(checked, path))
	} else {
		candidates = slices.Concat(matchesOf(literalKeys(checked, path)), matchesOf(checked.Visible(checked.Pos(start))), keywordsAndPackages())
	}
	candidates = slices.DeleteFunc(candidates, func(m Match) bool { return m.Text == word+"_" || m.Text == "_" })
	return Completion{Matches: Matching(candidates, word), Start: start}
}

// Matching sorts the candidates that begin with prefix, the first of each name.
// If none does, it ignores case, since Spark's names begin in lower case.
func Matching(candidates []Match, prefix string) []Match {
	var exact, folded []Match
	for _, m := range candidates {
		if strings.HasPrefix(m.Text, prefix) {
			exact = append(exact, m)
		} else if len(m.Text) >= len(prefix) && strings.EqualFold(m.Text[:len(prefix)], prefix) {
			folded = append(folded, m)
		}
	}
	if exact == nil {
		exact = folded
	}
	slices.SortStableFunc(exact, func(a, b Match) int { return cmp.Compare(a.Text, b.Text) })
	return slices.CompactFunc(exact, func(a, b Match) bool { return a.Text == b.Text })
}

func keywordsAndPackages() []Match {
	var matches []Match
	for tok := token.BREAK; tok <= token.VAR; tok++ {
		matches = append(matches, Match{tok.String(), "keyword"})
	}
	for _, importPath := range interp.Packages() {
		matches = append(matches, Match{path.Base(strings.TrimSuffix(importPath, "/v2")), "module"})
	}
	return matches
}

// selectable lists what may follow the dot of the innermost selector.
func (a Assistant) selectable(checked interp.Checked, path []ast.Node) []types.Object {
	selector, ok := parent(path).(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if name, ok := selector.X.(*ast.Ident); ok {
		if imported, ok := checked.Info.Uses[name].(*types.PkgName); ok {
			return exported(imported.Imported())
		}
	}
	return members(checked.Info.TypeOf(selector.X))
}

func parent(path []ast.Node) ast.Node {
	if len(path) < 2 {
		return nil
	}
	return path[1]
}

func exported(pkg *types.Package) []types.Object {
	var objects []types.Object
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) {
			objects = append(objects, pkg.Scope().Lookup(name))
		}
	}
	return objects
}

// literalKeys lists a struct's fields when the cursor is at an element of its literal.
func literalKeys(checked interp.Checked, path []ast.Node) []types.Object {
	literal, ok := parent(path).(*ast.CompositeLit)
	if !ok {
		return nil
	}
	return slices.DeleteFunc(members(checked.Info.TypeOf(literal)), func(member types.Object) bool {
		_, isField := member.(*types.Var)
		return !isField
	})
}

// members lists the fields and methods of a type that a cell may use, promoted
// and generic ones included, shallowest first.
func members(t types.Type) []types.Object {
	var objects []types.Object
	seen := map[*types.Named]bool{}
	for queue := []types.Type{t}; len(queue) > 0 && t != nil; queue = queue[1:] {
		t := types.Unalias(queue[0])
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		if named, ok := t.(*types.Named); ok {
			if seen[named.Origin()] {
				continue
			}
			seen[named.Origin()] = true
			for method := range named.Methods() {
				objects = append(objects, method)
			}
		}
		switch t := t.Underlying().(type) {
		case *types.Interface:
			for method := range t.Methods() {
				objects = append(objects, method)
			}
		case *types.Struct:
			for field := range t.Fields() {
				objects = append(objects, field)
				if field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	return slices.DeleteFunc(objects, func(o types.Object) bool { return !o.Exported() && !fromCell(o.Pkg()) })
}

func fromCell(pkg *types.Package) bool { return pkg != nil && pkg.Name() == "main" }

func matchesOf(objects []types.Object) []Match {
	matches := make([]Match, len(objects))
	for i, object := range objects {
		matches[i] = Match{object.Name(), kindOf(object)}
	}
	return matches
}

func kindOf(object types.Object) string {
	switch object := object.(type) {
	case *types.Func, *types.Builtin:
		return "function"
	case *types.TypeName:
		return "class"
	case *types.PkgName:
		return "module"
	case *types.Const, *types.Nil:
		return "constant"
	case *types.Var:
		if object.IsField() {
			return "field"
		}
	}
	return "variable"
}
