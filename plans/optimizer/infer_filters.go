package optimizer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// inferFilters carries tests across a join's equalities: with a.x = b.x, a.x < 5
// gives b.x < 5. It also says that the columns which a test needs are not NULL.
func inferFilters(o *optimizer, plan logical.Plan) logical.Plan {
	known := facts{}
	plan = o.addJoinFilters(plan, func(join *logical.Join, side logical.Plan) []expr.Expr {
		other := join.Left
		if side == join.Left {
			other = join.Right
		}
		columns, conjuncts := columnsOf(side), expr.Conjuncts(join.Condition)
		notNull, _ := partition(notNullTests(conjuncts), func(test expr.Expr) bool { return isScanned(side, testedColumn(test)) })
		tests := slices.Concat(transfer(known.of(other), conjuncts), notNull)
		return slices.DeleteFunc(tests, func(test expr.Expr) bool {
			return !columns.Covers(test) || expr.Index(known.of(side), test) >= 0
		})
	})
	return logical.TransformUp(plan, func(p logical.Plan) logical.Plan {
		filter, ok := p.(*logical.Filter)
		if !ok || !isRelation(filter.Child) || expr.Volatile(filter.Condition) {
			return p
		}
		conjuncts := expr.Conjuncts(filter.Condition)
		missing := slices.DeleteFunc(notNullTests(conjuncts), func(test expr.Expr) bool { return expr.Index(conjuncts, test) >= 0 })
		if len(missing) == 0 {
			return p
		}
		return filtered(filter.Child, append(missing, conjuncts...))
	})
}

func isRelation(p logical.Plan) bool { _, ok := p.(*logical.Relation); return ok }

// isScanned reports whether p's column comes straight from a scan. Saying that another is not NULL
// saves next to nothing, and can keep two uses of one aggregate from sharing their work.
func isScanned(p logical.Plan, column *expr.Attribute) bool {
	switch p := p.(type) {
	case *logical.Relation:
		return expr.IndexOf(p.Attributes, column.ID) >= 0
	case *logical.Project:
		source, ok := aliasesOf(p.List).apply(column).(*expr.Attribute)
		return ok && isScanned(p.Child, source)
	case *logical.Filter, *logical.Join, *logical.Union, *logical.Repartition:
		return slices.ContainsFunc(p.Children(), func(child logical.Plan) bool { return isScanned(child, column) })
	}
	return false
}

// notNullTests says, of each column that may be NULL, that it is not where all conjuncts hold.
func notNullTests(conjuncts []expr.Expr) []expr.Expr {
	var tests []expr.Expr
	seen := expr.IDSet{}
	var visit func(expr.Expr)
	visit = func(e expr.Expr) {
		if column, ok := e.(*expr.Attribute); ok && column.CanBeNull && !seen.Has(column.ID) {
			seen.AddReferences(column)
			tests = append(tests, isNotNull(column))
		}
		for _, operand := range expr.StrictOperands(e) {
			visit(operand)
		}
	}
	for _, conjunct := range conjuncts {
		visit(conjunct)
	}
	return tests
}

// facts remembers, for each plan, tests of one column against constants that all its rows meet.
type facts map[logical.Plan][]expr.Expr

func (f facts) of(p logical.Plan) []expr.Expr {
	tests, known := f[p]
	if !known {
		tests = f.find(p)
		f[p] = tests
	}
	return tests
}

func (f facts) find(p logical.Plan) []expr.Expr {
	switch p := p.(type) {
	case *logical.Filter:
		tests, _ := partition(expr.Conjuncts(p.Condition), func(e expr.Expr) bool { return testedColumn(e) != nil })
		return append(tests, f.of(p.Child)...)
	case *logical.Project:
		return renamedFacts(f.of(p.Child), p.List)
	case *logical.Aggregate:
		return renamedFacts(f.of(p.Child), p.List)
	case *logical.Sort, *logical.Limit, *logical.Window, *logical.Generate, *logical.Repartition, *logical.Sample:
		return f.of(p.Children()[0])
	case *logical.Join:
		switch {
		case isInner(p):
			tests, conjuncts := slices.Concat(f.of(p.Left), f.of(p.Right)), expr.Conjuncts(p.Condition)
			for _, test := range slices.Concat(transfer(tests, conjuncts), notNullTests(conjuncts)) {
				if expr.Index(tests, test) < 0 {
					tests = append(tests, test)
				}
			}
			return tests
		case p.Type == logical.RightOuter:
			return f.of(p.Right)
		case p.Type != logical.FullOuter:
			return f.of(p.Left)
		}
	}
	return nil
}

func renamedFacts(tests, list []expr.Expr) []expr.Expr {
	var renamed []expr.Expr
	for _, test := range tests {
		column := testedColumn(test)
		for _, item := range list {
			if source, ok := expr.Unalias(item).(*expr.Attribute); ok && source.ID == column.ID {
				renamed = append(renamed, substitution{column.ID: expr.ToAttribute(item)}.apply(test))
			}
		}
	}
	return renamed
}

// testedColumn returns the one column that test compares with constants, or nil.
// Other tests could tell equal values apart, as a cast to string does 0.0 and -0.0.
func testedColumn(test expr.Expr) *expr.Attribute {
	switch test.(type) {
	case *expr.And, *expr.Or, *expr.Not:
		children := test.Children()
		first, last := testedColumn(children[0]), children[len(children)-1]
		if first != nil && (len(children) == 1 || sameColumn(first, testedColumn(last))) {
			return first
		}
	case *expr.Comparison, *expr.In, *expr.IsNull:
		isConstant := func(e expr.Expr) bool { _, isSubquery := e.(*expr.Subquery); return isSubquery || isLiteral(e) }
		if _, rest := partition(test.Children(), isConstant); len(rest) == 1 {
			column, _ := rest[0].(*expr.Attribute)
			return column
		}
	}
	return nil
}

func sameColumn(a, b *expr.Attribute) bool { return b != nil && a.ID == b.ID }

// transfer restates tests for the columns that conjuncts make equal to theirs.
func transfer(tests, conjuncts []expr.Expr) []expr.Expr {
	var restated []expr.Expr
	for _, conjunct := range conjuncts {
		left, right, ok := equalColumns(conjunct)
		if !ok {
			continue
		}
		for _, test := range tests {
			if _, aboutNulls := test.(*expr.IsNull); aboutNulls {
				continue
			}
			switch testedColumn(test).ID {
			case left.ID:
				restated = append(restated, substitution{left.ID: right}.apply(test))
			case right.ID:
				restated = append(restated, substitution{right.ID: left}.apply(test))
			}
		}
	}
	return restated
}

func equalColumns(conjunct expr.Expr) (left, right *expr.Attribute, ok bool) {
	if equality, ok := conjunct.(*expr.Comparison); ok && equality.Op == expr.Eq {
		left, _ = equality.Left.(*expr.Attribute)
		right, _ = equality.Right.(*expr.Attribute)
	}
	return left, right, left != nil && right != nil
}
