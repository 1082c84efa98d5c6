package scalar

import (
	"time"

	"gospark/engine/internal/calendar"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/timeformat"
	"gospark/plans/types"
)

// pattern is a user's Java datetime pattern.
type pattern struct{ *timeformat.Format }

// newPattern returns nil if the option is not set. zone is the one that values will be written in.
func newPattern(options *format.Options, name string, zone *time.Location) *pattern {
	text, found := options.Lookup(name)
	if !found {
		return nil
	}
	compile := timeformat.CompileParser
	if options.Writing {
		compile = timeformat.Compile
	}
	compiled, err := compile(text)
	if err == nil && options.Writing {
		_, err = compiled.Append(nil, 0, zone)
	}
	if err != nil {
		options.Fail(err)
		return nil
	}
	return &pattern{compiled}
}

func (p *pattern) parseDate(text string) (int64, bool) {
	local, _, ok := p.ParseLocal(text)
	return calendar.FloorDiv(local, types.MicrosPerDay), ok
}

// append drops Append's error, which depends on the zone alone and which newPattern has ruled out.
func (p *pattern) append(text []byte, micros int64, zone *time.Location) []byte {
	text, _ = p.Append(text, micros, zone)
	return text
}
