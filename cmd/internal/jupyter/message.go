package jupyter

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"
)

// ProtocolVersion is the version of Jupyter's messaging that we speak.
const ProtocolVersion = "5.5"

const delimiter = "<IDS|MSG>"

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// Message is a message that passed its signature check, or one to send.
type Message struct {
	Header
	// Route holds the frames before the delimiter: identities, or a topic.
	Route    [][]byte
	ParentID string
	Content  json.RawMessage
	// A header travels back as a parent unchanged, with fields that we don't know.
	rawHeader, rawParent json.RawMessage
}

// Decode reads the message's content into a struct.
func (m *Message) Decode(content any) error {
	if err := json.Unmarshal(m.Content, content); err != nil {
		return fmt.Errorf("malformed %s: %w", m.Type, err)
	}
	return nil
}

// Codec makes, signs and verifies the messages of one end of a connection.
type Codec struct {
	session string
	key     []byte
	hash    func() hash.Hash

	mu sync.Mutex
	// seen is never pruned, since a forgotten message could be replayed.
	seen map[[16]byte]struct{}
}

// NewCodec starts a new Jupyter session on the connection.
func NewCodec(c *Connection) *Codec {
	return &Codec{session: rand.Text(), key: []byte(c.Key), hash: hashOf(c.SignatureScheme), seen: map[[16]byte]struct{}{}}
}

func hashOf(scheme string) func() hash.Hash {
	switch scheme {
	case "hmac-sha256":
		return sha256.New
	case "hmac-sha512":
		return sha512.New
	}
	return nil
}

// New makes a message, routed back to its parent's sender. Parent may be nil.
func (c *Codec) New(kind string, parent *Message, content any) *Message {
	m := &Message{
		Header: Header{
			ID: rand.Text(), Type: kind, Session: c.session, Username: "gospark",
			Date: time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"), Version: ProtocolVersion,
		},
		Content:   mustMarshal(content),
		rawParent: json.RawMessage("{}"),
	}
	m.rawHeader = mustMarshal(m.Header)
	if parent != nil {
		m.Route, m.ParentID, m.rawParent = parent.Route, parent.ID, parent.rawHeader
	}
	return m
}

// mustMarshal is for our own contents, which are plain data.
func mustMarshal(value any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// Frames signs a message and lays it out for the wire.
func (c *Codec) Frames(m *Message) [][]byte {
	body := [][]byte{m.rawHeader, m.rawParent, []byte("{}"), m.Content}
	return slices.Concat(m.Route, [][]byte{[]byte(delimiter), hex.AppendEncode(nil, c.sign(body))}, body)
}

func (c *Codec) sign(body [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(c.hash, c.key)
	for _, part := range body {
		mac.Write(part)
	}
	return mac.Sum(nil)
}

// Parse reads a message, refusing one that is forged, replayed or malformed.
func (c *Codec) Parse(frames [][]byte) (*Message, error) {
	start := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if start < 0 || len(frames) < start+6 {
		return nil, errors.New("frames are missing")
	}
	body := frames[start+2 : start+6]
	if err := c.verify(frames[start+1], body); err != nil {
		return nil, err
	}
	m := &Message{Route: frames[:start], rawHeader: body[0], rawParent: body[1], Content: body[3]}
	var parent Header
	if err := errors.Join(json.Unmarshal(body[0], &m.Header), json.Unmarshal(body[1], &parent)); err != nil {
		return nil, fmt.Errorf("malformed header: %w", err)
	}
	if m.Type == "" {
		return nil, errors.New("the header has no msg_type")
	}
	m.ParentID = parent.ID
	return m, nil
}

func (c *Codec) verify(signature []byte, body [][]byte) error {
	if len(c.key) == 0 {
		return nil
	}
	want := c.sign(body)
	if !hmac.Equal(signature, hex.AppendEncode(nil, want)) {
		return errors.New("bad signature")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, replayed := c.seen[[16]byte(want)]; replayed {
		return errors.New("replayed signature")
	}
	c.seen[[16]byte(want)] = struct{}{}
	return nil
}
