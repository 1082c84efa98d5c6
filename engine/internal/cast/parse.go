package cast

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// trim drops the spaces and control characters around text.
func trim(text string) string {
	for text != "" && (text[0] <= ' ' || text[0] == 0x7f) {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] <= ' ' || text[n-1] == 0x7f); n-- {
		text = text[:n-1]
	}
	return text
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// ParseInt reads a whole number.
func ParseInt(text string) (int64, bool) {
	digits, negative := cutSign(trim(text))
	var value uint64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 || value > math.MaxInt64/10 {
			return 0, false
		}
		value = value*10 + uint64(digit)
	}
	if negative {
		return -int64(value), digits != "" && value <= -math.MinInt64
	}
	return int64(value), digits != "" && value <= math.MaxInt64
}

// ParseFloat reads a number of 32 or 64 bits, which may be NaN or Infinity or end in Java's D or F.
func ParseFloat(text string, bits int) (float64, bool) {
	text = trim(text)
	if n := len(text) - 1; n > 0 && (text[n]|0x20 == 'd' || text[n]|0x20 == 'f') && text[n-1] <= '9' {
		text = text[:n]
	}
	value, err := strconv.ParseFloat(text, bits)
	if err != nil && (text == "+NaN" || text == "-NaN") {
		return math.NaN(), true
	}
	return value, (err == nil || errors.Is(err, strconv.ErrRange)) && strings.IndexByte(text, '_') < 0
}

// ParseBool reads t, true, y, yes or 1, or their opposites, in any case.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(trim(text)) {
	case "t", "true", "y", "yes", "1":
		return true, true
	case "f", "false", "n", "no", "0":
		return false, true
	}
	return false, false
}

// cursor reads text from the left. After a failure it is bad, and what it gives means nothing.
type cursor struct {
	rest string
	bad  bool
}

// skip passes c if it is next.
func (c *cursor) skip(char byte) bool {
	if c.rest == "" || c.rest[0] != char {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) require(condition bool) { c.bad = c.bad || !condition }

// number reads from least to most digits.
func (c *cursor) number(least, most int) int {
	value, n := 0, 0
	for ; n < len(c.rest) && c.rest[n]-'0' <= 9; n++ {
		value = value*10 + int(c.rest[n]-'0')
	}
	c.rest = c.rest[n:]
	c.require(n >= least && n <= most)
	return value
}

// fraction reads the digits after a point as millionths, and drops the finer ones.
func (c *cursor) fraction() int64 {
	var micros int64
	for unit := int64(100_000); c.rest != "" && c.rest[0]-'0' <= 9; unit /= 10 {
		micros, c.rest = micros+int64(c.rest[0]-'0')*unit, c.rest[1:]
	}
	return micros
}
