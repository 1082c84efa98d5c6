package exec

import (
	"errors"
	"math"

	"gospark/engine/internal/column"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// limitScaleUp is how many times more partitions each round of a CollectLimit has read, as in Spark.
const limitScaleUp = 4

func (r *run) openLimit(p *physical.Limit, in stream) (stream, error) {
	end := limitEnd(p.Offset, p.Count)
	r.report.list(p, "keep rows %d to %d", p.Offset+1, end)
	if p.Kind == physical.CollectLimit {
		enough, err := r.firstRows(p.Child, limited(in, 0, end), end)
		if err != nil {
			return stream{}, err
		}
		in = enough.single()
	}
	return limited(in, p.Offset, end), nil
}

// limitEnd returns the position after the last row that a limit keeps.
func limitEnd(offset, count int64) int64 {
	if count == logical.NoLimit || count > math.MaxInt64-offset {
		return math.MaxInt64
	}
	return offset + count
}

// limited keeps the rows of each partition from and up to those positions, and reads no further.
func limited(in stream, start, end int64) stream {
	return in.reading(func(t *task, partition int, emit emitter) error {
		if end <= start {
			return nil
		}
		// Limits can be nested, so each needs an error of its own.
		errEnough := errors.New("the limit is reached")
		var s column.Scratch
		seen := int64(0)
		err := in.read(t, partition, func(b *column.Batch) error {
			from, to := max(start-seen, 0), min(end-seen, int64(b.Len()))
			seen += int64(b.Len())
			if s.Reset(); from < to {
				if err := emit(b.Slice(int(from), int(to), &s)); err != nil {
					return err
				}
			}
			if seen >= end {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	})
}

// firstRows reads ever more partitions of in until it has that many rows.
func (r *run) firstRows(root physical.Plan, in stream, rows int64) (partitioned, error) {
	r.report.addStage(root, in.partitions)
	stored := make(partitioned, in.partitions)
	for read := 0; read < in.partitions && int64(stored.rows()) < rows; {
		next := min(max(1, read*limitScaleUp), in.partitions)
		if in.rows != nil {
			next = in.partitionsHolding(rows, read)
		}
		err := r.runTasks(tasks{name: "limit", bounds: eachAlone(read, next), preferred: in.preferred}, r.storing(root, in, stored))
		if err != nil {
			return nil, err
		}
		read = next
	}
	return stored, nil
}

// partitionsHolding returns the end of the shuffle partitions from first on that hold that many rows.
func (in stream) partitionsHolding(rows int64, first int) int {
	end := first
	for ; end < in.partitions && rows > 0; end++ {
		rows -= int64(in.rows[end])
	}
	return min(max(end, first*limitScaleUp), in.partitions)
}
