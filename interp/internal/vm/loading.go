package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// Source is one version of an interpreted function.
type Source interface {
	Load() (*Body, error)
}

// lazyBody is a function's body, loaded only while it is in use: a loaded one
// takes about 100 KB, and the methods of a replaced type can never be freed.
type lazyBody struct {
	source Source

	loading sync.Mutex
	loaded  atomic.Pointer[Body]
	// used says that it was called since the last sweep.
	used atomic.Bool
}

// loadedBodies lists a machine's loaded bodies, without keeping them alive.
type loadedBodies struct {
	mutex  sync.Mutex
	bodies []weak.Pointer[lazyBody]
	cells  int
}

func (b *lazyBody) get(list *loadedBodies) (*Body, error) {
	if !b.used.Load() {
		b.used.Store(true)
	}
	if body := b.loaded.Load(); body != nil {
		return body, nil
	}
	b.loading.Lock()
	defer b.loading.Unlock()
	if body := b.loaded.Load(); body != nil {
		return body, nil
	}
	body, err := b.source.Load()
	if err == nil {
		b.loaded.Store(body)
		list.mutex.Lock()
		defer list.mutex.Unlock()
		list.bodies = append(list.bodies, weak.Make(b))
	}
	return body, err
}

// cellsPerSweep is how many cells a body stays loaded for without being called.
const cellsPerSweep = 64

// countCell unloads the idle bodies from time to time.
func (l *loadedBodies) countCell() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.cells++; l.cells%cellsPerSweep != 0 {
		return
	}
	l.bodies = slices.DeleteFunc(l.bodies, func(pointer weak.Pointer[lazyBody]) bool {
		b := pointer.Value()
		if b == nil {
			return true
		}
		isIdle := !b.used.Swap(false)
		if isIdle {
			b.loaded.Store(nil)
		}
		return isIdle
	})
}
