package timeformat

import (
	"strings"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/plans/types"
)

// Parse reads an instant, which is in zone unless the text names another.
func (f *Format) Parse(text string, zone *time.Location) (micros int64, ok bool) {
	local, named, ok := f.ParseLocal(text)
	if named != nil {
		zone = named
	}
	return calendar.FromLocal(local, zone), ok
}

// ParseLocal reads a wall-clock time as microseconds since 1970, and the zone that the text names, or nil.
func (f *Format) ParseLocal(text string) (local int64, zone *time.Location, ok bool) {
	r := reader{rest: text}
	if _, ok := r.section(f.items); !ok || r.rest != "" {
		return 0, nil, false
	}
	days, isDate := r.date()
	clock, isClock := r.clock()
	local, ok = calendar.Micros(days, clock)
	return local, r.zone, ok && isDate && isClock
}

type field uint8

const (
	era field = iota
	year
	month
	day
	dayOfYear
	afternoon
	hour
	hourOfHalf
	minute
	second
	microsecond
	fieldCount
)

type reader struct {
	rest   string
	values [fieldCount]int
	known  [fieldCount]bool
	zone   *time.Location
}

// section reads items up to the bracket that closes them, and gives those that follow it.
func (r *reader) section(items []item) (after []item, ok bool) {
	for ok = true; len(items) > 0; {
		it := &items[0]
		switch items = items[1:]; it.letter {
		case ']':
			return items, ok
		case '[':
			before, matched := *r, false
			if items, matched = r.section(items); !matched {
				*r = before
			}
		default:
			ok = ok && r.read(it)
		}
	}
	return nil, ok
}

func (r *reader) accept(text string) bool {
	if len(r.rest) < len(text) || r.rest[:len(text)] != text && !strings.EqualFold(r.rest[:len(text)], text) {
		return false
	}
	r.rest = r.rest[len(text):]
	return true
}

// set refuses a field that the text gives twice with different values.
func (r *reader) set(f field, value int) bool {
	agrees := !r.known[f] || r.values[f] == value
	r.values[f], r.known[f] = value, true
	return agrees
}

func (r *reader) get(f field, fallback int) int {
	if r.known[f] {
		return r.values[f]
	}
	return fallback
}

// digits reads from least to most digits, and leaves reserved ones if it can.
func (r *reader) digits(least, most, reserved int) (value, count int, ok bool) {
	for count < len(r.rest) && count < most+reserved && r.rest[count]-'0' < 10 {
		count++
	}
	if count < least {
		return 0, 0, false
	}
	count = max(least, count-reserved)
	for _, digit := range []byte(r.rest[:count]) {
		value = value*10 + int(digit-'0')
	}
	r.rest = r.rest[count:]
	return value, count, true
}

func (r *reader) read(it *item) bool {
	switch letter := it.letter; {
	case letter == 0:
		return r.accept(it.text)
	case letter == 'y':
		return r.year(it)
	case letter == 'G':
		return r.accept(eraName(true, it.count)) && r.set(era, 1) || r.accept(eraName(false, it.count)) && r.set(era, 0)
	case letter == 'a':
		return r.accept("AM") && r.set(afternoon, 0) || r.accept("PM") && r.set(afternoon, 1)
	case letter == 'S':
		value, count, ok := r.digits(1, it.count, 0)
		for ; count < 9; count++ {
			value *= 10
		}
		return ok && r.set(microsecond, value/1000)
	case letter == 'V', letter == 'z':
		return r.zoneName()
	case letter|0x20 == 'x', letter == 'Z', letter == 'O':
		return r.offset(offsetStyle(*it))
	case it.count > 2 && letter != 'D':
		for m := time.January; m <= time.December; m++ {
			if r.accept(shortened(m.String(), it.count)) {
				return r.set(month, int(m))
			}
		}
		return false
	}
	return r.number(it)
}

func (r *reader) number(it *item) bool {
	most := 18
	if it.isFixedWidth() {
		most = it.count
	}
	value, _, ok := r.digits(it.count, most, it.reserved)
	switch it.letter {
	case 'd':
		return ok && r.set(day, value)
	case 'D':
		return ok && r.set(dayOfYear, value)
	case 'H':
		return ok && value < 24 && r.set(hour, value)
	case 'k':
		return ok && value >= 1 && value <= 24 && r.set(hour, value%24)
	case 'K':
		return ok && value < 12 && r.set(hourOfHalf, value)
	case 'h':
		return ok && value >= 1 && value <= 12 && r.set(hourOfHalf, value%12)
	case 'm':
		return ok && value < 60 && r.set(minute, value)
	case 's':
		return ok && value < 60 && r.set(second, value)
	}
	return ok && value >= 1 && value <= 12 && r.set(month, value)
}

// year needs a plus sign exactly when four or more letters have more digits than that.
func (r *reader) year(it *item) bool {
	if it.count == 2 {
		value, _, ok := r.digits(2, 2, 0)
		return ok && r.set(year, 2000+value)
	}
	negative := r.accept("-")
	plus := !negative && r.accept("+")
	value, count, ok := r.digits(it.count, 9, it.reserved)
	if negative {
		return ok && value != 0 && r.set(year, -value)
	}
	return ok && plus == (it.count >= 4 && count > it.count) && r.set(year, value)
}

func (r *reader) offset(letter byte, count int) bool {
	if letter == 'O' && !r.accept("GMT") {
		return false
	}
	r.zone = time.UTC
	sign := 1
	if r.accept("-") {
		sign = -1
	} else if !r.accept("+") {
		return letter == 'O' || letter == 'X' && r.accept("Z")
	}
	hourDigits, separator := 2, ""
	if letter == 'O' {
		hourDigits, separator = min(count, 2), ":"
	} else if count == 3 || count == 5 {
		separator = ":"
	}
	hours, _, ok := r.digits(hourDigits, 2, 0)
	minutes, hasMinutes := r.sixtieths(separator)
	seconds := (hours*60 + minutes) * 60
	if count > 3 || letter == 'O' {
		extra, _ := r.sixtieths(separator)
		seconds += extra
	}
	r.zone = time.FixedZone("", sign*seconds)
	return ok && (hasMinutes || count == 1) && seconds <= 18*3600
}

func (r *reader) sixtieths(separator string) (int, bool) {
	before := r.rest
	if r.accept(separator) {
		if value, _, ok := r.digits(2, 2, 0); ok && value < 60 {
			return value, true
		}
	}
	r.rest = before
	return 0, false
}

// summerNames gives a zone for each common abbreviation that is not a zone's name as well.
const summerNames = " PDT=PST CDT=CST MDT=America/Denver MST=America/Denver EDT=America/New_York EST=America/New_York" +
	" CEST=Europe/Paris EEST=Europe/Athens WEST=Europe/Lisbon BST=Europe/London AEST=AET AEDT=AET "

// zoneName reads the longest name of a zone that the text begins with.
func (r *reader) zoneName() bool {
	const longestName = 40
	size := strings.IndexAny(r.rest+" ", " ,;()[]'\"")
	for size = min(size, longestName); size > 0; size-- {
		name := strings.Clone(r.rest[:size])
		if _, long, ok := strings.Cut(summerNames, " "+name+"="); ok {
			name, _, _ = strings.Cut(long, " ")
		}
		if zone, ok := calendar.ParseZone(name); ok {
			r.zone, r.rest = zone, r.rest[size:]
			return true
		}
	}
	return false
}

func (r *reader) date() (days int64, ok bool) {
	y, m, d := r.get(year, 1970), r.get(month, 1), r.get(day, 1)
	if r.get(era, 1) == 0 {
		y = 1 - y
	}
	if !r.known[dayOfYear] {
		return calendar.Days(y, m, d), d >= 1 && d <= calendar.DaysInMonth(y, m)
	}
	days = calendar.Days(y, 1, r.values[dayOfYear])
	foundYear, m, d := calendar.Civil(days)
	return days, foundYear == y && r.set(month, m) && r.set(day, d)
}

func (r *reader) clock() (micros int64, ok bool) {
	h := r.get(hour, r.values[hourOfHalf]+12*r.values[afternoon])
	seconds := (h*60+r.values[minute])*60 + r.values[second]
	return int64(seconds)*types.MicrosPerSecond + int64(r.values[microsecond]), r.set(afternoon, h/12) && r.set(hourOfHalf, h%12)
}
