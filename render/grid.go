package render

import (
	"slices"
	"strings"
)

// Grid is a table whose values have been written out: the first rows of a DataFrame, or a report.
type Grid struct {
	Columns []GridColumn
	Rows    [][]GridCell
	Footer  string
}

// GridColumn heads a column. A report's have no Type.
type GridColumn struct {
	Name, Type string
	Numeric    bool
}

// GridCell is one value.
type GridCell struct {
	Text string
	Null bool
}

// maxCell keeps one long value from swelling a notebook.
const maxCell = 200

// Grid writes the values out, cut to so many characters if that is positive.
func (t Table) Grid(truncate int) Grid {
	if truncate <= 0 {
		truncate = maxCell
	}
	g := Grid{Footer: t.footer()}
	for _, field := range t.Schema.Fields {
		g.Columns = append(g.Columns, GridColumn{field.Name, field.DataType.SimpleString(), field.DataType.Kind().IsNumeric()})
	}
	for _, values := range t.Rows {
		row := make([]GridCell, len(values))
		for i, value := range values {
			row[i] = GridCell{shorten(t.format(value, t.Schema.Fields[i].DataType), truncate), value == nil}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (g Grid) hasTypes() bool {
	return slices.ContainsFunc(g.Columns, func(c GridColumn) bool { return c.Type != "" })
}

// Plain lines the columns up with spaces, for a file or a pipe.
func (g Grid) Plain() string {
	widths := g.widths()
	header := make([]GridCell, len(g.Columns))
	for i, column := range g.Columns {
		header[i].Text = column.Name
	}
	var lines []string
	for _, row := range append([][]GridCell{header}, g.Rows...) {
		line := ""
		for i, cell := range row {
			line += Align(cell.Text, widths[i], false) + "  "
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return strings.TrimSuffix(strings.Join(append(lines, g.Footer), "\n"), "\n")
}

// widths are what the columns need to show all of their names and values.
func (g Grid) widths() []int {
	widths := make([]int, len(g.Columns))
	for i, column := range g.Columns {
		widths[i] = max(1, TextWidth(Printable(column.Name)), min(TextWidth(Printable(column.Type)), leastTextWidth))
		for _, row := range g.Rows {
			widths[i] = max(widths[i], TextWidth(Printable(row[i].Text)))
		}
	}
	return widths
}
