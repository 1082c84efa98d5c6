package memory

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gospark/plans/sqlerr"
)

func TestGrowKeepsValuesAndZeroesTheRest(t *testing.T) {
	pool := NewPool(1 << 30)
	arena := pool.NewArena()
	// The second round gets the blocks that the first left dirty.
	for range 2 {
		var values []int64
		for n := 1; n < 1<<20; n *= 3 {
			old := len(values)
			values = Grow(arena, values, n)
			for i, value := range values {
				if i < old && value != -1 || i >= old && value != 0 {
					t.Fatalf("after growing from %d to %d, value %d is %d", old, n, i, value)
				}
				values[i] = -1
			}
		}
		if used, _ := pool.Usage(); used != arena.Size() || used > 2*8*int64(len(values)) {
			t.Errorf("the pool counts %d bytes and the arena %d, for %d values", used, arena.Size(), len(values))
		}
		arena.Free()
		if used, _ := pool.Usage(); used != 0 {
			t.Errorf("%d bytes are in use after Free", used)
		}
	}
}

func TestPastTheLimitBlocksArePagesOfFiles(t *testing.T) {
	pool, directory := NewPool(1<<20), t.TempDir()
	pool.SetDisk([]string{directory}, 0)
	arena := pool.NewArena()
	values := Make[int64](arena, 4<<20)
	for i := range values {
		values[i] = int64(i)
	}
	pool.disk.pushOut()
	for i, value := range values {
		if value != int64(i) {
			t.Fatalf("value %d is %d", i, value)
		}
	}
	names, _ := os.ReadDir(directory)
	if used, _ := pool.Usage(); used != 0 || pool.DiskUsage() < 32<<20 || len(names) > 0 {
		t.Errorf("%d bytes are in memory and %d on disk, in the files %v", used, pool.DiskUsage(), names)
	}
	if arena.Free(); pool.DiskUsage() != 0 {
		t.Errorf("%d bytes are left on disk", pool.DiskUsage())
	}
}

func TestResidentsLeaveByPriorityAndAgeUnlessPinned(t *testing.T) {
	pool := NewPool(4 << 20)
	var saved []string
	admit := func(name string, priority Priority) *Resident {
		block := pool.Allocate(1 << 20)
		return pool.Admit(1<<20, priority, func() error { saved = append(saved, name); return nil }, func() { pool.Free(block) })
	}
	cached, pinned, used, old := admit("cached", Cached), admit("pinned", Transient), admit("used", Transient), admit("old", Transient)
	for _, r := range []*Resident{cached, used, old} {
		r.Unpin()
	}
	used.Pin()
	used.Unpin()
	pool.Free(pool.Allocate(2 << 20))
	pool.SetLimit(1)
	if !slices.Equal(saved, []string{"old", "used", "cached"}) || old.Pin() {
		t.Errorf("saved %v", saved)
	}
	pinned.Drop()
	if used, _ := pool.Usage(); used != 1<<20 {
		t.Errorf("%d bytes are in use under a pin", used)
	}
	pinned.Unpin()
	if used, _ := pool.Usage(); used != 0 || pool.Room() != 1 {
		t.Errorf("%d bytes are in use at the end, with room for %d", used, pool.Room())
	}
}

func TestAFailedSaveKeepsTheData(t *testing.T) {
	pool, file := NewPool(1<<20), filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	pool.SetDisk([]string{file}, 0)
	f, data := pool.NewFile(), []byte("rows")
	defer f.Close()
	if fits, err := pool.Charge(1 << 20); !fits {
		t.Fatal(err)
	}
	r := pool.Admit(1<<20, Cached, func() error { _, err := f.Append(data); return err }, func() { pool.Discharge(1 << 20) })
	r.Unpin()
	_, err := pool.Charge(1)
	if failure, ok := errors.AsType[*sqlerr.Error](err); !ok || failure.Condition != "SPILL_FAILED" || !r.InMemory() {
		t.Fatalf("spilling into a file gave %v", err)
	}
	pool.SetDisk([]string{t.TempDir()}, 0)
	read := make([]byte, len(data))
	if fits, err := pool.Charge(1); !fits || f.Read(read, 0) != nil || !bytes.Equal(read, data) {
		t.Errorf("with a good folder, got %q and %v", read, err)
	}
}

func TestSweepTakesOnlyOurFiles(t *testing.T) {
	directory := t.TempDir()
	for _, name := range []string{filePrefix + "1", "notes"} {
		if err := os.WriteFile(filepath.Join(directory, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sweep([]string{directory})
	if left, _ := os.ReadDir(directory); len(left) != 1 || left[0].Name() != "notes" {
		t.Errorf("%v are left", left)
	}
}
