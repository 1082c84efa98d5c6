package render

import (
	"fmt"
	"strings"
)

// Step is one box of a diagram: an operator, or an RDD. Rows flow down into it from its Inputs.
type Step struct {
	Title, Detail string
	// Figures are what it did in a run, and Notes anything else that should stand out.
	Figures string
	Notes   []string
	// Exchange marks a step that moves rows between stages.
	Exchange bool
	// Neighbours with the same Stage, and within that the same Pipeline, share a frame. Either may be nil.
	Stage, Pipeline *Frame
	Inputs          []*Step
}

// Frame labels a box around steps.
type Frame struct{ Label, Remark string }

// MaxSteps is the most steps that are worth drawing.
const MaxSteps = 400

const (
	stepColumns            = 38
	stepWidth              = 264.0
	lineHeight             = 15.0
	laneWidth, labelRoom   = 12.0, 110.0
	sideGap, rowGap        = 14.0, 14.0
	framePadding, labelGap = 8.0, 24.0
	monospace              = `font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"`
)

// The levels of a diagram, from the outside in.
const (
	stageLevel = iota
	pipelineLevel
	stepLevel
)

// block is a part of the diagram that has been laid out, with its origin at its top left.
type block struct {
	width, height float64
	// exit is where rows leave its bottom edge, from a step that ends depth above it.
	exit, depth float64
	// ports are where rows from steps outside the block enter its top edge.
	ports  []port
	shapes string
}

type port struct {
	x    float64
	from *Step
}

// Diagram draws the tree of steps that ends in last, as SVG.
func Diagram(title string, last *Step) string {
	b := layoutTree(last, stageLevel, func(*Step) bool { return true })
	return SVGDocument(title, b.width+2*framePadding, b.height+2*framePadding, b.at(framePadding, framePadding))
}

func (b block) at(x, y float64) string {
	return fmt.Sprintf(`<g transform="translate(%.1f %.1f)">%s</g>`+"\n", x, y, b.shapes)
}

// layoutTree sets the unit that holds step below the units that feed it, as far as they are inside.
// Rows from further away come down a lane of their own, so that no line crosses a box.
func layoutTree(step *Step, level int, inside func(*Step) bool) block {
	unit := layoutUnit(step, level)
	var feeders []block
	rowWidth, rowHeight := -sideGap, 0.0
	for _, p := range unit.ports {
		feeder := block{width: laneWidth, exit: laneWidth / 2, ports: []port{{laneWidth / 2, p.from}}}
		if inside(p.from) {
			feeder = layoutTree(p.from, level, inside)
		}
		feeders, rowWidth, rowHeight = append(feeders, feeder), rowWidth+feeder.width+sideGap, max(rowHeight, feeder.height)
	}
	if rowHeight == 0 {
		return unit
	}
	// The row of feeders is placed so that its lines lean as little as they can.
	x, shift := 0.0, 0.0
	for i, feeder := range feeders {
		shift += (unit.ports[i].x - x - feeder.exit) / float64(len(feeders))
		x += feeder.width + sideGap
	}
	slack := unit.width - rowWidth
	shift = min(max(shift, min(slack, 0)), max(slack, 0))
	x, unitX, unitY := max(shift, 0), max(-shift, 0), rowHeight+rowGap*float64(min(len(feeders), 2))
	tree := block{width: max(unit.width, rowWidth), height: unitY + unit.height, exit: unitX + unit.exit, depth: unit.depth, shapes: unit.at(unitX, unitY)}
	for i, feeder := range feeders {
		tree.place(feeder, x, rowHeight-feeder.height)
		tree.shapes += flow(x+feeder.exit, rowHeight-feeder.depth, x+feeder.exit, rowHeight) + flow(x+feeder.exit, rowHeight, unitX+unit.ports[i].x, unitY)
		x += feeder.width + sideGap
	}
	return tree
}

// place draws inner, and leads its ports up to the top edge.
func (b *block) place(inner block, x, y float64) {
	b.shapes += inner.at(x, y)
	for _, p := range inner.ports {
		b.ports = append(b.ports, port{x + p.x, p.from})
		b.shapes += flow(x+p.x, 0, x+p.x, y)
	}
}

func flow(fromX, fromY, toX, toY float64) string {
	return fmt.Sprintf(`<path d="M%.1[1]f %.1[2]fC%.1[1]f %.1[5]f %.1[3]f %.1[5]f %.1[3]f %.1[4]f" fill="none" stroke="%[6]s" stroke-width="1.4"/>`,
		fromX, fromY, toX, toY, (fromY+toY)/2, LineColour)
}

// layoutUnit draws the frame that step has at a level, with all that is in it.
func layoutUnit(step *Step, level int) block {
	if level == stepLevel {
		return layoutStep(step)
	}
	frame := step.frame(level)
	if frame == nil {
		return layoutUnit(step, level+1)
	}
	inner := layoutTree(step, level+1, func(other *Step) bool { return other.Stage == step.Stage && other.frame(level) == frame })
	b := block{width: inner.width + 2*framePadding, height: inner.height + labelGap + framePadding, exit: framePadding + inner.exit, depth: framePadding + inner.depth}
	look, label := `fill="none" stroke="`+LineColour+`" stroke-dasharray="5 3"`, `class="ink" fill="`+InkColour+`"`
	if level == pipelineLevel {
		look, label = `fill="#3b82f6" fill-opacity="0.13" stroke="#3b82f6"`, `fill="#3b82f6" `+monospace
	}
	place := `x="10"`
	if len(inner.ports) > 0 && inner.ports[0].x < labelRoom { // a line would cross the label
		place = fmt.Sprintf(`x="%.1f" text-anchor="end"`, b.width-10)
	}
	b.shapes = fmt.Sprintf(`<rect width="%.1f" height="%.1f" rx="8" %s/><text %s y="16" font-size="11"><tspan font-weight="bold" %s>%s</tspan><tspan class="faint" fill="%s"> · %s</tspan></text>`,
		b.width, b.height, look, place, label, XMLText(frame.Label), FaintColour, XMLText(frame.Remark))
	b.place(inner, framePadding, labelGap)
	return b
}

func (s *Step) frame(level int) *Frame {
	if level == stageLevel {
		return s.Stage
	}
	return s.Pipeline
}

func layoutStep(step *Step) block {
	b := block{width: stepWidth, height: 3, exit: stepWidth / 2}
	write := func(text, look string, lines int) {
		for _, line := range fold(text, lines) {
			b.height += lineHeight
			b.shapes += fmt.Sprintf(`<text x="%.1f" y="%.1f" text-anchor="middle" %s>%s</text>`, b.exit, b.height, look, XMLText(line))
		}
	}
	write(step.Title, `class="ink" font-size="12.5" font-weight="bold" fill="`+InkColour+`"`, 1)
	write(step.Detail, `class="faint" font-size="10.5" fill="`+FaintColour+`" `+monospace, 2)
	write(step.Figures, `font-size="11.5" font-weight="bold" fill="#1f9d55"`, 1)
	for _, note := range step.Notes {
		write(note, `font-size="11" fill="#d9770a"`, 3)
	}
	b.height += 8
	look := `class="card" rx="5" fill="` + PaperColour + `" stroke="` + LineColour + `"`
	if step.Exchange {
		look = `rx="14" fill="#f59e0b" fill-opacity="0.18" stroke="#d9770a"`
	}
	b.shapes = fmt.Sprintf(`<title>%s</title><rect width="%.1f" height="%.1f" %s/>`, XMLText(Clip(step.Title+" "+step.Detail, 500)), b.width, b.height, look) + b.shapes
	for i, input := range step.Inputs {
		x := b.width * float64(i+1) / float64(len(step.Inputs)+1)
		b.ports = append(b.ports, port{x, input})
		b.shapes += fmt.Sprintf(`<path d="M%.1f 0l-4 -6h8z" fill="%s"/>`, x, LineColour)
	}
	return b
}

// fold breaks text into at most so many lines of a step's width.
func fold(text string, most int) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	lines := Wrap("", Clip(text, 2*most*stepColumns), stepColumns)
	if len(lines) > most {
		lines = append(lines[:most-1], strings.Join(lines[most-1:], " "))
	}
	for i, line := range lines {
		lines[i] = Clip(line, stepColumns)
	}
	return lines
}
