package calendar

import (
	"math"
	"sync/atomic"
	"time"
	"unsafe"

	"gospark/plans/types"
)

// periodBits makes a period about 25 days, in which clocks hardly ever change twice.
const periodBits = 41

// period is a zone's offsets in one stretch of time.
type period struct {
	zone   *time.Location
	number int64
	// change is the instant from which the offset is after.
	change, before, after int64
	// unruly periods have more changes, and are looked up instant by instant.
	unruly bool
}

// periods remembers the latest ones, since the time package searches a zone's rules for every instant.
var periods [4096]atomic.Pointer[period]

// offset returns how far the clocks of zone are ahead of UTC at an instant.
func offset(micros int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	return zoneOffset(micros, zone)
}

func zoneOffset(micros int64, zone *time.Location) int64 {
	number := micros >> periodBits
	slot := &periods[(uint64(uintptr(unsafe.Pointer(zone)))*0x9E3779B97F4A7C15>>40+uint64(number))%uint64(len(periods))]
	p := slot.Load()
	if p == nil || p.zone != zone || p.number != number {
		p = newPeriod(zone, number)
		slot.Store(p)
	}
	switch {
	case p.unruly:
		found, _ := lookUp(micros, zone)
		return found
	case micros < p.change:
		return p.before
	}
	return p.after
}

func newPeriod(zone *time.Location, number int64) *period {
	p, last := &period{zone: zone, number: number}, number<<periodBits+(1<<periodBits-1)
	// The time package's bounds are out of range for the first and last years of a timestamp.
	if p.unruly = number < -1<<20 || number > 1<<20; p.unruly {
		return p
	}
	if p.before, p.change = lookUp(number<<periodBits, zone); p.change <= last {
		var next int64
		p.after, next = lookUp(p.change, zone)
		p.unruly = next <= last
	}
	return p
}

// lookUp returns the offset at an instant, and when it may next change.
func lookUp(micros int64, zone *time.Location) (offset, until int64) {
	instant := time.Unix(FloorDiv(micros, types.MicrosPerSecond), 0).In(zone)
	_, seconds := instant.Zone()
	if _, end := instant.ZoneBounds(); !end.IsZero() {
		return int64(seconds) * types.MicrosPerSecond, end.UnixMicro()
	}
	return int64(seconds) * types.MicrosPerSecond, math.MaxInt64
}

// Plain returns time.UTC for a zone whose clocks always agree with it, which is quicker, and otherwise zone.
func Plain(zone *time.Location) *time.Location {
	if found, until := lookUp(math.MinInt64, zone); found == 0 && until == math.MaxInt64 {
		return time.UTC
	}
	return zone
}
