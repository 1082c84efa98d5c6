package orc

import (
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"

	"gospark/engine/internal/files/storage"
	"gospark/plans/sqlerr"
)

const magic = "ORC"

var errCorrupt = errors.New("it is cut short or damaged")

// fault is what a decoder panics with, so that its loops need not pass errors.
type fault struct{ error }

func require(sound bool) {
	if !sound {
		panic(fault{errCorrupt})
	}
}

func check(err error) {
	if err != nil {
		panic(fault{err})
	}
}

func guarded(work func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case fault:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// message is a protocol buffer, by the numbers of its fields.
type message struct {
	numbers map[protowire.Number][]uint64
	blobs   map[protowire.Number][][]byte
}

func parse(encoded []byte) message {
	m := message{map[protowire.Number][]uint64{}, map[protowire.Number][][]byte{}}
	for len(encoded) > 0 {
		field, kind, length := protowire.ConsumeField(encoded)
		require(length > 0)
		_, _, tag := protowire.ConsumeTag(encoded)
		switch kind {
		case protowire.VarintType:
			value, _ := protowire.ConsumeVarint(encoded[tag:])
			m.numbers[field] = append(m.numbers[field], value)
		case protowire.BytesType:
			value, _ := protowire.ConsumeBytes(encoded[tag:])
			m.blobs[field] = append(m.blobs[field], value)
		}
		encoded = encoded[length:]
	}
	return m
}

// number is zero if the field is missing. No sound one is near the largest integer, so a few can be added.
func (m message) number(field protowire.Number) int64 {
	if values := m.numbers[field]; len(values) > 0 {
		require(values[0] < 1<<56)
		return int64(values[0])
	}
	return 0
}

// list reads a repeated number, packed or not.
func (m message) list(field protowire.Number) []uint64 {
	values := m.numbers[field]
	for _, packed := range m.blobs[field] {
		for len(packed) > 0 {
			value, length := protowire.ConsumeVarint(packed)
			require(length > 0)
			values, packed = append(values, value), packed[length:]
		}
	}
	return values
}

func (m message) text(field protowire.Number) string {
	if values := m.blobs[field]; len(values) > 0 {
		return string(values[0])
	}
	return ""
}

func (m message) messages(field protowire.Number) (all []message) {
	for _, encoded := range m.blobs[field] {
		all = append(all, parse(encoded))
	}
	return all
}

// The fields of the specification's messages that we read.
const (
	postscriptFooterLength, postscriptCodec, postscriptBlockSize, postscriptVersion, postscriptMagic = 1, 2, 3, 4, 8000

	footerStripes, footerTypes, footerRows, footerWriter, footerEncryption, footerCalendar = 3, 4, 6, 9, 10, 11

	stripeOffset, stripeIndexLength, stripeDataLength, stripeFooterLength, stripeRows = 1, 2, 3, 4, 5

	stripeStreams, stripeEncodings, stripeZone = 1, 2, 3

	streamKind, streamColumn, streamLength = 1, 2, 3

	encodingKind, encodingDictionarySize = 1, 2

	typeKind, typeChildren, typeNames, typePrecision, typeScale, typeAttributes = 1, 2, 3, 5, 6, 7

	attributeKey, attributeValue = 1, 2
)

// Values of footerWriter and footerCalendar.
const javaWriter, julianCalendar, prolepticCalendar = 0, 1, 2

// stripe is a run of rows that can be read alone.
type stripe struct{ offset, footer, end, rows int64 }

func (f *file) readTail(stored io.ReaderAt) {
	tail := make([]byte, min(f.Size, 256))
	check(storage.ReadFull(stored, tail, 0))
	if len(tail) <= len(magic) || string(tail[:len(magic)]) != magic {
		check(errors.New("it is not an ORC file"))
	}
	check(storage.ReadFull(stored, tail, f.Size-int64(len(tail))))
	start := len(tail) - 1 - int(tail[len(tail)-1])
	require(start >= 0)
	postscript := parse(tail[start : len(tail)-1])
	if version := postscript.list(postscriptVersion); len(version) > 0 && version[0] != 0 {
		require(postscript.text(postscriptMagic) == magic)
		check(sqlerr.Unsupported("version %d of the ORC format, which %s has", version[0], f.Path))
	}
	f.codec = newCodec(postscript.number(postscriptCodec), postscript.number(postscriptBlockSize))
	end := f.Size - int64(len(tail)-start)
	footer := parse(f.stream(stored, end-postscript.number(postscriptFooterLength), end).rest())
	if footer.blobs[footerEncryption] != nil {
		check(sqlerr.Unsupported("encrypted ORC, such as %s", f.Path))
	}
	calendar := footer.number(footerCalendar)
	f.julian = calendar == julianCalendar || calendar != prolepticCalendar && footer.number(footerWriter) == javaWriter
	for _, m := range footer.messages(footerStripes) {
		s := stripe{offset: m.number(stripeOffset), rows: m.number(stripeRows)}
		s.footer = s.offset + m.number(stripeIndexLength) + m.number(stripeDataLength)
		s.end = s.footer + m.number(stripeFooterLength)
		require(s.end <= end)
		f.stripes, f.rows = append(f.stripes, s), f.rows+s.rows
	}
	if f.rows != footer.number(footerRows) {
		check(fmt.Errorf("%w: its counts of rows disagree", errCorrupt))
	}
	f.readTypes(footer.messages(footerTypes))
}
