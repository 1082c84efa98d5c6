// Package kernelspec owns the files that describe Go-Spark to Jupyter, and
// installs them. It imports nothing else of this project.
package kernelspec

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Name is what notebooks and `--kernel` call the kernel.
const Name = "gospark"

//go:embed kernel.json logo-*
var files embed.FS

// Install writes the kernelspec under a Jupyter data folder, to launch the
// given binary, and returns the kernelspec's folder.
func Install(dataDir, binary string) (string, error) {
	dir := filepath.Join(dataDir, "kernels", Name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	entries, err := files.ReadDir(".")
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		data, err := files.ReadFile(entry.Name())
		if err == nil && entry.Name() == "kernel.json" {
			data, err = withBinary(data, binary)
		}
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(dir, entry.Name()), data, 0o644); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// withBinary names the binary by its full path, since Jupyter's PATH is often
// not the shell's.
func withBinary(template []byte, binary string) ([]byte, error) {
	var spec map[string]any
	if err := json.Unmarshal(template, &spec); err != nil {
		return nil, err
	}
	spec["argv"].([]any)[0] = binary
	data, err := json.MarshalIndent(spec, "", "  ")
	return append(data, '\n'), err
}

// UserDataDir is the current user's Jupyter data folder.
func UserDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" && runtime.GOOS != "darwin" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}

// PrefixDataDir is the Jupyter data folder of an installation prefix.
func PrefixDataDir(prefix string) string { return filepath.Join(prefix, "share", "jupyter") }

// SysPrefix is the prefix of the active Python environment, or else of the
// jupyter on the PATH.
func SysPrefix() (string, error) {
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if prefix := os.Getenv(variable); prefix != "" {
			return prefix, nil
		}
	}
	jupyter, err := exec.LookPath("jupyter")
	if err != nil {
		return "", errors.New("--sys-prefix needs an active Python environment or jupyter on the PATH; try --user")
	}
	if jupyter, err = filepath.EvalSymlinks(jupyter); err != nil {
		return "", err
	}
	if filepath.Base(filepath.Dir(jupyter)) != "bin" {
		return "", fmt.Errorf("cannot tell which environment %s belongs to; use --prefix DIR", jupyter)
	}
	return filepath.Dir(filepath.Dir(jupyter)), nil
}
