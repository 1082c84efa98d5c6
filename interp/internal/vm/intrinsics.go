package vm

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"io"
	"math/rand"
	randv2 "math/rand/v2"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gospark/interp/internal/abi"
)

// Intrinsic returns what interpreted code runs in place of a standard function
// that could end the process, ignore an interrupt or look at the stack, or nil
// for any other. The name is spelled as go/types' FullName spells it.
func Intrinsic(name string, signature reflect.Type) Op {
	implementation := intrinsics()[name]
	if implementation == nil {
		return nil
	}
	function := reflect.ValueOf(implementation)
	return func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		UpgradeArguments(arguments)
		inputs := []reflect.Value{reflect.ValueOf(fr)}
		for i, argument := range arguments {
			inputs = append(inputs, abi.Cast(argument, function.Type().In(i+1)))
		}
		fr.thread.top = fr
		results := function.Call(inputs)
		for i, result := range results {
			results[i] = abi.Cast(result, signature.Out(i))
		}
		return results
	}
}

// intrinsics take the calling frame and then the function's own parameters.
var intrinsics = sync.OnceValue(func() map[string]any {
	table := map[string]any{
		"os.Exit":      (*Frame).exit,
		"syscall.Exit": (*Frame).exit,

		"runtime.Caller": (*Frame).callerAt,

		"flag.Parse":            (*Frame).parseCommandLine,
		"(*flag.FlagSet).Parse": (*Frame).parseFlags,

		"time.Sleep":             (*Frame).sleep,
		"time.AfterFunc":         (*Frame).afterFunc,
		"(*sync.WaitGroup).Go":   (*Frame).goInWaitGroup,
		"(*sync.WaitGroup).Wait": func(fr *Frame, w *sync.WaitGroup) { fr.waiting(w.Wait); fr.proceed() },

		"(*sync.Mutex).Lock":      func(fr *Frame, m *sync.Mutex) { fr.lock(m) },
		"(*sync.RWMutex).Lock":    func(fr *Frame, m *sync.RWMutex) { fr.lock(m) },
		"(*sync.RWMutex).RLock":   func(fr *Frame, m *sync.RWMutex) { fr.lock(m.RLocker()) },
		"(*sync.Mutex).Unlock":    func(fr *Frame, m *sync.Mutex) { fr.ifLocked(m, m.Unlock) },
		"(*sync.RWMutex).Unlock":  func(fr *Frame, m *sync.RWMutex) { fr.ifLocked(m, m.Unlock) },
		"(*sync.RWMutex).RUnlock": (*Frame).readUnlock,
		"(*sync.rlocker).Unlock":  (*Frame).readUnlock,
		"(*sync.Cond).Wait":       (*Frame).waitForCondition,

		"strings.Repeat":            func(_ *Frame, s string, n int) string { reserveRepeats(len(s), n); return strings.Repeat(s, n) },
		"bytes.Repeat":              func(_ *Frame, b []byte, n int) []byte { reserveRepeats(len(b), n); return bytes.Repeat(b, n) },
		"(*strings.Builder).Grow":   func(_ *Frame, b *strings.Builder, n int) { reserveRepeats(1, n); b.Grow(n) },
		"(*bytes.Buffer).Grow":      func(_ *Frame, b *bytes.Buffer, n int) { reserveRepeats(1, n); b.Grow(n) },
		"math/rand.Perm":            func(_ *Frame, n int) []int { reserveRepeats(8, n); return rand.Perm(n) },
		"math/rand/v2.Perm":         func(_ *Frame, n int) []int { reserveRepeats(8, n); return randv2.Perm(n) },
		"(*math/rand.Rand).Perm":    func(_ *Frame, r *rand.Rand, n int) []int { reserveRepeats(8, n); return r.Perm(n) },
		"(*math/rand/v2.Rand).Perm": func(_ *Frame, r *randv2.Rand, n int) []int { reserveRepeats(8, n); return r.Perm(n) },
		"bufio.NewReaderSize": func(_ *Frame, r io.Reader, n int) *bufio.Reader {
			reserveRepeats(1, n)
			return bufio.NewReaderSize(r, n)
		},
		"bufio.NewWriterSize": func(_ *Frame, w io.Writer, n int) *bufio.Writer {
			reserveRepeats(1, n)
			return bufio.NewWriterSize(w, n)
		},
	}
	addLogIntrinsics(table)
	return table
})

// reserveRepeats leaves absurd counts to the library, which panics for them.
func reserveRepeats(size, count int) {
	if isAddressable(count, uintptr(size)) {
		reserve(count, uintptr(size))
	}
}

func (fr *Frame) parseCommandLine() {
	var arguments []string // A cell has none: the process's own are the front end's.
	if fr.thread.group.isProgram {
		arguments = os.Args[1:]
	}
	_ = fr.parseFlags(flag.CommandLine, arguments) // The set's error handling has dealt with it.
}

func (fr *Frame) parseFlags(flags *flag.FlagSet, arguments []string) error {
	if flags.ErrorHandling() != flag.ExitOnError {
		return flags.Parse(arguments)
	}
	flags.Init(flags.Name(), flag.ContinueOnError)
	defer flags.Init(flags.Name(), flag.ExitOnError)
	err := flags.Parse(arguments)
	if errors.Is(err, flag.ErrHelp) {
		fr.exit(0)
	} else if err != nil {
		fr.exit(2)
	}
	return err
}

func (fr *Frame) sleep(duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-fr.thread.group.stopped:
		fr.stop()
	}
}

// afterFunc ties f to the cell that set the timer, not to the one running when it fires.
func (fr *Frame) afterFunc(delay time.Duration, f func()) *time.Timer {
	g := fr.thread.group
	return time.AfterFunc(delay, func() { g.spawn(func(*Frame) { f() }) })
}

func (fr *Frame) goInWaitGroup(waiting *sync.WaitGroup, f func()) {
	waiting.Add(1)
	fr.thread.group.spawnThen(func(*Frame) { f() }, waiting.Done)
}

// lock gives the lock back if its goroutine was abandoned while it waited.
func (fr *Frame) lock(locker sync.Locker) {
	if fr.waiting(locker.Lock); !fr.proceed() {
		locker.Unlock()
	}
}

// ifLocked calls unlock unless that would be fatal because locker is not held.
func (fr *Frame) ifLocked(locker sync.Locker, unlock func()) {
	switch m := locker.(type) {
	case *sync.Mutex:
		if m.TryLock() {
			m.Unlock()
			fr.fatal("sync: unlock of unlocked mutex")
			return
		}
	case *sync.RWMutex:
		if readerCount(m) >= 0 {
			fr.fatal("sync: Unlock of unlocked RWMutex")
			return
		}
	}
	unlock()
}

func (fr *Frame) waitForCondition(condition *sync.Cond) {
	fr.ifLocked(condition.L, func() {
		if fr.waiting(condition.Wait); !fr.proceed() && !fr.unlocksLater() {
			condition.L.Unlock()
		}
	})
}

// unlocksLater guesses whether the frame's own deferred call releases a lock.
func (fr *Frame) unlocksLater() bool { return len(fr.deferred) > 0 }

func (fr *Frame) readUnlock(m *sync.RWMutex) {
	const writerBias = -1 << 30
	if count := readerCount(m); count == 0 || count == writerBias {
		fr.fatal("sync: RUnlock of unlocked RWMutex")
		return
	}
	m.RUnlock()
}

// readerCount is negative while a writer holds or awaits the mutex.
func readerCount(m *sync.RWMutex) int32 {
	return (*atomic.Int32)(reflect.ValueOf(m).Elem().FieldByName("readerCount").Addr().UnsafePointer()).Load()
}
