//go:build !amd64 || purego

package simd

import (
	"math"
	"unsafe"
)

// Without assembly, each fast loop leaves every row to its twin.

func fastRange([]uint64, Ints, int64, int64) int               { return 0 }
func fastFloatRange([]uint64, []float64, float64, float64) int { return 0 }
func fastLess([]uint64, Ints, Ints) int                        { return 0 }
func fastEqual([]uint64, Ints, Ints) int                       { return 0 }
func fastLookup([]uint64, Ints, []uint64) int                  { return 0 }
func fastSelection([]int32, []uint64) (done, count int)        { return 0, 0 }
func fastMinMax(Ints) (done int, low, high int64)              { return 0, math.MaxInt64, math.MinInt64 }
func fastWiden(Ints, Ints) int                                 { return 0 }
func fastAffine([]int64, Ints, int64, int64) int               { return 0 }
func fastSum([]int64, []int64, Ints, int64) int                { return 0 }
func fastProduct([]int64, Ints, Ints, int64, int64) int        { return 0 }
func fastFloats(FloatOp, []float64, []float64, []float64) int  { return 0 }

func fastFloatKeys([]int64, []float64) int { return 0 }

func fastSmallDivision(_, _ []int64, _, _, _ uint64, _ bool) int { return 0 }

func fastClassify(_, _, _ []uint64, _ []byte, _, _ byte) int { return 0 }
func fastNumbers([]int64, []int8, Fields, byte) int          { return 0 }
func fastDoubles([]float64, []int8, Fields, byte) int        { return 0 }
func fastDates([]int64, []int8, Fields) int                  { return 0 }

func fastJoin([]byte, []string) (count, size int) { return 0, 0 }

// DecodeSnappy reports false: without assembly, a library's decoder is the faster.
func DecodeSnappy(_, _ []byte) bool { return false }

func prefetchEntries(table, size uintptr, indexes *int32, stride uintptr, count int) {
	var wanted [2 * aheadRun]uintptr
	for i := range wanted[:count] {
		wanted[i] = table + size*uintptr(*(*int32)(unsafe.Add(unsafe.Pointer(indexes), uintptr(i)*stride)))
	}
	Prefetch(wanted[:count])
}
