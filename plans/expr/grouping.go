package expr

import (
	"slices"

	"gospark/plans/sqlerr"
)

// MaxGroupingSets is the most grouping sets in one query.
const MaxGroupingSets = 1 << maxCubeColumns

const maxCubeColumns = 12

// TooManyGroupingSets refuses a query past MaxGroupingSets.
func TooManyGroupingSets() error {
	return sqlerr.New("LIMIT_EXCEEDED", "The query has more than %d grouping sets.", MaxGroupingSets)
}

// ExpandSets lists the sets that a GroupingSets of that kind stands for.
func ExpandSets[T any](kind GroupingKind, sets [][]T) ([][]T, error) {
	var expanded [][]T
	switch {
	case kind == ListedSets:
		return sets, nil
	case kind == Rollup && len(sets) < MaxGroupingSets:
		for length := len(sets); length >= 0; length-- {
			expanded = append(expanded, slices.Concat(sets[:length]...))
		}
	case kind == Cube && len(sets) <= maxCubeColumns:
		for omitted := range 1 << len(sets) {
			var subset []T
			for i, set := range sets {
				if omitted>>(len(sets)-1-i)&1 == 0 {
					subset = append(subset, set...)
				}
			}
			expanded = append(expanded, subset)
		}
	default:
		return nil, TooManyGroupingSets()
	}
	return expanded, nil
}
