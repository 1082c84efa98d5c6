package reify

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// speller spells types as reflect's String does compiled ones. It qualifies
// names by their package's name or, in type arguments, by its path.
type speller struct {
	// numbers and enclosing tell apart the types declared inside functions.
	numbers     map[token.Pos]int
	enclosing   map[*types.TypeName][]types.Type
	inArguments bool
}

// NumberLocal gives the local type declared at a position the next number.
func (r *Types) NumberLocal(position token.Pos) { r.numbers[position] = len(r.numbers) + 1 }

// SetEnclosingArguments says which instance of a generic function a local type belongs to.
func (r *Types) SetEnclosingArguments(name *types.TypeName, arguments []types.Type) {
	r.enclosing[name] = arguments
}

func (s speller) named(t *types.Named) string {
	inner := s
	inner.inArguments = true
	var groups []string
	for _, arguments := range [][]types.Type{s.enclosing[t.Obj()], slices.Collect(t.TypeArgs().Types())} {
		texts := make([]string, len(arguments))
		for i, argument := range arguments {
			texts[i] = inner.spell(argument)
		}
		if len(texts) > 0 {
			groups = append(groups, strings.Join(texts, ","))
		}
	}
	text := s.qualify(t.Obj())
	if groups != nil {
		text += "[" + strings.Join(groups, ";") + "]"
	}
	if number := s.numbers[t.Obj().Pos()]; number > 0 && s.inArguments {
		text += fmt.Sprint("·", number)
	}
	return text
}

func (s speller) qualify(object types.Object) string {
	switch {
	case object.Pkg() == nil:
		return object.Name()
	case s.inArguments:
		return object.Pkg().Path() + "." + object.Name()
	}
	return object.Pkg().Name() + "." + object.Name()
}

// member spells the name of a field or method.
func (s speller) member(object types.Object, alwaysQualified bool) string {
	if !object.Exported() && (alwaysQualified || s.inArguments) {
		return s.qualify(object)
	}
	return object.Name()
}

func (s speller) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return s.named(t)
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		return s.channel(t)
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		return s.structure(t)
	case *types.Interface:
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, s.member(method, true)+s.signature(method.Signature()))
		}
		return braced("interface", methods)
	case *types.Basic:
		return basicType(t).String()
	}
	return t.String()
}

func braced(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}

func (s speller) channel(t *types.Chan) string {
	element := s.spell(t.Elem())
	switch {
	case t.Dir() == types.SendOnly:
		return "chan<- " + element
	case t.Dir() == types.RecvOnly:
		return "<-chan " + element
	case strings.HasPrefix(element, "<-"):
		return "chan (" + element + ")"
	}
	return "chan " + element
}

func (s speller) signature(t *types.Signature) string {
	list := func(tuple *types.Tuple) (texts []string) {
		for variable := range tuple.Variables() {
			texts = append(texts, s.spell(variable.Type()))
		}
		return texts
	}
	parameters, results := list(t.Params()), list(t.Results())
	if last := len(parameters) - 1; t.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	text := "(" + strings.Join(parameters, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (s speller) structure(t *types.Struct) string {
	fields := make([]string, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		fields[i] = s.spell(field.Type())
		if !field.Embedded() {
			fields[i] = s.member(field, false) + " " + fields[i]
		} else if !strings.HasSuffix(fields[i], "."+field.Name()) {
			fields[i] = s.member(field, false) + " = " + fields[i]
		}
		if tag := t.Tag(i); tag != "" {
			fields[i] += " " + strconv.Quote(tag)
		}
	}
	return braced("struct", fields)
}
