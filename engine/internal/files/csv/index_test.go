package csv

import (
	standard "encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gospark/engine/internal/column"
)

func randomPieces(r *rand.Rand, count int, pieces ...string) string {
	var text strings.Builder
	for range count {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

var commas = dialect{separator: ",", quote: '"'}

func TestBitmapsAndBytesGiveOneIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var fast, slow index
	for i := range 20_000 {
		pieces := []string{"abc,", ",", "x\n", "\r\n", `"a,b",`, "\"a\n\"\"\"\n", `"",`, `"`, " ", "z"}
		text := randomPieces(r, r.IntN(80), pieces[:7+i%4]...)
		text = text[:len(text)-min(len(text), r.IntN(3))]
		fast.build([]byte(text), commas)
		slow = index{dialect: commas, text: text, quoted: true, cuts: []int32{-1}, starts: []int32{0}}
		slow.buildByteByByte(0)
		if !slices.Equal(fast.cuts, slow.cuts) || !slices.Equal(fast.starts, slow.starts) || !slices.Equal(fast.flawed, slow.flawed) {
			t.Fatalf("%q has the cuts %v, not %v", text, fast.cuts, slow.cuts)
		}
	}
}

func TestFieldsAreThoseThatEncodingCSVWrote(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	records := make([][]string, 3000)
	for i := range records {
		for range 3 {
			records[i] = append(records[i], randomPieces(r, r.IntN(5), "a", "é", ",", `"`, "\n", "\r", " ", `\`))
		}
	}
	var text strings.Builder
	if err := standard.NewWriter(&text).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	var x index
	if x.build([]byte(text.String()), commas); x.records() != len(records) {
		t.Fatalf("got %d records", x.records())
	}
	for i, record := range records {
		for field, want := range record {
			if got, _ := x.unquote(x.raw(i, field), new(column.Scratch)); got != want {
				t.Fatalf("record %d has %q, not %q", i, got, want)
			}
		}
	}
}
