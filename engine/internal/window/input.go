// Package window holds the window functions, and evaluates aggregates over
// frames. It may import aggregate, define, sorting, column, memory and plans.
package window

import (
	"context"
	"iter"
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/expr"
)

// Input is sorted rows, cut into a window's partitions.
type Input struct {
	ctx   context.Context
	arena *memory.Arena
	rows  int
	// partitions and peers say where each partition, and each run of rows that tie, starts. Both end with rows.
	partitions []int32
	peers      func() []int32
	orderKeys  []*column.Vector
}

// NewInput describes rows that are sorted by partitionKeys and then orderKeys. Results live in arena.
func NewInput(ctx context.Context, arena *memory.Arena, rows int, partitionKeys, orderKeys []*column.Vector) *Input {
	in := &Input{ctx: ctx, arena: arena, rows: rows, orderKeys: orderKeys}
	starts := column.Bitmap(memory.MakeZeroed[uint64](arena, column.Words(rows+1)))
	starts.Set(0)
	starts.Set(rows)
	in.partitions = in.markChanges(starts, partitionKeys)
	in.peers = sync.OnceValue(func() []int32 { return in.markChanges(starts, orderKeys) })
	return in
}

// markChanges sets the bit of each row whose keys differ from the row before, and lists all set bits.
func (in *Input) markChanges(starts column.Bitmap, keys []*column.Vector) []int32 {
	var s column.Scratch
	for _, key := range keys {
		for from := 0; from < in.rows; from += column.BatchRows {
			s.Reset()
			// Each piece starts a word early, so that its bits line up and its first new row has the one before.
			first := max(0, from-64)
			for i, word := range key.Slice(first, min(from+column.BatchRows, in.rows), &s).Changes(&s) {
				starts[first>>6+i] |= word
			}
		}
	}
	listed := memory.Make[int32](in.arena, in.rows+1)
	return listed[:simd.Selection(listed, starts, in.rows+1)]
}

// run is the rows from start up to end.
type run struct{ start, end int32 }

func (r run) len() int32 { return r.end - r.start }

// peerRuns gives each run of rows that tie, after its partition.
func (in *Input) peerRuns() iter.Seq2[run, run] {
	return func(yield func(partition, peers run) bool) {
		next, peers := 0, in.peers()
		for i := 1; i < len(peers); i++ {
			if peers[i-1] == in.partitions[next] {
				next++
			}
			if !yield(run{in.partitions[next-1], in.partitions[next]}, run{peers[i-1], peers[i]}) {
				return
			}
		}
	}
}

func (in *Input) partitionRuns() iter.Seq[run] {
	return func(yield func(run) bool) {
		for i := 1; i < len(in.partitions) && yield(run{in.partitions[i-1], in.partitions[i]}); {
			i++
		}
	}
}

// Operands lists what must be evaluated for each row before call can be computed.
func Operands(call *expr.WindowCall) []expr.Expr {
	operands := slices.Clone(call.Function.Children())
	for _, bound := range []expr.Bound{call.Frame.Lower, call.Frame.Upper} {
		if bound.Key != nil {
			operands = append(operands, bound.Key)
		}
	}
	return operands
}

// Result is a call's value for each row.
type Result struct {
	values *column.Vector
	// rows, if not nil, has the row of values for each row of the input, negative for NULL.
	rows []int32
}

// Slice returns the rows from and up to those given.
func (r Result) Slice(from, to int, s *column.Scratch) *column.Vector {
	if r.rows == nil {
		return r.values.Slice(from, to, s)
	}
	return r.values.TakeOrNull(r.rows[from:to], s)
}

// Compute evaluates call, given the values of its Operands.
func (in *Input) Compute(call *expr.WindowCall, operands []*column.Vector) (Result, error) {
	count := len(call.Function.Children())
	site := callSite{Input: in, window: call, args: operands[:count], boundKeys: operands[count:]}
	if aggregateCall, ok := call.Function.(*expr.AggregateCall); ok {
		return site.aggregate(aggregateCall)
	}
	plain := call.Function.(*expr.Call)
	return plain.Function.(*function).compute(site, plain)
}

// callSite is an Input with one call's operands.
type callSite struct {
	*Input
	window          *expr.WindowCall
	args, boundKeys []*column.Vector
}
