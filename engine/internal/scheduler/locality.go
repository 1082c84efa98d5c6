package scheduler

import (
	"slices"
	"time"
)

// Locality says how near to its preferred locations a task ran.
type Locality string

// The levels of locality. A task that prefers nothing is NoPreference wherever it runs.
const (
	ProcessLocal Locality = "PROCESS_LOCAL"
	NodeLocal    Locality = "NODE_LOCAL"
	NoPreference Locality = "NO_PREF"
	RackLocal    Locality = "RACK_LOCAL"
	AnyLocality  Locality = "ANY"
)

// levels is the order in which a free core looks for a task.
var levels = [...]Locality{ProcessLocal, NodeLocal, NoPreference, RackLocal, AnyLocality}

// spot is the executors that would run a task at one level of locality.
type spot struct {
	level Locality
	label string
}

func (e *Executor) spot(level Locality) spot {
	switch level {
	case ProcessLocal:
		return spot{level, e.id}
	case NodeLocal:
		return spot{level, e.host}
	case RackLocal:
		return spot{level, e.rack}
	default:
		return spot{level: level}
	}
}

// offer is a task that a spot may take once the stage has waited so many times.
type offer struct{ index, waits int }

// queue holds the tasks of a stage that have not started.
type queue struct {
	offers  map[spot][]offer
	waiting []bool
	// first is no later than the first task that is waiting, and count is their number.
	first, count int
	since        time.Time
}

// add offers a task to each spot. A location that names no executor, host or rack of the pool is not waited for.
func (q *queue) add(index int, locations []string, executors []*Executor) {
	q.waiting[index], q.first = true, min(q.first, index)
	q.count++
	if len(locations) == 0 {
		q.insert(spot{level: NoPreference}, offer{index, 0})
		return
	}
	most := 0
	for _, e := range executors {
		near := []Locality{ProcessLocal, NodeLocal, RackLocal}
		at := slices.IndexFunc(near, func(level Locality) bool { return slices.Contains(locations, e.spot(level).label) })
		if at < 0 {
			continue
		}
		for waits, level := range near[at:] {
			q.insert(e.spot(level), offer{index, waits})
		}
		most = max(most, len(near)-at)
	}
	q.insert(spot{level: AnyLocality}, offer{index, most})
}

// insert keeps a spot's offers in the order in which they can be taken.
func (q *queue) insert(s spot, o offer) {
	offers := q.offers[s]
	at, _ := slices.BinarySearchFunc(offers, o, func(a, b offer) int {
		if a.waits != b.waits {
			return a.waits - b.waits
		}
		return a.index - b.index
	})
	q.offers[s] = slices.Insert(offers, at, o)
}

// take removes a task that the spot may run after waits. With inOrder that can only be the first.
func (q *queue) take(s spot, waits int, inOrder bool) (index int, ok bool) {
	offers := q.offers[s]
	for len(offers) > 0 && !q.waiting[offers[0].index] {
		offers = offers[1:]
		q.offers[s] = offers
	}
	at := 0
	if inOrder {
		q.first += slices.Index(q.waiting[q.first:], true)
		at = slices.IndexFunc(offers, func(o offer) bool { return o.index == q.first })
	}
	if at < 0 || len(offers) == 0 || offers[at].waits > waits {
		return 0, false
	}
	q.waiting[offers[at].index] = false
	q.count--
	return offers[at].index, true
}

// mostWaits takes a task from its executor to any other.
const mostWaits = 3

// waits returns how many times the stage has waited for a better locality.
func (q *queue) waits(wait time.Duration) int {
	if wait == 0 {
		return mostWaits
	}
	return int(time.Since(q.since) / wait)
}

// dispatch gives waiting tasks to free cores: the oldest stage first, the nearest task
// first, and the executors in turn. The caller holds p.mu.
func (p *Pool) dispatch() {
	for _, stage := range p.stages {
		waits := stage.queue.waits(stage.LocalityWait)
		for _, level := range levels {
			for p.launchOne(stage, level, waits) {
			}
		}
	}
}

func (p *Pool) launchOne(stage *stageRun, level Locality, waits int) bool {
	if stage.queue.count == 0 || stage.halted() || stage.Serial && p.serialRuns || stage.running > 0 && stage.running == stage.MostRunning {
		return false
	}
	free := make([]*Executor, 0, minExecutors)
	for _, e := range p.executors {
		if len(e.running) < e.cores {
			free = append(free, e)
		}
	}
	slices.SortStableFunc(free, func(a, b *Executor) int { return a.lastOffer - b.lastOffer })
	for _, e := range free {
		if index, ok := stage.queue.take(e.spot(level), waits, stage.Serial); ok {
			p.offers++
			e.lastOffer = p.offers
			stage.launch(index, e, level)
			return true
		}
	}
	return false
}
