package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"slices"
)

// maxDepth keeps a message that nests without end from overflowing the stack.
const maxDepth = 10_000

var errMalformed = errors.New("the Protocol Buffers message is malformed")

// Unmarshal fills the struct that message points to, and skips the fields that it lacks. Byte slices in it point into data.
func Unmarshal(data []byte, message any) error {
	return decodeMessage(data, reflect.ValueOf(message).Elem(), 0)
}

// item is one value on the wire: a number, or bytes if its type is delimited.
type item struct {
	wireType, number uint64
	bytes            []byte
}

func readItem(data []byte, wireType uint64) (it item, rest []byte, err error) {
	it.wireType = wireType
	value, n := binary.Uvarint(data)
	switch {
	case wireType == varint && n > 0:
		it.number = value
	case wireType == fixed64 && len(data) >= 8:
		it.number, n = binary.LittleEndian.Uint64(data), 8
	case wireType == fixed32 && len(data) >= 4:
		it.number, n = uint64(binary.LittleEndian.Uint32(data)), 4
	case wireType == delimited && n > 0 && value <= uint64(len(data)-n):
		it.bytes, n = data[n:][:value:value], n+int(value)
	default:
		return it, nil, errMalformed
	}
	return it, data[n:], nil
}

func eachField(data []byte, visit func(number uint64, it item) error) error {
	for len(data) > 0 {
		tag, n := binary.Uvarint(data)
		if n <= 0 {
			return errMalformed
		}
		it, rest, err := readItem(data[n:], tag&7)
		if err != nil {
			return err
		}
		if err := visit(tag>>3, it); err != nil {
			return err
		}
		data = rest
	}
	return nil
}

func decodeMessage(data []byte, v reflect.Value, depth int) error {
	if depth > maxDepth {
		return errMalformed
	}
	numbers := numbersOf(v.Type())
	return eachField(data, func(number uint64, it item) error {
		if i := slices.Index(numbers, number); i >= 0 {
			return decodeField(it, v.Field(i), depth+1)
		}
		return nil
	})
}

func wireTypeOf(t reflect.Type) uint64 {
	switch t.Kind() {
	case reflect.Bool, reflect.Int32, reflect.Int64:
		return varint
	case reflect.Float32:
		return fixed32
	case reflect.Float64:
		return fixed64
	}
	return delimited
}

func decodeField(it item, v reflect.Value, depth int) error {
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(t.Elem()))
		}
		return decodeField(it, v.Elem(), depth)
	case t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		return decodeRepeated(it, v, depth)
	case it.wireType != wireTypeOf(t):
		return errMalformed
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(it.number != 0)
	case reflect.Int32, reflect.Int64:
		v.SetInt(int64(it.number))
	case reflect.Float32:
		v.SetFloat(float64(math.Float32frombits(uint32(it.number))))
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(it.number))
	case reflect.String:
		v.SetString(string(it.bytes))
	case reflect.Slice:
		v.SetBytes(it.bytes)
	case reflect.Map:
		return decodeEntry(it.bytes, v, depth)
	default:
		return decodeMessage(it.bytes, v, depth)
	}
	return nil
}

func decodeRepeated(it item, list reflect.Value, depth int) error {
	element := list.Type().Elem()
	if packed := it.wireType == delimited && wireTypeOf(element) != delimited; !packed {
		list.Set(reflect.Append(list, reflect.Zero(element)))
		return decodeField(it, list.Index(list.Len()-1), depth)
	}
	for data := it.bytes; len(data) > 0; {
		number, rest, err := readItem(data, wireTypeOf(element))
		if err != nil {
			return err
		}
		if err := decodeRepeated(number, list, depth); err != nil {
			return err
		}
		data = rest
	}
	return nil
}

func decodeEntry(data []byte, entries reflect.Value, depth int) error {
	key, value := reflect.New(entries.Type().Key()).Elem(), reflect.New(entries.Type().Elem()).Elem()
	if entries.IsNil() {
		entries.Set(reflect.MakeMap(entries.Type()))
	}
	err := eachField(data, func(number uint64, it item) error {
		if number == 1 {
			return decodeField(it, key, depth)
		}
		return decodeField(it, value, depth)
	})
	entries.SetMapIndex(key, value)
	return err
}
