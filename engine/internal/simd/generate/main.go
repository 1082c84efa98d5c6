// Command generate writes the AVX2 loops of package simd. It is a module of its
// own, so that avo is no dependency of the product.
//
// Each loop takes a count of rows that is a positive multiple of its step.
package main

import (
	"flag"
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var widths = []int{1, 2, 4, 8}

func main() {
	family := flag.String("family", "", "the loops to write")
	flag.Parse()
	asm.ConstraintExpr("!purego")
	map[string]func(){
		"comparisons": comparisons, "lookups": lookups, "widths": widthLoops, "arithmetic": arithmetic, "text": textLoops, "memory": memoryLoops,
	}[*family]()
	asm.Generate()
}

// begin starts a function whose name ends in the bits of each width.
func begin(name, signature string, widths ...int) {
	for i, width := range widths {
		if i > 0 {
			name += "x"
		}
		name += fmt.Sprint(8 * width)
	}
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func param(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// emit adds an instruction by name, with the suffix for lanes of that width.
func emit(opcode string, width int, sources []operand.Op, out reg.Register) {
	asm.Instruction(&ir.Instruction{
		Opcode: opcode + suffix(width), Operands: append(sources, out), Inputs: sources, Outputs: []operand.Op{out},
		ISA: []string{"AVX2"},
	})
}

func suffix(width int) string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[width] }

// lanes returns the result of an instruction on lanes of that width, with operands in Go's order.
func lanes(opcode string, width int, sources ...operand.Op) reg.VecVirtual {
	out := asm.YMM()
	emit(opcode, width, sources, out)
	return out
}

// apply returns the result of an instruction of two operands, in Go's order.
func apply(instruction func(a, b, out operand.Op), a, b operand.Op) reg.VecVirtual {
	out := asm.YMM()
	instruction(a, b, out)
	return out
}

// variadic adapts the instructions that also have AVX-512 forms to apply.
func variadic(instruction func(...operand.Op)) func(a, b, out operand.Op) {
	return func(a, b, out operand.Op) { instruction(a, b, out) }
}

func broadcast(value reg.Register, width int) reg.VecVirtual {
	low := asm.XMM()
	asm.VMOVQ(value, low)
	return lanes("VPBROADCAST", width, low)
}

func constant(value uint64, width int) reg.VecVirtual {
	r := asm.GP64()
	asm.MOVQ(operand.U64(value), r)
	return broadcast(r, width)
}

// array is a parameter that points at values of a width.
type array struct {
	base  reg.Register
	width int
}

func arrayParam(name string, width int) array { return array{base: param(name), width: width} }

// at addresses the value that lies offset rows past row.
func (a array) at(row reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: a.base, Index: row, Scale: uint8(a.width), Disp: offset * a.width}
}

// load reads a vector of lanes that are as wide as the array's values, or wider.
func (a array) load(row reg.Register, offset, width int) reg.VecVirtual {
	if width > a.width {
		return lanes("VPMOVSX"+suffix(a.width), width, a.at(row, offset))
	}
	out := asm.YMM()
	asm.VMOVDQU(a.at(row, offset), out)
	return out
}

// prefetch asks for the values one batch past the next step, since a cached column's batches lie end to end.
func (a array) prefetch(row reg.Register, step int) {
	const batchRows, cacheLine = 2048, 64
	for offset := 0; offset < step; offset += cacheLine / a.width {
		asm.PREFETCHT1(a.at(row, batchRows+offset))
	}
}

// loop runs body for each step of the parameter rows.
func loop(step int, body func(row reg.Register)) {
	rows, row := param("rows"), asm.GP64()
	asm.XORQ(row, row)
	asm.Label("loop")
	body(row)
	asm.ADDQ(operand.U8(step), row)
	asm.CMPQ(row, rows)
	asm.JL(operand.LabelRef("loop"))
}
