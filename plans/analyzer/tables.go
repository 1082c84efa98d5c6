package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/types"
)

func (b *binder) table(p *logical.Table) logical.Plan {
	b.pointAt(p.At)
	name := p.Name
	if p.NameFrom != nil {
		name = b.identifier(p.NameFrom)
	}
	for definition := b.ctes; definition != nil && len(name) == 1; definition = definition.previous {
		if b.sameName(definition.name, name[0]) {
			return &logical.SubqueryAlias{Name: definition.name, Child: b.readCTE(definition)}
		}
	}
	plan := must(b.env.Table(name))
	if plan == nil {
		fail("TABLE_OR_VIEW_NOT_FOUND", "The table or view %s cannot be found.%s",
			types.QuoteName(name...), didYouMean(strings.Join(name, "."), b.tableNames()))
	}
	b.enclosing = enclosing{needsNewIDs: true}
	return &logical.SubqueryAlias{Database: name[:len(name)-1], Name: name[len(name)-1], Child: b.plan(plan)}
}

func (b *binder) tableNames() []string {
	var names []string
	for definition := b.ctes; definition != nil; definition = definition.previous {
		names = append(names, definition.name)
	}
	if b.env.TableNames != nil {
		names = append(names, b.env.TableNames()...)
	}
	return names
}

// identifier gives the name that IDENTIFIER(e) stands for.
func (b *binder) identifier(e expr.Expr) []string {
	e = b.scopeOf().resolve(e)
	if !expr.Foldable(e) {
		fail("NOT_A_CONSTANT_STRING.NOT_CONSTANT", "The argument of IDENTIFIER must be a constant string.")
	}
	text, ok := b.evaluate(e).(string)
	if !ok {
		fail("NOT_A_CONSTANT_STRING.WRONG_TYPE", "The argument of IDENTIFIER must be a string that is not NULL.")
	}
	return must(parser.TableName(text))
}

func newRange(r logical.Range) logical.Plan {
	if r.Step == 0 {
		fail("FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.")
	}
	r.ID = expr.NewAttribute("id", types.Long, false)
	return &r
}

func (b *binder) tableFunction(call *expr.FunctionCall) logical.Plan {
	b.pointAt(call.At)
	s := b.scopeOf(logical.OneRow())
	name := strings.ToLower(call.Name)
	if name == "range" {
		return s.rangeFunction(s.resolveAll(call.Args))
	}
	if function, _ := b.findFunction(name); function == nil || function.Class() != expr.GeneratorFunction {
		check(refusal(function))
		fail("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "Could not resolve `%s` to a table-valued function.", call.Name)
	}
	g := s.resolve(call).(*generator)
	b.refuseSpecial(g.call, "FROM")
	return g.over(s.inputs[0])
}

func (s *scope) rangeFunction(args []expr.Expr) logical.Plan {
	check(expr.CheckArgCount("range", args, 1, 4))
	numbers := make([]int64, len(args))
	for i, arg := range args {
		if !expr.Foldable(arg) {
			fail("NON_FOLDABLE_ARGUMENT", "The function `range` requires constant arguments, and %s is not.", expr.Quote(arg))
		}
		var value types.Value
		if _, ok := types.ImplicitCast(arg.Type(), types.Long); ok {
			value = s.evaluate(cast(arg, types.Long))
		}
		if value == nil {
			fail("UNEXPECTED_INPUT_TYPE", "The function `range` requires integers, and %s is not one.", expr.Quote(arg))
		}
		numbers[i] = value.(int64)
	}
	if len(numbers) == 1 {
		numbers = []int64{0, numbers[0]}
	}
	numbers = append(numbers, []int64{1, 0}[len(numbers)-2:]...)
	if len(args) == 4 {
		checkPartitionCount(int(numbers[3]))
	}
	return newRange(logical.Range{Start: numbers[0], End: numbers[1], Step: numbers[2], Slices: int(numbers[3])})
}

func (b *binder) lateralView(p *logical.LateralView) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	b.pointAt(p.Generator.At)
	g, ok := s.resolve(p.Generator).(*generator)
	if !ok {
		fail("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "`%s` is expected to be a generator, such as explode.", p.Generator.Name)
	}
	b.refuseSpecial(g.call, "LATERAL VIEW")
	if p.Outer {
		g.keepEmpty()
	}
	if p.Names != nil {
		g.rename(p.Names)
	}
	for _, column := range g.columns {
		if p.Alias != "" {
			column.Qualifier = []string{p.Alias}
		}
	}
	return keepColumns(slices.Concat(s.visible.list, g.columns), g.over(s.inputFor(g.call)))
}

func (b *binder) inlineTable(p *logical.InlineTable) logical.Plan {
	b.pointAt(p.At)
	names := p.Names
	if names == nil {
		for i := range p.Rows[0] {
			names = append(names, fmt.Sprint("col", i+1))
		}
	}
	s := b.scopeOf()
	rows := mapped(p.Rows, s.resolveAll)
	for i, row := range rows {
		if len(row) != len(names) {
			fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
				"Inline table expected %d columns but found %d columns in row %d.", len(names), len(row), i)
		}
	}
	table := &logical.LocalRelation{Rows: make([][]types.Value, len(rows))}
	for i, name := range names {
		cells := mapped(rows, func(row []expr.Expr) expr.Expr { return row[i] })
		column := inlineColumn(name, cells)
		table.Attributes = append(table.Attributes, column)
		for row, cell := range cells {
			table.Rows[row] = append(table.Rows[row], b.evaluate(cast(cell, column.DataType)))
		}
	}
	return table
}

func inlineColumn(name string, cells []expr.Expr) *expr.Attribute {
	for _, cell := range cells {
		if !expr.Foldable(cell) || hasSpecial(cell) {
			fail("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE",
				"Cannot evaluate the expression %s in inline table definition.", expr.Quote(cell))
		}
	}
	ts := expr.TypesOf(cells)
	common, ok := types.CommonWithoutStrings(ts...)
	if !ok {
		fail("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
			"Found incompatible types in the column `%s` for inline table: %s.", name, expr.QuoteTypes(ts))
	}
	return expr.NewAttribute(name, common, slices.ContainsFunc(cells, expr.Expr.Nullable))
}
