package chart

import (
	"cmp"
	"fmt"
	"strings"

	"gospark/render"
)

const dotRadius = 3

// SVG draws the chart.
func (c Chart) SVG() string {
	var shapes svgCanvas
	d := c.newDrawing(&shapes)
	d.draw()
	return render.SVGDocument(cmp.Or(c.Title, c.Y.Title+" by "+c.X.Title), d.width, d.height, shapes.String())
}

// HTML is a page that shows the chart, and loads nothing.
func (c Chart) HTML() string {
	return fmt.Sprintf("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<meta name=\"color-scheme\" content=\"light dark\">\n<title>%s</title>\n%s\n",
		render.XMLText(cmp.Or(c.Title, "Chart")), c.SVG())
}

type svgCanvas struct{ strings.Builder }

func (s *svgCanvas) rect(from, to spot, colour string) {
	fmt.Fprintf(s, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`, from.x, from.y, to.x-from.x, to.y-from.y, colour)
}

func (s *svgCanvas) line(through []spot, width float64, colour string) {
	s.WriteString(`<polyline points="`)
	for _, at := range through {
		fmt.Fprintf(s, "%.1f,%.1f ", at.x, at.y)
	}
	class := ""
	if colour == render.GridColour {
		class = ` class="grid"`
	}
	fmt.Fprintf(s, `" fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round"%s/>`, colour, width, class)
}

func (s *svgCanvas) dot(at spot, colour string, opacity float64) {
	fmt.Fprintf(s, `<circle cx="%.1f" cy="%.1f" r="%d" fill="%s" opacity="%.2f"/>`, at.x, at.y, dotRadius, colour, opacity)
}

func (s *svgCanvas) text(at spot, text string, p pen) {
	if text == "" {
		return
	}
	class := "ink"
	if p.faint {
		class = "faint"
	}
	fmt.Fprintf(s, `<text transform="translate(%.1f %.1f) rotate(%g)" font-size="%g" text-anchor="%s" class="%s" fill="%s">%s</text>`+"\n",
		at.x, at.y, 0-p.angle, p.size, [...]string{"start", "middle", "end"}[int(2*p.anchor)], class, p.colour(), render.XMLText(text))
}

func (p pen) colour() string {
	if p.faint {
		return render.FaintColour
	}
	return render.InkColour
}
