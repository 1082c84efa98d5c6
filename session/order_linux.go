package session

import (
	"os"

	"golang.org/x/sys/unix"
)

// arrivalOrder tells in which order pipes were written to. Each pipe holds one
// write at a time (one page, in packet mode), and edge-triggered epoll lists
// pipes in the order in which they were filled.
type arrivalOrder struct {
	epoll   int
	events  [2]unix.EpollEvent
	indexes [2]int
}

func (a *arrivalOrder) watch(index, reader, writer int) (err error) {
	if index == 0 {
		if a.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
			return err
		}
	}
	// Sandboxes may refuse these two, which costs only the exact order.
	_, _ = unix.FcntlInt(uintptr(writer), unix.F_SETFL, unix.O_DIRECT)
	_, _ = unix.FcntlInt(uintptr(writer), unix.F_SETPIPE_SZ, os.Getpagesize())
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(index)}
	return unix.EpollCtl(a.epoll, unix.EPOLL_CTL_ADD, reader, &event)
}

// ready lists the pipes to read, oldest write first.
func (a *arrivalOrder) ready() []int {
	n, _ := unix.EpollWait(a.epoll, a.events[:], 0)
	indexes := a.indexes[:max(n, 0)]
	for i := range indexes {
		indexes[i] = int(a.events[i].Fd)
	}
	return indexes
}

func (a *arrivalOrder) close() { unix.Close(a.epoll) }
