package engine

import (
	"math"

	"gospark/engine/host"
	"gospark/engine/internal/backend"
	"gospark/render"
)

const defaultShowRows, defaultShowWidth = 20, 20

// Show prints the first rows as a table.
//
//	Show()                    20 rows, with cells cut to 20 characters
//	Show(n)                   n rows
//	Show(n, false)            whole cells
//	Show(n, width)            cells cut to width
//	Show(n, width, true)      a line for each value
func (df DataFrame) Show(args ...any) { df.SparkSession().output().Text(df.ShowString(args...) + "\n") }

// ShowString returns the table that Show prints.
func (df DataFrame) ShowString(args ...any) string {
	if len(args) == 1 {
		if truncate, ok := args[0].(bool); ok {
			args = []any{nil, truncate}
		}
	}
	options, width := trailing("Show", args, 3), defaultShowWidth
	switch truncate := options.at(1); truncate {
	case false:
		width = 0
	case true, nil:
	default:
		width = argument[int]("Show", truncate)
	}
	vertical := keyword(options, 2, false)
	table := df.firstRows("show", keyword(options, 0, defaultShowRows))
	if vertical {
		return table.VerticalText(width)
	}
	return table.Text(width)
}

// firstRows reads one row more than it gives, to learn whether there are others.
func (df DataFrame) firstRows(action string, n int) render.Table {
	n = min(max(n, 0), math.MaxInt32-1)
	rows := df.Limit(n + 1).values(action)
	return render.Table{Schema: df.checked().schema, Rows: rows[:min(n, len(rows))], More: len(rows) > n, TimeZone: df.SparkSession().settings().TimeZone}
}

// MIMEBundle gives the first rows as text and as HTML. It is how a cell displays a DataFrame.
func (df DataFrame) MIMEBundle() host.Bundle {
	session := df.SparkSession()
	settings, screen := session.settings(), session.screen()
	table := df.firstRows("display", settings.DisplayRows)
	bundle := host.Bundle{"text/plain": table.Text(settings.DisplayWidth), "text/html": table.Grid(0).HTML()}
	if screen.Columns > 0 {
		if _, chosen := session.config.Changed()["spark.sql.repl.eagerEval.truncate"]; !chosen {
			settings.DisplayWidth = 0
		}
		bundle["text/plain"] = table.Grid(settings.DisplayWidth).Boxed(screen)
	}
	return bundle
}

// PrintSchema prints the columns and their types as a tree, down to the depth given or to its leaves.
func (df DataFrame) PrintSchema(depth ...int) {
	df.SparkSession().output().Text(df.checked().schema.TreeString(optional("PrintSchema", depth, 0)) + "\n")
}

// Explain prints the plan. Explain(true) adds the logical plans. The modes are Spark's "simple",
// "extended", "formatted", "cost" and "codegen", and "stages" (the scheduler's stages), "rules"
// (each rewrite of the optimizer) and "analyze" (runs the query, and gives rows and time per operator).
// A notebook also gets the stages as a picture.
func (df DataFrame) Explain(mode ...any) {
	session := df.SparkSession()
	illustrator, draws := df.engine().(backend.Illustrator)
	if !draws || !session.screen().Pictures {
		session.showPlan(df.ExplainString(mode...), "")
		return
	}
	text, picture, err := illustrator.Illustrate(df.context(), df.plan(), explainMode(mode))
	check(err)
	session.showPlan(text, picture)
}

func (s *SparkSession) screen() render.Screen { return host.ScreenOf(s.output()) }

// showPlan prints a plan, and then displays its picture if it has one.
func (s *SparkSession) showPlan(text, picture string) {
	s.output().Text(render.PaintPlan(text, s.screen()) + "\n")
	if picture != "" {
		s.output().Display(host.Bundle{"text/plain": "", "image/svg+xml": picture})
	}
}

// ExplainString returns the text that Explain prints.
func (df DataFrame) ExplainString(mode ...any) string {
	return must(df.engine().Explain(df.context(), df.plan(), explainMode(mode)))
}

func explainMode(arguments []any) string {
	switch mode := optional("Explain", arguments, nil); mode {
	case nil, false:
		return "simple"
	case true:
		return "extended"
	default:
		return argument[string]("Explain", mode)
	}
}
