package jupyter

import (
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"
)

// subscribeFlag begins a subscription, which the topic follows; 0 cancels one.
const subscribeFlag = 1

var errTooLarge = errors.New("a message is over the limit of 256 MiB")

// Socket is the kernel's end of a channel.
type Socket struct {
	channel  Channel
	listener net.Listener

	mu    sync.Mutex
	peers []*Peer // oldest first
}

// Listen binds a channel. If its port is 0, it picks one and records it in c.
func Listen(c *Connection, channel Channel) (*Socket, error) {
	listener, err := bind(c.Address(channel))
	if err != nil {
		return nil, fmt.Errorf("%s channel: %w", channel, err)
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok {
		*c.port(channel) = address.Port
	}
	return &Socket{channel: channel, listener: listener}, nil
}

func bind(network, address string) (net.Listener, error) {
	if network == "unix" {
		// A kernel that was killed leaves its sockets behind for its restart.
		if info, err := os.Lstat(address); err == nil && info.Mode().Type() == os.ModeSocket {
			if live, err := net.Dial(network, address); err == nil {
				live.Close()
			} else {
				os.Remove(address)
			}
		}
		defer syscall.Umask(syscall.Umask(0o177))
	}
	return net.Listen(network, address)
}

// Serve accepts peers until Close, and hands each peer's messages to receive
// in order, from a goroutine per peer. On IOPub they are the topics subscribed to.
func (s *Socket) Serve(logger *log.Logger, receive func(from *Peer, frames [][]byte)) {
	for {
		raw, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Such as a cell that has used up the file descriptors.
			logger.Printf("%s channel: %v", s.channel, err)
			time.Sleep(time.Second)
			continue
		}
		go func() {
			if err := s.servePeer(raw, receive); errors.Is(err, errTooLarge) {
				logger.Printf("%s channel: dropped a client: %v", s.channel, errTooLarge)
			}
		}()
	}
}

func (s *Socket) servePeer(raw net.Conn, receive func(*Peer, [][]byte)) error {
	kind := zmq4.Router
	if s.channel == IOPub {
		kind = zmq4.XPub
	}
	p, err := handshake(raw, kind, "", true)
	if err != nil {
		return err
	}
	s.add(p)
	defer s.remove(p)
	for {
		frames, err := p.Receive()
		if err != nil {
			return err
		}
		if s.channel == IOPub {
			s.subscribe(p, frames[0], receive)
		} else {
			receive(p, frames)
		}
	}
}

func (p *Peer) identity() string { return p.conn.Peer.Meta["Identity"] }

func (s *Socket) add(p *Peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers = append(s.peers, p)
}

func (s *Socket) remove(p *Peer) {
	p.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers = slices.DeleteFunc(s.peers, func(other *Peer) bool { return other == p })
}

// subscribe holds the lock while the new subscriber is greeted, so that the
// greeting is its first message and it misses nothing published after.
func (s *Socket) subscribe(p *Peer, request []byte, greet func(*Peer, [][]byte)) {
	if len(request) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	topic := request[1:]
	p.topics = slices.DeleteFunc(p.topics, func(old string) bool { return old == string(topic) })
	if request[0] == subscribeFlag {
		p.topics = append(p.topics, string(topic))
		greet(p, [][]byte{topic})
	}
}

// Publish sends a message to the peers that subscribed to its first frame.
func (s *Socket) Publish(frames [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.peers {
		if slices.ContainsFunc(p.topics, func(topic string) bool { return strings.HasPrefix(string(frames[0]), topic) }) {
			p.Send(frames)
		}
	}
}

// Find returns other if it is connected here, else its client's newest
// connection, as after a reconnect or from another channel, else nil.
func (s *Socket) Find(other *Peer) *Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.peers, other) {
		return other
	}
	for _, p := range slices.Backward(s.peers) {
		if p.identity() != "" && p.identity() == other.identity() {
			return p
		}
	}
	return nil
}

// Close stops listening, and gives queued messages until the deadline to leave.
func (s *Socket) Close(deadline time.Time) {
	s.listener.Close()
	s.mu.Lock()
	peers := slices.Clone(s.peers)
	s.mu.Unlock()
	for _, p := range peers {
		p.Flush(deadline)
		p.Close()
	}
}
