package analyzer

import (
	"regexp"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/types"
)

// parsed gives the expression that SQL text stands for, and any other as it is.
func parsed(e expr.Expr) expr.Expr {
	if text, ok := e.(*expr.SQLText); ok {
		return must(parser.Expression(text.Text))
	}
	return e
}

// givenName gives the name that an unresolved expression has by itself: an alias, a column's or a field's.
func givenName(e expr.Expr) (string, bool) {
	switch e := e.(type) {
	case *expr.Located:
		return givenName(e.Child)
	case *expr.Alias:
		return e.Name, true
	case *expr.UnresolvedAttribute:
		return e.Parts[len(e.Parts)-1], bareCall(e.Parts) == nil
	case *expr.Extract:
		if key, ok := e.Key.(*expr.Literal); ok && key.DataType == types.String && key.Value != nil {
			return key.Value.(string), true
		}
	}
	return "", false
}

// items resolves a select list to Aliases, Attributes and generators. An item can read the aliases before it.
func (s *scope) items(list []expr.Expr) []expr.Expr {
	inner := *s
	inner.aliases = s.columnSet(nil)
	items := make([]expr.Expr, 0, len(list))
	for _, e := range list {
		e = parsed(e)
		if star, ok := e.(*expr.Star); ok {
			items = append(items, s.expand(star)...)
			continue
		}
		item := inner.item(e)
		if alias, ok := item.(*expr.Alias); ok && is[*expr.Alias](e) {
			inner.aliases.add(expr.ToAttribute(alias))
		}
		items = append(items, item)
	}
	return items
}

func (s *scope) item(e expr.Expr) expr.Expr {
	var names []string
	switch named := e.(type) {
	case *expr.Alias:
		for names = []string{named.Name}; is[*expr.Alias](e); {
			e = parsed(expr.Unalias(e))
		}
	case *expr.MultiAlias:
		e, names = named.Child, named.Names
	}
	resolved := s.operand(e)
	if g, ok := resolved.(*generator); ok {
		if names != nil {
			g.rename(names)
		}
		return g
	}
	switch {
	case len(names) > 1:
		fail("MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator can have several names, and %s is not one.", expr.Quote(resolved))
	case names != nil:
		return expr.NewAlias(resolved, names[0])
	case is[*expr.Attribute](resolved):
		return resolved
	}
	return expr.NewAlias(resolved, s.columnName(e, resolved))
}

// columnName names an item without an alias.
func (b *binder) columnName(written, resolved expr.Expr) string {
	if name, ok := givenName(written); ok && is[*expr.UnresolvedAttribute](written) {
		return name
	}
	if conversion, ok := resolved.(*expr.Cast); ok {
		switch operand := conversion.Child.(type) {
		case *expr.Attribute:
			return operand.Name
		case *expr.OuterReference:
			return operand.Attribute.Name
		}
	}
	if conversion, ok := written.(*expr.Cast); ok {
		if alias, ok := conversion.Child.(*expr.Alias); ok {
			return alias.Name
		}
	}
	return b.printer.Text(resolved)
}

// expand writes out a star as Attributes and Aliases.
func (s *scope) expand(star *expr.Star) []expr.Expr {
	at := s.pointAt(star.At)
	items := s.starColumns(star)
	if star.Pattern != "" {
		items = s.matching(items, star.Pattern)
	}
	for _, name := range star.Except {
		items = s.except(items, name)
	}
	s.at = at
	return items
}

func (s *scope) starColumns(star *expr.Star) []expr.Expr {
	switch {
	case star.Frame != 0:
		return s.frameColumns(star.Frame)
	case star.Target == nil:
		return expr.Exprs(s.visible.list)
	}
	inTarget := func(columns []*expr.Attribute) []*expr.Attribute {
		return slices.DeleteFunc(slices.Clone(columns), func(column *expr.Attribute) bool {
			return !s.qualifies(star.Target, column)
		})
	}
	keys := inTarget(mergedKeys(s.inputs...))
	if columns := slices.Concat(keys, inTarget(s.visible.list)); len(columns) > 0 {
		s.readsHidden = s.readsHidden || len(keys) > 0
		return expr.Exprs(columns)
	}
	if found, ok := s.findColumn(&expr.UnresolvedAttribute{Parts: star.Target}); ok {
		target := s.fields(found.column, found.fields)
		if target.Type().Kind() != types.Struct {
			fail("CANNOT_RESOLVE_STAR_EXPAND", "Can only star expand struct data types, and %s is %q.",
				types.QuoteName(star.Target...), types.SQLName(target.Type()))
		}
		return expr.Exprs(fieldsOf(target))
	}
	if s.outer != nil {
		if columns := inTarget(s.outer.scope.visible.list); len(columns) > 0 {
			return mapped(columns, func(column *expr.Attribute) expr.Expr { return expr.NewAlias(s.outer.reference(column), column.Name) })
		}
	}
	fail("CANNOT_RESOLVE_STAR_EXPAND", "Cannot resolve %s.* given input columns %s.",
		types.QuoteName(star.Target...), quoteNames(columnNames(s.visible.list)))
	return nil
}

func (s *scope) frameColumns(id int64) []expr.Expr {
	var found []expr.Expr
	for _, match := range s.framesWithID(id) {
		reached := mapped(match.columns.list, func(column *expr.Attribute) *expr.Attribute { return s.reach(column.ID) })
		if slices.Contains(reached, nil) {
			continue
		}
		if found != nil {
			fail("AMBIGUOUS_COLUMN_REFERENCE", `The columns of df.Col("*") are ambiguous, because df is on both sides of a join. Name the sides with Alias.`)
		}
		found = expr.Exprs(reached)
	}
	if found == nil {
		fail("CANNOT_RESOLVE_DATAFRAME_COLUMN", `Cannot resolve df.Col("*"): this DataFrame does not have all the columns of df.`)
	}
	return found
}

func (s *scope) matching(items []expr.Expr, pattern string) []expr.Expr {
	if pattern = "^(?:" + pattern + ")$"; !s.env.Settings.CaseSensitive {
		pattern = "(?i)" + pattern
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		fail("INVALID_PARAMETER_VALUE.PATTERN", "The pattern of column names is invalid: %w.", err)
	}
	return slices.DeleteFunc(items, func(item expr.Expr) bool { return !compiled.MatchString(expr.ToAttribute(item).Name) })
}

// except leaves out a column, or a field inside one.
func (s *scope) except(items []expr.Expr, name []string) []expr.Expr {
	columns := expr.ToAttributes(items)
	found, ok := s.columnSet(columns).find(name)
	if !ok {
		if _, dropped := s.visible.find(name); dropped {
			fail("EXCEPT_OVERLAPPING_COLUMNS", "Columns in an EXCEPT list must be distinct and among those of the star, and `%s` is not.", strings.Join(name, "."))
		}
		check(unresolvedColumn(name, columns))
	}
	if len(found.fields) == 0 {
		return slices.DeleteFunc(items, func(item expr.Expr) bool { return expr.ColumnID(item) == found.column.ID })
	}
	i := expr.IndexOf(columns, found.column.ID)
	items[i] = expr.NewAlias(s.exceptField(expr.Unalias(items[i]), found.fields), columns[i].Name)
	return items
}

// selectItems computes resolved items over the scope's input.
func (s *scope) selectItems(items []expr.Expr) logical.Plan {
	if slices.ContainsFunc(items, hasAggregate) {
		return s.aggregateItems(groupBy{}, items, nil)
	}
	return s.project(items, s.inputFor(items...))
}

// project computes items that have no aggregates. What they need computed first goes into nodes below the Project.
func (b *binder) project(items []expr.Expr, child logical.Plan) logical.Plan {
	items, child = b.extractLateralAliases(items, child)
	items, child = b.extractGenerators(items, child)
	items, child = b.extractWindows(items, child)
	for _, item := range items {
		b.refuseSpecial(item, "a select list")
	}
	return &logical.Project{List: items, Child: child}
}

// aliasIDs gives the columns that items define.
func aliasIDs(items []expr.Expr) expr.IDSet {
	ids := expr.IDSet{}
	for _, item := range items {
		if alias, ok := item.(*expr.Alias); ok {
			ids[alias.ID] = struct{}{}
		}
	}
	return ids
}

// extractLateralAliases computes first the items that others read.
func (b *binder) extractLateralAliases(items []expr.Expr, child logical.Plan) ([]expr.Expr, logical.Plan) {
	for {
		pending, read := aliasIDs(items), expr.IDSet{}
		for _, item := range items {
			if !is[*expr.Attribute](item) {
				read.AddReferences(item)
			}
		}
		var ready []expr.Expr
		for i, item := range items {
			if alias, ok := item.(*expr.Alias); ok && read.Has(alias.ID) && !pending.Touches(alias) {
				if ready == nil {
					items = slices.Clone(items)
				}
				ready, items[i] = append(ready, alias), expr.ToAttribute(alias)
			}
		}
		if ready == nil {
			return items, child
		}
		child = b.project(slices.Concat(expr.Exprs(child.Output()), ready), child)
	}
}

// isSpecial reports whether a node needs a plan node of its own to compute it.
func isSpecial(e expr.Expr) bool {
	switch e.(type) {
	case *expr.AggregateCall, *expr.WindowCall, *generator, *groupingCall:
		return true
	}
	return false
}

func hasSpecial(e expr.Expr) bool { return expr.Any(e, isSpecial) }

// hasAggregate reports whether e needs groups. The function of a window does not.
func hasAggregate(e expr.Expr) bool {
	children := e.Children()
	switch e := e.(type) {
	case *expr.AggregateCall:
		return true
	case *expr.WindowCall:
		children = slices.Concat(e.Function.Children(), children[1:])
	}
	return slices.ContainsFunc(children, hasAggregate)
}

// refuseSpecial fails if e has a node that cannot be computed in that place.
func (b *binder) refuseSpecial(e expr.Expr, place string) {
	expr.Any(e, func(node expr.Expr) bool {
		switch node.(type) {
		case *generator:
			if place == "a select list" {
				b.failAt(node, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "The generator %s cannot be nested in an expression.", expr.Quote(node))
			}
			b.failAt(node, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "The generator %s cannot be used in %s.", expr.Quote(node), place)
		case *groupingCall:
			b.failAt(node, "UNSUPPORTED_GROUPING_EXPRESSION", "grouping()/grouping_id() can only be used with GroupingSets/Cube/Rollup.")
		case *expr.AggregateCall, *expr.WindowCall:
			condition := "UNSUPPORTED_EXPR_FOR_OPERATOR"
			if place == "WHERE" && is[*expr.AggregateCall](node) {
				condition = "INVALID_WHERE_CONDITION"
			}
			b.failAt(node, condition, "%s cannot be used in %s. Compute it in a select list first.", expr.Quote(node), place)
		}
		return false
	})
}
