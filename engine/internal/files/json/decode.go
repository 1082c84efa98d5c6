package json

import (
	"encoding/base64"
	"sort"
	"strconv"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/plans/types"
)

// decoder gathers the values at one place in the records of a batch.
type decoder struct {
	path   string
	kind   types.Kind
	parser scalar.Parser
	// takesText says that a string or a number goes to the parser as it is.
	takesText bool
	rows      int
	nulls     []int
	// texts are a scalar's values, which are parsed together at the end.
	texts []string
	spans []column.Span
	// children has nil for each field of a struct that is not needed.
	children []*decoder
	members  members[field]
	misfits  []misfit
}

// field is where a member's values go. A name in another case gives way to the exact one.
type field struct {
	to    *decoder
	exact bool
}

// misfit is a value that its column's type cannot hold.
type misfit struct {
	row  int
	text string
	in   *decoder
}

func newDecoder(path string, t types.DataType, style scalar.Style, caseSensitive bool) *decoder {
	d := &decoder{path: path, kind: t.Kind(), parser: scalar.Parser{Style: style, Type: t}}
	d.takesText = !d.kind.IsNested() && d.kind != types.Binary && d.kind != types.Timestamp
	object, isStruct := t.(*types.StructType)
	for i, child := range types.Children(t) {
		below := path
		if isStruct {
			if below = types.QuoteName(object.Fields[i].Name); path != "" {
				below = path + "." + below
			}
		}
		d.children = append(d.children, newDecoder(below, child, style, caseSensitive))
	}
	d.members.admit = func(name string) field {
		if at := format.FindField(object.Fields, name, caseSensitive); at >= 0 {
			return field{to: d.children[at], exact: object.Fields[at].Name == name}
		}
		return field{}
	}
	return d
}

func (d *decoder) decode(s *scanner) {
	b := s.peek()
	switch {
	case b == 'n':
		s.keyword()
		d.appendNull()
	case !d.kind.IsNested():
		d.decodeScalar(s, b)
	case d.kind == types.Struct && b == '{':
		d.decodeStruct(s)
	case d.kind == types.Array && b == '[', d.kind == types.Map && b == '{':
		d.decodeList(s, b)
	default:
		d.reject(s.skip())
	}
}

func (d *decoder) reject(text string) {
	if text != `""` {
		d.misfits = append(d.misfits, misfit{d.rows, text, d})
	}
	d.appendNull()
}

func (d *decoder) decodeScalar(s *scanner, b byte) {
	var text string
	switch {
	case s.isQuote(b):
		if text = s.string(); d.kind == types.Binary {
			decoded, err := base64.StdEncoding.DecodeString(text)
			if err != nil {
				d.reject(text)
				return
			}
			text = content.String(decoded)
		}
	case d.kind == types.String:
		text = s.skip()
	case b == '{', b == '[', d.kind == types.Binary:
		d.reject(s.skip())
		return
	default:
		if text, _ = s.word(); d.kind == types.Timestamp {
			if seconds, err := strconv.ParseInt(text, 10, 44); err == nil {
				text = string(types.AppendTimestamp(nil, seconds*types.MicrosPerSecond, time.UTC)) + "Z"
			}
		}
	}
	d.texts, d.rows = append(d.texts, text), d.rows+1
}

func (d *decoder) decodeStruct(s *scanner) {
	s.enter()
	for m, end := d.members.next(s, &d.members.head); m != nil; m, end = d.members.next(s, m) {
		to := m.value.to
		if to == nil {
			m.dull = anyScalar
		}
		if to == nil || to.rows > d.rows && !m.value.exact {
			s.skip()
			continue
		}
		if to.rows > d.rows {
			// Of two members with one name, the last counts.
			to.truncate(d.rows)
		}
		if end == 0 || !to.takesText {
			to.decode(s)
			continue
		}
		text := s.text[s.at:end]
		if text[0] == '"' {
			text = text[1 : len(text)-1]
		}
		s.at, to.texts, to.rows = end, append(to.texts, text), to.rows+1
	}
	d.endStruct()
}

func (d *decoder) endStruct() {
	d.rows++
	for _, child := range d.children {
		if child != nil && child.rows < d.rows {
			child.appendNull()
		}
	}
}

func (d *decoder) decodeList(s *scanner, opening byte) {
	items, closing := d.children[len(d.children)-1], opening+(']'-'[')
	start := items.rows
	s.enter()
	for first := true; s.more(first, closing); first = false {
		if keys := d.children[0]; d.kind == types.Map {
			keys.texts, keys.rows = append(keys.texts, s.key()), keys.rows+1
		}
		items.decode(s)
	}
	d.spans, d.rows = append(d.spans, column.Span{Start: int32(start), Len: int32(items.rows - start)}), d.rows+1
}

func (d *decoder) appendNull() {
	d.nulls = append(d.nulls, d.rows)
	switch d.kind {
	case types.Struct:
		d.endStruct()
	case types.Array, types.Map:
		d.spans, d.rows = append(d.spans, column.Span{Start: int32(d.children[0].rows)}), d.rows+1
	default:
		d.texts, d.rows = append(d.texts, ""), d.rows+1
	}
}

// truncate keeps the first rows.
func (d *decoder) truncate(rows int) {
	if rows >= d.rows {
		return
	}
	below := rows
	if d.spans != nil {
		below, d.spans = int(d.spans[rows].Start), d.spans[:rows]
	}
	for _, child := range d.children {
		if child != nil {
			child.truncate(below)
		}
	}
	d.rows, d.texts = rows, d.texts[:min(rows, len(d.texts))]
	d.nulls = d.nulls[:sort.SearchInts(d.nulls, rows)]
	d.misfits = d.misfits[:sort.Search(len(d.misfits), func(i int) bool { return d.misfits[i].row >= rows })]
}

// vector returns the rows gathered, and the misfits in or below them by the decoder's own rows.
func (d *decoder) vector(s *column.Scratch) (*column.Vector, []misfit) {
	valid, misfits := s.Bitmap(d.rows, true), append([]misfit(nil), d.misfits...)
	for _, row := range d.nulls {
		valid.Clear(row)
	}
	if !d.kind.IsNested() {
		v := d.parser.Parse(d.texts, valid, s)
		for _, row := range d.parser.Bad {
			misfits = append(misfits, misfit{row, d.texts[row], d})
		}
		return v, misfits
	}
	v := s.Vector(&column.Vector{Type: d.parser.Type, Len: d.rows, Spans: d.spans, Children: s.Vectors(len(d.children))})
	for i, child := range d.children {
		if v.Children[i] = nil; child == nil {
			continue
		}
		var below []misfit
		v.Children[i], below = child.vector(s)
		for _, m := range below {
			if d.kind != types.Struct {
				// A list with a bad item is null as a whole, so that no map has a null key.
				m.row = sort.Search(d.rows, func(row int) bool { return int(d.spans[row].Start+d.spans[row].Len) > m.row })
				valid.Clear(m.row)
			}
			misfits = append(misfits, m)
		}
	}
	if valid.Count(d.rows) < d.rows {
		v.Valid = valid
	}
	return v, misfits
}
