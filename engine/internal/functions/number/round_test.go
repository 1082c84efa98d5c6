package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"gospark/engine/internal/decimal"
	"gospark/engine/internal/eval"
)

func TestRoundingNearHalvesFollowsTheShortestText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		scale := r.IntN(6)
		x := float64((r.Int64N(1<<r.IntN(40))*10+5)*(1-2*r.Int64N(2))) / math.Pow10(scale+1)
		x = math.Float64frombits(math.Float64bits(x) + r.Uint64N(3) - 1)
		text, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'f', -1, 64))
		want, _ := strconv.ParseFloat(text.FloatString(scale), 64)
		if got := roundFloat(x, scale, decimal.HalfUp, 64); math.Float64bits(got) != math.Float64bits(want+0) {
			t.Fatalf("round(%v, %d) = %v, want %v", x, scale, got, want)
		}
	}
}

func TestFloatRemainderIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	number := func() float64 {
		return []float64{0, math.Inf(1), math.NaN(), 0.1, float64(r.IntN(99)) / 10, r.NormFloat64() * 1e9, math.Float64frombits(r.Uint64())}[r.IntN(7)] * float64(1-2*r.IntN(2))
	}
	for range 50_000 {
		x, y := number(), number()
		if got, want := eval.FloatRemainder(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%v %% %v = %v, want %v", x, y, got, want)
		}
	}
}
