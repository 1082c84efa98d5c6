package rdd

import (
	"context"
	"io"
	"reflect"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scan"
	"gospark/plans/logical"
	"gospark/plans/types"
)

const parallelCollectionRDD = "ParallelCollectionRDD"

// Collection is values that the user's program handed over.
type Collection struct{ Values objects.Slice }

// Parallelize copies a slice, with all that it refers to.
func (c *Context) Parallelize(call Call, slice reflect.Value, partitions int) *RDD {
	given := objects.Of(slice)
	values := given.Type.Concat([]objects.Slice{given})
	values.Detach()
	class := parallelCollectionRDD
	if partitions == 0 {
		class = "EmptyRDD"
	}
	return c.newRDD(class, call, values.Type, &Collection{values}).withCount(partitions)
}

func (c *Collection) open(_ *run, n *RDD, _ []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		from, to := scan.Share(uint64(c.Values.Len), partition, n.count()), scan.Share(uint64(c.Values.Len), partition+1, n.count())
		return t.emitAll(batchOf(c.Values.Cut(int(from), int(to))).sharedIf(true), t.counting(emit))
	}, nil
}

func (t *task) counting(emit emitter) emitter {
	return func(b *batch) error {
		t.InputRows += int64(b.rows)
		return emit(b)
	}
}

// Range counts.
type Range struct{ *logical.Range }

// Range gives an RDD of int64.
func (c *Context) Range(call Call, numbers *logical.Range) *RDD {
	return c.newRDD(parallelCollectionRDD, call, typeFor[int64](), Range{numbers}).withCount(numbers.Slices)
}

func (op Range) open(_ *run, n *RDD, _ []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		var s column.Scratch
		for next, end := scan.Share(op.Count(), partition, op.Slices), scan.Share(op.Count(), partition+1, op.Slices); next < end; {
			if err := t.interrupted(); err != nil {
				return err
			}
			s.Reset()
			numbers := scan.Count(op.Start+int64(next)*op.Step, op.Step, int(min(end-next, uint64(t.batchRows()))), &s)
			next, t.InputRows = next+uint64(numbers.Len), t.InputRows+int64(numbers.Len)
			if err := emit(&batch{numbers.Len, []field{{of: n.Element, vector: numbers}}}); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// Files says which files an RDD reads.
type Files struct {
	// Path is a file, a folder or a glob, or several with commas between them.
	Path          string
	Options       map[string]string
	MinPartitions int
}

// listed holds the partitions of files, which are found when they are first needed.
type listed[T any] struct {
	mu    sync.Mutex
	found bool
	parts []T
}

func (l *listed[T]) count(find func() ([]T, error)) (_ int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.found {
		l.parts, err = find()
		l.found = err == nil
	}
	return len(l.parts), err
}

// TextFile reads lines.
type TextFile struct {
	Files
	splits listed[scan.Split]
}

// TextFile gives an RDD of strings.
func (c *Context) TextFile(call Call, from Files) *RDD {
	n := c.newRDD("HadoopRDD", call, typeFor[string](), &TextFile{Files: from})
	n.name = from.Path
	return n
}

func (f *TextFile) partitions(d *Driver, _ *RDD) (int, error) {
	return f.splits.count(func() ([]scan.Split, error) {
		return files.Lines(d.Context, f.Path, f.Options, f.MinPartitions, d.Settings)
	})
}

func (f *TextFile) open(_ *run, n *RDD, _ []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		emit = t.counting(emit)
		return f.splits.parts[partition].Read(t.Context, func(b *column.Batch) error {
			return t.emitAll(&batch{b.Rows, []field{{of: n.Element, vector: b.Columns[0]}}}, emit)
		})
	}, nil
}

// WholeFiles reads each file as a pair of its path and its content: its text, or its bytes as they are stored.
type WholeFiles struct {
	Files
	groups listed[[]storage.File]
}

// WholeFiles gives an RDD of pairs of the type element, whose values are strings or []byte.
func (c *Context) WholeFiles(call Call, element reflect.Type, from Files) *RDD {
	n := c.newRDD("BinaryFileRDD", call, objects.TypeOf(element), &WholeFiles{Files: from})
	if n.name = from.Path; n.valueType().KeyType() == types.String {
		n.Class = "WholeTextFileRDD"
	}
	return n
}

func (f *WholeFiles) partitions(d *Driver, _ *RDD) (int, error) {
	return f.groups.count(func() ([][]storage.File, error) { return files.Whole(d.Context, f.Path, f.Options, f.MinPartitions) })
}

func (f *WholeFiles) open(_ *run, n *RDD, _ []reader) (reader, error) {
	return func(t *task, partition int, emit emitter) error {
		for _, file := range f.groups.parts[partition] {
			content, err := readWhole(t.Context, file, n.valueType())
			if err != nil {
				return format.ReadError(file, err)
			}
			if err := t.emitAll(batchOf(objects.View(n.keyType(), []string{storage.URI(file.Path)}), content), t.counting(emit)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func readWhole(ctx context.Context, file storage.File, as *objects.Type) (objects.Slice, error) {
	if as.KeyType() == types.String {
		text, err := files.Text(ctx, file)
		return objects.View(as, []string{text}), err
	}
	if file.Size > largestFile {
		return objects.Slice{}, invalid("The file %s is larger than the 2 GB that one element may be.", file.Path)
	}
	content := make([]byte, file.Size)
	return objects.View(as, [][]byte{content}), file.Use(ctx, func(stored io.ReaderAt) error { return storage.ReadFull(stored, content, 0) })
}

const largestFile = 2 << 30
