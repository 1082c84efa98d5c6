package csv

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// quotedNullsTag is in the name of a file of one column in which "" stands for null.
const quotedNullsTag = ".nulls"

type writeOptions struct {
	options
	quoteAll bool
	// special is not zero for the bytes that put a field in quotes.
	special [256]uint8
	// untextual is a column that is no string, so that "" in it can only be null, or -1.
	untextual int
}

// NewEncoder prepares to write CSV as RFC 4180 has it. Null is an empty field, and the empty string is "".
func NewEncoder(output format.Output) (format.Encoder, error) {
	given, fields := output.Options, output.Schema.Fields
	o := &writeOptions{options: newOptions(given, output.Settings), quoteAll: given.Bool("quoteAll", false)}
	target, extension := content.NewTarget(given), given.String("extension", "csv")
	given.Choice("escapeQuotes", "true", "true")
	given.Bool("multiLine", true)
	if strings.ContainsAny(extension, "/\x00") {
		given.Reject("extension", "cannot hold a slash")
	}
	o.separator = cmp.Or(o.separator, ",")
	o.untextual = slices.IndexFunc(fields, func(field types.StructField) bool { return field.DataType != types.String })
	special := "\r\n\x00" + o.separator[:1] + o.lineSeparator + string([]byte{o.quote, o.escape, o.comment})
	// Unquoted, any of the candidates could pass for the file's separator.
	for _, b := range []byte(special + candidates) {
		o.special[b] = o.quote
	}
	holdsText := func(t types.DataType) bool { return holds(t) && t != types.Binary }
	if err := cmp.Or(given.Finish(), format.CheckTypes("CSV", output.Schema, holdsText)); err != nil {
		return format.Encoder{}, err
	}
	start := func(file io.Writer) (format.FileWriter, error) {
		out, err := target.Start(file)
		w := &writer{writeOptions: o, Writer: out, columns: len(fields)}
		if err == nil && o.header {
			w.writeHeader(fields)
		}
		return w, err
	}
	return format.Encoder{Extension: "." + extension + target.Extension(), Start: start}, nil
}

type writer struct {
	*writeOptions
	*content.Writer
	columns int
	scratch column.Scratch
	// heldNulls says that the last row was all null and is not written yet.
	heldNulls bool
	// In a file of one column, "" stands for whichever of null and the empty string came first.
	loneChosen, loneIsNull bool
}

func (w *writer) writeHeader(fields []types.StructField) {
	for i, field := range fields {
		if i > 0 {
			w.Text = append(w.Text, w.separator...)
		}
		w.appendString(field.Name)
	}
	w.Text = append(w.Text, w.lineSeparator...)
}

func (w *writer) Write(batch *column.Batch) error {
	w.scratch.Reset()
	texts, appenders := make([][]string, w.columns), make([]scalar.Appender, w.columns)
	plain := make([]bool, w.columns)
	for i, v := range batch.Columns {
		if plain[i] = w.lacksSpecials(v); v.Type == types.String {
			texts[i] = v.Strings(&w.scratch)
		} else {
			appenders[i] = w.style.Appender(v, &w.scratch)
		}
	}
	for row := range batch.Rows {
		if w.heldNulls {
			w.writeNulls(false)
		}
		if w.heldNulls = w.null == "" && !slices.ContainsFunc(batch.Columns, func(v *column.Vector) bool { return !v.IsNull(row) }); w.heldNulls {
			continue
		}
		for i, v := range batch.Columns {
			if i > 0 {
				w.Text = append(w.Text, w.separator...)
			}
			switch {
			case v.IsNull(row):
				w.Text = append(w.Text, w.null...)
			case texts[i] != nil && plain[i] && !w.needsQuotesAnyway(texts[i][row]):
				w.Text = append(w.Text, texts[i][row]...)
			case texts[i] != nil:
				w.appendString(w.trim(texts[i][row]))
			case plain[i] && w.null == "" && !w.quoteAll:
				w.Text = appenders[i](w.Text, row)
			default:
				w.appendValue(appenders[i], row)
			}
		}
		w.Text = append(w.Text, w.lineSeparator...)
	}
	return w.Spill()
}

// lacksSpecials reports whether it is quickly seen that no value of v is written with a special byte.
func (w *writer) lacksSpecials(v *column.Vector) bool {
	if kind := v.Type.Kind(); kind.IsIntegral() || kind == types.Decimal {
		return !strings.ContainsFunc("0123456789.-", func(c rune) bool { return w.special[c] != 0 })
	}
	if v.Base != nil && v.Base.Len < v.Len {
		v = v.Base
	}
	if v.Offsets == nil {
		return false
	}
	text := simd.Ints{Data: v.Data[v.Offsets[0]:v.Offsets[v.Len]], Width: 1}
	hits := column.Bitmap(column.Alloc[uint64](&w.scratch, column.Words(text.Len())))
	for c, special := range w.special {
		if special != 0 {
			if simd.Range(hits, text, int64(int8(c)), int64(int8(c))); hits.Count(text.Len()) > 0 {
				return false
			}
		}
	}
	return true
}

// writeNulls writes a row of nulls, with quotes in one field where it would otherwise pass for padding.
func (w *writer) writeNulls(last bool) {
	for i := range w.columns {
		if i > 0 {
			w.Text = append(w.Text, w.separator...)
		}
		if w.columns == 1 || last && i == w.untextual {
			w.appendEmpty(true)
		}
	}
	w.Text = append(w.Text, w.lineSeparator...)
}

func (w *writer) appendEmpty(null bool) {
	if w.quote == 0 {
		return
	}
	w.Text = append(w.Text, w.quote, w.quote)
	if w.columns == 1 && !w.loneChosen {
		w.loneChosen, w.loneIsNull = true, null
	}
	if w.columns == 1 && null != w.loneIsNull {
		w.Text = append(w.Text, ' ')
	}
}

func (w *writer) appendValue(appender scalar.Appender, row int) {
	start := len(w.Text)
	w.Text = appender(w.Text, row)
	if text := content.String(w.Text[start:]); w.needsQuotes(text) {
		text, w.Text = strings.Clone(text), w.Text[:start]
		w.appendString(text)
	}
}

func (w *writer) needsQuotes(text string) bool {
	special, rest, found := &w.special, text, uint8(0)
	for ; len(rest) >= 4; rest = rest[4:] {
		found |= special[rest[0]] | special[rest[1]] | special[rest[2]] | special[rest[3]]
	}
	for i := range len(rest) {
		found |= special[rest[i]]
	}
	return found != 0 || w.quote != 0 && w.needsQuotesAnyway(text)
}

// needsQuotesAnyway reports whether text would be misread even without a special byte.
func (w *writer) needsQuotesAnyway(text string) bool {
	return w.quoteAll || text == w.null || text == "" || text[0] <= ' ' || text[len(text)-1] <= ' ' ||
		strings.HasPrefix(text, "\uFEFF")
}

func (w *writer) appendString(text string) {
	switch {
	case text == "" && w.empty != "":
		w.Text = append(w.Text, w.empty...)
	case text == "":
		w.appendEmpty(false)
	case !w.needsQuotes(text):
		w.Text = append(w.Text, text...)
	default:
		w.Text = append(w.Text, w.quote)
		for _, b := range []byte(text) {
			if b == w.quote || b == w.escape && b != 0 {
				w.Text = append(w.Text, cmp.Or(w.escape, w.quote))
			}
			w.Text = append(w.Text, b)
		}
		w.Text = append(w.Text, w.quote)
	}
}

func (w *writer) Close() error {
	if w.heldNulls {
		w.writeNulls(true)
	}
	return w.Writer.Close()
}

// Tag implements format.Tagged.
func (w *writer) Tag() string {
	if w.loneIsNull {
		return quotedNullsTag
	}
	return ""
}
