package aggregate

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/keys"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// collecting describes an aggregate that needs all of a group's values at once, and so has no partial form.
type collecting struct {
	// args are the arguments to keep. A row in which the first is NULL is passed over.
	args     []int
	distinct bool
	// order sorts a group's rows by the last of args.
	order sorting.Order
	// finish appends the result for the rows of the kept columns that are a group's. Without it, the result is an array of the first.
	finish func(result *column.Builder, columns []*column.Vector, rows []int32) error
}

type collector struct {
	collecting
	arena  *memory.Arena
	result types.DataType
	types  []types.DataType
	store  *column.Store
	seen   *keys.Table
	groups int
	// pieces have the group before the kept columns.
	pieces []*column.Batch
	// The rest is set once results are asked for.
	columns      []*column.Vector
	rows, starts []int32
}

func (c collecting) start(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
	a := &collector{collecting: c, arena: arena, result: call.Type(), types: []types.DataType{types.Integer}, store: column.NewStore(arena)}
	for _, arg := range c.args {
		a.types = append(a.types, call.Args[arg].Type())
	}
	if c.distinct {
		a.seen = keys.NewTable(arena, a.types, 0)
	}
	return a
}

func (c *collector) Grow(groups int) { c.groups = groups }

func (c *collector) Update(rows Rows, args []*column.Vector, s *column.Scratch) error {
	kept := s.Vectors(len(c.args))
	for i, arg := range c.args {
		kept[i] = args[arg]
	}
	rows, kept = rows.withoutNulls(kept, 1, s)
	b := &column.Batch{Columns: append([]*column.Vector{rows.Vector(s)}, kept...), Rows: rows.Len}
	if c.seen != nil && b.Rows > 0 {
		_, b.Sel = c.seen.Insert(b.Columns, b.Rows, s)
	}
	if b.Len() > 0 {
		c.pieces = append(c.pieces, c.store.Keep(b))
	}
	return nil
}

// arrange lists the rows by group, and in order within each.
func (c *collector) arrange() (err error) {
	for i, t := range c.types {
		c.columns = append(c.columns, column.Concat(c.arena, t, column.Pieces(c.pieces, i)))
	}
	groups := c.columns[0]
	if c.order == nil {
		c.rows, c.starts = column.GroupRows(c.arena, column.Raw[int32](groups), c.groups)
		return nil
	}
	c.starts = column.GroupStarts(c.arena, c.groups, column.Raw[int32](groups))[1:]
	by := append([]*column.Vector{groups}, c.columns[len(c.columns)-len(c.order):]...)
	c.rows, err = append(sorting.Order{{}}, c.order...).Sort(c.arena.Pool().Context(), c.arena, by)
	return err
}

func (c *collector) Results(from, to int, s *column.Scratch) (*column.Vector, error) {
	if c.columns == nil {
		if err := c.arrange(); err != nil {
			return nil, err
		}
	}
	if c.finish == nil {
		return c.arrays(from, to, s), nil
	}
	result := column.NewBuilder(c.result)
	for group := from; group < to; group++ {
		if err := c.finish(result, c.columns[1:], c.rows[c.starts[group]:c.starts[group+1]]); err != nil {
			return nil, err
		}
	}
	return result.Vector(), nil
}

func (c *collector) arrays(from, to int, s *column.Scratch) *column.Vector {
	spans, first := column.Alloc[column.Span](s, to-from), c.starts[from]
	for i := range spans {
		spans[i] = column.Span{Start: c.starts[from+i] - first, Len: c.starts[from+i+1] - c.starts[from+i]}
	}
	elements := []*column.Vector{c.columns[1].Take(c.rows[first:c.starts[to]], s).Flatten(s)}
	return s.Vector(&column.Vector{Type: c.result, Len: to - from, Spans: spans, Children: elements})
}

// splitWithinGroup separates a call's arguments from the sort orders of its WITHIN GROUP clause.
func splitWithinGroup(args []expr.Expr) ([]expr.Expr, sorting.Order) {
	plain := len(args)
	for plain > 0 && isSortOrder(args[plain-1]) {
		plain--
	}
	if plain == len(args) {
		return args, nil
	}
	return args[:plain], expr.SortOrders(args[plain:])
}
