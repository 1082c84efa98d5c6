package scalar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

func fieldsOf(texts []string) Fields {
	raw := &simd.Fields{Text: strings.Join(texts, ";") + ";", Cuts: []int32{-1}, Gap: 1}
	for row, text := range texts {
		raw.Cuts, raw.Firsts = append(raw.Cuts, raw.Cuts[row]+int32(len(text))+1), append(raw.Firsts, int32(row))
	}
	return Fields{Rows: len(texts), Raw: raw, Texts: func(rows []int32) (picked []string, valid column.Bitmap) {
		for row, text := range texts {
			if rows == nil || slices.Contains(rows, int32(row)) {
				picked = append(picked, text)
			}
		}
		return picked, column.Test(len(picked), nil, new(column.Scratch), func(row int) bool { return picked[row] != "" })
	}}
}

// randomColumn has values of one kind, of which a few are spoilt.
func randomColumn(r *rand.Rand, rows int) []string {
	kind, size, texts := r.IntN(5), powers[1+r.IntN(17)], make([]string, rows)
	for row := range texts {
		whole, date := fmt.Sprint(r.Int64N(size)-size/4), fmt.Sprintf("%04d-%02d-%02d", r.IntN(10000), 1+r.IntN(12), 1+r.IntN(28))
		text := []byte([]string{whole, whole + "." + randomText(r, "0159")[:1] + "05"[:r.IntN(3)], whole + ",25", date, date + " 10:20:30"}[kind])
		switch r.IntN(12) {
		case 0:
			text[r.IntN(len(text))] = randomText(r, "00239.,-+/: e\xc3")[0]
		case 1:
			text = text[:r.IntN(len(text))]
		}
		texts[row] = string(text)
	}
	return texts
}

func TestFieldsParseAsTheirTextsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	kinds := []types.DataType{types.Byte, types.Integer, types.Long, types.Double, types.Date, types.DecimalType{Precision: 9, Scale: 2}, types.DecimalType{Precision: 18, Scale: 9}}
	for range 20_000 {
		texts, s := randomColumn(r, 20), new(column.Scratch)
		quick := Parser{Style: Style{Zone: time.UTC, Numbers: Numbers(r.IntN(5))}, Type: kinds[r.IntN(len(kinds))]}
		plain, fields := quick, fieldsOf(texts)
		got := quick.ParseFields(fields, s)
		fields.Raw = nil
		want := plain.ParseFields(fields, s)
		for row, text := range texts {
			if fmt.Sprint(got.Value(row)) != fmt.Sprint(want.Value(row)) || !slices.Equal(quick.Bad, plain.Bad) {
				t.Fatalf("%q as %v, spelt %d, is %v, not %v; the bad rows are %v, not %v", text, plain.Type, plain.Numbers, got.Value(row), want.Value(row), quick.Bad, plain.Bad)
			}
		}
	}
}

func TestFieldsAreGuessedAsTheirTextsAre(t *testing.T) {
	r, style := rand.New(rand.NewPCG(2, 2)), &Style{Zone: time.UTC}
	for range 50_000 {
		texts := randomColumn(r, 8)
		var quick, thorough Guess
		for _, text := range texts {
			thorough.Add(text, style)
		}
		quick.AddFields(fieldsOf(texts[:2]), style, new(column.Scratch))
		if quick.AddFields(fieldsOf(texts[2:]), style, new(column.Scratch)); quick != thorough && (!quick.IsText() || !thorough.IsText()) {
			t.Fatalf("%q gave %+v, not %+v", texts, quick, thorough)
		}
	}
}
