package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func memoryLoops() {
	prefetchLoop()
	prefetchEntriesLoop()
	joinLoop()
	snappyLoop()
}

func prefetchLoop() {
	begin("prefetch", "func(addresses *uintptr, count int)")
	addresses, count, address := param("addresses"), param("count"), asm.GP64()
	asm.Label("next")
	asm.MOVQ(operand.Mem{Base: addresses}, address)
	asm.PREFETCHT0(operand.Mem{Base: address})
	asm.ADDQ(operand.U8(8), addresses)
	asm.DECQ(count)
	asm.JNZ(operand.LabelRef("next"))
	asm.RET()
}

// prefetchEntriesLoop reads the low 32 bits of each index, which lie stride bytes apart.
func prefetchEntriesLoop() {
	begin("prefetchEntries", "func(table, size uintptr, indexes *int32, stride uintptr, count int)")
	table, size, indexes, stride, count, offset := param("table"), param("size"), param("indexes"), param("stride"), param("count"), asm.GP64()
	asm.Label("next")
	asm.MOVLQSX(at(indexes, 0), offset)
	asm.IMULQ(size, offset)
	asm.PREFETCHT0(indexed(table, offset, 1, 0))
	asm.ADDQ(stride, indexes)
	asm.DECQ(count)
	asm.JNZ(operand.LabelRef("next"))
	asm.RET()
}

// joinLoop copies each string in whole vectors, and fetches both ends of a later one. It stops
// before a string whose last vector could end in another page than it does, or past the output.
func joinLoop() {
	const vector, page, header, ahead = 32, 4096, 16, 32
	begin("join", "func(out *byte, room int, values *string, count int) (left, size int)")
	out, room, values, count := param("out"), param("room"), param("values"), param("count")
	size, from, length, spare, done := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
	asm.XORQ(size, size)
	asm.SUBQ(operand.U8(vector), room)

	asm.Label("string")
	asm.CMPQ(count, operand.U8(ahead))
	asm.JLE(operand.LabelRef("fetched"))
	asm.MOVQ(at(values, ahead*header), from)
	asm.MOVQ(at(values, ahead*header+8), length)
	asm.PREFETCHT0(at(from, 0))
	asm.PREFETCHT0(indexed(from, length, 1, 0))
	asm.Label("fetched")
	asm.MOVQ(at(values, 0), from)
	asm.MOVQ(at(values, 8), length)
	// An empty string may have any address.
	asm.TESTQ(length, length)
	asm.CMOVQEQ(out, from)
	asm.LEAQ(indexed(from, length, 1, -1), spare)
	asm.ANDQ(operand.U32(page-1), spare)
	asm.CMPQ(spare, operand.U32(page-vector))
	asm.JA(operand.LabelRef("done"))
	asm.LEAQ(indexed(size, length, 1, 0), spare)
	asm.CMPQ(spare, room)
	asm.JG(operand.LabelRef("done"))
	asm.ADDQ(out, size)
	asm.XORQ(done, done)
	asm.Label("vector")
	part := asm.YMM()
	asm.VMOVDQU(indexed(from, done, 1, 0), part)
	asm.VMOVDQU(part, indexed(size, done, 1, 0))
	asm.ADDQ(operand.U8(vector), done)
	asm.CMPQ(done, length)
	asm.JL(operand.LabelRef("vector"))
	asm.MOVQ(spare, size)
	asm.ADDQ(operand.U8(header), values)
	asm.DECQ(count)
	asm.JNZ(operand.LabelRef("string"))

	asm.Label("done")
	asm.Store(count, asm.Return("left"))
	asm.Store(size, asm.Return("size"))
	end()
}

// snappy holds the registers of the decoding loop. The pointers to and from move through the output and the input.
type snappy struct {
	out, to, toLimit, from, fromLimit, tables reg.Register
	tag, length, offset, source, literal      reg.GPVirtual
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8, offset int) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

// snappyLoop treats a literal as a copy from the input, so that no branch depends on which an element is.
// It stops at a limit, or before an element that is too long or points outside the output.
func snappyLoop() {
	begin("snappyElements", "func(out, in *byte, written, read, writeLimit, readLimit int, tables *byte) (nowWritten, nowRead int)")
	s := snappy{
		out: param("out"), to: param("written"), toLimit: param("writeLimit"), from: param("read"), fromLimit: param("readLimit"),
		tables: param("tables"), tag: asm.GP64(), length: asm.GP64(), offset: asm.GP64(), source: asm.GP64(), literal: asm.GP64(),
	}
	in := param("in")
	asm.ADDQ(s.out, s.to)
	asm.ADDQ(s.out, s.toLimit)
	asm.ADDQ(in, s.from)
	asm.ADDQ(in, s.fromLimit)
	asm.MOVBQZX(at(s.from, 0), s.tag)

	asm.Label("element")
	s.locate()
	first := asm.XMM()
	asm.VMOVDQU(at(s.source, 0), first)
	asm.CMPQ(s.offset, s.length)
	asm.JB(operand.LabelRef("overlapping"))
	asm.VMOVDQU(first, at(s.to, 0))
	asm.CMPQ(s.length, operand.U8(16))
	asm.JA(operand.LabelRef("long"))
	asm.Label("copied")
	s.advance()
	asm.JMP(operand.LabelRef("element"))

	s.copyOverlapping(first)

	asm.Label("done")
	asm.SUBQ(s.out, s.to)
	asm.SUBQ(param("in"), s.from)
	asm.Store(s.to, asm.Return("nowWritten"))
	asm.Store(s.from, asm.Return("nowRead"))
	asm.RET()
}

// locate finds an element's source and length. It leaves the element's kind in tag, and the rest of the tag in literal.
func (s snappy) locate() {
	done, spare := operand.LabelRef("done"), asm.GP64()
	asm.CMPQ(s.from, s.fromLimit)
	asm.JAE(done)
	asm.CMPQ(s.to, s.toLimit)
	asm.JAE(done)
	asm.MOVBQZX(indexed(s.tables, s.tag, 4, 0), s.length)
	asm.MOVBQZX(indexed(s.tables, s.tag, 4, 1), spare)
	asm.SHLQ(operand.U8(8), spare)
	asm.MOVWQZX(indexed(s.tables, s.tag, 4, 2), s.offset)
	asm.ANDQ(at(s.from, 1), s.offset)
	asm.ORQ(spare, s.offset)
	asm.CMPQ(s.length, operand.U8(64))
	asm.JA(done)
	asm.MOVQ(s.to, s.source)
	asm.SUBQ(s.offset, s.source)
	asm.CMPQ(s.source, s.out)
	asm.JL(done)
	asm.MOVQ(s.tag, s.literal)
	asm.SHRQ(operand.U8(2), s.literal)
	asm.LEAQ(at(s.from, 1), spare)
	asm.ANDQ(operand.U8(3), s.tag)
	asm.CMOVQEQ(spare, s.source)
	asm.CMOVQEQ(s.length, s.offset)
}

// advance loads the tags that would follow a literal and a copy at once, since the next element waits for nothing else.
func (s snappy) advance() {
	afterLiteral, afterCopy := asm.GP64(), asm.GP64()
	asm.ADDQ(s.length, s.to)
	asm.MOVBQZX(indexed(s.from, s.literal, 1, 2), afterLiteral)
	asm.MOVBQZX(indexed(s.from, s.tag, 1, 1), afterCopy)
	asm.LEAQ(indexed(s.from, s.literal, 1, 2), s.literal)
	asm.LEAQ(indexed(s.from, s.tag, 1, 1), s.from)
	asm.TESTQ(s.tag, s.tag)
	asm.CMOVQEQ(s.literal, s.from)
	asm.CMOVQEQ(afterLiteral, afterCopy)
	asm.MOVQ(afterCopy, s.tag)
}

// copyOverlapping writes the rare cases: a copy that repeats what it writes, and the rest of a long element.
func (s snappy) copyOverlapping(first reg.VecVirtual) {
	const patterns, strides = 256 * 4, 256*4 + 16*16
	copied, done := operand.LabelRef("copied"), asm.GP64()
	asm.Label("overlapping")
	asm.CMPQ(s.offset, operand.U8(16))
	asm.JB(operand.LabelRef("pattern"))
	asm.VMOVDQU(first, at(s.to, 0))
	asm.Label("long")
	for offset := 16; offset < 64; offset += 16 {
		part := asm.XMM()
		asm.VMOVDQU(at(s.source, offset), part)
		asm.VMOVDQU(part, at(s.to, offset))
	}
	asm.JMP(copied)

	asm.Label("pattern")
	asm.TESTQ(s.offset, s.offset)
	asm.JZ(operand.LabelRef("done"))
	asm.MOVBQZX(indexed(s.tables, s.offset, 1, strides), s.source)
	asm.SHLQ(operand.U8(4), s.offset)
	asm.VPSHUFB(indexed(s.tables, s.offset, 1, patterns), first, first)
	asm.XORQ(done, done)
	// Four stores end nearly every copy, so that the loop's branch is predicted.
	for i := range 4 {
		if i == 3 {
			asm.Label("repeat")
		}
		asm.VMOVDQU(first, indexed(s.to, done, 1, 0))
		asm.ADDQ(s.source, done)
	}
	asm.CMPQ(done, s.length)
	asm.JB(operand.LabelRef("repeat"))
	asm.JMP(copied)
}
