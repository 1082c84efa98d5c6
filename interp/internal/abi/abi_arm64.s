#include "textflag.h"
#include "stubs.h"

// func Goroutine() uintptr
TEXT ·Goroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

// A stub is 16 bytes: ADR 0(PC), R26, spelled as a word, a jump, and padding.
#define STUB WORD $0x1000001a; JMP dispatch; WORD $0; WORD $0

// stubs is entered in Go's register convention, in which R16 is free and R26
// carries a closure.
TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUBS

dispatch:
	MOVD $stubs<>(SB), R16
	SUB  R16, R26
	LSR  $4, R26
	MOVD $·stubTargets(SB), R16
	MOVD (R16)(R26<<3), R26
	MOVD (R26), R16
	JMP  (R16)

// func firstStub() unsafe.Pointer
TEXT ·firstStub(SB), NOSPLIT, $0-8
	MOVD $stubs<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
