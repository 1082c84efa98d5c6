package rdd

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gospark/plans/sqlerr"
)

type checkpointState struct {
	// pending says that the next job is to cut the lineage, and done that one has.
	pending, done bool
	// folder is empty for a local checkpoint.
	folder string
}

// SetCheckpointDir makes a folder for this context's checkpoints inside the given one.
func (c *Context) SetCheckpointDir(path string) error {
	if strings.Contains(strings.TrimPrefix(path, "file://"), "://") {
		return sqlerr.Unsupported("a checkpoint folder that is not local, such as %s", path)
	}
	folder, err := filepath.Abs(filepath.Join(strings.TrimPrefix(strings.TrimPrefix(path, "file://"), "file:"), strings.ToLower(rand.Text())))
	if err = cmp.Or(err, os.MkdirAll(folder, 0o750)); err != nil {
		return checkpointError(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checkpointDir = folder
	return nil
}

func checkpointError(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New("CHECKPOINT_FAILED", "A checkpoint could not be written or read: %w.", err)
}

// CheckpointDir is empty until SetCheckpointDir is called.
func (c *Context) CheckpointDir() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.checkpointDir
}

// Checkpoint has the next job on n write its partitions to files, which then take the place of its lineage.
func (n *RDD) Checkpoint() error {
	folder := n.context.CheckpointDir()
	if folder == "" {
		return sqlerr.New("CHECKPOINT_DIRECTORY_NOT_SET", "No checkpoint directory is set. Call SetCheckpointDir first, or use LocalCheckpoint.")
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.markCheckpoint(filepath.Join(folder, fmt.Sprint("rdd-", n.ID)))
	return nil
}

// LocalCheckpoint is Checkpoint to the executors' cache, at level unless n has one that uses the disk.
func (n *RDD) LocalCheckpoint(level Level) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if old := n.cache; old == nil || !old.level.Disk {
		if n.setCache(level); old != nil {
			old.clear()
		}
	}
	n.markCheckpoint("")
}

func (n *RDD) markCheckpoint(folder string) {
	if !n.checkpoint.pending && !n.checkpoint.done {
		n.checkpoint = checkpointState{pending: true, folder: folder}
		n.context.pendingCheckpoints.Add(1)
	}
}

// Checkpointed reports whether a checkpoint has cut the lineage, and gives its folder unless it is local.
func (n *RDD) Checkpointed() (done bool, folder string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.checkpoint.done {
		return false, ""
	}
	return true, n.checkpoint.folder
}

// writeCheckpoints sees to the RDDs nearest to n that wait for one.
func (d *Driver) writeCheckpoints(call Call, n *RDD) (err error) {
	if n.context.pendingCheckpoints.Load() == 0 {
		return nil
	}
	n.walk(map[*RDD]bool{}, func(n *RDD) bool {
		n.mu.Lock()
		state := n.checkpoint
		n.checkpoint.pending = false
		n.mu.Unlock()
		if !state.pending {
			return true
		}
		if err == nil {
			err = d.writeCheckpoint(call, n, state.folder)
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.checkpoint.pending, n.checkpoint.done = err != nil, err == nil; err == nil {
			n.context.pendingCheckpoints.Add(-1)
		}
		return false
	})
	return err
}

func (d *Driver) writeCheckpoint(call Call, n *RDD, folder string) error {
	class, op, write := "LocalCheckpointRDD", Operator(lostCheckpoint{n.ID}), func(r *run) error { return r.fillCache(call, n) }
	if folder != "" {
		saved := &checkpointFiles{blocks: make([]*block, n.count())}
		class, op, write = "ReliableCheckpointRDD", saved, func(r *run) error { return saved.write(r, call, n, folder) }
	}
	if err := d.restarting(Call{"checkpoint", call.Position}, n, write); err != nil {
		return err
	}
	n.recipe.Store(&Recipe{Identity{}, []Dependency{OneToOne(n.context.newRDD(class, call, n.Element, op).withCount(n.count()))}})
	return nil
}

func (r *run) fillCache(call Call, n *RDD) error {
	cache := n.cacheStore()
	if cache == nil {
		return lostCheckpoint{n.ID}.err()
	}
	missing := append([]int{}, r.cacheGeneration(n, cache).missing()...)
	return r.runStage(stage{call: call, rdd: n, partitions: missing, work: func(_ *task, rows source) error {
		return unlessEnough(rows(func(*batch) error { return errEnough }))
	}})
}

// lostCheckpoint is what remains of the lineage of a local checkpoint.
type lostCheckpoint struct{ id int }

func (l lostCheckpoint) open(*run, *RDD, []reader) (reader, error) { return nil, l.err() }

func (l lostCheckpoint) err() error {
	return sqlerr.New("CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND", "A block of the local checkpoint of RDD %d is gone: its executor "+
		"was lost, or the RDD was unpersisted. Use Checkpoint, whose files survive that.", l.id)
}

// checkpointFiles reads a file for each partition.
type checkpointFiles struct{ blocks []*block }

func (c *checkpointFiles) write(r *run, call Call, n *RDD, folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return checkpointError(err)
	}
	err := r.runStage(stage{call: call, rdd: n, work: func(t *task, rows source) (err error) {
		out := &namedFile{path: filepath.Join(folder, fmt.Sprintf("part-%05d", t.partition))}
		if err := os.WriteFile(out.path, nil, 0o600); err != nil {
			return checkpointError(err)
		}
		w := t.newWriter(Level{Disk: true}, 1)
		w.block.file = out
		c.blocks[t.partition], err = w.write(func() error { return w.addAll(rows, n.Element) })
		return err
	}})
	// Only this process can read the files, so they go with the RDD.
	if remove := func(folder string) { _ = os.RemoveAll(folder) }; err != nil {
		remove(folder)
	} else {
		runtime.AddCleanup(c, remove, folder)
	}
	return err
}

func (c *checkpointFiles) open(*run, *RDD, []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		defer runtime.KeepAlive(c)
		return c.blocks[partition].section(t, 0)(t.counting(emit))
	}, nil
}

// namedFile is open only while it is used. It knows the checksum of what it holds, since that is read as Go's own memory.
type namedFile struct {
	path string
	size int64
	// parts has what each Append wrote, which is what each Read asks for.
	parts []filePart
}

type filePart struct {
	offset   int64
	checksum uint32
}

func (f *namedFile) Append(data []byte) (int64, error) {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, checkpointError(err)
	}
	_, err = file.Write(data)
	f.parts, f.size = append(f.parts, filePart{f.size, crc32.ChecksumIEEE(data)}), f.size+int64(len(data))
	return f.size - int64(len(data)), checkpointError(cmp.Or(err, file.Close()))
}

func (f *namedFile) Read(data []byte, offset int64) error {
	file, err := os.Open(f.path)
	if err != nil {
		return checkpointError(err)
	}
	defer file.Close()
	if _, err = file.ReadAt(data, offset); err != nil || !slices.Contains(f.parts, filePart{offset, crc32.ChecksumIEEE(data)}) {
		return checkpointError(fmt.Errorf("%s has changed since it was written", f.path))
	}
	return nil
}

func (f *namedFile) Close() {}
