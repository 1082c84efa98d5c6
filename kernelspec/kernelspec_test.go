package kernelspec

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestInstallNamesTheBinaryAndCopiesLogos(t *testing.T) {
	const binary = `/opt/my "tools"/gospark-kernel`
	dir, err := Install(PrefixDataDir(t.TempDir()), binary)
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(dir, "kernel.json"))
	if err != nil {
		t.Fatal(err)
	}
	var spec struct {
		Argv        []string
		Language    string
		DisplayName string `json:"display_name"`
	}
	if err := json.Unmarshal(data, &spec); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(spec.Argv, []string{binary, "-f", "{connection_file}"}) || spec.Language != "go" || spec.DisplayName != "Go-Spark" {
		t.Errorf("kernel.json is %s", data)
	}
	for _, logo := range []string{"logo-32x32.png", "logo-64x64.png", "logo-svg.svg"} {
		if _, err := os.Stat(filepath.Join(dir, logo)); err != nil {
			t.Error(err)
		}
	}
}

func TestSysPrefix(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("CONDA_PREFIX", "")
	t.Setenv("PATH", t.TempDir())
	if prefix, err := SysPrefix(); err == nil {
		t.Errorf("with no Python the prefix is %q", prefix)
	}
	t.Setenv("CONDA_PREFIX", "/conda")
	t.Setenv("VIRTUAL_ENV", "/venv")
	if prefix, err := SysPrefix(); prefix != "/venv" || err != nil {
		t.Errorf("got %q, %v; want the virtual environment", prefix, err)
	}
}
