package analyzer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const defaultRecursionLimit = 100

// cte is a name that a WITH clause has defined. Each reader gets its own copy of the plan.
type cte struct {
	name string
	// plan is nil while a recursive CTE cannot read itself yet.
	plan     logical.Plan
	reads    int
	previous *cte
	// outer is the subquery that the definition is in.
	outer *correlation
	// correlated definitions read the query around that subquery.
	correlated bool
}

func (b *binder) defineCTEs(p *logical.With) {
	for _, definition := range p.CTEs {
		defined := &cte{name: definition.Name, previous: b.ctes, outer: b.outer}
		before := b.outer.count()
		if p.Recursive {
			defined.plan = b.recursive(definition, definition.Query)
		} else {
			defined.plan = renameAll(definition.Columns, b.plan(definition.Query))
		}
		defined.correlated = b.outer.count() > before
		b.ctes = defined
	}
}

func (b *binder) readCTE(definition *cte) logical.Plan {
	definition.reads++
	switch {
	case definition.plan == nil:
		fail("INVALID_RECURSIVE_CTE", "The recursive CTE `%s` must have the form: anchor UNION ALL step, where only the step reads it.", definition.name)
	case is[*logical.RecursionRef](definition.plan) && definition.outer != b.outer:
		check(sqlerr.Unsupported("a recursive CTE that reads itself in a subquery"))
	case definition.correlated && definition.outer != b.outer:
		check(sqlerr.Unsupported("a correlated CTE that a nested subquery reads"))
	case definition.reads > 1:
		return b.renew(definition.plan)
	}
	return definition.plan
}

// recursive resolves the query of a CTE that may read itself.
func (b *binder) recursive(definition logical.CTE, query logical.Plan) logical.Plan {
	defer b.restore(b.enclosing)
	if with, ok := query.(*logical.With); ok {
		b.defineCTEs(with)
		return b.recursive(definition, with.Child)
	}
	self := &cte{name: definition.Name, previous: b.ctes, outer: b.outer}
	b.ctes = self
	distinct, isDistinct := query.(*logical.Distinct)
	if isDistinct && is[*logical.Union](distinct.Child) {
		query = distinct.Child
	}
	union, ok := query.(*logical.Union)
	if !ok {
		return renameAll(definition.Columns, b.plan(query))
	}
	last := len(union.Inputs) - 1
	anchor := renameAll(definition.Columns, b.union(b.operands(union.Inputs[:last]...)))
	ref := &logical.RecursionRef{ID: expr.NewID(), Attributes: mapped(anchor.Output(), func(column *expr.Attribute) *expr.Attribute {
		return expr.NewAttribute(column.Name, types.AsNullable(column.DataType), true)
	})}
	self.plan = ref
	step := b.secondPlan(union.Inputs[last])
	switch {
	case self.reads == 0 && isDistinct:
		return b.distinct(nil, b.union([]logical.Plan{anchor, step}))
	case self.reads == 0:
		return b.union([]logical.Plan{anchor, step})
	case isDistinct:
		fail("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "The UNION operator is not supported within recursive CTEs. Use UNION ALL.")
	}
	return recursion(ref, anchor, step, definition.MaxRounds)
}

func recursion(ref *logical.RecursionRef, anchor, step logical.Plan, maxRounds int) logical.Plan {
	checkRecursiveStep(step, ref)
	checkColumnCounts("UNION", []logical.Plan{anchor, step})
	targets := expr.TypesOf(expr.Exprs(ref.Attributes))
	for i, column := range step.Output() {
		if common, ok := commonByPosition(targets[i], column.DataType); !ok || !types.SameShape(common, targets[i]) {
			fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE", "Column %d of the recursive CTE is %q in the anchor and %q in the step. Cast them to one type.",
				i+1, types.SQLName(targets[i]), types.SQLName(column.DataType))
		}
	}
	if maxRounds == 0 {
		maxRounds = defaultRecursionLimit
	}
	return &logical.Recursion{ID: ref.ID, Anchor: castColumns(anchor, targets), Step: castColumns(step, targets), MaxRounds: maxRounds}
}

// checkRecursiveStep refuses a read of ref whose meaning would depend on the rounds, and reports whether p reads it.
func checkRecursiveStep(p logical.Plan, ref *logical.RecursionRef) bool {
	leaf, reads := p.(*logical.RecursionRef)
	reads = reads && leaf.ID == ref.ID
	for side, child := range p.Children() {
		if !checkRecursiveStep(child, ref) {
			continue
		}
		misplaced := is[*logical.Aggregate](p)
		if join, ok := p.(*logical.Join); ok {
			keepsSide := [...]bool{join.Type != logical.RightOuter, join.Type == logical.RightOuter}[side]
			misplaced = join.Type == logical.FullOuter || join.Type > logical.Cross && !keepsSide
		}
		if misplaced {
			fail("INVALID_RECURSIVE_REFERENCE.PLACE",
				"A recursive CTE cannot read itself in an aggregate, or on the side of an outer, semi or anti join whose rows are not kept.")
		}
		reads = true
	}
	return reads
}
