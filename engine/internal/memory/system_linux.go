package memory

import "golang.org/x/sys/unix"

// adviseHugePages is only advice, so a kernel without huge pages may refuse it.
func adviseHugePages(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }
