package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"plugin"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// settings are those that this binary was built with.
var settings = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			all[setting.Key] = setting.Value
		}
	}
	return all
})

// IsTrimmed reports whether this binary was built with -trimpath, so that a copy of its source compiles to the same.
func IsTrimmed() bool { return settings()["-trimpath"] == "true" }

// PluginObstacle says why no plugin can be built, as far as that shows without running anything.
func PluginObstacle() error {
	if settings()["CGO_ENABLED"] != "1" {
		return errors.New("this binary was built without cgo")
	}
	_, err := onPath()
	return err
}

// Plugins is a toolchain that builds code as this binary was built. The runtime
// compares each shared package's fingerprint, but only once a plugin is half loaded.
type Plugins struct {
	*Go
	env, flags []string
}

// FindPlugins is Find for building plugins.
func FindPlugins(ctx context.Context, mayDownload bool) (*Plugins, error) {
	if err := PluginObstacle(); err != nil {
		return nil, err
	}
	g, err := Find(ctx, mayDownload)
	if err != nil {
		return nil, err
	}
	compiler, _, _ := strings.Cut(g.Compiler, " ")
	if _, err := exec.LookPath(compiler); err != nil {
		return nil, fmt.Errorf("the C compiler %s, which links Go plugins, is not on the PATH", compiler)
	}
	if own := settings()["GOEXPERIMENT"]; own == "" && g.Experiment != "" {
		return nil, fmt.Errorf("GOEXPERIMENT is %s, and this binary was built without it", g.Experiment)
	}
	p := &Plugins{Go: g, env: []string{"GOAMD64=v1", "GOARM64=v8.0", "GOFIPS140=off"}}
	for key, value := range settings() {
		switch {
		case strings.HasPrefix(key, "GO") || key == "CGO_ENABLED":
			p.env = append(p.env, key+"="+value)
		case slices.Contains([]string{"-trimpath", "-race", "-msan", "-asan", "-tags", "-gcflags", "-asmflags"}, key):
			p.flags = append(p.flags, key+"="+value)
		}
	}
	return p, nil
}

// Run is Go's Run for a command that takes build flags, such as list.
func (p *Plugins) Run(ctx context.Context, dir, command string, arguments ...string) ([]byte, error) {
	return p.Go.Run(ctx, dir, p.env, slices.Concat([]string{command}, p.flags, arguments)...)
}

var pluginCount atomic.Int64

// NewPluginName returns an element for an import path that no other plugin has.
func NewPluginName() string { return fmt.Sprint("plugin", pluginCount.Add(1)) }

// ErrLoad is the failure of a plugin that was built.
var ErrLoad = errors.New("the compiled code cannot be loaded")

// Load builds the main package in dir, and loads it for good.
func (p *Plugins) Load(ctx context.Context, dir string, flags ...string) (loaded *plugin.Plugin, err error) {
	path := filepath.Join(dir, NewPluginName()+".so")
	defer os.Remove(path)
	if _, err := p.Run(ctx, dir, "build", slices.Concat(flags, []string{"-buildmode=plugin", "-ldflags=-s -w", "-o", path, "."})...); err != nil {
		return nil, err
	}
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%w: its initialization panicked: %v", ErrLoad, problem)
		}
	}()
	if loaded, err = plugin.Open(path); err != nil {
		_, reason, _ := strings.Cut(err.Error(), `"): `)
		return nil, fmt.Errorf("%w: %s", ErrLoad, reason)
	}
	return loaded, nil
}
