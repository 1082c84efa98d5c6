package optimizer

import (
	"maps"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// domain decorrelates any subquery, by running it for all the different values
// of the outer columns at once. Each of its rows carries, as keys, the values that it is for.
type domain struct {
	*optimizer
	outer logical.Plan
	// columns are those of outer that the subquery reads, and set holds their IDs.
	columns []*expr.Attribute
	set     expr.IDSet
}

// maxDomainNodes bounds the part of the outer plan that is copied. Otherwise each subquery would copy all those before it.
const maxDomainNodes = 100

// domainSource returns a part of p that has every value of the columns that p has: one with just the same values, or else a small one.
func domainSource(p logical.Plan, columns []*expr.Attribute) logical.Plan {
	var parts []logical.Plan
	keepsRows := false
	switch p := p.(type) {
	case *logical.Project, *logical.Sort, *logical.Window:
		parts, keepsRows = p.Children(), true
	case *logical.Filter:
		parts = p.Children()
	case *logical.Join:
		if keepsRows = p.Type == logical.LeftOuter || p.Type == logical.Existence; isInner(p) {
			parts = p.Children()
		} else if p.Type != logical.RightOuter && p.Type != logical.FullOuter {
			parts = []logical.Plan{p.Left}
		}
	}
	for _, part := range parts {
		if all(expr.Exprs(columns), columnsOf(part).Covers) && (keepsRows || countNodes(p) > maxDomainNodes || varies(p, expr.SetOf(columns))) {
			return domainSource(part, columns)
		}
	}
	return p
}

// varies reports whether two runs of p can give different values for the columns, as rand() does.
func varies(p logical.Plan, columns expr.IDSet) bool {
	deciding := p.Expressions()
	if project, ok := p.(*logical.Project); ok {
		deciding = slices.DeleteFunc(slices.Clone(project.List), func(item expr.Expr) bool { return !columns.Has(expr.ColumnID(item)) })
	}
	if slices.ContainsFunc(deciding, expr.Volatile) {
		return true
	}
	read := expr.References(deciding...)
	maps.Copy(read, columns)
	return slices.ContainsFunc(p.Children(), func(child logical.Plan) bool {
		switch p.(type) {
		case *logical.Project, *logical.Filter, *logical.Join:
			return varies(child, read)
		}
		return varies(child, columnsOf(child))
	})
}

func countNodes(p logical.Plan) int {
	count := 1
	for _, child := range p.Children() {
		count += countNodes(child)
	}
	return count
}

// values gives each different value of the columns, under new IDs.
func (d domain) values() (logical.Plan, []*expr.Attribute) {
	if i := slices.IndexFunc(d.columns, func(a *expr.Attribute) bool { return types.Contains(a.DataType, types.Map) }); i >= 0 {
		d.fail(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE",
			"This subquery cannot read the outer column %s, which holds a map.", types.QuoteName(d.columns[i].Name)))
	}
	if varies(d.outer, expr.SetOf(d.columns)) {
		d.fail(sqlerr.Unsupported("this correlated subquery over outer columns that depend on a function such as rand(). Cache the outer query first"))
	}
	keys := expr.Exprs(d.columns)
	plan := renewed(&logical.Aggregate{GroupBy: keys, List: keys, Child: d.outer})
	return plan, plan.Output()
}

// bind makes p's own expressions read keys for the outer columns.
func (d domain) bind(p logical.Plan, keys []*expr.Attribute) logical.Plan {
	names := renaming(d.columns, keys)
	return logical.MapExpressions(p, func(e expr.Expr) expr.Expr { return names.apply(readOuter(e, d.set)) })
}

func (d domain) correlated(p logical.Plan) bool { return len(outerColumns(p, d.set)) > 0 }

func (d domain) push(p logical.Plan) (logical.Plan, []*expr.Attribute) {
	if !d.correlated(p) {
		values, keys := d.values()
		return &logical.Join{Type: logical.Inner, Left: p, Right: values}, keys
	}
	switch p := p.(type) {
	case *logical.Join:
		return d.join(p)
	case *logical.Union:
		return d.union(p)
	case *logical.Limit:
		return d.limit(p)
	case *logical.Sort, *logical.Repartition:
		return d.push(p.Children()[0])
	case *logical.Filter, *logical.Generate, *logical.Hint, *logical.Project, *logical.Aggregate, *logical.Window, *logical.Expand:
		child, keys := d.push(p.Children()[0])
		return d.carry(p, child, keys)
	}
	d.fail(sqlerr.New("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
		"A subquery cannot read an outer column below a sample or in a recursive query."))
	return p, d.columns
}

// carry puts the operator p over child, and has it keep the rows of different keys apart.
func (d domain) carry(p, child logical.Plan, keys []*expr.Attribute) (logical.Plan, []*expr.Attribute) {
	if aggregate, ok := p.(*logical.Aggregate); ok && len(aggregate.GroupBy) == 0 {
		return d.total(aggregate, child, keys)
	}
	carried := expr.Exprs(keys)
	switch p := withChild(d.bind(p, keys), child).(type) {
	case *logical.Project:
		return &logical.Project{List: slices.Concat(p.List, carried), Child: child}, keys
	case *logical.Aggregate:
		return &logical.Aggregate{GroupBy: slices.Concat(p.GroupBy, carried), List: slices.Concat(p.List, carried), Child: child}, keys
	case *logical.Window:
		return transformExpressions(p, func(e expr.Expr) expr.Expr {
			if call, ok := e.(*expr.WindowCall); ok {
				apart := *call
				apart.PartitionBy = slices.Concat(carried, call.PartitionBy)
				return &apart
			}
			return e
		}), keys
	case *logical.Expand:
		keys = expr.AttributesOf(expr.SchemaOf(keys))
		expand := &logical.Expand{Attributes: slices.Concat(p.Attributes, keys), Child: child}
		for _, projection := range p.Projections {
			expand.Projections = append(expand.Projections, slices.Concat(projection, carried))
		}
		return expand, keys
	default:
		return p, keys
	}
}

// total is an aggregate without keys, which gives a row even for the outer values that have no rows in child.
func (d domain) total(p *logical.Aggregate, child logical.Plan, childKeys []*expr.Attribute) (logical.Plan, []*expr.Attribute) {
	values, keys := d.values()
	marker := expr.NewAlias(boolean(true), "_matched")
	join := &logical.Join{
		Type: logical.LeftOuter, Left: values, Right: extended(child, marker),
		Condition: expr.Conjunction(sameValues(keys, childKeys)),
	}
	nullable := renaming(join.Output(), join.Output())
	matched := isNotNull(nullable.apply(expr.ToAttribute(marker)))
	list := transformExpressions(d.bind(p, keys), func(e expr.Expr) expr.Expr {
		call, ok := e.(*expr.AggregateCall)
		if !ok {
			return e
		}
		guarded := *nullable.apply(call).(*expr.AggregateCall)
		guarded.Filter = expr.Conjunction(append([]expr.Expr{matched}, expr.Conjuncts(guarded.Filter)...))
		return &guarded
	}).(*logical.Aggregate).List
	return &logical.Aggregate{GroupBy: expr.Exprs(keys), List: slices.Concat(list, expr.Exprs(keys)), Child: join}, keys
}

// limit numbers the rows of each key, in the order of the Sort below if there is one.
func (d domain) limit(p *logical.Limit) (logical.Plan, []*expr.Attribute) {
	if project, ok := p.Child.(*logical.Project); ok {
		return d.push(withChild(project, withChild(p, project.Child)))
	}
	child, keys := d.push(p.Child)
	var order []*expr.SortOrder
	if sort, ok := p.Child.(*logical.Sort); ok {
		order = d.bind(sort, keys).(*logical.Sort).Order
	}
	child, number := d.numberRows(child, expr.Exprs(keys), order)
	position := &expr.Cast{Child: number, To: types.Long}
	tests := []expr.Expr{compare(expr.Gt, position, expr.NewLiteral(p.Offset, types.Long))}
	if end := p.Offset + p.Count; p.Count != logical.NoLimit && end >= 0 {
		tests = append(tests, compare(expr.Le, position, expr.NewLiteral(end, types.Long)))
	}
	return filtered(child, tests), keys
}

func (d domain) union(p *logical.Union) (logical.Plan, []*expr.Attribute) {
	union := &logical.Union{}
	for _, input := range p.Inputs {
		pushed, keys := d.push(input)
		union.Inputs = append(union.Inputs, projected(pushed, slices.Concat(input.Output(), keys)))
	}
	return union, union.Output()[len(p.Output()):]
}

func (d domain) join(p *logical.Join) (logical.Plan, []*expr.Attribute) {
	keepsRight := p.Type == logical.RightOuter || p.Type == logical.FullOuter
	inRight := keepsRight || d.correlated(p.Right)
	inLeft := !inRight || d.correlated(p.Left) || !isInner(p) && p.Type != logical.RightOuter
	left, right := p.Left, p.Right
	var leftKeys, rightKeys []*expr.Attribute
	if inLeft {
		left, leftKeys = d.push(left)
	}
	if inRight {
		right, rightKeys = d.push(right)
	}
	keys := leftKeys
	if !inLeft || p.Type == logical.RightOuter {
		keys = rightKeys
	}
	var conjuncts []expr.Expr
	if inLeft && inRight {
		conjuncts = sameValues(leftKeys, rightKeys)
	}
	join := rejoined(p, left, right, append(conjuncts, expr.Conjuncts(d.bind(p, keys).(*logical.Join).Condition)...))
	if p.Type != logical.FullOuter {
		return join, keys
	}
	either := make([]expr.Expr, len(keys))
	for i, key := range keys {
		either[i] = expr.NewAlias(&expr.Coalesce{Args: []expr.Expr{key.WithNullable(true), rightKeys[i].WithNullable(true)}}, key.Name)
	}
	return extended(join, either...), expr.ToAttributes(either)
}
