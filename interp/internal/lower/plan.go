package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/reify"
)

// plan is what is decided about a function before it is printed. It aims at
// few registers, since yaegi allocates every one at each call.
type plan struct {
	// order is the blocks in reverse postorder, so that only loops jump back.
	order []*ssa.BasicBlock
	rank  map[*ssa.BasicBlock]int
	// folded values have no register, and are spelled out where they are used.
	folded map[ssa.Value]bool
	// inRegister marks the local variables that need no pointer.
	inRegister map[*ssa.Alloc]bool
	// results maps the result variables of a function with defers to their indexes.
	results map[ssa.Value]int
	// temporary values live within one block, and dying lists them by last use.
	temporary map[ssa.Value]bool
	dying     map[ssa.Instruction][]ssa.Value
}

// maxRegisterVariable is the size above which a variable is allocated only when it is reached.
const maxRegisterVariable = 512

func newPlan(fn *ssa.Function, reified *reify.Types) *plan {
	p := &plan{
		rank: map[*ssa.BasicBlock]int{}, folded: map[ssa.Value]bool{}, inRegister: map[*ssa.Alloc]bool{},
		results: map[ssa.Value]int{}, temporary: map[ssa.Value]bool{}, dying: map[ssa.Instruction][]ssa.Value{},
	}
	p.order = ReversePostorder(fn)
	for i, block := range p.order {
		p.rank[block] = i
	}
	if fn.Recover != nil {
		for i, result := range fn.Recover.Instrs[len(fn.Recover.Instrs)-1].(*ssa.Return).Results {
			if load, ok := result.(*ssa.UnOp); ok {
				p.results[load.X] = i
			}
		}
	}
	for _, block := range p.order {
		for i, instruction := range block.Instrs {
			switch v := instruction.(type) {
			case *ssa.Alloc:
				_, isResult := p.results[v]
				p.inRegister[v] = !v.Heap && !isResult && isOnlyAccessed(v) && reified.Shadow(Pointee(v)).Size() <= maxRegisterVariable
			case *ssa.FieldAddr:
				p.folded[v] = isOnlyAccessed(v)
			case *ssa.IndexAddr:
				p.folded[v] = isOnlyAccessed(v) && isIndexable(v, reified)
			case *ssa.BinOp:
				branch, isBranch := block.Instrs[i+1].(*ssa.If)
				p.folded[v] = isBranch && branch.Cond == v && len(*v.Referrers()) == 1 && isNativeComparison(v)
			}
		}
	}
	p.findLifetimes()
	return p
}

// ReversePostorder lists the blocks that the entry leads to, so that only loops jump back.
func ReversePostorder(fn *ssa.Function) (order []*ssa.BasicBlock) {
	seen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		seen[block] = true
		for _, successor := range block.Succs {
			if !seen[successor] {
				visit(successor)
			}
		}
		order = append(order, block)
	}
	visit(fn.Blocks[0])
	slices.Reverse(order)
	return order
}

// Pointee returns the type that a pointer points to.
func Pointee(pointer ssa.Value) types.Type {
	return pointer.Type().Underlying().(*types.Pointer).Elem()
}

// isOnlyAccessed reports whether an address is used only to reach what it points to.
func isOnlyAccessed(address ssa.Value) bool {
	return !slices.ContainsFunc(*address.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.UnOp:
			return user.Op != token.MUL
		case *ssa.Store:
			return user.Val == address
		case *ssa.FieldAddr, *ssa.IndexAddr:
			return false
		}
		return true
	})
}

// isIndexable reports whether the indexed sequence's shadow has its element's.
func isIndexable(address *ssa.IndexAddr, reified *reify.Types) bool {
	slice, isSlice := address.X.Type().Underlying().(*types.Slice)
	return !isSlice || reified.Shadow(slice).Elem() == reified.Shadow(slice.Elem())
}

// isNativeComparison reports whether yaegi's own operator does for a binary operation.
func isNativeComparison(v *ssa.BinOp) bool {
	switch v.X.Type().Underlying().(type) {
	case *types.Struct, *types.Array:
		return false
	case *types.Interface:
		return IsZero(v.X) || IsZero(v.Y)
	}
	return true
}

// IsZero reports whether v is the zero constant of a type that has no other constants.
func IsZero(v ssa.Value) bool {
	constant, ok := v.(*ssa.Const)
	return ok && constant.Value == nil
}

func (p *plan) findLifetimes() {
	lastUse := map[ssa.Value]ssa.Instruction{}
	var use func(ssa.Value, ssa.Instruction)
	use = func(v ssa.Value, user ssa.Instruction) {
		definition, ok := v.(ssa.Instruction)
		if !ok {
			return
		}
		if p.folded[v] {
			for _, operand := range definition.Operands(nil) {
				use(*operand, user)
			}
		}
		if lastUse[v] = user; definition.Block() != user.Block() {
			p.temporary[v] = false
		}
	}
	var defined []ssa.Value
	for _, block := range p.order {
		for _, instruction := range block.Instrs {
			if _, isPhi := instruction.(*ssa.Phi); isPhi {
				continue
			}
			for _, operand := range instruction.Operands(nil) {
				use(*operand, instruction)
			}
			if v, ok := instruction.(ssa.Value); ok {
				_, isExtract := v.(*ssa.Extract) // It is set earlier, with its tuple.
				p.temporary[v], lastUse[v], defined = !isExtract, instruction, append(defined, v)
			}
		}
		for _, v := range phiOperands(block) {
			use(v, block.Instrs[len(block.Instrs)-1])
		}
	}
	for _, v := range defined {
		if p.temporary[v] {
			p.dying[lastUse[v]] = append(p.dying[lastUse[v]], v)
		}
	}
}

// phiOperands returns the values that leave block for its successors' phis.
func phiOperands(block *ssa.BasicBlock) []ssa.Value {
	var values []ssa.Value
	for _, successor := range block.Succs {
		for _, instruction := range successor.Instrs {
			phi, ok := instruction.(*ssa.Phi)
			if !ok {
				break
			}
			values = append(values, phi.Edges[slices.Index(successor.Preds, block)])
		}
	}
	return values
}
