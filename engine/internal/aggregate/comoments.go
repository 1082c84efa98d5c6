package aggregate

import (
	"math"

	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// The state of two columns' statistics after the count: the means of the first
// and second, and the sums of products of distances from them. A regression is of the first on the second.
const (
	meanA = iota + 1
	meanB
	sumAB
	sumAA
	sumBB
)

func comomentDefinitions() []define.Definition {
	pairs := statistic{
		args: 2, state: []string{"n", "xAvg", "yAvg", "ck", "xMk", "yMk"}, update: updateComoments, merge: mergeComoments,
	}
	part := func(index int) *function {
		return pairs.giving(func(st []float64) outcome { return outcome{value: st[index]} })
	}
	slope := func(st []float64) outcome { return ratio(st[sumAB], st[sumBB]) }
	return []define.Definition{
		define.New("covar_pop", "col1, col2", "returns the population covariance of two columns.",
			pairs.giving(func(st []float64) outcome { return ratio(st[sumAB], st[n]) })),
		define.New("covar_samp", "col1, col2", "returns the sample covariance of two columns.",
			pairs.giving(func(st []float64) outcome { return ratio(st[sumAB], st[n]-1) })),
		define.New("corr", "col1, col2", "returns Pearson's correlation of two columns.", pairs.giving(func(st []float64) outcome {
			spread := math.Sqrt(st[sumAA] * st[sumBB])
			return outcome{value: st[sumAB] / spread, null: st[n] == 1, undefined: st[n] > 1 && spread == 0}
		})),
		define.New("regr_count", "y, x", "returns the number of rows with both y and x.",
			macro(2, func(name string, args []expr.Expr) (expr.Expr, error) {
				_, err := castTo(name, args, types.Double)
				return expr.CallNamed("count", args...), err
			})),
		define.New("regr_avgx", "y, x", "returns the mean of x in the rows with both.", pairedAverage(1)),
		define.New("regr_avgy", "y, x", "returns the mean of y in the rows with both.", pairedAverage(0)),
		define.New("regr_sxx", "y, x", "returns the sum of squares of x about its mean.", part(sumBB)),
		define.New("regr_syy", "y, x", "returns the sum of squares of y about its mean.", part(sumAA)),
		define.New("regr_sxy", "y, x", "returns the sum of products of x and y about their means.", part(sumAB)),
		define.New("regr_slope", "y, x", "returns the slope of the least-squares line.", pairs.giving(slope)),
		define.New("regr_intercept", "y, x", "returns the intercept of the least-squares line.", pairs.giving(func(st []float64) outcome {
			result := slope(st)
			result.value = st[meanA] - float64(result.value*st[meanB])
			return result
		})),
		define.New("regr_r2", "y, x", "returns the coefficient of determination.", pairs.giving(func(st []float64) outcome {
			if st[sumAA] == 0 || st[sumBB] == 0 {
				return outcome{value: 1, null: st[sumBB] == 0}
			}
			correlation := st[sumAB] / math.Sqrt(st[sumAA]*st[sumBB])
			return outcome{value: correlation * correlation}
		})),
	}
}

func pairedAverage(index int) *function {
	return macro(2, func(name string, args []expr.Expr) (expr.Expr, error) {
		_, err := castTo(name, args, types.Double)
		branch := expr.Branch{When: &expr.IsNull{Child: args[1-index], Negated: true}, Then: args[index]}
		return expr.CallNamed("avg", &expr.CaseWhen{Branches: []expr.Branch{branch}}), err
	})
}

func updateComoments(st []float64, a, b float64) {
	st[n]++
	deltaA, deltaB := a-st[meanA], b-st[meanB]
	st[meanA] += deltaA / st[n]
	st[meanB] += deltaB / st[n]
	st[sumAB] += float64(deltaA * (b - st[meanB]))
	st[sumAA] += float64(deltaA * (a - st[meanA]))
	st[sumBB] += float64(deltaB * (b - st[meanB]))
}

func mergeComoments(st, other []float64) {
	n1, n2 := st[n], other[n]
	deltaA, deltaB := other[meanA]-st[meanA], other[meanB]-st[meanB]
	stepA, stepB := deltaA/(n1+n2), deltaB/(n1+n2)
	st[n] += n2
	st[meanA] += float64(stepA * n2)
	st[meanB] += float64(stepB * n2)
	st[sumAB] = st[sumAB] + other[sumAB] + float64(deltaA*stepB*n1*n2)
	st[sumAA] = st[sumAA] + other[sumAA] + float64(deltaA*stepA*n1*n2)
	st[sumBB] = st[sumBB] + other[sumBB] + float64(deltaB*stepB*n1*n2)
}
