package timeformat

import (
	"encoding/binary"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"gospark/engine/internal/calendar"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Append writes an instant as the clocks of zone show it. For a date or a
// TIMESTAMP_NTZ, zone is UTC. It fails only for a zone's name that we don't know.
func (f *Format) Append(out []byte, micros int64, zone *time.Location) ([]byte, error) {
	local := calendar.ToLocal(micros, zone)
	m := moment{days: calendar.FloorDiv(local, types.MicrosPerDay), clock: calendar.FloorMod(local, types.MicrosPerDay)}
	m.year, m.month, m.day = calendar.Civil(m.days)
	if f.template != nil && m.year >= 1 && m.year <= 9999 {
		return f.template.fill(out, &m), nil
	}
	for i := range f.items {
		switch it := &f.items[i]; it.letter {
		case 0:
			out = append(out, it.text...)
		case '[', ']':
		case 'y':
			out = f.appendYear(out, m.year, it.count)
		case 'X', 'x', 'Z', 'O':
			out = appendOffset(out, *it, (local-micros)/types.MicrosPerSecond)
		case 'V', 'z':
			name, err := zoneName(*it, micros, zone)
			if err != nil {
				return nil, err
			}
			out = append(out, name...)
		default:
			out = m.appendField(out, it)
		}
	}
	return out, nil
}

type moment struct {
	days, clock      int64
	year, month, day int
}

// template is a pattern whose text always has one length, with holes for pairs of digits.
type template struct {
	text  []byte
	holes []hole
}

// hole takes the pair of digits that pairLetters has at that position.
type hole struct{ at, pair int }

// pairLetters names the pairs. C is the century.
const pairLetters = "CyMdHms"

func newTemplate(items []item) *template {
	t := new(template)
	add := func(letter byte) {
		t.holes, t.text = append(t.holes, hole{len(t.text), strings.IndexByte(pairLetters, letter)}), append(t.text, 0, 0)
	}
	for _, it := range items {
		switch {
		case it.letter == 0:
			t.text = append(t.text, it.text...)
		case it.letter == 'y' && it.count == 4:
			add('C')
			add('y')
		case it.count == 2 && strings.IndexByte(pairLetters, it.letter) > 0:
			add(it.letter)
		default:
			return nil
		}
	}
	return t
}

func (t *template) fill(out []byte, m *moment) []byte {
	year, seconds := uint32(m.year), uint32(uint64(m.clock)/types.MicrosPerSecond)
	pairs := [8]uint32{year / 100, year % 100, uint32(m.month), uint32(m.day), seconds / 3600, seconds / 60 % 60, seconds % 60}
	out = append(out, t.text...)
	text := out[len(out)-len(t.text):]
	for _, h := range t.holes {
		pair := pairs[h.pair&7]
		// Below 100, this is a division by ten.
		tens := pair * 103 >> 10
		binary.BigEndian.PutUint16(text[h.at:], uint16(pair+tens*(1<<8-10)+'0'<<8+'0'))
	}
	return out
}

func appendPadded(out []byte, value int64, width int) []byte {
	if width == 2 && value < 100 {
		return append(out, '0'+byte(value/10), '0'+byte(value%10))
	}
	for rest := value / 10; rest > 0; rest /= 10 {
		width--
	}
	for ; width > 1; width-- {
		out = append(out, '0')
	}
	return strconv.AppendInt(out, value, 10)
}

func (f *Format) appendYear(out []byte, year, count int) []byte {
	if f.hasEra && year < 1 {
		year = 1 - year
	}
	magnitude := int64(max(year, -year))
	switch {
	case count == 2:
		magnitude %= 100
	case year < 0:
		out = append(out, '-')
	case count >= 4 && year > 9999 && len(strconv.Itoa(year)) > count:
		out = append(out, '+')
	}
	return appendPadded(out, magnitude, count)
}

func shortened(name string, count int) string {
	if count < 4 {
		return name[:3]
	}
	return name
}

func eraName(common bool, count int) string {
	names := [2]string{"BC", "AD"}
	if count == 4 {
		names = [2]string{"Before Christ", "Anno Domini"}
	}
	if common {
		return names[1]
	}
	return names[0]
}

func (m *moment) appendField(out []byte, it *item) []byte {
	switch letter := it.letter; {
	case letter == 'G':
		return append(out, eraName(m.year > 0, it.count)...)
	case letter == 'E':
		return append(out, shortened(time.Weekday(calendar.FloorMod(m.days+4, 7)).String(), it.count)...)
	case letter == 'a':
		return append(out, "AP"[m.clock/(12*types.MicrosPerHour)], 'M')
	case letter == 'S':
		return appendPadded(out, m.clock%types.MicrosPerSecond*1000, 9)[:len(out)+it.count]
	case it.count > 2 && (letter == 'M' || letter == 'L'):
		return append(out, shortened(time.Month(m.month).String(), it.count)...)
	case it.count == 3 && letter|0x20 == 'q':
		return append(out, 'Q', '0'+byte(m.number(letter)))
	case it.count == 4:
		return append(append(out, [...]string{"1st", "2nd", "3rd", "4th"}[m.number(letter)-1]...), " quarter"...)
	}
	return appendPadded(out, m.number(it.letter), it.count)
}

func (m *moment) number(letter byte) int64 {
	hour := m.clock / types.MicrosPerHour
	switch letter {
	case 'M', 'L':
		return int64(m.month)
	case 'd':
		return int64(m.day)
	case 'D':
		return m.days - calendar.Days(m.year, 1, 1) + 1
	case 'F':
		return int64(m.day-1)/7 + 1
	case 'H':
		return hour
	case 'k':
		return (hour+23)%24 + 1
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'm':
		return m.clock / types.MicrosPerMinute % 60
	case 's':
		return m.clock / types.MicrosPerSecond % 60
	}
	return int64(m.month+2) / 3
}

// offsetStyle reduces Z to the other letters that write an offset.
func offsetStyle(it item) (letter byte, count int) {
	switch {
	case it.letter != 'Z':
		return it.letter, it.count
	case it.count == 5:
		return 'X', 5
	case it.count == 4:
		return 'O', 4
	}
	return 'x', 2
}

func appendOffset(out []byte, it item, offset int64) []byte {
	letter, count := offsetStyle(it)
	sign, hourDigits, separator := byte('+'), 2, ""
	if offset < 0 {
		sign, offset = '-', -offset
	}
	if letter == 'O' {
		out, hourDigits, separator = append(out, "GMT"...), min(count, 2), ":"
	} else if count == 3 || count == 5 {
		separator = ":"
	}
	switch {
	case offset == 0 && letter == 'O':
		return out
	case offset == 0 && letter == 'X':
		return append(out, 'Z')
	}
	out = appendPadded(append(out, sign), offset/3600, hourDigits)
	if count > 1 || offset%3600 != 0 {
		out = appendPadded(append(out, separator...), offset/60%60, 2)
	}
	if offset%60 != 0 && (count > 3 || letter == 'O') {
		out = appendPadded(append(out, separator...), offset%60, 2)
	}
	return out
}

func zoneName(it item, micros int64, zone *time.Location) (string, error) {
	if it.letter == 'V' {
		return ZoneID(zone), nil
	}
	abbreviation, _ := time.UnixMicro(micros).In(zone).Zone()
	switch {
	case it.count == 4 && abbreviation == "UTC":
		return "Coordinated Universal Time", nil
	case it.count == 4 || abbreviation == "LMT" || abbreviation != zone.String() && abbreviation[0] < 'A':
		return "", sqlerr.Unsupported("this name of the time zone %s in a datetime pattern (XXX and VV work)", zone)
	}
	return abbreviation, nil
}

// ZoneID gives the name that Java has for zone. If the machine's own has none, that is its present offset.
func ZoneID(zone *time.Location) string {
	if name := zone.String(); name != "Local" {
		return name
	}
	return localZoneID()
}

var localZoneID = sync.OnceValue(func() string {
	if path, err := os.Readlink("/etc/localtime"); err == nil {
		if _, region, ok := strings.Cut(path, "zoneinfo/"); ok {
			return region
		}
	}
	name, offset := time.Now().Zone()
	if name == "UTC" {
		return name
	}
	return string(appendOffset(nil, item{letter: 'X', count: 5}, int64(offset)))
})
