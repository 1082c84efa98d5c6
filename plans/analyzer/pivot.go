package analyzer

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// pivotValue is a value of the pivot column, and the name that it gives to columns.
type pivotValue struct {
	name  string
	value expr.Expr
}

func (b *binder) pivot(p *logical.Pivot) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	column, keys, aggregates := s.operand(p.Column), s.items(p.GroupBy), s.items(p.Aggregates)
	if !types.Orderable(column.Type()) {
		fail("INCOMPARABLE_PIVOT_COLUMN", "Invalid pivot column %s. Pivot columns must be comparable.", expr.Quote(column))
	}
	b.refuseSpecial(column, "a pivot column")
	for _, aggregate := range aggregates {
		if !is[*expr.Alias](aggregate) || !hasAggregate(aggregate) {
			fail("INVALID_PIVOT_AGGREGATE", "Aggregate expression required for pivot, but %s is not one.", expr.Quote(aggregate))
		}
	}
	if p.GroupByRest {
		keys = expr.Exprs(without(s.visible.list, expr.References(append(slices.Clip(aggregates), column)...)))
	}
	values := mapped(p.Values, func(value expr.Expr) pivotValue { return s.pivotValue(value, column.Type()) })
	// As in Spark, a cell without rows is NULL if every aggregate gives a number or a boolean, and else the aggregate of no rows.
	cell := func(aggregate expr.Expr, matches expr.Expr) expr.Expr {
		return filtered(expr.Unalias(aggregate), matches)
	}
	if !slices.ContainsFunc(aggregates, func(e expr.Expr) bool { return !e.Type().Kind().IsNumeric() && e.Type() != types.Boolean }) {
		count := len(keys)
		keys = append(keys, expr.NewAlias(column, "__pivot_col"))
		s = b.scopeOf(s.aggregateItems(s.groupBy(keys, expr.Unalias), slices.Concat(keys, aggregates), nil))
		columns := expr.Exprs(s.visible.list)
		keys, column, aggregates = columns[:count:count], columns[count], columns[count+1:]
		cell = func(aggregate expr.Expr, matches expr.Expr) expr.Expr {
			return filtered(s.apply("first", aggregate), matches)
		}
	}
	items := slices.Clone(keys)
	for _, value := range values {
		matches := &expr.Comparison{Op: expr.EqNullSafe, Left: cast(column, value.value.Type()), Right: value.value}
		for _, aggregate := range aggregates {
			name := value.name
			if len(aggregates) > 1 {
				name += "_" + expr.ToAttribute(aggregate).Name
			}
			items = append(items, expr.NewAlias(cell(aggregate, matches), name))
		}
	}
	return s.aggregateItems(s.groupBy(keys, expr.Unalias), items, nil)
}

// filtered makes each aggregate in e see only the rows for which condition is true.
func filtered(e, condition expr.Expr) expr.Expr {
	return expr.Replace(e, func(node expr.Expr) expr.Expr {
		call, ok := node.(*expr.AggregateCall)
		if !ok {
			return nil
		}
		narrowed := *call
		narrowed.Filter = expr.Conjunction(append([]expr.Expr{condition}, expr.Conjuncts(call.Filter)...))
		return &narrowed
	})
}

func (s *scope) pivotValue(written expr.Expr, columnType types.DataType) pivotValue {
	e := s.operand(expr.Unalias(written))
	if !expr.Foldable(e) || hasSpecial(e) {
		fail("NON_LITERAL_PIVOT_VALUES", "Literal expressions required for pivot values, found %s.", expr.Quote(e))
	}
	columnType = types.AsNullable(columnType)
	if !types.CanCast(e.Type(), columnType) {
		fail("PIVOT_VALUE_DATA_TYPE_MISMATCH", "Invalid pivot value %s: its type %q does not match the pivot column's, %q.",
			expr.Quote(e), types.SQLName(e.Type()), types.SQLName(columnType))
	}
	value := pivotValue{value: expr.NewLiteral(s.evaluate(cast(e, columnType)), columnType)}
	if alias, ok := written.(*expr.Alias); ok {
		value.name = alias.Name
	} else {
		value.name = types.Format(s.evaluate(e), e.Type(), s.env.Settings.TimeZone)
	}
	return value
}

func (b *binder) unpivot(p *logical.Unpivot) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	ids := s.items(p.IDs)
	groups := s.unpivotGroups(p, ids)
	cells := slices.Concat(mapped(groups, func(group logical.UnpivotGroup) []expr.Expr { return group.Columns })...)
	if p.KeepRest {
		ids = expr.Exprs(without(s.visible.list, expr.References(cells...)))
	}
	read := slices.Concat(ids, cells)
	for _, e := range read {
		b.refuseSpecial(e, "UNPIVOT")
	}
	computed := slices.DeleteFunc(slices.Clone(ids), func(id expr.Expr) bool { return is[*expr.Attribute](id) })
	kept := expr.ToAttributes(ids)
	values := make([]*expr.Attribute, len(p.ValueNames))
	for i, name := range p.ValueNames {
		values[i] = unpivotedColumn(name, mapped(groups, func(group logical.UnpivotGroup) expr.Expr { return group.Columns[i] }))
	}
	expand := &logical.Expand{
		Attributes: slices.Concat(kept, []*expr.Attribute{expr.NewAttribute(p.LabelName, types.String, false)}, values),
		Child:      appendColumns(s.inputFor(read...), computed...),
	}
	for _, group := range groups {
		projection := append(expr.Exprs(kept), expr.NewLiteral(group.Label, types.String))
		for i, cell := range group.Columns {
			projection = append(projection, cast(expr.Unalias(cell), values[i].DataType))
		}
		expand.Projections = append(expand.Projections, projection)
	}
	if !p.ExcludeNulls {
		return expand
	}
	var present expr.Expr = &expr.IsNull{Child: values[0], Negated: true}
	for _, value := range values[1:] {
		present = &expr.Or{Left: present, Right: &expr.IsNull{Child: value, Negated: true}}
	}
	return &logical.Filter{Condition: present, Child: expand}
}

// unpivotGroups gives resolved groups, each with a label.
func (s *scope) unpivotGroups(p *logical.Unpivot, ids []expr.Expr) []logical.UnpivotGroup {
	var groups []logical.UnpivotGroup
	add := func(label string, columns ...expr.Expr) {
		if len(columns) != len(p.ValueNames) {
			fail("UNPIVOT_VALUE_SIZE_MISMATCH", "All unpivot value columns must have the same size as there are value column names (%d).", len(p.ValueNames))
		}
		if label == "" {
			label = strings.Join(columnNames(expr.ToAttributes(columns)), "_")
		}
		groups = append(groups, logical.UnpivotGroup{Columns: columns, Label: label})
	}
	written := p.Groups
	if written == nil {
		written = []logical.UnpivotGroup{{Columns: expr.Exprs(without(s.visible.list, expr.References(ids...)))}}
	}
	for _, group := range written {
		columns := s.items(group.Columns)
		if slices.ContainsFunc(columns, hasSpecial) {
			s.refuseSpecial(&expr.Coalesce{Args: columns}, "UNPIVOT")
		}
		if p.KeepRest {
			add(group.Label, columns...)
			continue
		}
		for _, column := range columns {
			add(group.Label, column)
		}
	}
	if groups == nil {
		fail("UNPIVOT_REQUIRES_VALUE_COLUMNS", "At least one value column needs to be specified for UNPIVOT, all columns specified as ids.")
	}
	return groups
}

func unpivotedColumn(name string, cells []expr.Expr) *expr.Attribute {
	ts := expr.TypesOf(cells)
	common, ok := types.CommonWithoutStrings(ts...)
	if !ok {
		fail("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "Unpivot value columns must share a least common type, and %s do not.", expr.QuoteTypes(ts))
	}
	return expr.NewAttribute(name, common, slices.ContainsFunc(castAll(cells, common), expr.Expr.Nullable))
}
