package objects

import (
	"encoding/binary"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unsafe"

	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// KeyType is the type of the vector that Keys gives.
func (t *Type) KeyType() types.DataType {
	switch {
	case t.kind <= reflect.Uintptr:
		return types.Long
	case t.kind <= reflect.Float64:
		return types.Double
	case t.kind == reflect.String:
		return types.String
	}
	return types.Binary
}

// Keys returns a vector whose rows equal and order each other as the elements do. It may share their memory.
func (s Slice) Keys(scratch *column.Scratch) *column.Vector {
	switch t := s.Type; t.KeyType() {
	case types.Long:
		return column.Of(types.Long, s.Integers(scratch), nil, scratch)
	case types.Double:
		return column.Of(types.Double, s.Floats(scratch), nil, scratch)
	case types.String:
		return column.OfStrings(types.String, As[string](s), nil, scratch)
	}
	return column.OfStrings(types.Binary, s.KeyBytes(scratch), nil, scratch)
}

// Integers reads booleans or integers. Those of 64 unsigned bits are shifted down by 2^63, which keeps their order.
func (s Slice) Integers(scratch *column.Scratch) []int64 {
	if s.Type.kind == reflect.Int || s.Type.kind == reflect.Int64 {
		return As[int64](s)
	}
	integers := column.Alloc[int64](scratch, s.Len)
	for i := range integers {
		integers[i] = s.Type.integer(s.At(i))
	}
	return integers
}

// Floats reads numbers of any type.
func (s Slice) Floats(scratch *column.Scratch) []float64 {
	if s.Type.kind == reflect.Float64 {
		return As[float64](s)
	}
	floats := column.Alloc[float64](scratch, s.Len)
	for i := range floats {
		floats[i] = s.Type.float(s.At(i))
	}
	return floats
}

func (t *Type) integer(p unsafe.Pointer) int64 {
	switch t.kind {
	case reflect.Bool, reflect.Uint8:
		return int64(*(*uint8)(p))
	case reflect.Uint16:
		return int64(*(*uint16)(p))
	case reflect.Uint32:
		return int64(*(*uint32)(p))
	case reflect.Int8:
		return int64(*(*int8)(p))
	case reflect.Int16:
		return int64(*(*int16)(p))
	case reflect.Int32:
		return int64(*(*int32)(p))
	case reflect.Int, reflect.Int64:
		return *(*int64)(p)
	}
	return *(*int64)(p) ^ math.MinInt64
}

func (t *Type) float(p unsafe.Pointer) float64 {
	switch t.kind {
	case reflect.Float32:
		return float64(*(*float32)(p))
	case reflect.Float64:
		return *(*float64)(p)
	case reflect.Uint, reflect.Uint64, reflect.Uintptr:
		return float64(*(*uint64)(p))
	}
	return float64(t.integer(p))
}

// KeyBytes returns strings that equal and order each other as the elements do: by value, through pointers,
// field by field and element by element, with nil first, and all NaNs equal and last.
func (s Slice) KeyBytes(scratch *column.Scratch) []string {
	if s.Type.kind == reflect.String {
		return As[string](s)
	}
	keys := scratch.Strings(s.Len)
	var k keyWriter
	for i := range keys {
		k.key = k.key[:0]
		k.write(s.Type, s.At(i))
		keys[i] = scratch.String(k.key)
	}
	return keys
}

type keyWriter struct {
	nesting
	key []byte
}

func (k *keyWriter) write(t *Type, p unsafe.Pointer) {
	switch {
	case t.ownKey != nil:
		k.key = t.ownKey(k.key, p)
	case t.kind <= reflect.Uintptr:
		k.key = integerKey(k.key, t.integer(p))
	case t.kind <= reflect.Float64:
		k.key = floatKey(k.key, t.float(p))
	case t.kind <= reflect.Complex128:
		number := t.value(p).Complex()
		k.key = floatKey(floatKey(k.key, real(number)), imag(number))
	case t.kind == reflect.String:
		k.key = stringKey(k.key, *(*string)(p))
	case t.kind == reflect.Func:
		panic(sqlerr.New("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "A %s cannot be compared, so it cannot be part of a key.", t.Go))
	case t.handle:
		k.key = integerKey(k.key, int64(*(*uintptr)(p)))
	case t.kind == reflect.Struct, t.kind == reflect.Array:
		t.eachPart(p, k.write)
	default:
		k.enter(t)
		k.writeContents(t, p)
		k.key = append(k.key, 0)
		k.leave()
	}
}

// writeContents writes a one before each value that a pointer, interface, slice or map holds.
func (k *keyWriter) writeContents(t *Type, p unsafe.Pointer) {
	switch t.kind {
	case reflect.Pointer:
		if target := *(*unsafe.Pointer)(p); target != nil {
			k.key = append(k.key, 1)
			k.write(t.elem, target)
		}
	case reflect.Interface:
		if dynamic, held := t.inInterface(p); dynamic != nil {
			k.key = stringKey(append(k.key, 1), dynamic.Go.String())
			k.write(dynamic, held)
		}
	case reflect.Slice:
		for i, slice := 0, (*sliceHeader)(p); i < slice.len; i++ {
			k.key = append(k.key, 1)
			k.write(t.elem, t.elem.at(slice.data, i))
		}
	default:
		var entries []string
		t.eachEntry(p, func(key, value unsafe.Pointer) {
			entry := keyWriter{nesting: k.nesting, key: []byte{1}}
			entry.write(t.key, key)
			entry.write(t.elem, value)
			entries = append(entries, string(entry.key))
		})
		slices.Sort(entries)
		k.key = append(k.key, strings.Join(entries, "")...)
	}
}

func keyOf[T any](write func([]byte, *T) []byte) func([]byte, unsafe.Pointer) []byte {
	return func(key []byte, p unsafe.Pointer) []byte { return write(key, (*T)(p)) }
}

func integerKey(key []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(n)^1<<63)
}

func floatKey(key []byte, x float64) []byte { return integerKey(key, column.FloatKey(x)) }

func stringKey(key []byte, text string) []byte {
	if strings.IndexByte(text, 0) >= 0 {
		text = strings.ReplaceAll(text, "\x00", "\x00\x01")
	}
	return append(append(key, text...), 0, 0)
}

func timeKey(key []byte, t *time.Time) []byte {
	return integerKey(integerKey(key, t.Unix()), int64(t.Nanosecond()))
}

func decimalKey(key []byte, d *values.Decimal) []byte {
	shift := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(types.MaxPrecision-d.Scale())), nil)
	return bigKey(key, shift.Mul(shift, d.Unscaled()))
}

func bigKey(key []byte, n *big.Int) []byte {
	digits := n.Bytes()
	for i := 0; i < len(digits) && n.Sign() < 0; i++ {
		digits[i] = ^digits[i]
	}
	return append(integerKey(key, int64(n.Sign()*len(digits))), digits...)
}

// ratKey and bigFloatKey tell all values apart, and order those that a float64 does.
func ratKey(key []byte, r *big.Rat) []byte {
	nearest, _ := r.Float64()
	return stringKey(floatKey(key, nearest), r.String())
}

func bigFloatKey(key []byte, f *big.Float) []byte {
	nearest, _ := f.Float64()
	return stringKey(floatKey(key, nearest), f.Text('p', 0))
}

// HashCodes gives for numbers and strings what the JVM's hashCode does, so that they land in the partitions that Spark picks.
func (s Slice) HashCodes(scratch *column.Scratch) []int32 {
	codes := column.Alloc[int32](scratch, s.Len)
	switch t := s.Type; {
	case t.kind <= reflect.Uintptr:
		for i, n := range s.Integers(scratch) {
			if codes[i] = int32(n); t.size == 8 {
				bits := As[int64](s)[i]
				codes[i] = int32(bits ^ bits>>32)
			}
		}
	case t.kind <= reflect.Float64:
		for i, x := range s.Floats(scratch) {
			bits := math.Float64bits(column.FloatOfKey(column.FloatKey(x)))
			codes[i] = int32(bits ^ bits>>32)
		}
	case t.kind == reflect.String:
		for i, text := range As[string](s) {
			codes[i] = stringHashCode(text)
		}
	default:
		for i, key := range s.KeyBytes(scratch) {
			codes[i] = int32(HashKey(key) >> 33)
		}
	}
	return codes
}

func stringHashCode(text string) (code int32) {
	for _, r := range text {
		if r > math.MaxUint16 {
			var high rune
			high, r = utf16.EncodeRune(r)
			code = 31*code + high
		}
		code = 31*code + r
	}
	return code
}

// HashKey mixes all the bytes of a key, the same in every run.
func HashKey(key string) uint64 {
	hash := uint64(len(key))
	for ; len(key) > 0; key = key[min(len(key), 8):] {
		var word [8]byte
		copy(word[:], key)
		hash = Mix(hash ^ binary.LittleEndian.Uint64(word[:]))
	}
	return hash
}

// Mix makes each bit of its result depend on every bit of x.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
