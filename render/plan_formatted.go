package render

import (
	"fmt"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// planOutline numbers operators, children first, for an outline that is followed by a paragraph on each.
type planOutline struct {
	*planPrinter
	numbers    map[physical.Plan]int
	paragraphs []string
	subqueries []hostedSubquery
}

type hostedSubquery struct {
	host     int
	subquery *expr.Subquery
}

func (p *planPrinter) formatted(root physical.Plan) string {
	o := &planOutline{planPrinter: p, numbers: map[physical.Plan]int{}}
	text := explainSection("Physical Plan", o.describe(root))
	for i := 0; i < len(o.subqueries); i++ {
		if i == 0 {
			text += "\n===== Subqueries =====\n"
		}
		hosted := o.subqueries[i]
		text += fmt.Sprintf("\nSubquery:%d Hosting operator id = %d Hosting Expression = %s\n", i+1, hosted.host, p.Text(hosted.subquery))
		if plan := hosted.subquery.Plan.(physical.Plan); o.numbers[plan] == 0 {
			text += o.describe(plan)
		}
	}
	return text
}

func (o *planOutline) describe(root physical.Plan) string {
	o.paragraphs = nil
	tree := o.node(root, o.pipelinesOf(root)).String()
	return tree + "\n\n" + strings.Join(o.paragraphs, "\n")
}

func (o *planOutline) node(op physical.Plan, pipelines map[physical.Plan]int) planNode {
	var node planNode
	for _, child := range op.Children() {
		node.children = append(node.children, o.node(child, pipelines))
	}
	if o.numbers[op] == 0 {
		o.numbers[op] = len(o.numbers) + 1
	}
	number, name := o.numbers[op], strings.Replace(OperatorName(op), "FileScan", "Scan", 1)
	heading := fmt.Sprintf("(%d) %s", number, name)
	if join, ok := op.(*physical.Join); ok {
		name = strings.TrimSpace(name + " " + join.Type.String() + " " + buildSide(join))
	}
	if node.line = fmt.Sprintf("%s (%d)", name, number); pipelines[op] > 0 {
		node.line, heading = "* "+node.line, fmt.Sprintf("%s [codegen id : %d]", heading, pipelines[op])
	}
	o.paragraphs = append(o.paragraphs, strings.Join(append([]string{heading}, o.details(op)...), "\n")+"\n")
	for _, subquery := range physical.Subqueries(op) {
		o.subqueries = append(o.subqueries, hostedSubquery{host: number, subquery: subquery})
	}
	return node
}

func countedField(name string, items []string) string {
	if len(items) == 0 {
		return name + ": []"
	}
	return fmt.Sprintf("%s [%d]: [%s]", name, len(items), strings.Join(items, ", "))
}

func (o *planOutline) details(op physical.Plan) []string {
	var lines []string
	for _, child := range op.Children() {
		lines = append(lines, countedField("Input", o.Texts(expr.Exprs(child.Output()))))
	}
	if len(lines) == 0 {
		lines = []string{countedField("Output", o.Texts(expr.Exprs(op.Output())))}
	}
	switch op := op.(type) {
	case *physical.Scan:
		if source := op.Source.Describe(); source.Kind == logical.FileSource {
			return append(lines, slices.DeleteFunc(o.fileDetails(op, source), func(line string) bool { return strings.HasSuffix(line, ": []") })...)
		}
	case *physical.Filter:
		return append(lines, "Condition : "+o.Text(op.Condition))
	case *physical.Project:
		return append([]string{countedField("Output", o.Texts(op.List))}, lines...)
	case *physical.Aggregate:
		return append(lines, countedField("Keys", o.Texts(op.Keys)), countedField("Functions", o.functions(op)),
			countedField("Aggregate Attributes", o.Texts(expr.Exprs(op.Grouped()[len(op.Keys):]))), countedField("Results", o.Texts(op.List)))
	case *physical.Join:
		if lines = nil; len(op.LeftKeys) > 0 {
			lines = []string{countedField("Left keys", o.joinKeys(op, op.LeftKeys)), countedField("Right keys", o.joinKeys(op, op.RightKeys))}
		}
		condition := "None"
		if op.Condition != nil {
			condition = o.Text(op.Condition)
		}
		return append(lines, "Join type: "+o.joinType(op.Type, op.Exists), "Join condition: "+condition)
	}
	if arguments := strings.TrimSpace(strings.TrimPrefix(o.physicalLine(op), OperatorName(op))); arguments != "" {
		lines = append(lines, "Arguments: "+arguments)
	}
	return lines
}
