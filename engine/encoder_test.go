package engine

import (
	"encoding/hex"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"gospark/engine/internal/unsaferow"
)

// recordedValues has Go values for the queries of testdata/unsaferow whose types Go has.
func recordedValues() map[string]any {
	return map[string]any{
		"numbers": struct {
			A bool
			B int8
			C int16
			D int32
			E int
			F float32
			G float64
		}{true, -2, -3, -4, -5, 1.5, -2.25},
		"unsigned": struct {
			A uint8
			B uint16
			C uint32
			D uint64
		}{math.MaxUint8, math.MaxUint16, math.MaxUint32, math.MaxUint64},
		"special floats": struct {
			A    float64
			B    float32
			C, D float64
		}{math.NaN(), float32(math.NaN()), math.Copysign(0, -1), math.Inf(1)},
		"strings": struct {
			A, B, C string
			D       []byte
		}{"", "eight ch", "Привет, 世界", []byte{0, 255, 1}},
		"nulls": struct {
			A *int64
			B *string
			C int32
			D []int32
			E map[string]int32
			F *place
			G *Decimal
		}{C: 7},
		"times": struct {
			A Date
			B time.Time
			C time.Duration
			D Interval
		}{
			NewDate(1969, 12, 31), time.Date(2024, 2, 29, 12, 34, 56, 789012000, time.UTC),
			-26*time.Hour - 184500*time.Millisecond, Interval{Months: 14, Days: -3, Microseconds: 1500000},
		},
		"decimals": struct{ A, B, C, D Decimal }{
			NewDecimal("12.5"), NewDecimal("-0.000000000000000129"), Decimal{}, NewDecimal("-99999999999999999999.999999999999999999"),
		},
		"user": struct {
			ID      int64
			Name    *string
			Address place
			Tags    []string
		}{7, new("Ada"), place{City: "London"}, []string{"x", "a longer tag"}},
		"arrays": struct {
			A []bool
			B [2]int8
			C []int16
			D []*int32
			E []float32
			F []int64
			G [][]int
		}{[]bool{true, false, true}, [2]int8{1, -1}, []int16{1, -2, 3, 4, 5}, []*int32{new(int32(1)), nil, new(int32(-3))}, []float32{0.5}, []int64{}, [][]int{{1}, nil, {2, 3}}},
		"maps": struct {
			A map[string]*int32
			B map[int][]place
			C map[string]float64
		}{map[string]*int32{"bb": nil, "a": new(int32(1))}, map[int][]place{1: {{"Oslo", new(int32(150))}}}, map[string]float64{}},
		"one value": "hello",
	}
}

func TestUnsafeRowsAreSparks(t *testing.T) {
	spark, _ := testSession(t)
	values := recordedValues()
	for block := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile("testdata/unsaferow/rows.txt")))), "\n\n") {
		lines := strings.Split(block, "\n")
		t.Run(lines[0], func(t *testing.T) {
			want, df := strings.ReplaceAll(lines[2], " ", ""), spark.SQL(lines[1])
			row := df.Encoder().ToRow(df.First())
			equal(t, hex.EncodeToString(row.Bytes()), want)
			equal(t, df.Encoder().ToRow(df.Encoder().FromRow(row)).Bytes(), row.Bytes())
			equal(t, strings.Count(row.Dump(), "\n") > row.SizeInBytes()/8, true)
			if value, ok := values[lines[0]]; ok {
				equal(t, hex.EncodeToString(encoderOf(reflect.TypeOf(value)).ToRow(value).Bytes()), want)
				delete(values, lines[0])
			}
		})
	}
	equal(t, len(values), 0)
}

func TestValuesSurviveAStreamOfUnsafeRows(t *testing.T) {
	rows, codec := randomRows(5000), must(unsaferow.NewCodec(reflect.TypeFor[everything](), time.UTC))
	stream := must(codec.Append(nil, reflect.ValueOf(rows)))
	got := must(codec.Read(stream)).Interface().([]everything)
	clear(stream)
	equal(t, len(got), len(rows))
	for i := 0; i < len(got) && !t.Failed(); i++ {
		equal(t, got[i], rows[i])
	}
}
