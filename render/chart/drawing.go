package chart

import (
	"math"

	"gospark/render"
)

const (
	plotWidth, plotHeight = 560.0, 280.0
	// letterWidth is about that of a label's letters.
	letterWidth  = 6.4
	labelColumns = 24
	// maxCorners is the most points of a line that also get a dot.
	maxCorners   = 40
	leastOpacity = 0.25
)

type spot struct{ x, y float64 }

// pen says how text is set. Its anchor is the share of the text that lies before its spot.
type pen struct {
	size, anchor, angle float64
	faint               bool
}

// canvas is where a chart is drawn: an SVG document or a bitmap.
type canvas interface {
	rect(from, to spot, colour string)
	line(through []spot, width float64, colour string)
	dot(at spot, colour string, opacity float64)
	text(at spot, text string, p pen)
}

// drawing is a chart's layout.
type drawing struct {
	Chart
	canvas
	x, y                     ruler
	left, top, width, height float64
	labelAngle               float64
}

func widestLabel(ticks []tick) (width float64) {
	for _, t := range ticks {
		width = max(width, letterWidth*float64(render.TextWidth(render.Clip(t.label, labelColumns))))
	}
	return width
}

func (c Chart) newDrawing(to canvas) *drawing {
	d := &drawing{Chart: c, canvas: to, top: 18}
	d.x, d.y = c.rulers(7, 6)
	if c.Title != "" {
		d.top += 22
	}
	if c.Note != "" {
		d.top += 16
	}
	below, labels := 48.0, widestLabel(d.x.ticks)
	d.left = max(38+widestLabel(d.y.ticks), labels/2)
	if (labels+6)*float64(len(d.x.ticks)) > plotWidth {
		d.labelAngle, below, d.left = 45, below+0.7*labels, max(d.left, 0.7*labels)
	}
	right := max(20, labels/2)
	for _, label := range append([]string{c.Series.Title}, c.Series.Labels...) {
		if len(c.Series.Labels) > 0 {
			right = max(right, 48+widestLabel([]tick{{label: label}}))
		}
	}
	d.width, d.height = math.Ceil(d.left+plotWidth+right), math.Ceil(d.top+plotHeight+below)
	return d
}

func (d *drawing) spot(x, y float64) spot {
	return spot{d.left + plotWidth*d.x.share(x), d.top + plotHeight*(1-d.y.share(y))}
}

func (d *drawing) draw() {
	d.text(spot{12, 24}, render.Clip(d.Title, int(d.width/8.5)), pen{size: 15})
	d.text(spot{12, d.top - 14}, render.Clip(d.Note, int(d.width/5.6)), pen{size: 11, faint: true})
	d.drawAxes()
	switch d.Kind {
	case Bar, Histogram:
		d.drawBars()
	case Line:
		d.drawLines()
	case Scatter:
		most := math.Log(float64(d.mostRows()))
		for _, p := range d.Points {
			opacity := 0.7
			if most > 0 {
				opacity = leastOpacity + (1-leastOpacity)*math.Log(float64(p.Rows))/most
			}
			d.dot(d.spot(p.X, p.Y), palette[p.Series], opacity)
		}
	}
	d.drawLegend()
}

func (d *drawing) drawAxes() {
	bottom := d.top + plotHeight
	for _, t := range d.y.ticks {
		at := d.spot(d.x.low, t.value)
		d.line([]spot{at, {at.x + plotWidth, at.y}}, 1, render.GridColour)
		d.text(spot{at.x - 7, at.y + 4}, t.label, pen{size: 11, anchor: 1, faint: true})
	}
	every := 1 + len(d.x.ticks)*14/plotWidth
	for i, t := range d.x.ticks {
		at, p := d.spot(t.value, d.y.low), pen{size: 11, anchor: 0.5, angle: d.labelAngle, faint: true}
		if d.labelAngle > 0 {
			p.anchor = 1
		}
		if i%every == 0 {
			d.line([]spot{at, {at.x, at.y + 4}}, 1, render.LineColour)
			d.text(spot{at.x, at.y + 17}, render.Clip(t.label, labelColumns), p)
		}
	}
	d.line([]spot{{d.left, bottom}, {d.left + plotWidth, bottom}}, 1, render.LineColour)
	d.text(spot{d.left + plotWidth/2, d.height - 10}, render.Clip(d.X.Title, 70), pen{size: 12, anchor: 0.5})
	d.text(spot{20, d.top + plotHeight/2}, render.Clip(d.Y.Title, 42), pen{size: 12, anchor: 0.5, angle: 90})
}

func (d *drawing) drawBars() {
	const filled = 0.8
	for i, base := range d.bases() {
		p := d.Points[i]
		start, end := p.X, p.End-(p.End-p.X)/20
		if d.Kind == Bar {
			width := filled / float64(d.seriesCount())
			start = p.X - filled/2 + width*float64(p.Series)
			end = start + width
		}
		d.rect(d.spot(start, max(base, base+p.Y)), d.spot(end, min(base, base+p.Y)), palette[p.Series])
	}
}

func (d *drawing) drawLines() {
	corners := make([][]spot, d.seriesCount())
	for _, p := range d.Points {
		corners[p.Series] = append(corners[p.Series], d.spot(p.X, p.Y))
	}
	for series, through := range corners {
		d.line(through, 2, palette[series])
		for _, at := range through {
			if len(through) <= maxCorners {
				d.dot(at, palette[series], 1)
			}
		}
	}
}

func (d *drawing) drawLegend() {
	at := spot{d.left + plotWidth + 18, d.top + 8}
	for i, label := range d.Series.Labels {
		if i == 0 {
			d.text(at, render.Clip(d.Series.Title, labelColumns), pen{size: 12})
		}
		at.y += 18
		d.rect(spot{at.x, at.y - 9}, spot{at.x + 10, at.y + 1}, palette[i])
		d.text(spot{at.x + 16, at.y}, render.Clip(label, labelColumns), pen{size: 11, faint: true})
	}
}
