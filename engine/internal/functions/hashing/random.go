package hashing

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"uuid"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// XORShift is Spark's generator of random numbers.
type XORShift struct {
	state    uint64
	spare    float64
	hasSpare bool
}

// NewXORShift returns the generator for a seed, to which Spark adds the partition's number.
func NewXORShift(seed int64) *XORShift {
	const arraySeed = 0x3c074a61
	bigEndian := bits.ReverseBytes64(uint64(seed))
	low := murmur{}.word(bigEndian, 8, arraySeed)
	return &XORShift{state: uint64(murmur{}.word(bigEndian, 8, low))<<32 | uint64(uint32(low))}
}

func (x *XORShift) next(count int) uint64 {
	x.state ^= x.state << 21
	x.state ^= x.state >> 35
	x.state ^= x.state << 4
	return x.state & (1<<count - 1)
}

// Float64 returns a number from 0 up to 1.
func (x *XORShift) Float64() float64 { return float64(x.next(26)<<27+x.next(27)) / (1 << 53) }

// normal uses the polar method, which makes two numbers at a time.
func (x *XORShift) normal() float64 {
	if x.hasSpare = !x.hasSpare; !x.hasSpare {
		return x.spare
	}
	for {
		u, v := 2*x.Float64()-1, 2*x.Float64()-1
		if square := float64(u*u) + float64(v*v); square < 1 && square != 0 {
			scale := math.Sqrt(-2 * math.Log(square) / square)
			x.spare = v * scale
			return u * scale
		}
	}
}

func randoms() []define.Definition {
	seed := define.Exactly(types.Integer, types.Long)
	number := func(draw func(*XORShift) float64) *define.Function {
		return seeded(0, define.Takes(seed).Gives(types.Double, drawing(func(x *XORShift) define.Body {
			return define.Vectors(func(*expr.Call, *eval.Env) (eval.Kernel, error) {
				return func(_ []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
					values := column.Alloc[float64](s, rows)
					for row := range values {
						values[row] = draw(x)
					}
					return column.Of(types.Double, values, nil, s), nil
				}, nil
			})
		})))
	}
	return []define.Definition{
		define.New("rand random", "'seed?", "returns a random number from 0 up to 1.", number((*XORShift).Float64).Spelled(define.As("rand"))),
		define.New("randn", "'seed?", "returns a random number from the standard normal distribution.", number((*XORShift).normal)),
		define.New("uniform", "'low, 'high, 'seed?", "returns a random number from low up to high, a whole one if they both are.", uniformFunction(seed)),
		define.New("randstr", "'length, 'seed?", "returns length random letters and digits.",
			seeded(1, define.Takes(types.Integer, seed).Gives(types.String, drawing(randomText)).Constant(0))),
		define.New("uuid", "", "returns a random UUID.", define.Macro(0, 0, func([]expr.Expr) (expr.Expr, error) {
			return expr.CallNamed("(uuid)", newSeed(), newSeed()), nil
		})),
		define.New("(uuid)", "", "", define.Takes(seed, seed).Gives(types.String, define.Prepare(randomUUID)).Volatile().NeverFails().
			Spelled(func(string, []string) string { return "uuid()" })),
	}
}

func newSeed() expr.Expr { return expr.NewLiteral(rand.Int64(), types.Long) }

// seeded gives a call without a seed one for good, so that a DataFrame has the same rows each time it runs.
func seeded(position int, f *define.Function) *define.Function {
	return f.Constant(position).Volatile().Lenient().NeverFails().Rewrites(func(name string, args []expr.Expr) (expr.Expr, error) {
		if position == 0 && len(args) == 1 && !expr.Foldable(args[0]) {
			return nil, sqlerr.New("SEED_EXPRESSION_IS_UNFOLDABLE", "The seed %s of `%s` should be a constant.", expr.Quote(args[0]), name)
		}
		if len(args) != position {
			return nil, nil
		}
		written := expr.SQL(&expr.Call{Function: f.Named(name), Args: args})
		return &expr.Spelled{Child: expr.CallNamed(name, append(args[:position:position], newSeed())...), SQL: written}, nil
	})
}

// drawing starts a generator for each partition, from the last argument. NULL is the seed 0.
func drawing(body func(*XORShift) define.Body) define.Body {
	return define.Prepare(func(call *expr.Call, env *eval.Env) (define.Body, error) {
		seed, _ := define.Literal[int64](call.Args[len(call.Args)-1])
		return body(NewXORShift(seed + int64(env.Partition))), nil
	})
}

func uniformFunction(seed types.DataType) *define.Function {
	bound := define.Exactly(types.Double, types.Float, types.Long, types.Integer, types.Short, types.Byte, types.Decimal)
	body := drawing(func(x *XORShift) define.Body {
		return define.Vectors(func(call *expr.Call, _ *eval.Env) (eval.Kernel, error) {
			return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
				low, high, values := args[0].Float64s(s), args[1].Float64s(s), column.Alloc[float64](s, rows)
				for row := range values {
					values[row] = low[row] + float64((high[row]-low[row])*x.Float64())
				}
				drawn := column.Of(types.Double, values, column.Intersect(args[0].Valid, args[1].Valid, rows, s), s)
				return cast.Vector(drawn, call.Type(), cast.Options{}, s)
			}, nil
		})
	})
	return seeded(2, define.Takes(bound, bound, seed).Gives(nil, body)).Constant(0, 1).
		Check(func(_ string, args []expr.Expr, signature *expr.Signature) error {
			low, high := signature.Params[0], signature.Params[1]
			if common, _ := types.Common(low, high); low.Kind().IsIntegral() == high.Kind().IsIntegral() {
				signature.Result = common
			} else if low.Kind().IsIntegral() {
				signature.Result = high
			}
			signature.Params = []types.DataType{types.Double, types.Double}
			signature.Nullable, signature.MayFail = args[0].Nullable() || args[1].Nullable(), true
			return nil
		})
}

func randomText(x *XORShift) define.Body {
	const characters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
		if args[0].IsNull(row) {
			return out, nil
		}
		length := args[0].IntAt(row)
		if length < 0 {
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH", "The length of randstr may not be negative, but it is %d.", length)
		}
		if length > define.MaxValueBytes {
			return nil, define.TooLong("randstr")
		}
		for range length {
			index := int32(x.next(32)) % int32(len(characters))
			out = append(out, characters[max(index, -index)])
		}
		return out, nil
	})
}

func randomUUID(call *expr.Call, env *eval.Env) (define.Body, error) {
	var key [32]byte
	for i, arg := range call.Args {
		seed, _ := define.Literal[int64](arg)
		binary.LittleEndian.PutUint64(key[8*i:], uint64(seed))
	}
	binary.LittleEndian.PutUint64(key[16:], uint64(env.Partition))
	source := rand.NewChaCha8(key)
	return define.Map1(func(int64) string {
		var id uuid.UUID
		_, _ = source.Read(id[:]) // It never fails.
		id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
		return id.String()
	}), nil
}
