package orc

import (
	"errors"
	"io"
	"math"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/engine/internal/files/content"
	"gospark/engine/internal/memory"
	"gospark/plans/types"
)

// The kinds of stream that hold values.
const presentStream, dataStream, lengthStream, dictionaryStream, secondaryStream = 0, 1, 2, 3, 5

// maxText is the most that the strings of one batch or one dictionary may take.
const maxText = 1 << 30

// reader gives the next n rows of a column.
type reader func(n int, s *column.Scratch) *column.Vector

type streamKey struct{ column, kind int64 }

// openStripe has the streams of a stripe.
type openStripe struct {
	*file
	streams   map[streamKey]*stream
	encodings []message
	zone      string
}

func (f *file) openStripe(stored io.ReaderAt, s stripe) *openStripe {
	footer := parse(f.stream(stored, s.footer, s.end).rest())
	o := &openStripe{file: f, streams: map[streamKey]*stream{}, encodings: footer.messages(stripeEncodings), zone: footer.text(stripeZone)}
	offset := s.offset
	for _, m := range footer.messages(stripeStreams) {
		end := offset + m.number(streamLength)
		o.streams[streamKey{m.number(streamColumn), m.number(streamKind)}], offset = f.stream(stored, offset, end), end
	}
	return o
}

// bytes gives an empty stream for one that the writer left out.
func (o *openStripe) bytes(n *node, kind int64) *stream {
	if s := o.streams[streamKey{n.id, kind}]; s != nil {
		return s
	}
	return &stream{}
}

// encoding says whether a column has a dictionary, and the second version of runs.
func (o *openStripe) encoding(n *node) (dictionary, version2 bool) {
	require(n.id < int64(len(o.encodings)))
	kind := o.encodings[n.id].number(encodingKind)
	return kind&1 != 0, kind&2 != 0
}

func (o *openStripe) integers(n *node, kind int64, signed bool) *runs {
	r := &runs{stream: o.bytes(n, kind), signed: signed, decode: version1Run}
	if _, version2 := o.encoding(n); version2 {
		r.decode = version2Run
	}
	return r
}

// open reads a column with its nulls, for which its other streams and its children have nothing.
func (o *openStripe) open(n *node) reader {
	values := o.openValues(n)
	present := &runs{stream: o.bytes(n, presentStream), decode: bitRun}
	hasNulls := present.end > present.offset
	return func(rows int, s *column.Scratch) *column.Vector {
		count, positions := rows, []int32(nil)
		if hasNulls {
			count, positions = 0, column.Alloc[int32](s, rows)
			for row, bit := range present.read(rows, s) {
				positions[row] = int32(count) | int32(bit-1)
				count += int(bit)
			}
		}
		switch count {
		case 0:
			return column.Nulls(n.dataType, rows, s)
		case rows:
			return values(rows, s)
		}
		return values(count, s).TakeOrNull(positions, s)
	}
}

func (o *openStripe) openValues(n *node) reader {
	switch n.kind {
	case booleanKind:
		bits := &runs{stream: o.bytes(n, dataStream), decode: bitRun}
		return func(rows int, s *column.Scratch) *column.Vector {
			values := bits.read(rows, s)
			return column.OfBools(column.Test(rows, nil, s, func(row int) bool { return values[row] != 0 }), rows, nil, s)
		}
	case floatKind:
		return floats[float32](n, o.bytes(n, dataStream), 4)
	case doubleKind:
		return floats[float64](n, o.bytes(n, dataStream), 8)
	case stringKind, binaryKind, varcharKind, charKind:
		return o.openStrings(n)
	case decimalKind:
		return o.openDecimals(n)
	case timestampKind, instantKind:
		return o.openTimestamps(n)
	case listKind, mapKind, structKind:
		return o.openNested(n)
	default:
		return o.openIntegers(n)
	}
}

func (o *openStripe) openIntegers(n *node) reader {
	stored := o.integers(n, dataStream, true)
	low, high := int64(math.MinInt32), int64(math.MaxInt32)
	if n.kind == byteKind {
		stored.decode = byteRun
	} else if n.kind != dateKind {
		low, high = cast.IntegerRange(plainTypes[n.kind].Kind())
	}
	return func(rows int, s *column.Scratch) *column.Vector {
		values := stored.read(rows, s)
		if n.kind == dateKind && o.julian {
			for i, days := range values {
				values[i] = fromJulian(days)
			}
		}
		v := column.Of(n.dataType, values, nil, s).WithBounds(s)
		require(low <= v.Min && v.Max <= high)
		return v
	}
}

func floats[T float32 | float64](n *node, stored *stream, width int) reader {
	return func(rows int, s *column.Scratch) *column.Vector {
		values := column.Alloc[T](s, rows)
		stored.append(memory.Cast[byte](values)[:0], rows*width)
		return column.Of(n.dataType, values, nil, s)
	}
}

// total adds up lengths, none of which may be past limit.
func total(lengths []int64, limit int64) int {
	sum := int64(0)
	for _, length := range lengths {
		require(0 <= length && length <= limit)
		sum += length
	}
	return int(sum)
}

// split reads a string of each length into text, and returns text.
func split(values []string, lengths []int64, stored *stream, text []byte) []byte {
	size := total(lengths, maxText)
	if size > maxText {
		check(errors.New("the strings of one batch or dictionary take more than the limit of 1 GB"))
	}
	text = stored.append(text[:0], size)
	rest := content.String(text)
	for i, length := range lengths {
		values[i], rest = rest[:length], rest[length:]
	}
	return text
}

func (o *openStripe) openStrings(n *node) reader {
	lengths := o.integers(n, lengthStream, false)
	if dictionary, _ := o.encoding(n); !dictionary {
		var text []byte
		return func(rows int, s *column.Scratch) *column.Vector {
			values := s.Strings(rows)
			text = split(values, lengths.read(rows, s), o.bytes(n, dataStream), text)
			return column.OfStrings(n.dataType, values, nil, s)
		}
	}
	var sizes []int64
	for left := o.encodings[n.id].number(encodingDictionarySize); left > 0; left -= column.BatchRows {
		check(column.CheckElements(len(sizes)))
		sizes = append(sizes, lengths.read(int(min(left, column.BatchRows)), new(column.Scratch))...)
	}
	base := &column.Vector{Type: n.dataType, Len: len(sizes), Strs: make([]string, len(sizes)), ID: column.NewID()}
	split(base.Strs, sizes, o.bytes(n, dictionaryStream), nil)
	stored := o.integers(n, dataStream, false)
	return func(rows int, s *column.Scratch) *column.Vector {
		codes := column.Alloc[int32](s, rows)
		for i, code := range stored.read(rows, s) {
			require(uint64(code) < uint64(base.Len))
			codes[i] = int32(code)
		}
		return column.OfDictionary(base, codes, nil, s)
	}
}

// openDecimals brings each value from its own scale to the column's.
func (o *openStripe) openDecimals(n *node) reader {
	t, stored, scales := n.dataType.(types.DecimalType), o.bytes(n, dataStream), o.integers(n, secondaryStream, true)
	return func(rows int, s *column.Scratch) *column.Vector {
		values := column.Alloc[types.Int128](s, rows)
		for i, scale := range scales.read(rows, s) {
			if values[i] = stored.varint128(); scale != int64(t.Scale) {
				values[i] = rescale(values[i], scale, t.Scale)
			}
			require(decimal.Fits(values[i], t.Precision))
		}
		return column.Of(t, values, nil, s).Narrowed(s)
	}
}

func (s *stream) varint128() types.Int128 {
	var high, low uint64
	for shift, b := 0, byte(0x80); b >= 0x80; shift += 7 {
		require(shift < 128)
		b = s.byte()
		if low |= uint64(b&0x7f) << shift; shift >= 64 {
			high |= uint64(b&0x7f) << (shift - 64)
		} else {
			high |= uint64(b&0x7f) >> (64 - shift)
		}
	}
	sign := -(low & 1)
	return types.Int128{Hi: int64(high>>1 ^ sign), Lo: (low>>1 | high<<63) ^ sign}
}

func rescale(value types.Int128, from int64, to int) types.Int128 {
	digits := int64(to) - from
	require(-2*types.MaxPrecision <= digits && digits <= 2*types.MaxPrecision)
	value, ok := decimal.Rescale(value, int(from), to, decimal.HalfUp)
	require(ok)
	return value
}

func (o *openStripe) openNested(n *node) reader {
	children := make([]reader, len(n.children))
	for i, child := range n.children {
		children[i] = o.open(child)
	}
	lengths := o.integers(n, lengthStream, false)
	return func(rows int, s *column.Scratch) *column.Vector {
		v := s.Vector(&column.Vector{Type: n.dataType, Len: rows, Children: s.Vectors(len(children))})
		if n.kind != structKind {
			sizes := lengths.read(rows, s)
			v.Spans, rows = column.Alloc[column.Span](s, rows), total(sizes, math.MaxInt32)
			check(column.CheckElements(rows))
			start := int32(0)
			for i, size := range sizes {
				v.Spans[i], start = column.Span{Start: start, Len: int32(size)}, start+int32(size)
			}
		}
		for i, child := range children {
			v.Children[i] = child(rows, s)
		}
		if n.kind == mapKind && rows > 0 && v.Children[0].Valid != nil {
			check(errors.New("one of its maps has a null key"))
		}
		return v
	}
}
