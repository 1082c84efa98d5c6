package scalar

import (
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/cast"
	"gospark/plans/types"
)

// isoDate reads exactly yyyy-MM-dd.
func isoDate(text string) (int64, bool) {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	y0, y1, y2, y3 := text[0]-'0', text[1]-'0', text[2]-'0', text[3]-'0'
	m0, m1, d0, d1 := text[5]-'0', text[6]-'0', text[8]-'0', text[9]-'0'
	year := int(y0)*1000 + int(y1)*100 + int(y2)*10 + int(y3)
	month, day := int(m0)*10+int(m1), int(d0)*10+int(d1)
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 || uint(month-1) > 11 || day < 1 || day > 28 && day > calendar.DaysInMonth(year, month) {
		return 0, false
	}
	return calendar.Days(year, month, day), true
}

// leadingRun splits off the digits, or else the letters, that text starts with.
func leadingRun(text string) (run, rest string) {
	n, digits := 0, text != "" && text[0]-'0' <= 9
	for n < len(text) && (digits && text[n]-'0' <= 9 || !digits && text[n]|0x20-'a' < 26) {
		n++
	}
	return text[:n], text[n:]
}

func monthNumber(name string) (string, bool) {
	for month := time.January; month <= time.December; month++ {
		if full := month.String(); strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) {
			return time.Date(1, month, 1, 0, 0, 0, 0, time.UTC).Format("01"), true
		}
	}
	return "", false
}

// toISO respells the date that text starts with, such as 2024/3/5, 5 Mar 2024 or,
// if the order is known, 5.3.2024. It returns the time after it apart.
func toISO(text string, order Order) (date, clock string, ok bool) {
	text = strings.TrimSpace(text)
	first, rest := leadingRun(text)
	if rest == "" || !strings.Contains("-/. ", rest[:1]) {
		return "", "", false
	}
	mark := rest[:1]
	second, rest := leadingRun(rest[1:])
	if mark == " " {
		rest = strings.TrimPrefix(rest, ",")
	}
	if rest, ok = strings.CutPrefix(rest, mark); !ok {
		return "", "", false
	}
	third, clock := leadingRun(rest)
	year, month, day := third, second, first
	switch {
	case !isDigits(first):
		month, ok = monthNumber(first)
		day = second
	case !isDigits(second):
		month, ok = monthNumber(second)
	case mark == " ":
		ok = false
	case len(first) == 4:
		year, day = first, third
	case order == MonthFirst:
		month, day = first, second
	default:
		ok = order == DayFirst
	}
	return year + "-" + month + "-" + day, clock, ok && len(year) == 4 && isDigits(year) && isDigits(day)
}

func (s *Style) day(text string) (int64, bool) {
	if s.date != nil {
		return s.date.parseDate(text)
	}
	if days, ok := isoDate(text); ok {
		return days, true
	}
	if date, clock, ok := toISO(text, s.Order); ok {
		text = date + clock
	} else if strings.Count(text, "-") < 2 {
		// A cast would take a bare number, such as a spreadsheet's serial date, for a year.
		return 0, false
	}
	return cast.ParseDate(text)
}

func (s *Style) instant(text string, kind types.Kind) (int64, bool) {
	if kind == types.TimestampNTZ && s.timestampNTZ != nil {
		local, _, ok := s.timestampNTZ.ParseLocal(text)
		return local, ok
	} else if kind == types.Timestamp && s.timestamp != nil {
		return s.timestamp.Parse(text, s.Zone)
	}
	if _, iso := isoDate(text[:min(len(text), len(time.DateOnly))]); !iso {
		if date, clock, ok := toISO(text, s.Order); ok {
			text = date + clock
		} else if strings.Count(text, "-") < 2 || strings.Contains(text[:min(len(text), 4)], ":") {
			return 0, false
		}
	}
	if kind == types.TimestampNTZ {
		return cast.ParseTimestampNTZ(text)
	}
	return cast.ParseTimestamp(text, s.Zone)
}
