// Package jupyter is Jupyter's wire protocol, for the kernel and for the
// terminal that attaches to one: connection files, signed messages and sockets.
// It knows nothing of cells, and of this project imports only kernelspec.
package jupyter

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
)

// Channel is one of a kernel's five sockets.
type Channel string

// The channels.
const (
	Shell     Channel = "shell"
	Control   Channel = "control"
	Stdin     Channel = "stdin"
	IOPub     Channel = "iopub"
	Heartbeat Channel = "hb"
)

// Connection is the content of a connection file.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	KernelName      string `json:"kernel_name,omitempty"`
	CurvePublicKey  string `json:"curve_publickey,omitempty"`
}

// NewConnection has a fresh key, and leaves Listen to choose loopback ports.
func NewConnection() *Connection {
	return &Connection{Transport: "tcp", IP: "127.0.0.1", Key: rand.Text(), SignatureScheme: "hmac-sha256"}
}

// ReadConnection reads a connection file and checks that we can honour it.
func ReadConnection(path string) (*Connection, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &Connection{Transport: "tcp", SignatureScheme: "hmac-sha256"}
	if err := json.Unmarshal(data, c); err != nil {
		return nil, fmt.Errorf("%s is not a connection file: %w", path, err)
	}
	if err := c.validate(); err != nil {
		return nil, fmt.Errorf("connection file %s: %w", path, err)
	}
	return c, nil
}

func (c *Connection) validate() error {
	for _, channel := range []Channel{Shell, Control, Stdin, IOPub, Heartbeat} {
		if *c.port(channel) <= 0 {
			return fmt.Errorf("%s_port is missing", channel)
		}
	}
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("transport %q is not supported: use tcp or ipc", c.Transport)
	case c.IP == "":
		return errors.New("ip is missing")
	case c.CurvePublicKey != "":
		return errors.New("CurveZMQ encryption is not supported: use the ipc transport")
	case c.Key == "" && c.Transport == "tcp" && c.IP != "localhost" && !net.ParseIP(c.IP).IsLoopback():
		return fmt.Errorf("an empty key would let anyone who reaches %s run code", c.IP)
	case c.Key != "" && hashOf(c.SignatureScheme) == nil:
		return fmt.Errorf("signature scheme %q is not supported: use hmac-sha256 or hmac-sha512", c.SignatureScheme)
	}
	return nil
}

// Write saves the connection file for its owner's eyes only.
func (c *Connection) Write(path string) error { return writePrivateJSON(path, c) }

func (c *Connection) port(channel Channel) *int {
	switch channel {
	case Shell:
		return &c.ShellPort
	case Control:
		return &c.ControlPort
	case Stdin:
		return &c.StdinPort
	case IOPub:
		return &c.IOPubPort
	}
	return &c.HeartbeatPort
}

// Address is where a channel listens, in the terms of package net.
func (c *Connection) Address(channel Channel) (network, address string) {
	port := strconv.Itoa(*c.port(channel))
	switch {
	case c.Transport == "ipc":
		return "unix", c.IP + "-" + port
	case c.IP == "*":
		return "tcp", ":" + port
	}
	return "tcp", net.JoinHostPort(c.IP, port)
}
