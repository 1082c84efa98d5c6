// Package toolchain runs the go command for a session: it finds the version
// that built this binary, builds and loads plugins with this binary's flags,
// and owns the folder in which that happens. It imports only the standard library.
package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// Version is the release of Go that built this binary, as GOTOOLCHAIN spells it.
func Version() string {
	version, _, _ := strings.Cut(strings.Fields(runtime.Version())[0], "-")
	return version
}

// Go is an installation of that release.
type Go struct {
	Root string `json:"GOROOT"`
	// Compiler is the command for C, which links plugins.
	Compiler   string `json:"CC"`
	Experiment string `json:"GOEXPERIMENT"`
}

var found atomic.Pointer[Go]

// onPath returns the go command, of whatever version.
func onPath() (string, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return "", errors.New("there is no go command on the PATH")
	}
	return path, nil
}

// Find asks the go command on the PATH for this binary's release, which it fetches only if mayDownload.
func Find(ctx context.Context, mayDownload bool) (*Go, error) {
	if g := found.Load(); g != nil {
		return g, nil
	}
	path, err := onPath()
	if err != nil {
		return nil, err
	}
	env := []string{"GOTOOLCHAIN=" + Version()}
	if !mayDownload {
		env = append(env, "GOPROXY=off")
	}
	output, err := run(ctx, path, "", env, "env", "-json", "GOROOT", "GOVERSION", "CC", "GOEXPERIMENT")
	var answer struct {
		Go
		Version string `json:"GOVERSION"`
	}
	if err == nil {
		err = json.Unmarshal(output, &answer)
	}
	switch {
	case ctx.Err() != nil || errors.Is(err, ErrClosed):
		return nil, cmp.Or(ctx.Err(), err)
	case err != nil && mayDownload:
		return nil, fmt.Errorf("the go command cannot get %s: %w", Version(), err)
	case err != nil || !strings.HasPrefix(answer.Version, Version()):
		return nil, fmt.Errorf("%[1]s is not installed (`GOTOOLCHAIN=%[1]s go version` fetches it)", Version())
	}
	found.Store(&answer.Go)
	return &answer.Go, nil
}

// Run runs the go command in dir, with env added to the environment, and
// returns its standard output. An error's text is what the command said.
func (g *Go) Run(ctx context.Context, dir string, env []string, arguments ...string) ([]byte, error) {
	return run(ctx, filepath.Join(g.Root, "bin", "go"), dir, append([]string{"GOTOOLCHAIN=local", "GOROOT=" + g.Root}, env...), arguments...)
}

func run(ctx context.Context, path, dir string, env []string, arguments ...string) ([]byte, error) {
	s, err := openScratch()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, path, arguments...)
	// The user's own flags and workspace are not for these builds, and nobody could answer a prompt.
	command.Env = append(os.Environ(), "GOFLAGS=-buildvcs=false", "GOWORK=off", "GO111MODULE=on", "GIT_TERMINAL_PROMPT=0",
		"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH, "TMPDIR="+s.dir, "GOTMPDIR="+s.dir)
	command.Env = append(command.Env, env...)
	var output, complaints bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = cmp.Or(dir, s.dir), &output, &complaints
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true, Pgid: s.janitor.Process.Pid}, 100*time.Millisecond
	switch err := command.Run(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case s.isClosed.Load():
		return nil, ErrClosed
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, errors.New(cmp.Or(withoutProgress(complaints.String()), err.Error()))
	}
	return output.Bytes(), nil
}

func withoutProgress(complaints string) string {
	var kept strings.Builder
	for line := range strings.Lines(complaints) {
		if !strings.HasPrefix(line, "go: downloading ") && !strings.HasPrefix(line, "go: finding ") && !strings.HasPrefix(line, "# ") {
			kept.WriteString(strings.TrimPrefix(line, "go: "))
		}
	}
	return strings.TrimSpace(kept.String())
}

// WriteFiles writes files, by their slash-separated names, under dir.
func WriteFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// ModuleFile returns the go.mod of a module that requires nothing.
func ModuleFile(path string) []byte {
	return fmt.Appendf(nil, "module %s\n\ngo %s\n", path, strings.TrimPrefix(Version(), "go"))
}
