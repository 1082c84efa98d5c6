package exec

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/window"
	"gospark/plans/expr"
	"gospark/plans/physical"
)

func (r *run) openWindow(p *physical.Window, in stream) (stream, error) {
	// The keys are the window's own, and then the operands of each call.
	keys := slices.Concat(p.PartitionBy, expr.Exprs(p.OrderBy))
	calls, starts := make([]*expr.WindowCall, len(p.Calls)), []int{len(keys)}
	for i, call := range p.Calls {
		calls[i] = expr.Unalias(call).(*expr.WindowCall)
		keys = append(keys, window.Operands(calls[i])...)
		starts = append(starts, len(keys))
	}
	input, err := r.withKeys(p, in, p.Child.Output(), keys)
	return in.reading(func(t *task, partition int, emit emitter) error {
		arena := t.pool.NewArena()
		defer arena.Free()
		all, err := input.whole(t, partition, input.types, arena)
		if err != nil || all.Rows == 0 {
			return err
		}
		operands := input.keysOf(all, new(column.Scratch))
		rows := window.NewInput(t.Context, arena, all.Rows, operands[:len(p.PartitionBy)], operands[len(p.PartitionBy):starts[0]])
		results := make([]window.Result, len(calls))
		for i, call := range calls {
			if results[i], err = rows.Compute(call, operands[starts[i]:starts[i+1]]); err != nil {
				return err
			}
		}
		var s column.Scratch
		return t.inBatches(all.Rows, &s, func(from, to int) error {
			columns := input.own(all).Slice(from, to, &s).Columns
			for _, result := range results {
				columns = append(columns, result.Slice(from, to, &s))
			}
			return emit(&column.Batch{Columns: columns, Rows: to - from})
		})
	}), err
}
