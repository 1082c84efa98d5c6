package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"gospark/interp/internal/modules"
	"gospark/interp/internal/toolchain"
)

var (
	// turn is held during a build, and guards workspaces.
	turn = make(chan struct{}, 1)
	// workspaces holds the folder for each state of the session's modules.
	workspaces = map[string]string{}
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Build returns the path of a static executable, which it builds only the first time.
func Build(ctx context.Context, source, goos, goarch string) (string, error) {
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	g, err := toolchain.Find(ctx, true)
	if err != nil {
		return "", fmt.Errorf("compiling it needs Go on this machine, and %w", err)
	}
	workspace, err := currentWorkspace()
	if err != nil {
		return "", err
	}
	// One path for every program lets equal sources give equal files, which a cluster then has already.
	dir := filepath.Join(workspace, "engine", "worker", "program")
	path := filepath.Join(workspace, fmt.Sprintf("%x", sha256.Sum256([]byte(goos+" "+goarch+" "+source))))
	if exists(path) {
		return path, nil
	}
	if err := toolchain.WriteFiles(dir, map[string][]byte{"main.go": []byte(source)}); err != nil {
		return "", err
	}
	env := []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + goarch, "GOAMD64=v1", "GOARM64=v8.0"}
	if _, err := g.Run(ctx, dir, env, "build", "-mod=mod", "-trimpath", "-tags=gospark_worker", "-ldflags=-s -w", "-o", path+".part"); err != nil {
		return "", fmt.Errorf("compiling it failed: %w", err)
	}
	return path, os.Rename(path+".part", path)
}

func currentWorkspace() (string, error) {
	state := modules.Fingerprint()
	if dir := workspaces[state]; exists(dir) {
		return dir, nil
	}
	dir, err := toolchain.NewFolder()
	if err == nil {
		err = modules.WriteWorkspace(dir)
	}
	if err == nil {
		workspaces[state] = dir
	}
	return dir, err
}
