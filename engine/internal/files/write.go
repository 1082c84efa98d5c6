package files

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// WriteSpec says what to write where.
type WriteSpec struct {
	// Mode is one of Spark's save modes, in any case. Empty means errorifexists.
	Format, Path, Mode string
	Options            map[string]string
	PartitionBy        []string
}

// Query runs the query whose rows are written. It calls each, from parallel
// tasks, for every partition. After a call fails, another may take its place.
type Query = func(ctx context.Context, each func(partition int, read func(emit func(*column.Batch) error) error) error) error

// Write saves the rows of a query. What was at the path stays as it was until the new files are complete.
func Write(ctx context.Context, spec WriteSpec, schema *types.StructType, settings conf.Settings, run Query) error {
	j, err := newJob(ctx, spec, schema, settings)
	if err != nil {
		return err
	}
	err = j.execute(ctx, run)
	if errors.Is(err, storage.ErrExists) {
		if strings.EqualFold(spec.Mode, "ignore") {
			return nil
		}
		return sqlerr.New("PATH_ALREADY_EXISTS", `Path %s already exists. Set mode as "overwrite" to overwrite the existing path.`, storage.URI(j.path))
	}
	return err
}

// job is one write.
type job struct {
	system  storage.System
	path    string
	mode    storage.Mode
	encoder format.Encoder
	// keys and data are the positions of the columns that go into folder names and into files.
	keys, data []int
	schema     *types.StructType
	maxRows    int64
	settings   conf.Settings
	stage      storage.Stage
}

func newJob(ctx context.Context, spec WriteSpec, schema *types.StructType, settings conf.Settings) (*job, error) {
	fileFormat, err := findFormat(spec.Format)
	if err != nil {
		return nil, err
	}
	options := format.WriteOptions(fileFormat.name, spec.Options)
	j := &job{schema: schema, settings: settings, maxRows: options.Int("maxRecordsPerFile", 0)}
	dynamic := options.Choice("partitionOverwriteMode", "static", "static", "dynamic") == "dynamic"
	if j.mode, err = saveMode(spec.Mode, dynamic && len(spec.PartitionBy) > 0); err != nil {
		return nil, err
	}
	if path := options.String("path", spec.Path); spec.Path == "" {
		spec.Path = path
	} else if path != spec.Path {
		options.Reject("path", "cannot be set along with another path")
	}
	if j.system, j.path, err = newResolver(options).Resolve(ctx, spec.Path); err != nil {
		return nil, err
	}
	stored, err := j.divideColumns(spec.PartitionBy)
	if err != nil {
		return nil, err
	}
	j.encoder, err = fileFormat.encoder(format.Output{Schema: stored, Options: options, Settings: settings})
	return j, err
}

func saveMode(name string, dynamic bool) (storage.Mode, error) {
	switch strings.ToLower(name) {
	case "", "error", "errorifexists", "default", "ignore":
		return storage.Create, nil
	case "append":
		return storage.Append, nil
	case "overwrite":
		if dynamic {
			return storage.ReplaceFolders, nil
		}
		return storage.Replace, nil
	}
	return 0, sqlerr.New("INVALID_SAVE_MODE",
		`The specified save mode %q is invalid. Valid save modes include "append", "overwrite", "ignore", "error", "errorifexists", and "default".`, name)
}

// divideColumns returns the schema of the files.
func (j *job) divideColumns(partitionBy []string) (*types.StructType, error) {
	keys, stored := &types.StructType{}, &types.StructType{}
	for _, name := range partitionBy {
		at := format.FindField(j.schema.Fields, name, j.settings.CaseSensitive)
		if at < 0 {
			return nil, sqlerr.New("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA", "Partition column %s not found in schema %s.",
				types.QuoteName(name), j.schema.SimpleString())
		}
		if t := j.schema.Fields[at].DataType; t.Kind().IsNested() || t == types.CalendarInterval {
			return nil, sqlerr.New("INVALID_PARTITION_COLUMN_DATA_TYPE", "Cannot use %s for partition column.", types.SQLName(t))
		}
		j.keys, keys.Fields = append(j.keys, at), append(keys.Fields, j.schema.Fields[at])
	}
	for i, field := range j.schema.Fields {
		if !slices.Contains(j.keys, i) {
			j.data, stored.Fields = append(j.data, i), append(stored.Fields, field)
		}
	}
	switch {
	case len(j.schema.Fields) == 0:
		return nil, sqlerr.New("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "A DataFrame without columns cannot be written.")
	case len(j.data) == 0:
		return nil, sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "Cannot use all columns for partition columns.")
	}
	return stored, cmp.Or(format.CheckNames(j.schema, j.settings), format.CheckNames(keys, j.settings))
}

func (j *job) execute(ctx context.Context, run Query) (err error) {
	if j.stage, err = j.system.Stage(ctx, j.path, j.mode); err != nil {
		return j.failure(err)
	}
	defer j.stage.Discard()
	err = run(ctx, func(partition int, read func(emit func(*column.Batch) error) error) error {
		return (&task{job: j, partition: partition}).run(ctx, read)
	})
	if err != nil {
		return err
	}
	if len(j.keys) == 0 && j.stage.IsEmpty() {
		// A file without rows keeps the schema.
		empty := &task{job: j}
		if err := empty.run(ctx, func(func(*column.Batch) error) error { return j.failure(empty.startFile("")) }); err != nil {
			return err
		}
	}
	return j.failure(j.stage.Commit(ctx))
}

// failure names the path in an error of the system's.
func (j *job) failure(err error) error {
	if _, named := errors.AsType[*sqlerr.Error](err); err == nil || named || errors.Is(err, storage.ErrExists) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return sqlerr.New("TASK_WRITE_FAILED", "Failed while writing rows to %s: %w. What was there is unchanged.", j.path, err)
}
