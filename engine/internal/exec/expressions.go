package exec

import (
	"errors"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func (r *run) env(partition int) *eval.Env {
	return &eval.Env{TimeZone: r.Settings.TimeZone, Now: r.Now, Partition: partition, Context: r.ctx}
}

// compiler compiles expressions for one partition.
type compiler[T any] func(partition int) (T, error)

// program prepares expressions that op evaluates over input.
func (r *run) program(op physical.Plan, es []expr.Expr, input []*expr.Attribute) (compiler[*eval.Program], error) {
	es, err := r.withSubqueryResults(es)
	if err != nil {
		return nil, err
	}
	return listed(r, op, func(partition int) (*eval.Program, error) { return eval.Compile(es, input, r.env(partition)) })
}

// filter is program for a condition.
func (r *run) filter(op physical.Plan, condition expr.Expr, input []*expr.Attribute) (compiler[*eval.Filter], error) {
	es, err := r.withSubqueryResults([]expr.Expr{condition})
	if err != nil {
		return nil, err
	}
	return listed(r, op, func(partition int) (*eval.Filter, error) {
		return eval.CompileFilter(es[0], input, r.env(partition))
	})
}

func listed[T interface{ Listing() []string }](r *run, op physical.Plan, compile compiler[T]) (compiler[T], error) {
	if r.job != nil {
		return compile, nil
	}
	compiled, err := compile(0)
	if err != nil {
		return nil, err
	}
	for _, line := range compiled.Listing() {
		r.report.list(op, "%s", line)
	}
	return compile, nil
}

// withSubqueryResults runs the scalar subqueries of es, each once for the whole query.
func (r *run) withSubqueryResults(es []expr.Expr) ([]expr.Expr, error) {
	subqueries := expr.Collect[*expr.Subquery](es...)
	for _, subquery := range subqueries {
		if r.subqueries[subquery.Plan] == nil {
			value, err := r.scalar(subquery.Plan.(physical.Plan))
			if err != nil {
				return nil, err
			}
			r.subqueries[subquery.Plan] = expr.NewLiteral(value, subquery.Type())
		}
	}
	if subqueries == nil {
		return es, nil
	}
	es, _ = expr.MapSlice(es, func(e expr.Expr) expr.Expr {
		return expr.TransformUp(e, func(node expr.Expr) expr.Expr {
			if subquery, ok := node.(*expr.Subquery); ok {
				return r.subqueries[subquery.Plan]
			}
			return node
		})
	})
	return es, nil
}

func (r *run) scalar(p physical.Plan) (types.Value, error) {
	result, err := r.materialize(p, "subquery")
	defer result.close()
	if err != nil {
		return nil, err
	}
	if result.rows() > 1 {
		return nil, sqlerr.New("SCALAR_SUBQUERY_TOO_MANY_ROWS", "More than one row returned by a subquery used as an expression.")
	}
	var value types.Value
	err = result.each(func(b *column.Batch) error { value = b.Columns[0].Value(0); return nil })
	return value, err
}

// columnPositions returns where input has each of es, or nil if one is not a plain column.
func columnPositions(es []expr.Expr, input []*expr.Attribute) []int {
	byID := make(map[expr.ID]int, len(input))
	for i, attribute := range input {
		byID[attribute.ID] = i
	}
	positions := make([]int, len(es))
	for i, e := range es {
		attribute, ok := expr.Unalias(e).(*expr.Attribute)
		if ok {
			positions[i], ok = byID[attribute.ID]
		}
		if !ok {
			return nil
		}
	}
	return positions
}

// projected computes list over in. If it only picks columns, the selection passes through and nothing is copied.
func (r *run) projected(op physical.Plan, in stream, list []expr.Expr, input []*expr.Attribute) (stream, error) {
	if positions := columnPositions(list, input); positions != nil {
		return in.then(func(t *task, _ int, emit emitter) (emitter, error) {
			s := t.newScratch()
			return func(b *column.Batch) error {
				s.Reset()
				return emit(&column.Batch{Columns: column.Pick(b.Columns, positions, s), Rows: b.Rows, Sel: b.Sel})
			}, nil
		}), nil
	}
	compile, err := r.program(op, list, input)
	return in.then(func(t *task, partition int, emit emitter) (emitter, error) {
		program, err := compile(partition)
		s := t.newScratch()
		return func(b *column.Batch) error { return emitProgram(program, b, s, emit) }, err
	}), err
}

func emitProgram(program *eval.Program, b *column.Batch, s *column.Scratch, emit emitter) error {
	return inFittingParts(b, s, program.Run, func(part *column.Batch, columns []*column.Vector) error {
		return emit(&column.Batch{Columns: columns, Rows: part.Len()})
	})
}

// inFittingParts resets s, computes something of b and uses it. If that has too many elements, it does so for each half of b.
func inFittingParts[T any](
	b *column.Batch, s *column.Scratch, compute func(*column.Batch, *column.Scratch) (T, error), use func(*column.Batch, T) error,
) error {
	s.Reset()
	result, err := compute(b, s)
	if half := b.Len() / 2; half > 0 && errors.Is(err, column.ErrTooManyElements) {
		var halves column.Scratch
		if err := inFittingParts(b.Slice(0, half, &halves), s, compute, use); err != nil {
			return err
		}
		return inFittingParts(b.Slice(half, b.Len(), &halves), s, compute, use)
	}
	if err != nil {
		return err
	}
	return use(b, result)
}

// keyed is a stream whose batches hold an operator's keys, after its own columns if they had to be computed.
type keyed struct {
	stream
	// width is the number of the operator's own columns.
	width int
	types []types.DataType
	keys  []int
}

func (r *run) withKeys(op physical.Plan, in stream, input []*expr.Attribute, keys []expr.Expr) (keyed, error) {
	columns := expr.Exprs(input)
	out := keyed{stream: in, width: len(input), keys: make([]int, len(keys))}
	for i, key := range unordered(keys) {
		if out.keys[i] = expr.Index(columns, key); out.keys[i] < 0 {
			out.keys[i], columns = len(columns), append(columns, key)
		}
	}
	out.types = expr.TypesOf(columns)
	var err error
	if len(columns) > len(input) {
		out.stream, err = r.projected(op, in, columns, input)
	}
	return out, err
}

// keysOf returns the keys of b's selected rows.
func (k keyed) keysOf(b *column.Batch, s *column.Scratch) []*column.Vector {
	keys := s.Vectors(len(k.keys))
	for i, position := range k.keys {
		keys[i] = b.Dense(position, s)
	}
	return keys
}

// own returns b without computed keys.
func (k keyed) own(b *column.Batch) *column.Batch {
	return &column.Batch{Columns: slices.Clip(b.Columns[:k.width]), Rows: b.Rows, Sel: b.Sel}
}

// unordered replaces each sort order among es by what it sorts by.
func unordered(es []expr.Expr) []expr.Expr {
	values, _ := expr.MapSlice(es, func(e expr.Expr) expr.Expr {
		if order, ok := e.(*expr.SortOrder); ok {
			return order.Child
		}
		return e
	})
	return values
}
