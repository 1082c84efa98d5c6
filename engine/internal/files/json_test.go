package files

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

// Objects that repeat their names take a quick path, which spaces that differ from line to line keep them off.
func TestRegularJSONReadsAsIrregularDoes(t *testing.T) {
	r, path := rand.New(rand.NewPCG(3, 1)), filepath.Join(t.TempDir(), "a.json")
	values := strings.Fields(`0 7 -7 07 - 12345678 123456789012345678 12345678901234567890123 1.5 -0.25 1. 1e3 1.5e3 0.12345678901234567890123456 ` +
		`null nul true false "" "a" "2024-03-05" "a-long-text-of-many-words" "é\n" "\"" "open [1] {"x":1} NaN 'b'`)
	for range 1500 {
		names := []string{"a", "b_longer", "a_name_of_more_than_three_words", "a_name_of_more_than_three_worts", "a"}[r.IntN(2) : 2+r.IntN(4)]
		usual, options := r.Perm(len(values)), []string{"mode=DROPMALFORMED", "mode=DROPMALFORMED prefersDecimal=true inferTimestamp=true"}[r.IntN(2)]
		var regular, irregular strings.Builder
		for line := range 8 {
			for i, name := range names {
				value, before := values[usual[i]], "{,"[min(i, 1):][:1]
				if r.IntN(6) == 0 {
					value = values[r.IntN(len(values))]
				}
				fmt.Fprintf(&regular, "%s%q:%s", before, name, value)
				fmt.Fprintf(&irregular, "%s%*s%q:%s", before, line, "", name, value)
			}
			regular.WriteString("}\n")
			irregular.WriteString("}\n")
		}
		outcome := func(content string) string {
			got, err := read(t, ReadSpec{Format: "json", Paths: []string{put(t, path, content)}, Options: optionsOf(options)}, testSettings())
			if err != nil {
				return err.Error()
			}
			return got.String()
		}
		if got, want := outcome(regular.String()), outcome(irregular.String()); got != want {
			t.Fatalf("%sgave\n%snot\n%s", &regular, got, want)
		}
	}
}
