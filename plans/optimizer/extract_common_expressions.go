package optimizer

import (
	"hash/maphash"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// extractCommonExpressions computes once, in a Project below, each costly expression that a Project or an
// aggregate repeats. One that only branches use stays in them, since they may be what keeps it from failing.
func extractCommonExpressions(o *optimizer, p logical.Plan) logical.Plan {
	var roots []expr.Expr
	switch p := p.(type) {
	case *logical.Project:
		if shared := shareWithFilter(p); shared != nil {
			return extractCommonExpressions(o, shared)
		}
		roots = p.List
	case *logical.Aggregate:
		roots = expr.Exprs(expr.Collect[*expr.AggregateCall](p.List...))
	}
	common := newCommonExpressions()
	for _, root := range roots {
		common.count(root, true)
	}
	if len(common.byNode) == 0 {
		return p
	}
	_, isProject := p.(*logical.Project)
	rewritten := transformExpressions(p, func(e expr.Expr) expr.Expr {
		switch e.(type) {
		case *expr.AggregateCall:
			return expr.Replace(e, common.replacement)
		case *expr.Alias:
			if isProject {
				return expr.Replace(e, common.replacement)
			}
		}
		return e
	})
	if len(common.extracted) == 0 {
		return p
	}
	return withChild(rewritten, common.computed(p.Children()[0], rewritten.Expressions()))
}

// shareWithFilter undoes the repetition that pushing a test of a computed column leaves: the column
// is computed just before the first conjunct that needs it. It returns nil if there is none.
func shareWithFilter(p *logical.Project) logical.Plan {
	filter, ok := p.Child.(*logical.Filter)
	if !ok || expr.Volatile(filter.Condition) && !expr.IsBarrier(filter.Condition) {
		return nil
	}
	common, conjuncts := newCommonExpressions(), expr.Conjuncts(filter.Condition)
	for _, item := range p.List {
		common.count(item, false)
	}
	replace := func(e expr.Expr) expr.Expr { return expr.Replace(e, common.replacement) }
	for i, conjunct := range conjuncts {
		if common.count(conjunct, true); replace(conjunct) == conjunct {
			continue
		}
		for _, later := range conjuncts[i+1:] {
			common.count(later, false)
		}
		rest, _ := expr.MapSlice(conjuncts[i:], replace)
		list, _ := expr.MapSlice(p.List, replace)
		return &logical.Project{List: list, Child: filtered(common.computed(filtered(filter.Child, conjuncts[:i]), slices.Concat(list, rest)), rest)}
	}
	return nil
}

// computed gives the extracted columns, and those of child that readers read.
func (c *commonExpressions) computed(child logical.Plan, readers []expr.Expr) logical.Plan {
	if project, ok := child.(*logical.Project); ok && all(project.List, isColumn) {
		child = project.Child
	}
	return &logical.Project{List: append(expr.Exprs(expr.References(readers...).Keep(child.Output())), c.extracted...), Child: child}
}

// repetition counts the uses of one expression.
type repetition struct {
	value expr.Expr
	uses  int
	// always says that some use is evaluated for every row.
	always bool
	column *expr.Attribute
}

type commonExpressions struct {
	seed      maphash.Seed
	byHash    map[uint64][]*repetition
	byNode    map[expr.Expr]*repetition
	extracted []expr.Expr
}

func newCommonExpressions() *commonExpressions {
	return &commonExpressions{seed: maphash.MakeSeed(), byHash: map[uint64][]*repetition{}, byNode: map[expr.Expr]*repetition{}}
}

// count notes the costly expressions in e, and returns a hash that equal expressions share.
func (c *commonExpressions) count(e expr.Expr, always bool) (hash uint64, costly bool) {
	switch e := e.(type) {
	case *expr.Attribute:
		return uint64(e.ID), false
	case *expr.Lambda:
		return 0, false
	case *expr.Literal:
		if e.DataType.Kind().IsNested() {
			return 0, false
		}
		return maphash.Comparable(c.seed, e.Value), false
	case *expr.Call:
		hash, costly = maphash.String(c.seed, e.Function.Name()), true
	case *expr.Cast:
		costly = e.To == types.String || e.Child.Type() == types.String
	}
	for i, child := range e.Children() {
		childHash, childCostly := c.count(child, always && alwaysEvaluates(e, i))
		hash, costly = hash*31+childHash+1, costly || childCostly
	}
	switch e.(type) {
	case *expr.Alias, *expr.AggregateCall, *expr.SortOrder:
	default:
		if costly {
			c.note(e, hash, always)
		}
	}
	return hash, costly
}

// alwaysEvaluates reports whether e evaluates its child i for every row that reaches it.
func alwaysEvaluates(e expr.Expr, i int) bool {
	switch e := e.(type) {
	case *expr.And, *expr.Or, *expr.CaseWhen, *expr.Coalesce, *expr.In:
		return i == 0
	case *expr.AggregateCall:
		return e.Filter == nil
	case *expr.Check:
		return i < len(e.Failures) || i == len(e.Failures)+len(e.Inputs)
	}
	return true
}

func (c *commonExpressions) note(e expr.Expr, hash uint64, always bool) {
	for _, known := range c.byHash[hash] {
		if expr.Equal(known.value, e) {
			known.uses, known.always, c.byNode[e] = known.uses+1, known.always || always, known
			return
		}
	}
	c.byNode[e] = &repetition{value: e, uses: 1, always: always}
	c.byHash[hash] = append(c.byHash[hash], c.byNode[e])
}

func (c *commonExpressions) replacement(e expr.Expr) expr.Expr {
	if isColumn(e) {
		return e
	}
	known := c.byNode[e]
	if known == nil || known.uses < 2 || !known.always || !expr.ReadsColumns(e) || expr.Volatile(e) {
		return nil
	}
	if known.column == nil {
		alias := expr.NewAlias(e, "_common")
		known.column, c.extracted = expr.ToAttribute(alias), append(c.extracted, alias)
	}
	return known.column
}
