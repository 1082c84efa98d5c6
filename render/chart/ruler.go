package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gospark/render"
)

const (
	second = 1000.0
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	month  = 30.436875 * day
)

// ruler is the stretch of an axis that is drawn, with its ticks.
type ruler struct {
	low, high float64
	ticks     []tick
}

type tick struct {
	value float64
	label string
}

// share is how far along the ruler a value is, from 0 to 1.
func (r ruler) share(value float64) float64 { return min(max((value-r.low)/(r.high-r.low), 0), 1) }

// Step gives a round width that is at least rough: 1, 2 or 5 times a power of ten, or some minutes, hours or days.
func (s Scale) Step(rough float64) float64 {
	switch s {
	case Integers:
		rough = max(rough, 1)
	case Times, Dates:
		for _, step := range [...]float64{second, 5 * second, 15 * second, minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 14 * day} {
			if rough <= step && (s == Times || step >= day) {
				return step
			}
		}
		return day * Numbers.Step(rough/day)
	}
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, multiple := range [...]float64{1, 2, 5} {
		if multiple*power >= rough {
			return multiple * power
		}
	}
	return 10 * power
}

// Widen gives some room to a range that has none.
func (s Scale) Widen(low, high float64) (float64, float64) {
	if size := max(math.Abs(low), math.Abs(high)); high-low > max(size*1e-14, 1e-290) {
		return low, high
	}
	room := max(1, math.Abs(low)*1e-6)
	if s == Times || s == Dates {
		room = day
	}
	if low == 0 {
		return 0, room
	}
	return low - room, high + room
}

// newRuler spans values. A rounded one begins and ends at ticks.
func newRuler(axis Axis, values []float64, ticks int, rounded bool) (r ruler) {
	if axis.Scale == Categories {
		r.low, r.high = -0.5, float64(max(len(axis.Labels), 1))-0.5
		for i, label := range axis.Labels {
			r.ticks = append(r.ticks, tick{float64(i), label})
		}
		return r
	}
	if len(values) == 0 {
		return ruler{high: 1}
	}
	r.low, r.high = axis.Scale.Widen(slices.Min(values), slices.Max(values))
	rough := (r.high - r.low) / float64(ticks)
	if axis.Scale.isTime() && rough > 14*day {
		r.addMonths(rough / month)
		return r
	}
	step := axis.Scale.Step(rough)
	if rounded {
		r.low, r.high = math.Floor(r.low/step)*step, math.Ceil(r.high/step)*step
	}
	for i := range ticks + 3 {
		if value := (math.Ceil(r.low/step-1e-9) + float64(i)) * step; value <= r.high+step*1e-9 {
			r.ticks = append(r.ticks, tick{value, axis.Scale.label(value, step, r.high-r.low)})
		}
	}
	return r
}

// addMonths puts ticks on the calendar, about so many months apart.
func (r *ruler) addMonths(rough float64) {
	months, layout := 12*int(Integers.Step(rough/12)), "2006"
	for _, fewer := range [...]int{6, 3, 2, 1} {
		if rough <= float64(fewer) {
			months, layout = fewer, "2006-01"
		}
	}
	year := timeOf(r.low).Year()
	for t := time.Date(year-year%max(months/12, 1), 1, 1, 0, 0, 0, 0, time.UTC); float64(t.UnixMilli()) <= r.high; t = t.AddDate(0, months, 0) {
		if value := float64(t.UnixMilli()); value >= r.low {
			r.ticks = append(r.ticks, tick{value, t.Format(layout)})
		}
	}
}

func (s Scale) isTime() bool { return s == Times || s == Dates }

func timeOf(value float64) time.Time { return time.UnixMilli(int64(value)).UTC() }

// label writes a value with enough digits to tell it from one that is step away, on an axis of that span.
func (s Scale) label(value, step, span float64) string {
	switch {
	case s.isTime() && step >= day:
		return timeOf(value).Format(time.DateOnly)
	case s.isTime() && step < minute:
		return timeOf(value).Format(time.TimeOnly)
	case s.isTime() && span < day:
		return timeOf(value).Format("15:04")
	case s.isTime():
		return timeOf(value).Format("01-02 15:04")
	case math.Abs(value) < step*1e-9:
		return "0"
	}
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	if size := math.Abs(value); size >= 1e15 || decimals > 6 && size < 1e-4 {
		return strconv.FormatFloat(value, 'g', max(1, int(math.Floor(math.Log10(size)))+1+decimals), 64)
	}
	whole, fraction, hasFraction := strings.Cut(strconv.FormatFloat(value, 'f', max(decimals, 0), 64), ".")
	if n, _ := strconv.ParseInt(whole, 10, 64); n >= 10_000 || n <= -10_000 || step >= 500 { // and not a year
		whole = render.Count(n)
	}
	if hasFraction {
		return whole + "." + fraction
	}
	return whole
}

// number writes a bar's value: a whole one in full, and any other with at least four digits.
func number(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return render.Count(int64(value))
	}
	if math.Abs(value) >= 1e15 {
		return strconv.FormatFloat(value, 'g', 4, 64)
	}
	text := Numbers.label(value, min(math.Abs(value)/1000, 0.01), 0)
	if strings.Contains(text, "e") {
		return text
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
