package chart

import (
	"cmp"
	"math"
	"strings"

	"gospark/render"
)

const (
	defaultColumns, mostColumns = 80, 110
	plotRows                    = 13
	// markers tell series apart where there are no colours.
	markers = "●x+o*#%@=~"
)

// Text draws the chart within a terminal's width.
func (c Chart) Text(screen render.Screen) string {
	screen.Columns = min(cmp.Or(screen.Columns, defaultColumns), mostColumns) - 1
	var lines []string
	heading := func(style render.Style, text string) {
		if text != "" {
			lines = append(lines, screen.Paint(style, render.Clip(text, screen.Columns)))
		}
	}
	heading(render.Bold, c.Title)
	heading(render.Faint, c.Y.Title+" by "+strings.TrimSuffix(c.X.Title+" and "+c.Series.Title, " and "))
	switch {
	case len(c.Points) == 0:
	case c.Kind == Bar || c.Kind == Histogram:
		lines = append(lines, c.textBars(screen)...)
	default:
		lines = append(append(lines, c.textPlot(screen)...), c.textLegend(screen)...)
	}
	for _, line := range render.Wrap("", c.Note, screen.Columns) {
		heading(render.Faint, line)
	}
	return strings.Join(lines, "\n")
}

// textBars gives each bar a line. Negative ones grow to the left.
func (c Chart) textBars(screen render.Screen) []string {
	labels := make([]string, len(c.Points))
	var low, high float64
	var labelWidth, seriesWidth, valueWidth int
	for i, p := range c.Points {
		if i == 0 || p.X != c.Points[i-1].X {
			labels[i] = c.barLabel(p)
		}
		low, high = min(low, p.Y), max(high, p.Y)
		labelWidth, valueWidth = max(labelWidth, render.TextWidth(render.Printable(labels[i]))), max(valueWidth, len(number(p.Y)))
	}
	for _, label := range c.Series.Labels {
		seriesWidth = min(max(seriesWidth, 1+render.TextWidth(render.Printable(label))), screen.Columns/5)
	}
	labelWidth = min(labelWidth, screen.Columns/3)
	room := float64(max(1, screen.Columns-labelWidth-seriesWidth-valueWidth-4))
	span := cmp.Or(high-low, 1)
	zero := int(math.Round(-low / span * room))
	lines := make([]string, len(c.Points))
	for i, p := range c.Points {
		eighths := int(math.Round(math.Abs(p.Y) / span * room * 8))
		before, after := "", strings.Repeat("█", eighths/8)+[...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
		if p.Y < 0 {
			before, after = strings.Repeat("█", min((eighths+4)/8, zero)), ""
		}
		lines[i] = render.Align(labels[i], labelWidth, c.Kind == Histogram)
		if seriesWidth > 0 {
			lines[i] += render.Align(" "+c.Series.Labels[p.Series], seriesWidth, false)
		}
		ink := render.Ink(p.Series)
		lines[i] += " " + screen.Paint(ink, render.Align(before, zero, true)) + screen.Paint(render.Faint, "│") + screen.Paint(ink, after) + " " + number(p.Y)
	}
	return lines
}

func (c Chart) barLabel(p Point) string {
	if c.Kind == Bar {
		return c.X.Labels[int(p.X)]
	}
	width := p.End - p.X
	switch span := c.Points[len(c.Points)-1].End - c.Points[0].X; {
	case c.X.Scale.isTime():
		return c.X.Scale.label(p.X, width, max(span, day))
	case c.X.Scale == Integers && width == 1:
		return Integers.label(p.X, 1, span)
	case math.Abs(Numbers.Step(width*0.999)-width) > width*1e-6:
		width /= 10 // edges that are not round need another digit
	}
	return Numbers.label(p.X, width, 0) + " to " + Numbers.label(p.End, width, 0)
}

// dots is a canvas of Braille patterns, each two dots wide and four high.
type dots struct {
	patterns [plotRows][]rune
	series   [plotRows][]int
}

func (d *dots) set(at spot, series int) {
	x, y := int(math.Round(at.x)), int(math.Round(at.y))
	d.patterns[y/4][x/2] |= 0x2800 | [2][4]rune{{1, 2, 4, 0x40}, {8, 0x10, 0x20, 0x80}}[x%2][y%4]
	d.series[y/4][x/2] = series
}

func (d *dots) join(from, to spot, series int) {
	steps := math.Ceil(max(math.Abs(to.x-from.x), math.Abs(to.y-from.y)))
	for step := range int(steps) {
		share := float64(step) / steps
		d.set(spot{from.x + (to.x-from.x)*share, from.y + (to.y-from.y)*share}, series)
	}
}

func (c Chart) textPlot(screen render.Screen) (lines []string) {
	x, y := c.rulers(max(2, screen.Columns/14), 4)
	dotRow := func(value float64) float64 { return (1 - y.share(value)) * (4*plotRows - 1) }
	var labels [plotRows]string
	margin := 0
	for _, t := range y.ticks {
		labels[int(math.Round(dotRow(t.value)))/4], margin = t.label, max(margin, len(t.label))
	}
	columns := max(1, screen.Columns-margin-2)
	var d dots
	for row := range plotRows {
		d.patterns[row], d.series[row] = make([]rune, columns), make([]int, columns)
	}
	previous := map[int]spot{}
	for _, p := range c.Points {
		at := spot{x.share(p.X) * float64(2*columns-1), dotRow(p.Y)}
		if from, begun := previous[p.Series]; begun && c.Kind == Line {
			d.join(from, at, p.Series)
		}
		d.set(at, p.Series)
		previous[p.Series] = at
	}
	for row, label := range labels {
		edge := " ┤"
		if label == "" {
			edge = " │"
		}
		line := screen.Paint(render.Faint, render.Align(label, margin, true)+edge)
		for column, pattern := range d.patterns[row] {
			line += c.mark(pattern, d.series[row][column], screen)
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	axis, names := textAxis(x, columns)
	indent := strings.Repeat(" ", margin+1)
	return append(lines, screen.Paint(render.Faint, indent+"└"+axis), screen.Paint(render.Faint, indent+" "+names))
}

func (c Chart) mark(pattern rune, series int, screen render.Screen) string {
	switch {
	case pattern == 0:
		return " "
	case !screen.Colour && c.seriesCount() > 1:
		return string([]rune(markers)[series])
	}
	return screen.Paint(render.Ink(series), string(pattern))
}

// textAxis gives the rule below a plot, and as many of its labels as fit.
func textAxis(x ruler, columns int) (rule, labels string) {
	marks := []rune(strings.Repeat("─", columns))
	for _, t := range x.ticks {
		label := render.Clip(t.label, min(labelColumns, columns))
		column, width, used := int(math.Round(x.share(t.value)*float64(2*columns-1)))/2, render.TextWidth(label), render.TextWidth(labels)
		if start := min(max(column-width/2, 0), columns-width); start > used || used == 0 {
			marks[column], labels = '┬', labels+strings.Repeat(" ", start-used)+label
		}
	}
	return string(marks), labels
}

func (c Chart) textLegend(screen render.Screen) (lines []string) {
	used := screen.Columns
	for series, label := range c.Series.Labels {
		label = render.Clip(label, min(labelColumns, screen.Columns-4))
		width := render.TextWidth(label) + 4
		if used += width; used > screen.Columns {
			lines, used = append(lines, ""), width
		}
		lines[len(lines)-1] += "  " + c.mark('●', series, screen) + " " + label
	}
	return lines
}
