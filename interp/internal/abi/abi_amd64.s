#include "textflag.h"
#include "stubs.h"

// func Goroutine() uintptr
TEXT ·Goroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// A stub is 16 bytes: LEAQ 0(IP), DX and a four-byte no-op, spelled in bytes,
// and then a five-byte jump.
#define STUB QUAD $0x0f00000000158d48; WORD $0x401f; BYTE $0; JMP dispatch

// stubs is entered in Go's register convention, in which R12 is free and DX
// carries a closure.
TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUBS

	// Keeps the last stubs too far from dispatch for a two-byte jump.
	TIMES8(QUAD $0; QUAD $0)

dispatch:
	LEAQ stubs<>(SB), R12
	SUBQ R12, DX
	SHRQ $4, DX
	LEAQ ·stubTargets(SB), R12
	MOVQ (R12)(DX*8), DX
	MOVQ (DX), R12
	JMP  R12

// func firstStub() unsafe.Pointer
TEXT ·firstStub(SB), NOSPLIT, $0-8
	LEAQ stubs<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
