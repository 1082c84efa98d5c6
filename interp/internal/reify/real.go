package reify

import (
	"cmp"
	"errors"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/vm"
)

// MainPath is the import path of every cell and program.
const MainPath = "main"

// realType is the state of one type's real form.
type realType struct {
	source types.Type
	// current is nil until the type is declared, and again once it is out of date.
	current reflect.Type
	handle  *vm.Type
	// users are the types that were built from this one.
	users map[*realType]bool
}

// Real returns the type that compiled code sees. It panics with an error if
// the process can hold no more methods.
func (r *Types) Real(t types.Type) *vm.Type {
	entry := r.entry(t)
	r.build(entry)
	if entry.handle == nil {
		entry.handle = vm.NewType(entry.current)
	}
	return entry.handle
}

// Interface is Real for an interface type.
func (r *Types) Interface(t types.Type) vm.InterfaceType {
	return vm.InterfaceType{Type: r.Real(t), IsEmpty: t.Underlying().(*types.Interface).NumMethods() == 0}
}

// Source returns the type that a real type was made for, or nil.
func (r *Types) Source(t reflect.Type) types.Type { return r.sources[t] }

// Implementers returns the types made so far that implement an interface with a cell's methods, in a stable order.
func (r *Types) Implementers(iface *types.Interface) (found []types.Type) {
	for _, t := range r.reals.Keys() {
		if r.entry(t).current != nil && isInterpreted(t) && !types.IsInterface(t) && types.Implements(t, iface) {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b types.Type) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(gotypes.Mentions(a)[0].Obj().Pos(), gotypes.Mentions(b)[0].Obj().Pos()))
	})
	return found
}

// MethodsChanged gives new versions to a named type and to all that mention it.
func (r *Types) MethodsChanged(changed *types.Named) {
	var stale []*realType
	var expire func(*realType)
	expire = func(entry *realType) {
		if entry.current == nil {
			return
		}
		if entry.handle == nil { // Values of the old version may be in interfaces all the same.
			entry.handle = vm.NewType(entry.current)
		}
		entry.current, stale = nil, append(stale, entry)
		for user := range entry.users {
			expire(user)
		}
	}
	if changed.TypeParams().Len() == 0 {
		expire(r.entry(changed))
	} else {
		for instance := range r.entry(changed).users {
			expire(instance)
		}
	}
	r.generation++
	for _, entry := range stale {
		r.build(entry)
	}
	for _, entry := range stale {
		entry.handle.Replace(entry.current, r.generation)
	}
}

func (r *Types) entry(t types.Type) *realType {
	t = types.Default(types.Unalias(t))
	entry, ok := r.reals.At(t).(*realType)
	if !ok {
		entry = &realType{source: t, users: map[*realType]bool{}}
		r.reals.Set(t, entry)
	}
	return entry
}

// builder builds one real type.
type builder struct {
	*Types
	*realType
}

// maxDepth stops the cycles that go/types misses because they span cells.
const maxDepth = 500

func (r *Types) build(entry *realType) {
	if entry.current != nil {
		return
	}
	if r.depth >= maxDepth {
		panic(errors.New("instantiation cycle: a generic type's methods lead to ever larger types"))
	}
	r.depth++
	complete := false
	defer func() {
		if r.depth--; !complete {
			entry.current = nil
		}
	}()
	// A recursive type may have been finished on the way.
	if built := (builder{r, entry}).convert(); entry.current == nil {
		entry.current = built
	}
	r.sources[entry.current], complete = entry.source, true
}

// part returns the real form of a type that the one being built is made of.
func (b builder) part(t types.Type) reflect.Type {
	entry := b.entry(t)
	entry.users[b.realType] = true
	b.build(entry)
	return entry.current
}

func (b builder) convert() reflect.Type {
	switch t := b.source.(type) {
	case *types.Named:
		return b.named(t)
	case *types.Pointer:
		return reflect.PointerTo(b.part(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(b.part(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), b.part(t.Elem()))
	case *types.Map:
		return reflect.MapOf(b.part(t.Key()), b.part(t.Elem()))
	case *types.Chan:
		directions := [...]reflect.ChanDir{types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir}
		return reflect.ChanOf(directions[t.Dir()], b.part(t.Elem()))
	case *types.Signature:
		return reflect.FuncOf(convertAll(t.Params(), b.part), convertAll(t.Results(), b.part), t.Variadic())
	case *types.Struct:
		return b.unnamedStruct(t)
	case *types.Interface:
		return b.unnamedInterface(t)
	}
	return basicType(b.source.(*types.Basic))
}

func (b builder) named(t *types.Named) reflect.Type {
	pkg := t.Obj().Pkg()
	if pkg == nil {
		return reflect.TypeFor[error]()
	}
	if compiled := Compiled(t); compiled != nil {
		return compiled
	}
	if t.Origin() != t {
		b.entry(t.Origin()).users[b.realType] = true
	}
	return b.declare(pkg.Path())
}

// Compiled returns this binary's own form of a type, or nil if it has none.
func Compiled(t *types.Named) reflect.Type {
	if !isInterpreted(t) {
		for _, compiled := range abi.Compiled(speller{}.spell(t)) {
			if compiled.PkgPath() == t.Obj().Pkg().Path() {
				return compiled
			}
		}
	}
	return nil
}

// isInterpreted reports whether t mentions a type that a cell declared.
func isInterpreted(t types.Type) bool {
	return slices.ContainsFunc(gotypes.Mentions(t), func(named *types.Named) bool {
		return named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == MainPath
	})
}

func (b builder) unnamedStruct(t *types.Struct) reflect.Type {
	if !isInterpreted(t) {
		for _, compiled := range abi.Compiled(b.spell(t)) {
			if b.hasFields(compiled, t) {
				return compiled
			}
		}
	}
	return b.declare("")
}

func (b builder) hasFields(compiled reflect.Type, t *types.Struct) bool {
	for i := range t.NumFields() {
		if field := compiled.Field(i); field.Type != b.part(t.Field(i).Type()) || field.PkgPath != privatePath(t.Field(i)) {
			return false
		}
	}
	return true
}

func (b builder) unnamedInterface(t *types.Interface) reflect.Type {
	if t.NumMethods() == 0 {
		return reflect.TypeFor[any]()
	}
	if compiled := abi.Compiled(b.spell(t)); len(compiled) == 1 && !isInterpreted(t) {
		return compiled[0]
	}
	return b.declare("")
}

// privatePath is the package that an unexported field or method belongs to.
func privatePath(object types.Object) string {
	if object.Exported() {
		return ""
	}
	return object.Pkg().Path()
}

// declare creates a descriptor, which its own parts may refer to.
func (b builder) declare(packagePath string) reflect.Type {
	byValue, byPointer := methodSet(b.source), methodSet(types.NewPointer(b.source))
	declared := abi.Declare(abi.Declaration{
		Spelling: b.spell(b.source), PackagePath: packagePath, Layout: b.layout(b.source),
		ValueMethods: len(byValue), PointerMethods: len(byPointer),
	})
	b.current = declared
	switch underlying := b.source.Underlying().(type) {
	case *types.Struct:
		var fieldsPath string
		for field := range underlying.Fields() {
			fieldsPath = cmp.Or(fieldsPath, privatePath(field))
		}
		abi.SetFields(declared, fieldsPath, structFields(underlying, b.part))
	case *types.Interface:
		var methods []abi.Method
		for method := range underlying.Methods() {
			methods = append(methods, b.describe(method, method.Type()))
		}
		abi.SetInterfaceMethods(declared, methods)
	default:
		abi.SetStructure(declared, b.part(underlying))
	}
	b.setMethods(declared, byValue, byPointer)
	return declared
}

func structFields(t *types.Struct, convert func(types.Type) reflect.Type) []abi.Field {
	fields := make([]abi.Field, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		fields[i] = abi.Field{Name: field.Name(), Tag: t.Tag(i), Embedded: field.Embedded(), Type: convert(field.Type())}
	}
	return fields
}

// methodSet returns the methods that t has at run time, in the runtime's order.
func methodSet(t types.Type) []*types.Selection {
	if types.IsInterface(t) {
		return nil
	}
	refreshEmbedded(t, map[*types.TypeName]bool{})
	var selections []*types.Selection
	for selection := range types.NewMethodSet(t).Methods() {
		if selection.Obj().(*types.Func).Signature().TypeParams().Len() == 0 {
			selections = append(selections, selection)
		}
	}
	slices.SortFunc(selections, func(a, b *types.Selection) int {
		x, y := a.Obj(), b.Obj()
		if x.Exported() != y.Exported() {
			return cmp.Compare(privatePath(x), privatePath(y))
		}
		return cmp.Or(cmp.Compare(x.Name(), y.Name()), cmp.Compare(privatePath(x), privatePath(y)))
	})
	return selections
}

// refreshEmbedded brings up to date the generic instances that t gets methods from.
func refreshEmbedded(t types.Type, seen map[*types.TypeName]bool) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if seen[named.Obj()] || !isInterpreted(named.Origin()) {
			return
		}
		seen[named.Obj()] = true
		gotypes.Refresh(named)
	}
	if structure, ok := t.Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			if field.Embedded() {
				refreshEmbedded(field.Type(), seen)
			}
		}
	}
}

func (b builder) describe(method types.Object, signature types.Type) abi.Method {
	return abi.Method{Name: method.Name(), PackagePath: privatePath(method), Type: b.part(signature)}
}

func (b builder) setMethods(declared reflect.Type, byValue, byPointer []*types.Selection) {
	pointerCode := map[string]unsafe.Pointer{}
	fill := func(t reflect.Type, selections []*types.Selection) {
		var table []abi.Method
		functions := map[string]*vm.Function{}
		for _, selection := range selections {
			id, function := selection.Obj().Id(), b.method(selection)
			method := b.describe(selection.Obj(), selection.Type())
			method.Code = codeOf(function, method)
			if method.BoxedCode = pointerCode[id]; abi.IsDirect(t) {
				method.BoxedCode, pointerCode[id] = method.Code, method.Code
			}
			table, functions[id] = append(table, method), function
		}
		abi.SetMethods(t, table)
		vm.SetMethods(t, functions)
	}
	fill(reflect.PointerTo(declared), byPointer)
	fill(declared, byValue)
}

func codeOf(function *vm.Function, method abi.Method) unsafe.Pointer {
	if method.PackagePath == MainPath { // Compiled code cannot name it, so it needs no stub.
		return reflect.ValueOf(func() { panic("unreachable method") }).UnsafePointer()
	}
	code, err := function.Code()
	if err != nil {
		panic(err)
	}
	return code
}
