package analyzer

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// clause resolves the expressions of WHERE, HAVING, ORDER BY or DISTRIBUTE BY.
// They can read columns and aggregates that their input has not selected.
type clause struct {
	*scope
	// aggregate is a copy of the Aggregate below, to add columns to, or nil.
	aggregate *logical.Aggregate
	grouping  *grouping
}

func (b *binder) clauseOver(input logical.Plan) *clause {
	c := &clause{scope: b.scopeOf(input)}
	c.reachesBelow = true
	for passesColumns(input) {
		input = input.Children()[0]
	}
	if aggregate, ok := input.(*logical.Aggregate); ok {
		c.aggregate = &logical.Aggregate{GroupBy: aggregate.GroupBy, List: slices.Clip(aggregate.List), Child: aggregate.Child}
		c.grouping, input = b.groupingOf(aggregate)
		c.aggregated = b.scopeOf(input)
		// A constant here stays one, even if a grouping set leaves out a key with its value.
		c.grouping.computedKeys = slices.DeleteFunc(c.grouping.computedKeys, func(i int) bool { return expr.Foldable(c.grouping.keys[i]) })
	}
	return c
}

// lift makes a resolved expression read from the Aggregate below what it needs of the rows before grouping.
func (c *clause) lift(e expr.Expr) expr.Expr {
	if c.aggregate == nil {
		return e
	}
	emit := func(part expr.Expr) expr.Expr {
		if is[*expr.AggregateCall](part) {
			for _, column := range expr.Collect[*expr.Attribute](part) {
				if !c.aggregated.visible.has(column.ID) && c.aggregated.reach(column.ID) == nil {
					c.pointAt(c.origins[column])
					check(unresolvedColumn([]string{column.Name}, c.aggregated.visible.list))
				}
			}
		}
		column := c.aggregateColumn(c.aggregate, part)
		c.readsHidden = c.readsHidden || !c.visible.has(expr.ColumnID(column))
		return column
	}
	return c.grouping.rewrite(e, emit, func(column *expr.Attribute) expr.Expr {
		if c.reach(column.ID) != nil {
			return column
		}
		// The name of a column that is not grouped by may also be an alias in the select list.
		at := c.pointAt(c.origins[column])
		found, ok := c.visible.find([]string{column.Name})
		if !ok || !types.Equal(found.column.DataType, column.DataType) {
			check(unresolvedColumn([]string{column.Name}, c.visible.list))
		}
		c.at = at
		return found.column
	})
}

// finish builds a node over the input that es need, and hides again the columns that were added for it.
func (c *clause) finish(es []expr.Expr, build func(input logical.Plan) logical.Plan) logical.Plan {
	if !c.readsHidden && c.timeWindow == nil {
		return build(c.inputs[0])
	}
	if c.aggregate != nil {
		c.aggregate.Child = c.widenedAggregateInput()
		c.inputs[0] = replaceAggregate(c.inputs[0], c.aggregate)
	}
	return keepColumns(c.visible.list, build(c.inputFor(es...)))
}

func (c *clause) widenedAggregateInput() logical.Plan {
	if !c.aggregated.readsHidden {
		return c.aggregate.Child
	}
	if c.grouping.id != nil {
		fail("UNSUPPORTED_FEATURE", "Go-Spark does not support the qualified key of a USING join in a clause after grouping sets.")
	}
	return c.aggregated.inputFor(c.aggregate.List...)
}

func replaceAggregate(p logical.Plan, aggregate *logical.Aggregate) logical.Plan {
	if is[*logical.Aggregate](p) {
		return aggregate
	}
	return p.WithChildren([]logical.Plan{replaceAggregate(p.Children()[0], aggregate)})
}

func (b *binder) filter(condition expr.Expr, input logical.Plan) logical.Plan {
	return b.clauseOver(input).filter(condition, "WHERE")
}

// having looks a name up among the grouping columns before the select list's aliases.
func (b *binder) having(condition expr.Expr, input logical.Plan) logical.Plan {
	c := b.clauseOver(input)
	c.groupedBy = expr.References(c.grouping.keys...)
	return c.filter(condition, "HAVING")
}

func (c *clause) filter(written expr.Expr, place string) logical.Plan {
	condition := c.lift(c.operand(written))
	if place == "HAVING" && types.CanCast(condition.Type(), types.Boolean) {
		condition = cast(condition, types.Boolean)
	}
	condition = c.condition(condition, written, place)
	return c.finish([]expr.Expr{condition}, func(input logical.Plan) logical.Plan {
		return &logical.Filter{Condition: condition, Child: input}
	})
}

// condition checks the resolved condition of a filter or a join.
func (b *binder) condition(e, written expr.Expr, place string) expr.Expr {
	b.refuseSpecial(e, place)
	if e.Type() == types.Boolean {
		return e
	}
	b.pointAt(b.origins[e])
	if located, ok := written.(*expr.Located); ok {
		b.pointAt(located.At)
	}
	if place == "ON" {
		fail("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "The join condition %s has the invalid type %q, expected \"BOOLEAN\".", expr.Quote(e), types.SQLName(e.Type()))
	}
	panic(bailout{expr.MismatchIn("FILTER_NOT_BOOLEAN", e, "Filter expression of type %q is not a boolean.", types.SQLName(e.Type()))})
}

func (b *binder) sort(p *logical.Sort) logical.Plan {
	c := b.clauseOver(b.plan(p.Child))
	var keys []expr.Expr
	for _, order := range p.Order {
		keys = append(keys, c.sortKeys(order, len(p.Order) == 1)...)
	}
	for _, key := range keys {
		b.refuseSpecial(key, "ORDER BY")
	}
	if len(keys) == 0 {
		return c.inputs[0]
	}
	return c.finish(keys, func(input logical.Plan) logical.Plan {
		return &logical.Sort{Order: expr.SortOrders(keys), Global: p.Global, Child: input}
	})
}

// sortKeys resolves one key, or all that ORDER BY ALL stands for.
func (c *clause) sortKeys(order *expr.SortOrder, alone bool) []expr.Expr {
	byColumn := func(column *expr.Attribute) expr.Expr { return c.typed(order.WithChildren([]expr.Expr{column})) }
	columns := c.visible.list
	if alone && c.isKeywordAll(order.Child) {
		return mapped(columns, byColumn)
	}
	ordinal, ok := order.Child.(*expr.Ordinal)
	if !ok {
		return []expr.Expr{c.lift(c.sortOrder(order))}
	}
	if ordinal.Position < 1 || ordinal.Position > len(columns) {
		c.pointAt(ordinal.At)
		fail("ORDER_BY_POS_OUT_OF_RANGE", "ORDER BY position %d is not in select list (valid range is [1, %d]).", ordinal.Position, len(columns))
	}
	return []expr.Expr{byColumn(columns[ordinal.Position-1])}
}

func checkPartitionCount(count int) {
	if count < 1 {
		fail("INVALID_PARTITION_COUNT", "Number of partitions (%d) must be positive.", count)
	}
}

func (b *binder) repartition(p logical.Repartition, input logical.Plan) logical.Plan {
	if p.Partitions != 0 {
		checkPartitionCount(p.Partitions)
	}
	c := b.clauseOver(input)
	p.By = mapped(p.By, func(key expr.Expr) expr.Expr {
		key = c.lift(c.resolve(key))
		b.refuseSpecial(key, "DISTRIBUTE BY")
		return key
	})
	return c.finish(p.By, func(input logical.Plan) logical.Plan {
		p.Child = input
		return &p
	})
}

func (b *binder) limit(p *logical.Limit) logical.Plan {
	if p.Count < logical.NoLimit || p.Offset < 0 {
		fail("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "A limit or an offset must be equal to or greater than 0.")
	}
	return logical.MapChildren(p, b.plan)
}

func (b *binder) unresolvedLimit(p *logical.UnresolvedLimit) logical.Plan {
	limit := &logical.Limit{Count: logical.NoLimit, Child: b.plan(p.Child)}
	if p.Count != nil {
		limit.Count = b.scopeOf(limit.Child).rowCount("limit", p.Count)
	}
	if p.Offset != nil {
		limit.Offset = b.scopeOf(limit.Child).rowCount("offset", p.Offset)
	}
	return limit
}

func (s *scope) rowCount(clause string, written expr.Expr) int64 {
	e := s.operand(written)
	refuse := func(subclass, why string) {
		fail("INVALID_LIMIT_LIKE_EXPRESSION."+subclass, "The %s expression %s must be %s.", clause, expr.Quote(e), why)
	}
	if !expr.Foldable(e) || hasSpecial(e) {
		refuse("IS_UNFOLDABLE", "a constant")
	}
	if e.Type() != types.Integer {
		refuse("DATA_TYPE", "an integer")
	}
	count, ok := s.evaluate(e).(int64)
	if !ok {
		refuse("IS_NULL", "other than NULL")
	}
	if count < 0 {
		refuse("IS_NEGATIVE", "equal to or greater than 0")
	}
	return count
}

// hint ignores a hint that it does not know, as Spark does.
func (b *binder) hint(p *logical.UnresolvedHint) logical.Plan {
	child := b.plan(p.Child)
	switch name := strings.ToUpper(p.Name); name {
	case "BROADCAST", "BROADCASTJOIN", "MAPJOIN":
		return b.joinHint(logical.BroadcastStrategy, p.Args, child)
	case "MERGE", "SHUFFLE_MERGE", "MERGEJOIN":
		return b.joinHint(logical.SortMergeStrategy, p.Args, child)
	case "SHUFFLE_HASH":
		return b.joinHint(logical.ShuffleHashStrategy, p.Args, child)
	case "SHUFFLE_REPLICATE_NL":
		return b.joinHint(logical.NestedLoopStrategy, p.Args, child)
	case "COALESCE", "REPARTITION", "REPARTITION_BY_RANGE", "REBALANCE":
		return b.repartition(partitionHint(name, p.Args), child)
	}
	return child
}

// hintName reads a column or a string as a name.
func hintName(arg expr.Expr) (string, bool) {
	if literal, ok := arg.(*expr.Literal); ok {
		name, ok := literal.Value.(string)
		return name, ok
	}
	return givenName(arg)
}

func (b *binder) joinHint(strategy logical.JoinStrategy, tables []expr.Expr, p logical.Plan) logical.Plan {
	hint := &logical.Hint{Strategy: strategy, Child: p}
	switch p := p.(type) {
	case *logical.SubqueryAlias:
		isNamed := func(arg expr.Expr) bool { name, _ := hintName(arg); return b.sameName(name, p.Name) }
		if len(tables) > 0 && !slices.ContainsFunc(tables, isNamed) {
			return p
		}
	default:
		if len(tables) > 0 {
			return logical.MapChildren(p, func(child logical.Plan) logical.Plan { return b.joinHint(strategy, tables, child) })
		}
	}
	return hint
}

func partitionHint(name string, args []expr.Expr) logical.Repartition {
	p := logical.Repartition{Shuffle: name != "COALESCE"}
	for i, arg := range args {
		if literal, ok := arg.(*expr.Literal); ok && i == 0 && literal.DataType.Kind().IsIntegral() && literal.Value != nil {
			p.Partitions = int(literal.Value.(int64))
			checkPartitionCount(p.Partitions)
			continue
		}
		column, ok := hintName(arg)
		if !ok || !p.Shuffle {
			fail("INVALID_HINT_PARAMETER", "Parameter %d of the %s hint is not what it takes.", i+1, name)
		}
		if is[*expr.Literal](arg) {
			arg = &expr.UnresolvedAttribute{Parts: []string{column}}
		}
		if name == "REPARTITION_BY_RANGE" {
			arg = expr.Ascending(arg)
		}
		p.By = append(p.By, arg)
	}
	if !p.Shuffle && p.Partitions == 0 || name == "REPARTITION_BY_RANGE" && p.By == nil {
		fail("INVALID_HINT_PARAMETER", "The %s hint lacks a parameter.", name)
	}
	return p
}
