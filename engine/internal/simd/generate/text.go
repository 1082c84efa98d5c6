package main

import (
	"time"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The shapes of package simd.
const padded, empty, odd = 0x20, 0x40, 0x7f

// window is how many bytes of a field one register holds. They are those up to its end.
const window = 16

func textLoops() {
	classify()
	tables := numberTables{
		keep: table("keep", 2*window, func(i int) int { return -(i / window) }),
		// Entry p drops the byte at p, and moves those before it up. The last entry drops none.
		drop: table("drop", (window+1)*window, func(i int) int {
			if p, at := i/window, i%window; p < window && at <= p {
				return at - 1
			}
			return i % window
		}),
	}
	numbers("scanNumbers", "int64", tables)
	numbers("scanFloats", "float64", tables)
	dates()
}

func table(name string, size int, at func(i int) int) operand.Mem {
	data := asm.GLOBL(name, asm.RODATA|asm.NOPTR)
	for offset := 0; offset < size; offset += 8 {
		var word uint64
		for i := range 8 {
			word |= uint64(byte(at(offset+i))) << (8 * i)
		}
		asm.DATA(offset, operand.U64(word))
	}
	return data
}

func address(data operand.Mem) reg.Register {
	base := asm.GP64()
	asm.LEAQ(data, base)
	return base
}

func half(instruction func(...operand.Op), a, b operand.Op) reg.VecVirtual {
	out := asm.XMM()
	instruction(a, b, out)
	return out
}

func binary(instruction func(a, b, out operand.Op)) func(...operand.Op) {
	return func(ops ...operand.Op) { instruction(ops[0], ops[1], ops[2]) }
}

func halfConstant(value uint64, width int) reg.Register { return constant(value, width).AsX() }

func signs(v reg.Register) reg.GPVirtual {
	mask := asm.GP64()
	asm.VPMOVMSKB(v, mask.As32())
	return mask
}

// classify finds the bytes that give a CSV file its structure.
func classify() {
	begin("classify", "func(cuts, lines, quotes *uint64, text *byte, rows int, separator, quote int64)")
	cuts, lines, quotes, text := param("cuts"), param("lines"), param("quotes"), arrayParam("text", 1)
	separator, quote := broadcast(param("separator"), 1), broadcast(param("quote"), 1)
	lineFeed, carriageReturn, offset := constant('\n', 1), constant('\r', 1), asm.GP64()
	asm.XORQ(offset, offset)
	loop(32, func(row reg.Register) {
		bytes := text.load(row, 0, 1)
		ends := apply(asm.VPOR, lanes("VPCMPEQ", 1, lineFeed, bytes), lanes("VPCMPEQ", 1, carriageReturn, bytes))
		asm.MOVL(signs(ends).As32(), operand.Mem{Base: lines, Index: offset, Scale: 1})
		asm.MOVL(signs(apply(asm.VPOR, ends, lanes("VPCMPEQ", 1, separator, bytes))).As32(), operand.Mem{Base: cuts, Index: offset, Scale: 1})
		asm.MOVL(signs(lanes("VPCMPEQ", 1, quote, bytes)).As32(), operand.Mem{Base: quotes, Index: offset, Scale: 1})
		asm.ADDQ(operand.U8(4), offset)
	})
	end()
}

const fieldParams = "shapes *byte, text *byte, cuts, firsts *int32, rows, gap int"

// eachField calls read with the end and the length of each field that fits the window.
// read stores its value at out, and its shape, or else jumps to the label "odd".
func eachField(read func(end, length reg.GPVirtual, out, shape operand.Mem)) {
	values, shapes, text, cuts, firsts := param("values"), param("shapes"), param("text"), param("cuts"), param("firsts")
	gap, _ := asm.Param("gap").Resolve()
	rows, _ := asm.Param("rows").Resolve()
	row, fieldEnd, length := asm.GP64(), asm.GP64(), asm.GP64()
	out, shape := operand.Mem{Base: values, Index: row, Scale: 8}, operand.Mem{Base: shapes, Index: row, Scale: 1}
	asm.XORQ(row, row)
	asm.Label("loop")
	first := asm.GP64()
	asm.MOVLQSX(operand.Mem{Base: firsts, Index: row, Scale: 4}, first)
	asm.MOVL(operand.Mem{Base: cuts, Index: first, Scale: 4, Disp: 4}, fieldEnd.As32())
	asm.MOVL(fieldEnd.As32(), length.As32())
	asm.SUBL(operand.Mem{Base: cuts, Index: first, Scale: 4}, length.As32())
	asm.SUBQ(gap.Addr, length)
	asm.JEQ(operand.LabelRef("empty"))
	asm.CMPQ(length, operand.U8(window))
	asm.JHI(operand.LabelRef("odd"))
	asm.CMPQ(fieldEnd, operand.U8(window))
	asm.JLT(operand.LabelRef("odd"))
	asm.ADDQ(text, fieldEnd)
	read(fieldEnd, length, out, shape)
	asm.Label("next")
	asm.INCQ(row)
	asm.CMPQ(row, rows.Addr)
	asm.JL(operand.LabelRef("loop"))
	end()
	for _, exit := range []struct {
		label string
		shape uint8
	}{{"empty", empty}, {"odd", odd}} {
		asm.Label(exit.label)
		asm.MOVQ(operand.U32(0), out)
		asm.MOVB(operand.U8(exit.shape), shape)
		asm.JMP(operand.LabelRef("next"))
	}
}

type numberTables struct{ keep, drop operand.Mem }

func numbers(name, result string, tables numberTables) {
	begin(name, "func(values *"+result+", "+fieldParams+", point int64, divisors *[2][32]float64)")
	zero, aboveNine, point := halfConstant('0', 1), halfConstant(0x80-10, 1), broadcast(param("point"), 1).AsX()
	tens, hundreds, myriads := halfConstant(1<<8|10, 2), halfConstant(1<<16|100, 4), halfConstant(1<<16|10000, 4)
	keep, drop := address(tables.keep), address(tables.drop)
	eachField(func(fieldEnd, length reg.GPVirtual, out, shape operand.Mem) {
		digits := asm.XMM()
		asm.VMOVDQU(operand.Mem{Base: fieldEnd, Disp: -window}, digits)
		// From here on fieldEnd is where the field starts, and length leaves out its sign.
		negative := asm.GP64()
		asm.SUBQ(length, fieldEnd)
		asm.XORL(negative.As32(), negative.As32())
		asm.CMPB(operand.Mem{Base: fieldEnd}, operand.U8('-'))
		asm.SETEQ(negative.As8())
		asm.SUBQ(negative, length)
		digits = half(binary(asm.VPAND), operand.Mem{Base: keep, Index: length, Scale: 1}, half(asm.VPSUBB, zero, digits))

		// All that is not a digit must be the one point, which is at window if there is none.
		others, at := signs(half(asm.VPADDUSB, aboveNine, digits)), signs(half(asm.VPCMPEQB, half(asm.VPSUBB, zero, point), digits))
		asm.BLSIL(at.As32(), at.As32())
		asm.CMPL(at.As32(), others.As32())
		asm.JNE(operand.LabelRef("odd"))
		asm.ORL(operand.U32(1<<window), at.As32())
		asm.TZCNTL(at.As32(), at.As32())
		whole := length
		asm.LEAQ(operand.Mem{Base: length, Index: at, Scale: 1, Disp: -window}, whole)
		asm.TESTQ(whole, whole)
		asm.JLE(operand.LabelRef("odd"))
		places := asm.GP64()
		asm.MOVL(operand.U32(window), places.As32())
		asm.SUBL(at.As32(), places.As32())
		asm.SHLL(operand.U8(4), at.As32())
		digits = half(asm.VPSHUFB, operand.Mem{Base: drop, Index: at, Scale: 1}, digits)
		fours := half(asm.VPMADDWD, hundreds, half(asm.VPMADDUBSW, tens, digits))
		value, low := asm.GP64(), at
		asm.VMOVQ(half(asm.VPMADDWD, myriads, half(asm.VPACKUSDW, fours, fours)), low)
		asm.MOVL(low.As32(), value.As32())
		asm.SHRQ(operand.U8(32), low)
		asm.IMUL3Q(operand.U32(1e8), value, value)
		asm.ADDQ(low, value)
		if result == "float64" {
			asm.MOVB(places.As8(), shape)
			storeQuotient(value, negative, places, zero, out)
			return
		}
		// The first digit is padding if it is a zero and another follows.
		flagged := at
		asm.CMPB(operand.Mem{Base: fieldEnd, Index: negative, Scale: 1}, operand.U8('0'))
		asm.MOVL(operand.U32(1), flagged.As32())
		asm.CMOVQNE(flagged, whole)
		asm.LEAL(operand.Mem{Base: places, Disp: padded}, flagged.As32())
		asm.CMPQ(whole, operand.U8(1))
		asm.CMOVLHI(flagged.As32(), places.As32())
		asm.MOVB(places.As8(), shape)
		asm.NEGQ(negative)
		asm.XORQ(negative, value)
		asm.SUBQ(negative, value)
		asm.MOVQ(value, out)
	})
}

// storeQuotient divides by a power of ten that has the number's sign, so that zero keeps one too.
func storeQuotient(value, negative, places reg.GPVirtual, settled reg.Register, out operand.Mem) {
	quotient := asm.XMM()
	asm.VCVTSI2SDQ(value, settled, quotient)
	asm.SHLL(operand.U8(5), negative.As32())
	asm.ADDQ(negative, places)
	asm.VDIVSD(operand.Mem{Base: param("divisors"), Index: places, Scale: 8}, quotient, quotient)
	asm.VMOVSD(quotient, out)
}

// dates reads yyyy-MM-dd. Years are counted from March, so that a leap day, which it leaves as odd, is last.
func dates() {
	const least, most = "      0000-00-00", "      9999-19-39"
	base := table("dateBase", window, func(i int) int { return int(least[i]) })
	slack := table("dateSlack", window, func(i int) int { return 0x7f - int(most[i]-least[i]) })
	order := table("dateOrder", window, func(i int) int { return [window]int{6, 7, 8, 9, 11, 12, 14, 15}[i] })
	// A month has its length, whether it belongs to the year before, and in two bytes the days from 1 March.
	months := table("months", 4*20, func(i int) int {
		month := time.Month(i / 4)
		if month < time.January || month > time.December {
			return 0
		}
		early := 0
		if month < time.March {
			early = 1
		}
		start := time.Date(2001+early, month, 1, 0, 0, 0, 0, time.UTC)
		days := int(start.Sub(time.Date(2001, time.March, 1, 0, 0, 0, 0, time.UTC)) / (24 * time.Hour))
		return [4]int{start.AddDate(0, 1, -1).Day(), early, days, days >> 8}[i%4]
	})
	begin("scanDates", "func(values *int64, "+fieldParams+")")
	tens, weights, monthTable := halfConstant(1<<8|10, 2), halfConstant(1<<48|32<<32|1<<16|100, 8), address(months)
	eachField(func(fieldEnd, length reg.GPVirtual, out, shape operand.Mem) {
		const cycleYears, daysTo1970 = 400, 146097 + 719468
		asm.CMPQ(length, operand.U8(len(time.DateOnly)))
		asm.JNE(operand.LabelRef("odd"))
		bytes := asm.XMM()
		asm.VMOVDQU(operand.Mem{Base: fieldEnd, Disp: -window}, bytes)
		digits := half(asm.VPSUBB, base, bytes)
		asm.TESTL(operand.U32(1<<window-1<<(window-len(time.DateOnly))), signs(half(asm.VPADDUSB, slack, digits)).As32())
		asm.JNE(operand.LabelRef("odd"))
		pairs := half(asm.VPMADDUBSW, tens, half(asm.VPSHUFB, order, digits))
		year, month, day, other := asm.GP64(), fieldEnd, length, asm.GP64()
		asm.VMOVD(half(asm.VPMADDWD, weights, pairs), year.As32())
		asm.VMOVQ(pairs, day)
		asm.SHRQ(operand.U8(32), day)
		asm.MOVWLZX(day.As16(), month.As32())
		asm.SHRL(operand.U8(16), day.As32())
		asm.DECL(day.As32())
		entry := operand.Mem{Base: monthTable, Index: month, Scale: 4}
		asm.CMPB(day.As8(), entry)
		asm.JCC(operand.LabelRef("odd"))
		asm.MOVBLZX(entry.Offset(1), other.As32())
		asm.ADDL(operand.U32(cycleYears), year.As32())
		asm.SUBL(other.As32(), year.As32())
		asm.MOVWLZX(entry.Offset(2), other.As32())
		asm.ADDL(other.As32(), day.As32())
		centuries := other
		asm.IMUL3L(operand.U32(1<<19/100+1), year.As32(), centuries.As32())
		asm.SHRL(operand.U8(19), centuries.As32())
		asm.IMUL3L(operand.U32(4*365+1), year.As32(), year.As32())
		asm.SHRL(operand.U8(2), year.As32())
		asm.SUBL(centuries.As32(), year.As32())
		asm.SHRL(operand.U8(2), centuries.As32())
		asm.ADDL(centuries.As32(), year.As32())
		asm.LEAQ(operand.Mem{Base: year, Index: day, Scale: 1, Disp: -daysTo1970}, day)
		asm.MOVQ(day, out)
		asm.MOVB(operand.U8(0), shape)
	})
}
