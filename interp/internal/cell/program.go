package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/gotypes"
)

// Program is a checked file of package main, which shares nothing with the session.
type Program struct {
	File     *ast.File
	Package  *types.Package
	Info     *types.Info
	Problems []Problem
}

// CheckProgram checks the text of file as the compiler would.
func (s *Session) CheckProgram(file *token.File, source string) *Program {
	file.SetLinesForContent([]byte(source))
	p := &Program{Package: newMainPackage(), Info: gotypes.NewInfo()}
	if p.File, p.Problems = parseAt(file, source); len(p.Problems) > 0 {
		p.Problems = p.Problems[:1]
		return p
	}
	report := func(position token.Pos, message string) { p.Problems = append(p.Problems, Problem{position, message}) }
	if p.File.Name.Name != "main" {
		report(p.File.Name.Pos(), "package "+p.File.Name.Name+" is not a main package")
		return p
	}
	config := &types.Config{Importer: s.library, Error: func(err error) {
		if problem := err.(types.Error); !isContinuation(problem) { //nolint:errorlint // go/types passes it unwrapped.
			report(problem.Pos, problem.Msg)
		}
	}}
	_ = types.NewChecker(config, s.files, p.Package, p.Info).Files([]*ast.File{p.File}) // Problems has the errors.
	if _, ok := p.Package.Scope().Lookup("main").(*types.Func); !ok {
		report(p.File.Name.Pos(), "function main is undeclared in the main package")
	}
	for _, decl := range p.File.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok && function.Body == nil {
			report(function.Name.Pos(), "missing function body")
		}
	}
	p.Problems = append(p.Problems, embedDirectives(p.File)...)
	return p
}

// embedDirectives refuses go:embed, which would otherwise leave its variable empty.
func embedDirectives(file *ast.File) (problems []Problem) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:embed ") {
				problems = append(problems, Problem{comment.Pos(), "go:embed is not supported: read the file with os.ReadFile"})
			}
		}
	}
	return problems
}

// IsClosed reports whether only the program's own goroutines can wake each
// other: it uses nothing that sets timers, takes signals or starts goroutines.
func (p *Program) IsClosed() bool {
	open := []string{"context", "database", "net", "os/exec", "os/signal", "runtime", "testing", "gospark", "github.com"}
	timers := []string{"After", "AfterFunc", "NewTicker", "NewTimer", "Tick"}
	for _, object := range p.Info.Uses {
		if _, isFunc := object.(*types.Func); !isFunc || object.Pkg() == nil {
			continue
		}
		path := object.Pkg().Path()
		if path == "time" && slices.Contains(timers, gotypes.Key(object)) ||
			slices.ContainsFunc(open, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") }) {
			return false
		}
	}
	return true
}
