package nested

import (
	"errors"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// batch is one run of a function's body.
type batch struct {
	result  types.DataType
	env     *eval.Env
	lambdas []eval.Lambda
	args    []*column.Vector
	rows    int
	s       *column.Scratch
	// valid has the rows whose result is not NULL. For a strict function it starts as those without a NULL argument.
	valid column.Bitmap
}

type body func(b *batch) (*column.Vector, error)

func (f body) kernel(call *expr.Call, env *eval.Env, lambdas []eval.Lambda) eval.Kernel {
	return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		b := &batch{result: call.Type(), env: env, lambdas: lambdas, args: args, rows: rows, s: s}
		if call.Signature.Strict {
			for _, arg := range args {
				b.require(arg.Valid)
			}
		}
		return f(b)
	}
}

// require makes the result NULL for the rows that valid leaves out.
func (b *batch) require(valid column.Bitmap) { b.valid = column.Intersect(b.valid, valid, b.rows, b.s) }

// lists gives an argument's spans. Its children may hold other elements too.
func (b *batch) lists(index int) *column.Vector { return b.args[index].Flatten(b.s) }

// packed gives an argument whose children hold only the elements of the rows that have a result.
func (b *batch) packed(index int) *column.Vector {
	return b.args[index].WithValid(b.valid, b.s).Packed(b.s)
}

// each calls f for the rows that have a result. A row for which it gives define.ErrNull then has none.
func (b *batch) each(f func(row int) error) error {
	var kept column.Bitmap
	for row := range b.rows {
		if b.valid != nil && !b.valid.Get(row) {
			continue
		}
		err := f(row)
		if err == nil {
			continue
		}
		if !errors.Is(err, define.ErrNull) {
			return err
		}
		if kept == nil {
			kept = b.s.Bitmap(b.rows, true)
		}
		kept.Clear(row)
	}
	b.require(kept)
	return nil
}

// none stands for NULL among the positions of elements.
const none = -1

// picker appends the positions of a row's elements.
type picker func(positions []int32, row int) ([]int32, error)

// layout gives the spans of what f appends to the empty items for each row, and all those items.
func layout[T any](b *batch, items []T, f func(items []T, row int) ([]T, error)) (spans []column.Span, _ []T, err error) {
	spans = b.evenSpans(0)
	err = b.each(func(row int) error {
		longer, err := f(items, row)
		if err != nil {
			return err
		}
		spans[row], items = column.Span{Start: int32(len(items)), Len: int32(len(longer) - len(items))}, longer
		return column.CheckElements(len(items))
	})
	return spans, items, err
}

// pick gives the lists that f chooses from the elements, or the keys and values, in sources.
func (b *batch) pick(sources []*column.Vector, f picker) (*column.Vector, error) {
	spans, positions, err := layout(b, column.Alloc[int32](b.s, min(sources[0].Len, 8*b.rows))[:0], f)
	if err != nil {
		return nil, err
	}
	children := b.s.Vectors(len(sources))
	for i, source := range sources {
		children[i] = take(source, positions, b.s)
		if err := children[i].CheckWeight(); err != nil {
			return nil, err
		}
	}
	return b.list(spans, children...), nil
}

// pickOne gives the element of source that f chooses for each row.
func (b *batch) pickOne(source *column.Vector, f func(row int) (int32, error)) (*column.Vector, error) {
	positions := column.Alloc[int32](b.s, b.rows)
	err := b.each(func(row int) (err error) {
		positions[row], err = f(row)
		return err
	})
	if err != nil {
		return nil, err
	}
	column.FillNulls(positions, b.valid, none)
	return take(source, positions, b.s), nil
}

func take(source *column.Vector, positions []int32, s *column.Scratch) *column.Vector {
	for _, at := range positions {
		if at == none {
			return source.TakeOrNull(positions, s)
		}
	}
	return source.Take(positions, s)
}

func (b *batch) list(spans []column.Span, children ...*column.Vector) *column.Vector {
	return b.s.Vector(&column.Vector{Type: b.result, Len: b.rows, Valid: b.valid, Spans: spans, Children: children})
}

// test gives a boolean for each row, or NULL where f says that it is unknown.
func (b *batch) test(f func(row int) (result, known bool)) (*column.Vector, error) {
	bits := b.s.Bitmap(b.rows, false)
	err := b.each(func(row int) error {
		result, known := f(row)
		if result {
			bits.Set(row)
		}
		if !known {
			return define.ErrNull
		}
		return nil
	})
	return column.OfBools(bits, b.rows, b.valid, b.s), err
}

func (b *batch) integers(f func(row int) int64) (*column.Vector, error) {
	out := column.Alloc[int64](b.s, b.rows)
	column.Compute(out, b.valid, b.s, func(row int) (int64, bool) { return f(row), true })
	return column.Of(b.result, out, b.valid, b.s), nil
}

// pool is the content of several arguments in one vector for each child, so that one position says it all.
type pool struct {
	children []*column.Vector
	// spans has the elements of each argument's rows. An argument that is not a list has one for each row.
	spans [][]column.Span
}

// pooled joins the first lists arguments, which are lists, and then those that are single elements.
func (b *batch) pooled(lists int, elements ...*column.Vector) pool {
	var p pool
	pieces, total := make([][]*column.Vector, len(types.Children(b.args[0].Type))), int32(0)
	add := func(span func(row int) column.Span, children ...*column.Vector) {
		spans := column.Alloc[column.Span](b.s, b.rows)
		for row := range spans {
			spans[row] = span(row)
			spans[row].Start += total
		}
		for i, child := range children {
			pieces[i] = append(pieces[i], child)
		}
		p.spans, total = append(p.spans, spans), total+int32(children[0].Len)
	}
	for index := range lists {
		v := b.packed(index)
		add(func(row int) column.Span { return v.Spans[row] }, v.Children...)
	}
	for _, v := range elements {
		add(func(row int) column.Span { return column.Span{Start: int32(row), Len: 1} }, v)
	}
	for _, piece := range pieces {
		p.children = append(p.children, column.Chain(piece[0].Type, piece, b.s))
	}
	return p
}

func end(span column.Span) int32 { return span.Start + span.Len }

func appendSpan(positions []int32, span column.Span) []int32 {
	for at := span.Start; at < end(span); at++ {
		positions = append(positions, at)
	}
	return positions
}

// appendIf appends the positions in span that pass test.
func appendIf(positions []int32, span column.Span, test func(at int32) bool) []int32 {
	for at := span.Start; at < end(span); at++ {
		if test(at) {
			positions = append(positions, at)
		}
	}
	return positions
}

// appendRepeated appends a position count times, if that is positive.
func appendRepeated(positions []int32, at int32, count int64) ([]int32, error) {
	if err := column.CheckElements(len(positions) + int(count)); err != nil {
		return nil, err
	}
	for range count {
		positions = append(positions, at)
	}
	return positions, nil
}

func hasNull(elements *column.Vector, span column.Span) bool {
	for at := span.Start; elements.Valid != nil && at < end(span); at++ {
		if elements.IsNull(int(at)) {
			return true
		}
	}
	return false
}

// indexes numbers the elements of each of a packed vector's rows from zero.
func indexes(packed *column.Vector, s *column.Scratch) *column.Vector {
	numbers := column.Alloc[int32](s, packed.Children[0].Len)
	for _, span := range packed.Spans {
		for i := range span.Len {
			numbers[span.Start+i] = i
		}
	}
	return column.Of(types.Integer, numbers, nil, s)
}
