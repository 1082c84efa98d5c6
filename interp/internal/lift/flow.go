package lift

import (
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/link"
	"gospark/interp/internal/lower"
	"gospark/plans/expr"
)

// frame is one call of an interpreted function. Each of its blocks runs at most once, after all that lead to it.
type frame struct {
	*lifter
	code      *link.Code
	registers map[ssa.Value]value
	ran       map[*ssa.BasicBlock]*exit
}

// exit is how rows leave a block.
type exit struct {
	path   expr.Expr
	memory memory
	// Rows go to then, or to otherwise if there is a condition and it is false. A nil block is the caller.
	condition       expr.Expr
	then, otherwise *ssa.BasicBlock
	results         []value
	// panics says that no row leaves.
	panics bool
}

func (e *exit) leadsTo(block *ssa.BasicBlock) bool {
	return e != nil && !e.panics && (e.then == block || e.condition != nil && e.otherwise == block)
}

func (l *lifter) run(f *function, arguments []value) []value {
	fn := f.Code.SSA()
	if slices.Contains(l.calls, fn) {
		panic(refusal("it is recursive"))
	}
	fr := &frame{lifter: l, code: f.Code, registers: map[ssa.Value]value{}, ran: map[*ssa.BasicBlock]*exit{}}
	for i, parameter := range fn.Params {
		fr.registers[parameter] = arguments[i]
	}
	for i, captured := range fn.FreeVars {
		fr.registers[captured] = f.captures[i]
	}
	path, before := l.path, l.memory
	l.calls = append(l.calls, fn)
	defer func() { l.path, l.calls = path, l.calls[:len(l.calls)-1] }()

	l.memory = maps.Clone(before)
	for i, block := range lower.ReversePostorder(fn) {
		if i == 0 || fr.enter(block) {
			fr.ran[block] = fr.runBlock(block)
		}
	}
	return fr.leave(fn, before)
}

// leave joins the function's returns.
func (fr *frame) leave(fn *ssa.Function, before memory) []value {
	resultTypes := elementTypes(fn.Signature.Results())
	results := make([]value, len(resultTypes))
	for i, t := range resultTypes {
		if results[i] = fr.arriving(fn.Blocks[0], nil, t, func(from *ssa.BasicBlock) value { return fr.ran[from].results[i] }); results[i] == nil {
			results[i] = fr.zero(t)
		}
	}
	if !fr.joinMemory(fn.Blocks[0], nil, fn.Blocks) {
		fr.memory = before
	}
	return results
}

// enter joins the ways into a block, and reports whether there is any.
func (fr *frame) enter(block *ssa.BasicBlock) bool {
	start := block.Idom()
	if !fr.joinMemory(start, block, block.Preds) {
		return false
	}
	fr.path = fr.sized(and(fr.ran[start].path, fr.reaches(start, block, map[*ssa.BasicBlock]expr.Expr{})))
	for _, instruction := range block.Instrs {
		phi, ok := instruction.(*ssa.Phi)
		if !ok {
			break
		}
		fr.registers[phi] = fr.arriving(start, block, phi.Type(), func(from *ssa.BasicBlock) value {
			return fr.operand(phi.Edges[slices.Index(block.Preds, from)])
		})
	}
	return true
}

// joinMemory takes the memory of those candidates that lead to target, and reports whether any does.
func (fr *frame) joinMemory(start, target *ssa.BasicBlock, candidates []*ssa.BasicBlock) bool {
	joined, differing, isReached := memory{}, map[*variable]bool{}, false
	for _, from := range candidates {
		if !fr.ran[from].leadsTo(target) {
			continue
		}
		isReached = true
		for variable, v := range fr.ran[from].memory {
			if fr.step(); joined[variable] != nil && joined[variable] != v {
				differing[variable] = true
			}
			joined[variable] = v
		}
	}
	for variable := range differing {
		joined[variable] = fr.arriving(start, target, variable.t, func(from *ssa.BasicBlock) value { return fr.ran[from].memory[variable] })
	}
	fr.memory = joined
	return isReached
}

// reaches gives the condition on which rows go from one block to target.
func (fr *frame) reaches(from, target *ssa.BasicBlock, known map[*ssa.BasicBlock]expr.Expr) expr.Expr {
	e := fr.ran[from]
	switch {
	case from == target || e == nil || e.panics:
		return truth(from == target)
	case known[from] != nil:
	case e.condition == nil:
		known[from] = fr.reaches(e.then, target, known)
	default:
		known[from] = fr.sized(when(e.condition, fr.reaches(e.then, target, known), fr.reaches(e.otherwise, target, known)))
	}
	return known[from]
}

// arriving gives the t that rows from start bring to target, given what each block just before that has.
func (fr *frame) arriving(start, target *ssa.BasicBlock, t types.Type, brought func(from *ssa.BasicBlock) value) value {
	known := map[*ssa.BasicBlock]value{}
	var after func(*ssa.BasicBlock) value
	along := func(from, to *ssa.BasicBlock) value {
		if to == target {
			return brought(from)
		}
		return after(to)
	}
	after = func(block *ssa.BasicBlock) value {
		v, isKnown := known[block]
		if e := fr.ran[block]; !isKnown && e != nil && !e.panics {
			if fr.step(); e.condition == nil {
				v = along(block, e.then)
			} else {
				v = fr.join(e.condition, along(block, e.then), along(block, e.otherwise), t)
			}
			known[block] = v
		}
		return v
	}
	return after(start)
}

func (fr *frame) runBlock(block *ssa.BasicBlock) *exit {
	if fr.panicsIn(block, truth(true)) {
		return &exit{path: fr.path, panics: true}
	}
	last := len(block.Instrs) - 1
	for _, instruction := range block.Instrs[:last] {
		if fr.step(); instruction.Pos().IsValid() {
			fr.position = instruction.Pos()
		}
		fr.execute(instruction)
	}
	e := &exit{path: fr.path, memory: fr.memory}
	switch end := block.Instrs[last].(type) {
	case *ssa.Return:
		e.results = fr.operands(end.Results)
		return e
	case *ssa.If:
		fr.branch(e, fr.scalar(fr.operand(end.Cond)), block.Succs[0], block.Succs[1])
	default:
		e.then = block.Succs[0]
	}
	for _, next := range block.Succs {
		if e.leadsTo(next) && (next == block || fr.ran[next] != nil || next.Dominates(block)) {
			panic(refusal("it has a loop"))
		}
	}
	return e
}

// branch makes a jump of a branch whose other way is never taken, or panics.
func (fr *frame) branch(e *exit, condition expr.Expr, then, otherwise *ssa.BasicBlock) {
	switch {
	case isTruth(condition, true):
		e.then = then
	case isTruth(condition, false), fr.panicsIn(then, condition):
		e.then = otherwise
	case fr.panicsIn(otherwise, not(condition)):
		e.then = then
	default:
		e.condition, e.then, e.otherwise = condition, then, otherwise
	}
}

// panicsIn reports whether a block ends in a panic, and if so records that the rows where condition
// is true go there. The block is not lifted: the func itself will be called to make the panic's value.
func (fr *frame) panicsIn(block *ssa.BasicBlock, condition expr.Expr) bool {
	end, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Panic)
	if !ok {
		return false
	}
	message, isConstant := "the func called panic", false
	if box, ok := end.X.(*ssa.MakeInterface); ok && len(block.Instrs) == 2 {
		if known, ok := box.X.(*ssa.Const); ok && known.Value != nil {
			message, isConstant = known.Value.ExactString(), true
		}
	}
	fr.position, fr.lifting.Opaque = end.Pos(), fr.lifting.Opaque || !isConstant
	fr.panicIf(condition, message)
	return true
}
