package session

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func needPlugins(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		t.Skip("plugins need cgo")
	}
}

// serveModules makes each folder modules/PATH@VERSION all that the go command can fetch.
func serveModules(t *testing.T) {
	proxy, modules := fstest.MapFS{}, os.DirFS("modules")
	err := fs.WalkDir(modules, ".", func(name string, _ fs.DirEntry, err error) error {
		path, version, isModule := strings.Cut(name, "@")
		if !isModule {
			return err
		}
		var packed bytes.Buffer
		w := zip.NewWriter(&packed)
		entries, err := fs.ReadDir(modules, name)
		for _, entry := range entries {
			data, readErr := fs.ReadFile(modules, name+"/"+entry.Name())
			file, _ := w.Create(name + "/" + entry.Name()) // A buffer takes all.
			_, writeErr := file.Write(data)
			if err = errors.Join(err, readErr, writeErr); entry.Name() == "go.mod" {
				proxy[path+"/@v/"+version+".mod"] = &fstest.MapFile{Data: data}
			}
		}
		if err := errors.Join(err, w.Close()); err != nil {
			return err
		}
		list := []byte(version + "\n")
		if earlier := proxy[path+"/@v/list"]; earlier != nil {
			list = append(earlier.Data, list...)
		}
		proxy[path+"/@v/list"] = &fstest.MapFile{Data: list}
		proxy[path+"/@v/"+version+".zip"] = &fstest.MapFile{Data: packed.Bytes()}
		proxy[path+"/@v/"+version+".info"] = &fstest.MapFile{Data: []byte(`{"Version":"` + version + `"}`)}
		return fs.SkipDir
	})
	dir := t.TempDir()
	if err := errors.Join(err, os.CopyFS(dir, proxy)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOPROXY", "file://"+dir)
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", filepath.Join(t.TempDir(), "cache"))
	t.Cleanup(func() { _ = exec.Command("go", "clean", "-modcache").Run() }) // Removing the folder reports a failure.
}

func TestGet(t *testing.T) {
	needPlugins(t)
	transcript := unpack(t, "testdata/toolchain/get.txtar")
	serveModules(t)
	replay(t, transcript)
}

func TestNativeTier(t *testing.T) {
	needPlugins(t)
	replay(t, unpack(t, "testdata/toolchain/native.txtar"))
}

// stdoutOnly keeps what a program would write to standard output.
type stdoutOnly struct{ screen }

func (s *stdoutOnly) Write(stream Stream, text string) {
	if stream == Stdout {
		s.screen.Write(stream, text)
	}
}

func command(t *testing.T, dir string, words ...string) string {
	t.Helper()
	var complaints strings.Builder
	process := exec.Command(words[0], words[1:]...)
	process.Dir, process.Stderr = dir, &complaints
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, &complaints)
	}
	return string(output)
}

func TestExportedProgramPrintsWhatTheScriptDoes(t *testing.T) {
	needPlugins(t)
	unpack(t, "testdata/toolchain/export.txtar")
	script, err := ReadScript("report.gos")
	if err != nil {
		t.Fatal(err)
	}
	t.Run("export", func(t *testing.T) {
		s, notes := newSession(t), new(screen)
		if failure := s.Export(t.Context(), script, "job", notes); failure != nil {
			t.Fatal(failure.Text(false))
		}
		if want := "leaves out what only reports: the times of %time, %vars"; !strings.Contains(notes.text.String(), want) {
			t.Errorf("the notes are %q, want %q", &notes.text, want)
		}
		if failure := s.Export(t.Context(), script, "job", notes); failure == nil || !strings.Contains(failure.Message, "is not empty") {
			t.Errorf("a second export gave %v", failure)
		}
	})
	ran := new(stdoutOnly)
	if failure := newSession(t).RunScript(t.Context(), script, RunOptions{Parameters: []string{"country=DE", "patience=2s"}}, ran); failure != nil {
		t.Fatal(failure.Text(false))
	}
	want := regexp.MustCompile(`(?s)Wall time.*?\n(Spark has)`).ReplaceAllString(ran.text.String(), "$1")

	command(t, "job", "go", "list", "-mod=readonly", "-deps", ".")
	// In a workspace, the copy of the engine is compiled already.
	command(t, "job", "go", "work", "init", ".", "third_party/gospark")
	command(t, "job", "go", "build", "-ldflags=-s -w")
	if got := command(t, ".", "job/job", "--param", "country=DE", "--param", "patience=2s"); got != want {
		t.Errorf("the program printed\n%s\nwant\n%s", got, want)
	}
}
