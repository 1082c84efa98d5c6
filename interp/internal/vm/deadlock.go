package vm

import (
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// activity tells whether a group's goroutines are all waiting for each other.
type activity struct {
	// awake counts the goroutines that are not waiting on a channel or on package sync.
	awake   atomic.Int64
	wakeups atomic.Int64
}

func (a *activity) wake() {
	a.wakeups.Add(1)
	a.awake.Add(1)
}

func (a *activity) rest() { a.awake.Add(-1) }

// waiting calls wait, which only another goroutine can end.
func (fr *Frame) waiting(wait func()) {
	fr.thread.group.rest()
	defer fr.thread.group.wake()
	wait()
}

// detectDeadlock stops a program whose goroutines have all been waiting for a
// while, with nothing else in the process running that could be about to wake one.
func (g *group) detectDeadlock() {
	const quietTicks = 3
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	busy := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	for quiet, seen := 0, int64(0); quiet < quietTicks; quiet++ {
		select {
		case <-g.stopped:
			return
		case <-ticker.C:
		}
		metrics.Read(busy)
		if now := g.wakeups.Load(); now != seen || g.awake.Load() > 0 || busy[0].Value.Uint64()+busy[1].Value.Uint64() > 1 {
			quiet, seen = -1, now
		}
	}
	g.stop(&Failure{Kind: Fatal, Value: "all goroutines are asleep - deadlock!"})
}
