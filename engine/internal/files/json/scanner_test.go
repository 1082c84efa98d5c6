package json

import (
	standard "encoding/json"
	"math/rand/v2"
	"testing"
)

func TestTheScannerAcceptsWhatEncodingJSONDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"[", "]", "[", "]", `{"a":`, "{", "}", ",", ":", `"`, `"long enough é"`, `\`, `\"`, `\ud83d`, `\ude00`, "0", "12", "-", ".", "e", "null", "true", " "}
	accepted := 0
	for range 200_000 {
		var text string
		for range 1 + r.IntN(6) {
			text += pieces[r.IntN(len(pieces))]
		}
		s := scanner{text: text}
		s.skip()
		sound := s.expected == "" && s.peek() == 0
		if sound != standard.Valid([]byte(text)) {
			t.Fatalf("%s is taken to be sound: %t", text, sound)
		}
		var want string
		if sound && text[0] == '"' && standard.Unmarshal([]byte(text), &want) == nil {
			if got := (&scanner{text: text}).string(); got != want {
				t.Fatalf("%s is read as %q, not %q", text, got, want)
			}
			accepted++
		}
	}
	if accepted == 0 {
		t.Error("no string was tried")
	}
}
