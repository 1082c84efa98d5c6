package interp

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library"
	"gospark/interp/internal/reify"
)

// Checked is as much as can be known about a cell that may be unfinished.
type Checked struct {
	Fset *token.FileSet
	// Files holds the cell's declarations, and then one function with its
	// statements. Both span the whole cell.
	Files   []*ast.File
	Info    *types.Info
	Package *types.Package
	start   token.Pos
}

// inspectedFiles is how many results of Check keep their positions.
const inspectedFiles = 8

// Check parses and type-checks source against the session, and changes nothing.
func (in *Interpreter) Check(source string) Checked {
	checked := Checked{Fset: in.files, Info: gotypes.NewInfo(), Package: types.NewPackage(reify.MainPath, "main")}
	_ = in.locked(func() error { // What fails to check has less to offer.
		syntax, _ := cell.Parse(in.files, "", source)
		in.remember(syntax, source)
		checked.Files, checked.start = []*ast.File{syntax.Declarations, syntax.Statements}, syntax.Start
		unit := in.session.Inspect(syntax)
		checked.Info, checked.Package = unit.Info, unit.Package
		return nil
	})
	return checked
}

func (in *Interpreter) remember(syntax *cell.Syntax, text string) {
	in.sources[syntax.File] = source{Cell{Source: text}, syntax.Start}
	if in.inspected = append(in.inspected, syntax.File); len(in.inspected) > inspectedFiles {
		delete(in.sources, in.inspected[0])
		in.files.RemoveFile(in.inspected[0])
		in.inspected = in.inspected[1:]
	}
}

// Pos returns the position of a byte of the source.
func (c Checked) Pos(offset int) token.Pos { return c.start + token.Pos(offset) }

// Visible returns what each name in scope at a position means, innermost first.
func (c Checked) Visible(position token.Pos) (objects []types.Object) {
	innermost := c.Package.Scope()
	for node, scope := range c.Info.Scopes {
		if _, isFile := node.(*ast.File); isFile || position < scope.Pos() || position > scope.End() {
			continue
		}
		if innermost == c.Package.Scope() || scope.End()-scope.Pos() < innermost.End()-innermost.Pos() || scope.Parent() == innermost {
			innermost = scope
		}
	}
	seen := map[string]bool{}
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			object := scope.Lookup(name)
			if !seen[name] && (scope == c.Package.Scope() || object.Pos() < position) {
				seen[name], objects = true, append(objects, object)
			}
		}
	}
	return objects
}

// Import returns a package by its path, or by the name under which it imports itself.
func (in *Interpreter) Import(nameOrPath string) (pkg *types.Package, err error) {
	err = in.locked(func() error {
		pkg, err = in.library.Import(cmp.Or(library.PathOf(nameOrPath), nameOrPath))
		return err
	})
	return pkg, err
}

// Doc returns the doc comment of something that a cell or a package declares, or "".
func (in *Interpreter) Doc(object types.Object) string {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if _, isImport := object.(*types.PkgName); isImport || object.Pkg() == nil || object.Pkg().Path() != reify.MainPath {
		return library.Doc(object)
	}
	c, offset, _ := in.offsetOf(object.Pos())
	lines := strings.Split(c.Source[:offset], "\n")
	comments := new(ast.CommentGroup)
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "//") || strings.HasPrefix(line, "// %%") {
			break
		}
		comments.List = slices.Insert(comments.List, 0, &ast.Comment{Text: line})
	}
	return comments.Text()
}
