// Package rpc calls the SparkConnectService in gRPC, over the HTTP/2 of net/http, which cells link anyway.
// It owns connection strings, TLS and tokens. It may import wire and sqlerr.
package rpc

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"gospark/engine/internal/connect/wire"
)

const (
	service = "/spark.connect.SparkConnectService/"
	// frameHeader is a byte that tells of compression, and the length of the message.
	frameHeader = 5
	dialTimeout = 10 * time.Second
)

// Client is safe for concurrent use. It connects at its first call, and again when the connection is lost.
type Client struct {
	endpoint *Endpoint
	// Patience is how long a call may be silent before the server is asked for a sign of life, and how long that may take.
	Patience  time.Duration
	transport atomic.Pointer[http.Transport]
}

// NewClient trusts the system's certificates, or those in the file that gRPC's own variable names.
func NewClient(endpoint *Endpoint) (*Client, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	transport := &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: dialTimeout, DisableCompression: true,
		Protocols: new(http.Protocols), TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12},
	}
	transport.Protocols.SetHTTP2(endpoint.TLS)
	transport.Protocols.SetUnencryptedHTTP2(!endpoint.TLS)
	if !endpoint.TLS && endpoint.headers().Get("authorization") != "" {
		dialer.Control = onlyLoopback
	}
	if path := os.Getenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"); path != "" && endpoint.TLS {
		roots := x509.NewCertPool()
		if pem, err := os.ReadFile(path); err != nil || !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH names %s, which is not a file of PEM certificates", path)
		}
		transport.TLSClientConfig.RootCAs = roots
	}
	c := &Client{endpoint: endpoint, Patience: dialTimeout}
	c.transport.Store(transport)
	return c, nil
}

// onlyLoopback holds even where the name localhost leads elsewhere.
func onlyLoopback(_, address string, _ syscall.RawConn) error {
	if peer, err := netip.ParseAddrPort(address); err != nil || !peer.Addr().IsLoopback() {
		return errors.New("a token is never sent to another machine without TLS")
	}
	return nil
}

// Close drops the connection. A later call makes another.
func (c *Client) Close() { c.transport.Load().CloseIdleConnections() }

// Call sends one request, or several for a method that takes a stream, and reads the only response.
func (c *Client) Call(ctx context.Context, method string, response any, requests ...any) error {
	stream, err := c.Open(ctx, method, requests...)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := stream.Receive(response); errors.Is(err, io.EOF) {
		return &Status{Code: Internal, Message: "the server sent no response"}
	} else if err != nil {
		return err
	}
	if err := stream.Receive(&struct{}{}); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// Stream is the responses of one call.
type Stream struct {
	client    *Client
	transport *http.Transport
	ctx       context.Context
	cancel    context.CancelCauseFunc
	response  *http.Response
	// moved is set whenever bytes pass, either way.
	moved atomic.Bool
}

// Open starts a call. Its errors, and those of Receive, are a *Status or the context's.
func (c *Client) Open(ctx context.Context, method string, requests ...any) (*Stream, error) {
	var body []byte
	for _, request := range requests {
		message := wire.Marshal(request)
		if len(message) > c.endpoint.MaxMessageSize {
			return nil, c.tooLarge("request", len(message))
		}
		body = append(binary.BigEndian.AppendUint32(append(body, 0), uint32(len(message))), message...)
	}
	s := &Stream{client: c, transport: c.transport.Load()}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	go s.watch()
	var err error
	if s.response, err = c.post(s.ctx, s.transport, service+method, watched{bytes.NewReader(body), &s.moved}); err != nil {
		defer s.Close()
		return nil, s.broken(err)
	}
	if status := statusOfHTTP(s.response); status != nil {
		s.Close()
		return nil, status
	}
	return s, nil
}

func (c *Client) tooLarge(what string, size int) error {
	return &Status{Code: ResourceExhausted, Message: fmt.Sprintf(
		"a %s of %d bytes is more than the %d that grpc_max_message_size allows in the connection string", what, size, c.endpoint.MaxMessageSize)}
}

// post goes through no proxy and follows no redirect, so the token reaches only the host that the user named.
func (c *Client) post(ctx context.Context, transport *http.Transport, path string, body io.Reader) (*http.Response, error) {
	scheme := "http://"
	if c.endpoint.TLS {
		scheme = "https://"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, scheme+c.endpoint.Address+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = c.endpoint.headers()
	request.Header.Set("Content-Type", "application/grpc")
	request.Header.Set("Te", "trailers")
	return transport.RoundTrip(request)
}

// watched notes that bytes have passed.
type watched struct {
	io.Reader
	moved *atomic.Bool
}

func (w watched) Read(p []byte) (int, error) {
	defer w.moved.Store(true)
	return w.Reader.Read(p)
}

// watch ends a call whose connection has gone dead without closing. HTTP/2's pings
// would not do: a gRPC server hangs up on a client that sends them during a long call.
func (s *Stream) watch() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(s.client.Patience / 2):
		}
		if !s.moved.Swap(false) && !s.answers() && !s.moved.Load() && s.ctx.Err() == nil {
			s.client.transport.CompareAndSwap(s.transport, s.transport.Clone())
			s.cancel(&Status{Code: Unavailable, Message: "it has stopped answering"})
		}
	}
}

// answers takes any response, a refusal too, for a sign of life.
func (s *Stream) answers() bool {
	ctx, cancel := context.WithTimeout(s.ctx, s.client.Patience)
	defer cancel()
	response, err := s.client.post(ctx, s.transport, "/grpc.health.v1.Health/Check", bytes.NewReader(make([]byte, frameHeader)))
	if err == nil {
		response.Body.Close()
	}
	return err == nil
}

// Receive reads the next response, or gives io.EOF after the last.
func (s *Stream) Receive(response any) error {
	body, header := watched{s.response.Body, &s.moved}, make([]byte, frameHeader)
	if _, err := io.ReadFull(body, header); errors.Is(err, io.EOF) {
		return s.outcome()
	} else if err != nil {
		return s.broken(err)
	}
	size := int(binary.BigEndian.Uint32(header[1:]))
	if size > s.client.endpoint.MaxMessageSize {
		return s.client.tooLarge("response", size)
	}
	message := make([]byte, size)
	if _, err := io.ReadFull(body, message); err != nil {
		return s.broken(err)
	}
	if err := wire.Unmarshal(message, response); err != nil {
		return &Status{Code: Internal, Message: err.Error()}
	}
	return nil
}

// outcome reads the trailers or, for a call that failed at once, the headers.
func (s *Stream) outcome() error {
	for _, fields := range []http.Header{s.response.Trailer, s.response.Header} {
		if fields.Get("Grpc-Status") == "0" {
			return io.EOF
		} else if fields.Get("Grpc-Status") != "" {
			return statusOf(fields)
		}
	}
	return &Status{Code: Unavailable, Message: "the response was cut short"}
}

func (s *Stream) broken(err error) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return statusOfTransport(err)
}

// Close ends the call, if it has not ended.
func (s *Stream) Close() {
	s.cancel(nil)
	if s.response != nil {
		s.response.Body.Close()
	}
}
