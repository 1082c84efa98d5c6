package effects

import (
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/link"
	"gospark/interp/internal/vm"
)

// argument is what a call is given for one parameter.
type argument struct {
	objects
	t types.Type
}

// call is one call: result is nil if nothing takes what it returns.
type call struct {
	arguments []argument
	result    ssa.Value
}

func (s site) call(common *ssa.CallCommon, result ssa.Value) objects {
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return s.builtin(builtin.Name(), common.Args, result)
	}
	c := call{result: result}
	for _, arg := range common.Args {
		c.arguments = append(c.arguments, argument{s.of(arg), arg.Type()})
	}
	if common.IsInvoke() {
		return s.invoke(s.of(common.Value), common.Value.Type(), common.Method, c)
	}
	return s.callAny(s.of(common.Value), c)
}

// callAny calls each func that a value may be.
func (p *proof) callAny(funcs objects, c call) objects {
	results := objects{}
	for o := range maps.Clone(funcs) {
		switch {
		case o.fn != nil:
			maps.Copy(results, p.callFunc(*o.fn, c))
		case o == p.captured:
			p.unsafe = p.unsafe || p.outside.isPartial
			for _, f := range p.capturedFuncs {
				if f.parameters == len(c.arguments) {
					p.bindCaptures(f.Func)
					maps.Copy(results, p.callFunc(f.Func, c))
				}
			}
		case o == p.iterator:
			for _, arg := range c.arguments {
				p.handToEngine(arg)
			}
		case o.isLibrary: // An iterator, which may use up what it was made from.
			own := c
			own.arguments = append([]argument{{objects{o: true}, types.Typ[types.UnsafePointer]}}, c.arguments...)
			maps.Copy(results, p.callLibrary(writesAll, own))
		case o == p.given:
			p.unsafe = true
		}
	}
	return results
}

func (p *proof) callFunc(f link.Func, c call) objects {
	switch conduct := conductOf(f.Name()); {
	case f.Literal != nil:
		p.unsafe = p.unsafe || len(f.Literal.Functions)+len(f.Literal.Variables)+len(c.arguments) > 0
		return p.callLibrary(readsOnly, c)
	case f.Code == nil || conduct == synchronized || conduct != unknown && isOfEngine(f.Name()):
		return p.callLibrary(conduct, c)
	}
	fn := f.Code.SSA()
	if !slices.ContainsFunc(p.reached, func(code *link.Code) bool { return code.SSA() == fn }) {
		p.reached, p.changed = append(p.reached, f.Code), true
	}
	for i, arg := range c.arguments[:min(len(c.arguments), len(fn.Params))] {
		p.flow(fn.Params[i], arg.objects)
	}
	return p.results[fn]
}

// callFromEngine calls funcs with rows or with iterators over them, and runs any iterator that they return.
func (p *proof) callFromEngine(funcs objects, signature *types.Signature) {
	var c call
	for parameter := range signature.Params().Variables() {
		source := p.given
		if isIteratorOrYield(parameter.Type()) {
			source = p.iterator
		}
		c.arguments = append(c.arguments, argument{objects{source: true}, parameter.Type()})
	}
	funcs = maps.Clone(funcs)
	delete(funcs, p.iterator)
	results := p.callAny(funcs, c)
	for result := range signature.Results().Variables() {
		p.handToEngine(argument{results, result.Type()})
	}
}

// handToEngine lets it call an iterator or a yield. Any other func that it gets is a row, and whoever calls that is not proven safe.
func (p *proof) handToEngine(arg argument) {
	if isIteratorOrYield(arg.t) {
		p.callFromEngine(arg.objects, arg.t.Underlying().(*types.Signature))
	}
}

// isIteratorOrYield recognises the shapes of iter.Seq and of the func that it is given.
func isIteratorOrYield(t types.Type) bool {
	signature, ok := t.Underlying().(*types.Signature)
	if !ok {
		return false
	}
	if signature.Results().Len() == 0 {
		return signature.Params().Len() == 1 && isYield(signature.Params().At(0).Type())
	}
	return isYield(t)
}

func isYield(t types.Type) bool {
	signature, ok := t.Underlying().(*types.Signature)
	if !ok || slices.ContainsFunc(slices.Collect(signature.Params().Variables()), func(row *types.Var) bool { return isFunc(row.Type()) }) {
		return false
	}
	return signature.Results().Len() == 1 && types.Identical(signature.Results().At(0).Type(), types.Typ[types.Bool])
}

func (p *proof) invoke(receivers objects, static types.Type, method *types.Func, c call) objects {
	results := objects{}
	on := func(receiver objects, t reflect.Type) {
		own := call{append([]argument{{receiver, static}}, c.arguments...), c.result}
		if found := vm.Methods(t)[method.Id()]; found != nil {
			maps.Copy(results, p.callFunc(link.FuncFor(found), own))
		} else if _, has := t.MethodByName(method.Name()); has || !method.Exported() {
			own.arguments[0].t = types.Typ[types.UnsafePointer]
			maps.Copy(results, p.callLibrary(conductOfMethod(t, method.Name()), own))
		}
	}
	for o := range maps.Clone(receivers) {
		switch {
		case o.boxed != nil:
			on(o.contents, p.linker.Types.Real(o.boxed).Current())
		case o == p.captured:
			p.unsafe = p.unsafe || p.outside.isPartial
			for _, t := range p.capturedTypes {
				on(objects{o: true}, t)
			}
		case o.isLibrary:
			own := call{append([]argument{{objects{o: true}, static}}, c.arguments...), c.result}
			maps.Copy(results, p.callLibrary(writesAll, own))
			maps.Copy(results, p.invokeWrapped(o, static, method, c))
		case o == p.given:
			p.unsafe = true
		}
	}
	return results
}

// invokeWrapped covers an interface value that the library only passed on, as errors.Unwrap does.
func (p *proof) invokeWrapped(library *object, static types.Type, method *types.Func, c call) objects {
	wrapped := reachable(library.contents)
	maps.DeleteFunc(wrapped, func(o *object, _ bool) bool { return o.isLibrary })
	return p.invoke(wrapped, static, method, c)
}

// callLibrary takes a function that touches only what its arguments lead to, and calls only the funcs and methods there.
func (p *proof) callLibrary(conduct conduct, c call) objects {
	if conduct == unknown {
		p.unsafe = true
		return nil
	}
	made := p.made(c.result)
	made.isLibrary = true
	kept := objects{made: true}
	for _, arg := range c.arguments {
		if !isImmutable(arg.t) {
			maps.Copy(kept, union(arg.objects, load(arg.objects)))
		}
		p.callBack(arg, conduct != synchronized, map[visit]bool{})
	}
	for i, arg := range c.arguments {
		switch {
		case isImmutable(arg.t) || isFunc(arg.t) || isError(arg.t):
		case conduct == writesAll:
			p.write(reachable(arg.objects), kept)
		case conduct == writesFirst && i == 0 && types.IsInterface(arg.t):
			p.write(union(arg.objects, load(arg.objects)), nil)
		case conduct == writesFirst && i == 0:
			p.write(arg.objects, nil)
		}
	}
	if p.grow(&made.contents, kept); c.result != nil && types.IsInterface(c.result.Type()) && conduct != synchronized {
		return objects{made: true}
	}
	return kept
}

func isFunc(t types.Type) bool { _, ok := t.Underlying().(*types.Signature); return ok }

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

type visit struct {
	o *object
	t types.Type
}

// callBack makes the calls that the library may make, given an argument.
func (p *proof) callBack(arg argument, callsMethods bool, seen map[visit]bool) {
	if signature, ok := arg.t.Underlying().(*types.Signature); ok {
		var c call
		for parameter := range signature.Params().Variables() {
			c.arguments = append(c.arguments, argument{objects{p.given: true}, parameter.Type()})
		}
		// A func of the library's own has had its arguments seen to.
		funcs := maps.Clone(arg.objects)
		maps.DeleteFunc(funcs, func(o *object, _ bool) bool { return o.isLibrary })
		p.callAny(funcs, c)
	} else if callsMethods {
		p.callMethods(arg, false, seen)
	}
}

// callMethods calls those of a value and of its parts that the library looks for, or else all of the value's own.
func (p *proof) callMethods(arg argument, all bool, seen map[visit]bool) {
	isNew := false
	for o := range union(arg.objects, objects{nil: true}) {
		isNew, seen[visit{o, arg.t}] = isNew || !seen[visit{o, arg.t}], true
	}
	if !isNew || isImmutable(arg.t) || isOfEngine(arg.t.String()) && !isPair(arg.t) {
		return
	}
	if t, ok := arg.t.Underlying().(*types.Interface); ok {
		p.callMethodsOfBoxes(arg.objects, t.NumMethods() > 0 && !isError(arg.t), seen)
		return
	}
	if _, isBasic := arg.t.(*types.Basic); !isBasic {
		p.callHooks(p.linker.Types.Real(arg.t).Current(), reachable(arg.objects), all)
	}
	within := arg.objects
	switch arg.t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		within = load(within)
	}
	for _, part := range partsOf(arg.t) {
		p.callMethods(argument{within, part}, false, seen)
	}
}

func (p *proof) callMethodsOfBoxes(boxes objects, all bool, seen map[visit]bool) {
	for o := range maps.Clone(boxes) {
		switch {
		case o.boxed != nil:
			p.callMethods(argument{o.contents, o.boxed}, all, seen)
		case o == p.captured:
			p.unsafe = p.unsafe || p.outside.isPartial
			for _, t := range p.capturedTypes {
				if source := p.linker.Types.Source(t); source != nil {
					p.callMethods(argument{objects{o: true}, source}, all, seen)
				}
			}
		case o == p.given:
			p.unsafe = true
		}
	}
}

func (p *proof) callHooks(t reflect.Type, receiver objects, all bool) {
	for _, t := range []reflect.Type{t, reflect.PointerTo(t)} {
		for name, method := range vm.Methods(t) {
			if f := link.FuncFor(method); f.Code != nil && (isHook(name) || all && token.IsExported(name)) {
				c := call{arguments: []argument{{objects: receiver}}}
				for _, parameter := range f.Code.SSA().Params[1:] {
					c.arguments = append(c.arguments, argument{objects{p.given: true}, parameter.Type()})
				}
				c.arguments[0].t = f.Code.SSA().Params[0].Type()
				p.callFunc(f, c)
			}
		}
	}
}

// partsOf lists the types that reflection finds directly within a t.
func partsOf(t types.Type) (parts []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() { // No method can be called on another.
				parts = append(parts, field.Type())
			}
		}
	}
	return parts
}
