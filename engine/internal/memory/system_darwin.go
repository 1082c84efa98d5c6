package memory

import "os"

func adviseHugePages([]byte) {}

// DefaultDirectory is where temporary files go unless spark.local.dir is set.
func DefaultDirectory() string { return os.TempDir() }
