package exec

import (
	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// grouping aggregates one partition.
type grouping struct {
	*aggregation
	task    *task
	emit    emitter
	program *eval.Program
	states  []functionState
	arena   *memory.Arena
	index   groupIndex
	// mostGroups is for keys.Table.MostKeys.
	mostGroups int
	// bypassed says that each batch is passed on as it comes, a group for each row.
	bypassed          bool
	scratch, forFlush *column.Scratch
}

type functionState struct {
	*aggregateFunction
	condition   *eval.Filter
	program     *eval.Program
	accumulator aggregate.Accumulator
	// seen holds each group with each of its arguments, for a DISTINCT function.
	seen deduplicator
	// foreseen, if not nil, takes the place of a table that would not fit.
	foreseen deduplicator
}

func (a *aggregation) newGrouping(t *task, arena *memory.Arena, partition int, emit emitter) (_ *grouping, err error) {
	g := &grouping{aggregation: a, task: t, emit: emit, arena: arena, scratch: t.newScratch(), forFlush: t.newScratch()}
	if g.program, err = a.inputs(partition); err != nil {
		return nil, err
	}
	g.states = make([]functionState, len(a.functions))
	for i := range g.states {
		state := &g.states[i]
		if state.aggregateFunction = &a.functions[i]; state.filter == nil {
			continue
		}
		if state.condition, err = state.filter(partition); err != nil {
			return nil, err
		}
		if state.program, err = state.inputs(partition); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// start makes the groups anew, unless there are some.
func (g *grouping) start() {
	switch {
	case g.index != nil:
		return
	case len(g.Keys) == 0:
		g.index = oneGroup{}
	case g.bypassed:
		g.index = new(eachRowAGroup)
	case g.Sorted:
		g.index = keys.NewRuns(expr.TypesOf(g.Keys))
	default:
		table := keys.NewTable(g.arena, expr.TypesOf(g.Keys), 0)
		g.index, table.MostKeys = table, g.mostGroups
	}
	for i := range g.states {
		state := &g.states[i]
		state.accumulator = state.implementation.NewAccumulator(state.Call, g.arena)
		if caller, ok := state.accumulator.(aggregate.Caller); ok {
			caller.RunIn(g.task.Context, func(objects int) { g.task.run.report.built(g.Aggregate, objects) })
		}
		state.accumulator.Grow(g.index.Len())
		if state.seen = state.foreseen; state.seen == nil && state.deduplicates() {
			state.seen = keys.NewTable(g.arena, append(expr.TypesOf(state.Call.Args), types.Integer), 0)
		}
	}
}

func (g *grouping) add(b *column.Batch, inputs []*column.Vector) error {
	s, groupKeys := g.scratch, inputs[:len(g.Keys)]
	if runs, ok := g.index.(*keys.Runs); ok && !runs.Continues(groupKeys) {
		if err := g.flush(); err != nil {
			return err
		}
	}
	g.start()
	groups, _ := g.index.Insert(groupKeys, b.Len(), s)
	rows := aggregate.NewRows(b.Len(), groups, g.index.Len(), s)
	for i := range g.states {
		state := &g.states[i]
		state.accumulator.Grow(g.index.Len())
		if err := state.add(b, rows, inputs[state.from:state.to], s); err != nil {
			return err
		}
	}
	if g.bypassed {
		return g.flush()
	}
	return nil
}

func (f *functionState) add(b *column.Batch, rows aggregate.Rows, args []*column.Vector, s *column.Scratch) error {
	if f.Mode.ReadsStates() {
		return f.accumulator.(aggregate.Merger).Merge(rows, args, s)
	}
	if f.condition != nil {
		kept, err := f.condition.Select(b, s)
		if err != nil || kept.Len() == 0 {
			return err
		}
		if args, err = f.program.Run(kept, s); err != nil {
			return err
		}
		if kept.Len() < b.Len() {
			rows = rows.Take(positionsIn(b.Sel, kept.Sel, s), s)
		}
	}
	if f.seen != nil {
		_, fresh := f.seen.Insert(append(args[:len(args):len(args)], rows.Vector(s)), rows.Len, s)
		if len(fresh) == 0 {
			return nil
		}
		rows, args = rows.Take(fresh, s), column.TakeAll(args, fresh, s)
	}
	return f.accumulator.Update(rows, args, s)
}

// positionsIn returns where selection, in which nil means every row, has each of rows.
func positionsIn(selection, rows []int32, s *column.Scratch) []int32 {
	if selection == nil {
		return rows
	}
	positions := column.Alloc[int32](s, len(rows))
	at := int32(0)
	for i, row := range rows {
		for selection[at] != row {
			at++
		}
		positions[i] = at
	}
	return positions
}

// flush emits the groups, and forgets them.
func (g *grouping) flush() error {
	g.start()
	s := g.forFlush
	err := g.task.inBatches(g.index.Len(), s, func(from, to int) error {
		columns := g.index.Keys(from, to, s)
		for _, state := range g.states {
			if state.Mode.GivesStates() {
				columns = append(columns, state.accumulator.(aggregate.Merger).States(from, to, s)...)
				continue
			}
			results, err := state.accumulator.Results(from, to, s)
			if err != nil {
				return err
			}
			columns = append(columns, results)
		}
		if g.repeatsAllowed {
			// With their bounds known, the exchange stores them narrower.
			for i, v := range columns {
				columns[i] = v.WithBounds(s)
			}
		}
		return g.emit(&column.Batch{Columns: columns, Rows: to - from})
	})
	g.index = nil
	g.arena.Free()
	return err
}
