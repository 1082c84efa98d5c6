package json

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	// inferenceSpan is the text that one task infers types from.
	inferenceSpan = 16 << 20
	// Integers of up to safeDigits fit a double, and those of longDigits a decimal that holds any long.
	safeDigits, longDigits = 15, 20
)

// seen is a set of the kinds of value found at one place.
type seen uint8

const (
	seenBool seen = 1 << iota
	seenLong
	seenHugeInteger
	seenFloat
	seenString
	seenObject
	seenArray

	seenNumber = seenLong | seenHugeInteger | seenFloat
)

// shape is what inference knows of the values at one place.
type shape struct {
	seen seen
	// whole and scale are the most digits before and after a point.
	whole, scale int
	// inexact says that a double would change one of the integers, and exponent that a number had one or was not finite.
	inexact, exponent bool
	guess             scalar.Guess
	fields            map[string]*shape
	members           members[*shape]
	items             *shape
}

func (h *shape) field(name string) *shape {
	if h.fields == nil {
		h.fields = map[string]*shape{}
	}
	if h.fields[name] == nil {
		h.fields[name] = &shape{}
	}
	return h.fields[name]
}

func (h *shape) observe(s *scanner, o *readOptions) {
	switch b := s.peek(); {
	case s.isQuote(b):
		if text := s.string(); o.inferTimestamp && s.expected == "" {
			h.guess.Add(text, &o.style)
		}
		h.seen |= seenString
	case b == '{':
		if h.seen |= seenObject; h.members.admit == nil {
			h.members.admit = h.field
		}
		s.enter()
		for m, _ := h.members.next(s, &h.members.head); m != nil; m, _ = h.members.next(s, m) {
			m.value.observe(s, o)
			m.dull = m.value.known(o)
		}
		s.crowded = s.crowded || len(h.fields) > maxNames
	case b == '[':
		if h.seen |= seenArray; h.items == nil {
			h.items = &shape{}
		}
		s.enter()
		for first := true; s.more(first, ']'); first = false {
			h.items.observe(s, o)
		}
	default:
		// A word that reaches the end of the block may be cut short. It will be read again.
		if text, kind := s.word(); s.at < len(s.text) {
			h.observeWord(text, kind)
		}
	}
}

// known describes the values that would add nothing to the shape.
func (h *shape) known(o *readOptions) scalars {
	known := scalars{null: true, strings: h.seen&seenString != 0 && !o.inferTimestamp, booleans: h.seen&seenBool != 0}
	if h.seen&seenLong != 0 {
		known.digits = min(h.whole, safeDigits)
	}
	if h.seen&seenFloat != 0 {
		known.whole, known.places = h.whole, h.scale
	}
	return known
}

func (h *shape) observeWord(text string, kind token) {
	digits := strings.TrimPrefix(text, "-")
	switch kind {
	case boolToken:
		h.seen |= seenBool
	case floatToken:
		whole := skipDigits(digits, 0)
		h.seen, h.whole, h.scale = h.seen|seenFloat, max(h.whole, whole), max(h.scale, len(digits)-whole-1)
		h.exponent = h.exponent || whole == 0 || digits[whole] != '.' || skipDigits(digits, whole+1) < len(digits)
	case integerToken:
		h.seen, h.whole = h.seen|seenLong, max(h.whole, len(digits))
		if len(digits) > safeDigits {
			h.inexact = h.inexact || !scalar.SurvivesDouble(text)
			if _, fits := cast.ParseInt(text); !fits {
				h.seen |= seenHugeInteger
			}
		}
	}
}

func (h *shape) merge(other *shape) {
	h.seen, h.whole, h.scale = h.seen|other.seen, max(h.whole, other.whole), max(h.scale, other.scale)
	h.inexact, h.exponent = h.inexact || other.inexact, h.exponent || other.exponent
	h.guess.Merge(other.guess)
	for name, field := range other.fields {
		h.field(name).merge(field)
	}
	if h.items == nil {
		h.items = other.items
	} else if other.items != nil {
		h.items.merge(other.items)
	}
}

// dataType is nil for a place that is to be left out.
func (h *shape) dataType(o *readOptions) types.DataType {
	switch {
	case h.seen == seenObject && len(h.fields) > 0:
		if fields := h.structType(o); len(fields.Fields) > 0 {
			return fields
		}
		return nil
	case h.seen == seenArray:
		if element := h.items.dataType(o); element != nil {
			return &types.ArrayType{Element: element, ContainsNull: true}
		}
		return nil
	case h.seen&^seenObject == 0 && o.dropAllNull:
		return nil
	case h.seen == 0, o.primitivesAsString:
	case h.seen == seenBool:
		return types.Boolean
	case h.seen&^seenNumber == 0:
		return h.numberType(o)
	case h.seen == seenString && o.inferTimestamp:
		if p := scalar.Decide([]scalar.Guess{h.guess}, o.style, ",")[0]; p.Type.Kind().IsDatetime() && p.Order == scalar.UnknownOrder {
			return types.Timestamp
		}
	}
	return types.String
}

// numberType keeps every integer exact: as a decimal if a long or a double cannot, and as text if nothing can.
func (h *shape) numberType(o *readOptions) types.DataType {
	switch {
	case h.seen == seenLong:
		return types.Long
	case h.seen&seenFloat != 0 && !h.inexact && !o.prefersDecimal:
		return types.Double
	case !h.exponent && h.whole+h.scale <= types.MaxPrecision && h.seen&seenFloat == 0:
		return types.DecimalType{Precision: max(h.whole, longDigits)}
	case !h.exponent && h.whole+h.scale <= types.MaxPrecision:
		return types.DecimalType{Precision: h.whole + h.scale, Scale: h.scale}
	case h.seen&seenFloat != 0 && !h.inexact:
		return types.Double
	}
	return types.String
}

// structType sorts the fields by name, as Spark does.
func (h *shape) structType(o *readOptions) *types.StructType {
	schema := &types.StructType{}
	for _, name := range slices.Sorted(maps.Keys(h.fields)) {
		if t := h.fields[name].dataType(o); t != nil {
			schema.Fields = append(schema.Fields, types.StructField{Name: name, DataType: t, Nullable: true})
		}
	}
	return schema
}

// surveyor is the sink of inference.
type surveyor struct {
	*readOptions
	root shape
}

func (v *surveyor) object(r *records) {
	// What was observed cannot be undone, so a record that may be passed over is checked first.
	if start := r.at; v.Mode != format.FailFast {
		if r.skip(); r.expected != "" {
			return
		}
		r.at = start
	}
	v.root.observe(&r.scanner, v.readOptions)
}

func (v *surveyor) undo()                   {}
func (v *surveyor) endBlock(*records) error { return nil }

func (v *surveyor) accept(r *records, _ int) error {
	if r.crowded {
		return errors.New("its objects have more than 20000 different names. If the names are data, give a schema with a MAP there")
	}
	return nil
}

func (v *surveyor) malformed(*records, string) error {
	if v.Mode == format.Permissive {
		v.root.field(v.Column).seen |= seenString
	}
	return nil
}

// inferSchema reads every record of every file.
func (t *table) inferSchema(ctx context.Context, settings conf.Settings) error {
	type task struct {
		file *content.File
		span content.Span
		surveyor
	}
	var tasks []*task
	for _, file := range t.files {
		cut, err := spans(ctx, file, inferenceSpan)
		if err != nil {
			return format.ReadError(file.File, err)
		}
		for _, span := range cut {
			tasks = append(tasks, &task{file, span, surveyor{readOptions: t.options}})
		}
	}
	err := format.Parallel(ctx, len(tasks), settings, func(i int) error {
		file := tasks[i].file
		return format.ReadError(file.File, file.Use(ctx, func(stored io.ReaderAt) error {
			return t.options.scan(ctx, file, stored, tasks[i].span, &tasks[i].surveyor)
		}))
	})
	if err != nil {
		return err
	}
	var root shape
	for _, task := range tasks {
		root.merge(&task.root)
	}
	if t.schema = root.structType(t.options); root.seen == 0 && len(t.schema.Fields) == 0 {
		return format.CannotInfer("JSON")
	}
	if failure, clash := errors.AsType[*sqlerr.Error](format.CheckNames(t.schema, settings)); clash {
		failure.Message = "The JSON has names that differ only in case. Give a schema, or set spark.sql.caseSensitive to true. " + failure.Message
		return failure
	}
	return nil
}
