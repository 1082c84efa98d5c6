package cast

import (
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// ParseDate reads yyyy, yyyy-m or yyyy-m-d, and ignores what follows the last after a space or a T.
func ParseDate(text string) (int64, bool) {
	c := cursor{rest: trim(text)}
	days, _ := c.date(7)
	return days, !c.bad && calendar.IsDate(days)
}

// date reads a date and the space or T after it, and reports whether there was one.
func (c *cursor) date(yearDigits int) (days int64, more bool) {
	var negative bool
	c.rest, negative = cutSign(c.rest)
	year, month, day := c.number(4, yearDigits), 1, 1
	if negative {
		year = -year
	}
	if c.skip('-') {
		if month = c.number(1, 2); c.skip('-') {
			day = c.number(1, 2)
			more = c.skip(' ') || c.skip('T')
		}
	}
	c.require((more || c.rest == "") && month >= 1 && month <= 12 && day >= 1 && day <= calendar.DaysInMonth(year, month))
	return calendar.Days(year, month, day), more
}

// clock reads h, h:m or h:m:s.f, and the zone that may follow the last.
func (c *cursor) clock() (micros int64, zone *time.Location) {
	hour, minute, second := c.number(1, 2), 0, 0
	if c.skip(':') {
		if minute = c.number(1, 2); c.skip(':') {
			if second = c.number(1, 2); c.skip('.') {
				micros = c.fraction()
			}
			if c.rest != "" && !c.bad {
				zone, _ = calendar.ParseZone(trim(c.rest))
			}
		}
	}
	c.require((zone != nil || c.rest == "") && hour < 24 && minute < 60 && second < 60)
	return micros + int64(hour*3600+minute*60+second)*types.MicrosPerSecond, zone
}

// parseLocal reads a date with or without a time and a zone.
func parseLocal(text string) (local int64, zone *time.Location, ok bool) {
	c := cursor{rest: text}
	days, more := c.date(6)
	if more {
		local, zone = c.clock()
	}
	local, ok = calendar.Micros(days, local)
	return local, zone, ok && !c.bad
}

// ParseTimestamp reads a date, a date and a time, or a time of today. It is in zone unless it names another.
func ParseTimestamp(text string, zone *time.Location) (int64, bool) {
	text = trim(text)
	local, named, ok := parseLocal(text)
	timeOnly := !ok && (strings.HasPrefix(text, "T") || strings.Contains(text[:min(len(text), 3)], ":"))
	if timeOnly {
		c := cursor{rest: strings.TrimPrefix(text, "T")}
		local, named = c.clock()
		ok = !c.bad
	}
	if named != nil {
		zone = named
	}
	if timeOnly {
		local += dateAt(time.Now().UnixMicro(), zone) * types.MicrosPerDay
	}
	return calendar.FromLocal(local, zone), ok
}

// ParseTimestampNTZ reads a date with or without a time, and ignores a zone.
func ParseTimestampNTZ(text string) (int64, bool) {
	local, _, ok := parseLocal(trim(text))
	return local, ok
}

func dateAt(micros int64, zone *time.Location) int64 {
	return calendar.FloorDiv(calendar.ToLocal(micros, zone), types.MicrosPerDay)
}

// ParseSpecial reads epoch, now, today, yesterday or tomorrow, which only a constant may say, as a date or a timestamp.
func ParseSpecial(text string, to types.Kind, now time.Time, zone *time.Location) (int64, bool) {
	local := dateAt(now.UnixMicro(), zone) * types.MicrosPerDay
	switch strings.ToLower(trim(text)) {
	case "epoch":
		return 0, true
	case "now":
		local = calendar.ToLocal(now.UnixMicro(), zone)
	case "yesterday":
		local -= types.MicrosPerDay
	case "tomorrow":
		local += types.MicrosPerDay
	case "today":
	default:
		return 0, false
	}
	switch to {
	case types.Date:
		return dateAt(local, time.UTC), true
	case types.Timestamp:
		return calendar.FromLocal(local, zone), true
	}
	return local, true
}

// ParseInterval reads the fields of t, as in -1 02:03 or INTERVAL '-1 02:03' DAY TO MINUTE.
func ParseInterval(text string, t types.IntervalType) (int64, error) {
	body, negative := intervalBody(trim(text), t)
	body, minus := cutSign(body)
	c := cursor{rest: body}
	var total types.Int128
	inRange := true
	for field := t.Start; field <= t.End; field++ {
		var amount int
		if field == t.Start {
			amount = c.number(1, 18)
		} else {
			c.require(c.skip(" -  ::"[field]))
			amount = c.number(1, 2)
			inRange = inRange && int64(amount) < (field-1).Unit()/field.Unit()
		}
		part, ok := scaleInterval(types.Int128Of(int64(amount)), 0, field)
		total, inRange = total.Add(part), inRange && ok
	}
	if t.End == types.Second && c.skip('.') {
		c.require(len(c.rest) >= 1 && len(c.rest) <= 9)
		total = total.Add(types.Int128Of(c.fraction()))
	}
	if negative != minus {
		total = total.Neg()
	}
	if c.bad || c.rest != "" {
		return 0, sqlerr.New("INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING",
			"Error parsing '%s' to interval. It does not have the fields of %s.", text, types.SQLName(t))
	}
	if value, ok := narrow(total, t.Kind()); ok && inRange {
		return value, nil
	}
	return 0, sqlerr.New("INVALID_INTERVAL_FORMAT.INTERVAL_PARSING",
		"Error parsing '%s' to interval. A field is outside its range.", text)
}

// intervalBody returns what is between the quotes of a whole literal of t, and any other text as it is.
func intervalBody(text string, t types.IntervalType) (body string, negative bool) {
	parts := strings.Split(text, "'")
	if len(parts) != 3 {
		return text, false
	}
	keyword := strings.TrimRight(parts[0], "+-")
	if !strings.EqualFold(strings.Join(strings.Fields(keyword+parts[2]), " "), t.SimpleString()) {
		return text, false
	}
	return parts[1], parts[0][len(keyword):] == "-"
}
