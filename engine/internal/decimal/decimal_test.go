package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"gospark/plans/types"
)

// randomDecimal favours the digits that carry and that tie.
func randomDecimal(r *rand.Rand) (value types.Int128, scale int, exact *big.Rat) {
	digits, alphabet := []byte{"+-"[r.IntN(2)]}, []string{"0123456789", "9", "05"}[r.IntN(3)]
	for range 1 + r.IntN(1+r.IntN(types.MaxPrecision)) {
		digits = append(digits, alphabet[r.IntN(len(alphabet))])
	}
	unscaled, _ := new(big.Int).SetString(string(digits), 10)
	value, _ = types.Int128OfBig(unscaled)
	scale = r.IntN(1 + r.IntN(types.MaxPrecision+1))
	return value, scale, new(big.Rat).SetFrac(unscaled, types.PowerOfTen(scale))
}

// rounded is the reference: it looks at the two whole numbers around exact*10^scale.
func rounded(exact *big.Rat, scale int, mode Rounding) *big.Int {
	scaled, _ := new(big.Rat).SetString("1e" + strconv.Itoa(scale))
	scaled.Mul(scaled, exact)
	floor := new(big.Int).Div(scaled.Num(), scaled.Denom())
	half := new(big.Rat).Sub(scaled, new(big.Rat).SetInt(floor)).Cmp(big.NewRat(1, 2))
	up := [...]bool{
		HalfUp: half > 0 || half == 0 && exact.Sign() > 0, HalfEven: half > 0 || half == 0 && floor.Bit(0) == 1,
		Ceiling: true, Down: exact.Sign() < 0,
	}[mode]
	if up && !scaled.IsInt() {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}

func TestResultsAreExactUntilRoundedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		a, aScale, x := randomDecimal(r)
		b, bScale, y := randomDecimal(r)
		scale, mode := r.IntN(1+r.IntN(types.MaxPrecision+1)), Rounding(r.IntN(5))
		expect := func(name string, want *big.Int) func(types.Int128, bool) {
			return func(got types.Int128, ok bool) {
				if ok != (want.CmpAbs(types.PowerOfTen(types.MaxPrecision)) < 0) || ok && got.Big().Cmp(want) != 0 {
					t.Fatalf("%s of %s and %s at scale %d: got %v, %v, want %v", name, a.DecimalString(aScale), b.DecimalString(bScale), scale, got.Big(), ok, want)
				}
			}
		}
		expect("Rescale", rounded(x, scale-5, mode))(Rescale(a, aScale, scale-5, mode))
		expect("Add", rounded(new(big.Rat).Add(x, y), scale, HalfUp))(Add(a, aScale, b, bScale, scale))
		expect("Multiply", rounded(new(big.Rat).Mul(x, y), scale, HalfUp))(Multiply(a, aScale, b, bScale, scale))
		parsed, err := Parse(a.DecimalString(aScale)+"e-2", scale+2)
		expect("Parse", rounded(x, scale, HalfUp))(parsed, err == nil)
		f, _ := x.Float64()
		if got := ToFloat(a, aScale); got != f {
			t.Fatalf("%s is the float %v, want %v", a.DecimalString(aScale), got, f)
		}
		shortest, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
		expect("FromFloat", rounded(shortest, scale, HalfUp))(FromFloat(f, scale))
		if y.Sign() == 0 {
			continue
		}
		ratio := new(big.Rat).Quo(x, y)
		whole := rounded(ratio, 0, Down)
		rest := new(big.Rat).Sub(x, new(big.Rat).Mul(y, new(big.Rat).SetInt(whole)))
		expect("Divide", rounded(ratio, scale, HalfUp))(Divide(a, aScale, b, bScale, scale))
		expect("Quotient", whole)(Quotient(a, aScale, b, bScale))
		expect("Remainder", rounded(rest, scale, HalfUp))(Remainder(a, aScale, b, bScale, scale))
	}
}

func TestHugeExponentsAreQuick(t *testing.T) {
	if _, err := Parse("1e2000000000", 0); err == nil {
		t.Error("a number of two billion digits was parsed")
	}
	for _, text := range []string{"0e2000000000", "1e-2000000000"} {
		if value, err := Parse(text, 2); err != nil || Sign(value) != 0 {
			t.Errorf("%s gives %v and %v, want zero", text, value, err)
		}
	}
	if value, ok := Rescale(types.Int128Of(5), 0, math.MinInt32, HalfUp); !ok || Sign(value) != 0 {
		t.Errorf("rounding far left of the point gives %v, want zero", value)
	}
}
