// Package calendar computes with dates (days since 1970), timestamps
// (microseconds since 1970) and time zones as java.time does. It may import plans.
package calendar

import (
	"math"
	"time"

	"gospark/plans/types"
)

// The Gregorian calendar repeats every era of 400 years. Counting from March puts leap days last.
const (
	daysPerEra     = 146097
	marchOfYearNil = -719468
)

// FloorDiv divides by a positive b, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + a%b>>63 }

// FloorMod is the remainder of FloorDiv.
func FloorMod(a, b int64) int64 { return a%b + a%b>>63&b }

// Days returns the date of a year, a month from 1 to 12 and a day.
func Days(year, month, day int) int64 {
	y, fromMarch := int64(year), int64(month-3)
	if month < 3 {
		y, fromMarch = y-1, fromMarch+12
	}
	inEra := FloorMod(y, 400)
	return marchOfYearNil + FloorDiv(y, 400)*daysPerEra + inEra*365 + inEra/4 - inEra/100 + (153*fromMarch+2)/5 + int64(day-1)
}

// Civil is the inverse of Days.
func Civil(days int64) (year, month, day int) {
	// Whole eras make every date positive. Counting in quarters of a day then makes all centuries, and all years, equally long.
	const eras = 1 << 24
	quarters := 4*uint64(days-marchOfYearNil+eras*daysPerEra) + 3
	centuries, inCentury := quarters/daysPerEra, uint32(quarters%daysPerEra)|3
	years, inYear := inCentury/1461, inCentury%1461/4
	fromMarch := (5*inYear + 2) / 153
	nextYear := int(9-int64(fromMarch)) >> 63
	return int(100*centuries) + int(years) - 400*eras - nextYear, int(fromMarch) + 3 - 12&nextYear, int(inYear-(153*fromMarch+2)/5) + 1
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int("\x1f\x1c\x1f\x1e\x1f\x1e\x1f\x1f\x1e\x1f\x1e\x1f"[month-1])
}

// AddMonths moves a date, to the end of the month if that is too short.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += int64(year)*12 + int64(month-1)
	year, month = int(FloorDiv(months, 12)), int(FloorMod(months, 12))+1
	return Days(year, month, min(day, DaysInMonth(year, month)))
}

// IsDate reports whether days is in the range of the date type.
func IsDate(days int64) bool { return days == int64(int32(days)) }

// Micros returns the time that lies micros after the start of a date, and whether a timestamp holds it.
func Micros(days, micros int64) (int64, bool) {
	days += FloorDiv(micros, types.MicrosPerDay)
	micros = days*types.MicrosPerDay + FloorMod(micros, types.MicrosPerDay)
	const lastDay = math.MaxInt64 / types.MicrosPerDay
	return micros, days >= -lastDay-1 && days <= lastDay && days^micros >= 0
}

// AddInterval adds months and days on the wall clock of zone, then microseconds of elapsed time.
func AddInterval(micros int64, interval types.Interval, zone *time.Location) (int64, bool) {
	if interval.Months != 0 || interval.Days != 0 {
		local := ToLocal(micros, zone)
		days := FloorDiv(local, types.MicrosPerDay)
		if interval.Months != 0 {
			days = AddMonths(days, int64(interval.Months))
		}
		moved, ok := Micros(days+int64(interval.Days), FloorMod(local, types.MicrosPerDay))
		if !ok {
			return 0, false
		}
		// A wall-clock time that occurs twice keeps the offset it started with.
		if micros = moved - (local - micros); ToLocal(micros, zone) != moved {
			micros = FromLocal(moved, zone)
		}
	}
	sum := micros + interval.Microseconds
	return sum, (sum^micros)&(sum^interval.Microseconds) >= 0
}
