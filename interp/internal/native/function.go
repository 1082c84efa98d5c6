package native

import (
	"fmt"
	"go/token"
	"go/types"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/link"
	"gospark/interp/internal/lower"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/vm"
)

// function prints one function: its variables, and then one statement a line.
// It takes the environment e, the count d of the direct calls that led to it, its parameters, and its captures.
type function struct {
	*printer
	code *link.Code
	fn   *ssa.Function

	names           map[ssa.Value]string
	variables, body strings.Builder
	count           int
	block           *ssa.BasicBlock
	position        token.Pos
	// mayRecurse is set by a call that could lead back to the function.
	mayRecurse bool
}

func newFunction(p *printer, code *link.Code) *function {
	return &function{printer: p, code: code, fn: code.SSA(), names: map[ssa.Value]string{}, position: code.SSA().Pos()}
}

const poll = "if atomic.LoadUint32(e.attention) != 0 { e.poll() }"

func (f *function) print() {
	parameters, declared := f.declare("p", shadowsOf(f.types, f.fn.Params))
	captures, declaredCaptures := f.declare("c", shadowsOf(f.types, f.fn.FreeVars))
	_, results := f.declare("r", f.types.Shadows(f.fn.Signature.Results()))
	for i, parameter := range f.fn.Params {
		f.names[parameter] = parameters[i]
		f.checkSize(f.shadow(parameter))
	}
	for i, captured := range f.fn.FreeVars {
		f.names[captured] = captures[i]
	}
	start := f.lineDirective()
	f.keepResults()
	for _, f.block = range f.fn.Blocks {
		if f.block == f.fn.Recover {
			continue
		}
		if len(f.block.Preds) > 0 {
			fmt.Fprintf(&f.body, "L%d:\n", f.block.Index)
		}
		for _, instruction := range f.block.Instrs {
			f.position = lower.PositionOf(instruction, f.position)
			f.instruction(instruction)
		}
	}
	var checks string
	if f.mayRecurse {
		checks = "if d&63 == 0 { e.checkDepth(d) }; " + poll + ";"
	}
	fmt.Fprintf(&f.out, "%sfunc %s(%s) (%s) { %s\n%s%s}\n", start, f.name(f.code),
		join([]string{"e *E, d int"}, declared, declaredCaptures), join(results), checks, &f.variables, &f.body)
}

// keepResults makes the function return what its deferred calls leave in its result variables.
func (f *function) keepResults() {
	if f.fn.Recover == nil {
		return
	}
	for i, result := range f.fn.Recover.Instrs[len(f.fn.Recover.Instrs)-1].(*ssa.Return).Results {
		if load, ok := result.(*ssa.UnOp); ok {
			f.line("defer func() { if %s != nil { r%d = %s } }()", f.operand(load.X), i, f.place(load.X))
		}
	}
}

// lineDirective gives the next line a number that leads back to the cell.
func (f *function) lineDirective() string {
	if lower.IsWrapper(f.fn) {
		return "//line native:1\n"
	}
	f.places = append(f.places, vm.Call{Function: f.fn.Name(), Position: f.position})
	return fmt.Sprintf("//line native:%d\n", len(f.places))
}

func (f *function) line(format string, arguments ...any) {
	fmt.Fprintf(&f.body, "%s%s\n", f.lineDirective(), fmt.Sprintf(format, arguments...))
}

func (f *function) refuse(what string) {
	if name, _, _ := strings.Cut(f.fn.Name(), "$"); f.numbers[f.fn] > 0 && f.fn.Parent() == nil {
		panic(obstacle(fmt.Sprintf("it calls %s, which %s", name, what)))
	}
	panic(obstacle("it " + what))
}

// isLibrary reports whether the function is a library's, and not a cell's.
func (f *function) isLibrary() bool {
	root := f.fn
	for root.Parent() != nil {
		root = root.Parent()
	}
	return root.Object() != nil && root.Object().Pkg() != nil && root.Object().Pkg().Path() != reify.MainPath
}

func (f *function) shadow(v ssa.Value) reflect.Type { return f.types.Shadow(v.Type()) }

func (f *function) checkSize(t reflect.Type) {
	if t.Size() > maxValue {
		f.refuse(fmt.Sprintf("has a value of over %d KB", maxValue>>10))
	}
}

// variable declares one, whose type and any value are in spec.
func (f *function) variable(spec string) string {
	f.count++
	fmt.Fprintf(&f.variables, "var v%d %s; _ = v%[1]d\n", f.count, spec)
	return fmt.Sprint("v", f.count)
}

func (f *function) typedVariable(t reflect.Type) string {
	f.checkSize(t)
	return f.variable(f.spell(t))
}

// register returns the variable that holds v. For a local Alloc, it is the allocated variable itself.
func (f *function) register(v ssa.Value) string {
	if f.names[v] == "" && isLocal(v) {
		f.names[v] = f.typedVariable(f.types.Shadow(lower.Pointee(v)))
	} else if f.names[v] == "" {
		f.names[v] = f.typedVariable(f.shadow(v))
	}
	return f.names[v]
}

func (f *function) set(v ssa.Value, format string, arguments ...any) {
	f.line("%s = %s", f.register(v), fmt.Sprintf(format, arguments...))
}

// targets returns where to assign each part of a value that may be a tuple.
func (f *function) targets(v ssa.Value) []string {
	tuple, isTuple := v.Type().(*types.Tuple)
	if !isTuple {
		return []string{f.register(v)}
	}
	targets := slices.Repeat([]string{"_"}, tuple.Len())
	for _, user := range *v.Referrers() {
		if extract, ok := user.(*ssa.Extract); ok && len(*extract.Referrers()) > 0 {
			if targets[extract.Index] != "_" {
				f.refuse("extracts a result twice")
			}
			targets[extract.Index] = f.register(extract)
		}
	}
	return targets
}

// operand spells a value. A constant is a variable, since Go would fold it with other rules.
func (f *function) operand(v ssa.Value) string {
	switch v := v.(type) {
	case *ssa.Const:
		return f.constant(v)
	case *ssa.Global:
		f.discover(f.code.Global(v), lower.Pointee(v))
		return f.slot(v.Object(), f.code.Global(v))
	case *ssa.Function:
		return f.funcValue(v, nil)
	}
	if isLocal(v) {
		return "P(&" + f.place(v) + ")"
	}
	return f.register(v)
}

func (f *function) operands(values ...ssa.Value) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = f.operand(value)
	}
	return texts
}

func (f *function) constant(c *ssa.Const) string {
	t := f.shadow(c)
	if c.Value == nil {
		return f.typedVariable(t)
	}
	var text string
	switch value := lower.Constant(c.Value, t); {
	case t == pointerType:
		f.refuse("uses package unsafe")
	case t.Kind() == reflect.String:
		text = strconv.QuoteToASCII(value.String())
	case value.CanFloat() && math.IsInf(value.Float(), 0):
		text = fmt.Sprintf("%v(math.Inf(%v))", t, math.Copysign(1, value.Float()))
	case value.CanFloat() || value.CanComplex():
		text = fmt.Sprintf("%x", value.Interface())
	default:
		text = fmt.Sprint(value.Interface())
	}
	return f.variable(f.spell(t) + " = " + text)
}

// jump spells an edge: it sets the target's phis, all at once, and goes there.
func (f *function) jump(target *ssa.BasicBlock) string {
	var text string
	var phis, sources []string
	for _, instruction := range target.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			phis, sources = append(phis, f.register(phi)), append(sources, f.operand(phi.Edges[slices.Index(target.Preds, f.block)]))
		}
	}
	if phis != nil {
		text = assigning(phis, join(sources)) + "; "
	}
	if target.Index <= f.block.Index && reaches(target, f.block) {
		text += poll + "; "
	}
	return fmt.Sprintf("%sgoto L%d", text, target.Index)
}

// reaches reports whether an edge from last to first may close a loop in which no block comes before first.
// Every loop has such an edge, and few loops have two.
func reaches(first, last *ssa.BasicBlock) bool {
	seen := map[*ssa.BasicBlock]bool{}
	var visit func(*ssa.BasicBlock) bool
	visit = func(block *ssa.BasicBlock) bool {
		if block.Index < first.Index || seen[block] {
			return false
		}
		seen[block] = true
		return block == last || slices.ContainsFunc(block.Succs, visit)
	}
	return visit(first)
}
