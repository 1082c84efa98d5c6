// Package worker is the program that runs a cell's Go funcs on a Spark cluster's executors. A generated main hands
// it the funcs, and Spark hands it a task and rows, in Arrow. It may import the engine's internal packages, host and plans.
package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"gospark/engine/host"
	"gospark/engine/internal/calendar"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/interchange"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Func is one of the funcs, or plain values, that the program was built for.
type Func struct {
	// Native has it as its Func, with whatever loops apply.
	Native host.Native
	// Position says where the user wrote it.
	Position string
}

// Main serves one task, and exits. load gives the funcs in the order that BuildWorker got them, with those captured values.
func Main(load func(captures []byte) ([]Func, error)) {
	failures := os.Stderr
	if descriptor, err := strconv.Atoi(os.Getenv(task.FailureVariable)); err == nil {
		failures = os.NewFile(uintptr(descriptor), "failures")
		_ = debug.SetCrashOutput(failures, debug.CrashOptions{}) // without it a crash is still in the executor's log
	}
	partition, _ := strconv.Atoi(os.Getenv(task.PartitionVariable))
	go exitWithParent()
	// The heap is a few batches, which the default would collect over and over.
	debug.SetGCPercent(400)
	in, out, err := takeStandardStreams()
	if err == nil {
		err = Serve(load, partition, in, out)
	}
	if err != nil {
		failure, ok := errors.AsType[*sqlerr.Error](closure.InPartition(err, partition))
		if !ok {
			failure = sqlerr.New("FAILED_EXECUTE_UDF", "The Go worker failed in partition %d: %w", partition, err)
		}
		fmt.Fprint(failures, task.Marked(failure.Condition, failure.Message))
		os.Exit(1)
	}
	os.Exit(0)
}

// exitWithParent ends a func that never returns, once Spark has killed its task.
func exitWithParent() {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	os.Exit(1)
}

// takeStandardStreams leaves the funcs nothing to read, and the executor's log to print to.
func takeStandardStreams() (in, out *os.File, err error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, nil, err
	}
	take := func(standard, replacement *os.File) *os.File {
		descriptor, failure := unix.FcntlInt(standard.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		err = errors.Join(err, failure, unix.Dup2(int(replacement.Fd()), int(standard.Fd())))
		return os.NewFile(uintptr(descriptor), standard.Name())
	}
	in, out = take(os.Stdin, nothing), take(os.Stdout, os.Stderr)
	return in, out, err
}

// run is one task in progress.
type run struct {
	task.Task
	ctx       context.Context
	partition int
	funcs     []Func
	zone      *time.Location

	in      *bufio.Reader
	out     *bufio.Writer
	writer  *interchange.StreamWriter
	scratch column.Scratch
}

// Serve reads a task and its rows, and writes the rows that they give, if there are any.
func Serve(load func(captures []byte) ([]Func, error), partition int, in io.Reader, out io.Writer) error {
	const bufferSize = 1 << 16
	r := &run{ctx: context.Background(), partition: partition, in: bufio.NewReaderSize(in, bufferSize), out: bufio.NewWriterSize(out, bufferSize)}
	line, err := r.in.ReadBytes('\n')
	if err != nil {
		return err
	}
	if err := json.Unmarshal(line, &r.Task); err != nil {
		return err
	}
	var known bool
	if r.zone, known = calendar.ParseZone(r.TimeZone); !known {
		return fmt.Errorf("it does not know the time zone %s", r.TimeZone)
	}
	if r.funcs, err = load(r.Captures); err != nil {
		return err
	}
	if err := r.perform(); err != nil || r.writer == nil {
		return err
	}
	return errors.Join(r.writer.Close(), r.out.Flush())
}

func (r *run) perform() error {
	switch r.Kind {
	case task.Call:
		return r.call()
	case task.Fold, task.Merge:
		return r.finishGroups()
	case task.Combine:
		return r.combine()
	}
	f, err := r.Recipe.Func(r.parts())
	if err != nil {
		return err
	}
	return r.apply(f.Prepare(r.environment()))
}

// read hands take each batch, valid during the call.
func (r *run) read(take func(*column.Batch) error) error {
	if _, err := r.in.Peek(1); errors.Is(err, io.EOF) {
		return nil
	}
	return interchange.ReadStream(r.in, nil, take)
}

// write sends a batch at once, since Spark may be waiting for it. Its columns are named as the backend expects.
func (r *run) write(columns []*column.Vector, rows int) error {
	defer r.scratch.Reset()
	if r.writer == nil {
		schema := new(types.StructType)
		for i, v := range columns {
			schema = schema.Add("_"+strconv.Itoa(i), v.Type)
		}
		r.writer = interchange.NewStreamWriter(r.out, schema)
	}
	return errors.Join(r.writer.Write(&column.Batch{Columns: columns, Rows: rows}), r.out.Flush())
}

func (r *run) parts() []any {
	parts := make([]any, len(r.funcs))
	for i, f := range r.funcs {
		parts[i] = f.Native.Func
	}
	return parts
}

func (r *run) environment() closure.Environment {
	return closure.Environment{Resolver: r, Settings: conf.Settings{TimeZone: r.zone, NativeLambdas: conf.NativeWait}}
}

// ResolveClosure implements host.ClosureResolver. A worker has only one task, so no func needs a lock.
func (r *run) ResolveClosure(fn any) host.Closure {
	for _, f := range r.funcs {
		if reflect.TypeOf(f.Native.Func) == reflect.TypeOf(fn) && identity(f.Native.Func) == identity(fn) {
			return host.Closure{Position: f.Position, Concurrent: true, Isolated: true, Compile: func() host.Build { return built(f.Native) }}
		}
	}
	return host.Closure{}
}

// identity tells apart closures that share their code, which reflect does not.
func identity(fn any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&fn))[1] }

// built is a host.Build that is ready.
type built host.Native

func (b built) Native(context.Context, bool) (host.Native, bool) { return host.Native(b), true }
func (built) Obstacle() error                                    { return nil }
