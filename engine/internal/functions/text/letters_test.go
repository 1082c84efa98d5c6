package text

import (
	"strings"
	"testing"
)

func TestCaseOfEveryASCIICharacterAtEveryOffset(t *testing.T) {
	var all []byte
	for c := range byte(128) {
		all = append(all, c)
	}
	for offset := range 16 {
		for _, s := range []string{string(all[offset:]), string(all[:100+offset]) + "éÉ" + string(all)} {
			if got := string(upper([]byte("x"), s)); got != "x"+strings.ToUpper(s) {
				t.Errorf("upper(%q) = %q", s, got)
			}
			if got := string(AppendLower(nil, s)); got != strings.ToLower(s) {
				t.Errorf("lower(%q) = %q", s, got)
			}
		}
	}
}
