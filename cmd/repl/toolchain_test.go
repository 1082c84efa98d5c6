package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const jobWithALoop = `fmt.Println(sc.Range(0, 4, 1, 2).Map(func(n int64) (sum int64) { for i := range n { sum += i }; return }).Collect())`

func TestWithoutGoClosuresAreInterpretedAndThatIsSaidOnce(t *testing.T) {
	got := newHome(t).shell("PATH=/nowhere; gospark --conf gospark.lambdas.native=wait -e '" + jobWithALoop + "' -e '" + jobWithALoop + "'")
	if !strings.HasPrefix(got, "[0 0 1 3]\n[0 0 1 3]\n! Closures that are not lifted stay interpreted") || strings.Count(got, "!") != 1 {
		t.Errorf("got\n%s", got)
	}
}

func TestAKillDuringABuildLeavesNoFilesAndNoProcess(t *testing.T) {
	h, temporary := newHome(t), t.TempDir()
	pipe := filepath.Join(h.dir, "alive")
	must(t, syscall.Mkfifo(pipe, 0o600))
	must(t, os.WriteFile(filepath.Join(h.dir, "go"), []byte("#!/bin/sh\nexec sleep 600 3>\"$HOME/alive\"\n"), 0o700))
	must(t, os.WriteFile(filepath.Join(h.dir, "empty.gos"), []byte("%get example.com/module"), 0o600))
	export := h.command("gospark", "export", "empty.gos", "job")
	export.Env = append(export.Env, "TMPDIR="+temporary, "PATH="+h.dir+":"+os.Getenv("PATH"))
	must(t, export.Start())
	alive, err := os.Open(pipe) // It waits for the go command.
	must(t, err)
	defer alive.Close()
	isEmpty := func() bool { entries, _ := os.ReadDir(temporary); return len(entries) == 0 }
	if isEmpty() {
		t.Error("the build has no folder")
	}
	must(t, export.Process.Kill())
	_ = export.Wait()
	_, err = io.ReadAll(alive) // It ends with the go command.
	must(t, err)
	for deadline := time.Now().Add(patience); !isEmpty(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the build's folder is still there")
		}
	}
}
