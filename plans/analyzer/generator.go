package analyzer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// generator is a resolved call such as explode(x), until it becomes a Generate node.
type generator struct {
	call    *expr.Call
	outer   bool
	columns []*expr.Attribute
}

func newGenerator(call *expr.Call) *generator {
	return &generator{call: call, columns: expr.AttributesOf(call.Type().(*types.StructType))}
}

func (g *generator) Children() []expr.Expr { return []expr.Expr{g.call} }
func (g *generator) Nullable() bool        { return true }
func (g *generator) String() string        { return expr.SQL(g.call) }

func (g *generator) WithChildren(c []expr.Expr) expr.Expr {
	changed := &generator{call: c[0].(*expr.Call), outer: g.outer}
	for i, field := range changed.call.Type().(*types.StructType).Fields {
		column := *g.columns[i]
		column.DataType, column.CanBeNull = field.DataType, field.Nullable || g.outer
		changed.columns = append(changed.columns, &column)
	}
	return changed
}

// Type lets an expression around the generator be typed, so that it is refused for being there.
func (g *generator) Type() types.DataType {
	if len(g.columns) == 1 {
		return g.columns[0].DataType
	}
	return g.call.Type()
}

// keepEmpty gives a row of NULLs where the generator gives none.
func (g *generator) keepEmpty() {
	g.outer = true
	for _, column := range g.columns {
		column.CanBeNull = true
	}
}

func (g *generator) rename(names []string) {
	if len(names) != len(g.columns) {
		fail("UDTF_ALIAS_NUMBER_MISMATCH", "The generator %s gives %d columns, but got the names %s.", expr.Quote(g), len(g.columns), quoteNames(names))
	}
	for i, column := range g.columns {
		column.Name = names[i]
	}
}

func (g *generator) over(child logical.Plan) logical.Plan {
	return &logical.Generate{Generator: g.call, Outer: g.outer, Generated: g.columns, Child: child}
}

func (b *binder) extractGenerators(items []expr.Expr, child logical.Plan) ([]expr.Expr, logical.Plan) {
	list := make([]expr.Expr, 0, len(items))
	for _, item := range items {
		g, ok := item.(*generator)
		if !ok {
			list = append(list, item)
			continue
		}
		b.refuseSpecial(g.call, "a select list")
		list, child = append(list, expr.Exprs(g.columns)...), g.over(child)
	}
	return list, child
}
