package analyzer

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// aggregate resolves a select list with GROUP BY. having may be nil.
func (b *binder) aggregate(p *logical.Aggregate, having expr.Expr) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	for _, key := range p.GroupBy {
		// The select list can name the column that a time window adds.
		if call, ok := key.(*expr.FunctionCall); ok && slices.Contains([]string{"window", "session_window"}, strings.ToLower(call.Name)) {
			s.resolve(call)
		}
	}
	items := s.items(p.List)
	if len(p.GroupBy) == 1 && s.isKeywordAll(p.GroupBy[0]) {
		return s.aggregateItems(groupByAll(items), items, having)
	}
	return s.aggregateItems(s.groupBy(p.GroupBy, s.keyResolver(items)), items, having)
}

func (s *scope) isKeywordAll(e expr.Expr) bool {
	name, ok := e.(*expr.UnresolvedAttribute)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "all") && s.visible.named(name.Parts[0]) == nil
}

func groupByAll(items []expr.Expr) groupBy {
	by, aliases := groupBy{}, aliasIDs(items)
	for _, item := range items {
		if !hasSpecial(item) && !aliases.Touches(item) {
			by.keys = append(by.keys, unspelled(expr.Unalias(item)))
		}
	}
	if by.keys == nil && slices.ContainsFunc(items, readsUngrouped) {
		fail("UNRESOLVED_ALL_IN_GROUP_BY", "Cannot infer grouping columns for GROUP BY ALL from the select list. Please list them.")
	}
	return by
}

func readsUngrouped(e expr.Expr) bool {
	return is[*expr.Attribute](e) || !is[*expr.AggregateCall](e) && !is[*expr.Spelled](e) && slices.ContainsFunc(e.Children(), readsUngrouped)
}

// keyResolver resolves a grouping key that may name or number an item of the select list.
func (s *scope) keyResolver(items []expr.Expr) func(expr.Expr) expr.Expr {
	inner := *s
	inner.aliases = s.columnSet(nil)
	definitions := map[expr.ID]expr.Expr{}
	for _, item := range items {
		if alias, ok := item.(*expr.Alias); ok && inner.aliases.named(alias.Name) == nil {
			inner.aliases.add(expr.ToAttribute(alias))
		}
		if alias, ok := item.(*expr.Alias); ok {
			definitions[alias.ID] = alias.Child
		}
	}
	var inline func(e expr.Expr) expr.Expr
	inline = func(e expr.Expr) expr.Expr {
		if column, ok := e.(*expr.Attribute); ok && definitions[column.ID] != nil {
			s.countAgain(definitions[column.ID])
			return replace(definitions[column.ID], inline)
		}
		return nil
	}
	return func(key expr.Expr) expr.Expr {
		ordinal, ok := key.(*expr.Ordinal)
		if !ok {
			return replace(inner.operand(key), inline)
		}
		at := s.pointAt(ordinal.At)
		if ordinal.Position < 1 || ordinal.Position > len(items) {
			fail("GROUP_BY_POS_OUT_OF_RANGE", "GROUP BY position %d is not in select list (valid range is [1, %d]).", ordinal.Position, len(items))
		}
		item := expr.Unalias(items[ordinal.Position-1])
		if hasAggregate(item) {
			fail("GROUP_BY_POS_AGGREGATE", "GROUP BY %d refers to an expression %s that contains an aggregate function.", ordinal.Position, expr.Quote(item))
		}
		s.at = at
		return replace(item, inline)
	}
}

// groupBy resolves a GROUP BY list. Its grouping sets are the products of those of its items.
func (s *scope) groupBy(list []expr.Expr, resolve func(expr.Expr) expr.Expr) groupBy {
	if !slices.ContainsFunc(list, func(e expr.Expr) bool { return is[*expr.GroupingSets](e) }) {
		return groupBy{keys: mapped(list, func(key expr.Expr) expr.Expr { return unspelled(resolve(key)) })}
	}
	by := groupBy{sets: [][]int{nil}}
	positions := func(set []expr.Expr) []int {
		return mapped(set, func(written expr.Expr) int {
			key := unspelled(resolve(written))
			i := slices.IndexFunc(by.keys, func(other expr.Expr) bool { return sameMeaning(other, key) })
			if i < 0 {
				i, by.keys = len(by.keys), append(by.keys, key)
			}
			return i
		})
	}
	for _, e := range list {
		sets, ok := e.(*expr.GroupingSets)
		if !ok {
			sets = &expr.GroupingSets{Sets: [][]expr.Expr{{e}}}
		}
		positions(sets.Columns)
		factors := must(expr.ExpandSets(sets.Kind, mapped(sets.Sets, positions)))
		if len(by.sets)*len(factors) > expr.MaxGroupingSets {
			check(expr.TooManyGroupingSets())
		}
		products := [][]int{}
		for _, set := range by.sets {
			for _, factor := range factors {
				products = append(products, slices.Concat(set, factor))
			}
		}
		by.sets = products
	}
	return by
}

func (b *binder) groupedAggregate(p *logical.GroupedAggregate) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	if len(p.GroupBy) != 1 || !is[*expr.GroupingSets](p.GroupBy[0]) {
		keys := s.items(p.GroupBy)
		by := s.groupBy(keys, expr.Unalias)
		return s.aggregateItems(by, append(keys, s.items(p.Aggregates)...), nil)
	}
	var keys []expr.Expr
	by := s.groupBy(p.GroupBy, func(written expr.Expr) expr.Expr {
		key := s.item(parsed(written))
		if !slices.ContainsFunc(keys, func(other expr.Expr) bool { return sameMeaning(expr.Unalias(other), expr.Unalias(key)) }) {
			keys = append(keys, key)
		}
		return expr.Unalias(key)
	})
	return s.aggregateItems(by, append(keys, s.items(p.Aggregates)...), nil)
}

// aggregateItems groups the scope's input and computes resolved items. having is unresolved, or nil.
func (s *scope) aggregateItems(by groupBy, items []expr.Expr, having expr.Expr) logical.Plan {
	for _, key := range by.keys {
		if hasAggregate(key) {
			s.failAt(expr.Collect[*expr.AggregateCall](key)[0], "GROUP_BY_AGGREGATE", "Aggregate functions are not allowed in GROUP BY, but found %s.", expr.Quote(key))
		}
		s.refuseSpecial(key, "GROUP BY")
	}
	if s.timeWindow != nil {
		s.timeWindow.grouped = by
	}
	aggregate, g := s.group(by, s.inputFor(slices.Concat(by.keys, items)...))
	aliases := aliasIDs(items)
	stray := func(column *expr.Attribute) expr.Expr {
		if !aliases.Has(column.ID) {
			s.failUngrouped(column, by)
		}
		return column.WithNullable(column.CanBeNull || by.sets != nil)
	}
	// Items that an Aggregate cannot compute are computed above it, from its columns.
	var later []int
	above := slices.Clone(items)
	for i, item := range items {
		if needsProject(item, aliases) {
			later = append(later, i)
			continue
		}
		computed := g.rewrite(item, func(e expr.Expr) expr.Expr { return e }, stray)
		if column, ok := item.(*expr.Attribute); ok {
			computed = asWritten(computed.(*expr.Attribute), column)
		}
		aggregate.List, above[i] = append(aggregate.List, computed), expr.ToAttribute(computed)
	}
	for _, i := range later {
		above[i] = g.rewrite(items[i], func(e expr.Expr) expr.Expr {
			if aliases.Touches(e) {
				fail("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC", "An alias of the same select list cannot be used in %s.", expr.Quote(e))
			}
			return s.aggregateColumn(aggregate, e)
		}, stray)
	}
	switch {
	case later == nil && having == nil:
		return aggregate
	case later == nil:
		return s.having(having, aggregate)
	case having == nil:
		return s.project(above, aggregate)
	case !slices.ContainsFunc(above, hasSpecial):
		return s.having(having, s.project(above, aggregate))
	}
	return s.havingBeforeWindows(having, above, aggregate)
}

// havingBeforeWindows filters the groups before windows and generators see them, but after the items that need neither.
func (b *binder) havingBeforeWindows(having expr.Expr, items []expr.Expr, aggregate logical.Plan) logical.Plan {
	var early []expr.Expr
	pending := aliasIDs(items)
	for i, item := range items {
		if is[*expr.Alias](item) && !hasSpecial(item) && !pending.Touches(item) {
			early, items[i] = append(early, item), expr.ToAttribute(item)
		}
	}
	return b.project(items, b.having(having, appendColumns(aggregate, early...)))
}

// asWritten gives a grouping column with the name and qualifier of the reference to it.
func asWritten(column, written *expr.Attribute) expr.Expr {
	renamed := *column
	renamed.Name, renamed.Qualifier = written.Name, written.Qualifier
	return &renamed
}

func needsProject(item expr.Expr, aliases expr.IDSet) bool {
	return expr.Any(item, func(node expr.Expr) bool {
		switch node := node.(type) {
		case *expr.WindowCall, *generator, *expr.Subquery:
			return true
		case *expr.Attribute:
			return aliases.Has(node.ID)
		}
		return false
	})
}

func (b *binder) failUngrouped(column *expr.Attribute, by groupBy) {
	if len(by.keys) == 0 {
		b.failAt(column, "MISSING_GROUP_BY", "The query does not include a GROUP BY clause, but selects %s beside an aggregate. "+
			"Add GROUP BY, or turn the aggregate into a window function with OVER.", expr.Quote(column))
	}
	b.failAt(column, "MISSING_AGGREGATION", "The non-aggregating expression %s is based on columns which are not participating in the GROUP BY clause. "+
		"Add it to GROUP BY, aggregate it, or use any_value(%s).", expr.Quote(column), column.Name)
}

// aggregateColumn gives the column of an Aggregate under construction that has the value of e, which it adds if need be.
func (b *binder) aggregateColumn(aggregate *logical.Aggregate, e expr.Expr) expr.Expr {
	isColumn := is[*expr.Attribute](e)
	for _, item := range aggregate.List {
		if isColumn == is[*expr.Attribute](item) && sameMeaning(expr.Unalias(item), e) {
			return expr.ToAttribute(item)
		}
	}
	if !isColumn {
		e = expr.NewAlias(e, b.printer.Text(e))
	}
	aggregate.List = append(aggregate.List, e)
	return expr.ToAttribute(e)
}
