package aggregate

import (
	"math"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// The sign of a comparison with the value so far that makes a row the new one.
const (
	least    = -1
	greatest = 1
)

func pickDefinitions() []define.Definition {
	return []define.Definition{
		define.New("min", "col", "returns the least value of col.", extremeFunction(least, 1)),
		define.New("max", "col", "returns the greatest value of col.", extremeFunction(greatest, 1)),
		define.New("min_by", "col, ord", "returns col of the row with the least ord.", extremeFunction(least, 2)),
		define.New("max_by", "col, ord", "returns col of the row with the greatest ord.", extremeFunction(greatest, 2)),
		define.New("bool_and every", "col", "returns whether col is true in every row.", overBooleans("min")),
		define.New("bool_or any some", "col", "returns whether col is true in some row.", overBooleans("max")),
		define.New("first first_value any_value", "col, 'ignoreNulls?", "returns the first value of col.", positionFunction(false)),
		define.New("last last_value", "col, 'ignoreNulls?", "returns the last value of col.", positionFunction(true)),
	}
}

func overBooleans(extreme string) *function {
	return macro(1, func(name string, args []expr.Expr) (expr.Expr, error) {
		_, err := castTo(name, args, types.Boolean)
		return expr.CallNamed(extreme, &expr.Cast{Child: args[0], To: types.Boolean}), err
	})
}

func extremeFunction(sign, count int) *function {
	return &function{
		least: count, most: count,
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			signature := expr.Signature{Result: args[0].Type(), Nullable: true, State: state(args[0].Type(), name)}
			if count == 2 {
				signature.State = append(signature.State, state(args[1].Type(), "ordering")...)
			}
			return signature, checkOrderable(name, args, count-1)
		},
		start: func(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
			e := &extreme{sign: sign}
			for _, field := range call.Signature.State {
				e.columns = append(e.columns, newCells(arena, field.DataType))
			}
			return e
		},
	}
}

// extreme keeps the row whose last column is least or greatest, and gives its first.
type extreme struct {
	sign    int
	columns []*cells
	// keys has each group's last column, or its prefix if it is no narrow number, as an unsigned number of which zero is the worst.
	keys []uint64
}

func (e *extreme) Grow(groups int) {
	for _, c := range e.columns {
		c.grow(groups)
	}
}

func (e *extreme) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	best, by := e.columns[len(args)-1], args[len(args)-1]
	// Of rows that tie, Spark's min_by and max_by keep the last.
	ties := len(args) > 1
	take := func(group, row int) {
		for i, c := range e.columns {
			c.set(group, args[i], row)
		}
	}
	switch best.class {
	case column.Bools, column.Ints, column.Floats:
		e.updateNumbers(rows, by, ties, take, s)
	default:
		e.updateByPrefix(rows, by, ties, take, s)
	}
	return nil
}

func (e *extreme) beats(order int, ties bool) bool { return e.sign*order > 0 || ties && order == 0 }

func (e *extreme) updateNumbers(rows Rows, by *column.Vector, ties bool, take func(group, row int), s *column.Scratch) {
	best, keys := e.columns[len(e.columns)-1], by.OrderKeys(s)
	e.keys = memory.Grow(best.arena, e.keys, len(best.present))
	if by.Valid != nil {
		// A NULL becomes the worst key, and so seldom gets past the first test.
		keys = append(column.Alloc[int64](s, len(keys))[:0], keys...)
		column.FillNulls(keys, by.Valid, math.MinInt64^e.flip())
	}
	first := 0
	if rows.Groups == nil && rows.Len > 0 {
		// The rows before the first with the best key cannot win.
		low, high := simd.MinMax(simd.Of(keys))
		top := max(low^e.flip(), high^e.flip())
		if rank := uint64(top) ^ 1<<63; best.present[0] && (rank < e.keys[0] || rank == e.keys[0] && !ties) {
			return
		}
		first = slices.Index(keys, top^e.flip())
	}
	bests, mask := e.keys, uint64(e.flip())^1<<63
	for row := first; row < len(keys); row++ {
		group, rank := rows.Group(row), uint64(keys[row])^mask
		if rank < bests[group] || rank == bests[group] && !ties && best.present[group] || by.IsNull(row) {
			continue
		}
		bests[group] = rank
		take(group, row)
	}
}

func (e *extreme) updateByPrefix(rows Rows, by *column.Vector, ties bool, take func(group, row int), s *column.Scratch) {
	best := e.columns[len(e.columns)-1]
	e.keys = memory.Grow(best.arena, e.keys, len(best.present))
	bests, mask := e.keys, uint64(e.flip())
	for row, prefix := range (sorting.Order{{}}).Prefixes(by, s) {
		group, rank := rows.Group(row), prefix^mask
		if rank < bests[group] || by.IsNull(row) {
			continue
		}
		if rank > bests[group] || !best.present[group] || e.beats(best.compare(by, row, group), ties) {
			bests[group] = rank
			take(group, row)
		}
	}
}

// flip inverts every bit for the least value, which reverses the order, so that one loop finds both extremes.
func (e *extreme) flip() int64 { return int64(min(e.sign, 0)) }

func (e *extreme) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	return e.Update(rows, states, s)
}

func (e *extreme) States(from, to int, s *column.Scratch) []*column.Vector {
	states := s.Vectors(len(e.columns))
	for i, c := range e.columns {
		states[i] = c.vector(from, to, s)
	}
	return states
}

func (e *extreme) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return e.columns[0].vector(from, to, s), nil
}

func positionFunction(last bool) *function {
	return &function{
		least: 1, most: 2, constants: []int{1},
		spell: func(name string, args []string) string { return define.CallText(name, args[:1]) },
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			if len(args) == 2 && args[1].Type() != types.Boolean {
				return expr.Signature{}, expr.UnexpectedInput(name, args, 1, "BOOLEAN")
			}
			t := args[0].Type()
			return expr.Signature{Result: t, Nullable: true, State: append(state(t, name), state(types.Boolean, "valueSet")...)}, nil
		},
		start: func(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
			ignoreNulls, _ := define.Literal[bool](call.Args[len(call.Args)-1])
			return &position{
				last: last, ignoreNulls: call.IgnoreNulls || ignoreNulls && len(call.Args) == 2, values: newCells(arena, call.Type()),
			}
		},
	}
}

// position keeps each group's first or last value.
type position struct {
	last, ignoreNulls bool
	values            *cells
	isSet             []bool
}

func (p *position) Grow(groups int) {
	p.values.grow(groups)
	p.isSet = memory.Grow(p.values.arena, p.isSet, groups)
}

func (p *position) Update(rows Rows, args []*column.Vector, _ *column.Scratch) error {
	var eligible column.Bitmap
	if p.ignoreNulls {
		eligible = args[0].Valid
	}
	p.take(rows, args[0], eligible)
	return nil
}

func (p *position) Merge(rows Rows, states []*column.Vector, s *column.Scratch) error {
	p.take(rows, states[0], states[1].Bools(s))
	return nil
}

func (p *position) take(rows Rows, v *column.Vector, eligible column.Bitmap) {
	for row := range rows.Len {
		if group := rows.Group(row); (p.last || !p.isSet[group]) && (eligible == nil || eligible.Get(row)) {
			p.values.set(group, v, row)
			p.isSet[group] = true
		}
	}
}

func (p *position) States(from, to int, s *column.Scratch) []*column.Vector {
	return []*column.Vector{p.values.vector(from, to, s), column.OfBools(bitsOf(p.isSet[from:to], s), to-from, nil, s)}
}

func (p *position) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	return p.values.vector(from, to, s), nil
}
