package assist

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"gospark/interp"
)

// Inspect gives the signature and doc comment of the name at the offset, or
// else of the call that the offset is in. It is empty if there is neither.
func (a Assistant) Inspect(source string, offset int) string {
	rest := source[offset:]
	source = source[:len(source)-len(strings.TrimLeftFunc(rest, isWordRune))]
	c := scanToCursor(source)
	if c.inComment {
		return ""
	}
	if object := a.objectAtEnd(c); object != nil {
		return a.describe(object)
	}
	for _, open := range slices.Backward(c.open) {
		if open.closer != ")" {
			continue
		}
		if object := a.objectAtEnd(scanToCursor(withoutTypeArguments(source[:open.offset]))); object != nil {
			return a.describe(object)
		}
	}
	return ""
}

func withoutTypeArguments(source string) string {
	if inner, found := strings.CutSuffix(source, "]"); found {
		if open := scanToCursor(inner).open; len(open) > 0 {
			return source[:open[len(open)-1].offset]
		}
	}
	return source
}

func (a Assistant) objectAtEnd(c *cursor) types.Object {
	start := wordStart(c.source)
	if c.quote >= 0 || start == len(c.source) {
		return nil
	}
	checked, path := c.check(a.Interpreter, "", start)
	if len(path) == 0 {
		return nil
	}
	name, ok := path[0].(*ast.Ident)
	if !ok {
		return nil
	}
	if object := checked.Info.ObjectOf(name); object != nil {
		return object
	}
	if _, selected := parent(path).(*ast.SelectorExpr); !selected {
		if pkg, err := a.Interpreter.Import(name.Name); err == nil {
			return types.NewPkgName(0, nil, name.Name, pkg)
		}
	}
	return nil
}

func (a Assistant) describe(object types.Object) string {
	sections := []string{declaration(object), strings.TrimSpace(a.Interpreter.Doc(object))}
	var inside []types.Object
	switch object := object.(type) {
	case *types.PkgName:
		inside = exported(object.Imported())
	case *types.TypeName:
		inside = members(object.Type())
	case *types.Var:
		if columns := a.Columns(object.Name()); columns != nil && !object.IsField() {
			sections = append(sections, wrap("Columns:", columns))
		} else {
			inside = members(object.Type())
		}
	}
	if matches := Matching(matchesOf(inside), ""); len(matches) > 0 {
		names := make([]string, len(matches))
		for i, match := range matches {
			names[i] = match.Text
		}
		sections = append(sections, wrap("Members:", names))
	}
	return strings.Join(slices.DeleteFunc(sections, func(text string) bool { return text == "" }), "\n\n")
}

func declaration(object types.Object) string {
	text := types.ObjectString(object, interp.Qualifier)
	if _, isType := object.(*types.TypeName); isType && !fromCell(object.Pkg()) {
		// A library's struct is mostly fields that a cell cannot use.
		if head, _, isStruct := strings.Cut(text, " struct{"); isStruct {
			return head + " struct"
		}
	}
	if constant, ok := object.(*types.Const); ok {
		text += " = " + constant.Val().String()
	}
	return text
}

func wrap(label string, names []string) string {
	const width = 80
	lines := []string{label}
	for i, name := range names {
		if i < len(names)-1 {
			name += ","
		}
		if len(lines[len(lines)-1])+len(name) >= width {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + name
	}
	return strings.Join(lines, "\n")
}

// IsBool reports whether a Go expression type-checks as a bool.
func (a Assistant) IsBool(expression string) bool {
	checked, path := scanToCursor(expression).check(a.Interpreter, "", 0)
	for _, node := range path {
		if expr, ok := node.(ast.Expr); ok && checked.Info.TypeOf(expr) != nil {
			if basic, ok := checked.Info.TypeOf(expr).Underlying().(*types.Basic); ok && basic.Info()&types.IsBoolean != 0 {
				return true
			}
		}
	}
	return false
}
