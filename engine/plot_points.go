package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gospark/plans/logical"
	"gospark/plans/types"
	"gospark/render"
	"gospark/render/chart"
)

// What a chart holds at most, whatever the size of its DataFrame.
const (
	maxBars, maxBins, defaultBins = 100, 500, 30
	maxLinePoints, maxDots        = 1000, 5000
	// exactLineRows is the most rows that are grouped by every distinct x, to see whether there are few.
	exactLineRows = 1_000_000
	// largestPlotted keeps sums and differences of values finite. NaN is larger, to Spark.
	largestPlotted = 1e290
)

// The columns that a chart adds to its DataFrame.
const plotX, plotY, plotSeries, plotOrder = "__plot_x", "__plot_y", "__plot_series", "__plot_order"

// plotting reduces rows to points, with DataFrame operations that any backend can run.
type plotting struct {
	Chart
	rows  DataFrame
	data  chart.Chart
	notes []string
	// count is the number of rows, and the others are the ranges of their x and y.
	count                    int64
	xLow, xHigh, yLow, yHigh float64
	// merged says that some point stands for several rows.
	merged bool
}

func (c Chart) compute() chart.Chart {
	p := &plotting{Chart: c, data: chart.Chart{
		Kind: c.kind, Title: c.title, X: chart.Axis{Title: c.x.name, Scale: c.x.scale}, Y: chart.Axis{Title: c.y.name, Scale: c.y.scale},
		Series: chart.Axis{Title: c.series.name, Scale: chart.Categories},
	}}
	p.selectRows()
	p.numberSeries()
	switch {
	case p.count == 0:
		p.note("there are no rows to draw")
	case c.x.scale == chart.Categories:
		p.groupByCategory()
	case c.kind == chart.Line:
		p.groupAlongX()
	case c.kind == chart.Scatter:
		p.thinDots()
	default:
		p.countBins()
	}
	if p.merged && !c.y.aggregated && c.kind == chart.Bar {
		p.data.Y.Title = "sum(" + c.y.name + ")"
	} else if p.merged && !c.y.aggregated && c.kind == chart.Line {
		p.data.Y.Title, p.data.Y.Scale = "avg("+c.y.name+")", chart.Numbers
	}
	slices.SortStableFunc(p.data.Points, func(a, b chart.Point) int {
		return cmp.Or(cmp.Compare(a.X, b.X), a.Series-b.Series, cmp.Compare(a.Y, b.Y))
	})
	p.data.Note = strings.Join(p.notes, "; ")
	return p.data
}

func (p *plotting) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// selectRows keeps the rows that have a place in the plot, and measures them.
func (p *plotting) selectRows() {
	added := map[string]Column{plotX: p.x.position(), plotY: Lit(0.0), plotSeries: Lit(int64(0))}
	x, y := Col(plotX), Col(plotY)
	if !p.y.aggregated {
		added[plotY] = p.y.position()
	}
	if p.series.name != "" {
		added[plotSeries] = p.series.value
	}
	if p.x.scale == chart.Categories {
		added[plotOrder], x = MonotonicallyIncreasingID(), Lit(0.0)
	}
	drawable := Abs(x).Le(largestPlotted).And(Abs(y).Le(largestPlotted))
	rows := p.df.WithColumns(added)
	found := rows.Agg(Count(Lit(1)), CountIf(drawable),
		Min(When(drawable, x)), Max(When(drawable, x)), Min(When(drawable, y)), Max(When(drawable, y))).values("plot")[0]
	p.rows, p.count = rows.Filter(drawable), found[1].(int64)
	if left := found[0].(int64) - p.count; left > 0 {
		p.note("%s left out for NULL, NaN or infinity", render.Counted(left, "row"))
	}
	if p.count > 0 {
		p.xLow, p.xHigh, p.yLow, p.yHigh = found[2].(float64), found[3].(float64), found[4].(float64), found[5].(float64)
	}
}

func labelOf(column string) Column { return Coalesce(Col(column).Cast(StringType), Lit("NULL")) }

// numberSeries replaces each row's series by its position in the legend.
func (p *plotting) numberSeries() {
	if p.series.name == "" || p.count == 0 {
		return
	}
	commonest := p.rows.GroupBy(plotSeries).Count().Select(labelOf(plotSeries).Alias("label"), "count").
		OrderBy(Desc("count"), "label").Limit(chart.MaxSeries + 1).values("plot")
	labels := mapSlice(commonest, func(row []types.Value) string { return row[0].(string) })
	many := len(labels) > chart.MaxSeries
	if many {
		labels = labels[:chart.MaxSeries-1]
		p.note("all but the %d commonest values of %s are drawn together", len(labels), p.series.name)
	}
	slices.SortFunc(labels, compareLabels)
	labels = slices.Compact(labels)
	number := When(Lit(false), int64(0))
	for i, label := range labels {
		number = number.When(labelOf(plotSeries).Eq(label), int64(i))
	}
	if many {
		labels = append(labels, "(others)")
	}
	p.rows, p.data.Series.Labels = p.rows.WithColumn(plotSeries, number.Otherwise(int64(len(labels)-1))), distinctLabels(labels)
}

// compareLabels puts numbers in their order, and before any text.
func compareLabels(a, b string) int {
	value := func(label string) float64 {
		if number, err := strconv.ParseFloat(label, 64); err == nil {
			return number
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(a, b))
}

// distinctLabels shortens labels, and numbers any that then look alike.
func distinctLabels(labels []string) []string {
	seen := map[string]int{}
	return mapSlice(labels, func(label string) string {
		label = render.Clip(label, 80)
		if seen[label]++; seen[label] > 1 {
			return fmt.Sprintf("%s (%d)", label, seen[label])
		}
		return label
	})
}

// height is the aggregate that gives a group's y.
func (p *plotting) height() Column {
	switch {
	case p.y.aggregated:
		return p.y.value.Cast(DoubleType)
	case p.kind == chart.Bar:
		return Sum(plotY)
	case p.kind == chart.Scatter:
		return First(plotY)
	}
	return Avg(plotY)
}

// add makes a point of a row that holds a series, a y and a number of rows.
func (p *plotting) add(x, end float64, row []types.Value) {
	if y, ok := row[1].(float64); ok && math.Abs(y) < 1e305 {
		p.data.Points = append(p.data.Points, chart.Point{X: x, End: end, Y: y, Series: int(row[0].(int64)), Rows: row[2].(int64)})
		p.merged = p.merged || row[2].(int64) > 1
	}
}

// grouped gives what add takes, and then more aggregates, for each series and value of the keys.
func (p *plotting) grouped(keys []any, more ...any) DataFrame {
	names := []any{plotSeries, "height", "count"}
	aggregates := []any{p.height().Alias("height"), Count(Lit(1)).Alias("count")}
	for i, aggregate := range more {
		names, aggregates = append(names, fmt.Sprint("more", i)), append(aggregates, aggregate.(Column).Alias(fmt.Sprint("more", i)))
	}
	return p.rows.GroupBy(append(keys, plotSeries)...).Agg(aggregates...).Select(names...)
}

// rowOrder says whether a plan sorts its rows, and if not whether it keeps the order of its source.
func rowOrder(plan logical.Plan) (sorted, kept bool) {
	switch plan := plan.(type) {
	case *logical.Sort:
		return true, true
	case *logical.Aggregate, *logical.Deduplicate, *logical.Repartition, *logical.Window, *logical.Join, *logical.UsingJoin, *logical.SetOperation:
		return false, false
	case *logical.Frame:
		return rowOrder(cmp.Or(plan.Analyzed, plan.Child))
	}
	if children := plan.Children(); len(children) > 0 {
		return rowOrder(children[0])
	}
	return false, true
}

// categories chooses the values of x to draw, in the order of the rows where that means something.
func (p *plotting) categories() []string {
	sorted, kept := rowOrder(p.df.plan())
	inRowOrder := sorted || kept && p.x.dataType == StringType
	all := p.rows.GroupBy(plotX).Agg(Abs(p.height()).Alias("size"), Min(plotOrder).Alias("first")).Select(labelOf(plotX).Alias("label"), "first", "size")
	most, which, order := maxBars, "largest", []any{Desc("size"), "label"}
	if p.kind == chart.Line {
		most = maxLinePoints
	}
	if sorted {
		which, order = "first", []any{"first"}
	}
	chosen := all.OrderBy(order...).Limit(most + 1).values("plot")
	if len(chosen) > most {
		chosen = chosen[:most]
		p.note("the %s %s of %s values of %s", which, render.Count(int64(most)), render.Count(all.Count()), p.x.name)
		p.rows = p.rows.Filter(labelOf(plotX).IsIn(mapSlice(chosen, func(row []types.Value) string { return row[0].(string) })))
		inRowOrder = sorted
		if p.kind == chart.Bar {
			return mapSlice(chosen, func(row []types.Value) string { return row[0].(string) })
		}
	}
	slices.SortFunc(chosen, func(a, b []types.Value) int {
		if inRowOrder {
			return cmp.Compare(a[1].(int64), b[1].(int64))
		}
		return compareLabels(a[0].(string), b[0].(string))
	})
	return mapSlice(chosen, func(row []types.Value) string { return row[0].(string) })
}

func (p *plotting) groupByCategory() {
	var labels []string
	positions := map[string]int{}
	for _, label := range p.categories() {
		if _, known := positions[label]; !known { // NULL and the text NULL are one bar
			positions[label], labels = len(labels), append(labels, label)
		}
	}
	p.data.X.Labels = distinctLabels(labels)
	for _, row := range p.grouped([]any{labelOf(plotX)}, First(labelOf(plotX))).Limit(len(labels) * chart.MaxSeries).values("plot") {
		if position, chosen := positions[row[3].(string)]; chosen {
			p.add(float64(position), 0, row)
		}
	}
}

// cell numbers the equal parts of a range, from 0 to parts-1. A value on an edge stays there, however the division rounds.
func cell(column string, low, width float64, parts int) Column {
	return Greatest(Lit(0), Least(Floor(Col(column).Sub(low).Div(width).Add(1e-9)), Lit(parts-1)))
}

func cellOfRange(column string, scale chart.Scale, low, high float64, parts int) Column {
	low, high = scale.Widen(low, high)
	return cell(column, low, (high-low)/float64(parts), parts)
}

func (p *plotting) seriesCount() int { return max(1, len(p.data.Series.Labels)) }

func (p *plotting) groupAlongX() {
	groupBy := func(key Column) [][]types.Value {
		return p.grouped([]any{key}, Min(plotX), Max(plotX)).Limit(maxLinePoints*p.seriesCount() + 1).values("plot")
	}
	var groups [][]types.Value
	if p.count <= exactLineRows {
		groups = groupBy(Col(plotX))
	}
	if groups == nil || len(groups) > maxLinePoints*p.seriesCount() {
		groups = groupBy(cellOfRange(plotX, p.x.scale, p.xLow, p.xHigh, maxLinePoints))
	}
	if slices.ContainsFunc(groups, func(row []types.Value) bool { return row[3] != row[4] }) {
		p.note("%s in %s equal ranges of %s", render.Counted(p.count, "row"), render.Count(maxLinePoints), p.x.name)
	}
	for _, row := range groups {
		p.add(row[3].(float64)/2+row[4].(float64)/2, 0, row)
	}
}

func (p *plotting) thinDots() {
	dots := p.rows.Select(plotSeries, plotY, Lit(int64(1)), plotX).Limit(maxDots)
	if p.count > maxDots {
		side := int(math.Sqrt(float64(maxDots / p.seriesCount())))
		dots = p.grouped([]any{cellOfRange(plotX, p.x.scale, p.xLow, p.xHigh, side), cellOfRange(plotY, p.y.scale, p.yLow, p.yHigh, side)}, First(plotX))
		p.note("%s in a grid of %d by %[2]d, with a dot for one row of each part", render.Counted(p.count, "row"), side)
	}
	for _, row := range dots.values("plot") {
		p.add(row[3].(float64), 0, row)
	}
}

func (p *plotting) countBins() {
	low, high := p.x.scale.Widen(p.xLow, p.xHigh)
	width, bins := (high-low)/float64(max(p.bins, 1)), p.bins
	if bins == 0 {
		width = p.x.scale.Step((high - low) / (defaultBins - 2))
		low = math.Floor(p.xLow/width+1e-9) * width
		bins = int((p.xHigh-low)/width+1e-9) + 1
	}
	bin, filled := cell(plotX, low, width, bins), map[int64]bool{}
	add := func(i int64, row []types.Value) { p.add(low+float64(i)*width, low+float64(i+1)*width, row) }
	for _, row := range p.grouped([]any{bin}, First(bin)).values("plot") {
		filled[row[3].(int64)] = true
		add(row[3].(int64), row)
	}
	for i := range int64(bins) {
		if !filled[i] {
			add(i, []types.Value{int64(0), 0.0, int64(0)})
		}
	}
}
