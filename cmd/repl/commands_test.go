package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestCommands runs the shell lines of testdata/*.txtar, which begin with "$ ",
// in a folder that holds the archive's files. The lines that follow one are its
// standard output, its standard error after "! ", and its status unless that is 0.
func TestCommands(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar")
	step := regexp.MustCompile(`(?m)^\$ (.*)\n`)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			transcript := h.unpack(file)
			answers := step.Split(transcript, -1)[1:]
			for i, match := range step.FindAllStringSubmatch(transcript, -1) {
				if got, want := h.shell(match[1]), strings.TrimRight(answers[i], "\n"); got != want {
					t.Errorf("%s--- gave:\n%s\n--- want:\n%s", match[0], got, want)
				}
			}
		})
	}
}

func (h home) unpack(file string) (transcript string) {
	archive, err := txtar.ParseFile(file)
	must(h.t, err)
	files, err := txtar.FS(archive)
	must(h.t, err)
	must(h.t, os.CopyFS(h.dir, files))
	return string(archive.Comment)
}

func (h home) shell(line string) string {
	gospark := h.command("gospark")
	shell := exec.Command("/bin/sh", "-c", `gospark() { "$0" "$@"; }; `+line, gospark.Path)
	var stdout, stderr strings.Builder
	shell.Dir, shell.Env, shell.Stdout, shell.Stderr = gospark.Dir, gospark.Env, &stdout, &stderr
	err := shell.Run()
	for line := range strings.Lines(stderr.String()) {
		stdout.WriteString("! " + line)
	}
	if err != nil {
		fmt.Fprint(&stdout, err)
	}
	return strings.TrimRight(stdout.String(), "\n")
}

func TestSIGTERMStopsAScriptAndSavesItsNotebook(t *testing.T) {
	h := newHome(t)
	must(t, os.WriteFile(filepath.Join(h.dir, "job.gos"), []byte("fmt.Println(\"begun\")\nfor {}\n// %%\npanic(1)"), 0o600))
	job := h.command("gospark", "run", "job.gos", "--output", "done.ipynb")
	stdout, err := job.StdoutPipe()
	must(t, err)
	must(t, job.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	must(t, job.Process.Signal(syscall.SIGTERM))
	_ = job.Wait()
	saved, err := os.ReadFile(filepath.Join(h.dir, "done.ipynb"))
	if job.ProcessState.ExitCode() != 1 || !strings.Contains(string(saved), `"ename": "Interrupted"`) || strings.Contains(string(saved), `"Panic"`) {
		t.Errorf("%v, %v\n%s", job.ProcessState, err, saved)
	}
}
