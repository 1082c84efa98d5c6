package exec

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

func (r *run) openFilter(p *physical.Filter, in stream) (stream, error) {
	compile, err := r.filter(p, p.Condition, p.Child.Output())
	return in.then(func(t *task, partition int, emit emitter) (emitter, error) {
		filter, err := compile(partition)
		s := t.newScratch()
		return func(b *column.Batch) error {
			return inFittingParts(b, s, filter.Select, func(_, kept *column.Batch) error {
				if kept.Len() == 0 {
					return nil
				}
				return emit(kept)
			})
		}, err
	}), err
}

func (r *run) openExpand(p *physical.Expand, in stream) (stream, error) {
	compilers := make([]compiler[*eval.Program], len(p.Projections))
	for i, projection := range p.Projections {
		var err error
		if compilers[i], err = r.program(p, projection, p.Child.Output()); err != nil {
			return stream{}, err
		}
	}
	separated := r.separated[p]
	return in.reading(func(t *task, partition int, emit emitter) (err error) {
		e := &expander{task: t, plan: p, programs: make([]*eval.Program, len(compilers)), emit: emit}
		for i, compile := range compilers {
			if e.programs[i], err = compile(partition); err != nil {
				return err
			}
		}
		if !separated {
			return in.read(t, partition, e.push)
		}
		return e.inTurns(in.reader(t, partition))
	}), nil
}

type expander struct {
	task             *task
	plan             *physical.Expand
	programs         []*eval.Program
	emit             emitter
	scratch, forEmit column.Scratch
}

// turnRows is how many rows each projection of an Expand takes in its turn.
const turnRows = 1 << 14

// inTurns gives each projection of many rows together, for an aggregate that never puts two in one group.
// The turns do not follow the batches, since the order of the groups must not depend on what was spilled.
func (e *expander) inTurns(read func(emitter) error) error {
	pending := &column.Buffer{Arena: e.task.pool.NewArena()}
	defer pending.Clear()
	flush := func() error {
		defer pending.Clear()
		for _, program := range e.programs {
			for _, b := range pending.Kept {
				if err := emitProgram(program, b, &e.scratch, e.emit); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := read(func(b *column.Batch) error {
		e.forEmit.Reset()
		for from := 0; from < b.Len(); {
			to := min(b.Len(), from+turnRows-pending.Rows)
			pending.Add(b.Slice(from, to, &e.forEmit))
			if from = to; pending.Rows < turnRows {
				break
			}
			if err := flush(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

func (e *expander) push(b *column.Batch) error {
	return inFittingParts(b, &e.scratch, e.project, e.interleave)
}

func (e *expander) project(b *column.Batch, s *column.Scratch) ([]*column.Batch, error) {
	b = b.Compact(s)
	projections := make([]*column.Batch, len(e.programs))
	for i, program := range e.programs {
		columns, err := program.Run(b, s)
		if err != nil {
			return nil, err
		}
		projections[i] = &column.Batch{Columns: columns, Rows: b.Rows}
	}
	return projections, nil
}

// interleave gives the projections of each row one after another, which is the order that an unpivot shows.
func (e *expander) interleave(b *column.Batch, projections []*column.Batch) error {
	arena := e.task.pool.NewArena()
	defer arena.Free()
	stacked, s := column.ConcatBatches(arena, typesOf(e.plan.Attributes), projections), &e.forEmit
	return e.task.inBatches(stacked.Rows, s, func(from, to int) error {
		rows := column.Alloc[int32](s, to-from)
		for i := range rows {
			rows[i] = int32((from+i)%len(projections)*b.Len() + (from+i)/len(projections))
		}
		return e.emit(&column.Batch{Columns: column.TakeAll(stacked.Columns, rows, s), Rows: len(rows)})
	})
}

func (r *run) openGenerate(p *physical.Generate, in stream) (stream, error) {
	generator, ok := p.Generator.Function.(eval.Generator)
	if !ok {
		return stream{}, sqlerr.Internal("%s is not a generator.", p.Generator.Function.Name())
	}
	in, err := r.projected(p, in, append(expr.Exprs(p.Kept), p.Generator.Args...), p.Child.Output())
	r.report.list(p, "generate rows with %s", p.Generator.Function.Name())
	return in.then(func(t *task, partition int, emit emitter) (emitter, error) {
		generate, err := generator.NewGenerator(p.Generator, r.env(partition))
		var s, forEmit column.Scratch
		return inShortLists(len(p.Kept), func(b *column.Batch) error {
			s.Reset()
			b = b.Compact(&s)
			generated, err := generate(b.Columns[len(p.Kept):], b.Rows, &s)
			if err != nil {
				return err
			}
			if p.Outer {
				generated = withChildlessRows(generated, b.Rows, &s)
			}
			return t.inBatches(len(generated.Parents), &forEmit, func(from, to int) error {
				columns := column.TakeAll(b.Columns[:len(p.Kept)], generated.Parents[from:to], &forEmit)
				for _, v := range generated.Columns {
					columns = append(columns, v.Slice(from, to, &forEmit))
				}
				return emit(&column.Batch{Columns: columns, Rows: to - from})
			})
		}), err
	}), err
}

// generatedAtOnce is about the most elements that a generator is given, unless one row has more.
const generatedAtOnce = 1 << 16

// inShortLists cuts batches into pieces in which a column of lists has few elements.
func inShortLists(position int, emit emitter) emitter {
	var s column.Scratch
	return func(b *column.Batch) error {
		if position >= len(b.Columns) || b.Columns[position].Class() != column.Lists {
			return emit(b)
		}
		s.Reset()
		spans, from, elements := b.Dense(position, &s).Flatten(&s).Spans, 0, 0
		for row, span := range spans {
			if elements += int(span.Len); elements < generatedAtOnce && row+1 < len(spans) {
				continue
			}
			if err := emit(b.Slice(from, row+1, &s)); err != nil {
				return err
			}
			from, elements = row+1, 0
		}
		return nil
	}
}

// withChildlessRows adds a row of NULLs for each input row that generated none.
func withChildlessRows(generated eval.Generated, rows int, s *column.Scratch) eval.Generated {
	var parents, sources []int32
	next := 0
	for parent := range int32(rows) {
		start := next
		for ; next < len(generated.Parents) && generated.Parents[next] == parent; next++ {
			parents, sources = append(parents, parent), append(sources, int32(next))
		}
		if next == start {
			parents, sources = append(parents, parent), append(sources, -1)
		}
	}
	return eval.Generated{Parents: parents, Columns: takeAllOrNull(generated.Columns, sources, s)}
}

func takeAllOrNull(columns []*column.Vector, rows []int32, s *column.Scratch) []*column.Vector {
	taken := s.Vectors(len(columns))
	for i, v := range columns {
		taken[i] = v.TakeOrNull(rows, s)
	}
	return taken
}
