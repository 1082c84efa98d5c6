// Package closure lifts or calls a user's Go func, in the best tier that it fits.
// It may import encoder, functions, aggregate, eval, column, host and plans.
package closure

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"gospark/engine/host"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/conf"
)

// Environment is what decides a func's tier.
type Environment struct {
	// Resolver is nil in a compiled program.
	Resolver host.ClosureResolver
	Settings conf.Settings
}

// Func is a user's func as one action sees it. Its methods may be called from several tasks.
type Func struct {
	name     string
	given    host.Native
	known    host.Closure
	settings conf.Settings
	build    host.Build
	// These say which tiers tasks have used.
	ranInterpreted, ranNative atomic.Bool
}

// Prepare is called when an action starts. name is the operation that was given the func.
// The loops of given, which may be nil, are a generic method's own: they are used only in a compiled program.
func Prepare(name string, given host.Native, env Environment) *Func {
	f := &Func{name: name, given: given, settings: env.Settings}
	if env.Resolver != nil {
		f.known, f.given = env.Resolver.ResolveClosure(given.Func), host.Native{Func: given.Func}
	}
	if f.known.Compile != nil && env.Settings.NativeLambdas != conf.NativeOff {
		f.build = f.known.Compile()
	}
	return f
}

// Concurrent reports whether tasks may call the func at once. Map and Fold see to that themselves.
func (f *Func) Concurrent() bool { return f.known.Concurrent }

// RunAfterInterrupts makes the func one that cleans up, as a deferred call does. It must come before any call.
func (f *Func) RunAfterInterrupts() { f.known.Enter = f.known.EnterCleanup }

// Isolated reports whether the func reads no variable outside itself, so that its results can refer to none.
func (f *Func) Isolated() bool { return f.known.Isolated }

// Version differs between two actions if the func's code, or a value that it captured, is known to have changed.
func (f *Func) Version() uint64 {
	if f.known.Version == nil {
		return 0
	}
	return f.known.Version()
}

// Position says where the user wrote the func, or is empty.
func (f *Func) Position() string { return f.known.Position }

// Describe gives the func's line in an explanation. notLifted is why it is not, or nil.
func (f *Func) Describe(notLifted error) string {
	line := f.name
	if f.Position() != "" {
		line += " at " + f.Position()
	}
	if notLifted == nil {
		return line + ": lifted"
	}
	return line + ": " + f.Tier() + "; not lifted: " + notLifted.Error()
}

// Tier says how the func is called if it is not lifted, and why in no better way.
func (f *Func) Tier() string {
	switch {
	case !f.known.Interpreted:
		return "compiled"
	case f.settings.NativeLambdas == conf.NativeOff:
		return "interpreted: gospark.lambdas.native is false"
	case f.build == nil:
		return "interpreted"
	}
	if err := f.build.Obstacle(); err != nil {
		return "interpreted: " + err.Error()
	}
	switch interpreted, native := f.ranInterpreted.Load(), f.ranNative.Load(); {
	case interpreted && native:
		return "native, and interpreted until it was compiled"
	case interpreted:
		return "interpreted: its work was done before it was compiled"
	}
	return "native"
}

// best gives the fastest form that is ready, or that the settings say to wait for.
func (f *Func) best(ctx context.Context) host.Native {
	if f.build != nil {
		if native, ok := f.build.Native(ctx, f.settings.NativeLambdas == conf.NativeWait); ok {
			f.ranNative.Store(true)
			return native
		}
		f.ranInterpreted.Store(true)
	}
	return f.given
}

// captured is held for writing while a func that may write to what it captured runs, and for reading
// while one that only reads does. It is one lock for all of them, since two may have captured the same map.
var captured sync.RWMutex

func (f *Func) batch(ctx context.Context, run func(host.Native)) error {
	best := f.best(ctx)
	// A func that comes as a row may do anything.
	if !f.known.Concurrent || slices.ContainsFunc(slices.Collect(f.signature().Ins()), isFunc) {
		captured.Lock()
		defer captured.Unlock()
	} else if !f.known.Isolated {
		captured.RLock()
		defer captured.RUnlock()
	}
	if err := f.guard(func() error { run(best); return nil }); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func isFunc(t reflect.Type) bool { return t.Kind() == reflect.Func }

func (f *Func) guard(run func() error) error {
	if f.known.Enter == nil {
		return Guard(f.name, run)
	}
	return f.known.Enter(func() error { return Guard(f.name, run) })
}

// Map sets results[r][i] to the func's results for parameters[p][i], for each i below rows.
func (f *Func) Map(ctx context.Context, rows int, parameters, results []reflect.Value) error {
	return f.batch(ctx, func(best host.Native) { mapWith(ctx, best, rows, parameters, results) })
}

// MapApart is Map that copies each result as it comes, if the func might be returning one buffer of its own again and again.
func (f *Func) MapApart(ctx context.Context, rows int, parameters, results []reflect.Value) error {
	var mutable []objects.Slice
	for _, result := range results {
		if values := objects.Of(result); !f.known.Concurrent && values.Type.Mutable() {
			mutable = append(mutable, values)
		}
	}
	if mutable == nil {
		return f.Map(ctx, rows, parameters, results)
	}
	all := slices.Concat(parameters, results)
	one := make([]reflect.Value, len(all))
	return f.batch(ctx, func(best host.Native) {
		for row := range rows {
			for i, values := range all {
				one[i] = values.Slice(row, row+1)
			}
			mapWith(ctx, best, 1, one[:len(parameters)], one[len(parameters):])
			for _, values := range mutable {
				values.Cut(row, row+1).Detach()
			}
		}
	})
}

func mapWith(ctx context.Context, best host.Native, rows int, parameters, results []reflect.Value) {
	if best.Map != nil {
		best.Map(ctx, parameters, results)
		return
	}
	fn, args := reflect.ValueOf(best.Func), make([]reflect.Value, len(parameters))
	for row := range rows {
		for i, values := range parameters {
			args[i] = values.Index(row)
		}
		for i, returned := range fn.Call(args) {
			results[i].Index(row).Set(returned)
		}
	}
}

// Fold sets totals[groups[i]] = f(totals[groups[i]], values[i]) for each i in order. Nil groups are all zero.
func (f *Func) Fold(ctx context.Context, totals reflect.Value, groups []int32, values reflect.Value) error {
	return f.batch(ctx, func(best host.Native) {
		if best.Fold != nil {
			best.Fold(ctx, totals, groups, values)
			return
		}
		fn, total := reflect.ValueOf(best.Func), reflect.Value{}
		for row := range values.Len() {
			if groups != nil {
				total = totals.Index(int(groups[row]))
			} else if row == 0 {
				total = totals.Index(0)
			}
			total.Set(fn.Call([]reflect.Value{total, values.Index(row)})[0])
		}
	})
}

// Call hands call the func itself, for one that takes or returns an iterator. It takes no lock, since other
// funcs run inside that iterator: unless the func is Concurrent, its stage must be Serial.
func (f *Func) Call(ctx context.Context, call func(fn any) error) error {
	return f.guard(func() error { return call(f.best(ctx).Func) })
}
