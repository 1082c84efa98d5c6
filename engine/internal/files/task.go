package files

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/plans/conf"
	"gospark/plans/types"
)

// sortingBytes is how much all tasks together gather by folder before they write it out.
// Writing one folder at a time needs one open file, however many folders there are.
const sortingBytes = 512 << 20

// gatherLimit returns how many bytes one task gathers by folder.
func gatherLimit(settings conf.Settings) int {
	return min(sortingBytes/max(1, settings.Parallelism), int(cmp.Or(settings.WriteBuffer, sortingBytes)))
}

// task writes one partition of a job.
type task struct {
	*job
	partition int
	scratch   column.Scratch

	// written lists the finished files. The open one has rows so far.
	written []string
	file    storage.Output
	writer  format.FileWriter
	folder  string
	rows    int64
	// counts has the number of files in each folder.
	counts map[string]int

	// gathered has the rows that wait for each folder, a builder for each column.
	gathered      map[string][]*column.Builder
	gatheredBytes int
}

func (t *task) run(ctx context.Context, read func(emit func(*column.Batch) error) error) error {
	defer t.abandon()
	err := read(func(batch *column.Batch) error {
		t.scratch.Reset()
		if batch = batch.Compact(&t.scratch); len(t.keys) == 0 {
			return t.failure(t.write("", batch))
		}
		if t.gather(batch); t.gatheredBytes > gatherLimit(t.settings) {
			return t.failure(t.writeGathered(ctx))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := t.writeGathered(ctx); err != nil {
		return t.failure(err)
	}
	if err := t.endFile(); err != nil {
		return t.failure(err)
	}
	t.written = nil
	return nil
}

// abandon removes the files of a task that did not finish, so that another attempt adds no row twice.
func (t *task) abandon() {
	if t.file != nil {
		t.file.Abandon()
	}
	t.stage.Remove(t.written)
}

func (t *task) write(folder string, batch *column.Batch) error {
	for done := 0; done < batch.Rows; {
		if t.file == nil || folder != t.folder || t.maxRows > 0 && t.rows >= t.maxRows {
			if err := t.startFile(folder); err != nil {
				return err
			}
		}
		n := min(batch.Rows-done, column.BatchRows)
		if t.maxRows > 0 {
			n = int(min(int64(n), t.maxRows-t.rows))
		}
		if err := t.writer.Write(batch.Slice(done, done+n, &t.scratch)); err != nil {
			return err
		}
		done, t.rows = done+n, t.rows+int64(n)
	}
	return nil
}

func (t *task) startFile(folder string) (err error) {
	if err := t.endFile(); err != nil {
		return err
	}
	if t.file, err = t.stage.Create(); err != nil {
		return err
	}
	t.folder, t.rows = folder, 0
	t.writer, err = t.encoder.Start(t.file)
	return err
}

func (t *task) endFile() error {
	if t.file == nil {
		return nil
	}
	if err := t.writer.Close(); err != nil {
		return err
	}
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	name := fmt.Sprintf("part-%05d-%s-c%03d", t.partition, t.stage.ID(), t.counts[t.folder])
	if tagged, ok := t.writer.(format.Tagged); ok {
		name += tagged.Tag()
	}
	name = path.Join(t.folder, name+t.encoder.Extension)
	if err := t.file.Keep(name); err != nil {
		return err
	}
	t.counts[t.folder]++
	t.file, t.written = nil, append(t.written, name)
	return nil
}

func (t *task) gather(batch *column.Batch) {
	if t.gathered == nil {
		t.gathered = map[string][]*column.Builder{}
	}
	var key []byte
	keys, byKey := t.pick(batch.Columns, t.keys), map[string][]*column.Builder{}
	data := t.pick(batch.Columns, t.data)
	for row := range batch.Rows {
		key = column.AppendRowKey(key[:0], keys, row)
		builders := byKey[string(key)]
		if builders == nil {
			folder := t.folderOf(keys, row)
			if t.gathered[folder] == nil {
				for _, position := range t.data {
					t.gathered[folder] = append(t.gathered[folder], column.NewBuilder(t.schema.Fields[position].DataType))
				}
			}
			builders = t.gathered[folder]
			byKey[string(key)] = builders
		}
		for i, v := range data {
			builders[i].AppendRow(v, row)
			t.gatheredBytes += rowBytes(v, row)
		}
	}
}

func (t *task) pick(columns []*column.Vector, positions []int) []*column.Vector {
	picked := t.scratch.Vectors(len(positions))
	for i, position := range positions {
		picked[i] = columns[position]
	}
	return picked
}

// rowBytes is about what a builder needs for a row.
func rowBytes(v *column.Vector, row int) int {
	size := 8
	flat, at := v.Locate(row)
	switch {
	case v.IsNull(row):
	case flat.Children != nil:
		span := column.Span{Start: int32(at), Len: 1}
		if flat.Spans != nil {
			span = flat.Spans[at]
		}
		for _, child := range flat.Children {
			for i := range span.Len {
				size += rowBytes(child, int(span.Start+i))
			}
		}
	case v.Class() == column.Strings:
		size += len(flat.StringAt(at))
	}
	return size
}

func (t *task) folderOf(keys []*column.Vector, row int) string {
	folders := make([]string, len(keys))
	for i, v := range keys {
		value := nullFolder
		if !v.IsNull(row) {
			value = escapeName(types.Format(v.Value(row), v.Type, t.settings.TimeZone))
		}
		name := escapeName(t.schema.Fields[t.keys[i]].Name)
		if strings.HasPrefix(name, ".") {
			// Readers would pass over the folder.
			name = "%2E" + name[1:]
		}
		folders[i] = name + "=" + value
	}
	return strings.Join(folders, "/")
}

func (t *task) writeGathered(ctx context.Context) error {
	for _, folder := range slices.Sorted(maps.Keys(t.gathered)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.scratch.Reset()
		batch := &column.Batch{Rows: t.gathered[folder][0].Len()}
		for _, builder := range t.gathered[folder] {
			batch.Columns = append(batch.Columns, builder.Vector())
		}
		if err := t.write(folder, batch); err != nil {
			return err
		}
		delete(t.gathered, folder)
	}
	t.gatheredBytes = 0
	return nil
}
