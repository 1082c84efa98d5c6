package nested

import (
	"slices"
	"strconv"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// generator is a function that gives rows.
type generator struct {
	name string
	shape
	generate func(columns []types.DataType, args []*column.Vector, rows int, s *column.Scratch) eval.Generated
}

func (g *generator) Name() string              { return g.name }
func (g *generator) Class() expr.FunctionClass { return expr.GeneratorFunction }

// Bind implements expr.Function.
func (g *generator) Bind(args []expr.Expr) (expr.Signature, error) {
	signature, err := g.bind(g.name, args)
	signature.Strict = false
	return signature, err
}

// NewGenerator implements eval.Generator.
func (g *generator) NewGenerator(call *expr.Call, _ *eval.Env) (eval.GeneratorKernel, error) {
	columns := types.Children(call.Type())
	return func(args []*column.Vector, rows int, s *column.Scratch) (eval.Generated, error) {
		return g.generate(columns, args, rows, s), nil
	}, nil
}

// explode gives a row for each element or entry, which starts with its index if numbered.
func explode(name string, numbered bool) *generator {
	typing := func(b *binder) types.DataType {
		var fields []types.StructField
		if numbered {
			fields = append(fields, field("pos", types.Integer, false))
		}
		switch t := b.args[0].Type().(type) {
		case *types.ArrayType:
			fields = append(fields, field("col", t.Element, t.ContainsNull))
		case *types.MapType:
			fields = append(fields, entryFields(t)...)
		default:
			b.unexpected(0, "ARRAY or MAP")
		}
		return structOf(fields...)
	}
	return &generator{name, shape{1, 1, typing}, func(_ []types.DataType, args []*column.Vector, _ int, s *column.Scratch) eval.Generated {
		lists := args[0].Packed(s)
		columns := lists.Children
		if numbered {
			columns = append([]*column.Vector{indexes(lists, s)}, columns...)
		}
		return eval.Generated{Parents: lists.Parents(s), Columns: columns}
	}}
}

func inlineType(b *binder) types.DataType {
	t := b.array(0)
	if t.Element.Kind() != types.Struct {
		b.unexpected(0, "ARRAY<STRUCT>")
	}
	if t.ContainsNull {
		return types.AsNullable(t.Element)
	}
	return t.Element
}

func inline(columnTypes []types.DataType, args []*column.Vector, _ int, s *column.Scratch) eval.Generated {
	lists, columns := args[0].Packed(s), s.Vectors(len(columnTypes))
	for i := range columns {
		columns[i] = lists.Children[0].Field(i, s)
	}
	return eval.Generated{Parents: lists.Parents(s), Columns: columns}
}

func stackType(b *binder) types.DataType {
	count, ok := b.constant(0, types.Integer).(int64)
	switch {
	case b.args[0].Type() != types.Integer:
		b.unexpected(0, "INT")
	case !expr.Foldable(b.args[0]):
		b.mismatch("NON_FOLDABLE_INPUT", "The number of rows must be a constant.")
	case !ok || count < 1:
		b.mismatch("VALUE_OUT_OF_RANGE", "The number of rows must be positive.")
	}
	values := expr.TypesOf(b.args[1:])
	count = max(count, 1)
	fields := make([]types.StructField, (int64(len(values))+count-1)/count)
	for i := range fields {
		fields[i] = field("col"+strconv.Itoa(i), types.Null, true)
	}
	for i, t := range slices.Backward(values) {
		switch known := fields[i%len(fields)].DataType; {
		case t == types.Null:
		case known == types.Null || types.Equal(known, t):
			fields[i%len(fields)].DataType, _ = types.Common(t, known)
		default:
			b.mismatch("STACK_COLUMN_DIFF_TYPES", "The values of column %d should have one type, but have %s.",
				i%len(fields), expr.QuoteTypes([]types.DataType{t, known}))
		}
	}
	for i := range values {
		b.Params[1+i] = fields[i%len(fields)].DataType
	}
	return structOf(fields...)
}

func stack(columnTypes []types.DataType, args []*column.Vector, rows int, s *column.Scratch) eval.Generated {
	count := 0
	if rows > 0 {
		count = int(args[0].IntAt(0))
	}
	parents := column.Alloc[int32](s, column.ElementCount(rows*count))
	for i := range parents {
		parents[i] = int32(i / count)
	}
	columns := s.Vectors(len(columnTypes))
	for i, t := range columnTypes {
		values := make([]*column.Vector, count)
		for k := 0; k < count && 1+k*len(columns)+i < len(args); k++ {
			values[k] = args[1+k*len(columns)+i]
		}
		columns[i] = interleave(t, values, rows, s)
	}
	return eval.Generated{Parents: parents, Columns: columns}
}
