package connect

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"gospark/engine/internal/backend"
	"gospark/engine/internal/connect/pb"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// withSafeDefaults adds those of our engine's defaults that Spark has options for.
// JSON gets no multiLine, under which Spark would read only the first line of each file.
func (s *Session) withSafeDefaults(format string, writing bool, given map[string]string) map[string]string {
	options, quote := map[string]string{}, cmp.Or(given["quote"], `"`)
	switch format = strings.ToLower(format); {
	case format == "csv" && writing:
		options = map[string]string{"escape": quote, "ignoreleadingwhitespace": "false", "ignoretrailingwhitespace": "false"}
	case format == "csv":
		options = map[string]string{"escape": quote, "multiline": "true", "mode": "FAILFAST"}
	case (format == "json" || format == "xml") && !writing:
		options["mode"] = "FAILFAST"
	case (format == "parquet" || format == "orc") && !writing:
		if _, isSet := s.changed.Load("spark.sql." + format + ".mergeSchema"); !isSet {
			options["mergeschema"] = "true"
		}
	}
	maps.Copy(options, given)
	return options
}

func (t *translator) read(p *logical.Read) *pb.Relation {
	source := &pb.ReadDataSource{Format: &p.Format, Paths: p.Paths, Options: t.withSafeDefaults(p.Format, false, p.Options)}
	if p.Schema != nil {
		source.Schema = new(p.Schema.JSON())
	}
	return &pb.Relation{Read: &pb.Read{DataSource: source}}
}

// withInferredSchema spares each later step the pass over the files that inference takes.
func withInferredSchema(read *logical.Read, schema *types.StructType) *logical.Read {
	if format := strings.ToLower(read.Format); read.Schema != nil || format != "csv" && format != "json" || len(schema.Fields) == 0 {
		return read
	}
	read = new(*read)
	read.Schema = schema
	return read
}

// Write implements backend.Backend.
func (s *Session) Write(ctx context.Context, frame *logical.Frame, to backend.Destination) error {
	mode, ok := map[string]pb.WriteOperationSaveMode{
		"": pb.WriteOperationSaveModeUnspecified, "append": pb.SaveModeAppend, "overwrite": pb.SaveModeOverwrite, "ignore": pb.SaveModeIgnore,
		"error": pb.SaveModeErrorIfExists, "errorifexists": pb.SaveModeErrorIfExists, "default": pb.SaveModeErrorIfExists,
	}[strings.ToLower(to.Mode)]
	if !ok {
		return sqlerr.New("INVALID_SAVE_MODE", "There is no save mode %q. Use append, overwrite, ignore or errorifexists.", to.Mode)
	}
	write := &pb.WriteOperation{
		Mode: mode, Options: s.withSafeDefaults(to.Format, true, to.Options), PartitioningColumns: to.PartitionBy,
		SortColumnNames: to.SortBy, ClusteringColumns: to.ClusterBy,
	}
	if to.Format != "" {
		write.Source = &to.Format
	}
	switch {
	case to.Table != "" && to.Insert:
		write.Table = &pb.WriteOperationSaveTable{TableName: to.Table, SaveMethod: pb.TableSaveMethodInsertInto}
	case to.Table != "":
		write.Table = &pb.WriteOperationSaveTable{TableName: to.Table, SaveMethod: pb.TableSaveMethodSaveAsTable}
	case to.Path != "":
		write.Path = &to.Path
	}
	if to.BucketBy != nil {
		write.BucketBy = &pb.WriteOperationBucketBy{BucketColumnNames: to.BucketBy, NumBuckets: int32(to.Buckets)}
	}
	if mode == pb.SaveModeOverwrite && write.Path != nil {
		if err := s.checkOverwrite(ctx, frame, to); err != nil {
			return err
		}
	}
	_, err := s.runOn(ctx, frame, func(relation *pb.Relation) *pb.Command {
		write.Input = relation
		return &pb.Command{WriteOperation: write}
	})
	return err
}

// Refresh implements backend.Backend.
func (s *Session) Refresh(ctx context.Context, path string) error {
	_, err := s.catalog(ctx, &pb.Catalog{RefreshByPath: &pb.RefreshByPath{Path: path}})
	return err
}

// TableWrite says how DataFrameWriterV2 writes a table.
type TableWrite struct {
	// Method is the name of the writer's last call, such as "Append".
	Table, Method, Format string
	Options, Properties   map[string]string
	PartitionBy           []expr.Expr
	// Condition picks the rows that Overwrite replaces.
	Condition expr.Expr
}

// WriteTable writes a frame's rows to a table of the cluster's catalog.
func (s *Session) WriteTable(ctx context.Context, frame *logical.Frame, to TableWrite) error {
	return s.do(ctx, func(l *link) error {
		t := l.newTranslator(ctx, true)
		write := &pb.WriteOperationV2{
			Input: t.relation(frame), TableName: to.Table, Options: to.Options, TableProperties: to.Properties,
			PartitioningColumns: t.expressions(to.PartitionBy), OverwriteCondition: t.expression(to.Condition),
			Mode: map[string]pb.WriteOperationV2Mode{
				"Create": pb.ModeCreate, "Replace": pb.ModeReplace, "CreateOrReplace": pb.ModeCreateOrReplace,
				"Append": pb.ModeAppend, "Overwrite": pb.ModeOverwrite, "OverwritePartitions": pb.ModeOverwritePartitions,
			}[to.Method],
		}
		if to.Format != "" {
			write.Provider = &to.Format
		}
		if t.defineMentioned(); t.err != nil {
			return t.err
		}
		_, err := l.command(ctx, &pb.Command{WriteOperationV2: write})
		return err
	})
}
