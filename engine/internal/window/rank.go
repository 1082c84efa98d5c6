package window

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// place is where a row stands.
type place struct {
	partition, peers run
	row              int32
	// denseRank counts the runs of peers so far in the partition.
	denseRank int32
}

func (p place) rank() int32 { return p.peers.start - p.partition.start + 1 }

func rankDefinitions() []define.Definition {
	cumeDist := ranking(types.Double, "", func(p place) float64 {
		return float64(p.peers.end-p.partition.start) / float64(p.partition.len())
	})
	cumeDist.bind = upToCurrentRow(types.Double, true)
	return []define.Definition{
		define.New("row_number", "", "returns the row's position in its partition, from 1.",
			ranking(types.Integer, "", func(p place) int32 { return p.row - p.partition.start + 1 })),
		define.New("rank", "", "returns the row's rank, with gaps after ties.", ranking(types.Integer, "RANK", place.rank)),
		define.New("dense_rank", "", "returns the row's rank, without gaps.",
			ranking(types.Integer, "DENSE_RANK", func(p place) int32 { return p.denseRank })),
		define.New("percent_rank", "", "returns the row's rank as a fraction from 0 to 1.",
			ranking(types.Double, "PERCENT_RANK", func(p place) float64 {
				return float64(p.rank()-1) / float64(max(1, p.partition.len()-1))
			})),
		define.New("cume_dist", "", "returns the fraction of the partition that sorts no later than the row.", cumeDist),
		define.New("ntile", "'n?", "returns which of n nearly equal buckets the row is in, from 1.",
			&function{most: 1, defaults: []string{"1"}, bind: bindNtile, compute: computeNtile}),
	}
}

func upToCurrentRow(result types.DataType, isRange bool) func(string, []expr.Expr) (expr.Signature, error) {
	return func(string, []expr.Expr) (expr.Signature, error) {
		return expr.Signature{Result: result, Frame: &expr.Frame{Range: isRange, Upper: expr.Bound{Kind: expr.CurrentRow}}}, nil
	}
}

func ranking[T int32 | float64](result types.DataType, shoutedName string, value func(place) T) *function {
	f := &function{shoutedName: shoutedName, bind: upToCurrentRow(result, false)}
	if shoutedName != "" {
		// Spark lets these repeat their sort keys as arguments.
		f.most = expr.Unbounded
	}
	f.compute = func(c callSite, _ *expr.Call) (Result, error) { return byPlace(c, result, value), nil }
	return f
}

func byPlace[T int32 | float64](c callSite, t types.DataType, value func(place) T) Result {
	values := memory.Make[T](c.arena, c.rows)
	var p place
	for partition, peers := range c.peerRuns() {
		if peers.start == partition.start {
			p.denseRank = 0
		}
		p.partition, p.peers, p.denseRank = partition, peers, p.denseRank+1
		for p.row = peers.start; p.row < peers.end; p.row++ {
			values[p.row] = value(p)
		}
	}
	return Result{values: column.Of(t, values, nil, new(column.Scratch))}
}

func bucketCount(name string, args []expr.Expr) (int64, error) {
	if len(args) == 0 {
		return 1, nil
	}
	return countArgument(name, args, 0, 1)
}

func bindNtile(name string, args []expr.Expr) (expr.Signature, error) {
	if _, err := bucketCount(name, args); err != nil {
		return expr.Signature{}, err
	}
	return upToCurrentRow(types.Integer, false)(name, args)
}

func computeNtile(c callSite, call *expr.Call) (Result, error) {
	buckets, err := bucketCount(call.Function.Name(), call.Args)
	if err != nil {
		return Result{}, err
	}
	return byPlace(c, types.Integer, func(p place) int32 {
		// The first buckets take one row more than the rest.
		size, larger, position := p.partition.len()/int32(buckets), p.partition.len()%int32(buckets), p.row-p.partition.start
		if position < larger*(size+1) {
			return position/(size+1) + 1
		}
		return (position-larger)/size + 1
	}), nil
}
