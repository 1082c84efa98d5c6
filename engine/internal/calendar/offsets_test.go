package calendar

import (
	"math/rand/v2"
	"testing"
	"time"

	"gospark/plans/types"
)

func TestRememberedOffsetsAreTheZones(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"Europe/Oslo", "Australia/Lord_Howe", "Africa/Casablanca", "Africa/Cairo", "Europe/London", "Etc/UTC", "+05:30"} {
		zone, _ := ParseZone(name)
		for range 20_000 {
			micros := r.Int64N(1<<53) - 1<<52
			if _, until := lookUp(micros, zone); r.IntN(2) == 0 {
				micros = until - r.Int64N(2)
			}
			_, want := time.UnixMicro(micros).In(zone).Zone()
			if got := offset(micros, Plain(zone)); got != int64(want)*types.MicrosPerSecond {
				t.Fatalf("%s at %d has the offset %d, want %d s", name, micros, got, want)
			}
		}
	}
}
