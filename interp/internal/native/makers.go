package native

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"gospark/interp/internal/link"
)

// printMakers prints the program's one exported function, which makes func values.
func (p *printer) printMakers(entry *link.Code) {
	var text, cases strings.Builder
	for i, code := range p.makers {
		fn := code.SSA()
		captures, declaredCaptures := p.declare("c", shadowsOf(p.types, fn.FreeVars))
		parameters, declared := p.declare("p", shadowsOf(p.types, fn.Params))
		results, declaredResults := p.declare("r", p.types.Shadows(fn.Signature.Results()))
		call := fmt.Sprintf("%s(%s)", p.name(code), join([]string{"e, 0"}, parameters, captures))
		fmt.Fprintf(&text, "func %sm%d(%s) P { return as[P](func(%s) (%s) { %s; return }) }\n",
			prefix, firstMaker+i, join([]string{"e *E"}, declaredCaptures), join(declared), join(declaredResults), assigning(results, call))
		fmt.Fprintf(&cases, "case %d: return %s\n", firstMaker+i, p.made(firstMaker+i))
	}
	signature := entry.SSA().Signature
	fmt.Fprintf(&cases, "case %d: return %s\n", makeFunc, p.guarded(p.made(firstMaker), signature, true))
	cases.WriteString(p.loops(entry))
	fmt.Fprintf(&p.out, "//line makers:1\n%sfunc %sMake(environment P, which int, captures []P) P {\ne := (*E)(environment)\nswitch which {\n%s}\nreturn nil\n}\n",
		&text, prefix, &cases)
}

// captureLoads spells a function's captured values, given their addresses.
func (p *printer) captureLoads(code *link.Code) (loads []string) {
	for i, t := range shadowsOf(p.types, code.SSA().FreeVars) {
		loads = append(loads, fmt.Sprintf("*(*%s)(captures[%d])", p.spell(t), i))
	}
	return loads
}

func (p *printer) made(maker int) string {
	return fmt.Sprintf("%sm%d(%s)", prefix, maker, join([]string{"e"}, p.captureLoads(p.makers[maker-firstMaker])))
}

// guarded wraps a func value that the engine calls, and the iterators that it returns, to note the lines of a panic.
func (p *printer) guarded(value string, signature *types.Signature, mayReturnIterator bool) string {
	shadow := p.types.Signature(nil, signature)
	parameters, declared := p.declare("p", slices.Collect(shadow.Ins()))
	results, declaredResults := p.declare("r", slices.Collect(shadow.Outs()))
	body := assigning(results, fmt.Sprintf("%s(%s)", p.cast(shadow, "f"), join(parameters)))
	for i, name := range results {
		result := signature.Results().At(i).Type()
		if iterator, ok := result.Underlying().(*types.Signature); ok && mayReturnIterator && isIterator(iterator) {
			body += fmt.Sprintf("; %s = %s", name, p.guarded(name, iterator, false))
		} else if holdsFuncs(result, nil) {
			panic(obstacle("it returns a func, which would outlive the job"))
		}
	}
	return fmt.Sprintf("func(f P) P { if f == nil { return nil }; return as[P](func(%s) (%s) { "+
		"returned := false; defer func() { if !returned { e.unwinding() } }(); %s; returned = true; return }) }(%s)",
		join(declared), join(declaredResults), body, value)
}

func isIterator(signature *types.Signature) bool {
	if signature.Params().Len() != 1 || signature.Results().Len() != 0 {
		return false
	}
	yield, ok := signature.Params().At(0).Type().Underlying().(*types.Signature)
	return ok && !holdsFuncs(yield.Params(), nil)
}

// loops spells the cases for the loops over batches, which take the address of each slice's first element.
func (p *printer) loops(entry *link.Code) string {
	fn := entry.SSA()
	parameters, results := shadowsOf(p.types, fn.Params), p.types.Shadows(fn.Signature.Results())
	var setup string
	captures, _ := p.declare("c", shadowsOf(p.types, fn.FreeVars))
	if captures != nil {
		setup = join(captures) + " := " + join(p.captureLoads(entry)) + "; "
	}
	var columns string
	var cells []string
	for i, t := range slices.Concat(parameters, results) {
		columns += fmt.Sprintf("s%d := unsafe.Slice((*%s)(columns[%[1]d]), n); ", i, p.spell(t))
		cells = append(cells, fmt.Sprintf("s%d[i]", i))
	}
	call := func(arguments ...string) string {
		return fmt.Sprintf("%s(%s)", p.name(entry), join([]string{"e, 1"}, arguments, captures))
	}
	text := fmt.Sprintf("case %d: %sreturn as[P](func(n int, columns []P) { %sfor i := range n { _ = i; %s } })\n",
		makeMap, setup, columns, assigning(cells[len(parameters):], call(cells[:len(parameters)]...)))
	if len(parameters) == 2 && len(results) == 1 && parameters[0] == results[0] {
		text += fmt.Sprintf("case %d: %sreturn as[P](func(totals []%s, groups []int32, values []%s) { "+
			"if groups == nil { total := totals[0]; for i := range values { total = %s }; totals[0] = total; return }; "+
			"for i, g := range groups[:len(values)] { totals[g] = %s } })\n",
			makeFold, setup, p.spell(parameters[0]), p.spell(parameters[1]), call("total", "values[i]"), call("totals[g]", "values[i]"))
	}
	return text
}
