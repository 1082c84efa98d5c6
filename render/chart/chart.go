// Package chart writes a few thousand points as Vega-Lite, SVG, PNG and text.
// Values in, text out: it may import render.
package chart

import (
	"cmp"
	"slices"
)

// Kind is what marks a chart has.
type Kind string

// The kinds.
const (
	Bar       Kind = "Bar"
	Line      Kind = "Line"
	Scatter   Kind = "Scatter"
	Histogram Kind = "Hist"
)

// Scale is what the numbers along an axis mean.
type Scale uint8

// The scales.
const (
	Numbers Scale = iota
	// Integers are Numbers with no ticks between them.
	Integers
	// Times and Dates are the milliseconds since 1970 of a clock on the wall.
	Times
	Dates
	// Categories are positions in the axis's Labels.
	Categories
)

// Axis is one direction of a chart, or its series.
type Axis struct {
	Title  string
	Scale  Scale
	Labels []string
}

// Chart is data that is ready to draw.
type Chart struct {
	Kind Kind
	// Note says what was merged or left out.
	Title, Note string
	// Series has no Labels if there is only one.
	X, Y, Series Axis
	// Points are finite, and a Line's and a Histogram's are in the order of X.
	Points []Point
}

// Point is a bar, a bin, a dot or a line's corner.
type Point struct {
	X, Y float64
	// End is where a bin that starts at X ends.
	End    float64
	Series int
	// Rows is how many rows a dot stands for.
	Rows int64
}

// MaxSeries is the number of colours that can be told apart.
const MaxSeries = 10

var palette = [MaxSeries]string{"#4c84c4", "#f08a24", "#dc5252", "#46b3ab", "#55a14b", "#b279c9", "#d9b430", "#f58fa8", "#a0755c", "#98a0a8"}

func (c Chart) seriesCount() int { return max(1, len(c.Series.Labels)) }

// mostRows is the most that one dot stands for.
func (c Chart) mostRows() int64 {
	return slices.MaxFunc(append([]Point{{Rows: 1}}, c.Points...), func(a, b Point) int { return cmp.Compare(a.Rows, b.Rows) }).Rows
}

// bases gives the height at which each bar starts: a histogram's series are stacked.
func (c Chart) bases() []float64 {
	bases := make([]float64, len(c.Points))
	for i, p := range c.Points {
		if c.Kind == Histogram && i > 0 && c.Points[i-1].X == p.X {
			bases[i] = bases[i-1] + c.Points[i-1].Y
		}
	}
	return bases
}

// rulers measure the points, with about so many ticks on each axis.
func (c Chart) rulers(xTicks, yTicks int) (x, y ruler) {
	var xs, ys []float64
	for i, base := range c.bases() {
		p := c.Points[i]
		xs, ys = append(xs, p.X), append(ys, base+p.Y)
		if c.Kind == Histogram {
			xs = append(xs, p.End)
		}
	}
	if c.Kind == Bar || c.Kind == Histogram {
		ys = append(ys, 0)
	}
	return newRuler(c.X, xs, xTicks, c.Kind == Scatter), newRuler(c.Y, ys, yTicks, true)
}
