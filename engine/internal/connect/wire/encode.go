// Package wire reads and writes Protocol Buffers as plain structs whose fields are tagged `pb:"number"`.
// Unlike the usual runtime it registers nothing at start-up, which every local session would pay for.
// It imports nothing of ours.
//
// A pointer has presence, a slice is repeated, and a field of any other type is left out when it is zero.
package wire

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The wire types.
const (
	varint    = 0
	fixed64   = 1
	delimited = 2
	fixed32   = 5
)

var fieldNumbers sync.Map

// numbersOf gives the number of each field of a struct.
func numbersOf(t reflect.Type) []uint64 {
	if known, ok := fieldNumbers.Load(t); ok {
		return known.([]uint64)
	}
	numbers := make([]uint64, t.NumField())
	for i := range numbers {
		numbers[i], _ = strconv.ParseUint(t.Field(i).Tag.Get("pb"), 10, 32)
	}
	fieldNumbers.Store(t, numbers)
	return numbers
}

// Marshal encodes the struct that message points to. Equal messages give equal bytes.
func Marshal(message any) []byte {
	var e encoder
	e.message(reflect.ValueOf(message).Elem())
	return e.buffer[len(e.buffer)-e.size:]
}

// encoder writes from the end, so that the length of a nested message is known when its turn comes.
type encoder struct {
	buffer []byte
	size   int
}

// before gives room for n bytes ahead of what is written.
func (e *encoder) before(n int) []byte {
	if e.size+n > len(e.buffer) {
		grown := make([]byte, 2*e.size+n+256)
		copy(grown[len(grown)-e.size:], e.buffer[len(e.buffer)-e.size:])
		e.buffer = grown
	}
	e.size += n
	return e.buffer[len(e.buffer)-e.size:][:n]
}

func (e *encoder) varint(value uint64) {
	var digits [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(digits[:], value)
	copy(e.before(n), digits[:n])
}

func (e *encoder) message(v reflect.Value) {
	for i, number := range slices.Backward(numbersOf(v.Type())) {
		if field := v.Field(i); !field.IsZero() {
			e.field(number, field)
		}
	}
}

func (e *encoder) field(number uint64, v reflect.Value) {
	switch {
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		for i := v.Len() - 1; i >= 0; i-- {
			e.field(number, v.Index(i))
		}
	case v.Kind() == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(b.String(), a.String()) })
		for _, key := range keys {
			start := e.size
			e.field(2, v.MapIndex(key))
			e.field(1, key)
			e.varint(uint64(e.size - start))
			e.varint(number<<3 | delimited)
		}
	default:
		e.varint(number<<3 | e.value(reflect.Indirect(v)))
	}
}

// value writes v, and gives its wire type.
func (e *encoder) value(v reflect.Value) uint64 {
	start := e.size
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			e.varint(1)
		} else {
			e.varint(0)
		}
		return varint
	case reflect.Int32, reflect.Int64:
		e.varint(uint64(v.Int()))
		return varint
	case reflect.Float32:
		binary.LittleEndian.PutUint32(e.before(4), math.Float32bits(float32(v.Float())))
		return fixed32
	case reflect.Float64:
		binary.LittleEndian.PutUint64(e.before(8), math.Float64bits(v.Float()))
		return fixed64
	case reflect.String:
		copy(e.before(v.Len()), v.String())
	case reflect.Slice:
		copy(e.before(v.Len()), v.Bytes())
	case reflect.Struct:
		e.message(v)
	}
	e.varint(uint64(e.size - start))
	return delimited
}
