package calendar

import (
	"math/rand/v2"
	"testing"
	"time"

	"gospark/plans/types"
)

func TestDatesAgreeWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		days := int64(int32(r.Uint32()) >> r.IntN(20))
		want := time.Unix(days*86400, 0).UTC()
		year, month, day := Civil(days)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || Days(year, month, day) != days {
			t.Fatalf("day %d is %d-%d-%d, want %v", days, year, month, day, want)
		}
		if length := time.Date(year, want.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day(); DaysInMonth(year, month) != length {
			t.Fatalf("%d-%d has %d days, want %d", year, month, DaysInMonth(year, month), length)
		}
	}
}

func TestFromLocalGivesTheEarliestInstantThatShowsThatTime(t *testing.T) {
	for _, name := range []string{"America/Los_Angeles", "Australia/Lord_Howe", "Pacific/Apia", "Europe/Dublin", "-03:30"} {
		zone, ok := ParseZone(name)
		if !ok {
			t.Fatalf("there is no zone %s", name)
		}
		earliest := map[int64]int64{}
		for instant := Days(2011, 1, 1) * types.MicrosPerDay; instant < Days(2012, 2, 1)*types.MicrosPerDay; instant += 30 * types.MicrosPerMinute {
			local := ToLocal(instant, zone)
			if _, seen := earliest[local]; !seen {
				earliest[local] = instant
			}
			if got := FromLocal(local, zone); got != earliest[local] {
				t.Fatalf("%s: %v comes back as %v", name, time.UnixMicro(instant).In(zone), time.UnixMicro(got).In(zone))
			}
		}
	}
}
