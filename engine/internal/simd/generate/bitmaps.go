package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func comparisons() {
	for _, width := range widths {
		inRange(width)
		compare("less", "VPCMPGT", width)
		compare("equal", "VPCMPEQ", width)
	}
	floatRange()
}

func lookups() {
	lookupInRegister()
	lookupInMemory(2)
	lookupInMemory(4)
	selection()
	compressedSelection()
}

// writeBits stores the sign bits of the lanes that test gives, 32 rows at a time.
func writeBits(width int, inputs []array, test func(row reg.Register, offset int) reg.VecVirtual) {
	out := param("out")
	loop(32, func(row reg.Register) {
		for _, input := range inputs {
			input.prefetch(row, 32)
		}
		var bits reg.GPVirtual
		for offset := 0; offset < 32; offset += 32 / width {
			signs, mask := test(row, offset), asm.GP32()
			switch width {
			case 2:
				// Packing interleaves the halves of its operands, and the permutation sorts them again.
				signs = apply(variadic(asm.VPACKSSWB), test(row, 16), signs)
				asm.VPERMQ(operand.U8(0xd8), signs, signs)
				asm.VPMOVMSKB(signs, mask)
			case 1:
				asm.VPMOVMSKB(signs, mask)
			case 4:
				asm.VMOVMSKPS(signs, mask)
			case 8:
				asm.VMOVMSKPD(signs, mask)
			}
			if offset == 0 {
				bits = mask
			} else {
				asm.SHLL(operand.U8(offset), mask)
				asm.ORL(mask, bits)
			}
			if width == 2 {
				break
			}
		}
		asm.MOVL(bits, operand.Mem{Base: out})
		asm.ADDQ(operand.U8(4), out)
	})
	end()
}

// inRange tests value+shift < limit, in which the caller has folded both ends of the range.
func inRange(width int) {
	begin("range", "func(out *uint64, values *byte, rows int, shift, limit int64)", width)
	values, shift, limit := arrayParam("values", width), broadcast(param("shift"), width), broadcast(param("limit"), width)
	writeBits(width, []array{values}, func(row reg.Register, offset int) reg.VecVirtual {
		return lanes("VPCMPGT", width, lanes("VPADD", width, values.at(row, offset), shift), limit)
	})
}

func compare(name, opcode string, width int) {
	begin(name, "func(out *uint64, a, b *byte, rows int)", width)
	a, b := arrayParam("a", width), arrayParam("b", width)
	writeBits(width, []array{a, b}, func(row reg.Register, offset int) reg.VecVirtual {
		return lanes(opcode, width, a.at(row, offset), b.load(row, offset, width))
	})
}

func floatRange() {
	const lessOrEqual, greaterOrEqual = 0x12, 0x1d
	begin("floatRange", "func(out *uint64, values *float64, rows int, low, high uint64)", 8)
	values, low, high := arrayParam("values", 8), broadcast(param("low"), 8), broadcast(param("high"), 8)
	writeBits(8, []array{values}, func(row reg.Register, offset int) reg.VecVirtual {
		v, above := values.load(row, offset, 8), asm.YMM()
		asm.VCMPPD(operand.U8(greaterOrEqual), low, v, above)
		asm.VCMPPD(operand.U8(lessOrEqual), high, v, v)
		return apply(asm.VPAND, above, v)
	})
}

// lookupInRegister has the bits of all 128 one-byte codes in 16 bytes, and shuffles them.
func lookupInRegister() {
	begin("lookup", "func(out *uint64, codes *byte, rows int, table *[2]uint64)", 1)
	codes, table := arrayParam("codes", 1), asm.YMM()
	asm.VBROADCASTI128(operand.Mem{Base: param("table")}, table)
	nibble, singleBits := constant(0x0f, 1), constant(0x8040201008040201, 8)
	writeBits(1, []array{codes}, func(row reg.Register, offset int) reg.VecVirtual {
		code := codes.load(row, offset, 1)
		bytes := lanes("VPSHUF", 1, apply(asm.VPAND, nibble, lanes("VPSRL", 2, operand.U8(3), code)), table)
		wanted := lanes("VPSHUF", 1, code, singleBits)
		return lanes("VPCMPEQ", 1, wanted, apply(asm.VPAND, wanted, bytes))
	})
}

// lookupInMemory gathers 32-bit words of the table, none past last.
func lookupInMemory(width int) {
	begin("lookup", "func(out *uint64, codes *byte, rows int, table *uint64, last int)", width)
	codes, table, last, lowBits := arrayParam("codes", width), param("table"), broadcast(param("last"), 4), constant(31, 4)
	ones := constant(1<<64-1, 8)
	writeBits(4, []array{codes}, func(row reg.Register, offset int) reg.VecVirtual {
		code := codes.load(row, offset, 4)
		index := lanes("VPMINU", 4, last, lanes("VPSRL", 4, operand.U8(5), code))
		// Clearing the destination spares the gather a wait for its last value.
		words, mask := apply(asm.VPXOR, ones, ones), apply(asm.VPOR, ones, ones)
		asm.VPGATHERDD(mask, operand.Mem{Base: table, Index: index, Scale: 4}, words)
		return lanes("VPSLLV", 4, apply(asm.VPANDN, lowBits, code), words)
	})
}

// selection stores eight positions for each byte of the bitmap, and keeps as many as it has bits.
func selection() {
	begin("selection", "func(out *int32, bitmap *uint64, rows int, positions *[256]uint64)", 4)
	out, bitmap, positions := param("out"), param("bitmap"), param("positions")
	first, eight := constant(0, 4), constant(8, 4)
	loop(32, func(reg.Register) {
		for offset := range 4 {
			bits := asm.GP64()
			asm.MOVBQZX(operand.Mem{Base: bitmap, Disp: offset}, bits)
			found := lanes("VPMOVZXB", 4, operand.Mem{Base: positions, Index: bits, Scale: 8})
			asm.VMOVDQU(lanes("VPADD", 4, first, found), operand.Mem{Base: out})
			asm.VPADDD(eight, first, first)
			asm.POPCNTQ(bits, bits)
			asm.LEAQ(operand.Mem{Base: out, Index: bits, Scale: 4}, out)
		}
		asm.ADDQ(operand.U8(4), bitmap)
	})
	end()
}

// compressedSelection needs AVX-512, which packs the positions of a word's bits in one step.
func compressedSelection() {
	sequence := table("sequence", 64, func(i int) int { return i })
	begin("compress", "func(out *int32, bitmap *uint64, rows int)", 4)
	out, bitmap, positions, first := param("out"), param("bitmap"), asm.ZMM(), asm.ZMM()
	asm.VMOVDQU64(sequence, positions)
	loop(64, func(row reg.Register) {
		bits, mask, packed := asm.GP64(), asm.K(), asm.ZMM()
		asm.MOVQ(operand.Mem{Base: bitmap}, bits)
		asm.KMOVQ(bits, mask)
		asm.VPCOMPRESSB_Z(positions, mask, packed)
		asm.POPCNTQ(bits, bits)
		asm.VPBROADCASTD(row.(reg.GPVirtual).As32(), first)
		for quarter := range 4 {
			part, found := packed.AsX(), asm.ZMM()
			if quarter > 0 {
				part = asm.XMM()
				asm.VEXTRACTI32X4(operand.U8(quarter), packed, part)
			}
			asm.VPMOVZXBD(part, found)
			asm.VPADDD(first, found, found)
			asm.VMOVDQU32(found, operand.Mem{Base: out, Disp: 64 * quarter})
			if quarter == 0 {
				asm.CMPQ(bits, operand.U8(16))
				asm.JLE(operand.LabelRef("stored"))
			}
		}
		asm.Label("stored")
		asm.LEAQ(operand.Mem{Base: out, Index: bits, Scale: 4}, out)
		asm.ADDQ(operand.U8(8), bitmap)
	})
	end()
}
