package rdd

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"reflect"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// StatCounter summarizes some numbers.
type StatCounter struct {
	count int64
	// squares is the sum of the squared distances from the mean.
	mean, squares, least, most float64
}

func (c *StatCounter) merge(other StatCounter) {
	if c.count == 0 || other.count == 0 {
		if c.count == 0 {
			*c = other
		}
		return
	}
	own, more := float64(c.count), float64(other.count)
	distance := other.mean - c.mean
	c.squares += other.squares + distance*distance*own*more/(own+more)
	c.mean = (c.mean*own + other.mean*more) / (own + more)
	c.count, c.least, c.most = c.count+other.count, min(c.least, other.least), max(c.most, other.most)
}

func statsOf(numbers []float64) StatCounter {
	c := StatCounter{count: int64(len(numbers)), least: slices.Min(numbers), most: slices.Max(numbers)}
	for _, x := range numbers {
		c.mean += x
	}
	c.mean /= float64(c.count)
	for _, x := range numbers {
		c.squares += (x - c.mean) * (x - c.mean)
	}
	return c
}

// Count is how many numbers there were.
func (c StatCounter) Count() int64 { return c.count }

// Mean is 0 for no numbers, as in Spark.
func (c StatCounter) Mean() float64 { return c.mean }

// Sum is the mean times the count.
func (c StatCounter) Sum() float64 { return c.mean * float64(c.count) }

// Min is +Inf for no numbers.
func (c StatCounter) Min() float64 {
	if c.count == 0 {
		return math.Inf(1)
	}
	return c.least
}

// Max is -Inf for no numbers.
func (c StatCounter) Max() float64 {
	if c.count == 0 {
		return math.Inf(-1)
	}
	return c.most
}

// Variance is that of the numbers as a whole population.
func (c StatCounter) Variance() float64 { return c.squares / float64(c.count) }

// SampleVariance divides by one less than the count.
func (c StatCounter) SampleVariance() float64 { return c.squares / float64(max(0, c.count-1)) }

// Stdev is the root of Variance.
func (c StatCounter) Stdev() float64 { return math.Sqrt(c.Variance()) }

// SampleStdev is the root of SampleVariance.
func (c StatCounter) SampleStdev() float64 { return math.Sqrt(c.SampleVariance()) }

func (c StatCounter) String() string {
	return fmt.Sprintf("(count: %d, mean: %f, stdev: %f, max: %f, min: %f)", c.count, c.mean, c.Stdev(), c.Max(), c.Min())
}

// NewStatCounter makes one of figures that were computed elsewhere.
func NewStatCounter(count int64, mean, variance, least, most float64) StatCounter {
	return StatCounter{count, mean, variance * float64(count), least, most}
}

// eachNumber folds the numbers of each partition into a result.
func eachNumber[R any](d *Driver, call Call, n *RDD, add func(result *R, numbers objects.Slice, s *column.Scratch)) ([]R, error) {
	return perPartition(d, call, n, func(t *task, rows source) (result R, err error) {
		var s column.Scratch
		err = rows(func(b *batch) error {
			s.Reset()
			add(&result, b.fields[0].objects(t), &s)
			return nil
		})
		return result, err
	})
}

// Stats summarizes an RDD of numbers.
func (d *Driver) Stats(call Call, n *RDD) (all StatCounter, err error) {
	parts, err := eachNumber(d, call, n, func(c *StatCounter, numbers objects.Slice, s *column.Scratch) { c.merge(statsOf(numbers.Floats(s))) })
	for _, part := range parts {
		all.merge(part)
	}
	return all, err
}

// Sum sets total, which has the elements' type, to their sum. It fails if that is an integer which does not fit.
func (d *Driver) Sum(call Call, n *RDD, total reflect.Value) error {
	if n.Element.KeyType() == types.Double {
		parts, err := eachNumber(d, call, n, func(sum *float64, numbers objects.Slice, s *column.Scratch) {
			for _, x := range numbers.Floats(s) {
				*sum += x
			}
		})
		total.SetFloat(sumOf(parts))
		return err
	}
	unsigned := total.CanUint() && n.Element.Size() == 8
	parts, err := eachNumber(d, call, n, func(sum *big.Int, numbers objects.Slice, s *column.Scratch) {
		var high int64
		var low, carry uint64
		for _, x := range numbers.Integers(s) {
			low, carry = bits.Add64(low, uint64(x), 0)
			high += int64(carry) + x>>63
		}
		sum.Add(sum, new(big.Int).Lsh(big.NewInt(high), 64)).Add(sum, new(big.Int).SetUint64(low))
		if unsigned {
			sum.Add(sum, new(big.Int).Lsh(big.NewInt(int64(numbers.Len)), 63))
		}
	})
	if err != nil {
		return err
	}
	sum := new(big.Int)
	for i := range parts {
		sum.Add(sum, &parts[i])
	}
	return SetInteger(total, sum)
}

func sumOf(numbers []float64) (sum float64) {
	for _, x := range numbers {
		sum += x
	}
	return sum
}

// SetInteger fails if total cannot hold sum.
func SetInteger(total reflect.Value, sum *big.Int) error {
	switch {
	case total.CanInt() && sum.IsInt64() && !total.OverflowInt(sum.Int64()):
		total.SetInt(sum.Int64())
	case total.CanUint() && sum.IsUint64() && !total.OverflowUint(sum.Uint64()):
		total.SetUint(sum.Uint64())
	default:
		return sqlerr.New("ARITHMETIC_OVERFLOW", "The sum, %s, does not fit in a %s. Map the numbers to a wider type, or use Stats().Sum().", sum, total.Type())
	}
	return nil
}

// Histogram counts the numbers from each of some ascending edges up to the next, and those on the last edge in the last bucket.
func (d *Driver) Histogram(call Call, n *RDD, edges []float64) ([]int64, error) {
	all := make([]int64, len(edges)-1)
	parts, err := eachNumber(d, call, n, func(counts *[]int64, numbers objects.Slice, s *column.Scratch) {
		if *counts == nil {
			*counts = make([]int64, len(all))
		}
		for _, x := range numbers.Floats(s) {
			at, onEdge := slices.BinarySearch(edges, x)
			if onEdge {
				(*counts)[min(at, len(all)-1)]++
			} else if at > 0 && at < len(edges) {
				(*counts)[at-1]++
			}
		}
	})
	for _, counts := range parts {
		for bucket, count := range counts {
			all[bucket] += count
		}
	}
	return all, err
}
