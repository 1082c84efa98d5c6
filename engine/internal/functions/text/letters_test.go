package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"gospark/engine/internal/column"
)

func TestCaseOfEveryASCIICharacterAtEveryOffset(t *testing.T) {
	var all []byte
	for c := range byte(128) {
		all = append(all, c)
	}
	for offset := range 16 {
		for _, s := range []string{string(all[offset:]), string(all[:100+offset]) + "éÉ" + string(all)} {
			if got := string(upperCase.append([]byte("x"), s)); got != "x"+strings.ToUpper(s) {
				t.Errorf("upper(%q) = %q", s, got)
			}
			if got := string(AppendLower(nil, s)); got != strings.ToLower(s) {
				t.Errorf("lower(%q) = %q", s, got)
			}
		}
	}
}

func TestCaseInPlaceAgreesWithTheFullRules(t *testing.T) {
	r, letters := rand.New(rand.NewPCG(1, 1)), []string{"a", "Z", " ", "é", "Ж", "語", "ß", "Σ", "İ", "\xc3", "\xa9"}
	for _, c := range []*letterCase{&upperCase, &lowerCase} {
		caser := c.caser(language.Und)
		for character := range rune(0x1f000) {
			if s := "a" + string(character); string(c.append(nil, s)) != caser.String(s) {
				t.Fatalf("%q became %q", s, c.append(nil, s))
			}
		}
		for range 500 {
			v := randomTexts(r, letters[:6+r.IntN(6)], 3)
			converted := c.convertAll(v, new(column.Scratch))
			for row := 0; converted != nil && row < v.Len; row++ {
				if converted.StringAt(row) != caser.String(v.StringAt(row)) {
					t.Fatalf("%q became %q", v.StringAt(row), converted.StringAt(row))
				}
			}
		}
	}
}
