// Package files reads and writes data in files: it lists them, finds their
// partition folders, hands their content to a format, and replaces old data
// safely. It may import its subpackages, eval, column, scan and plans.
package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gospark/engine/internal/files/arrow"
	"gospark/engine/internal/files/csv"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/json"
	"gospark/engine/internal/files/orc"
	"gospark/engine/internal/files/parquet"
	"gospark/engine/internal/files/text"
	"gospark/engine/internal/scan"
	"gospark/plans/conf"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// ReadSpec says what to read.
type ReadSpec struct {
	// Format is a short name such as "csv", in any case. Empty means Parquet.
	Format string
	// Paths are files, folders or globs.
	Paths   []string
	Options map[string]string
	// Schema is nil if the files are to give it.
	Schema *types.StructType
	// Notice may be nil.
	Notice func(string)
}

type fileFormat struct {
	name    string
	open    func(context.Context, format.Input) (format.Table, error)
	encoder func(format.Output) (format.Encoder, error)
}

func findFormat(name string) (fileFormat, error) {
	switch strings.ToLower(name) {
	case "", "parquet":
		return fileFormat{"parquet", parquet.Open, parquet.NewEncoder}, nil
	case "csv":
		return fileFormat{"csv", csv.Open, csv.NewEncoder}, nil
	case "json":
		return fileFormat{"json", json.Open, json.NewEncoder}, nil
	case "text":
		return fileFormat{"text", text.Open, text.NewEncoder}, nil
	case "arrow", "ipc", "feather":
		return fileFormat{"arrow", arrow.Open, arrow.NewEncoder}, nil
	case "orc":
		return fileFormat{"orc", orc.Open, orc.NewEncoder}, nil
	case "avro", "xml", "jdbc", "binaryfile", "delta", "iceberg":
		return fileFormat{}, sqlerr.Unsupported("the format %s", name)
	}
	return fileFormat{}, sqlerr.New("DATA_SOURCE_NOT_FOUND",
		"Failed to find the data source: %s. The formats are arrow, csv, json, orc, parquet and text.", name)
}

// Open lists the files of a spec and finds their schema. The source has a method
// Identity() string, which is the same for the same unchanged files read in the same way.
func Open(ctx context.Context, spec ReadSpec, settings conf.Settings) (scan.Source, error) {
	fileFormat, err := findFormat(spec.Format)
	if err != nil {
		return nil, err
	}
	options := format.ReadOptions(fileFormat.name, spec.Options)
	found, err := list(ctx, spec.Paths, options)
	if err != nil {
		return nil, err
	}
	s := &source{format: fileFormat.name, spec: spec, roots: found.roots, files: found.files}
	if s.partitions, err = findPartitions(found, spec.Schema, settings); err != nil {
		return nil, err
	}
	input := format.Input{Files: found.files, Options: options, Settings: settings, Notice: spec.Notice}
	if spec.Schema != nil {
		if err := format.CheckNames(spec.Schema, settings); err != nil {
			return nil, err
		}
		input.Schema = &types.StructType{Fields: slices.DeleteFunc(
			slices.Clone(types.AsNullable(spec.Schema).(*types.StructType).Fields),
			func(field types.StructField) bool {
				return format.FindField(s.partitions.fields, field.Name, settings.CaseSensitive) >= 0
			})}
	}
	if s.table, err = fileFormat.open(ctx, input); err != nil {
		return nil, err
	}
	s.arrangeColumns(settings.CaseSensitive)
	s.identity = s.identify(spec.Options, settings)
	return s, nil
}

// Reopen reads the files that are now at the paths of a source that Open gave, as the columns that it has.
func Reopen(ctx context.Context, opened logical.Source, settings conf.Settings) (scan.Source, error) {
	old := opened.(*source)
	spec := old.spec
	spec.Paths, spec.Notice = old.roots, nil
	for _, spec.Schema = range []*types.StructType{old.spec.Schema, old.schema} {
		if fresh, err := Open(ctx, spec, settings); err != nil || types.Equal(fresh.Schema(), old.schema) {
			return fresh, err
		}
	}
	return nil, sqlerr.New("INCOMPATIBLE_SCHEMA_CHANGE", "The files at %s now have other columns.", strings.Join(old.roots, ", "))
}

func (s *source) identify(options map[string]string, settings conf.Settings) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q %s %t\n", s.format, s.schema.SimpleString(), settings.TimeZone, settings.CaseSensitive)
	folded := map[string]string{}
	for name, value := range options {
		folded[strings.ToLower(name)] = value
	}
	for _, name := range slices.Sorted(maps.Keys(folded)) {
		fmt.Fprintf(hash, "%q=%q\n", name, folded[name])
	}
	for _, file := range s.files {
		fmt.Fprintf(hash, "%q %d %d %s\n", file.Path, file.Size, file.Modified.UnixNano(), file.Version)
	}
	return fmt.Sprintf("%s:%x", s.format, hash.Sum(nil)[:16])
}
