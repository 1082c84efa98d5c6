package simd

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The lengths leave the assembly nothing, everything, and all but a tail.
var lengths = []int{0, 1, 63, 64, 65, 128, 200, 2048}

// randomInts mixes small values, which are often equal, with the ends of the width's range.
func randomInts(r *rand.Rand, rows, width int) (Ints, []int64) {
	v, values := Ints{Data: make([]byte, rows*width), Width: width}, make([]int64, rows)
	for i := range values {
		values[i] = randomInt(r, width)
		for b := range width {
			v.Data[i*width+b] = byte(values[i] >> (8 * b))
		}
	}
	return v, values
}

func randomInt(r *rand.Rand, width int) int64 {
	shift := 64 - 8*width
	return []int64{r.Int64N(7) - 3, int64(r.Uint64()) >> shift, math.MinInt64 >> shift, math.MaxInt64 >> shift}[r.IntN(4)]
}

func eachShape(t *testing.T, check func(r *rand.Rand, rows, width int)) {
	r := rand.New(rand.NewPCG(1, uint64(len(t.Name()))))
	for _, rows := range lengths {
		for width := 1; width <= 8; width *= 2 {
			for range 20 {
				check(r, rows, width)
			}
		}
	}
}

// checkBits runs a loop with the assembly and its twin alone, and compares each with want.
func checkBits(t *testing.T, rows int, want func(row int) bool, loops ...func(out []uint64)) {
	t.Helper()
	for i, loop := range loops {
		out := slices.Repeat([]uint64{0xdeadbeefdeadbeef}, (rows+63)/64)
		loop(out)
		for row := range rows {
			if got := out[row>>6]>>(row&63)&1 == 1; got != want(row) {
				t.Fatalf("loop %d: row %d of %d is %v", i, row, rows, got)
			}
		}
	}
}

func checkValues[T comparable](t *testing.T, rows int, want func(row int) T, loops ...func(out []T)) {
	t.Helper()
	for i, loop := range loops {
		out := make([]T, rows)
		loop(out)
		for row, got := range out {
			if got != want(row) {
				t.Fatalf("loop %d: row %d of %d is %v, want %v", i, row, rows, got, want(row))
			}
		}
	}
}

func TestComparisons(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, width int) {
		a, left := randomInts(r, rows, width)
		b, right := randomInts(r, rows, width)
		low, high := randomInt(r, 1<<r.IntN(4)), randomInt(r, 1<<r.IntN(4))
		checkBits(t, rows, func(row int) bool { return left[row] >= low && left[row] <= high },
			func(out []uint64) { Range(out, a, low, high) })
		low, high = min(low, high), max(low, high)
		checkBits(t, rows, func(row int) bool { return left[row] >= low && left[row] <= high },
			func(out []uint64) { Range(out, a, low, high) }, func(out []uint64) { rangeTwins[a.class()](out, a, low, high) })
		checkBits(t, rows, func(row int) bool { return left[row] < right[row] },
			func(out []uint64) { Less(out, a, b) }, func(out []uint64) { lessTwins[a.class()](out, a, b) })
		checkBits(t, rows, func(row int) bool { return left[row] == right[row] },
			func(out []uint64) { Equal(out, a, b) }, func(out []uint64) { equalTwins[a.class()](out, a, b) })
	})
}

func TestLookup(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, width int) {
		if width == 8 {
			return
		}
		size := 1 + r.IntN(min(1<<(8*width-1), 70_000))
		table := make([]uint64, (size+63)/64)
		for i := range table {
			table[i] = r.Uint64()
		}
		codes, values := Ints{Data: make([]byte, rows*width), Width: width}, make([]int, rows)
		for i := range values {
			values[i] = r.IntN(size)
			copy(codes.Data[i*width:], Of([]int32{int32(values[i])}).Data[:width])
		}
		checkBits(t, rows, func(row int) bool { return table[values[row]>>6]>>(values[row]&63)&1 == 1 },
			func(out []uint64) { Lookup(out, codes, table) }, func(out []uint64) { lookupTwins[codes.class()](out, codes, table) })
	})
}

func TestSelection(t *testing.T) { testSelection(t) }

func testSelection(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, _ int) {
		bitmap, sparseness := make([]uint64, (rows+63)/64), 1<<r.IntN(8)
		var want []int32
		for row := range 64 * len(bitmap) {
			if r.IntN(sparseness) == 0 {
				if bitmap[row>>6] |= 1 << (row & 63); row < rows {
					want = append(want, int32(row))
				}
			}
		}
		out := make([]int32, rows+8)
		if got := out[:Selection(out[:rows], bitmap, rows)]; !slices.Equal(got, want) || slices.Max(out[rows:]) > 0 {
			t.Fatalf("got %v, want %v", out, want)
		}
		if got := out[:selectionTwin(out, bitmap, 0, rows)]; !slices.Equal(got, want) {
			t.Fatalf("the twin gives %v, want %v", got, want)
		}
	})
}

func TestMinMax(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, width int) {
		if rows == 0 {
			return
		}
		v := Ints{Data: make([]byte, rows*width), Width: width}
		low, high := int64(0), int64(0)
		for _, row := range r.Perm(rows)[:min(rows, 2)] {
			one, value := randomInts(r, 1, width)
			copy(v.Data[row*width:], one.Data)
			if low, high = min(low, value[0]), max(high, value[0]); rows == 1 {
				low, high = value[0], value[0]
			}
		}
		twinLow, twinHigh := minMaxTwins[v.class()](v, math.MaxInt64, math.MinInt64)
		if gotLow, gotHigh := MinMax(v); gotLow != low || gotHigh != high || twinLow != low || twinHigh != high {
			t.Fatalf("got %d..%d and the twin %d..%d, want %d..%d", gotLow, gotHigh, twinLow, twinHigh, low, high)
		}
	})
}

func TestIntegerArithmetic(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, width int) {
		a, left := randomInts(r, rows, 1<<r.IntN(4))
		b, right := randomInts(r, rows, width)
		scale, offset, sign := randomInt(r, 8), randomInt(r, 8), 1-2*r.Int64N(2)
		checkValues(t, rows, func(row int) int64 { return right[row]*scale + offset },
			func(out []int64) { Affine(out, b, scale, offset) }, func(out []int64) { affineTwins[b.class()](out, b, scale, offset) })
		checkValues(t, rows, func(row int) int64 { return left[row] + sign*right[row] },
			func(out []int64) { Sum(out, left, b, sign) }, func(out []int64) { sumTwins[b.class()](out, left, b, sign) })
		checkValues(t, rows, func(row int) int64 { return left[row] * (sign*right[row] + offset) },
			func(out []int64) { Product(out, a, b, sign, offset) })
		divisor, halfUp := max(1, randomInt(r, 8)>>r.IntN(64)), r.IntN(2) == 0
		checkValues(t, rows, func(row int) int64 {
			quotient, rest := left[row]/divisor, left[row]%divisor
			if magnitude := max(rest, -rest); halfUp && magnitude >= divisor-magnitude {
				return quotient + rest/magnitude
			}
			return quotient
		}, func(out []int64) { Quotients(out, left, divisor, halfUp) })
		for wider := 2 * width; wider <= 8; wider *= 2 {
			checkValues(t, rows, func(row int) int64 { return right[row] }, func(out []int64) {
				wide := Ints{Data: make([]byte, rows*wider), Width: wider}
				Widen(wide, b)
				Affine(out, wide, 1, 0)
			})
		}
	})
}

func TestSmallDivision(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, _ int) {
		divisor, values := max(1, r.Int64N(1<<31)>>r.IntN(31)), make([]int64, rows)
		for i := range values {
			values[i] = []int64{r.Int64N(1 << 31), math.MaxInt32, math.MaxInt32/divisor*divisor - 1, 0}[r.IntN(4)]
		}
		checkValues(t, rows, func(row int) int64 { return values[row] / divisor }, func(out []int64) { SmallDivision(out, values, divisor, false) })
		checkValues(t, rows, func(row int) int64 { return values[row] % divisor }, func(out []int64) { SmallDivision(out, values, divisor, true) })
	})
}

func TestFloats(t *testing.T) {
	random := func(r *rand.Rand, rows int) []float64 {
		values := make([]float64, rows)
		for i := range values {
			values[i] = []float64{r.NormFloat64(), 0, math.Copysign(0, -1), 1, math.NaN(), math.Inf(1), math.Inf(-1)}[r.IntN(7)]
		}
		return values
	}
	eachShape(t, func(r *rand.Rand, rows, _ int) {
		values, ends := random(r, rows), random(r, 2)
		checkBits(t, rows, func(row int) bool { return values[row] >= ends[0] && values[row] <= ends[1] },
			func(out []uint64) { FloatRange(out, values, ends[0], ends[1]) },
			func(out []uint64) { floatRangeTwin(out, values, ends[0], ends[1]) })
		a, b, op := random(r, []int{1, rows}[r.IntN(2)]), random(r, []int{1, rows}[r.IntN(2)]), FloatOp(r.IntN(4))
		got, twin := make([]float64, rows), make([]float64, rows)
		Floats(op, got, a, b)
		floatsTwin(op, twin, a, b, 0)
		for row := range got {
			x, y := a[row%len(a)], b[row%len(b)]
			want := []float64{x + y, x - y, x * y, x / y}[op]
			for _, value := range []float64{got[row], twin[row]} {
				if math.Float64bits(value) != math.Float64bits(want) && (!math.IsNaN(value) || !math.IsNaN(want)) {
					t.Fatalf("operator %d gives %v for %v and %v", op, value, x, y)
				}
			}
		}
	})
}

func TestJoinReadsAndWritesNoFurtherThanItMay(t *testing.T) {
	r, size := rand.New(rand.NewPCG(1, 1)), os.Getpagesize()
	mapped, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil || unix.Mprotect(mapped[size:], unix.PROT_NONE) != nil {
		t.Fatal("no guard page", err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	for i := range size {
		mapped[i] = byte(r.Uint32())
	}
	text := unsafe.String(&mapped[0], size)
	for range 300 {
		values := make([]string, r.IntN(200))
		for i := range values {
			if end := size - r.IntN(1<<r.IntN(10)); r.IntN(9) > 0 {
				values[i] = text[end-r.IntN(100) : end]
			}
		}
		want := strings.Join(values, "") + strings.Repeat("\x00", 64)
		out := make([]byte, len(want))
		if Join(out[:len(out)-64], values); string(out) != want {
			t.Fatalf("joining %q gave %q", values, out)
		}
	}
}

func TestFloatKeysAgreeWithEachKey(t *testing.T) {
	eachShape(t, func(r *rand.Rand, rows, _ int) {
		values, keys := make([]float64, rows), make([]int64, rows)
		for i := range values {
			values[i] = math.Float64frombits(r.Uint64()&[]uint64{math.MaxUint64, 1 << 63, 0xfff << 52}[r.IntN(3)] | r.Uint64N(2)*r.Uint64N(2)*(0x7ff<<52))
		}
		FloatKeys(keys, values)
		for i, value := range values {
			if keys[i] != FloatKey(value) {
				t.Fatalf("the key of %v is %x, want %x", value, keys[i], FloatKey(value))
			}
		}
	})
}
