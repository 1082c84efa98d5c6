package main

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

// spellings has the words of function names that are not simply capitalized: initialisms and compounds.
const spellings = `AES ASCII CRC32 CSV DT ID JSON LTZ MD5 NTZ SHA SHA1 SHA2 URL UTC UTF8 UUID XML XXHash64 YM
DateAdd DateDiff DatePart DayName DayOfMonth DayOfWeek DayOfYear EndsWith GetBit IfNull IsNaN IsNotNull IsNull
LocalTimestamp MonthName NullIf NullIfZero ShiftLeft ShiftRight ShiftRightUnsigned StartsWith TimestampAdd
TimestampDiff TypeOf WeekOfYear ZeroIfNull`

// goName spells a function's name as the Go API does.
func goName(name string) string {
	switch name {
	case "window":
		return "TimeWindow"
	case "map":
		return "CreateMap"
	}
	known := strings.Fields(spellings)
	words := strings.Split(name, "_")
	for i, word := range words {
		if at := slices.IndexFunc(known, func(s string) bool { return strings.EqualFold(s, word) }); at >= 0 {
			words[i] = known[at]
		} else if word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// calledName gives the alias that PySpark's wrapper calls, which names the column.
func calledName(name string) string {
	return cmp.Or(map[string]string{"pow": "power", "mean": "avg"}[name], name)
}

// parameterName keeps a parameter from hiding what a wrapper's body uses.
func parameterName(name string) string {
	if token.IsKeyword(name) || slices.Contains([]string{"expr", "call", "append", "any"}, name) {
		return name + "Arg"
	}
	return name
}
