package scalar

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func randomText(r *rand.Rand, alphabet string) string {
	text := make([]byte, 1+r.IntN(12))
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func TestShortNumbersAgreeWithStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		text := randomText(r, "00112233445566778899..-/:\xc3")
		want, err := strconv.ParseFloat(text, 64)
		unscaled, scale, ok := shortNumber(text)
		if ok != (err == nil) || ok && (float64(unscaled)/float64(powers[max(scale, 0)]) != want || scale >= 0 != strings.Contains(text, ".")) {
			t.Fatalf("%q gave %d, %d, %t", text, unscaled, scale, ok)
		}
	}
}

func TestTheQuickGuessAgreesWithTheThoroughOne(t *testing.T) {
	r, style := rand.New(rand.NewPCG(1, 2)), &Style{Zone: time.UTC}
	for range 30_000 {
		texts := make([]string, 3)
		var quick, thorough Guess
		for i := range texts {
			texts[i] = randomText(r, "001122334455667788999.-,")
			thorough.Add(texts[i], style)
		}
		if quick.AddAll(texts, style); quick != thorough && (!quick.IsText() || !thorough.IsText()) {
			t.Fatalf("%q gave %+v, not %+v", texts, quick, thorough)
		}
	}
}
