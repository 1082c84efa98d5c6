package csv

import (
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/plans/conf"
	"gospark/plans/types"
)

// options are those that reading and writing share. The dialect has no separator if the user gave none.
type options struct {
	dialect
	// findEscape says that the user left it to us how quotes are escaped.
	findEscape          bool
	lineSeparator       string
	header              bool
	null, empty         string
	trimLeft, trimRight bool
	style               scalar.Style
}

func newOptions(given *format.Options, settings conf.Settings) options {
	o := options{
		header: given.Bool("header", false),
		null:   given.String("nullValue", ""), empty: given.String("emptyValue", ""),
		trimLeft: given.Bool("ignoreLeadingWhiteSpace", false), trimRight: given.Bool("ignoreTrailingWhiteSpace", false),
		lineSeparator: given.String("lineSep", "\n"),
		style:         scalar.NewStyle(given, settings),
	}
	given.Refuse("charToEscapeQuoteEscaping", "unescapedQuoteHandling", "singleVariantColumn", "enableDateTimeParsingFallback")
	o.quote, o.comment, o.escape = character(given, "quote", '"'), character(given, "comment", 0), character(given, "escape", 0)
	_, escapeGiven := given.Lookup("escape")
	if o.findEscape = !escapeGiven; o.escape == o.quote {
		o.escape = 0
	}
	if !strings.Contains("\r\n", o.lineSeparator) || o.lineSeparator == "" {
		if o.lineEnd = character(given, "lineSep", 0); o.lineEnd == 0 {
			given.Reject("lineSep", "cannot be empty")
		}
	}
	if separator, found := given.Lookup("sep", "delimiter"); found {
		if unescaped, err := strconv.Unquote(`"` + separator + `"`); err == nil {
			separator = unescaped
		}
		o.separator = separator
		if separator == "" || strings.ContainsAny(separator, "\r\n"+o.lineSeparator) || o.quote != 0 && strings.IndexByte(separator, o.quote) >= 0 {
			given.Reject("sep", "cannot be empty, or hold the quote or a line break")
		}
	}
	return o
}

func character(given *format.Options, name string, fallback byte) byte {
	switch value, found := given.Lookup(name); {
	case !found:
		return fallback
	case len(value) > 1:
		given.Reject(name, "must be one ASCII character")
	case value != "":
		return value[0]
	}
	return 0
}

func (o *options) trim(text string) string {
	if o.trimLeft {
		text = strings.TrimLeft(text, " \t")
	}
	if o.trimRight {
		text = strings.TrimRight(text, " \t")
	}
	return text
}

type readOptions struct {
	options
	format.Tolerance
	encoding encoding.Encoding
	infer    bool
	// byPosition and byName are enforceSchema set to true and to false.
	byPosition, byName bool
	merge              bool
	// whole is multiLine set to true: each file is read from start to end by one task.
	whole bool
	// findSpaces says that the user left it to us whether spaces after separators are dropped.
	findSpaces bool
	preferDate bool
}

func newReadOptions(given *format.Options, settings conf.Settings) (*readOptions, error) {
	o := &readOptions{
		options: newOptions(given, settings), Tolerance: format.NewTolerance(given), encoding: content.Encoding(given),
		infer: given.Bool("inferSchema", false), merge: given.Bool("mergeSchema", false), preferDate: given.Bool("preferDate", true),
		byPosition: given.Bool("enforceSchema", false), byName: !given.Bool("enforceSchema", true),
		whole: given.Bool("multiLine", false), findSpaces: given.Bool("ignoreLeadingWhiteSpace", true),
	}
	o.singleLine = !given.Bool("multiLine", true)
	// These bound work that we need not bound.
	given.Lookup("samplingRatio")
	given.Int("maxColumns", 0)
	given.Int("maxCharsPerColumn", 0)
	return o, given.Finish()
}

func holds(t types.DataType) bool { return !t.Kind().IsNested() && t != types.CalendarInterval }
