package effects

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/link"
)

// mutators start the names of the library's functions that change their first argument.
var mutators = []string{
	"sync/atomic.Add", "sync/atomic.Store", "sync/atomic.Swap", "sync/atomic.CompareAndSwap", "(*sync/atomic.", "(*sync.Map).Store",
	"(*sync.Map).LoadOrStore", "(*bytes.Buffer).Write", "(*strings.Builder).Write", "(*container/list.List).Push", "maps.Copy",
}

// Writes returns the places at which an interpreted func, or what it calls, is sure to change a captured or global variable.
func Writes(linker *link.Linker, f link.Func) (places []token.Pos) {
	p := newProof(linker, f)
	for p.changed = true; p.changed; {
		p.pass(f)
	}
	for _, code := range p.reached {
		for _, block := range code.SSA().Blocks {
			for _, instruction := range block.Instrs {
				if target := changedBy(instruction, code); target != nil {
					if to := (site{p, code}).of(target); len(to) == 1 && to[p.captured] {
						places = append(places, instruction.Pos())
					}
				}
			}
		}
	}
	return places
}

func changedBy(instruction ssa.Instruction, code *link.Code) ssa.Value {
	switch v := instruction.(type) {
	case *ssa.Store:
		return v.Addr
	case *ssa.MapUpdate:
		return v.Map
	case ssa.CallInstruction:
		builtin, isBuiltin := v.Common().Value.(*ssa.Builtin)
		isMutator := isBuiltin && slices.Contains([]string{"clear", "copy", "delete"}, builtin.Name())
		if callee := v.Common().StaticCallee(); callee != nil {
			name := code.Callee(callee).Name()
			isMutator = !strings.HasSuffix(name, ".Load") && slices.ContainsFunc(mutators, func(start string) bool { return strings.HasPrefix(name, start) })
		}
		if isMutator {
			return v.Common().Args[0]
		}
	}
	return nil
}
