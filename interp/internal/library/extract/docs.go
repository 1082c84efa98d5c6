package extract

import (
	"cmp"
	"go/ast"
	"go/token"

	"gospark/interp/internal/gotypes"
)

// docs returns a package's doc comments by key, with its own under "".
func (g *generator) docs(path string) (map[string]string, error) {
	files, err := g.parse(path)
	docs := map[string]string{}
	add := func(owner string, name *ast.Ident, comments ...*ast.CommentGroup) {
		if text := cmp.Or(comments...).Text(); text != "" && (token.IsExported(name.Name) || path == "builtin") {
			docs[owner+name.Name] = text
		}
	}
	for _, file := range files {
		docs[""] = cmp.Or(docs[""], file.Doc.Text())
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if receiver := gotypes.ReceiverName(decl); receiver != nil {
					add(receiver.Name+".", decl.Name, decl.Doc)
				} else {
					add("", decl.Name, decl.Doc)
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					documentSpec(spec, decl.Doc, add)
				}
			}
		}
	}
	return docs, err
}

func documentSpec(spec ast.Spec, group *ast.CommentGroup, add func(owner string, name *ast.Ident, comments ...*ast.CommentGroup)) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			add("", name, spec.Doc, spec.Comment, group)
		}
	case *ast.TypeSpec:
		add("", spec.Name, spec.Doc, group, spec.Comment)
		members := new(ast.FieldList)
		switch t := spec.Type.(type) {
		case *ast.StructType:
			members = t.Fields
		case *ast.InterfaceType:
			members = t.Methods
		}
		for _, member := range members.List {
			for _, name := range member.Names {
				add(spec.Name.Name+".", name, member.Doc, member.Comment)
			}
		}
	}
}
