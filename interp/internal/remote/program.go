// Package remote writes funcs of a session, with the declarations that they
// use, as the source of a worker program, and builds it. It may import abi,
// gotypes, link, lower, modules, respell, toolchain and the engine's captures.
package remote

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/worker/captures"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/respell"
)

const (
	workerPath   = "gospark/engine/worker"
	capturesPath = workerPath + "/captures"
	hostPath     = "gospark/engine/host"
)

// Session is what a program is written from, under the interpreter's lock.
type Session struct {
	respell.Session
	// TypeOf returns go/types' form of a type, or nil.
	TypeOf func(reflect.Type) types.Type
	// Locate spells a position as "cell:line:column".
	Locate func(token.Pos) string
}

// Entry is a func or a plain value that the worker is given.
type Entry struct {
	Value    any
	Position string
}

// writer writes one program, and its data.
type writer struct {
	*respell.Speller
	session Session
	encoder captures.Encoder
	text    strings.Builder

	// pending are the objects that have been named and not yet declared.
	pending []types.Object
	// methods are those of the declared types that nothing has mentioned so far, and called the names of all that something has.
	methods []*types.Func
	called  map[string]bool
	// isOptional is set once only methods that nothing mentions are left. Their variables need not travel.
	isOptional bool

	variables, typeTexts, makers []string
	makerOf                      map[any]int
}

// Program returns the worker's source, and the values that it starts from.
func Program(session Session, entries []Entry) (source string, data []byte, err error) {
	defer respell.Catch(&err)
	w := &writer{session: session, makerOf: map[any]int{}, called: map[string]bool{}}
	// The mark is a letter that no cell has in its names. Every name that cells did not spell gets it.
	w.Speller = &respell.Speller{Session: session.Session, Mark: "ʹ", IsInEngine: true, IsLocal: func(name string) bool { return !strings.Contains(name, "ʹ") }}
	w.Met = func(object types.Object) { w.pending = append(w.pending, object) }
	w.encoder = captures.Encoder{Type: w.typeIndex, Func: w.maker}
	for _, hook := range []string{"String", "Error", "Format", "MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText", "Len", "Less", "Swap"} {
		w.called[hook] = true
	}
	var funcs string
	for _, entry := range entries {
		funcs += w.entry(entry) + ",\n"
	}
	w.declareAll()
	load := w.New("load")
	fmt.Fprintf(&w.text, "//line worker:1\nfunc main() { %s(%s) }\n", w.Member(workerPath, "Main"), load)
	fmt.Fprintf(&w.text, "func %s(dataʹ []byte) ([]%s, error) {\nerrʹ := %s{Variables: []any{%s}, Types: []%s{%s}, Makers: []func() (any, []any){%s}}.Decode(dataʹ)\nreturn []%[2]s{\n%[8]s}, errʹ\n}\n",
		load, w.Member(workerPath, "Func"), w.Member(capturesPath, "Program"), strings.Join(w.variables, ", "),
		w.Member("reflect", "Type"), strings.Join(w.typeTexts, ", "), strings.Join(w.makers, ", "), funcs)
	return "package main\n" + w.Imports() + w.text.String(), w.encoder.Bytes(), nil
}

func check(err error) {
	if err != nil {
		panic(respell.Obstacle(err.Error()))
	}
}

// send makes a variable of the program start with a value.
func (w *writer) send(name string, variable captures.Variable) {
	w.variables = append(w.variables, "&"+name)
	check(w.encoder.Add(variable))
}

// entry declares a variable for an entry, and returns its worker.Func.
func (w *writer) entry(entry Entry) string {
	name, t, value := w.New("entry"), types.Universe.Lookup("any").Type(), reflect.ValueOf(&entry.Value).Elem()
	var loops string
	if fn := reflect.ValueOf(entry.Value); fn.Kind() == reflect.Func && !fn.IsNil() {
		if t = w.session.TypeOf(fn.Type()); t == nil {
			panic(errCompiled)
		}
		value = reflect.New(fn.Type()).Elem()
		value.Set(fn)
		loops = w.loops(name, t.Underlying().(*types.Signature))
	}
	fmt.Fprintf(&w.text, "var %s %s\n", name, w.Type(t))
	w.send(name, captures.Variable{Name: "the value", Value: value})
	return fmt.Sprintf("{Position: %q, Native: %s{Func: %s%s}}", entry.Position, w.Member(hostPath, "Native"), name, loops)
}

// loops spells the fields Map and Fold of a func's host.Native.
func (w *writer) loops(fn string, signature *types.Signature) string {
	parameters, results := gotypes.Parts(signature.Params()), gotypes.Parts(signature.Results())
	if len(parameters) == 0 || signature.Variadic() {
		return ""
	}
	context, value := w.Member("context", "Context"), w.Member("reflect", "Value")
	slice := func(t types.Type, of string) string {
		return fmt.Sprintf("%s((*%s)(%s.UnsafePointer()), %[3]s.Len())", w.Member("unsafe", "Slice"), w.Type(t), of)
	}
	var columns, call string
	var cells []string
	for i, t := range slices.Concat(parameters, results) {
		column := fmt.Sprintf("inʹ[%d]", i)
		if i >= len(parameters) {
			column = fmt.Sprintf("outʹ[%d]", i-len(parameters))
		}
		columns, cells = columns+fmt.Sprintf("cʹ%d := %s; ", i, slice(t, column)), append(cells, fmt.Sprintf("cʹ%d[iʹ]", i))
	}
	if call = fmt.Sprintf("%s(%s)", fn, strings.Join(cells[:len(parameters)], ", ")); len(results) > 0 {
		call = strings.Join(cells[len(parameters):], ", ") + " = " + call
	}
	text := fmt.Sprintf(", Map: func(_ %s, inʹ, outʹ []%s) { %sfor iʹ := range cʹ0 { %s } }", context, value, columns, call)
	if len(parameters) == 2 && len(results) == 1 && types.Identical(parameters[0], results[0]) {
		text += fmt.Sprintf(", Fold: func(_ %s, totalsʹ %s, groupsʹ []int32, valuesʹ %[2]s) { tʹ := %s; for iʹ, vʹ := range %s { "+
			"var gʹ int32; if groupsʹ != nil { gʹ = groupsʹ[iʹ] }; tʹ[gʹ] = %s(tʹ[gʹ], vʹ) } }",
			context, value, slice(parameters[0], "totalsʹ"), slice(parameters[1], "valuesʹ"), fn)
	}
	return text
}

func (w *writer) typeIndex(t reflect.Type) int {
	known := w.session.TypeOf(t)
	if known == nil {
		return -1
	}
	var text string
	var err error
	func() {
		defer respell.Catch(&err)
		text = w.Type(known)
		text = w.Member("reflect", "TypeFor") + "[" + text + "]()"
	}()
	if err != nil {
		return -1
	}
	if !slices.Contains(w.typeTexts, text) {
		w.typeTexts = append(w.typeTexts, text)
	}
	return slices.Index(w.typeTexts, text)
}

// declareAll declares what has been named, which names more. A type gets all its methods, since a library may look for any.
func (w *writer) declareAll() {
	for len(w.pending)+len(w.methods) > 0 {
		if len(w.pending) > 0 {
			object := w.pending[0]
			w.pending = w.pending[1:]
			w.declare(object)
			continue
		}
		next := slices.IndexFunc(w.methods, func(method *types.Func) bool { return w.called[method.Name()] })
		w.isOptional = w.isOptional || next < 0
		method := w.methods[max(next, 0)]
		w.methods = slices.DeleteFunc(w.methods, func(other *types.Func) bool { return other == method })
		w.function(method)
	}
}

func (w *writer) declare(object types.Object) {
	switch object := object.(type) {
	case *types.Func:
		if w.called[object.Name()] = true; !respell.IsMethod(object) {
			w.function(object)
		}
		return
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			w.methods = slices.AppendSeq(w.methods, named.Methods())
		}
	case *types.Var:
		variable := captures.Variable{Name: object.Name(), Value: w.Linker.Variable(object)}
		trial := captures.Encoder{
			Type: func(reflect.Type) int { return -1 },
			Func: func(reflect.Value) (int, []captures.Variable, error) { return 0, nil, errors.ErrUnsupported },
		}
		if !w.isOptional || trial.Add(variable) == nil {
			w.send(w.Name(object), variable)
		}
	}
	fmt.Fprintln(&w.text, w.Declaration(object))
}

func (w *writer) function(fn *types.Func) {
	source := w.Linker.SourceOf(fn)
	fmt.Fprintln(&w.text, w.located(respell.SpanOf(source.Decl, source.Info)))
}

// located is a span's source, which the compiler takes to be in its cell.
func (w *writer) located(span respell.Span) string {
	place := strings.NewReplacer("*/", "", "\n", "").Replace(w.session.Locate(span.Start))
	return "/*line " + place + "*/" + w.Source(span)
}
