package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// decorrelate returns a plan that reads no column of outer, and links: the rows that p gave for an
// outer row are those that meet the links with it. The plan has p's columns, and may have more.
func (o *optimizer) decorrelate(p, outer logical.Plan) (plan logical.Plan, links []expr.Expr) {
	columns := columnsOf(outer)
	if plan, links, ok := (lifter{outer: columns}).lift(p); ok {
		return plan, readOuterAll(links, columns)
	}
	p, lookups := pullOutMapLookups(p, columns)
	outer = extended(outer, lookups...)
	columns = columnsOf(outer)
	read := outerColumns(p, columns).Keep(outer.Output())
	d := domain{optimizer: o, outer: domainSource(outer, read), columns: distinctColumns(read), set: columns}
	plan, keys := d.push(p)
	return plan, aliasesOf(lookups).applyAll(sameValues(d.columns, keys))
}

// pullOutMapLookups makes outer columns of what p reads from the outer maps, since rows cannot be grouped by a map.
func pullOutMapLookups(p logical.Plan, outer expr.IDSet) (_ logical.Plan, lookups []expr.Expr) {
	hasMap := func(e expr.Expr) bool { return types.Contains(e.Type(), types.Map) }
	lookup := func(e expr.Expr) expr.Expr {
		switch e.(type) {
		case *expr.GetItem, *expr.GetField, *expr.Call:
			if slices.ContainsFunc(e.Children(), hasMap) && !hasMap(e) && readsOuter(e, outer) && isSafe(e) && isScalarOverOuter(e) {
				alias := expr.NewAlias(readOuter(e, outer), "_lookup")
				lookups = append(lookups, alias)
				return &expr.OuterReference{Attribute: expr.ToAttribute(alias)}
			}
		}
		return nil
	}
	p = logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		return logical.MapExpressions(p, func(e expr.Expr) expr.Expr { return expr.Replace(e, lookup) })
	})
	return p, lookups
}

// isScalarOverOuter reports whether e gives one value from nothing but the outer row.
func isScalarOverOuter(e expr.Expr) bool {
	return !expr.Any(e, func(node expr.Expr) bool {
		switch node := node.(type) {
		case *expr.Attribute, *expr.LambdaVariable, *expr.AggregateCall:
			return true
		case *expr.Call:
			return node.Function.Class() != expr.ScalarFunction
		}
		return false
	})
}

func distinctColumns(columns []*expr.Attribute) []*expr.Attribute {
	seen := expr.IDSet{}
	return slices.DeleteFunc(columns, func(column *expr.Attribute) bool {
		defer seen.AddReferences(column)
		return seen.Has(column.ID)
	})
}

// anyOuterReference reports whether test holds for an OuterReference in p.
func anyOuterReference(p logical.Plan, test func(*expr.OuterReference) bool) bool {
	return slices.ContainsFunc(expr.Collect[*expr.OuterReference](p.Expressions()...), test) ||
		slices.ContainsFunc(p.Children(), func(child logical.Plan) bool { return anyOuterReference(child, test) })
}

// isCorrelated is for a plan whose own subqueries and lateral joins have been rewritten.
func isCorrelated(p logical.Plan) bool {
	return anyOuterReference(p, func(*expr.OuterReference) bool { return true })
}

// outerColumns returns those of the columns outer that p reads.
func outerColumns(p logical.Plan, outer expr.IDSet) expr.IDSet {
	read := expr.IDSet{}
	anyOuterReference(p, func(reference *expr.OuterReference) bool {
		if outer.Has(reference.Attribute.ID) {
			read.AddReferences(reference.Attribute)
		}
		return false
	})
	return read
}

func readsOuter(e expr.Expr, outer expr.IDSet) bool {
	return expr.Any(e, func(node expr.Expr) bool {
		reference, ok := node.(*expr.OuterReference)
		return ok && outer.Has(reference.Attribute.ID)
	})
}

// readOuter makes e's references to the columns outer plain ones.
func readOuter(e expr.Expr, outer expr.IDSet) expr.Expr {
	return expr.Replace(e, func(node expr.Expr) expr.Expr {
		if reference, ok := node.(*expr.OuterReference); ok && outer.Has(reference.Attribute.ID) {
			return reference.Attribute
		}
		return nil
	})
}

func readOuterAll(es []expr.Expr, outer expr.IDSet) []expr.Expr {
	es, _ = expr.MapSlice(es, func(e expr.Expr) expr.Expr { return readOuter(e, outer) })
	return es
}

// lifter moves correlated tests up out of a subquery, where nothing but tests are correlated.
type lifter struct{ outer expr.IDSet }

func (l lifter) correlated(e expr.Expr) bool { return readsOuter(e, l.outer) }

func (l lifter) lift(p logical.Plan) (plan logical.Plan, links []expr.Expr, ok bool) {
	if len(outerColumns(p, l.outer)) == 0 {
		return p, nil, true
	}
	switch p := p.(type) {
	case *logical.Filter:
		child, links, ok := l.lift(p.Child)
		if !ok {
			return nil, nil, false
		}
		kept, links := l.split(expr.Conjuncts(p.Condition), links)
		return filtered(child, kept), links, true
	case *logical.Join:
		return l.join(p)
	case *logical.Aggregate:
		if len(p.GroupBy) > 0 {
			return l.aggregate(p)
		}
	case *logical.Project, *logical.Sort, *logical.Hint, *logical.Generate:
		child, links, ok := l.lift(p.Children()[0])
		if !ok || !l.canPass(p) {
			break
		}
		if project, ok := p.(*logical.Project); ok {
			return &logical.Project{List: withColumnsFor(project.List, links), Child: child}, links, true
		}
		return withChild(p, child), links, true
	}
	return nil, nil, false
}

// canPass reports whether p may run before the links. What can fail must not meet the rows that they kept from it.
func (l lifter) canPass(p logical.Plan) bool {
	return all(p.Expressions(), func(e expr.Expr) bool { return isSafe(e) && !l.correlated(e) })
}

// split adds to links the correlated conjuncts, and those that can fail and come after one.
func (l lifter) split(conjuncts, links []expr.Expr) (kept, moreLinks []expr.Expr) {
	for _, conjunct := range conjuncts {
		if l.correlated(conjunct) || len(links) > 0 && expr.MayFail(conjunct) {
			links = append(links, conjunct)
		} else {
			kept = append(kept, conjunct)
		}
	}
	return kept, links
}

// withColumnsFor adds to list the columns that links read and it lacks.
func withColumnsFor(list, links []expr.Expr) []expr.Expr {
	list = slices.Clone(list)
	for _, column := range expr.Collect[*expr.Attribute](links...) {
		if expr.Index(list, column) < 0 {
			list = append(list, column)
		}
	}
	return list
}

func (l lifter) join(p *logical.Join) (logical.Plan, []expr.Expr, bool) {
	left, leftLinks, leftOK := l.lift(p.Left)
	right, rightLinks, rightOK := l.lift(p.Right)
	if !leftOK || !rightOK {
		return nil, nil, false
	}
	kept, links := l.split(expr.Conjuncts(p.Condition), slices.Concat(leftLinks, rightLinks))
	keepsLeftRows := p.Type != logical.RightOuter && p.Type != logical.FullOuter
	return rejoined(p, left, right, kept), links, isInner(p) || keepsLeftRows && len(links) == len(leftLinks)
}

// aggregate groups by the inner side of each correlated equality as well.
func (l lifter) aggregate(p *logical.Aggregate) (logical.Plan, []expr.Expr, bool) {
	child, below, ok := l.lift(p.Child)
	if !ok || !l.canPass(p) {
		return nil, nil, false
	}
	var links, computed []expr.Expr
	for _, link := range below {
		if !expr.ReadsColumns(link) && !expr.Volatile(link) {
			links = append(links, link)
			continue
		}
		inner, outer, op, ok := l.equality(link)
		if !ok {
			return nil, nil, false
		}
		if !isColumn(inner) {
			alias := expr.NewAlias(inner, expr.SQL(inner))
			inner, computed = expr.ToAttribute(alias), append(computed, alias)
		}
		links = append(links, compare(op, inner, outer))
	}
	return &logical.Aggregate{
		GroupBy: withColumnsFor(p.GroupBy, links), List: withColumnsFor(p.List, links), Child: extended(child, computed...),
	}, links, true
}

// equality reads link as comparing an expression of the subquery with one of the outer row.
func (l lifter) equality(link expr.Expr) (inner, outer expr.Expr, op expr.ComparisonOp, ok bool) {
	test, ok := link.(*expr.Comparison)
	if !ok || test.Op != expr.Eq && test.Op != expr.EqNullSafe || expr.Volatile(test) {
		return nil, nil, 0, false
	}
	if inner, outer = test.Left, test.Right; l.correlated(inner) {
		inner, outer = outer, inner
	}
	return inner, outer, test.Op, !l.correlated(inner) && !expr.ReadsColumns(outer)
}
