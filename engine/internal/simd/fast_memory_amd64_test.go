//go:build !purego

package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

// repetitive has literals of every length, and repeats at every distance.
func repetitive(r *rand.Rand) (text []byte) {
	for range r.IntN(400) {
		if length := r.IntN(1 << r.IntN(9)); len(text) == 0 || r.IntN(2) == 0 {
			for range length {
				text = append(text, byte(r.Uint32()))
			}
		} else {
			offset := 1 + r.IntN(min(len(text), 1<<r.IntN(16)))
			for range length {
				text = append(text, text[len(text)-offset])
			}
		}
	}
	return text
}

func TestDecodeSnappyAgreesWithALibrary(t *testing.T) {
	if !hasAVX2 {
		t.Skip("the processor lacks AVX2")
	}
	r, guard := rand.New(rand.NewPCG(1, 1)), bytes.Repeat([]byte{0xAA}, 2*snappyMargin)
	for round := range 2000 {
		text := repetitive(r)
		block := [](func(_, _ []byte) []byte){s2.EncodeSnappy, s2.EncodeSnappyBetter}[r.IntN(2)](nil, text)
		if round%2 == 1 {
			block[r.IntN(len(block))] = byte(r.Uint32())
			block = block[:len(block)-r.IntN(2)]
		}
		want, err := snappy.DecodeStrict(nil, block)
		buffer := slices.Concat(guard, make([]byte, len(text)), guard)
		got := buffer[len(guard):][:len(text)]
		if ok := DecodeSnappy(got, block); ok != (err == nil && len(want) == len(text)) || ok && !bytes.Equal(got, want) {
			t.Fatalf("round %d: decoded is %v, and the library says %v", round, ok, err)
		}
		if !bytes.HasPrefix(buffer, guard) || !bytes.HasSuffix(buffer, guard) {
			t.Fatalf("round %d wrote outside its output", round)
		}
	}
}
