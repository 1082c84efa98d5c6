package respell

import (
	"fmt"
	"go/constant"
	"go/types"
	"iter"
	"slices"
	"strconv"
	"strings"

	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/library"
)

func joined[T any](items iter.Seq[T], separator string, spell func(T) string) string {
	var texts []string
	for item := range items {
		texts = append(texts, spell(item))
	}
	return strings.Join(texts, separator)
}

// Type spells a type.
func (s *Speller) Type(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		// Within the engine, one of the API's aliases would make the file import all of it.
		if pkg := t.Obj().Pkg(); !IsOfCell(t.Obj()) && s.isVisible(t.Obj()) && (!s.IsInEngine || pkg == nil || pkg.Path() != library.EnginePath) {
			return s.Qualified(t.Obj()) + s.Arguments(slices.Collect(t.TypeArgs().Types()))
		}
		return s.Type(t.Rhs())
	case *types.Named:
		return s.named(t)
	case *types.TypeParam:
		return t.Obj().Name()
	case *types.Pointer:
		return "*" + s.Type(t.Elem())
	case *types.Slice:
		return "[]" + s.Type(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.Type(t.Elem()))
	case *types.Map:
		return "map[" + s.Type(t.Key()) + "]" + s.Type(t.Elem())
	case *types.Chan:
		keywords := [...]string{types.SendRecv: "chan (", types.SendOnly: "chan<- (", types.RecvOnly: "<-chan ("}
		if _, isNested := t.Elem().(*types.Chan); !isNested {
			return strings.TrimSuffix(keywords[t.Dir()], "(") + s.Type(t.Elem())
		}
		return keywords[t.Dir()] + s.Type(t.Elem()) + ")"
	case *types.Signature:
		return "func" + s.Signature(t, nil)
	case *types.Struct:
		return s.structure(t)
	case *types.Interface:
		return s.iface(t)
	case *types.Union:
		return joined(t.Terms(), " | ", func(term *types.Term) string { return map[bool]string{true: "~"}[term.Tilde()] + s.Type(term.Type()) })
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return s.Member("unsafe", "Pointer")
		}
	}
	return types.Default(t).String()
}

func (s *Speller) isVisible(name *types.TypeName) bool {
	if name.Pkg() == nil || IsOfCell(name) {
		return true
	}
	path := name.Pkg().Path()
	isInternal := slices.Contains(strings.Split(path, "/"), "internal") && (!s.IsInEngine || !strings.HasPrefix(path, library.EnginePath+"/"))
	return name.Exported() && !isInternal && !strings.HasPrefix(path, "vendor/")
}

func (s *Speller) named(t *types.Named) string {
	if pkg := t.Obj().Pkg(); pkg != nil && !s.IsInEngine && strings.HasPrefix(pkg.Path(), "gospark/") && pkg.Path() != library.EnginePath {
		api := s.Library.Known(library.EnginePath).Scope()
		for _, name := range api.Names() {
			if alias, ok := api.Lookup(name).(*types.TypeName); ok && alias.Exported() && types.Identical(alias.Type(), t) {
				return s.Qualified(alias)
			}
		}
	}
	if !s.isVisible(t.Obj()) {
		panic(Obstacle(fmt.Sprintf("the type %s.%s is private to its package", t.Obj().Pkg().Name(), t.Obj().Name())))
	}
	return s.Qualified(t.Obj()) + s.Arguments(slices.Collect(t.TypeArgs().Types()))
}

// Arguments spells type arguments, if there are any.
func (s *Speller) Arguments(arguments []types.Type) string {
	if len(arguments) == 0 {
		return ""
	}
	return "[" + joined(slices.Values(arguments), ", ", s.Type) + "]"
}

// Parameters spells type parameters, if there are any.
func (s *Speller) Parameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + joined(list.TypeParams(), ", ", func(p *types.TypeParam) string { return p.Obj().Name() + " " + s.Type(p.Constraint()) }) + ",]"
}

// Signature spells the parameters, with names unless that is nil, and the results.
func (s *Speller) Signature(t *types.Signature, names []string) string {
	var parameters []string
	for i := range t.Params().Len() {
		text := s.Type(t.Params().At(i).Type())
		if t.Variadic() && i == t.Params().Len()-1 {
			text = "..." + strings.TrimPrefix(text, "[]")
		}
		if names != nil {
			text = names[i] + " " + text
		}
		parameters = append(parameters, text)
	}
	results := joined(t.Results().Variables(), ", ", func(result *types.Var) string { return s.Type(result.Type()) })
	if t.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return "(" + strings.Join(parameters, ", ") + ") " + results
}

// Forwarding returns a signature's text with names for its parameters, and a function that spells a statement which passes them on and returns.
func (s *Speller) Forwarding(t *types.Signature) (signature string, forward func(callee string) string) {
	names := make([]string, t.Params().Len())
	for i := range names {
		names[i] = fmt.Sprint("arg", s.Mark, i+1)
	}
	arguments := "(" + strings.Join(names, ", ") + map[bool]string{true: "..."}[t.Variadic()] + ")"
	return s.Signature(t, names), func(callee string) string {
		if t.Results().Len() == 0 {
			return callee + arguments
		}
		return "return " + callee + arguments
	}
}

func (s *Speller) structure(t *types.Struct) string {
	var fields []string
	for i := range t.NumFields() {
		text := s.Type(t.Field(i).Type())
		if !t.Field(i).Embedded() {
			text = t.Field(i).Name() + " " + text
		}
		if tag := t.Tag(i); strconv.CanBackquote(tag) && tag != "" {
			text += " `" + tag + "`"
		} else if tag != "" {
			text += " " + strconv.Quote(tag)
		}
		fields = append(fields, text)
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (s *Speller) iface(t *types.Interface) string {
	var members []string
	for embedded := range t.EmbeddedTypes() {
		members = append(members, s.Type(embedded))
	}
	for method := range t.ExplicitMethods() {
		members = append(members, method.Name()+s.Signature(method.Signature(), nil))
	}
	if members == nil {
		return "any"
	}
	return "interface{" + strings.Join(members, "; ") + "}"
}

// Declaration spells that of a cell's type, constant or variable, from what go/types knows of it.
func (s *Speller) Declaration(object types.Object) string {
	name := s.Name(object)
	switch object := object.(type) {
	case *types.TypeName:
		if alias, ok := object.Type().(*types.Alias); ok {
			return fmt.Sprintf("type %s%s = %s", name, s.Parameters(alias.TypeParams()), s.Type(alias.Rhs()))
		}
		named := object.Type().(*types.Named)
		return fmt.Sprintf("type %s%s %s", name, s.Parameters(named.TypeParams()), s.Type(gotypes.DefinedAs(named)))
	case *types.Const:
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			return fmt.Sprintf("const %s = %s%s", name, map[types.BasicKind]string{types.UntypedRune: `'\x00' + `, types.UntypedFloat: "1.0 * "}[basic.Kind()], literalOf(object.Val()))
		}
		return fmt.Sprintf("const %s %s = %s", name, s.Type(object.Type()), literalOf(object.Val()))
	}
	return fmt.Sprintf("var %s %s", name, s.Type(object.Type()))
}

func literalOf(value constant.Value) string {
	switch value.Kind() {
	case constant.Float:
		return "1.0 * " + value.ExactString() // It may be a fraction.
	case constant.Complex:
		return "complex(" + literalOf(constant.Real(value)) + ", " + literalOf(constant.Imag(value)) + ")"
	}
	return value.ExactString()
}
