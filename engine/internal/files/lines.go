package files

import (
	"context"
	"errors"
	"io"
	"maps"
	"strings"

	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/engine/internal/scan"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
)

// largestSplit is the block size that Hadoop gives local files.
const largestSplit = 32 << 20

// withPaths calls open with a path or, if there is nothing there, with those that it lists.
func withPaths[T any](path string, given map[string]string, open func(paths []string, options map[string]string) (T, error)) (T, error) {
	options := map[string]string{"recursivefilelookup": "true"}
	maps.Copy(options, given)
	opened, err := open([]string{path}, options)
	if failure, ok := errors.AsType[*sqlerr.Error](err); !ok || failure.Condition != "PATH_NOT_FOUND" || !strings.Contains(path, ",") {
		return opened, err
	}
	return open(SplitPaths(path), options)
}

// SplitPaths cuts a list of globs at the commas outside their braces.
func SplitPaths(list string) []string {
	braces := 0
	return strings.FieldsFunc(list, func(r rune) bool {
		braces += map[rune]int{'{': 1, '}': -1}[r]
		return r == ',' && braces == 0
	})
}

// Lines cuts the text files at a path into splits of one column, as Spark's textFile does:
// no split spans two files, and there are about minSplits of them unless that would make them large.
func Lines(ctx context.Context, path string, options map[string]string, minSplits int, settings conf.Settings) ([]scan.Split, error) {
	opened, err := withPaths(path, options, func(paths []string, options map[string]string) (scan.Source, error) {
		return Open(ctx, ReadSpec{Format: "text", Paths: paths, Options: options}, settings)
	})
	if err != nil {
		return nil, err
	}
	s, request := opened.(*source), scan.Request{Columns: []int{0}, Settings: settings}
	size := splitSize(s.files, minSplits)
	var splits []scan.Split
	for i, file := range s.files {
		pieces, err := s.table.Pieces(ctx, i, size, request)
		if err != nil {
			return nil, format.ReadError(file, err)
		}
		for _, p := range pieces {
			splits = append(splits, &split{source: s, columns: request.Columns, pieces: []piece{{p, i}}})
		}
	}
	return splits, nil
}

func splitSize(files []storage.File, minSplits int) int64 {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	return min(max(1, total/int64(minSplits)), largestSplit)
}

// Whole lists the files at a path, in about minGroups groups.
func Whole(ctx context.Context, path string, options map[string]string, minGroups int) (groups [][]storage.File, err error) {
	found, err := withPaths(path, options, func(paths []string, options map[string]string) (*listing, error) {
		return listAll(ctx, paths, format.ReadOptions("text", options), true)
	})
	if err != nil {
		return nil, err
	}
	size := splitSize(found.files, minGroups)
	var before, last int64 = 0, -1
	for _, file := range found.files {
		if group := (before + file.Size/2) / size; group != last {
			groups, last = append(groups, nil), group
		}
		groups[len(groups)-1], before = append(groups[len(groups)-1], file), before+file.Size
	}
	return groups, nil
}

// Text returns all the text of a file, which may be compressed.
func Text(ctx context.Context, file storage.File) (string, error) {
	var text strings.Builder
	err := file.Use(ctx, func(stored io.ReaderAt) error {
		opened, err := content.Open(file, stored, nil)
		if err != nil {
			return err
		}
		return opened.Blocks(ctx, stored, content.Span{To: content.End}, func(block content.Block) (int, error) {
			if text.Len() > 8*content.MaxRecord {
				return 0, errors.New("its text is larger than the 2 GB that one element may be")
			}
			return text.Write(block.Text)
		})
	})
	return text.String(), err
}
