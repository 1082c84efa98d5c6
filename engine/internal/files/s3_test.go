package files

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gospark/engine/internal/files/storage"
)

func TestS3(t *testing.T) {
	server := startS3(t)
	for name, test := range map[string]func(*testing.T){
		"formats": server.testFormats, "paths": server.testPaths, "faults": server.testFaults, "region": server.testRegion, "cuts": server.testCuts,
		"modes": func(t *testing.T) { testSaveModes(t, "s3a://data/modes", func() {}) },
		"writers": func(t *testing.T) {
			testWritersAtOnce(t, func(i int) string { return fmt.Sprint("s3://data/writers/", i) })
		},
		"own input": func(t *testing.T) { testOverwritingWhatIsRead(t, "s3://data/own", func() {}) },
	} {
		t.Run(name, test)
	}
}

func (s3Server) testFormats(t *testing.T) {
	data := randomTable(1, mustSchema(t, flatColumns), 10_000)
	for _, format := range []string{"parquet", "json", "arrow", "csv"} {
		path := "s3://data/formats/" + format
		mustWrite(t, WriteSpec{Format: format, Path: path}, data, 1)
		wantSame(t, mustRead(t, ReadSpec{Format: format, Paths: []string{path}, Schema: data.schema}), data)
	}
}

func (s s3Server) testPaths(t *testing.T) {
	for key, content := range map[string]string{"in/a b+é.csv": "1\n", "in/b.csv": "2\n", "in/_skip.csv": "3\n", "in/c.txt": "4\n", "inner.csv": "5\n"} {
		s.put(t, key, content)
	}
	for path, want := range map[string]string{"in": "124", "in/": "124", "in/*.csv": "12", "i?/{b,c}.*": "24", "in/a b+é.csv": "1", "i*.csv": "5"} {
		got := ""
		spec := ReadSpec{Format: "csv", Paths: []string{"s3a://data/" + path}, Options: optionsOf("fs.s3a.aws.credentials.provider=anonymous")}
		for _, row := range mustRead(t, spec).rows {
			got += row[0].(string)
		}
		if got != want {
			t.Errorf("%s gave %s", path, got)
		}
	}
}

func (s s3Server) testFaults(t *testing.T) {
	s.put(t, "faults.csv", "1\n")
	source := mustOpen(t, ReadSpec{Format: "csv", Paths: []string{"s3://data/faults.csv"}})
	s.put(t, "faults.csv", "2\n")
	_, err := scanRows(t, source, everything(source, testSettings()))
	wantCondition(t, err, "FAILED_READ_FILE", "has changed")

	hangUp := s.through(t, func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	for _, c := range []struct{ path, options, mention string }{
		{"s3://data/missing", "", "Path does not exist: s3://data/missing"},
		{"s3://missing/a", "", "The bucket s3://missing does not exist"},
		{"s3://tester:" + s3Secret + "@data/a", "", "s3://BUCKET/KEY"},
		{"s3://data/faults.csv", "fs.s3a.access.key=tester fs.s3a.secret.key=wrong-" + s3Secret, "denied access"},
		{"s3://data/faults.csv", "fs.s3a.secretKey=" + s3Secret, "is not an option"},
		{"s3://data/faults.csv", hangUp, "cannot be reached"},
	} {
		_, err := Open(t.Context(), ReadSpec{Format: "csv", Paths: []string{c.path}, Options: optionsOf(c.options)}, testSettings())
		if wantCondition(t, err, "", c.mention); strings.Contains(err.Error(), s3Secret) {
			t.Errorf("%v shows the secret", err)
		}
	}
	data := labelled(t, "1:a")
	for _, c := range []struct{ path, mode, mention string }{
		{"s3://data/", "overwrite", "everything in the bucket"}, {"s3://data/faults.csv", "append", "not a folder"}, {"s3://data/faults.csv", "", "already exists"},
	} {
		wantCondition(t, Write(t.Context(), WriteSpec{Path: c.path, Mode: c.mode}, data.schema, testSettings(), data.query(1)), "", c.mention)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	_, err = Open(t.Context(), ReadSpec{Paths: []string{"s3://data/a"}}, testSettings())
	wantCondition(t, err, "", "no credentials", "anonymous")
}

func (s s3Server) testRegion(t *testing.T) {
	s.put(t, "region.csv", "1\n")
	elsewhere := s.through(t, func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			return true
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		w.WriteHeader(http.StatusMovedPermanently)
		return false
	})
	if got := mustRead(t, ReadSpec{Format: "csv", Paths: []string{"s3://data/region.csv"}, Options: optionsOf(elsewhere)}); len(got.rows) != 1 {
		t.Errorf("got %v", got)
	}
}

// testCuts stops an overwrite at each of its requests: by an interrupt, and by cutting it off as a kill would.
func (s s3Server) testCuts(t *testing.T) {
	defer func(lease time.Duration) { storage.Lease = lease }(storage.Lease)
	spec := WriteSpec{Path: "s3://data/cuts", Mode: "overwrite", PartitionBy: []string{"key"}}
	old, fresh := labelled(t, "old:a", "old:b"), labelled(t, "new:a", "new:c")
	for _, killed := range []bool{false, true} {
		for cut, reached := int64(1), true; reached; cut++ {
			storage.Lease = 100 * time.Millisecond
			mustWrite(t, spec, old, 1)
			if keys := s.keys(t, "cuts/"); len(keys) != 3 {
				t.Fatalf("after a cut before request %d the next write left %v", cut-1, keys)
			}
			storage.Lease = time.Minute
			ctx, interrupt := context.WithCancel(t.Context())
			var requests atomic.Int64
			stopped := spec
			stopped.Options = optionsOf(s.through(t, func(http.ResponseWriter, *http.Request) bool {
				if late := requests.Add(1) >= cut; late && killed {
					panic(http.ErrAbortHandler)
				} else if late {
					interrupt()
				}
				return true
			}))
			err := Write(ctx, stopped, fresh.schema, testSettings(), fresh.query(1))
			interrupt()
			if reached = requests.Load() >= cut; err == nil || strings.Contains(err.Error(), "The new rows are at") {
				wantLabels(t, spec.Path, "new:a new:c")
			} else {
				wantLabels(t, spec.Path, "old:a old:b")
			}
			if keys := s.keys(t, "cuts/"); !killed && (len(keys) != 3 || err != nil && !errors.Is(err, context.Canceled)) {
				t.Fatalf("an interrupt at request %d gave %v and left %v", cut, err, keys)
			}
		}
	}
}
