package vm

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"gospark/engine/host"
	"gospark/interp/internal/abi"
)

// Supervisor does for a cell's native code what frames do for its interpreted
// code. Native code fails by Go's own panics, and looks at Attention in each loop.
type Supervisor struct {
	// Attention is not zero when native code must call Poll.
	Attention atomic.Uint32

	group *group
	// overflowed holds the goroutines that are unwinding from too deep a recursion.
	overflowed sync.Map
	// offers is nil unless tasks that began interpreted can go on natively. offering guards changes to it.
	offers   atomic.Pointer[[]*Offer]
	offering sync.Mutex
}

// Offer is native code for some interpreted functions.
type Offer struct {
	// Make returns a func value for the body with that ID, or nil.
	Make func(id any, captures []reflect.Value) unsafe.Pointer
	// Guard makes the calls, and tells the supervisor of a panic's trace.
	Guard func(call func())
}

// Offer lets the cell's tasks call native code in place of interpreted, until it is withdrawn.
func (s *Supervisor) Offer(offer *Offer) (withdraw func()) {
	change := func(edit func([]*Offer) []*Offer) {
		s.offering.Lock()
		defer s.offering.Unlock()
		var offers []*Offer
		if present := s.offers.Load(); present != nil {
			offers = slices.Clone(*present)
		}
		if offers = edit(offers); len(offers) == 0 {
			s.offers.Store(nil)
		} else {
			s.offers.Store(&offers)
		}
	}
	change(func(offers []*Offer) []*Offer { return append(offers, offer) })
	return func() {
		change(func(offers []*Offer) []*Offer {
			return slices.DeleteFunc(offers, func(other *Offer) bool { return other == offer })
		})
	}
}

func (c *Closure) callOffered(fr *Frame, body *Body, arguments []reflect.Value) (results []reflect.Value, ok bool) {
	offers := fr.thread.group.supervisor.offers.Load()
	if offers == nil {
		return nil, false
	}
	for _, offer := range *offers {
		if funcValue := offer.Make(body.ID, c.Captures); funcValue != nil {
			fr.protect(func() { offer.Guard(func() { results = compiledOp(c.Function.signature, funcValue)(fr, arguments) }) })
			return results, true
		}
	}
	return nil, false
}

// The reasons for attention.
const (
	mustStop = iota + 1
	mayLackMemory
)

// Supervisor returns that of the cell in progress.
func (m *Machine) Supervisor() *Supervisor {
	g := m.running.Load()
	g.supervising.Do(func() {
		if g.supervisor.group = g; g != m.idle {
			go g.supervisor.watch()
		}
	})
	return &g.supervisor
}

// HasGoroutines reports whether any goroutine that a cell started is alive.
func (m *Machine) HasGoroutines() bool { return m.goroutines.Load() > 0 }

// heapCheckPeriod is short enough that the heap cannot outgrow the memory beyond its limit meanwhile.
const heapCheckPeriod = 50 * time.Millisecond

func hasRoom() bool {
	_, ok := host.MakeRoom(0)
	return ok
}

func (s *Supervisor) watch() {
	ticker := time.NewTicker(heapCheckPeriod)
	defer ticker.Stop()
	for s.group.threads.Load() > 0 {
		select {
		case <-s.group.stopped:
			return
		case <-ticker.C:
			if s.Attention.Load() == 0 && !hasRoom() {
				s.Attention.CompareAndSwap(0, mayLackMemory)
			}
		}
	}
}

// Poll panics if native code must stop.
func (s *Supervisor) Poll() {
	if s.group.cause.Load() != nil {
		panic(&Failure{Kind: Interrupted, stopsGroup: true})
	}
	if limit, ok := host.MakeRoom(0); !ok {
		panic(runtimeError(fmt.Sprintf("out of memory: the heap has passed the limit of %d MB", limit>>20)))
	}
	s.Attention.CompareAndSwap(mayLackMemory, 0)
}

// maxNativeStack leaves room for deferred calls below the 512 MB at which Go ends the process.
const maxNativeStack = 192 << 20

// CheckDepth panics if a recursion is too deep. It is given the number of direct calls in a row.
func (s *Supervisor) CheckDepth(calls int) {
	used := abi.StackUsed()
	if calls < maxDepth && used < maxNativeStack {
		return
	}
	if _, isUnwinding := s.overflowed.LoadOrStore(abi.Goroutine(), true); !isUnwinding || used > 2*maxNativeStack {
		panic(&Failure{Kind: Fatal, Value: stackOverflow})
	}
}

// MayRecover reports whether native code may call recover.
func (s *Supervisor) MayRecover() bool {
	_, isUnwinding := s.overflowed.Load(abi.Goroutine())
	return !isUnwinding
}

// Recovered is given what recover returned, and resumes a failure that is not a panic.
func (s *Supervisor) Recovered(value any) {
	if failure, ok := value.(*Failure); ok {
		panic(failure)
	}
	if value != nil {
		s.group.callbacks.takeOwn()
	}
}

// Unwinding is told of the native calls, innermost first, that a panic is leaving.
func (s *Supervisor) Unwinding(calls []Call) {
	s.overflowed.Delete(abi.Goroutine())
	if inner := s.group.callbacks.takeOwn(); inner != nil {
		calls = slices.Concat(inner, slices.DeleteFunc(calls, func(call Call) bool { return slices.Contains(inner, call) }))
	}
	calls = slices.Compact(calls)
	s.group.callbacks.note(calls[:min(len(calls), maxTrace)])
}
