package host

import (
	"os"
	"sync"
)

// temporary holds the folders that TempDir made.
var temporary sync.Map

// TempDir makes a folder that lasts until RemoveTempDirs.
func TempDir() (string, error) {
	dir, err := os.MkdirTemp("", "gospark-")
	if err == nil {
		temporary.Store(dir, nil)
	}
	return dir, err
}

// RemoveTempDirs is for the end of a session of cells.
func RemoveTempDirs() {
	for dir := range temporary.Range {
		_ = os.RemoveAll(dir.(string)) // what is left is the system's to clear
		temporary.Delete(dir)
	}
}
