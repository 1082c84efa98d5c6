package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (b *binder) join(p *logical.Join) logical.Plan {
	join := &logical.Join{Type: p.Type, Left: b.plan(p.Left)}
	columns := join.Left.Output()
	if p.Lateral {
		s := b.scopeOf(join.Left)
		var read []expr.Expr
		join.Right, read = s.correlated(p.Right)
		for _, column := range read {
			b.refuseSpecial(column, "a lateral subquery")
		}
		join.Left, join.Lateral = s.inputFor(read...), len(read) > 0
	} else {
		join.Right = b.secondPlan(p.Right)
	}
	columns = join.Type.Output(columns, join.Right.Output(), nil)
	if p.Condition != nil {
		s := b.scopeOf(join.Left, join.Right)
		join.Condition = b.condition(s.operand(s.splitSelfEqualities(p.Condition)), p.Condition, "ON")
		if s.readsHidden {
			return keepColumns(columns, carry(join, expr.References(join.Condition)))
		}
	}
	return keepColumns(columns, join)
}

func (b *binder) usingJoin(p *logical.UsingJoin) logical.Plan {
	join := &logical.Join{Type: p.Type, Left: b.plan(p.Left), Right: b.secondPlan(p.Right)}
	b.pointAt(p.At)
	left, right := b.columnSet(join.Left.Output()), b.columnSet(join.Right.Output())
	names := p.Columns
	if p.Natural {
		// Spark pairs only the names that are the same in case too.
		names = slices.DeleteFunc(columnNames(left.list), func(name string) bool { return !slices.Contains(columnNames(right.named(name)), name) })
	}
	output := join.Output()
	asOutput := func(key *expr.Attribute) expr.Expr { return output[expr.IndexOf(output, key.ID)] }
	var conditions, keys []expr.Expr
	merged := expr.IDSet{}
	for _, name := range names {
		leftKey, rightKey := usingKey(left, name, "left"), usingKey(right, name, "right")
		merged.AddReferences(leftKey, rightKey)
		conditions = append(conditions, b.typed(expr.Operation("=", leftKey, rightKey)))
		switch p.Type {
		case logical.RightOuter:
			keys = append(keys, asOutput(rightKey))
		case logical.FullOuter:
			either := b.typed(&expr.Coalesce{Args: []expr.Expr{asOutput(leftKey), asOutput(rightKey)}})
			keys = append(keys, expr.NewAlias(either, asOutput(leftKey).(*expr.Attribute).Name))
		default:
			keys = append(keys, asOutput(leftKey))
		}
	}
	join.Condition = expr.Conjunction(conditions)
	project := &logical.Project{List: append(keys, expr.Exprs(without(output, merged))...), Child: join}
	for _, key := range without(merged.Keep(output), expr.SetOf(expr.ToAttributes(keys))) {
		project.MergedKeys = append(project.MergedKeys, key.ID)
	}
	return project
}

func usingKey(side *columnSet, name, sideName string) *expr.Attribute {
	found, ok := side.find([]string{name})
	if !ok {
		fail("UNRESOLVED_USING_COLUMN_FOR_JOIN", "USING column %s cannot be resolved on the %s side of the join. The %[2]s-side columns: [%s].",
			types.QuoteName(name), sideName, quoteNames(columnNames(side.list)))
	}
	return side.list[expr.IndexOf(side.list, found.column.ID)]
}
