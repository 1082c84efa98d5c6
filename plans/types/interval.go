package types

import (
	"math/big"
	"strings"

	"gospark/plans/sqlerr"
)

// intervalUnit is a word in the text of an interval: so many months or microseconds of a field.
type intervalUnit struct {
	name   string
	field  IntervalField
	amount int64
}

var intervalUnits = [...]intervalUnit{
	{"year", Year, 12}, {"month", Month, 1}, {"week", Day, 7}, {"day", Day, 1},
	{"hour", Hour, MicrosPerHour}, {"minute", Minute, MicrosPerMinute}, {"second", Second, MicrosPerSecond},
	{"millisecond", Second, 1000}, {"microsecond", Second, 1},
}

func findIntervalUnit(word string) (intervalUnit, bool) {
	word = strings.TrimSuffix(strings.ToLower(word), "s")
	for _, unit := range intervalUnits {
		if unit.name == word {
			return unit, true
		}
	}
	return intervalUnit{}, false
}

// IsIntervalUnit reports whether ParseInterval knows word as a unit.
func IsIntervalUnit(word string) bool {
	_, ok := findIntervalUnit(word)
	return ok
}

// ParseInterval reads amounts and units, as in "interval 1 day -2.5 seconds",
// and also gives the largest and smallest fields that they name.
func ParseInterval(text string) (Interval, IntervalType, error) {
	invalid := func(why string) (Interval, IntervalType, error) {
		return Interval{}, IntervalType{}, sqlerr.New("INVALID_INTERVAL_FORMAT", "Error parsing '%s' to interval: %s.", text, why)
	}
	words := strings.Fields(strings.NewReplacer("- ", "-", "+ ", "+").Replace(strings.Join(strings.Fields(text), " ")))
	if len(words) > 0 && strings.EqualFold(words[0], "interval") {
		words = words[1:]
	}
	if len(words) == 0 || len(words)%2 == 1 {
		return invalid("expected pairs of an amount and a unit")
	}
	var months, days, micros big.Int
	fields := IntervalType{Start: Second, End: Year}
	for ; len(words) > 0; words = words[2:] {
		unit, ok := findIntervalUnit(words[1])
		if !ok {
			return invalid("unknown unit '" + words[1] + "'")
		}
		whole, fraction, hasFraction := strings.Cut(words[0], ".")
		amount, ok := new(big.Int).SetString(whole+fraction, 10)
		if !ok || hasFraction && unit.name != "second" || len(fraction) > 9 || strings.ContainsAny(fraction, "+-") {
			return invalid("invalid amount '" + words[0] + "'")
		}
		amount.Mul(amount, big.NewInt(unit.amount)).Quo(amount, PowerOfTen(len(fraction)))
		total := [...]*big.Int{&months, &months, &days, &micros, &micros, &micros}[unit.field]
		total.Add(total, amount)
		fields = IntervalType{Start: min(fields.Start, unit.field), End: max(fields.End, unit.field)}
	}
	if months.BitLen() > 31 || days.BitLen() > 31 || !micros.IsInt64() {
		return invalid("it is too long")
	}
	return Interval{Months: int32(months.Int64()), Days: int32(days.Int64()), Microseconds: micros.Int64()}, fields, nil
}

// PowerOfTen returns a new 10^exponent.
func PowerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}
