package calendar

import (
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // For machines that have no zone database.

	"gospark/plans/types"
)

// ToLocal returns what the clocks of zone show at an instant, as microseconds since their 1970.
func ToLocal(micros int64, zone *time.Location) int64 { return micros + offset(micros, zone) }

// FromLocal is the inverse of ToLocal. A time that the clocks show twice is the
// earlier instant, and one that they skip moves on by the length of the gap.
func FromLocal(local int64, zone *time.Location) int64 {
	before := offset(local-types.MicrosPerDay, zone)
	after := offset(local-before, zone)
	if after != before && offset(local-after, zone) == after {
		return local - after
	}
	return local - before
}

// regions holds the zones that were read from the time zone database, by name.
var regions sync.Map

// ParseZone finds a zone by any name that Spark takes: Europe/Oslo, Z, +02:00, UTC+3 or PST.
func ParseZone(name string) (*time.Location, bool) {
	if long, ok := shortZoneName(name); ok {
		name = long
	}
	rest := name
	for _, prefix := range [...]string{"UTC", "GMT", "UT"} {
		if after, ok := strings.CutPrefix(name, prefix); ok {
			rest = after
			break
		}
	}
	switch {
	case name == "", name == "Local":
		return nil, false
	case name == "Z", rest == "":
		return time.UTC, true
	case rest[0] == '+', rest[0] == '-':
		return parseOffset(name, rest)
	}
	if zone, ok := regions.Load(name); ok {
		return zone.(*time.Location), true
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, false
	}
	regions.Store(name, zone)
	return zone, true
}

// parseOffset reads a sign and then h, hh, hhmm, hhmmss, h:m or h:mm:ss.
func parseOffset(name, text string) (*time.Location, bool) {
	parts := strings.Split(text[1:], ":")
	if digits := parts[0]; len(parts) == 1 && len(digits) == 4 {
		parts = []string{digits[:2], digits[2:]}
	} else if len(parts) == 1 && len(digits) == 6 {
		parts = []string{digits[:2], digits[2:4], digits[4:]}
	}
	seconds, unit := 0, 3600
	for _, part := range parts {
		amount, err := strconv.ParseUint(part, 10, 8)
		if err != nil || len(part) > 2 || amount > 59 || unit == 0 {
			return nil, false
		}
		seconds, unit = seconds+int(amount)*unit, unit/60
	}
	if seconds > 18*3600 {
		return nil, false
	}
	if text[0] == '-' {
		seconds = -seconds
	}
	return time.FixedZone(name, seconds), true
}

// shortZones lists the three-letter names of java.time.ZoneId.SHORT_IDS.
const shortZones = " ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo" +
	" AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns" +
	" CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris" + //nolint:misspell // A zone's name.
	" IET=America/Indiana/Indianapolis" +
	" IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi" +
	" PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal" +
	" VST=Asia/Ho_Chi_Minh EST=-05:00 MST=-07:00 HST=-10:00"

func shortZoneName(name string) (string, bool) {
	if len(name) != 3 {
		return "", false
	}
	_, rest, ok := strings.Cut(shortZones, " "+name+"=")
	long, _, _ := strings.Cut(rest, " ")
	return long, ok
}
