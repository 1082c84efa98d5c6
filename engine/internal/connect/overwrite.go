package connect

import (
	"context"
	"net/url"
	"path"
	"strings"

	"gospark/engine/internal/backend"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// checkOverwrite refuses the overwrites that are safe or refused locally, but that would lose data in Spark,
// which deletes a folder before it runs the query.
func (s *Session) checkOverwrite(ctx context.Context, frame *logical.Frame, to backend.Destination) error {
	target := folderOf(to.Path)
	if isPrecious(target) {
		return sqlerr.New("UNSAFE_OVERWRITE", "Overwriting %q would delete a working, home or top-level folder of the cluster. Name a folder inside it.", to.Path)
	}
	if mode, _, err := s.Get(ctx, "spark.sql.sources.partitionOverwriteMode"); err != nil {
		return err
	} else if own, isSet := to.Options["partitionoverwritemode"]; len(to.PartitionBy) > 0 && (strings.EqualFold(own, "dynamic") || !isSet && strings.EqualFold(mode, "dynamic")) {
		return nil
	}
	files, err := s.InputFiles(ctx, frame)
	if l := s.current.Load(); l != nil {
		// Spark lists no files for what is cached, though it may have to read them yet, or for subqueries.
		t := l.newTranslator(ctx, false)
		t.relation(frame)
		for step := range t.frames {
			if read, ok := step.Child.(*logical.Read); ok {
				files = append(files, read.Paths...)
			}
		}
	}
	for _, file := range files {
		if unescaped, err := url.PathUnescape(file); err == nil {
			file = unescaped
		}
		// Where a relative path starts is not known here, so any folder of that name counts.
		if file = folderOf(file) + "/"; strings.HasPrefix(file, target+"/") || !path.IsAbs(target) && strings.Contains(file, "/"+strings.TrimLeft(target, "./")+"/") {
			return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "The query reads %s, which Spark would delete first. "+
				"Write to another path, or call LocalCheckpoint before Write.", to.Path)
		}
	}
	return err
}

// folderOf gives a path without its scheme and host.
func folderOf(location string) string {
	if scheme, rest, ok := strings.Cut(location, ":/"); ok && !strings.Contains(scheme, "/") {
		if location = "/" + rest; strings.HasPrefix(rest, "/") {
			_, location, _ = strings.Cut(rest[1:], "/")
			location = "/" + location
		}
	}
	return path.Clean(location)
}

// isPrecious knows the working folder, those above it, the root, and the usual homes and shared folders.
func isPrecious(folder string) bool {
	switch parent := path.Dir(folder); {
	case folder == ".", path.Base(folder) == "..", parent == "/home", parent == "/Users", parent == "/user":
		return true
	}
	return strings.Contains(" / /home /Users /user /root /tmp /var /var/tmp /usr /etc /opt /mnt ", " "+folder+" ")
}
