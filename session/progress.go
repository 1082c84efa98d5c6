package session

import (
	"slices"
	"time"

	"gospark/engine/host"
	"gospark/render"
)

const (
	// progressDelay spares quick jobs a flicker.
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	maxBars          = 8
)

// progress turns the stages of the running cell's jobs into bars.
type progress struct {
	started map[int]time.Time // by job
	running []host.StageProgress
	shown   []render.Bar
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

func (p *progress) bars(now time.Time) (bars []render.Bar) {
	for _, s := range p.running {
		if elapsed := now.Sub(p.started[s.Job]); elapsed >= progressDelay && len(bars) < maxBars {
			bars = append(bars, render.Bar{Job: s.Job, Stage: s.Stage, Done: s.Completed, Tasks: s.Tasks, Elapsed: elapsed.Round(time.Second)})
		}
	}
	return bars
}

func (p *progress) show(front Frontend, bars []render.Bar) {
	if slices.Equal(bars, p.shown) {
		return
	}
	if p.shown = bars; len(bars) == 0 {
		front.Progress(nil)
		return
	}
	front.Progress(Bundle{"text/plain": render.BarsText(bars, front.Screen()), "text/html": render.BarsHTML(bars)})
}

func (p *progress) reset(front Frontend) {
	p.show(front, nil)
	if p.timer != nil {
		p.timer.Stop()
	}
	*p = progress{}
}
