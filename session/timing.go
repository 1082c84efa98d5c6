package session

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"syscall"
	"time"

	"gospark/interp"
	"gospark/render"
)

const (
	// timeitBatch is how long one run of loops should take, at least.
	timeitBatch  = 100 * time.Millisecond
	timeitRuns   = 7
	timeitBudget = 5 * time.Second
)

// timeOnce is %time.
func (s *Session) timeOnce(ctx context.Context, c call) (Bundle, error) {
	if strings.TrimSpace(c.Source) == "" {
		return nil, c.misuse()
	}
	wall, cpu := time.Now(), cpuTime()
	result, err := s.runGo(ctx, c)
	if err == nil {
		s.out.Text(fmt.Sprintf("Wall time %s, CPU time %s\n", render.Duration(time.Since(wall)), render.Duration(cpuTime()-cpu)))
	}
	return result, err
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// timeRepeatedly is %timeit. The code is compiled once, inside its loop.
func (s *Session) timeRepeatedly(ctx context.Context, c call) (Bundle, error) {
	if strings.TrimSpace(c.Source) == "" {
		return nil, c.misuse()
	}
	compile := func(prefix string) (interp.Result, error) {
		return s.interp.Run(ctx, Cell{Name: c.magic.word, Source: "func(_loops int) { for range _loops { " + prefix + "\n" + c.Source + "\n}}"})
	}
	// An expression needs a use, and a statement or a call without results allows none.
	result, err := compile("_ =")
	if err != nil {
		result, err = compile("")
	}
	if err != nil {
		return nil, c.outOfLoop(newFailure(err))
	}
	loop, ok := append(result.Values, nil)[0].(func(int))
	if !ok {
		return nil, c.misuse()
	}
	timer := new(loopTimer)
	err = s.interp.Guard(ctx, func() {
		for loops := timer.next(); loops > 0 && ctx.Err() == nil; loops = timer.next() {
			loop(loops)
		}
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, c.outOfLoop(newFailure(err))
	}
	s.out.Text(timer.report())
	return nil, nil
}

// outOfLoop makes a failure point at the code as it was typed.
func (c call) outOfLoop(failure *Failure) *Failure {
	for _, f := range append([]*Failure{failure}, failure.More...) {
		for i, at := range f.Trace {
			if at.Cell == c.magic.word {
				f.Trace[i] = c.location(min(max(at.Line-2, 0), len(c.lines)-1))
				if f.Trace[i].Line-c.FirstLine == at.Line-2 { // and not a line of the loop
					f.Trace[i].Column = at.Column
				}
			}
		}
	}
	return failure
}

// loopTimer raises the number of loops until a run takes long enough to time,
// and then times several runs.
type loopTimer struct {
	loops        int
	first, began time.Time
	perLoop      []float64 // nanoseconds
}

// next ends a run, and returns the number of loops in the next: 0 after the last.
func (t *loopTimer) next() int {
	elapsed := time.Since(t.began)
	switch {
	case t.loops == 0:
		t.loops, t.first = 1, time.Now()
	case elapsed < timeitBatch/2 && len(t.perLoop) == 0:
		t.loops *= int(min(timeitBatch/max(elapsed, 1), 10))
	default:
		t.perLoop = append(t.perLoop, float64(elapsed)/float64(t.loops))
		if len(t.perLoop) == timeitRuns || time.Since(t.first) > timeitBudget {
			return 0
		}
	}
	t.began = time.Now()
	return t.loops
}

func (t *loopTimer) report() string {
	var mean, variance float64
	runs := float64(len(t.perLoop))
	for _, sample := range t.perLoop {
		mean += sample / runs
	}
	for _, sample := range t.perLoop {
		variance += (sample - mean) * (sample - mean) / runs
	}
	return fmt.Sprintf("%s ± %s per loop (mean and standard deviation; runs: %d, loops in each: %d)\n",
		render.Duration(time.Duration(mean)), render.Duration(time.Duration(math.Sqrt(variance))), len(t.perLoop), t.loops)
}
