package native

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/gotypes"
	"gospark/interp/internal/link"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

// maxVisits bounds the search for func values. Those that it misses are called interpreted.
const maxVisits = 10_000

type visit struct {
	address unsafe.Pointer
	t       types.Type
}

// holdsFuncs reports whether a value of type t may lead to a func, other than through an interface or a library's struct.
func holdsFuncs(t types.Type, enclosing []types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Signature:
		return true
	case *types.Interface, *types.Chan:
		return false
	case *types.Struct:
		if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg().Path() != reify.MainPath && named.TypeArgs() == nil {
			return false
		}
	}
	return !slices.ContainsFunc(enclosing, func(outer types.Type) bool { return types.Identical(outer, t) }) &&
		slices.ContainsFunc(gotypes.Parts(t.Underlying()), func(part types.Type) bool { return holdsFuncs(part, append(enclosing, t)) })
}

func (p *printer) discoverInCaptures(f link.Func) {
	for i, captured := range f.Code.SSA().FreeVars {
		p.discover(abi.Address(f.Captures[i]), captured.Type())
	}
}

// discover adds the interpreted funcs that a variable leads to.
func (p *printer) discover(address unsafe.Pointer, t types.Type) {
	found := p.funcsAt(address, t, nil)
	// A map has no order, and the text must be the same each time.
	slices.SortStableFunc(found, func(a, b unsafe.Pointer) int {
		return cmp.Compare(link.FuncOf(a).Position(), link.FuncOf(b).Position())
	})
	for _, funcValue := range found {
		if _, isKnown := p.values[funcValue]; !isKnown {
			f := link.FuncOf(funcValue)
			p.values[funcValue] = twin{p.maker(f.Code), f.Captures}
			p.discoverInCaptures(f)
		}
	}
}

func (p *printer) funcsAt(address unsafe.Pointer, t types.Type, found []unsafe.Pointer) []unsafe.Pointer {
	if address == nil || len(p.visited) > maxVisits || p.visited[visit{address, t}] || !holdsFuncs(t, nil) {
		return found
	}
	p.visited[visit{address, t}] = true
	elements := func(first unsafe.Pointer, count int, element types.Type) {
		for i := range min(count, maxVisits) {
			found = p.funcsAt(unsafe.Add(first, uintptr(i)*p.types.Shadow(element).Size()), element, found)
		}
	}
	switch underlying := t.Underlying().(type) {
	case *types.Signature:
		if funcValue := *(*unsafe.Pointer)(address); funcValue != nil && link.FuncOf(funcValue).Code != nil {
			found = append(found, funcValue)
		}
	case *types.Pointer:
		return p.funcsAt(*(*unsafe.Pointer)(address), underlying.Elem(), found)
	case *types.Array:
		elements(address, int(underlying.Len()), underlying.Elem())
	case *types.Slice:
		slice := *(*abi.Slice)(address)
		elements(slice.Data, slice.Len, underlying.Elem())
	case *types.Struct:
		for i := range underlying.NumFields() {
			found = p.funcsAt(unsafe.Add(address, p.types.Shadow(t).Field(i).Offset), underlying.Field(i).Type(), found)
		}
	case *types.Map:
		for _, element := range vm.MapElements(reflect.NewAt(p.types.Real(t).Current(), address).Elem(), maxVisits) {
			found = p.funcsAt(abi.Address(element), underlying.Elem(), found)
		}
	}
	return found
}
