package rdd

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"gospark/engine/internal/rdd/objects"
)

// Tally is what was added to an accumulator.
type Tally struct {
	Count, Long int64
	Double      float64
	// Value has no element, or one of the accumulator's own type.
	Value objects.Slice
}

// Accumulator sums what funcs add. What an RDD's task added counts once that task
// has succeeded, and in the order of the partitions, so that the result repeats.
type Accumulator struct {
	Name string
	// Start is the Value after a Reset.
	Start objects.Slice
	// Combine adds one Value to another, which it may change.
	Combine func(total, more reflect.Value) reflect.Value

	mu      sync.Mutex
	settled Tally
	// pending has what the tasks of stages that are still running added.
	pending []update
}

type update struct {
	stage     *updates
	partition int
	added     Tally
}

// tally is one task's.
type tally struct {
	mu sync.Mutex
	Tally
}

func (a *Accumulator) merge(total *Tally, more Tally) {
	total.Count, total.Long, total.Double = total.Count+more.Count, total.Long+more.Long, total.Double+more.Double
	switch {
	case more.Value.Len == 0:
	case total.Value.Len == 0:
		total.Value = more.Value.Repeat(1)
	default:
		total.Value.Value(0).Set(a.Combine(total.Value.Value(0), more.Value.Clone().Value(0)))
	}
}

// Add may be called from any goroutine.
func (a *Accumulator) Add(more Tally) {
	mu, total := &a.mu, &a.settled
	if t := currentTask(); t != nil {
		own := t.tallyOf(a)
		mu, total = &own.mu, &own.Tally
	}
	mu.Lock()
	defer mu.Unlock()
	a.merge(total, more)
}

func (t *task) tallyOf(a *Accumulator) *tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.added[a]
	if own == nil {
		if own = new(tally); t.added == nil {
			t.added = map[*Accumulator]*tally{}
		}
		t.added[a] = own
	}
	return own
}

// Total gives a copy of all that counts so far. Inside a task, that includes what the task itself has added.
func (a *Accumulator) Total() (total Tally) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.merge(&total, a.settled)
	for _, u := range a.pending {
		a.merge(&total, u.added)
	}
	if t := currentTask(); t != nil {
		own := t.tallyOf(a)
		own.mu.Lock()
		defer own.mu.Unlock()
		a.merge(&total, own.Tally)
	}
	return total
}

// Reset forgets all that was added.
func (a *Accumulator) Reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.settled, a.pending = Tally{}, nil
	a.merge(&a.settled, Tally{Value: a.Start})
}

// updates lists the accumulators that the tasks of a stage added to.
type updates struct {
	mu      sync.Mutex
	touched map[*Accumulator]bool
}

func (u *updates) commit(t *task) {
	t.mu.Lock()
	added := t.added
	t.added = nil
	t.mu.Unlock()
	u.mu.Lock()
	defer u.mu.Unlock()
	for a, own := range added {
		if u.touched == nil {
			u.touched = map[*Accumulator]bool{}
		}
		u.touched[a] = true
		own.mu.Lock()
		a.postpone(update{u, t.partition, own.Tally})
		own.mu.Unlock()
	}
}

func (a *Accumulator) postpone(u update) {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, _ := slices.BinarySearchFunc(a.pending, u.partition, func(other update, partition int) int { return cmp.Compare(other.partition, partition) })
	a.pending = slices.Insert(a.pending, at, u)
}

func (u *updates) settle() {
	for a := range u.touched {
		a.settle(u)
	}
}

func (a *Accumulator) settle(stage *updates) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pending := a.pending
	a.pending = slices.DeleteFunc(slices.Clone(pending), func(u update) bool { return u.stage == stage })
	for _, u := range pending {
		if u.stage == stage {
			a.merge(&a.settled, u.added)
		}
	}
}
