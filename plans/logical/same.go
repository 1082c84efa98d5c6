package logical

import (
	"reflect"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// SameResult reports whether two resolved plans are the same but for the IDs
// and names of their columns, so that they give the same rows.
func SameResult(a, b Plan) bool { return new(matcher).plans(a, b) }

// matcher says which column of the first plan each of the second's stands for.
type matcher struct {
	columns, outer map[expr.ID]expr.ID
}

func (m *matcher) plans(a, b Plan) bool {
	a, b = unmarked(a), unmarked(b)
	if a == b && len(m.outer) == 0 {
		return true
	}
	if reflect.TypeOf(a) != reflect.TypeOf(b) || !m.sameNode(a, b) {
		return false
	}
	first, second := a.Expressions(), b.Expressions()
	if len(first) != len(second) || !m.children(a, b) {
		return false
	}
	if len(first) == 0 {
		return true
	}
	others := b.Children()
	for i, child := range a.Children() {
		pair(&m.columns, child.Output(), others[i].Output())
	}
	return m.expressions(first, second)
}

func (m *matcher) children(a, b Plan) bool {
	if join, ok := a.(*Join); ok && join.Lateral {
		other := b.(*Join)
		if !m.plans(join.Left, other.Left) {
			return false
		}
		pair(&m.outer, join.Left.Output(), other.Left.Output())
		return m.plans(join.Right, other.Right)
	}
	return slices.EqualFunc(a.Children(), b.Children(), m.plans)
}

func pair(ids *map[expr.ID]expr.ID, first, second []*expr.Attribute) {
	for i, attribute := range second {
		record(ids, first[i].ID, attribute.ID)
	}
}

func record(ids *map[expr.ID]expr.ID, first, second expr.ID) {
	if *ids == nil {
		*ids = map[expr.ID]expr.ID{}
	}
	(*ids)[second] = first
}

func paired(ids map[expr.ID]expr.ID, first, second expr.ID) bool {
	if id, ok := ids[second]; ok {
		return id == first
	}
	return first == second
}

func (m *matcher) expressions(first, second []expr.Expr) bool {
	return slices.EqualFunc(first, second, func(a, b expr.Expr) bool {
		return expr.EqualExcept(expr.Unalias(a), expr.Unalias(b), m.decide)
	})
}

func (m *matcher) decide(a, b expr.Expr) (equal, decided bool) {
	switch a := a.(type) {
	case *expr.Attribute:
		return paired(m.columns, a.ID, b.(*expr.Attribute).ID), true
	case *expr.LambdaVariable:
		return paired(m.columns, a.ID, b.(*expr.LambdaVariable).ID), true
	case *expr.OuterReference:
		return paired(m.outer, a.Attribute.ID, b.(*expr.OuterReference).Attribute.ID), true
	case *expr.Lambda:
		params := b.(*expr.Lambda).Params
		if len(params) != len(a.Params) {
			return false, true
		}
		for i, param := range params {
			record(&m.columns, a.Params[i].ID, param.ID)
		}
	case *expr.Call:
		// A volatile call has its seed among its arguments, so over the same rows it gives the same values.
		if b := b.(*expr.Call); a.Signature.Volatile {
			return a.Function == b.Function && m.expressions(a.Args, b.Args), true
		}
	case *expr.Subquery:
		return m.subqueries(a, b.(*expr.Subquery)), true
	}
	return false, false
}

func (m *matcher) subqueries(a, b *expr.Subquery) bool {
	if a.Kind != b.Kind || !m.expressions(a.Values, b.Values) || !m.expressions(a.Outer, b.Outer) {
		return false
	}
	first, isLogical := a.Plan.(Plan)
	if !isLogical {
		return a.Plan == b.Plan
	}
	pair(&m.outer, expr.Collect[*expr.Attribute](a.Outer...), expr.Collect[*expr.Attribute](b.Outer...))
	inner := matcher{outer: m.outer}
	return inner.plans(first, b.Plan.(Plan))
}

// unmarked passes over the nodes that leave their child's rows as they are.
func unmarked(p Plan) Plan {
	switch p.(type) {
	case *Frame, *SubqueryAlias, *Hint:
		return unmarked(p.Children()[0])
	}
	return p
}

// sameNode compares what two nodes of one Go type hold besides children and expressions.
func (m *matcher) sameNode(a, other Plan) bool {
	switch a := a.(type) {
	case *Relation:
		return sameSource(a.Source, other.(*Relation).Source)
	case *LocalRelation:
		return sameRows(a, other.(*LocalRelation))
	case *Range:
		b := other.(*Range)
		return a.Start == b.Start && a.End == b.End && a.Step == b.Step && a.Slices == b.Slices
	case *Recursion:
		b := other.(*Recursion)
		record(&m.columns, a.ID, b.ID)
		return a.MaxRounds == b.MaxRounds && a.EnoughRows == b.EnoughRows
	case *RecursionRef:
		return paired(m.columns, a.ID, other.(*RecursionRef).ID)
	case *Aggregate:
		return len(a.GroupBy) == len(other.(*Aggregate).GroupBy)
	case *Expand:
		return len(a.Attributes) == len(other.(*Expand).Attributes)
	case *Generate:
		return a.Outer == other.(*Generate).Outer
	case *Join:
		b := other.(*Join)
		return a.Type == b.Type && a.Lateral == b.Lateral
	case *SetOperation:
		b := other.(*SetOperation)
		return a.Except == b.Except && a.All == b.All
	case *Sort:
		return a.Global == other.(*Sort).Global
	case *Limit:
		b := other.(*Limit)
		return a.Count == b.Count && a.Offset == b.Offset && a.Local == b.Local
	case *Sample:
		b := other.(*Sample)
		return a.Lower == b.Lower && a.Upper == b.Upper && a.WithReplacement == b.WithReplacement && a.Seed == b.Seed
	case *Repartition:
		b := other.(*Repartition)
		return a.Partitions == b.Partitions && a.Shuffle == b.Shuffle && a.ByID == b.ByID
	case *ObjectOperator:
		return a.sameOperator(other.(*ObjectOperator))
	case *Project, *Filter, *Window, *Deduplicate, *Union:
		return true
	}
	return a == other
}

func sameRows(a, b *LocalRelation) bool {
	sameType := func(a, b *expr.Attribute) bool { return types.Equal(a.DataType, b.DataType) }
	sameRow := func(a, b []types.Value) bool { return slices.EqualFunc(a, b, expr.SameValue) }
	return slices.EqualFunc(a.Attributes, b.Attributes, sameType) && slices.EqualFunc(a.Rows, b.Rows, sameRow)
}

// identified is a Source whose Identity is the same for all that give the same rows, such as two reads of unchanged files.
type identified interface{ Identity() string }

func sameSource(a, b Source) bool {
	first, firstKnown := a.(identified)
	second, secondKnown := b.(identified)
	return a == b || firstKnown && secondKnown && first.Identity() == second.Identity()
}
