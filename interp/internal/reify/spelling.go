package reify

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
)

// spelling returns what reflect's String gives for a compiled t.
func spelling(t types.Type) string { return speller{}.spell(t) }

// speller qualifies names by their package's name or, in type arguments, by its path.
type speller struct{ inArguments bool }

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
		var arguments []string
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, speller{inArguments: true}.spell(argument))
		}
		if arguments == nil {
			return s.qualify(t.Obj())
		}
		return s.qualify(t.Obj()) + "[" + strings.Join(arguments, ",") + "]"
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
