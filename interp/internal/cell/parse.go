// Package cell parses and type-checks cells against the names that earlier
// ones declared. It may import gotypes and library.
package cell

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// Problem is a syntax or type error.
type Problem struct {
	Position token.Pos
	Message  string
}

// Syntax is a parsed cell. Its text is parsed twice, as a file of declarations
// and as a function of statements, each time with the other's parts blanked out.
type Syntax struct {
	// File spans the positions of both parses, and Start is that of the cell's first byte.
	File  *token.File
	Start token.Pos

	Declarations, Statements *ast.File
}

const (
	statementsHeader   = "package main;func _(){"
	declarationsHeader = "package main;         "
	statementsFooter   = "\n}"
)

// Parse returns as much of a cell as makes sense, and its syntax errors.
func Parse(files *token.FileSet, name, source string) (*Syntax, []Problem) {
	if rest, ok := strings.CutPrefix(source, "\uFEFF"); ok {
		source = "   " + rest
	}
	whole := statementsHeader + source + statementsFooter
	file := files.AddFile(name, -1, len(whole))
	file.SetLinesForContent([]byte(whole))
	syntax := &Syntax{File: file, Start: file.Pos(len(statementsHeader))}

	tokens := tokenize(source)
	statements, declarations := []byte(source), blanked([]byte(source))
	spans, stray := declarationSpans(tokens, len(source))
	for _, span := range spans {
		copy(declarations[span[0]:], source[span[0]:span[1]])
		blanked(statements[span[0]:span[1]])
	}
	var problems []Problem
	parse := func(text string) *ast.File {
		parsed, found := parseAt(file, text)
		problems = append(problems, slices.DeleteFunc(found, func(problem Problem) bool {
			return problem.Message == "imports must appear before other declarations" // In a cell they need not.
		})...)
		return parsed
	}
	syntax.Declarations = parse(declarationsHeader + string(declarations))
	syntax.Statements = parse(statementsHeader + string(statements) + statementsFooter)
	if stray >= 0 {
		return syntax, []Problem{{syntax.Start + token.Pos(stray), "unexpected " + source[stray:stray+1]}}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return int(a.Position - b.Position) })
	if end := syntax.Start + token.Pos(len(strings.TrimRight(source, " \t\r\n"))); len(problems) > 0 && problems[0].Position >= end {
		problems[0] = Problem{end, "unexpected end of the cell"}
	}
	return syntax, problems[:min(len(problems), 1)] // The later ones mostly follow from the first.
}

// blanked turns all but the line breaks of text into spaces.
func blanked(text []byte) []byte {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
	return text
}

// parseAt parses text so that its positions fall within file.
func parseAt(file *token.File, text string) (*ast.File, []Problem) {
	private := token.NewFileSet()
	if file.Base() > private.Base() {
		private.AddFile("", file.Base()-1, 0)
	}
	parsed, err := parser.ParseFile(private, file.Name(), text, parser.SkipObjectResolution|parser.AllErrors|parser.ParseComments)
	var list scanner.ErrorList
	errors.As(err, &list)
	problems := make([]Problem, len(list))
	for i, problem := range list {
		problems[i] = Problem{file.Pos(problem.Pos.Offset), problem.Msg}
	}
	return parsed, problems
}

// lexeme is a token outside all brackets, or one of the outermost brackets.
type lexeme struct {
	kind   token.Token
	offset int
}

func tokenize(source string) (outermost []lexeme) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, 0)
	for depth := 0; ; {
		position, kind, _ := s.Scan()
		switch kind {
		case token.EOF:
			return outermost
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if depth--; depth < 0 {
				depth, kind = 0, token.ILLEGAL
			}
		case token.ILLEGAL:
			continue // The parser has a better message.
		}
		if depth == 0 {
			outermost = append(outermost, lexeme{kind, file.Offset(position)})
		}
		if kind == token.LPAREN || kind == token.LBRACK || kind == token.LBRACE {
			depth++
		}
	}
}

// declarationSpans finds the imports, types, constants and functions, and the
// first bracket that closes nothing, or -1. Variables count as statements.
func declarationSpans(tokens []lexeme, size int) (spans [][2]int, stray int) {
	stray = -1
	if at := slices.IndexFunc(tokens, func(l lexeme) bool { return l.kind == token.ILLEGAL }); at >= 0 {
		stray = tokens[at].offset
	}
	for len(tokens) > 0 {
		count, end := len(tokens), size
		if last := slices.IndexFunc(tokens, func(l lexeme) bool { return l.kind == token.SEMICOLON }); last >= 0 {
			count, end = last+1, min(tokens[last].offset+1, size)
		}
		if isDeclaration(tokens[:count]) {
			spans = append(spans, [2]int{tokens[0].offset, end})
		}
		tokens = tokens[count:]
	}
	return spans, stray
}

func isDeclaration(tokens []lexeme) bool {
	startsWith := func(kinds ...token.Token) bool {
		return slices.EqualFunc(tokens[:min(len(kinds), len(tokens))], kinds, func(l lexeme, kind token.Token) bool { return l.kind == kind })
	}
	return startsWith(token.IMPORT) || startsWith(token.TYPE) || startsWith(token.CONST) || startsWith(token.FUNC, token.IDENT) ||
		startsWith(token.FUNC, token.LPAREN, token.RPAREN, token.IDENT, token.LPAREN) ||
		startsWith(token.FUNC, token.LPAREN, token.RPAREN, token.IDENT, token.LBRACK, token.RBRACK, token.LPAREN)
}

// IsProgram reports whether source starts with a package clause.
func IsProgram(source string) bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	_, first, _ := s.Scan()
	return first == token.PACKAGE
}

// Imports returns the paths that a cell or a program imports.
func Imports(source string) (paths []string) {
	syntax, _ := Parse(token.NewFileSet(), "", source) // Checking it will report any problem.
	for _, spec := range syntax.Declarations.Imports {
		if path, err := strconv.Unquote(spec.Path.Value); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// body returns the function that holds the statements.
func (s *Syntax) body() *ast.FuncDecl { return s.Statements.Decls[0].(*ast.FuncDecl) }

// mentions returns the names that the cell uses, and whether each comes before a dot.
func (s *Syntax) mentions() map[string]bool {
	names := map[string]bool{}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if qualifier, ok := node.X.(*ast.Ident); ok {
				names[qualifier.Name] = true
			}
			ast.Inspect(node.X, visit)
			return false
		case *ast.Ident:
			if !names[node.Name] {
				names[node.Name] = false
			}
		}
		return true
	}
	ast.Inspect(s.Declarations, visit)
	ast.Inspect(s.Statements, visit)
	return names
}
