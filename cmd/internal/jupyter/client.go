package jupyter

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

// Client is connected to a kernel's shell, control, stdin and IOPub channels.
type Client struct {
	*Codec
	// Messages carries what arrives on every channel. It is closed once the
	// kernel has gone.
	Messages chan *Message

	peers   map[Channel]*Peer
	closing chan struct{}
}

// Connect returns once the kernel has welcomed our subscription, so that no
// output of a later request is lost.
func Connect(c *Connection) (*Client, error) {
	client := &Client{Codec: NewCodec(c), Messages: make(chan *Message), peers: map[Channel]*Peer{}, closing: make(chan struct{})}
	for _, channel := range []Channel{Shell, Control, Stdin, IOPub} {
		peer, err := Dial(c, channel, client.session)
		if err != nil {
			client.Close()
			return nil, fmt.Errorf("the kernel does not answer: %w", err)
		}
		client.peers[channel] = peer
	}
	if err := client.awaitWelcome(); err != nil {
		client.Close()
		return nil, err
	}
	var readers sync.WaitGroup
	for _, peer := range client.peers {
		readers.Go(func() { client.read(peer) })
	}
	go func() {
		readers.Wait()
		close(client.Messages)
	}()
	return client, nil
}

func (c *Client) awaitWelcome() error {
	iopub := c.peers[IOPub]
	giveUp := time.AfterFunc(handshakeTimeout, iopub.Close)
	defer giveUp.Stop()
	frames, err := iopub.Receive()
	if err != nil {
		return errors.New("the kernel did not welcome us: is it a Go-Spark kernel?")
	}
	if _, err := c.Parse(frames); err != nil {
		return fmt.Errorf("the connection file is not this kernel's: %w", err)
	}
	return nil
}

func (c *Client) read(peer *Peer) {
	for {
		frames, err := peer.Receive()
		if err != nil {
			return
		}
		if m, err := c.Parse(frames); err == nil {
			select {
			case c.Messages <- m:
			case <-c.closing:
				return
			}
		}
	}
}

// Send sends a new message and returns it. Parent may be nil.
func (c *Client) Send(channel Channel, kind string, parent *Message, content any) *Message {
	m := c.New(kind, parent, content)
	c.SendFrames(channel, c.Frames(m))
	return m
}

// SendFrames sends frames as they are.
func (c *Client) SendFrames(channel Channel, frames [][]byte) { c.peers[channel].Send(frames) }

// Close disconnects, and leaves the kernel running.
func (c *Client) Close() {
	close(c.closing)
	deadline := time.Now().Add(time.Second)
	for _, peer := range c.peers {
		peer.Flush(deadline)
		peer.Close()
	}
}
