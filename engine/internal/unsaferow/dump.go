package unsaferow

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Dump shows each word of a row: its offset, its bytes and what they mean. Times are in UTC.
func Dump(row []byte, schema *types.StructType) string {
	d := dump{notes: make([]string, len(row)/word)}
	d.row(row, 0, schema, "")
	l := rowLayout(len(schema.Fields))
	var text strings.Builder
	fmt.Fprintf(&text, "UnsafeRow of %d bytes: %d of null bits, %d of slots, %d in the variable part\n",
		len(row), l.slots, l.variable-l.slots, len(row)-l.variable)
	for i, note := range d.notes {
		switch i * word {
		case 0:
			text.WriteString("null bits\n")
		case l.slots:
			text.WriteString("slots\n")
		case l.variable:
			text.WriteString("variable part\n")
		}
		text.WriteString(strings.TrimRight(fmt.Sprintf("%6d  % x  %s", i*word, row[i*word:][:word], note), " ") + "\n")
	}
	return text.String()
}

// dump has a note for each word. Its methods take some bytes, and their offset in the whole row.
type dump struct{ notes []string }

func (d dump) note(offset int, format string, args ...any) {
	note := &d.notes[offset/word]
	if *note != "" {
		*note += "; "
	}
	*note += fmt.Sprintf(format, args...)
}

func (d dump) row(data []byte, at int, schema *types.StructType, prefix string) {
	name := func(i int) string { return prefix + schema.Fields[i].Name }
	l := rowLayout(len(schema.Fields))
	d.nullBits(l, data, at, len(schema.Fields), strings.TrimSuffix(prefix, "."), name)
	for i, field := range schema.Fields {
		d.slot(l, data, at, i, field.DataType, name(i))
	}
}

func (d dump) array(data []byte, at int, element types.DataType, path string) {
	name := func(i int) string { return fmt.Sprintf("%s[%d]", path, i) }
	count := countOf(data)
	l := arrayLayout(element, count)
	d.note(at, "%s: array of length %d", path, count)
	d.nullBits(l, data, at, count, path, name)
	for i := range count {
		d.slot(l, data, at, i, element, name(i))
	}
}

func (d dump) nullBits(l layout, data []byte, at, count int, path string, name func(int) string) {
	if path != "" {
		path += ": null bits, "
	}
	for first := 0; first < count; first += 64 {
		var nulls []string
		for i := first; i < min(first+64, count); i++ {
			if l.isNull(data, i) {
				nulls = append(nulls, fmt.Sprintf("bit %d is set (%s)", i, name(i)))
			}
		}
		if nulls == nil {
			nulls = []string{"none is set"}
		}
		d.note(at+l.nulls+first/8, "%s%s", path, strings.Join(nulls, ", "))
	}
}

func (d dump) slot(l layout, data []byte, at, index int, t types.DataType, path string) {
	slot := at + l.slots + index*l.slotSize
	if widthOf(t) > 0 && !l.isNull(data, index) {
		d.note(slot, "%s = %s", path, textOf(l.value(data, index, t), t))
		return
	}
	if l.isNull(data, index) {
		d.note(slot, "%s = NULL", path)
		if column.ClassOf(t) == column.Wides && l.nulls == 0 {
			offset, _ := l.reference(data, index)
			d.note(at+offset, "%s: %d bytes kept for a value", path, wideSize)
		}
		return
	}
	offset, size := l.reference(data, index)
	if at == 0 {
		d.note(slot, "%s: size %d, offset %d", path, size, offset)
	} else {
		d.note(slot, "%s: size %d, offset %d from %d", path, size, offset, at)
	}
	if size > 0 {
		d.variable(l.value(data, index, t), at+offset, t, path)
	}
}

func (d dump) variable(data []byte, at int, t types.DataType, path string) {
	switch t := t.(type) {
	case *types.StructType:
		d.row(data, at, t, path+".")
	case *types.ArrayType:
		d.array(data, at, t.Element, path)
	case *types.MapType:
		keys, values := splitMap(data)
		d.note(at, "%s: map whose keys take %d bytes", path, len(keys))
		d.array(keys, at+word, t.Key, path+" keys")
		d.array(values, at+word+len(keys), t.Value, path+" values")
	default:
		d.note(at, "%s = %s", path, textOf(data, t))
	}
}

func textOf(data []byte, t types.DataType) string {
	if t == types.String {
		return strconv.Quote(string(data))
	}
	builder := column.NewBuilder(t)
	readValue(builder, t, data)
	return types.Format(builder.Vector().Value(0), t, time.UTC)
}
