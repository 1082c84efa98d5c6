package toolchain

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
)

// scratch is the process's private folder for builds. Its janitor leads the
// process group of every go command. When its input closes, as it does however
// this process ends, it stops them and removes the folder.
type scratch struct {
	dir      string
	janitor  *exec.Cmd
	lifeline io.Closer
	isClosed atomic.Bool
}

// ErrClosed is the error of a command that Close stopped.
var ErrClosed = errors.New("the session was closed during the build")

const janitorScript = `trap '' HUP INT TERM; read -r _; kill -TERM 0; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }`

var current struct {
	sync.Mutex
	*scratch
}

func openScratch() (*scratch, error) {
	current.Lock()
	defer current.Unlock()
	if current.scratch != nil {
		return current.scratch, os.MkdirAll(current.dir, 0o700) // A cleaner of old files may have been by.
	}
	dir, err := os.MkdirTemp("", "gospark-build-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("there is no temporary folder to build in: %w", err)
	}
	s := &scratch{dir: dir, janitor: exec.Command("/bin/sh", "-c", janitorScript, dir)}
	s.janitor.Dir, s.janitor.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	s.janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if s.lifeline, err = s.janitor.StdinPipe(); err == nil {
		err = s.janitor.Start()
	}
	if err != nil {
		os.Remove(dir)
		return nil, err
	}
	current.scratch = s
	return s, nil
}

// NewFolder returns an empty folder that lasts until Close at most.
func NewFolder() (string, error) {
	s, err := openScratch()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(s.dir, "")
}

// Close stops the builds in progress and removes all that NewFolder has made.
func Close() {
	current.Lock()
	defer current.Unlock()
	if s := current.scratch; s != nil {
		s.isClosed.Store(true)
		s.lifeline.Close()
		_ = s.janitor.Wait() // Nothing more could be done about a failure.
		current.scratch = nil
	}
}
