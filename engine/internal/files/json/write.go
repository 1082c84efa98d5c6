package json

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/plans/types"
)

type writer struct {
	*content.Writer
	schema        *types.StructType
	style         scalar.Style
	skipNulls     bool
	lineSeparator string
	scratch       column.Scratch
}

// NewEncoder prepares to write an object on each line.
func NewEncoder(output format.Output) (format.Encoder, error) {
	given := output.Options
	model := writer{
		schema: output.Schema, style: scalar.NewStyle(given, output.Settings),
		skipNulls: given.Bool("ignoreNullFields", true), lineSeparator: given.String("lineSep", "\n"),
	}
	given.RefuseOn("pretty", "writeNonAsciiCharacterAsCodePoint")
	target := content.NewTarget(given)
	start := func(file io.Writer) (_ format.FileWriter, err error) {
		w := model
		w.Writer, err = target.Start(file)
		return &w, err
	}
	return format.Encoder{Extension: ".json" + target.Extension(), Start: start},
		cmp.Or(given.Finish(), format.CheckTypes("JSON", output.Schema, holds))
}

func (w *writer) Write(batch *column.Batch) error {
	w.scratch.Reset()
	record := w.object(w.schema, batch.Columns)
	for row := range batch.Rows {
		w.Text = append(record(w.Text, row), w.lineSeparator...)
	}
	return w.Spill()
}

func (w *writer) object(t *types.StructType, columns []*column.Vector) scalar.Appender {
	keys, values := make([][]byte, len(columns)), make([]scalar.Appender, len(columns))
	for i, v := range columns {
		keys[i], values[i] = append(appendString(nil, t.Fields[i].Name), ':'), w.value(v)
	}
	return func(text []byte, row int) []byte {
		text = append(text, '{')
		for i, v := range columns {
			if !w.skipNulls || !v.IsNull(row) {
				text = append(values[i](append(text, keys[i]...), row), ',')
			}
		}
		return closeWith(text, '}')
	}
}

// closeWith puts a bracket in the place of the comma after the last item, if there is one.
func closeWith(text []byte, bracket byte) []byte {
	if text[len(text)-1] == ',' {
		text = text[:len(text)-1]
	}
	return append(text, bracket)
}

func (w *writer) value(v *column.Vector) scalar.Appender {
	present := w.present(v)
	if v.Valid == nil {
		return present
	}
	return func(text []byte, row int) []byte {
		if v.IsNull(row) {
			return append(text, "null"...)
		}
		return present(text, row)
	}
}

func (w *writer) present(v *column.Vector) scalar.Appender {
	switch kind := v.Type.Kind(); {
	case kind == types.Struct:
		return w.object(v.Type.(*types.StructType), v.Flatten(&w.scratch).Children)
	case kind.IsNested():
		return w.list(v.Flatten(&w.scratch))
	case kind == types.Binary:
		return func(text []byte, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(text, '"'), []byte(v.StringAt(row))), '"')
		}
	case kind.IsFloating():
		plain, quoted := w.style.Appender(v, &w.scratch), w.quoted(v)
		return func(text []byte, row int) []byte {
			if value := v.FloatAt(row); math.IsNaN(value) || math.IsInf(value, 0) {
				return quoted(text, row)
			}
			return plain(text, row)
		}
	case kind.IsNumeric(), kind == types.Boolean:
		return w.style.Appender(v, &w.scratch)
	}
	return w.quoted(v)
}

func (w *writer) quoted(v *column.Vector) scalar.Appender {
	var plain []byte
	appender := w.style.Appender(v, &w.scratch)
	return func(text []byte, row int) []byte {
		plain = appender(plain[:0], row)
		return appendString(text, content.String(plain))
	}
}

func (w *writer) list(v *column.Vector) scalar.Appender {
	var key scalar.Appender
	item, brackets := w.value(v.Children[len(v.Children)-1]), "[]"
	if v.Type.Kind() == types.Map {
		key, brackets = w.quoted(v.Children[0]), "{}"
	}
	return func(text []byte, row int) []byte {
		text = append(text, brackets[0])
		for i := range v.Spans[row].Len {
			at := int(v.Spans[row].Start + i)
			if key != nil {
				text = append(key(text, at), ':')
			}
			text = append(item(text, at), ',')
		}
		return closeWith(text, brackets[1])
	}
}

func appendString(text []byte, value string) []byte {
	text = append(text, '"')
	for {
		end := plainUntil(value, 0, '"')
		if text = append(text, value[:end]...); end == len(value) {
			return append(text, '"')
		}
		if i := strings.IndexByte("\"\\\b\f\n\r\t", value[end]); i >= 0 {
			text = append(text, '\\', `"\bfnrt`[i])
		} else {
			text = fmt.Appendf(text, `\u%04X`, value[end])
		}
		value = value[end+1:]
	}
}
