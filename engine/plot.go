package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"gospark/engine/host"
	"gospark/plans/sqlerr"
	"gospark/render/chart"
)

// Plotter chooses the kind of a chart.
type Plotter struct{ df DataFrame }

// Plot starts a chart. The engine reduces any number of rows to a few thousand points, when the chart is shown or saved.
//
//	sales.Plot().Line("day", "amount").By("shop").Title("Daily sales")
func (df DataFrame) Plot() Plotter { return Plotter{df} }

// Chart is shown when it is a cell's last value, and by Show and Display.
type Chart struct {
	df    DataFrame
	kind  chart.Kind
	title string
	x, y  plotColumn
	// series has no name until By.
	series plotColumn
	bins   int
}

// Bar has a bar for each value of x: the sum of y, or y itself if it is an aggregate such as Avg("price"),
// or the number of rows if there is no y.
func (p Plotter) Bar(x any, y ...any) Chart {
	return Chart{df: p.df, kind: chart.Bar, x: p.df.plotColumn("Bar", x).asCategory(), y: p.df.plotMeasure("Bar", optional("Bar", y, nil))}
}

// Line joins, in the order of x, the mean of y at each x. As for Bar, y may be an aggregate or be left out.
func (p Plotter) Line(x any, y ...any) Chart {
	return Chart{df: p.df, kind: chart.Line, x: p.df.plotColumn("Line", x), y: p.df.plotMeasure("Line", optional("Line", y, nil))}
}

// Scatter has a dot for each row. Past 5,000 rows, a dot stands for all those in a small part of the plot.
func (p Plotter) Scatter(x, y any) Chart {
	return Chart{df: p.df, kind: chart.Scatter, x: p.df.plotColumn("Scatter", x).ordered("Scatter"), y: p.df.plotColumn("Scatter", y).ordered("Scatter")}
}

// Hist counts the rows in each of so many equal ranges of x, or in up to 30 round ones.
func (p Plotter) Hist(x any, bins ...int) Chart {
	count := optional("Hist", bins, 0)
	if len(bins) > 0 && (count < 1 || count > maxBins) {
		panic(invalidArgument("Hist takes from 1 to %d bins, not %d.", maxBins, count))
	}
	return Chart{df: p.df, kind: chart.Histogram, x: p.df.plotColumn("Hist", x).ordered("Hist"), y: p.df.plotMeasure("Hist", nil), bins: count}
}

// By gives each value of a column its own colour. Past ten values, the rarest are drawn together.
func (c Chart) By(series any) Chart {
	c.series = c.df.plotColumn("By", series).asCategory()
	return c
}

// Title puts a title above the chart.
func (c Chart) Title(title string) Chart {
	c.title = title
	return c
}

// String describes the chart. It reads no rows.
func (c Chart) String() string {
	return "Chart[" + string(c.kind) + " of " + c.y.name + " by " + c.x.name + "]"
}

// Show displays the chart at once.
func (c Chart) Show() { c.df.SparkSession().output().Display(c.MIMEBundle()) }

// MIMEBundle gives the chart as text, and for a notebook as Vega-Lite and SVG too.
func (c Chart) MIMEBundle() host.Bundle {
	data, screen := c.compute(), c.df.SparkSession().screen()
	return host.Bundle{"text/plain": data.Text(screen), "image/svg+xml": data.SVG(), chart.VegaLiteType: data.VegaLite()}
}

// Save writes the chart to a file whose name ends in .svg, .png, .html or, for Vega-Lite, .json.
func (c Chart) Save(path string) {
	var content []byte
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		content = []byte(c.compute().SVG())
	case ".png":
		content = must(c.compute().PNG())
	case ".html":
		content = []byte(c.compute().HTML())
	case ".json":
		content = []byte(c.compute().VegaLite())
	default:
		panic(invalidArgument("Save writes .svg, .png, .html and .json files, and %q is none of those.", cmp.Or(path, "an empty name")))
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		panic(sqlerr.New("FAILED_WRITE", "The chart cannot be saved: %w.", err))
	}
}

// plotColumn is a column of a chart.
type plotColumn struct {
	name     string
	dataType DataType
	scale    chart.Scale
	value    Column
	// aggregated says that value is an aggregate already.
	aggregated bool
}

func (df DataFrame) plotColumn(method string, column any) plotColumn {
	values := columnList(method, []any{column})
	if len(values) != 1 || len(df.Select(column).fields()) != 1 {
		panic(invalidArgument("%s takes one column here. To draw several, Unpivot them and use By.", method))
	}
	field := df.Select(column).fields()[0]
	c := plotColumn{name: field.Name, dataType: field.DataType, scale: chart.Categories, value: Column{values[0]}}
	switch kind := field.DataType.Kind(); {
	case kind.IsIntegral():
		c.scale = chart.Integers
	case kind.IsNumeric():
		c.scale = chart.Numbers
	case field.DataType == DateType:
		c.scale = chart.Dates
	case field.DataType == TimestampType, field.DataType == TimestampNTZType:
		c.scale = chart.Times
	}
	return c
}

// plotMeasure is the y of a chart that groups rows.
func (df DataFrame) plotMeasure(method string, y any) plotColumn {
	if y == nil {
		y = Count(Lit(1)).Alias("rows")
	}
	c := df.plotColumn(method, y)
	if !c.dataType.Kind().IsNumeric() {
		panic(c.unfit(method, "numbers"))
	}
	c.aggregated = Try(func() { df.Agg(c.value) }) == nil
	return c
}

func (c plotColumn) asCategory() plotColumn {
	c.scale = chart.Categories
	return c
}

func (c plotColumn) ordered(method string) plotColumn {
	if c.scale == chart.Categories {
		panic(c.unfit(method, "numbers, dates or timestamps"))
	}
	return c
}

func (c plotColumn) unfit(method, wanted string) *Error {
	return sqlerr.New("PLOT_NOT_NUMERIC_COLUMN_ARGUMENT", "%s needs %s, and `%s` is %s. Cast it, or read the file with a schema or inferSchema.",
		method, wanted, c.name, c.dataType.SimpleString())
}

// position is the column as it is placed on its axis: a double, unless it is a category.
func (c plotColumn) position() Column {
	switch c.scale {
	case chart.Categories:
		return c.value
	case chart.Dates:
		return UnixDate(c.value).Cast(DoubleType).Mul(86_400_000)
	case chart.Times:
		return TimestampDiff("MILLISECOND", Expr("TIMESTAMP_NTZ '1970-01-01 00:00:00'"), c.value.Cast(TimestampNTZType)).Cast(DoubleType)
	}
	return c.value.Cast(DoubleType)
}
