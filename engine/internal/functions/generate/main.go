// Command generate writes the Go API's function wrappers and the reference page
// from the registry. Its argument is the root of the repository. It may import functions.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate REPOSITORY")
	}
	files, err := generate(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate gives the content of each generated file, by its path.
func generate(root string) (map[string][]byte, error) {
	wrapperPath := filepath.Join(root, "engine", "functions_generated.go")
	api, err := readAPI(wrapperPath)
	if err != nil {
		return nil, err
	}
	source, err := api.wrappers()
	if err != nil {
		return nil, fmt.Errorf("the wrappers are not valid Go: %w", err)
	}
	return map[string][]byte{wrapperPath: source, filepath.Join(root, "docs", "functions.md"): api.reference()}, nil
}
