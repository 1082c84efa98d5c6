package hashing

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// algorithm hashes bytes. Each value's hash is the seed of the next, and a NULL leaves it as it is.
type algorithm interface {
	bytes(data []byte, seed int64) int64
	// word hashes the first 4 or all 8 bytes of a little-endian number.
	word(value uint64, size int, seed int64) int64
}

type xx struct{}

func (xx) bytes(data []byte, seed int64) int64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(uint64(seed))
	_, _ = digest.Write(data) // It never fails.
	return int64(digest.Sum64())
}

func (x xx) word(value uint64, size int, seed int64) int64 {
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], value)
	return x.bytes(data[:size], seed)
}

// murmur is Murmur3 with Spark's own treatment of the last bytes: each is a signed block.
type murmur struct{}

func mix(state, block uint32) uint32 {
	return bits.RotateLeft32(state^bits.RotateLeft32(block*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

func finish(state uint32, size int) int64 {
	state ^= uint32(size)
	state = (state ^ state>>16) * 0x85ebca6b
	state = (state ^ state>>13) * 0xc2b2ae35
	return int64(int32(state ^ state>>16))
}

func (murmur) bytes(data []byte, seed int64) int64 {
	state, rest := uint32(seed), data
	for ; len(rest) >= 4; rest = rest[4:] {
		state = mix(state, binary.LittleEndian.Uint32(rest))
	}
	for _, last := range rest {
		state = mix(state, uint32(int8(last)))
	}
	return finish(state, len(data))
}

func (murmur) word(value uint64, size int, seed int64) int64 {
	state := mix(uint32(seed), uint32(value))
	if size == 8 {
		state = mix(state, uint32(value>>32))
	}
	return finish(state, size)
}

func hashFunction(result types.Kind, a algorithm) *define.Function {
	const firstSeed = 42
	kernel := func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		hashes := column.Alloc[int64](s, rows)
		for row := range hashes {
			hashes[row] = firstSeed
		}
		for _, arg := range args {
			hash := hasher(a, arg, s)
			for row, seed := range hashes {
				hashes[row] = hash(row, seed)
			}
		}
		return column.Of(result, hashes, nil, s), nil
	}
	body := define.Vectors(func(*expr.Call, *eval.Env) (eval.Kernel, error) { return kernel, nil })
	return define.Takes(define.Any).Repeated().Gives(result, body).Lenient().NeverFails().
		Check(func(name string, args []expr.Expr, _ *expr.Signature) error {
			for _, arg := range args {
				if types.Contains(arg.Type(), types.Map) {
					return expr.Mismatch("HASH_MAP_TYPE", name, args, "Equal maps may hold their entries in different orders, so they have no hash.")
				}
			}
			return nil
		})
}

type rowHasher func(row int, seed int64) int64

func hasher(a algorithm, v *column.Vector, s *column.Scratch) rowHasher {
	hash := valueHasher(a, v.Flatten(s), s)
	if v.Valid == nil {
		return hash
	}
	return func(row int, seed int64) int64 {
		if v.IsNull(row) {
			return seed
		}
		return hash(row, seed)
	}
}

func valueHasher(a algorithm, v *column.Vector, s *column.Scratch) rowHasher {
	switch v.Class() {
	case column.Bools:
		return func(row int, seed int64) int64 { return a.word(v.Bits[row>>6]>>(row&63)&1, 4, seed) }
	case column.Ints:
		values, size := v.Int64s(s), 8
		if kind := v.Type.Kind(); kind <= types.Integer || kind == types.Date || kind == types.YearMonthInterval {
			size = 4
		}
		return func(row int, seed int64) int64 { return a.word(uint64(values[row]), size, seed) }
	case column.Floats:
		return floatHasher(a, v.Float64s(s), v.Type == types.Float)
	case column.Strings:
		return func(row int, seed int64) int64 { return a.bytes(view(v.StringAt(row)), seed) }
	case column.Wides:
		return func(row int, seed int64) int64 { return hashWide(a, v.Int128At(row), v.Type, seed) }
	}
	children := make([]rowHasher, len(v.Children))
	for i, child := range v.Children {
		children[i] = hasher(a, child, s)
	}
	return func(row int, seed int64) int64 {
		span := column.Span{Start: int32(row), Len: 1}
		if v.Type.Kind() == types.Array {
			span = v.Spans[row]
		}
		for _, child := range children {
			for i := range span.Len {
				seed = child(int(span.Start+i), seed)
			}
		}
		return seed
	}
}

// floatHasher gives both zeros one hash, and every NaN another.
func floatHasher(a algorithm, values []float64, single bool) rowHasher {
	return func(row int, seed int64) int64 {
		value := values[row]
		if value == 0 {
			value = 0
		} else if math.IsNaN(value) {
			value = math.Float64frombits(0x7ff8 << 48)
		}
		if single {
			return a.word(uint64(math.Float32bits(float32(value))), 4, seed)
		}
		return a.word(math.Float64bits(value), 8, seed)
	}
}

// hashWide hashes a long decimal as its shortest big-endian two's complement.
func hashWide(a algorithm, value types.Int128, t types.DataType, seed int64) int64 {
	if t == types.CalendarInterval {
		interval := types.UnpackInterval(value)
		return a.word(uint64(interval.Months), 4, a.word(uint64(interval.Days), 4, a.word(value.Lo, 8, seed)))
	}
	data := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(value.Hi)), value.Lo)
	for len(data) > 1 && int8(data[0]) == int8(data[1])>>7 {
		data = data[1:]
	}
	return a.bytes(data, seed)
}
