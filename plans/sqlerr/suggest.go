package sqlerr

import (
	"cmp"
	"slices"
	"strings"
)

// Nearest gives up to count of candidates for "did you mean", those most like name first.
func Nearest(name string, candidates []string, count int) []string {
	distances := make(map[string]int, len(candidates))
	var distinct []string
	for _, candidate := range candidates {
		if _, seen := distances[candidate]; !seen {
			distances[candidate] = editDistance(strings.ToLower(name), strings.ToLower(candidate))
			distinct = append(distinct, candidate)
		}
	}
	slices.SortStableFunc(distinct, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return distinct[:min(count, len(distinct))]
}

// editDistance looks only at the start of a long name.
func editDistance(a, b string) int {
	const longest = 100
	source, target := a[:min(len(a), longest)], []rune(b[:min(len(b), longest)])
	row := make([]int, len(target)+1)
	for j := range row {
		row[j] = j
	}
	for _, from := range source {
		diagonal := row[0]
		row[0]++
		for j, to := range target {
			if from != to {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(target)]
}
