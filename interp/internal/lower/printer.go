package lower

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

var (
	intType     = reflect.TypeFor[int]()
	pointerType = reflect.TypeFor[unsafe.Pointer]()
)

// printer prints one function.
type printer struct {
	fn     *ssa.Function
	types  *reify.Types
	linker Linker
	*plan
	registers

	exports     map[string]reflect.Value
	exportNames map[any]string
	functions   map[*ssa.Function]*vm.Function

	out      *strings.Builder
	block    *ssa.BasicBlock
	position token.Pos
	jumpedTo map[*ssa.BasicBlock]bool
	// notNil holds the blocks in which each pointer has been checked.
	notNil map[ssa.Value][]*ssa.BasicBlock
	// turns is the register that counts loop iterations between polls.
	turns string
}

func newPrinter(fn *ssa.Function, types *reify.Types, linker Linker) *printer {
	p := &printer{
		fn: fn, types: types, linker: linker, registers: newRegisters(),
		exports: map[string]reflect.Value{}, exportNames: map[any]string{}, functions: map[*ssa.Function]*vm.Function{},
		jumpedTo: map[*ssa.BasicBlock]bool{}, notNil: map[ssa.Value][]*ssa.BasicBlock{},
	}
	p.plan = newPlan(fn, types)
	return p
}

func (p *printer) line(format string, arguments ...any) {
	fmt.Fprintf(p.out, "\t"+format+"\n", arguments...)
}

// function returns a Go file that declares fn as F.
func (p *printer) function() string {
	parameters := []string{"fr " + p.typeName(reflect.TypeFor[*vm.Frame]())}
	declare := func(v ssa.Value) {
		p.names[v] = fmt.Sprint("p", len(parameters))
		parameters = append(parameters, p.names[v]+" "+p.typeName(p.shadow(v)))
	}
	for _, parameter := range p.fn.Params {
		declare(parameter)
	}
	for _, captured := range p.fn.FreeVars {
		declare(captured)
	}
	var results []string
	for result := range p.fn.Signature.Results().Variables() {
		results = append(results, fmt.Sprint("r", len(results), " ", p.typeName(p.valueShadow(result.Type()))))
	}

	texts := make([]string, len(p.order))
	for i, block := range p.order {
		texts[i] = p.printBlock(block)
	}
	p.out = new(strings.Builder)
	fmt.Fprintf(p.out, "package main\nimport \"x\"\nfunc F(%s) (%s) {\n", join(parameters), join(results))
	for i, t := range p.registerTypes {
		p.line("var %s %s", registerName(i), p.typeName(t))
	}
	for i, block := range p.order {
		if p.jumpedTo[block] {
			// yaegi loses a label that is on another label or on a bare return.
			if fmt.Fprintf(p.out, "L%d:\n", block.Index); texts[i] == "" || strings.HasPrefix(texts[i], "\treturn \n") {
				p.line("{}")
			}
		}
		p.out.WriteString(texts[i])
	}
	return p.out.String() + "}\n"
}

func join(texts []string) string { return strings.Join(texts, ", ") }

func (p *printer) printBlock(block *ssa.BasicBlock) string {
	p.out, p.block = new(strings.Builder), block
	for _, instruction := range block.Instrs {
		p.position = PositionOf(instruction, p.position)
		p.instruction(instruction)
		p.release(p.dying[instruction])
	}
	return p.out.String()
}

// PositionOf falls back on an operand's or the last known position, as go/ssa leaves some out.
func PositionOf(instruction ssa.Instruction, previous token.Pos) token.Pos {
	if position := instruction.Pos(); position.IsValid() {
		return position
	}
	if value, ok := instruction.(ssa.Value); ok {
		for _, user := range *value.Referrers() {
			if _, isPhi := user.(*ssa.Phi); !isPhi && user.Pos().IsValid() {
				return user.Pos()
			}
		}
	}
	return previous
}

// turnsPerPoll is how many loop iterations pass between checks for an interrupt.
const turnsPerPoll = 200

// jump follows an edge: it sets the target's phis, all at once, and goes there.
func (p *printer) jump(target *ssa.BasicBlock, mayFallThrough bool) {
	edge := slices.Index(target.Preds, p.block)
	var destinations, sources []string
	for _, instruction := range target.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok && phi.Edges[edge] != phi {
			source := p.operand(phi.Edges[edge])
			if slices.Contains(destinations, source) {
				source = p.scratchCopy(p.shadow(phi), source)
			}
			destinations, sources = append(destinations, p.destination(phi)), append(sources, source)
		}
	}
	for i, destination := range destinations {
		p.line("%s = %s", destination, sources[i])
	}
	if p.rank[target] <= p.rank[p.block] {
		p.poll()
	}
	if !mayFallThrough || p.rank[target] != p.rank[p.block]+1 {
		p.jumpedTo[target] = true
		p.line("goto L%d", target.Index)
	}
}

func (p *printer) poll() {
	if p.turns == "" {
		p.turns = p.fresh(intType)
	}
	p.line("%s++", p.turns)
	p.line("if %s > %s {", p.turns, p.constant(turnsPerPoll))
	p.line("%s = %s", p.turns, p.constant(0))
	p.try(nil, vm.Poll)
	p.line("}")
}

// export makes a value known to the text, once for each key.
func (p *printer) export(prefix string, key any, value func() reflect.Value) string {
	name, ok := p.exportNames[key]
	if !ok {
		name = fmt.Sprint(prefix, len(p.exports))
		p.exports[name], p.exportNames[key] = value(), name
	}
	return "x." + name
}

func (p *printer) typeName(t reflect.Type) string {
	if t.PkgPath() == "" && t.Name() != "" {
		return t.Name()
	}
	return p.export("T", t, func() reflect.Value { return reflect.Zero(reflect.PointerTo(t)) })
}

func (p *printer) constant(value any) string {
	return p.export("C", value, func() reflect.Value { return reflect.ValueOf(value) })
}

func (p *printer) zero(t reflect.Type) string {
	type zeroKey struct{ reflect.Type }
	return p.export("C", zeroKey{t}, func() reflect.Value { return reflect.Zero(t) })
}

// input is an operand of an Op.
type input struct {
	text   string
	shadow reflect.Type
}

func (p *printer) inputs(values ...ssa.Value) []input {
	inputs := make([]input, len(values))
	for i, value := range values {
		inputs[i] = input{p.operand(value), p.shadow(value)}
	}
	return inputs
}

// opCall returns the text that calls op.
func (p *printer) opCall(op vm.Op, results []reflect.Type, inputs []input) string {
	texts, parameters := []string{"fr"}, make([]reflect.Type, len(inputs))
	for i, in := range inputs {
		texts, parameters[i] = append(texts, in.text), in.shadow
	}
	name := fmt.Sprint("H", len(p.exports))
	p.exports[name] = op.Bind(p.position, parameters, results)
	return fmt.Sprintf("x.%s(%s)", name, join(texts))
}

// do prints an operation that cannot fail, and puts its results in result unless that is nil.
func (p *printer) do(result ssa.Value, op vm.Op, inputs ...input) {
	names, shadows := p.destinations(result)
	if call := p.opCall(op, shadows, inputs); slices.ContainsFunc(names, func(name string) bool { return name != "_" }) {
		p.line("%s = %s", join(names), call)
	} else {
		p.line("%s", call)
	}
}

// try is do for an operation that can fail.
func (p *printer) try(result ssa.Value, op vm.Op, inputs ...input) {
	p.do(result, op, inputs...)
	p.line("if fr.Unwinding { return }")
}

// failIf prints an operation that always fails, behind a condition.
func (p *printer) failIf(condition string, op vm.Op, inputs ...input) {
	p.line("if %s { %s; return }", condition, p.opCall(op, nil, inputs))
}
