package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

func (p *planPrinter) physicalTree(root physical.Plan) string { return p.physicalRoot(root).String() }

// pipelinesOf numbers the pipelines of one plan, a subquery's or a cache's being another.
func (p *planPrinter) pipelinesOf(root physical.Plan) map[physical.Plan]int {
	if !p.wholeStage {
		return nil
	}
	return physical.Pipelines(root)
}

func (p *planPrinter) physicalRoot(root physical.Plan) planNode {
	return p.physicalNode(root, p.pipelinesOf(root), nil)
}

// physicalNode shows the children for which descend holds, or all if it is nil.
func (p *planPrinter) physicalNode(op physical.Plan, pipelines map[physical.Plan]int, descend func(parent physical.Plan) bool) planNode {
	node := planNode{line: pipelineMarker(pipelines[op]) + p.physicalLine(op)}
	if metrics, ran := p.metrics[op]; ran {
		spilled := ""
		if metrics.Spilled > 0 {
			spilled = ", spilled=" + planBytes(float64(metrics.Spilled))
		}
		node.line += fmt.Sprintf("  [rows=%d, time=%s%s]", metrics.Rows, metrics.Time.Round(time.Microsecond), spilled)
		if node.details = metrics.Notes; metrics.Objects > 0 {
			node.details = append([]string{fmt.Sprintf("built %d objects", metrics.Objects)}, metrics.Notes...)
		}
	}
	if descend != nil && !descend(op) {
		return node
	}
	for _, subquery := range physical.Subqueries(op) {
		node.inner = append(node.inner, planNode{line: p.Text(subquery), children: []planNode{p.physicalRoot(subquery.Plan.(physical.Plan))}})
	}
	if scan, ok := op.(*physical.Scan); ok {
		if cached, ok := scan.Source.(physical.CachedSource); ok {
			node.inner = append(node.inner, planNode{
				line: operatorLine("InMemoryRelation", p.columns(cached.CachedPlan().Output())), inner: []planNode{p.physicalRoot(cached.CachedPlan())},
			})
		}
	}
	for _, child := range op.Children() {
		node.children = append(node.children, p.physicalNode(child, pipelines, descend))
	}
	return node
}

func pipelineMarker(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("*(%d) ", number)
}

// OperatorName gives Spark's name for op.
func OperatorName(op physical.Plan) string {
	switch op := op.(type) {
	case *physical.Scan:
		source := op.Source.Describe()
		return [...]string{"FileScan " + source.Format, "InMemoryTableScan", "LocalTableScan", "Scan ExistingRDD"}[source.Kind]
	case *physical.Aggregate:
		if op.Sorted {
			return "SortAggregate"
		} else if op.HoldsObjects() {
			return "ObjectHashAggregate"
		}
		return "HashAggregate"
	case *physical.ObjectOperator:
		return op.Operator.Kind.String()
	case *physical.Join:
		return op.Method.String()
	case *physical.Limit:
		return [...]string{"LocalLimit", "GlobalLimit", "CollectLimit"}[op.Kind]
	case *physical.Recursion:
		return "UnionLoop"
	case *physical.RecursionRef:
		return "UnionLoopRef"
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", op), "*physical.")
}

func (p *planPrinter) physicalLine(op physical.Plan) string {
	name := OperatorName(op)
	switch op := op.(type) {
	case *physical.Scan:
		return p.scanLine(name, op)
	case *physical.LocalTableScan:
		return p.localLine(name, op.Attributes, len(op.Rows))
	case *physical.Range:
		return fmt.Sprintf("Range (%d, %d, step=%d, splits=%d)", op.Range.Start, op.Range.End, op.Range.Step, op.Range.Slices)
	case *physical.Aggregate:
		keys := "keys"
		if op.Sorted {
			keys = "key"
		}
		return fmt.Sprintf("%s(%s=%s, functions=%s, output=%s)", name, keys, p.list(op.Keys), bracketed(p.functions(op)), p.columns(op.Output()))
	case *physical.TakeOrderedAndProject:
		offset := ""
		if op.Offset > 0 {
			offset = fmt.Sprintf(" offset=%d,", op.Offset)
		}
		return fmt.Sprintf("%s(limit=%d,%s orderBy=[%s], output=[%s])", name, op.Count+op.Offset, offset,
			abridged(p.Texts(expr.Exprs(op.Order)), ","), abridged(p.Texts(op.List), ","))
	case *physical.ObjectOperator:
		return p.objectLine(op.Operator)
	case *physical.Sample:
		return sampleLine(op.Lower, op.Upper, op.WithReplacement, op.Seed)
	}
	return operatorLine(name, p.arguments(op)...)
}

func (p *planPrinter) arguments(op physical.Plan) []any {
	switch op := op.(type) {
	case *physical.Filter:
		return []any{p.Text(op.Condition)}
	case *physical.Project:
		return []any{p.list(op.List)}
	case *physical.Expand:
		return []any{p.projections(op.Projections), p.columns(op.Attributes)}
	case *physical.Generate:
		return []any{p.Text(op.Generator), p.columns(op.Kept), op.Outer, p.columns(op.Generated)}
	case *physical.Sort:
		return []any{p.list(expr.Exprs(op.Order)), op.Global, 0}
	case *physical.Window:
		return []any{p.list(op.Calls), p.list(op.PartitionBy), p.list(expr.Exprs(op.OrderBy))}
	case *physical.WindowGroupLimit:
		return []any{p.list(op.PartitionBy), p.list(expr.Exprs(op.OrderBy)), op.RankFunction + "()", op.Limit, "Partial"}
	case *physical.Limit:
		return limitArguments(op)
	case *physical.Join:
		return p.joinArguments(op)
	case *physical.Exchange:
		origin := [...]string{"ENSURE_REQUIREMENTS", "REPARTITION_BY_COL", "REPARTITION_BY_NUM"}[op.Origin]
		return []any{p.partitioning(op.Partitioning), origin, p.planID(op)}
	case *physical.BroadcastExchange:
		return []any{p.broadcastMode(op), p.planID(op)}
	case *physical.ReusedExchange:
		return []any{p.columns(op.Attributes), p.physicalLine(op.Exchange)}
	case *physical.Coalesce:
		return []any{op.Partitions}
	case *physical.Recursion:
		return []any{op.ID}
	case *physical.RecursionRef:
		return []any{op.ID, p.columns(op.Attributes)}
	}
	return nil
}

// limitArguments counts the skipped rows in the limit, as Spark's operators do.
func limitArguments(op *physical.Limit) []any {
	end := op.Count
	if end != logical.NoLimit {
		end += op.Offset
	}
	if op.Kind == physical.GlobalLimit || op.Offset > 0 {
		return []any{end, op.Offset}
	}
	return []any{end}
}

func (p *planPrinter) planID(op physical.Plan) string {
	if p.planIDs[op] == 0 {
		p.planIDs[op] = len(p.planIDs) + 1
	}
	return fmt.Sprintf("[plan_id=%d]", p.planIDs[op])
}

func (p *planPrinter) partitioning(partitioning physical.Partitioning) string {
	switch partitioning.Kind {
	case physical.HashPartitioning:
		return fmt.Sprintf("hashpartitioning(%s, %d)", p.joined(partitioning.Keys), partitioning.Partitions)
	case physical.RangePartitioning:
		return fmt.Sprintf("rangepartitioning(%s, %d)", p.joined(partitioning.Keys), partitioning.Partitions)
	case physical.IDPartitioning:
		return fmt.Sprintf("shufflepartitionidpassthrough(%s, %d)", p.joined(partitioning.Keys), partitioning.Partitions)
	case physical.RoundRobinPartitioning:
		return fmt.Sprintf("RoundRobinPartitioning(%d)", partitioning.Partitions)
	}
	return "SinglePartition"
}

func (p *planPrinter) broadcastMode(op *physical.BroadcastExchange) string {
	if len(op.Keys) == 0 {
		return "IdentityBroadcastMode"
	}
	input := op.Output()
	byPosition := expr.Printer{Zone: p.Zone, Override: func(e expr.Expr) (string, bool) {
		if column, ok := e.(*expr.Attribute); ok {
			return fmt.Sprintf("input[%d, %s, %t]", expr.IndexOf(input, column.ID), column.DataType.SimpleString(), column.CanBeNull), true
		}
		return p.override(e)
	}}
	return "HashedRelationBroadcastMode(List(" + abridged(byPosition.Texts(op.Keys), ", ") + "),false)"
}

func (p *planPrinter) functions(op *physical.Aggregate) []string {
	texts := make([]string, len(op.Functions))
	for i, function := range op.Functions {
		texts[i] = [...]string{"partial_", "merge_", "", ""}[function.Mode] + p.Text(function.Call)
	}
	return texts
}

// joinKeys marks the keys in which NULL matches NULL.
func (p *planPrinter) joinKeys(op *physical.Join, keys []expr.Expr) []string {
	texts := p.Texts(keys)
	for i, nullSafe := range op.NullSafe {
		if nullSafe {
			texts[i] = "nullsafe(" + texts[i] + ")"
		}
	}
	return texts
}

func buildSide(op *physical.Join) string {
	switch {
	case op.Method == physical.SortMergeJoin:
		return ""
	case op.BuildLeft:
		return "BuildLeft"
	}
	return "BuildRight"
}

func (p *planPrinter) joinArguments(op *physical.Join) []any {
	joinType, condition := p.joinType(op.Type, op.Exists), p.optional(op.Condition)
	if op.Method == physical.BroadcastNestedLoopJoin {
		return []any{buildSide(op), joinType, condition}
	}
	arguments := []any{bracketed(p.joinKeys(op, op.LeftKeys)), bracketed(p.joinKeys(op, op.RightKeys)), joinType, buildSide(op), condition}
	if op.Method == physical.BroadcastHashJoin {
		arguments = append(arguments, op.NullAware)
	}
	return arguments
}

func (p *planPrinter) scanLine(name string, op *physical.Scan) string {
	switch source := op.Source.Describe(); source.Kind {
	case logical.LocalSource:
		return operatorLine(name, p.columns(op.Attributes))
	case logical.RDDSource:
		return name + "[" + abridged(p.Texts(expr.Exprs(op.Attributes)), ",") + "]"
	case logical.CacheSource:
		return operatorLine(name, p.columns(op.Attributes), p.list(op.Filters))
	default:
		return name + " [" + abridged(p.Texts(expr.Exprs(op.Attributes)), ",") + "] " + strings.Join(p.fileDetails(op, source), ", ")
	}
}

func (p *planPrinter) fileDetails(op *physical.Scan, source logical.SourceDescription) []string {
	isPartition := func(column *expr.Attribute) bool { return slices.Contains(source.PartitionColumns, column.Name) }
	var data, partition []expr.Expr
	var pushed []string
	for _, filter := range op.Filters {
		if columns := expr.Collect[*expr.Attribute](filter); len(columns) > 0 && len(slices.DeleteFunc(columns, isPartition)) == 0 {
			partition = append(partition, filter)
			continue
		}
		if data = append(data, filter); p.pushedFilter(filter) != "" {
			pushed = append(pushed, p.pushedFilter(filter))
		}
	}
	return []string{
		"Batched: true",
		"DataFilters: " + p.list(data),
		"Format: " + formatTitle(source.Format),
		fmt.Sprintf("Location: InMemoryFileIndex(%d paths)%s", len(source.Paths), bracketed(source.Paths)),
		"PartitionFilters: " + p.list(partition),
		"PushedFilters: " + bracketed(pushed),
		"ReadSchema: " + expr.SchemaOf(slices.DeleteFunc(slices.Clone(op.Attributes), isPartition)).SimpleString(),
	}
}

func formatTitle(format string) string {
	if format == "csv" || format == "json" || format == "orc" || format == "" {
		return strings.ToUpper(format)
	}
	return strings.ToUpper(format[:1]) + format[1:]
}

// pushedFilter writes a test of columns against literals in the words of Spark's data source filters, and any other as nothing.
func (p *planPrinter) pushedFilter(test expr.Expr) string {
	children := test.Children()
	operands := make([]string, len(children))
	for i, child := range children {
		switch child := child.(type) {
		case *expr.Attribute:
			if i == 0 {
				operands[i] = child.Name
			}
		case *expr.Literal:
			if i > 0 {
				operands[i] = p.Text(child)
			}
		default:
			operands[i] = p.pushedFilter(child)
		}
		if operands[i] == "" {
			return ""
		}
	}
	name := ""
	switch test := test.(type) {
	case *expr.And:
		name = "And"
	case *expr.Or:
		name = "Or"
	case *expr.Not:
		name = "Not"
	case *expr.IsNull:
		if name = "IsNull"; test.Negated {
			name = "IsNotNull"
		}
	case *expr.Comparison:
		name = [...]string{"EqualTo", "EqualNullSafe", "LessThan", "LessThanOrEqual", "GreaterThan", "GreaterThanOrEqual"}[test.Op]
	case *expr.In:
		return "In(" + operands[0] + ", [" + abridged(operands[1:], ",") + "])"
	default:
		return ""
	}
	return name + "(" + strings.Join(operands, ",") + ")"
}
