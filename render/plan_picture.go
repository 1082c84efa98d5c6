package render

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"gospark/plans/expr"
	"gospark/plans/physical"
)

var (
	columnID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#\d+L?`) })
	// planMarker finds a heading, a pipeline's number, an exchange or a stage, and an operator's figures.
	planMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(=+ .* =+)$|\*\((\d+)\)|\b((?:Broadcast|Reused)?Exchange|ShuffledRDD|ShuffledRowRDD)\b|\b(Stage \d+)|(\[rows=.*\])$`)
	})
)

// PaintPlan colours the markers in a plan's or a lineage's text, each pipeline in its own colour.
func PaintPlan(text string, screen Screen) string {
	if !screen.Colour {
		return text
	}
	return planMarker().ReplaceAllStringFunc(text, func(marker string) string {
		style := Bold
		switch groups := planMarker().FindStringSubmatch(marker); {
		case groups[2] != "":
			styles := [...]Style{"1;35", "1;34", "1;36"}
			number, _ := strconv.ParseUint(groups[2], 10, 64)
			style = styles[number%uint64(len(styles))]
		case groups[3] != "":
			style = "1;33"
		case groups[5] != "":
			style = Green
		}
		return screen.Paint(style, marker)
	})
}

// planArtist turns operators into steps.
type planArtist struct {
	*planPrinter
	pipelines map[physical.Plan]int
	// stages holds each stage under its last operator.
	stages map[physical.Plan]Stage
	drawn  map[physical.Plan]bool
	steps  int
}

// PlanPicture draws the physical plan as SVG, with its Stages and any Metrics. It is empty for a plan of over MaxSteps operators.
func PlanPicture(e Explanation) string {
	a := planArtist{planPrinter: newPlanPrinter(e.TimeZone), pipelines: map[physical.Plan]int{}, stages: map[physical.Plan]Stage{}, drawn: map[physical.Plan]bool{}}
	a.wholeStage, a.metrics = e.WholeStage, e.Metrics
	a.allPipelines(e.Physical, a.pipelines)
	for _, stage := range e.Stages {
		if _, known := a.stages[stage.Root]; !known {
			a.stages[stage.Root] = stage
		}
	}
	last := a.step(e.Physical, nil, nil)
	if a.steps > MaxSteps {
		return ""
	}
	return Diagram("The query's stages", last)
}

// step draws op, which stays in its parent's frames unless it begins others.
func (a *planArtist) step(op physical.Plan, stage, pipeline *Frame) *Step {
	a.steps++
	step := &Step{Title: OperatorName(op), Detail: columnID().ReplaceAllString(a.summary(op), ""), Exchange: isExchange(op)}
	if a.drawn[op] || a.steps > MaxSteps {
		step.Notes = []string{"computed once, as drawn elsewhere"}
		return step
	}
	a.drawn[op] = len(op.Children()) > 0
	if own, begins := a.stages[op]; begins {
		stage, pipeline = &Frame{fmt.Sprint("Stage ", own.ID), Counted(int64(own.Tasks), "task")}, nil
	} else if step.Exchange {
		stage = nil
	}
	if marker := strings.TrimSpace(pipelineMarker(a.pipelines[op])); marker == "" {
		pipeline = nil
	} else if pipeline == nil || pipeline.Label != marker {
		pipeline = &Frame{marker, "fused"}
	}
	if !step.Exchange {
		step.Stage, step.Pipeline = stage, pipeline
	}
	if metrics, ran := a.metrics[op]; ran {
		step.Figures, step.Notes = Counted(metrics.Rows, "row")+" · "+Duration(metrics.Time), metrics.Notes
	}
	for _, child := range op.Children() {
		step.Inputs = append(step.Inputs, a.step(child, stage, pipeline))
	}
	for _, subquery := range physical.Subqueries(op) {
		input := a.step(subquery.Plan.(physical.Plan), nil, nil)
		step.Inputs = append(step.Inputs, &Step{Title: "Subquery", Exchange: true, Inputs: []*Step{input}})
	}
	return step
}

func isExchange(op physical.Plan) bool {
	switch op.(type) {
	case *physical.Exchange, *physical.BroadcastExchange, *physical.ReusedExchange:
		return true
	}
	return false
}

// summary is the part of an operator's line that says most.
func (a *planArtist) summary(op physical.Plan) string {
	switch op := op.(type) {
	case *physical.Aggregate:
		summary := strings.Join(a.functions(op), ", ")
		if len(op.Keys) > 0 {
			summary += " by " + a.joined(op.Keys)
		}
		return strings.TrimSpace(summary)
	case *physical.Join:
		parts := []string{a.joinType(op.Type, op.Exists)}
		for i, key := range op.LeftKeys {
			parts = append(parts, a.Text(key)+" = "+a.Text(op.RightKeys[i]))
		}
		return strings.TrimSuffix(strings.Join(append(parts, a.optional(op.Condition)), ", "), ", ")
	case *physical.Exchange:
		return a.partitioning(op.Partitioning)
	case *physical.BroadcastExchange:
		return "one table for all tasks"
	case *physical.Sort:
		return a.joined(expr.Exprs(op.Order))
	case *physical.Scan:
		return a.columns(op.Attributes)
	}
	return strings.TrimSpace(strings.TrimPrefix(a.physicalLine(op), OperatorName(op)))
}
