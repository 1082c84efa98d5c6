package pattern

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
)

func randomPattern(r *rand.Rand, depth int) string {
	atoms := []string{"a", "b", "ab", "é", ".", "[ab]", "[^a]", `\w`, `\b`, `\B`, "^", "$", "(?m:^)", "(?m:$)", "(?i:k)", " ", "(?s:.)", ""}
	if depth == 0 {
		return atoms[r.IntN(len(atoms))]
	}
	forms := []string{"XY", "XY", "(X|Y)", "(?:X|Y)", "(X)*Y", "(X)+", "(?:X)*?Y", "(X)?Y", "(X){1,2}", "(X)+?(Y)", "X"}
	return strings.NewReplacer("X", randomPattern(r, depth-1), "Y", randomPattern(r, depth-1)).Replace(forms[r.IntN(len(forms))])
}

func TestAutomatonAgreesWithRegexp(t *testing.T) {
	r, letters := rand.New(rand.NewPCG(1, 1)), []string{"a", "a", "b", "b", " ", "\n", "é", "K", "\u212a", "\xff"}
	for range 2000 {
		source := randomPattern(r, r.IntN(4))
		tree, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		a, plain := newAutomaton(tree), regexp.MustCompile(source)
		var latest [lanes]string
		for round := range 20 {
			subject := ""
			for range r.IntN(10) {
				subject += letters[r.IntN(len(letters))]
			}
			latest[round%lanes] = subject
			for i, verdict := range a.judge(&latest) {
				if verdict != undecided && (verdict == present) != plain.MatchString(latest[i]) {
					t.Fatalf("%s in %q was judged %d", source, latest[i], verdict)
				}
			}
			var got []int
			if end := a.search(subject, 0, false); end >= 0 {
				got = make([]int, 2*plain.NumSubexp()+2)
				a.groups(got, end)
			}
			if want := plain.FindStringSubmatchIndex(subject); !slices.Equal(got, want) || (a.search(subject, 0, true) >= 0) != (want != nil) {
				t.Fatalf("%s in %q gave %v, want %v", source, subject, got, want)
			}
		}
	}
}

func TestAPatternWithTooManyStatesStillMatches(t *testing.T) {
	r, subject := rand.New(rand.NewPCG(2, 2)), make([]byte, 200_000)
	for i := range subject {
		subject[i] = "ab"[r.IntN(2)]
	}
	compiled, err := compileRegex("a[ab]{20}(c)")
	if err != nil {
		t.Fatal(err)
	}
	found, err := compiled.find(string(subject)+"a"+strings.Repeat("b", 20)+"c", -1)
	if end := len(subject) + 22; err != nil || !slices.Equal(found, []int{len(subject), end, end - 1, end}) {
		t.Errorf("found %v, %v", found, err)
	}
}
