package typed

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"reflect"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/logical"
)

// Push hands emit some items in order, and stops at its first error.
type Push[T any] = func(emit func(T) error) error

// puller lets a consumer ask for the items of a Push. Its methods may be called from any goroutine, at any time.
type puller[T any] struct {
	mu   sync.Mutex
	pull func() (T, bool)
	stop func()
	err  error
}

var errAbandoned = errors.New("no more items are wanted")

func newPuller[T any](push Push[T]) *puller[T] {
	p := new(puller[T])
	p.pull, p.stop = iter.Pull(func(yield func(T) bool) {
		err := push(func(item T) error {
			if yield(item) {
				return nil
			}
			return errAbandoned
		})
		if !errors.Is(err, errAbandoned) {
			p.err = err
		}
	})
	return p
}

func (p *puller[T]) next() (item T, ok bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	item, ok = p.pull()
	return item, ok, p.err
}

// close ends the Push, which frees what it holds, and returns its error.
func (p *puller[T]) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop()
	return p.err
}

// partitionRows are the values that a func of a whole partition reads. They are not kept, so there is one pass.
type partitionRows struct {
	*puller[reflect.Value]
	started bool
}

// errSecondPass is a panic, since an iterator has no other way to fail.
var errSecondPass = errors.New("the rows of a partition can be ranged over only once. Keep them with slices.Collect, or step through them with iter.Pull")

func (r *partitionRows) parts(yield func(objects.Slice) bool) {
	if r.started {
		panic(errSecondPass)
	}
	for r.started = true; ; {
		if part, ok, _ := r.next(); !ok || !yield(objects.Of(part)) {
			return
		}
	}
}

// outlet passes batches to emit until that fails or it is closed, which an iterator's stray goroutine may outlive.
type outlet struct {
	mu     sync.Mutex
	emit   func(reflect.Value) error
	err    error
	closed bool
}

func (o *outlet) take(values objects.Slice) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.err = o.emit(values.Reflect())
		o.closed = o.err != nil
	}
	return !o.closed
}

func (o *outlet) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	return o.err
}

// MapPartition runs any operation of a MapPartitions. The slices that it reads and emits are valid during the call that they are handed to.
func (f *Func) MapPartition(ctx context.Context, read Push[reflect.Value], emit func(reflect.Value) error) error {
	if !f.TakesPartitions() {
		var lists, elements encoder.Recycler
		return read(func(values reflect.Value) error {
			results, err := f.MapIn(ctx, &lists, values)
			if err != nil || f.operation == logical.ForeachRow {
				return err
			}
			return flatten(results, &elements, emit)
		})
	}
	rows := &partitionRows{puller: newPuller(read)}
	defer func() { _ = rows.close() }() // for runtime.Goexit
	out := &outlet{emit: func(values reflect.Value) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return emit(values)
	}}
	err := f.prepared.Call(ctx, func(fn any) error {
		t := f.signature()
		results := reflect.ValueOf(fn).Call([]reflect.Value{f.iteratorsAt(0, t.In(0)).over(rows.parts)})
		if len(results) > 0 && !results[0].IsNil() {
			f.iteratorsAt(1, t.Out(0)).batches(results[0])(out.take)
		}
		return nil
	})
	// A failure of the input comes first: the func may have failed only because its rows ended early.
	return cmp.Or(rows.close(), out.close(), err)
}

// flatten emits the elements of some slices, in batches.
func flatten(lists reflect.Value, room *encoder.Recycler, emit func(reflect.Value) error) error {
	batch, used := room.Take(lists.Type().Elem(), column.BatchRows), 0
	for i := range lists.Len() {
		list := lists.Index(i)
		for j := range list.Len() {
			batch.Index(used).Set(list.Index(j))
			if used = (used + 1) % column.BatchRows; used > 0 {
				continue
			}
			if err := emit(batch); err != nil {
				return err
			}
		}
	}
	if used == 0 {
		return nil
	}
	return emit(batch.Slice(0, used))
}
