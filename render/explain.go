package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gospark/plans/estimate"
	"gospark/plans/logical"
	"gospark/plans/optimizer"
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

// ExplainMode says what Explain shows.
type ExplainMode uint8

// Spark's modes, and then ours.
const (
	ExplainSimple ExplainMode = iota
	ExplainExtended
	ExplainFormatted
	ExplainCost
	ExplainCodegen
	ExplainStages
	ExplainAnalyze
	ExplainRules
)

var explainModeNames = []string{"simple", "extended", "formatted", "cost", "codegen", "stages", "analyze", "rules"}

// ParseExplainMode reads a mode's name, in any letter case.
func ParseExplainMode(name string) (ExplainMode, error) {
	if i := slices.Index(explainModeNames, strings.ToLower(name)); i >= 0 {
		return ExplainMode(i), nil
	}
	return 0, sqlerr.New("INVALID_PARAMETER_VALUE", "Unknown explain mode: %s. Accepted explain modes are '%s'.",
		name, strings.Join(explainModeNames, "', '"))
}

// Explanation is what is known of one query. Each mode reads only what it shows.
type Explanation struct {
	Parsed, Analyzed, Optimized logical.Plan
	Physical                    physical.Plan
	// WholeStage says that operators are fused, and so marked *(n).
	WholeStage bool
	// TimeZone is that of timestamp literals. Nil means UTC.
	TimeZone *time.Location
	Rewrites []optimizer.Rewrite
	// Closures has a line on each Go func of the query.
	Closures []string
	Programs []Program
	Stages   []Stage
	Metrics  map[physical.Plan]OperatorMetrics
}

// Program is what the pipeline *(Pipeline) runs.
type Program struct {
	Pipeline int
	Lines    []string
}

// Stage is the operators from Root down to the Roots of the stages that feed it, its Parents.
type Stage struct {
	ID, Tasks int
	Root      physical.Plan
	Parents   []int
}

// OperatorMetrics is what an operator did in one run.
type OperatorMetrics struct {
	// Rows is the number that it gave.
	Rows int64
	// Objects is the number of Go values that it made of columns, or got from its func.
	Objects int64
	// Spilled is the bytes that it wrote to disk for want of memory.
	Spilled int64
	Time    time.Duration
	Notes   []string
}

// Explain describes a query. The text ends in a line break.
func Explain(mode ExplainMode, e Explanation) string {
	return explainPlans(mode, e) + Closures(e.Closures)
}

// Closures is the section that follows a plan or a lineage, with a line on each Go func. Without any it is empty.
func Closures(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n" + explainSection("Closures", strings.Join(lines, "\n")+"\n")
}

func explainPlans(mode ExplainMode, e Explanation) string {
	p := newPlanPrinter(e.TimeZone)
	p.wholeStage = e.WholeStage
	switch mode {
	case ExplainExtended:
		return strings.Join([]string{
			explainSection("Parsed Logical Plan", p.logicalTree(e.Parsed)),
			explainSection("Analyzed Logical Plan", outputLine(e.Analyzed)+p.logicalTree(e.Analyzed)),
			explainSection("Optimized Logical Plan", p.logicalTree(e.Optimized)),
			explainSection("Physical Plan", p.physicalTree(e.Physical)),
		}, "\n")
	case ExplainFormatted:
		return p.formatted(e.Physical)
	case ExplainCost:
		p.estimator = estimate.New()
		return explainSection("Optimized Logical Plan", p.logicalTree(e.Optimized)) + "\n" +
			explainSection("Physical Plan", p.physicalTree(e.Physical))
	case ExplainCodegen:
		return p.programs(e.Physical, e.Programs)
	case ExplainStages:
		return explainSection("Stages", p.stages(e.Physical, e.Stages))
	case ExplainRules:
		return p.rewrites(e)
	case ExplainAnalyze:
		p.metrics = e.Metrics
	}
	return explainSection("Physical Plan", p.physicalTree(e.Physical))
}

// LogicalPlan writes a plan, resolved or not, as a tree.
func LogicalPlan(plan logical.Plan) string { return newPlanPrinter(nil).logicalTree(plan) }

func explainSection(title, body string) string { return "== " + title + " ==\n" + body }

func outputLine(plan logical.Plan) string {
	var columns []string
	for _, column := range plan.Output() {
		columns = append(columns, column.Name+": "+column.DataType.SimpleString())
	}
	return abridged(columns, ", ") + "\n"
}

// rewrites shows the plan before and after each change, with the operators that went marked - and the new ones +.
func (p *planPrinter) rewrites(e Explanation) string {
	sections := []string{explainSection("Analyzed Logical Plan", p.logicalTree(e.Analyzed))}
	for _, rewrite := range e.Rewrites {
		if before, after := p.logicalTree(rewrite.Before), p.logicalTree(rewrite.After); before != after {
			sections = append(sections, fmt.Sprintf("=== Applying Rule %s ===\nBefore:\n%sAfter:\n%s",
				strings.Join(rewrite.Rules, ", "), markChanges(before, after, "- "), markChanges(after, before, "+ ")))
		}
	}
	return strings.Join(append(sections, explainSection("Optimized Logical Plan", p.logicalTree(e.Optimized))), "\n")
}

// markChanges marks the operators of tree that other does not have, at any depth.
func markChanges(tree, other, mark string) string {
	operator := func(line string) string { return strings.TrimLeft(line, " :+-") }
	shared := map[string]int{}
	for line := range strings.Lines(other) {
		shared[operator(line)]++
	}
	var text strings.Builder
	for line := range strings.Lines(tree) {
		if shared[operator(line)]--; shared[operator(line)] >= 0 {
			text.WriteString("  " + line)
		} else {
			text.WriteString(mark + line)
		}
	}
	return text.String()
}
