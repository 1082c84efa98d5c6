package session

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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
