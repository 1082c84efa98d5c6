package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

func randomText(r *rand.Rand, letters []string, most int) (text string) {
	for range r.IntN(most + 1) {
		text += letters[r.IntN(len(letters))]
	}
	return text
}

func randomTexts(r *rand.Rand, letters []string, rows int) *column.Vector {
	values := make([]types.Value, rows+1)
	for i := range values {
		values[i] = randomText(r, letters, 12)
	}
	return column.FromValues(types.String, values...).Slice(1, rows+1, new(column.Scratch))
}

func TestSearchingAllRowsAgreesWithEach(t *testing.T) {
	r, letters := rand.New(rand.NewPCG(1, 1)), []string{"a", "b", "é"}
	for range 100 {
		v, part := randomTexts(r, letters, 1+r.IntN(1<<r.IntN(14))), "a"+randomText(r, letters, 5)
		found := containing(v, part, new(column.Scratch))
		for row := range v.Len {
			if found.Get(row) != strings.Contains(v.StringAt(row), part) {
				t.Fatalf("%q in %q: %v", part, v.StringAt(row), found.Get(row))
			}
		}
	}
}
