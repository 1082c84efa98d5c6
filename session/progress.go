package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gospark/engine/host"
)

const (
	// progressDelay spares quick jobs a flicker.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	barWidth         = 30
	maxBars          = 8
)

// progress turns the stages of the running cell's jobs into bars.
type progress struct {
	started map[int]time.Time // by job
	running []host.StageProgress
	shown   string
	timer   *time.Timer
}

func (o *output) Progress(stage host.StageProgress) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ctx == nil {
		return
	}
	o.progress.update(stage, time.Now())
	if o.progress.timer == nil {
		o.progress.timer = time.AfterFunc(progressInterval, o.redrawProgress)
	}
}

func (o *output) redrawProgress() {
	o.emit(func(front Frontend) {
		p := &o.progress
		p.show(front, p.bars(time.Now()))
		if len(p.running) == 0 {
			p.timer = nil
		} else if p.timer != nil {
			p.timer.Reset(progressInterval)
		}
	})
}

func (p *progress) update(stage host.StageProgress, now time.Time) {
	if p.started == nil {
		p.started = map[int]time.Time{}
	}
	if _, known := p.started[stage.Job]; !known {
		p.started[stage.Job] = now
	}
	i := slices.IndexFunc(p.running, func(s host.StageProgress) bool { return s.Job == stage.Job && s.Stage == stage.Stage })
	if i < 0 {
		i, p.running = len(p.running), append(p.running, stage)
	}
	p.running[i] = stage
	if stage.Ended {
		p.running = slices.Delete(p.running, i, i+1)
	}
}

func (p *progress) bars(now time.Time) string {
	var lines []string
	for _, s := range p.running {
		elapsed := now.Sub(p.started[s.Job])
		if elapsed < progressDelay || len(lines) == maxBars {
			continue
		}
		filled := min(barWidth*s.Completed/max(s.Tasks, 1), barWidth)
		lines = append(lines, fmt.Sprintf("Job %d, stage %d [%-*s] %d/%d tasks, %s",
			s.Job, s.Stage, barWidth, strings.Repeat("=", filled), s.Completed, s.Tasks, elapsed.Round(time.Second)))
	}
	return strings.Join(lines, "\n")
}

func (p *progress) show(front Frontend, bars string) {
	if bars != p.shown {
		p.shown = bars
		front.Progress(bars)
	}
}

func (p *progress) reset(front Frontend) {
	p.show(front, "")
	if p.timer != nil {
		p.timer.Stop()
	}
	*p = progress{}
}
