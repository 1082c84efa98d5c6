package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"gospark/engine/host"
	"gospark/interp/internal/reify"
	"gospark/interp/internal/toolchain"
	"gospark/interp/internal/vm"
)

// worthBuilding is how long code runs interpreted, over all its jobs, before it is compiled.
const worthBuilding = 150 * time.Millisecond

// Compiler makes the native forms of one session's funcs.
type Compiler struct {
	// Lock guards Types and the linker.
	Lock    sync.Locker
	Types   *reify.Types
	Machine *vm.Machine
	// Notice is told, once in the process, that there is no native tier.
	Notice func(text string)

	mutex sync.Mutex
	// recent are the builds of the cell in progress that have not started. They join the next one that does.
	recent []*build
}

// maxRecent bounds the funcs that are compiled for keeping company with a slow one.
const maxRecent = 32

// Compile returns the build of an interpreted func.
func (c *Compiler) Compile(fn any) host.Build {
	b := &build{compiler: c, fn: fn}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recent = append(c.recent[max(len(c.recent)-maxRecent, 0):], b)
	return b
}

// EndCell lets go of a cell's funcs.
func (c *Compiler) EndCell() { c.takeRecent() }

func (c *Compiler) takeRecent() []*build {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	recent := c.recent
	c.recent = nil
	return recent
}

// build implements host.Build.
type build struct {
	compiler *Compiler
	fn       any

	printing sync.Once
	program  *program
	unit     *unit
	err      error

	instance atomic.Pointer[instance]
	// accompanied holds the tasks that began interpreted, by their contexts' channels.
	accompanied sync.Map
}

// unit is the state of one text in the process, which can never unload a plugin.
type unit struct {
	text    string
	spent   atomic.Int64
	started atomic.Bool
	// done is closed once loaded or err is set.
	done chan struct{}
	loaded
	err error
}

var (
	units sync.Map // text -> *unit
	// unavailable is why no plugin can be built, once that is known.
	unavailable atomic.Pointer[error]
	announced   atomic.Bool
	// building makes builds take turns, so that the first fills Go's cache for the rest.
	building sync.Mutex
)

var quickObstacle = sync.OnceValue(toolchain.PluginObstacle)

func tierObstacle() error {
	if err := unavailable.Load(); err != nil {
		return *err
	}
	return quickObstacle()
}

func (c *Compiler) announce(err error) {
	if c.Notice != nil && !announced.Swap(true) {
		c.Notice(fmt.Sprintf("Closures that are not lifted stay interpreted, which is slower: %v.", err))
	}
}

func (b *build) print() {
	b.printing.Do(func() {
		c := b.compiler
		c.Lock.Lock()
		defer c.Lock.Unlock()
		if b.program, b.err = printProgram(b.fn, c.Types, c.Machine); b.err == nil {
			known, _ := units.LoadOrStore(b.program.text, &unit{text: b.program.text, done: make(chan struct{})})
			b.unit = known.(*unit)
		}
	})
}

func (u *unit) isDone() bool {
	select {
	case <-u.done:
		return true
	default:
		return false
	}
}

func (b *build) Obstacle() error {
	if err := tierObstacle(); err != nil {
		return err
	}
	if b.print(); b.err == nil && b.unit.isDone() {
		return b.unit.err
	}
	return b.err
}

func (b *build) Native(ctx context.Context, wait bool) (host.Native, bool) {
	if err := tierObstacle(); err != nil {
		b.compiler.announce(err)
		return host.Native{}, false
	}
	if b.print(); b.err != nil {
		return host.Native{}, false
	}
	if wait {
		b.start()
		select {
		case <-b.unit.done:
		case <-ctx.Done():
		}
	}
	if !b.unit.isDone() {
		if _, isKnown := b.accompanied.LoadOrStore(ctx.Done(), true); !isKnown && ctx.Done() != nil {
			go b.accompany(ctx)
		}
		return host.Native{}, false
	}
	if b.unit.err != nil {
		return host.Native{}, false
	}
	return b.bound().native, true
}

// bound returns the instance for the cell in progress.
func (b *build) bound() *instance {
	in := b.instance.Load()
	if supervisor := b.compiler.Machine.Supervisor(); in == nil || in.supervisor != supervisor {
		in = newInstance(b.fn, b.program, b.unit.loaded, supervisor)
		b.instance.Store(in)
	}
	return in
}

// accompany follows a task that runs the func interpreted. It starts the build once the
// unit has taken enough time, and then lets the calls in progress go on natively.
func (b *build) accompany(task context.Context) {
	defer b.accompanied.Delete(task.Done())
	start := time.Now()
	timer := time.AfterFunc(worthBuilding-time.Duration(b.unit.spent.Load()), b.start)
	defer timer.Stop()
	select {
	case <-task.Done():
		b.unit.spent.Add(int64(time.Since(start)))
	case <-b.unit.done:
		if b.unit.err == nil {
			in := b.bound()
			context.AfterFunc(task, in.supervisor.Offer(in.offer()))
		}
	}
}

// start builds one plugin for b and the funcs that were resolved with it, which are mostly of the same job.
func (b *build) start() {
	if b.unit.started.Swap(true) {
		return
	}
	batch := []*unit{b.unit}
	for _, other := range b.compiler.takeRecent() {
		if other.print(); other.err == nil && !other.unit.started.Swap(true) {
			batch = append(batch, other.unit)
		}
	}
	go func() {
		building.Lock()
		defer building.Unlock()
		if err := compile(batch); err != nil {
			b.compiler.announce(err)
			unavailable.Store(&err)
			for _, u := range batch {
				u.err = err
			}
		}
		for _, u := range batch {
			close(u.done)
		}
	}()
}

// compile loads the units. It returns an error only if nothing at all can be built.
func compile(batch []*unit) error {
	err := load(batch)
	if err == nil || errors.Is(err, toolchain.ErrClosed) {
		for _, u := range batch {
			if u.err = err; err != nil {
				units.Delete(u.text) // Another session may try again.
			}
		}
		return nil
	}
	if err := load(nil); err != nil {
		return err
	}
	for _, u := range batch {
		if u.err = err; len(batch) > 1 {
			u.err = load([]*unit{u})
		}
		if u.err != nil {
			u.err = fmt.Errorf("the compiler rejected its native form: %w", u.err)
		}
	}
	return nil
}

func load(batch []*unit) error {
	ctx := context.Background()
	plugins, err := toolchain.FindPlugins(ctx, false)
	if err != nil {
		return err
	}
	dir, err := toolchain.NewFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	name := toolchain.NewPluginName()
	text := []byte(preamble)
	for i, u := range batch {
		u.file = fmt.Sprintf("%s.%d.go", name, i)
		text = append(text, named(u.text, fmt.Sprintf("U%d_", i), u.file)...)
	}
	if err := toolchain.WriteFiles(dir, map[string][]byte{"go.mod": toolchain.ModuleFile("native/" + name), "native.go": text}); err != nil {
		return err
	}
	plugin, err := plugins.Load(ctx, dir, "-gcflags=-d=checkptr=0")
	if err != nil {
		return err
	}
	for i, u := range batch {
		symbol, err := plugin.Lookup(fmt.Sprintf("U%d_Make", i))
		if err != nil {
			return err
		}
		u.make = symbol.(func(unsafe.Pointer, int, []unsafe.Pointer) unsafe.Pointer)
	}
	return nil
}
