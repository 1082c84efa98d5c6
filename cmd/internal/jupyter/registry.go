package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"gospark/kernelspec"
)

// RunningKernel is the note that a kernel leaves in Jupyter's runtime folder.
// Clients keep connection files in many places, so `attach` looks for these.
type RunningKernel struct {
	PID            int    `json:"pid"`
	ConnectionFile string `json:"connection_file"`
	// Place is the kernel's notebook, or else its working folder.
	Place string `json:"place"`
}

// RuntimeDir is where Jupyter's servers keep connection files.
func RuntimeDir() (string, error) {
	if dir := os.Getenv("JUPYTER_RUNTIME_DIR"); dir != "" {
		return dir, nil
	}
	data, err := kernelspec.UserDataDir()
	return filepath.Join(data, "runtime"), err
}

// Register leaves the kernel's note and returns its path.
func (k RunningKernel) Register() (string, error) {
	dir, err := RuntimeDir()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("gospark-%d.json", k.PID))
	return path, writePrivateJSON(path, k)
}

// RunningKernels lists the registered kernels that are still alive.
func RunningKernels() ([]RunningKernel, error) {
	dir, err := RuntimeDir()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var kernels []RunningKernel
	for _, entry := range entries {
		if ours, _ := filepath.Match("gospark-*.json", entry.Name()); !ours {
			continue
		}
		var k RunningKernel
		note := filepath.Join(dir, entry.Name())
		if data, err := os.ReadFile(note); err != nil || json.Unmarshal(data, &k) != nil || k.PID == 0 {
			continue
		}
		if !ProcessExists(k.PID) {
			os.Remove(note) // the kernel was killed
		} else if _, err := os.Stat(k.ConnectionFile); err == nil {
			kernels = append(kernels, k)
		}
	}
	return kernels, nil
}

// ProcessExists reports whether a process has this id.
func ProcessExists(pid int) bool {
	return pid > 0 && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// writePrivateJSON makes the file appear whole, with mode 0600.
func writePrivateJSON(path string, value any) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".gospark-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(value), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
