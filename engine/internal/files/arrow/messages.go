package arrow

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"gospark/engine/internal/files/storage"
)

// Arrow's own readers allocate whatever a file says, so this file finds and checks the messages for them.

const (
	magic        = "ARROW1"
	continuation = 0xFFFFFFFF
	maxNesting   = 200
)

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	recordMessage
)

var errCorrupt = errors.New("it is not in the Arrow IPC format, or it is cut short or corrupt")

type message struct {
	kind         byte
	header       []byte
	body, length int64
	rows         int64
}

// flat reads a FlatBuffers table by the numbers of its fields.
type flat struct{ flatbuffers.Table }

func rootOf(bytes []byte) flat {
	return flat{flatbuffers.Table{Bytes: slices.Clip(bytes), Pos: flatbuffers.GetUOffsetT(bytes)}}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t flat) at(position flatbuffers.UOffsetT) flat {
	return flat{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t flat) child(field int) flat { return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot(field)))) }

// vector returns where the items of a vector start. It panics if they do not fit in the message.
func (t flat) vector(field, itemSize int) (items []flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return nil
	}
	start, count := t.Vector(offset), t.VectorLen(offset)
	if count*itemSize > len(t.Bytes[start:]) {
		panic(errCorrupt)
	}
	for i := range count {
		items = append(items, start+flatbuffers.UOffsetT(i*itemSize))
	}
	return items
}

// checkFields goes through the lists of fields and of metadata in a Schema, or a Field, and below it.
func checkFields(t flat, fields, depth int, budget *int) {
	children := t.vector(fields, 4)
	if *budget -= 1 + len(t.vector(fields+1, 4)); depth > maxNesting || *budget < 0 {
		panic(errCorrupt)
	}
	const childrenOfField = 5
	for _, child := range children {
		checkFields(t.at(child), childrenOfField, depth+1, budget)
	}
}

func parseMessage(header []byte, body, size int64) (message, error) {
	root := rootOf(header)
	m := message{kind: root.GetByteSlot(slot(1), 0), header: header, body: body, length: root.GetInt64Slot(slot(3), 0)}
	switch m.kind {
	case schemaMessage:
		checkFields(root.child(2), 1, 0, new(len(header)))
	case dictionaryMessage, recordMessage:
		batch := root.child(2)
		if m.kind == dictionaryMessage {
			batch = batch.child(1)
		}
		m.rows = batch.GetInt64Slot(slot(0), 0)
		for _, count := range batch.vector(4, 8) {
			if batch.GetUint64(count) > uint64(len(header)) {
				return m, errCorrupt
			}
		}
	default:
		return m, errCorrupt
	}
	if m.length < 0 || m.length > size-body || m.rows < 0 {
		return m, errCorrupt
	}
	return m, nil
}

func readBytes(file io.ReaderAt, offset, length, size int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > size-offset {
		return nil, errCorrupt
	}
	bytes := make([]byte, length)
	return bytes, storage.ReadFull(file, bytes, offset)
}

// readMessage returns io.EOF at the mark that ends a stream.
func readMessage(file io.ReaderAt, offset, size int64) (message, error) {
	length := uint32(continuation)
	for range 2 {
		if length == continuation {
			prefix, err := readBytes(file, offset, 4, size)
			if err != nil {
				return message{}, err
			}
			length, offset = binary.LittleEndian.Uint32(prefix), offset+4
		}
	}
	if length == 0 {
		return message{}, io.EOF
	}
	header, err := readBytes(file, offset, int64(length), size)
	if err != nil {
		return message{}, err
	}
	return parseMessage(header, offset+int64(length), size)
}

// listMessages returns the schema and then the other messages of a file or a stream.
func listMessages(file io.ReaderAt, size int64) (messages []message, err error) {
	if start, _ := readBytes(file, 0, int64(len(magic)), size); string(start) == magic {
		return listFromFooter(file, size)
	}
	for offset := int64(0); offset < size; {
		m, err := readMessage(file, offset, size)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		messages, offset = append(messages, m), m.body+m.length
	}
	if len(messages) == 0 || messages[0].kind != schemaMessage {
		return nil, errCorrupt
	}
	return messages, nil
}

func listFromFooter(file io.ReaderAt, size int64) ([]message, error) {
	const trailerSize, blockSize = 4 + int64(len(magic)), 24
	trailer, err := readBytes(file, size-trailerSize, trailerSize, size)
	if err != nil || string(trailer[4:]) != magic {
		return nil, errCorrupt
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	encoded, err := readBytes(file, size-trailerSize-length, length, size)
	if err != nil {
		return nil, err
	}
	footer := rootOf(encoded)
	schema, err := parseMessage(schemaHeader(footer), 0, size)
	messages := []message{schema}
	for _, block := range append(footer.vector(2, blockSize), footer.vector(3, blockSize)...) {
		if err != nil {
			break
		}
		var m message
		m, err = readMessage(file, footer.GetInt64(block), size)
		messages = append(messages, m)
	}
	return messages, err
}

// schemaHeader makes a Message that points at the footer's schema. Not every writer starts a file with a sound one.
func schemaHeader(footer flat) []byte {
	header := []byte{
		16, 0, 0, 0, // where the table is
		10, 0, 12, 0, 4, 0, 6, 0, 8, 0, 0, 0, // its vtable: version, kind and header
		12, 0, 0, 0, 4, 0, schemaMessage, 0, // the table, up to the header's offset
	}
	header = binary.LittleEndian.AppendUint64(header, 8+uint64(footer.child(1).Pos))
	return append(header, footer.Bytes...)
}
