package orc

import (
	"fmt"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	// gregorianStart is 15 October 1582, and modernZones 1 January 1900, in days.
	gregorianStart, modernZones = -141427, -25567
	secondsPerDay               = types.MicrosPerDay / types.MicrosPerSecond
	// maxSeconds keeps a time in microseconds within 64 bits.
	maxSeconds = 1 << 43
)

// fromJulian gives the day that has the same year, month and number as a day has in the calendar of Java's writers.
func fromJulian(days int64) int64 {
	if days >= gregorianStart {
		return days
	}
	// Years are counted from March, so that the leap day is last, and from so far back that nothing is negative.
	const daysInFourYears, cycles, marchOfYearZero = 1461, 2_000_000, -719470
	day := days - marchOfYearZero + cycles*daysInFourYears
	year := (4*day + 3) / daysInFourYears
	day -= year * daysInFourYears / 4
	month := (5*day + 2) / 153
	return time.Date(int(year-4*cycles), time.Month(month+3), int(day-(153*month+2)/5+1), 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
}

// openTimestamps reads seconds from 2015 in the writer's zone. As in Spark, a plain
// timestamp keeps its time on the wall, which is then taken to be in the machine's zone.
func (o *openStripe) openTimestamps(n *node) reader {
	writer, local := time.UTC, time.UTC
	if n.kind == timestampKind {
		var known bool
		if local = time.Local; o.zone == "" {
			writer = local
		} else if writer, known = calendar.ParseZone(o.zone); !known {
			check(fmt.Errorf("it was written in the unknown time zone %q", o.zone))
		}
	}
	base := time.Date(2015, time.January, 1, 0, 0, 0, 0, writer).Unix()
	seconds, fractions := o.integers(n, dataStream, true), o.integers(n, secondaryStream, false)
	return func(rows int, s *column.Scratch) *column.Vector {
		values := seconds.read(rows, s)
		for i, fraction := range fractions.read(rows, s) {
			second, nanos := values[i]+base, nanoseconds(fraction)
			require(-maxSeconds < second && second < maxSeconds)
			if second < 0 && nanos >= int64(time.Millisecond) {
				// Writers round the seconds towards zero.
				second--
			}
			values[i] = time.Unix(o.onTheWall(second, writer, local), nanos).UnixMicro()
		}
		return column.Of(n.dataType, values, nil, s)
	}
}

// nanoseconds puts back the zeros that the last three bits count.
func nanoseconds(stored int64) int64 {
	nanos := stored >> 3 * [...]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}[stored&7]
	require(-1e9 < nanos && nanos < 1e9)
	return nanos
}

func (o *openStripe) onTheWall(second int64, writer, local *time.Location) int64 {
	_, written := time.Unix(second, 0).In(writer).Zone()
	wall := second + int64(written)
	if o.julian && second < modernZones*secondsPerDay {
		if written != 0 {
			check(sqlerr.Unsupported("timestamps before 1900 that Java wrote to ORC in a zone other than UTC, such as those of %s", o.Path))
		}
		day := time.Unix(wall, 0).Truncate(24*time.Hour).Unix() / secondsPerDay
		wall += (fromJulian(day) - day) * secondsPerDay
	} else if _, read := time.Unix(second, 0).In(local).Zone(); read == written {
		return second
	}
	t := time.Unix(wall, 0).UTC()
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, local).Unix()
}
