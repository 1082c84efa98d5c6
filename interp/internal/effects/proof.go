package effects

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/link"
)

// object stands for all the memory, or the funcs, that come from one place.
type object struct {
	// contents are the objects that its memory may refer to.
	contents objects
	// fn is set for a func, boxed for an interface value, and isLibrary for what the library made.
	fn        *link.Func
	boxed     types.Type
	isLibrary bool
}

type objects map[*object]bool

// proof works out which objects each value may refer to, whatever the order of
// the instructions and whoever the caller, until it learns no more or meets a write to an object that tasks share.
type proof struct {
	linker *link.Linker
	// captured is all that outlives a call. given is what the parameters lead to, which
	// several rows may share too. iterator is a func by which the engine gives or takes rows.
	captured, given, iterator *object

	reached []*link.Code
	refers  map[ssa.Value]objects
	results map[*ssa.Function]objects
	sites   map[ssa.Value]*object
	changed bool
	unsafe  bool

	// outside finds the funcs and the dynamic types within what is captured.
	outside       walker
	capturedFuncs []capturedFunc
	capturedTypes []reflect.Type
	readsOutside  bool
}

type capturedFunc struct {
	link.Func
	parameters int
}

// Verdict is what has been proven of a func.
type Verdict struct {
	// Concurrent says that it writes only to memory that the same call made.
	Concurrent bool
	// Isolated says that it reads no captured or global variable either.
	Isolated bool
}

// Prove judges a func of the type t, with all that it may call.
func Prove(linker *link.Linker, f link.Func, t reflect.Type) Verdict {
	if f.Code == nil {
		isPure := isPureFunc(f.Symbol, t)
		return Verdict{Concurrent: isPure, Isolated: isPure}
	}
	p := newProof(linker, f)
	for p.changed = true; p.changed && !p.unsafe; {
		p.pass(f)
	}
	return Verdict{Concurrent: !p.unsafe, Isolated: !p.unsafe && !p.readsOutside}
}

func newProof(linker *link.Linker, f link.Func) *proof {
	p := &proof{linker: linker, refers: map[ssa.Value]objects{}, results: map[*ssa.Function]objects{}, sites: map[ssa.Value]*object{}}
	p.captured, p.given, p.iterator = selfContained(), selfContained(), &object{}
	p.outside = walker{foundFunc: p.foundFunc, foundBoxed: p.foundBoxed}
	p.bindCaptures(f)
	return p
}

// pass goes once through all the code that has been reached.
func (p *proof) pass(f link.Func) {
	p.changed = false
	p.callFromEngine(objects{{fn: &f}: true}, signatureOf(f.Code.SSA()))
	for i := 0; i < len(p.reached); i++ {
		for _, block := range p.reached[i].SSA().Blocks {
			for _, instruction := range block.Instrs {
				site{p, p.reached[i]}.instruction(instruction)
			}
		}
	}
}

// signatureOf has any receiver among the parameters.
func signatureOf(fn *ssa.Function) *types.Signature {
	parameters := make([]*types.Var, len(fn.Params))
	for i, parameter := range fn.Params {
		parameters[i] = types.NewParam(token.NoPos, nil, "", parameter.Type())
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(parameters...), fn.Signature.Results(), false)
}

func selfContained() *object {
	o := new(object)
	o.contents = objects{o: true}
	return o
}

func (p *proof) foundFunc(f link.Func, t reflect.Type) {
	p.capturedFuncs, p.changed = append(p.capturedFuncs, capturedFunc{f, t.NumIn()}), true
}

func (p *proof) foundBoxed(t reflect.Type) {
	if !slices.Contains(p.capturedTypes, t) {
		p.capturedTypes, p.changed = append(p.capturedTypes, t), true
	}
}

func (p *proof) bindCaptures(f link.Func) {
	if len(f.Captures) == 0 {
		return
	}
	p.readsOutside = true
	addCaptures(&p.outside, p.linker, f)
	for _, variable := range f.Code.SSA().FreeVars {
		p.flow(variable, objects{p.captured: true})
	}
}

// grow adds more to the set *to.
func (p *proof) grow(to *objects, more objects) {
	if *to == nil {
		*to = objects{}
	}
	before := len(*to)
	maps.Copy(*to, more)
	p.changed = p.changed || len(*to) > before
}

func (p *proof) flow(to ssa.Value, more objects) {
	if to != nil && len(more) > 0 && hasReferences(to.Type()) {
		set := p.refers[to]
		p.grow(&set, more)
		p.refers[to] = set
	}
}

// hasReferences is false for the types that lead to no memory which can change.
func hasReferences(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer
	case *types.Array:
		return hasReferences(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool { return hasReferences(field.Type()) })
	}
	return true
}

func union(sets ...objects) objects {
	all := objects{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

func load(from objects) objects {
	all := objects{}
	for o := range from {
		maps.Copy(all, o.contents)
	}
	return all
}

// reachable gives from and all that it leads to.
func reachable(from objects) objects {
	for {
		wider := union(from, load(from))
		if len(wider) == len(from) {
			return wider
		}
		from = wider
	}
}

func (p *proof) write(to, stored objects) {
	for o := range to {
		if o == p.captured || o == p.given {
			p.unsafe = true
		} else {
			p.grow(&o.contents, stored)
		}
	}
}

// made gives the object that a value makes.
func (p *proof) made(v ssa.Value) *object {
	if p.sites[v] == nil {
		p.sites[v] = new(object)
	}
	return p.sites[v]
}

// site is the proof within one function.
type site struct {
	*proof
	code *link.Code
}

func (s site) of(v ssa.Value) objects {
	switch v := v.(type) {
	case *ssa.Global:
		s.readsOutside = true
		s.outside.add(s.code.Global(v), s.linker.Types.Real(pointee(v.Type())).Current())
		return objects{s.captured: true}
	case *ssa.Function:
		o := s.made(v)
		if o.fn == nil {
			o.fn = new(s.code.Callee(v))
		}
		return objects{o: true}
	}
	return s.refers[v]
}

func (s site) instruction(instruction ssa.Instruction) {
	switch v := instruction.(type) {
	case *ssa.Go, *ssa.Send, *ssa.Select, *ssa.MakeChan:
		s.unsafe = true
	case *ssa.Store:
		s.write(s.of(v.Addr), s.of(v.Val))
	case *ssa.MapUpdate:
		s.write(s.of(v.Map), union(s.of(v.Key), s.of(v.Value)))
	case *ssa.Return:
		results := s.results[v.Parent()]
		for _, result := range v.Results {
			s.grow(&results, s.of(result))
		}
		s.results[v.Parent()] = results
	case *ssa.Defer:
		s.call(v.Common(), nil)
	case *ssa.Call:
		s.flow(v, s.call(v.Common(), v))
	case ssa.Value:
		s.flow(v, s.value(v))
	}
}

func (s site) value(v ssa.Value) objects {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap:
		return objects{s.made(v): true}
	case *ssa.Convert:
		s.unsafe = s.unsafe || isUnsafePointer(v.Type()) || isUnsafePointer(v.X.Type())
		return objects{s.made(v): true}
	case *ssa.MakeInterface:
		box := s.made(v)
		box.boxed = v.X.Type()
		s.grow(&box.contents, s.of(v.X))
		return objects{box: true}
	case *ssa.MakeClosure:
		for i, binding := range v.Bindings {
			s.flow(v.Fn.(*ssa.Function).FreeVars[i], s.of(binding))
		}
		return s.of(v.Fn)
	case *ssa.TypeAssert:
		if types.IsInterface(v.AssertedType) {
			return s.of(v.X)
		}
		return load(s.of(v.X))
	case *ssa.UnOp:
		s.unsafe = s.unsafe || v.Op == token.ARROW
		return load(s.of(v.X))
	case *ssa.Lookup:
		return load(s.of(v.X))
	case *ssa.Next:
		return load(s.of(v.Iter))
	}
	all := objects{} // The rest give their operands, or parts of them.
	for _, operand := range v.(ssa.Instruction).Operands(nil) {
		maps.Copy(all, s.of(*operand))
	}
	return all
}

func isUnsafePointer(t types.Type) bool {
	return types.Identical(t.Underlying(), types.Typ[types.UnsafePointer])
}

func (s site) builtin(name string, args []ssa.Value, result ssa.Value) objects {
	switch name {
	case "len", "cap", "min", "max", "real", "imag", "complex", "panic", "Sizeof", "Alignof", "ssa:deferstack":
		return nil
	case "ssa:wrapnilchk":
		return s.of(args[0])
	case "recover":
		return objects{s.given: true}
	case "clear", "delete":
		s.write(s.of(args[0]), nil)
		return nil
	case "copy":
		s.write(s.of(args[0]), load(s.of(args[1])))
		return nil
	case "append":
		return s.appended(args, result)
	}
	s.unsafe = true
	return nil
}

func (s site) appended(args []ssa.Value, result ssa.Value) objects {
	targets := objects{s.made(result): true}
	if !hasNoRoom(args[0]) {
		maps.Copy(targets, s.of(args[0]))
	}
	var elements objects
	if slice, ok := result.Type().Underlying().(*types.Slice); !ok || hasReferences(slice.Elem()) {
		elements = load(union(s.of(args[0]), s.of(args[1])))
	}
	s.write(targets, elements)
	return targets
}

// hasNoRoom recognises s[:0:0], which is how a slice is cloned.
func hasNoRoom(v ssa.Value) bool {
	slice, ok := v.(*ssa.Slice)
	if !ok {
		return false
	}
	limit, ok := slice.Max.(*ssa.Const)
	return ok && limit.Value != nil && constant.Sign(limit.Value) == 0
}
