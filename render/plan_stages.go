package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gospark/plans/physical"
)

// programs shows each pipeline's operators, and the program that runs them.
func (p *planPrinter) programs(root physical.Plan, programs []Program) string {
	pipelines, tops := p.pipelinesOf(root), map[int]physical.Plan{}
	walkOperators(root, func(op physical.Plan) {
		if number := pipelines[op]; number > 0 && tops[number] == nil {
			tops[number] = op
		}
	})
	var text strings.Builder
	fmt.Fprintf(&text, "Found %d WholeStageCodegen subtrees.\n", len(tops))
	for number := 1; number <= len(tops); number++ {
		within := func(op physical.Plan) bool { return pipelines[op] == number }
		fmt.Fprintf(&text, "== Subtree %d / %d ==\n%s\n", number, len(tops), p.physicalNode(tops[number], pipelines, within))
		for _, program := range programs {
			if program.Pipeline == number {
				text.WriteString("Generated code:\n")
				for i, line := range program.Lines {
					fmt.Fprintf(&text, "/* %03d */ %s\n", i+1, line)
				}
				text.WriteString("\n")
			}
		}
	}
	return text.String()
}

// walkOperators visits parents before their children.
func walkOperators(op physical.Plan, visit func(physical.Plan)) {
	visit(op)
	for _, child := range op.Children() {
		walkOperators(child, visit)
	}
}

// allPipelines numbers the pipelines of root and of each of its subqueries.
func (p *planPrinter) allPipelines(root physical.Plan, into map[physical.Plan]int) {
	maps.Copy(into, p.pipelinesOf(root))
	walkOperators(root, func(op physical.Plan) {
		for _, subquery := range physical.Subqueries(op) {
			p.allPipelines(subquery.Plan.(physical.Plan), into)
		}
	})
}

type stagePrinter struct {
	*planPrinter
	all       []Stage
	pipelines map[physical.Plan]int
	shown     map[int]bool
}

// stages draws each stage over those that feed it.
func (p *planPrinter) stages(root physical.Plan, stages []Stage) string {
	s := stagePrinter{planPrinter: p, all: stages, pipelines: map[physical.Plan]int{}, shown: map[int]bool{}}
	p.allPipelines(root, s.pipelines)
	var text strings.Builder
	for _, stage := range stages {
		if !slices.ContainsFunc(stages, func(other Stage) bool { return slices.Contains(other.Parents, stage.ID) }) {
			text.WriteString(s.node(stage).String())
		}
	}
	return text.String()
}

func (s stagePrinter) node(stage Stage) planNode {
	node := planNode{line: fmt.Sprintf("Stage %d (%d tasks)", stage.ID, stage.Tasks)}
	if stage.Tasks == 1 {
		node.line = fmt.Sprintf("Stage %d (1 task)", stage.ID)
	}
	if s.shown[stage.ID] {
		return planNode{line: node.line + ", reused"}
	}
	s.shown[stage.ID] = true
	node.details = s.steps(stage.Root)
	for _, parent := range s.all {
		if slices.Contains(stage.Parents, parent.ID) {
			node.children = append(node.children, s.node(parent))
		}
	}
	return node
}

// steps lists op and what is below it in its stage, in the order that rows pass them, with a line for each pipeline.
func (s stagePrinter) steps(op physical.Plan) []string {
	var lines []string
	fused := ""
	for _, child := range op.Children() {
		if slices.ContainsFunc(s.all, func(stage Stage) bool { return stage.Root == child }) {
			continue
		}
		below := s.steps(child)
		if last := len(below) - 1; s.pipelines[op] > 0 && s.pipelines[child] == s.pipelines[op] {
			below, fused = below[:last], below[last]
		}
		lines = append(lines, below...)
	}
	name := OperatorName(op)
	if exchange, ok := op.(*physical.Exchange); ok {
		name += " " + s.partitioning(exchange.Partitioning)
	}
	if fused != "" {
		return append(lines, fused+" -> "+name)
	}
	return append(lines, pipelineMarker(s.pipelines[op])+name)
}
