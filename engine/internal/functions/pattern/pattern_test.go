package pattern

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func randomText(random *rand.Rand, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(7) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestLikeAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		pattern := randomText(random, "a", "b", "é", "%", "%", "_")
		matches, err := compileLike(pattern, '\\', false)
		if err != nil {
			t.Fatal(err)
		}
		reference := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		for range 20 {
			if s := randomText(random, "a", "b", "é"); matches(s) != reference.MatchString(s) {
				t.Fatalf("%q LIKE %q is %v", s, pattern, matches(s))
			}
		}
	}
}

func TestFastSearchesAgreeWithBacktracking(t *testing.T) {
	random, compared := rand.New(rand.NewPCG(2, 2)), 0
	for range 3000 {
		source := randomText(random, "a", "é", "[ab]", `\W`, ".", "+", "*", "?", "|", "(a|b)", "^", "$", `\b`, "(?i)")
		r, err := compileRegex(source)
		for try := 0; err == nil && try < 10; try++ {
			s := randomText(random, "a", "A", "b", "é", " ", "\n")
			fast, _ := r.find(s, -1)
			fast, r.bounds = slices.Clone(fast), nil
			if slow, err := r.findByBacktracking(s, -1); err != nil || !slices.Equal(fast, slow) {
				t.Fatalf("%q in %q: %v, but %v by backtracking (%v)", source, s, fast, slow, err)
			}
			compared++
		}
	}
	if compared < 10000 {
		t.Errorf("only %d searches were compared", compared)
	}
}
