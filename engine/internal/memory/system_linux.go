package memory

import (
	"os"

	"golang.org/x/sys/unix"
)

// adviseHugePages is only advice, so a kernel without huge pages may refuse it.
func adviseHugePages(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }

// DefaultDirectory is where temporary files go unless spark.local.dir is set.
// Many systems keep /tmp in memory, where spilling would free nothing.
func DefaultDirectory() string {
	const onDisk = "/var/tmp"
	var system unix.Statfs_t
	if os.Getenv("TMPDIR") == "" && unix.Statfs(os.TempDir(), &system) == nil && system.Type == unix.TMPFS_MAGIC && unix.Access(onDisk, unix.W_OK) == nil {
		return onDisk
	}
	return os.TempDir()
}
