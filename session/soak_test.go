package session

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gospark/engine/host"
)

var (
	soakCells = flag.Int("soak-cells", 200, "how many cells the soak test runs")
	soakSeed  = flag.Uint64("soak-seed", 1, "the seed of the soak test")
)

// soakVariants is how many values a cell's number takes.
const soakVariants = 3

type soakCell struct {
	source, answer string
	took           time.Duration
}

type soak struct {
	*testing.T
	session             *Session
	random              *rand.Rand
	interrupted, killed int
	lastFailed          bool
}

// TestSoak runs cells under random limits, interrupts and losses of executors. Each must be interrupted or give
// what it gave undisturbed, and nothing may leak. The whole of it is -args -soak-cells 5000.
func TestSoak(t *testing.T) {
	script, err := os.ReadFile("testdata/soak.gos")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	s := &soak{T: t, session: newSession(t), random: rand.New(rand.NewPCG(*soakSeed, 0))}
	conf := s.session.spark.Conf()
	conf.Set("spark.local.dir", "spilled")
	// A plugin can never be unloaded.
	conf.Set("gospark.lambdas.native", false)
	cells := s.record(strings.Split(string(script), "// %%")[1:])
	before := s.settle()
	for i := range *soakCells {
		if i%10 == 0 {
			conf.Set("spark.memory.offHeap.size", []string{"1m", "1m", "4m", "1g"}[s.random.IntN(4)])
		}
		s.disturb(cells[s.random.IntN(len(cells))])
	}
	after := s.settle()
	t.Logf("%d cells were interrupted and %d executors killed. Before: %+v. After: %+v", s.interrupted, s.killed, before, after)
	// The history of jobs is bounded, and each cell leaves its source for error messages.
	if after.heap > before.heap+16<<20+int64(*soakCells)<<12 {
		t.Errorf("the heap grew from %d to %d bytes", before.heap, after.heap)
	}
	if after.heap = before.heap; after != before || after.offHeap+after.disk != 0 {
		t.Errorf("the session held %+v before, and holds %+v after", before, after)
	}
}

func (s *soak) run(ctx context.Context, source string) (string, *Failure) {
	front := new(screen)
	result, failure := s.session.Execute(ctx, Cell{Name: "cell", Source: source}, front)
	if result != nil {
		front.Display(result)
	}
	return front.text.String(), failure
}

func (s *soak) mustRun(source string) string {
	answer, failure := s.run(s.Context(), source)
	if failure != nil {
		s.Fatalf("%s\n%s", source, failure.Text(false))
	}
	return answer
}

func (s *soak) record(templates []string) (cells []soakCell) {
	for i, template := range templates {
		_, template, _ = strings.Cut(template, "\n")
		for n := 0; n < soakVariants && (i > 0 || n == 0); n++ {
			cell, started := soakCell{source: strings.ReplaceAll(template, "$N", strconv.Itoa(n))}, time.Now()
			cell.answer, cell.took = s.mustRun(cell.source), time.Since(started)
			cells = append(cells, cell)
		}
	}
	return cells[1:]
}

func (s *soak) disturb(cell soakCell) {
	ctx, interrupt := context.WithCancel(s.Context())
	defer interrupt()
	var pending sync.WaitGroup
	var timers []*time.Timer
	sometime := func(act func()) {
		pending.Add(1)
		timers = append(timers, time.AfterFunc(time.Duration(s.random.Int64N(int64(cell.took))), func() { defer pending.Done(); act() }))
	}
	if s.random.IntN(4) == 0 {
		sometime(interrupt)
	}
	var killing sync.Mutex
	for range s.random.IntN(3) {
		place := s.random.IntN(2)
		sometime(func() {
			killing.Lock()
			defer killing.Unlock()
			s.session.spark.SparkContext().KillExecutor(s.session.spark.Executors()[place].ID)
			s.killed++
		})
	}
	answer, failure := s.run(ctx, cell.source)
	afterInterrupt := s.lastFailed
	s.lastFailed = failure != nil
	for _, timer := range timers {
		if timer.Stop() {
			pending.Done()
		}
	}
	switch pending.Wait(); {
	case failure != nil && ctx.Err() != nil && strings.Contains(failure.Name, "Interrupt"):
		s.interrupted++
	case failure != nil:
		s.Errorf("%s\nfailed with %s: %s", cell.source, failure.Name, failure.Text(false))
	// On a busy machine, an interrupted cell can be left behind in the middle of printing.
	case answer != cell.answer && (!afterInterrupt || !strings.HasSuffix(answer, "\n"+cell.answer)):
		s.Errorf("%s\ngave %s\nnot  %s", cell.source, answer, cell.answer)
	}
}

// holdings is all that a session could leak.
type holdings struct {
	offHeap, disk, heap     int64
	descriptors, goroutines int
	files                   string
}

// settle drops what is cached, and waits for the collector to free the shuffles of RDDs that nothing refers to.
func (s *soak) settle() (h holdings) {
	s.session.spark.Conf().Unset("spark.memory.offHeap.size")
	s.mustRun(`spark.Catalog().ClearCache(); totals.Unpersist(); os.RemoveAll("out"); os.MkdirAll("spilled", 0o700)`)
	s.mustRun(`totals = pairs.ReduceByKey(func(a, b int64) int64 { return a + b })`)
	for last, calm := h, 0; calm < 3; last = h {
		runtime.GC()
		time.Sleep(50 * time.Millisecond)
		usage := s.session.spark.MemoryUsage()
		descriptors, _ := os.ReadDir("/dev/fd")
		top, _ := filepath.Glob("*")
		spilled, _ := filepath.Glob("spilled/*")
		h = holdings{usage.OffHeapBytes + usage.HeapBytes, usage.DiskBytes, 0, len(descriptors), runtime.NumGoroutine(), fmt.Sprint(top, spilled)}
		if calm++; h != last {
			calm = 0
		}
	}
	h.heap = host.HeapBytes()
	return h
}
