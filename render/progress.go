package render

import (
	"fmt"
	"strings"
	"time"
)

const barWidth = 30

// Bar is how far a stage has come. Elapsed is its job's time so far.
type Bar struct {
	Job, Stage, Done, Tasks int
	Elapsed                 time.Duration
}

func (b Bar) label() string   { return fmt.Sprintf("Job %d, stage %d", b.Job, b.Stage) }
func (b Bar) figures() string { return fmt.Sprintf("%d/%d tasks, %s", b.Done, b.Tasks, b.Elapsed) }

// BarsText gives a line for each bar, shortened to suit a narrow terminal.
func BarsText(bars []Bar, screen Screen) string {
	lines := make([]string, len(bars))
	for i, b := range bars {
		width := barWidth
		if screen.Columns > 0 {
			width = max(1, min(width, screen.Columns-len(b.label()+" [] "+b.figures())-1))
		}
		lines[i] = fmt.Sprintf("%s [%-*s] %s", b.label(), width, strings.Repeat("=", min(width*b.Done/max(b.Tasks, 1), width)), b.figures())
	}
	return strings.Join(lines, "\n")
}

// BarsHTML draws the bars for a notebook. Until a stage's first task ends, its bar only shows that it is busy.
func BarsHTML(bars []Bar) string {
	var page strings.Builder
	for _, b := range bars {
		value := ""
		if b.Done > 0 {
			value = fmt.Sprintf(` value="%d"`, b.Done)
		}
		fmt.Fprintf(&page, `<div style="font-variant-numeric:tabular-nums">%s <progress max="%d"%s style="width:18em;margin:0 0.6em;vertical-align:middle"></progress> %s</div>`,
			b.label(), b.Tasks, value, b.figures())
	}
	return page.String()
}
