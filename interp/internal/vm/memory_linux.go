package vm

import (
	"math"

	"golang.org/x/sys/unix"
)

func physicalMemory() uint64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return math.MaxInt64
	}
	return info.Totalram * uint64(info.Unit)
}
