package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"gospark/interp/internal/cell"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/respell"
)

// version is one of the declarations of a function.
type version struct {
	cell.Function
	unit *cell.Unit
	// name is that of its body, if the function has several. since is the progress from which it holds.
	name  string
	since int
}

// hooks are the methods that change how existing values are shown.
var hooks = []string{"String", "GoString", "Error", "Format", "MarshalJSON", "MarshalText"}

func (w *writer) findVersions() {
	count := 0
	for _, unit := range w.units() {
		for _, function := range unit.Functions {
			identity, v := w.Identity(function.Object), &version{Function: function, unit: unit}
			earlier := w.versions[identity]
			if len(earlier) > 0 && w.isRepeated(earlier[len(earlier)-1], v) {
				continue
			} else if len(earlier) > 0 {
				count++
				v.since = count
			}
			w.versions[identity] = append(earlier, v)
			w.checkMethod(v)
		}
	}
	if count > 0 {
		w.progress = w.New("redeclarations")
	}
}

// isRepeated reports whether two declarations have the same text and the same meaning.
func (w *writer) isRepeated(a, b *version) bool {
	spans := [...]respell.Span{respell.SpanOf(a.Decl, a.Info), respell.SpanOf(b.Decl, b.Info)}
	return w.Text(spans[0].Start, spans[0].End) == w.Text(spans[1].Start, spans[1].End) &&
		slices.EqualFunc(w.Mentions(spans[0]), w.Mentions(spans[1]), func(x, y respell.Mention) bool {
			if imported, ok := x.Object.(*types.PkgName); ok {
				other, ok := y.Object.(*types.PkgName)
				return ok && imported.Imported() == other.Imported()
			}
			return x.Pos() >= spans[0].Start && x.Pos() < spans[0].End || w.Identity(x.Object) == w.Identity(y.Object)
		})
}

// checkMethod renames a method that a later one of another signature displaces, and notes one that would act too early.
func (w *writer) checkMethod(v *version) {
	base, _ := gotypes.Receiver(v.Object)
	if base == nil || v.since > 0 {
		return
	}
	isCurrent := func(method *types.Func) bool { return w.Identity(method) == w.Identity(v.Object) }
	if !slices.ContainsFunc(slices.Collect(base.Origin().Methods()), isCurrent) {
		w.Rename(v.Object, w.New("earlier"+v.Object.Name()))
		w.notes = append(w.notes, fmt.Sprintf("%s changes its signature in a later cell; the program does not build if an interface needs the earlier one", gotypes.Key(v.Object)))
	}
	if syntax, _ := v.unit.Syntax(); slices.Contains(hooks, v.Object.Name()) && base.Obj().Pos() < syntax.Start {
		w.notes = append(w.notes, fmt.Sprintf("%s is declared in a later cell than its type; in the program the type has it from the start", gotypes.Key(v.Object)))
	}
}

// opening returns the statements that come before a unit's own.
func (w *writer) opening(unit *cell.Unit) (text string) {
	latest := 0
	for _, function := range unit.Functions {
		if v := w.versionOf(function.Object); v != nil {
			latest = max(latest, v.since)
		}
	}
	if latest > 0 {
		text = fmt.Sprintf("%s = %d\n", w.progress, latest)
	}
	for _, initializer := range unit.Inits {
		text += w.Name(initializer) + "()\n"
	}
	return text
}

// versionOf returns nil for a declaration that only repeats the one before.
func (w *writer) versionOf(fn *types.Func) *version {
	versions := w.versions[w.Identity(fn)]
	if i := slices.IndexFunc(versions, func(v *version) bool { return v.Object == fn }); i >= 0 {
		return versions[i]
	}
	return nil
}

// extent returns where a declaration starts and ends, with its comments.
func (w *writer) extent(decl ast.Node, whole respell.Span) (start, end token.Pos) {
	start, end = decl.Pos(), decl.End()
	lines := strings.SplitAfter(w.Text(whole.Start, start), "\n")
	if last := len(lines) - 1; strings.TrimSpace(lines[last]) == "" {
		start -= token.Pos(len(lines[last]))
		for _, line := range slices.Backward(lines[:last]) {
			if !strings.HasPrefix(strings.TrimSpace(line), "//") {
				break
			}
			start -= token.Pos(len(line))
		}
	}
	rest, _, _ := strings.Cut(w.Text(end, whole.End), "\n")
	if after := strings.TrimLeft(rest, " \t\r;"); after == "" || strings.HasPrefix(after, "//") {
		return start, min(end+token.Pos(len(rest)+1), whole.End)
	} else if strings.HasPrefix(strings.TrimSpace(rest), ";") {
		end += token.Pos(len(rest) - len(after))
	}
	return start, end
}

func (w *writer) declarations(unit *cell.Unit) (text string) {
	syntax, _ := unit.Syntax()
	for _, decl := range syntax.Declarations.Decls {
		span := respell.Span{Info: unit.Info, Syntax: decl}
		span.Start, span.End = w.extent(decl, wholeOf(unit, decl))
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			i := slices.IndexFunc(unit.Functions, func(function cell.Function) bool { return function.Decl.Pos() == decl.Pos() })
			text += w.function(w.versionOf(unit.Functions[i].Object), span, decl) + "\n\n"
		case *ast.GenDecl:
			text += w.group(decl, span) + "\n\n"
		}
	}
	return text
}

// group leaves out the imports, and the types that repeat earlier ones.
func (w *writer) group(decl *ast.GenDecl, span respell.Span) string {
	var dropped []respell.Edit
	for _, spec := range decl.Specs {
		imported, isImport := spec.(*ast.ImportSpec)
		if isImport && imported.Name != nil && imported.Name.Name == "_" {
			path, _ := strconv.Unquote(imported.Path.Value) // It has been checked.
			w.blank = append(w.blank, path)
		}
		if typeSpec, isType := spec.(*ast.TypeSpec); isImport || isType && span.Info.Defs[typeSpec.Name] == nil {
			dropped = append(dropped, respell.Edit{Start: spec.Pos(), End: spec.End()})
		}
	}
	if len(dropped) == len(decl.Specs) {
		return ""
	}
	return w.Source(span, dropped...)
}

func (w *writer) function(v *version, span respell.Span, decl *ast.FuncDecl) string {
	if v == nil {
		return ""
	}
	versions, text := w.versions[w.Identity(v.Object)], ""
	if len(versions) > 1 && v == versions[0] {
		for i, each := range versions {
			each.name = w.New(fmt.Sprint(strings.ToLower(v.Object.Name()[:1])+v.Object.Name()[1:], "Version", i+1))
		}
		text = w.dispatcher(versions)
	} else if len(versions) == 1 && decl.Name.Name != "_" {
		v.name = w.Name(v.Object)
	} else if len(versions) == 1 {
		v.name = "_"
	}
	return text + w.Source(span, respell.Edit{Start: decl.Name.Pos(), End: decl.Name.End(), Text: v.name})
}

// dispatcher declares a function that runs its latest version, for earlier callers too.
func (w *writer) dispatcher(versions []*version) string {
	fn := versions[0].Object
	signature, forward := w.Forwarding(fn.Signature())
	var receiver, selector string
	if declared := fn.Signature().Recv(); declared != nil {
		receiver, selector = fmt.Sprintf("(receiver %s) ", w.Type(declared.Type())), "receiver."
	}
	var own []types.Type
	for parameter := range fn.Signature().TypeParams().TypeParams() {
		own = append(own, parameter)
	}
	text := fmt.Sprintf("// %s is declared again in a later cell.\nfunc %s%[1]s%[3]s%s {\nswitch {\n", w.Name(fn), receiver, w.Speller.Parameters(fn.Signature().TypeParams()), signature)
	for _, v := range slices.Backward(versions[1:]) {
		text += fmt.Sprintf("case %s >= %d:\n%s\n", w.progress, v.since, forward(selector+v.name+w.Arguments(own)))
	}
	return text + fmt.Sprintf("default:\n%s\n}\n}\n\n", forward(selector+versions[0].name+w.Arguments(own)))
}
