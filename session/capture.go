package session

import (
	"log"
	"os"
	"runtime"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// capture points os.Stdout and os.Stderr at pipes. Descriptors 1 and 2 stay as
// they are, so that the runtime can always report a crash.
type capture struct {
	pipes  [2]outputPipe
	order  arrivalOrder
	buffer []byte
	closed bool
}

type outputPipe struct {
	stream        Stream
	variable      **os.File
	original      *os.File
	file          *os.File // what cells write to, and may close
	reader, spare int
	// held is the start of a character whose other bytes are yet to come.
	held []byte
}

func newCapture() (*capture, error) {
	c := &capture{buffer: make([]byte, 64<<10), pipes: [2]outputPipe{
		{stream: Stdout, variable: &os.Stdout, original: os.Stdout},
		{stream: Stderr, variable: &os.Stderr, original: os.Stderr},
	}}
	for i := range c.pipes {
		p := &c.pipes[i]
		var err error
		if p.reader, p.spare, err = newPipe(); err != nil {
			return nil, err
		}
		if err := unix.SetNonblock(p.reader, true); err != nil {
			return nil, err
		}
		if err := c.order.watch(i, p.reader, p.spare); err != nil {
			return nil, err
		}
	}
	return c, c.install()
}

// install also mends a stream that a cell has closed, or that a child process
// has left non-blocking, which would make writes fail.
func (c *capture) install() error {
	for i := range c.pipes {
		p := &c.pipes[i]
		if err := unix.SetNonblock(p.spare, false); err != nil {
			return err
		}
		if isOpen(p.file) {
			continue
		}
		fd, err := unix.FcntlInt(uintptr(p.spare), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return err
		}
		p.file = os.NewFile(uintptr(fd), "/dev/"+string(p.stream))
		p.assign(p.file)
	}
	return nil
}

func (p *outputPipe) assign(file *os.File) {
	*p.variable = file
	if p.stream == Stderr {
		log.SetOutput(file)
	}
}

func isOpen(file *os.File) bool {
	_, err := file.Stat()
	return err == nil
}

// drain forwards all that has been written so far, and reports whether there
// was any. One read empties a pipe.
func (o *output) drain() (found bool) {
	c := o.capture
	if c == nil || c.closed {
		return false
	}
	for _, i := range c.order.ready() {
		p := &c.pipes[i]
		n, _ := unix.Read(p.reader, c.buffer)
		if n <= 0 {
			continue
		}
		found = true
		p.held = append(p.held, c.buffer[:n]...)
		whole := wholeCharacters(p.held)
		if o.front != nil && whole > 0 {
			o.front.Write(p.stream, string(p.held[:whole]))
		}
		p.held = append(p.held[:0], p.held[whole:]...)
	}
	return found
}

// wholeCharacters is the length of text without a last character that is cut short.
func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

func (c *capture) releaseHeld(front Frontend) {
	for i := range c.pipes {
		if p := &c.pipes[i]; len(p.held) > 0 {
			front.Write(p.stream, string(p.held))
			p.held = nil
		}
	}
}

// pump forwards output as it is written, until the capture is closed.
func (o *output) pump(c *capture) {
	// Waking a sleeping thread costs far more than a write, so while output
	// flows the pump stays awake for this long after each one.
	const linger = 50 * time.Microsecond
	readers := []unix.PollFd{{Fd: int32(c.pipes[0].reader), Events: unix.POLLIN}, {Fd: int32(c.pipes[1].reader), Events: unix.POLLIN}}
	for last := time.Now(); ; {
		o.mu.Lock()
		found, closed := o.drain(), c.closed
		o.mu.Unlock()
		switch {
		case closed:
			unix.Close(c.pipes[0].reader)
			unix.Close(c.pipes[1].reader)
			c.order.close()
			return
		case found:
			last = time.Now()
		case time.Since(last) > linger || runtime.GOMAXPROCS(0) == 1:
			_, _ = unix.Poll(readers, -1)
		}
	}
}

// close gives the process its own files back. The caller holds the output's lock.
func (c *capture) close() {
	c.closed = true
	for i := range c.pipes {
		p := &c.pipes[i]
		p.assign(p.original)
		p.file.Close()
		unix.Close(p.spare) // and so the pump wakes
	}
}

// newPipe makes a blocking pipe that child processes don't inherit.
func newPipe() (reader, writer int, err error) {
	var fds [2]int
	if err := unix.Pipe(fds[:]); err != nil {
		return 0, 0, err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds[0], fds[1], nil
}
