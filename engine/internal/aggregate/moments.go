package aggregate

import (
	"math"
	"sync"

	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
)

// The state of one column's statistics: the count, the mean, and the sums of powers of distances from it.
// The float64 conversions here keep a processor from fusing operations, which would round differently from Spark.
const (
	n = iota
	mean
	m2
	m3
	m4
)

func momentDefinitions() []define.Definition {
	names := []string{"n", "avg", "m2", "m3", "m4"}
	upTo := func(moment int) statistic {
		return statistic{args: 1, state: names[:moment+1], update: updateMoments, merge: mergeMoments}
	}
	sample := func(st []float64) outcome { return ratio(st[m2], st[n]-1) }
	population := func(st []float64) outcome { return ratio(st[m2], st[n]) }
	return []define.Definition{
		define.New("var_samp variance", "col", "returns the sample variance of col.", upTo(m2).giving(sample)),
		define.New("var_pop", "col", "returns the population variance of col.", upTo(m2).giving(population)),
		define.New("stddev_samp stddev std", "col", "returns the sample standard deviation of col.", upTo(m2).giving(rootOf(sample))),
		define.New("stddev_pop", "col", "returns the population standard deviation of col.", upTo(m2).giving(rootOf(population))),
		define.New("skewness", "col", "returns the skewness of col.", upTo(m3).giving(func(st []float64) outcome {
			return ratio(math.Sqrt(st[n])*st[m3], math.Sqrt(st[m2]*st[m2]*st[m2]))
		})),
		define.New("kurtosis", "col", "returns the excess kurtosis of col.", upTo(m4).giving(func(st []float64) outcome {
			result := ratio(st[n]*st[m4], st[m2]*st[m2])
			result.value -= 3
			return result
		})),
	}
}

func rootOf(variance func([]float64) outcome) func([]float64) outcome {
	return func(st []float64) outcome {
		result := variance(st)
		result.value = math.Sqrt(result.value)
		return result
	}
}

// updateMoments is Welford's method, extended to the higher moments.
func updateMoments(st []float64, x, _ float64) {
	st[n]++
	delta := x - st[mean]
	step := delta / st[n]
	st[mean] += step
	st[m2] += float64(delta * (delta - step))
	if len(st) <= m3 {
		return
	}
	delta2, step2 := delta*delta, step*step
	st[m3] = st[m3] - float64(3*step*st[m2]) + float64(delta*(delta2-step2))
	if len(st) > m4 {
		st[m4] = st[m4] - float64(4*step*st[m3]) - float64(6*step2*st[m2]) + float64(delta*(delta*delta2-step*step2))
	}
}

func mergeMoments(a, b []float64) {
	na, nb := a[n], b[n]
	delta := b[mean] - a[mean]
	step := delta / (na + nb)
	if len(a) > m4 {
		a[m4] = a[m4] + b[m4] + float64(step*step*step*delta*na*nb*(na*na-na*nb+nb*nb)) +
			float64(6*step*step*(na*na*b[m2]+nb*nb*a[m2])) + float64(4*step*(na*b[m3]-nb*a[m3]))
	}
	if len(a) > m3 {
		a[m3] = a[m3] + b[m3] + float64(step*step*delta*na*nb*(na-nb)) + float64(3*step*(na*b[m2]-nb*a[m2]))
	}
	a[m2] = a[m2] + b[m2] + float64(delta*step*na*nb)
	a[mean] += float64(step * nb)
	a[n] += nb
}

// Product multiplies doubles. As in Spark, only the DataFrame API has it.
var Product = sync.OnceValue(func() expr.Function {
	const product = 1
	merge := func(st, other []float64) {
		if st[n] == 0 {
			st[product] = 1
		}
		st[n], st[product] = st[n]+other[n], st[product]*other[product]
	}
	update := func(st []float64, x, _ float64) { merge(st, []float64{1, x}) }
	multiplying := statistic{args: 1, state: []string{"n", "product"}, update: update, merge: merge}
	return multiplying.giving(func(st []float64) outcome { return outcome{value: st[product]} }).Named("product")
})
