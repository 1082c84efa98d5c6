package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (b *binder) withColumns(p *logical.WithColumns) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	if p.Existing != nil {
		s.resolve(p.Existing)
	}
	b.refuseDuplicates(mapped(p.Columns, func(column *expr.Alias) string { return column.Name }))
	items := expr.Exprs(s.visible.list)
	for i, item := range s.items(expr.Exprs(p.Columns)) {
		replaced := s.visible.named(p.Columns[i].Name)
		if replaced == nil {
			items = append(items, item)
		}
		for n, column := range replaced {
			if alias, ok := item.(*expr.Alias); ok && n > 0 {
				item = expr.NewAlias(alias.Child, alias.Name)
			}
			items[slices.Index(items, expr.Expr(column))] = item
		}
	}
	return s.selectItems(items)
}

func (b *binder) drop(p *logical.Drop) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	dropped := expr.IDSet{}
	for _, name := range p.Names {
		dropped.AddReferences(expr.Exprs(s.visible.named(name))...)
	}
	for _, column := range p.Columns {
		if name, ok := parsed(column).(*expr.UnresolvedAttribute); ok {
			if found, ok := s.findColumn(name); ok && len(found.fields) == 0 {
				dropped.AddReferences(found.column)
			}
		}
	}
	return keepColumns(without(s.visible.list, dropped), s.inputs[0])
}

func (b *binder) rename(p *logical.Rename) logical.Plan {
	child := b.plan(p.Child)
	columns := child.Output()
	list := expr.Exprs(columns)
	for i, column := range columns {
		name := column.Name
		for j, from := range p.From {
			if b.sameName(name, from) {
				name = p.To[j]
				list[i] = expr.NewAlias(column, name)
			}
		}
	}
	if expr.AreColumns(list, columns) {
		return child
	}
	return &logical.Project{List: list, Child: child}
}

func (b *binder) toDF(p *logical.ToDF) logical.Plan {
	plan := b.plan(p.Child)
	if !p.DefinesView {
		return renameAll(p.Names, plan)
	}
	if count := len(plan.Output()); p.Names != nil && count != len(p.Names) {
		fail("CREATE_VIEW_COLUMN_ARITY_MISMATCH", "The view names %d columns, but its query gives %d.", len(p.Names), count)
	}
	plan = renameAll(p.Names, plan)
	b.refuseDuplicates(columnNames(plan.Output()))
	return plan
}

// renameAll leaves p as it is if names is nil.
func renameAll(names []string, p logical.Plan) logical.Plan {
	if names == nil {
		return p
	}
	columns := p.Output()
	if len(names) != len(columns) {
		fail("ASSIGNMENT_ARITY_MISMATCH", "The number of names (%d) does not match the number of columns (%d): [%s].",
			len(names), len(columns), quoteNames(columnNames(columns)))
	}
	list := make([]expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = expr.NewAlias(column, names[i])
	}
	return &logical.Project{List: list, Child: p}
}

func (b *binder) toSchema(p *logical.ToSchema) logical.Plan {
	s := b.scopeOf(b.plan(p.Child))
	return &logical.Project{List: arranger{scope: s, allowMissing: true, converts: true}.columns(p.Schema), Child: s.inputs[0]}
}

func (b *binder) distinct(names []string, child logical.Plan) logical.Plan {
	columns := b.columnSet(child.Output())
	keys := columns.list
	if names != nil {
		keys = nil
		for _, name := range names {
			matches := columns.named(name)
			if matches == nil {
				fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "Cannot resolve column name %s among (%s).", types.QuoteName(name), quoteNames(columnNames(columns.list)))
			}
			keys = append(keys, matches...)
		}
	}
	refuseMaps(keys)
	return &logical.Deduplicate{Keys: expr.Exprs(keys), Child: child}
}
