package session

import (
	"context"
	"os"
	"reflect"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const inputPollInterval = 20 * time.Millisecond

// input points os.Stdin at a pipe, and asks the front end for a line whenever
// a cell waits on it.
type input struct {
	original, file *os.File
	// feed is the pipe's other end; nil after the end of input, until the next cell.
	feed *os.File
}

// open gives the next cell an empty pipe. It stays the same *os.File, because
// readers made by earlier cells hold on to it.
func (in *input) open() error {
	intact := isOpen(in.file)
	if intact && in.feed != nil {
		return nil
	}
	in.endInput()
	reader, writer, err := newPipe()
	if err != nil {
		return err
	}
	if err := unix.SetNonblock(writer, true); err != nil {
		return err
	}
	in.feed = os.NewFile(uintptr(writer), "stdin feed")
	if !intact {
		in.file = os.NewFile(uintptr(reader), "/dev/stdin")
		os.Stdin = in.file
		return nil
	}
	defer unix.Close(reader)
	defer unix.CloseOnExec(int(in.file.Fd()))
	return unix.Dup2(reader, int(in.file.Fd()))
}

func (in *input) endInput() {
	in.feed.Close()
	in.feed = nil
}

// serve answers a cell's reads until stop is called. Then a goroutine that
// still waits gets the end of input, and unread text is dropped.
func (in *input) serve(readLine func(context.Context) (string, error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	feed, asked := in.feed, make(chan bool)
	go func() { asked <- in.answerReads(ctx, feed, readLine) }()
	return func() {
		cancel()
		_ = feed.SetWriteDeadline(time.Now())
		if <-asked || beingRead(in.file) {
			in.endInput()
		} else {
			_ = feed.SetWriteDeadline(time.Time{})
		}
	}
}

func (in *input) answerReads(ctx context.Context, feed *os.File, readLine func(context.Context) (string, error)) (asked bool) {
	ticker := time.NewTicker(inputPollInterval)
	defer ticker.Stop()
	// One sighting could be of a read that has just taken the last byte.
	for sightings := 0; ; {
		select {
		case <-ctx.Done():
			return asked
		case <-ticker.C:
		}
		if sightings++; !in.starved() {
			sightings = 0
		}
		if sightings < 2 {
			continue
		}
		line, err := readLine(ctx)
		if err != nil {
			feed.Close()
			return true
		}
		_, _ = feed.WriteString(line + "\n")
		asked, sightings = true, 0
		ticker.Reset(inputPollInterval)
	}
}

func (in *input) starved() bool {
	if !beingRead(in.file) {
		return false
	}
	unread, err := unix.Poll([]unix.PollFd{{Fd: int32(in.file.Fd()), Events: unix.POLLIN}}, 0)
	return err == nil && unread == 0
}

// beingRead reports whether a goroutine is inside file.Read. No system call
// tells that, so it looks at the read lock that package os takes.
func beingRead(file *os.File) bool {
	const readLock = 1 << 1
	state := reflect.ValueOf(file).Elem().FieldByName("pfd").FieldByName("fdmu").FieldByName("state")
	return atomic.LoadUint64((*uint64)(state.Addr().UnsafePointer()))&readLock != 0
}

func (in *input) close() {
	in.endInput()
	in.file.Close()
	os.Stdin = in.original
}
