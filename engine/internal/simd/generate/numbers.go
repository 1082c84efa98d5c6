package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func widthLoops() {
	for i, width := range widths {
		minMax(width)
		for _, narrower := range widths[:i] {
			widen(narrower, width)
		}
	}
}

func arithmetic() {
	for _, width := range widths {
		affine(width)
		sum(width)
		product(4, width)
		product(8, width)
	}
	floatKeys()
	smallDivision("quotients")
	smallDivision("remainders")
	floats("add", asm.VADDPD)
	floats("subtract", asm.VSUBPD)
	floats("multiply", asm.VMULPD)
	floats("divide", asm.VDIVPD)
}

// writeLanes stores one vector at a time.
func writeLanes(width int, compute func(row reg.Register) reg.VecVirtual) {
	out := arrayParam("out", width)
	loop(32/width, func(row reg.Register) { asm.VMOVDQU(compute(row), out.at(row, 0)) })
	end()
}

// minMax stores two vectors of minima and two of maxima: one pair alone would wait on itself.
func minMax(width int) {
	begin("minMax", "func(out *[128]byte, values *byte, rows int)", width)
	values := arrayParam("values", width)
	var extremes [4]reg.VecVirtual
	for i := range extremes {
		extremes[i] = asm.YMM()
		asm.VMOVDQU(operand.Mem{Base: values.base}, extremes[i])
	}
	loop(64/width, func(row reg.Register) {
		for half := range 2 {
			v, low, high := values.load(row, half*32/width, width), extremes[half], extremes[2+half]
			if width == 8 {
				asm.VBLENDVPD(lanes("VPCMPGT", 8, v, low), v, low, low)
				asm.VBLENDVPD(lanes("VPCMPGT", 8, high, v), v, high, high)
			} else {
				emit("VPMINS", width, []operand.Op{v, low}, low)
				emit("VPMAXS", width, []operand.Op{v, high}, high)
			}
		}
	})
	out := param("out")
	for i, extreme := range extremes {
		asm.VMOVDQU(extreme, operand.Mem{Base: out, Disp: 32 * i})
	}
	end()
}

func widen(from, to int) {
	begin("widen", "func(out, values *byte, rows int)", from, to)
	values := arrayParam("values", from)
	writeLanes(to, func(row reg.Register) reg.VecVirtual { return values.load(row, 0, to) })
}

// times multiplies 64-bit lanes, which AVX2 can do only by halves.
func times(a, b reg.VecVirtual) reg.VecVirtual {
	high := func(v reg.VecVirtual) reg.VecVirtual { return lanes("VPSRL", 8, operand.U8(32), v) }
	cross := lanes("VPADD", 8, lanes("VPMULUD", 8, high(a), b), lanes("VPMULUD", 8, a, high(b)))
	return lanes("VPADD", 8, lanes("VPSLL", 8, operand.U8(32), cross), lanes("VPMULUD", 8, a, b))
}

func affine(width int) {
	begin("affine", "func(out *int64, values *byte, rows int, scale, offset int64)", width)
	values, scale, offset := arrayParam("values", width), broadcast(param("scale"), 8), broadcast(param("offset"), 8)
	writeLanes(8, func(row reg.Register) reg.VecVirtual {
		return lanes("VPADD", 8, offset, times(values.load(row, 0, 8), scale))
	})
}

// flippedPlus returns a function that gives (b ^ flip) + offset, which is offset-b-1 if flip is -1.
func flippedPlus(width int) func(row reg.Register) reg.VecVirtual {
	b, flip, offset := arrayParam("b", width), broadcast(param("flip"), 8), broadcast(param("offset"), 8)
	return func(row reg.Register) reg.VecVirtual {
		return lanes("VPADD", 8, offset, apply(asm.VPXOR, flip, b.load(row, 0, 8)))
	}
}

func sum(width int) {
	begin("sum", "func(out *int64, a, b *byte, rows int, flip, offset int64)", width)
	a, b := arrayParam("a", 8), flippedPlus(width)
	writeLanes(8, func(row reg.Register) reg.VecVirtual { return lanes("VPADD", 8, a.at(row, 0), b(row)) })
}

func product(left, right int) {
	begin("product", "func(out *int64, a, b *byte, rows int, flip, offset int64)", left, right)
	a, b := arrayParam("a", left), flippedPlus(right)
	writeLanes(8, func(row reg.Register) reg.VecVirtual { return times(a.load(row, 0, 8), b(row)) })
}

// smallDivision multiplies numbers of 31 bits by a reciprocal of 32.
func smallDivision(name string) {
	begin(name, "func(out, values *int64, rows int, divisor, reciprocal, shift uint64)")
	values, divisor := arrayParam("values", 8), broadcast(param("divisor"), 8)
	reciprocal, shift := broadcast(param("reciprocal"), 8), broadcast(param("shift"), 8)
	writeLanes(8, func(row reg.Register) reg.VecVirtual {
		dividends := values.load(row, 0, 8)
		quotients := lanes("VPSRLV", 8, shift, lanes("VPMULUD", 8, reciprocal, dividends))
		if name == "quotients" {
			return quotients
		}
		return lanes("VPSUB", 8, lanes("VPMULUD", 8, divisor, quotients), dividends)
	})
}

// floats moves on in each operand by its step, which is zero for a constant.
func floats(name string, instruction func(...operand.Op)) {
	begin(name+"Float", "func(out, a, b *float64, rows, stepA, stepB int)", 8)
	a, b, stepA, stepB := param("a"), param("b"), param("stepA"), param("stepB")
	writeLanes(8, func(reg.Register) reg.VecVirtual {
		v := asm.YMM()
		asm.VMOVUPD(operand.Mem{Base: a}, v)
		instruction(operand.Mem{Base: b}, v, v)
		asm.ADDQ(stepA, a)
		asm.ADDQ(stepB, b)
		return v
	})
}

// floatKeys flips all but the sign of each negative number, once zeros and NaNs have one form each.
func floatKeys() {
	const unordered = 0x03
	begin("floatKeys", "func(out *int64, values *float64, rows int)", 8)
	values, zero, greatest := arrayParam("values", 8), constant(0, 8), constant(1<<63-1, 8)
	writeLanes(8, func(row reg.Register) reg.VecVirtual {
		values.prefetch(row, 4)
		v, isNaN := apply(variadic(asm.VADDPD), values.at(row, 0), zero), asm.YMM()
		asm.VCMPPD(operand.U8(unordered), v, v, isNaN)
		asm.VBLENDVPD(isNaN, greatest, v, v)
		return apply(asm.VPXOR, v, lanes("VPSRL", 8, operand.U8(1), lanes("VPCMPGT", 8, v, zero)))
	})
}
