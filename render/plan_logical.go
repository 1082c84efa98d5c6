package render

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/physical"
	"gospark/plans/types"
)

func (p *planPrinter) logicalTree(plan logical.Plan) string {
	node, _ := p.logicalNode(plan)
	return node.String()
}

// logicalNode also reports whether plan is unresolved, which Spark marks with a quote.
func (p *planPrinter) logicalNode(plan logical.Plan) (node planNode, unresolved bool) {
	switch plan := plan.(type) {
	case *logical.Frame:
		return p.logicalNode(plan.Child)
	case *logical.SQLQuery:
		if parsed, err := parser.Statement(plan.Text); err == nil {
			return p.logicalNode(parsed)
		}
	case *logical.With:
		for _, cte := range plan.CTEs {
			inner, _ := p.logicalNode(&logical.SubqueryAlias{Name: cte.Name, Child: cte.Query})
			node.inner = append(node.inner, inner)
		}
	case *logical.Relation:
		if cached, ok := plan.Source.(physical.CachedSource); ok {
			node.inner = append(node.inner, p.physicalRoot(cached.CachedPlan()))
		}
	}
	expressions := plan.Expressions()
	if node.line = p.resolvedLine(plan); node.line == "" {
		node.line, expressions = p.unresolvedLine(plan)
		unresolved = true
	}
	unresolved = unresolved || slices.ContainsFunc(expressions, func(e expr.Expr) bool { return expr.Any(e, isUnresolvedExpression) })
	for _, subquery := range expr.Collect[*expr.Subquery](expressions...) {
		inner, _ := p.logicalNode(subquery.Plan.(logical.Plan))
		node.inner = append(node.inner, inner)
	}
	for _, child := range plan.Children() {
		below, childUnresolved := p.logicalNode(child)
		node.children, unresolved = append(node.children, below), unresolved || childUnresolved
	}
	if unresolved {
		node.line = "'" + node.line
	} else if p.estimator != nil {
		node.line += fmt.Sprintf(", Statistics(sizeInBytes=%s, rowCount=%s)",
			planBytes(p.estimator.Bytes(plan)), planRowCount(p.estimator.Rows(plan)))
	}
	return node, unresolved
}

func planBytes(size float64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for ; size >= 2048 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

func planRowCount(rows float64) string {
	if rows < 1000 {
		return fmt.Sprintf("%.0f", rows)
	}
	return strings.Replace(fmt.Sprintf("%.2E", rows), "E+0", "E+", 1)
}

// resolvedLine gives no text for a node that only the parser and the API build.
func (p *planPrinter) resolvedLine(plan logical.Plan) string {
	switch plan := plan.(type) {
	case *logical.Relation:
		return p.relationLine(plan)
	case *logical.LocalRelation:
		if len(plan.Attributes) == 0 && len(plan.Rows) == 1 {
			return "OneRowRelation"
		}
		return p.localLine("LocalRelation", plan.Attributes, len(plan.Rows))
	case *logical.Range:
		if plan.Slices == 0 {
			return fmt.Sprintf("Range (%d, %d, step=%d)", plan.Start, plan.End, plan.Step)
		}
		return fmt.Sprintf("Range (%d, %d, step=%d, splits=Some(%d))", plan.Start, plan.End, plan.Step, plan.Slices)
	case *logical.Project:
		return operatorLine("Project", p.list(plan.List))
	case *logical.Filter:
		return operatorLine("Filter", p.Text(plan.Condition))
	case *logical.Aggregate:
		return operatorLine("Aggregate", p.list(plan.GroupBy), p.list(plan.List))
	case *logical.Window:
		over := expr.Unalias(plan.Calls[0]).(*expr.WindowCall)
		return operatorLine("Window", p.list(plan.Calls), p.list(over.PartitionBy), p.list(expr.Exprs(over.OrderBy)))
	case *logical.Expand:
		return operatorLine("Expand", p.projections(plan.Projections), p.columns(plan.Attributes))
	case *logical.Generate:
		return operatorLine("Generate", p.Text(plan.Generator), plan.Outer, p.columns(plan.Generated))
	case *logical.ObjectOperator:
		return p.objectLine(plan)
	case *logical.Deduplicate:
		return operatorLine("Deduplicate", p.list(plan.Keys))
	case *logical.Join:
		return p.joinLine(plan)
	case *logical.Union:
		return "Union false, false"
	case *logical.SetOperation:
		if plan.Except {
			return operatorLine("Except", plan.All)
		}
		return operatorLine("Intersect", plan.All)
	case *logical.Recursion:
		return operatorLine("UnionLoop", plan.ID)
	case *logical.RecursionRef:
		return operatorLine("UnionLoopRef", plan.ID, p.columns(plan.Attributes))
	case *logical.Sort:
		return operatorLine("Sort", p.list(plan.Expressions()), plan.Global)
	case *logical.Limit:
		return limitLine(plan)
	case *logical.Sample:
		return sampleLine(plan.Lower, plan.Upper, plan.WithReplacement, plan.Seed)
	case *logical.Repartition:
		if len(plan.By) == 0 {
			return operatorLine("Repartition", plan.Partitions, plan.Shuffle)
		} else if plan.Partitions == 0 {
			return operatorLine("RepartitionByExpression", p.list(plan.By))
		}
		return operatorLine("RepartitionByExpression", p.list(plan.By), plan.Partitions)
	case *logical.SubqueryAlias:
		return operatorLine("SubqueryAlias", plan.Name)
	case *logical.Hint:
		return operatorLine("ResolvedHint", hintText("", plan.Strategy))
	}
	return ""
}

func (p *planPrinter) relationLine(plan *logical.Relation) string {
	switch source := plan.Source.Describe(); source.Kind {
	case logical.CacheSource:
		return operatorLine("InMemoryRelation", p.columns(plan.Attributes))
	case logical.RDDSource:
		return operatorLine("LogicalRDD", p.columns(plan.Attributes), false)
	case logical.LocalSource:
		return operatorLine("LocalRelation", p.columns(plan.Attributes))
	default:
		return "Relation [" + abridged(p.Texts(expr.Exprs(plan.Attributes)), ",") + "] " + source.Format
	}
}

func (p *planPrinter) localLine(name string, columns []*expr.Attribute, rows int) string {
	if rows == 0 {
		return operatorLine(name, "<empty>", p.columns(columns))
	}
	return operatorLine(name, p.columns(columns))
}

func (p *planPrinter) projections(rows [][]expr.Expr) string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = p.list(row)
	}
	return bracketed(texts)
}

func (p *planPrinter) joinType(t logical.JoinType, exists *expr.Attribute) string {
	if exists != nil {
		return t.String() + "(" + p.Text(exists) + ")"
	}
	return t.String()
}

func (p *planPrinter) joinLine(plan *logical.Join) string {
	name := "Join"
	if plan.Lateral {
		name = "LateralJoin"
	}
	return operatorLine(name, p.joinType(plan.Type, plan.Exists), p.optional(plan.Condition),
		hintText("leftHint=", plan.LeftHint), hintText("rightHint=", plan.RightHint))
}

func hintText(prefix string, strategy logical.JoinStrategy) string {
	if strategy == logical.AnyStrategy {
		return ""
	}
	return prefix + "(strategy=" + [...]string{"", "broadcast", "merge", "shuffle_hash", "shuffle_replicate_nl"}[strategy] + ")"
}

func limitLine(plan *logical.Limit) string {
	switch {
	case plan.Local:
		return operatorLine("LocalLimit", plan.Count)
	case plan.Count == logical.NoLimit:
		return operatorLine("Offset", plan.Offset)
	case plan.Offset > 0:
		return operatorLine("GlobalLimit", plan.Count, fmt.Sprint("offset=", plan.Offset))
	}
	return operatorLine("GlobalLimit", plan.Count)
}

func sampleLine(lower, upper float64, withReplacement bool, seed int64) string {
	return operatorLine("Sample", string(types.AppendFloat(nil, lower, 64)), string(types.AppendFloat(nil, upper, 64)), withReplacement, seed)
}

// unresolvedLine also returns the expressions that it shows, which may hold subqueries.
func (p *planPrinter) unresolvedLine(plan logical.Plan) (line string, shown []expr.Expr) {
	list := func(es ...expr.Expr) string { shown = append(shown, es...); return p.list(es) }
	name := reflect.TypeOf(plan).Elem().Name()
	var arguments []any
	switch plan := plan.(type) {
	case *logical.Table:
		name, arguments = "UnresolvedRelation", []any{bracketed(plan.Name), p.optional(plan.NameFrom)}
	case *logical.Read:
		name, arguments = "UnresolvedDataSource", []any{"format: " + plan.Format, bracketed(plan.Paths)}
	case *logical.TableFunction:
		name, arguments = "UnresolvedTableValuedFunction", []any{"[" + plan.Call.Name + "]", list(plan.Call.Args...)}
	case *logical.InlineTable:
		name, arguments = "UnresolvedInlineTable", []any{bracketed(plan.Names), p.projections(plan.Rows)}
	case *logical.UsingJoin:
		if name, arguments = "Join", []any{fmt.Sprintf("UsingJoin(%s, %s)", plan.Type, bracketed(plan.Columns))}; plan.Natural {
			arguments = []any{fmt.Sprintf("NaturalJoin(%s)", plan.Type)}
		}
	case *logical.Having:
		name, arguments, shown = "UnresolvedHaving", []any{p.Text(plan.Condition)}, []expr.Expr{plan.Condition}
	case *logical.Apply:
		name = plan.Func.String()
	case *logical.With:
		name = "CTE"
	case *logical.LateralView:
		name, arguments = "Generate", []any{p.Text(plan.Generator), plan.Outer, plan.Alias, bracketed(plan.Names)}
	case *logical.UnresolvedLimit:
		if name, arguments = "GlobalLimit", []any{p.optional(plan.Count)}; plan.Offset != nil {
			arguments = append(arguments, "offset="+p.Text(plan.Offset))
		}
	case *logical.UnresolvedHint:
		arguments = []any{plan.Name, list(plan.Args...)}
	case *logical.WithColumns:
		name, arguments = "UnresolvedWithColumns", []any{list(expr.Exprs(plan.Columns)...)}
	case *logical.Drop:
		name, arguments = "DataFrameDropColumns", []any{bracketed(plan.Names), list(plan.Columns...)}
	case *logical.Rename:
		name, arguments = "UnresolvedWithColumnsRenamed", []any{bracketed(plan.From), bracketed(plan.To)}
	case *logical.ToDF:
		name, arguments = "UnresolvedSubqueryColumnAliases", []any{bracketed(plan.Names)}
	case *logical.ToSchema:
		arguments = []any{plan.Schema.SimpleString()}
	case *logical.Distinct:
		arguments = []any{bracketed(plan.Names)}
	case *logical.UnionByName:
		name, arguments = "Union", []any{true, plan.AllowMissing}
	case *logical.GroupedAggregate:
		name, arguments = "Aggregate", []any{list(plan.GroupBy...), list(slices.Concat(plan.GroupBy, plan.Aggregates)...)}
	case *logical.Pivot:
		arguments = []any{list(plan.GroupBy...), p.Text(plan.Column), list(plan.Values...), list(plan.Aggregates...)}
	case *logical.Unpivot:
		arguments = []any{list(plan.IDs...), plan.LabelName, bracketed(plan.ValueNames)}
	}
	return operatorLine(name, arguments...), shown
}
