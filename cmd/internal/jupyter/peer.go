package jupyter

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	handshakeTimeout = 10 * time.Second
	// MaxMessageBytes bounds a received message, whose size a peer declares unsigned.
	MaxMessageBytes = 256 << 20
	// maxBacklogBytes bounds what waits for a peer that has stopped reading.
	maxBacklogBytes = 256 << 20
)

// Peer is one ZeroMQ connection. We use zmq4's connections and not its sockets,
// which accept one peer at a time, queue without bound and hide subscriptions.
type Peer struct {
	wire *wire
	conn *zmq4.Conn
	// topics are its subscriptions, under its Socket's lock.
	topics []string

	mu      sync.Mutex
	changed sync.Cond
	queue   [][][]byte
	backlog int // bytes queued or being written
	closed  bool
}

func handshake(raw net.Conn, kind zmq4.SocketType, identity string, server bool) (p *Peer, err error) {
	defer func() {
		// zmq4 indexes past the end of malformed metadata.
		if problem := recover(); problem != nil {
			err = fmt.Errorf("malformed ZeroMQ handshake: %v", problem)
		}
		if err != nil {
			raw.Close()
		}
	}()
	const greetingBytes = 64
	w := &wire{Conn: raw, reader: bufio.NewReader(raw), writer: bufio.NewWriter(raw), unread: greetingBytes}
	_ = raw.SetDeadline(time.Now().Add(handshakeTimeout))
	conn, err := zmq4.Open(w, null.Security(), kind, zmq4.SocketIdentity(identity), server, nil)
	if err != nil {
		return nil, err
	}
	_ = raw.SetDeadline(time.Time{})
	p = &Peer{wire: w, conn: conn}
	p.changed.L = &p.mu
	go p.writeQueued()
	return p, nil
}

// Dial connects a client to one of a kernel's channels. Its shell and stdin
// connections must share an identity.
func Dial(c *Connection, channel Channel, identity string) (*Peer, error) {
	network, address := c.Address(channel)
	raw, err := net.DialTimeout(network, address, handshakeTimeout)
	if err != nil {
		return nil, err
	}
	if channel != IOPub {
		return handshake(raw, zmq4.Dealer, identity, false)
	}
	p, err := handshake(raw, zmq4.Sub, identity, false)
	if err == nil {
		p.Send([][]byte{{subscribeFlag}})
	}
	return p, err
}

// Receive waits for the next message. An error means that the peer is gone.
func (p *Peer) Receive() ([][]byte, error) {
	for {
		header, err := p.wire.reader.Peek(1)
		if err != nil {
			return nil, err
		}
		if header[0]&commandFlag == 0 {
			message, err := p.conn.RecvMsg()
			return message.Frames, err
		}
		// zmq4 answers a PING itself, which must not land inside another message.
		p.wire.writing.Lock()
		_, err = p.conn.RecvMsg()
		p.wire.writing.Unlock()
		if err != nil {
			return nil, err
		}
	}
}

// Send queues a message and never blocks. As in ZeroMQ, a peer that is gone or
// too far behind loses it.
func (p *Peer) Send(frames [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.backlog > maxBacklogBytes {
		return
	}
	p.queue = append(p.queue, frames)
	p.backlog += footprint(frames)
	p.changed.Broadcast()
}

func footprint(frames [][]byte) (bytes int) {
	for _, frame := range frames {
		bytes += len(frame) + frameOverhead
	}
	return bytes
}

func (p *Peer) writeQueued() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed {
		if len(p.queue) == 0 {
			p.changed.Wait()
			continue
		}
		frames := p.queue[0]
		p.queue[0], p.queue = nil, p.queue[1:]
		p.mu.Unlock()
		if err := p.write(frames); err != nil {
			p.Close()
		}
		p.mu.Lock()
		p.backlog -= footprint(frames)
		p.changed.Broadcast()
	}
}

func (p *Peer) write(frames [][]byte) error {
	p.wire.writing.Lock()
	defer p.wire.writing.Unlock()
	p.wire.corked = true
	err := p.conn.SendMsg(zmq4.NewMsgFrom(frames...))
	p.wire.corked = false
	if err != nil {
		return err
	}
	return p.wire.writer.Flush()
}

// Flush waits until what is queued has been written, or the deadline passes.
func (p *Peer) Flush(deadline time.Time) {
	_ = p.wire.SetDeadline(deadline)
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.backlog > 0 && !p.closed {
		p.changed.Wait()
	}
}

// Close drops the connection and whatever is still queued.
func (p *Peer) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed, p.queue = true, nil
	p.wire.Close()
	p.changed.Broadcast()
}

// The bits of a ZMTP frame's first byte.
const (
	moreFlag = 1 << iota
	longFlag
	commandFlag
)

// frameOverhead is about what a frame costs in memory, even when empty.
const frameOverhead = 32

// wire buffers a connection, and refuses an oversized frame before zmq4
// allocates whatever size its header claims.
type wire struct {
	net.Conn
	reader  *bufio.Reader
	unread  int    // bytes left of the current frame
	message uint64 // bytes of the current message so far

	writing sync.Mutex
	writer  *bufio.Writer
	corked  bool // a message is being written, to be flushed whole
}

func (w *wire) Read(p []byte) (int, error) {
	if w.unread == 0 {
		if err := w.admitFrame(); err != nil {
			return 0, err
		}
	}
	n, err := w.reader.Read(p[:min(len(p), w.unread)])
	w.unread -= n
	return n, err
}

func (w *wire) admitFrame() error {
	header, err := w.reader.Peek(2)
	if err != nil {
		return err
	}
	size := uint64(header[1])
	if header[0]&longFlag != 0 {
		if header, err = w.reader.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	w.message += min(size, MaxMessageBytes) + frameOverhead
	if w.message > MaxMessageBytes {
		return errTooLarge
	}
	if header[0]&moreFlag == 0 {
		w.message = 0
	}
	w.unread = len(header) + int(size)
	return nil
}

func (w *wire) Write(p []byte) (int, error) {
	if w.corked {
		return w.writer.Write(p)
	}
	return w.Conn.Write(p)
}
