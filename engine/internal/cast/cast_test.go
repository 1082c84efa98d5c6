package cast

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/types"
)

func TestValuesSurviveARoundTripThroughText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	integer := func(bits int, unit int64) func() types.Value {
		return func() types.Value { return int64(r.Uint64()) >> (64 - bits + r.IntN(bits)) / unit * unit }
	}
	zone, _ := calendar.ParseZone("+05:45")
	for to, random := range map[types.DataType]func() types.Value{
		types.Byte: integer(8, 1), types.Long: integer(64, 1), types.Date: integer(32, 1),
		types.Timestamp: integer(63, 1), types.TimestampNTZ: integer(64, 1),
		types.IntervalType{Start: types.Year, End: types.Month}:    integer(32, 1),
		types.IntervalType{Start: types.Day, End: types.Second}:    integer(64, 1),
		types.IntervalType{Start: types.Hour, End: types.Minute}:   integer(64, types.MicrosPerMinute),
		types.IntervalType{Start: types.Second, End: types.Second}: integer(64, 1),
		types.Double: func() types.Value { return math.Float64frombits(r.Uint64() &^ (1 << 52)) },
		types.Float:  func() types.Value { return float64(math.Float32frombits(r.Uint32() &^ (1 << 23))) },
		types.DecimalType{Precision: 38, Scale: 20}: func() types.Value {
			return types.Int128{Lo: r.Uint64() >> r.IntN(64), Hi: integer(62, 1)().(int64)}
		},
	} {
		values := make([]types.Value, 3000)
		for i := range values {
			values[i] = random()
		}
		s, options := new(column.Scratch), Options{Zone: zone}
		texts, _ := Vector(column.FromValues(to, values...), types.String, options, s)
		back, err := Vector(texts, to, options, s)
		if err != nil {
			t.Fatal(err)
		}
		for row, want := range values {
			if got := back.Value(row); !expr.SameValue(got, want) {
				t.Fatalf("%v as %s is %q, which reads as %v", want, to.SimpleString(), texts.StringAt(row), got)
			}
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, text := range []string{"2024-03-05 01:02:03.5+1:5", "2024-99-99", "T7", "INTERVAL -'1 2:3:4.5' DAY TO SECOND", "-.5e3d", "'''"} {
		f.Add(text)
	}
	targets := []types.DataType{
		types.Boolean, types.Integer, types.Double, types.Date, types.Timestamp, types.TimestampNTZ, types.CalendarInterval,
		types.DecimalType{Precision: 20, Scale: 4}, types.IntervalType{Start: types.Day, End: types.Second},
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, s := column.FromValues(types.String, text), new(column.Scratch)
		for _, to := range targets {
			_, err := Vector(v, to, Options{Zone: time.UTC}, s)
			tried, _ := Vector(v, to, Options{Zone: time.UTC, Try: true}, s)
			if to != types.CalendarInterval && tried.IsNull(0) != (err != nil) {
				t.Errorf("%q as %s: try_cast gives %v, and cast the error %v", text, to.SimpleString(), tried.Value(0), err)
			}
		}
	})
}
