// Command generate writes what package library embeds, for the standard
// library or for the engine's API: go run ./generate std|api DIRECTORY.
// It runs in the module's root, and leaves unchanged files alone.
package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gospark/interp/internal/library/archive"
	"gospark/interp/internal/library/extract"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("generate: ")
	if len(os.Args) != 3 || os.Args[1] != "std" && os.Args[1] != "api" {
		log.Fatal("usage: generate std|api DIRECTORY")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(half, directory string) error {
	part := map[string]extract.Part{"std": extract.Standard, "api": extract.API}[half]
	command := exec.Command("go", append([]string{"list"}, part.ListArguments()...)...)
	command.Stderr = os.Stderr
	listing, err := command.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	result, err := part.Extract(listing, half, nil)
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		log.Print(warning)
	}
	if part == extract.API {
		if result.Data[archive.Sources], err = sources(); err != nil {
			return err
		}
	}
	files := map[string][]byte{"symbols.go": result.Symbols}
	for name, data := range result.Data {
		files[filepath.Join("data", name)] = data
	}
	return write(directory, files)
}

// sources packs what a program that imports the API is built from.
func sources() ([]byte, error) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, root := range []string{"go.mod", "go.sum", "engine", "plans", "render"} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "testdata":
				return filepath.SkipDir
			case entry.IsDir() || strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, ".test") || strings.HasPrefix(entry.Name(), "."):
				return nil
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			file, err := w.Create(filepath.ToSlash(path))
			if err == nil {
				_, err = file.Write(data)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return packed.Bytes(), err
}

func write(directory string, files map[string][]byte) error {
	entries, err := os.ReadDir(filepath.Join(directory, "data"))
	for _, entry := range entries {
		if name := filepath.Join("data", entry.Name()); files[name] == nil && entry.Name() != ".gitignore" {
			err = errors.Join(err, os.Remove(filepath.Join(directory, name)))
		}
	}
	for name, data := range files {
		path := filepath.Join(directory, name)
		if old, readErr := os.ReadFile(path); readErr != nil || !bytes.Equal(old, data) {
			err = errors.Join(err, os.WriteFile(path, data, 0o644))
		}
	}
	return err
}
