package assist

import (
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gospark/interp"
)

// completeString offers import paths in an import, column names in a DataFrame
// call, and file paths anywhere else.
func (a Assistant) completeString(c *cursor) Completion {
	start := c.quote + 1
	text := c.source[start:]
	if c.inImport {
		return Completion{Matches: Matching(named(interp.Packages(), "module"), text), Start: start}
	}
	if !takesColumns(c.check(a.Interpreter, c.source[c.quote:start], c.quote)) {
		return CompletePath(c.source, start)
	}
	columns := a.columnsOf(c.names[c.statement:])
	if columns == nil {
		// The chain may begin at a variable of this cell, which has no value yet.
		columns = a.columnsOf(c.names)
	}
	candidates := named(append(columns, c.aliases...), "column")
	if matches := Matching(candidates, text); len(matches) > 0 {
		return Completion{Matches: matches, Start: start}
	}
	return CompleteWord(c.source, candidates) // within SQL text
}

// CompleteWord completes the word that source ends with.
func CompleteWord(source string, candidates []Match) Completion {
	start := wordStart(source)
	return Completion{Matches: Matching(candidates, source[start:]), Start: start}
}

func (a Assistant) columnsOf(variables []string) []string {
	var columns []string
	for _, variable := range slices.Compact(slices.Sorted(slices.Values(variables))) {
		columns = append(columns, a.Columns(variable)...)
	}
	return columns
}

func named(names []string, kind string) []Match {
	matches := make([]Match, len(names))
	for i, name := range names {
		matches[i] = Match{name, kind}
	}
	return matches
}

// takesColumns reports whether the innermost call is a method of a DataFrame or
// a window, or a function that makes a Column.
func takesColumns(checked interp.Checked, path []ast.Node) bool {
	for _, node := range path {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
			return slices.ContainsFunc(members(checked.Info.TypeOf(selector.X)), func(member types.Object) bool {
				return member.Name() == "Agg" || member.Name() == "RowsBetween"
			})
		}
		signature, ok := checked.Info.TypeOf(call.Fun).(*types.Signature)
		return ok && signature.Results().Len() == 1 && types.TypeString(signature.Results().At(0).Type(), interp.Qualifier) == "Column"
	}
	return false
}

// CompletePath completes the file path that source holds from start on.
func CompletePath(source string, start int) Completion {
	folder, prefix := filepath.Split(source[start:])
	entries, _ := os.ReadDir(folder + ".") // an unreadable folder offers nothing
	var matches []Match
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if entry.IsDir() || entry.Type() == os.ModeSymlink && isFolder(folder+name) {
			name += "/"
		}
		matches = append(matches, Match{name, "path"})
	}
	return Completion{Matches: matches, Start: start + len(folder)}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
