package memory

import "golang.org/x/sys/unix"

func adviseHugePages([]byte) {}

// Physical returns the memory of the machine.
func Physical() int64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return assumedPhysical
	}
	return int64(total)
}
