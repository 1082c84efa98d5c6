package rpc

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"gospark/engine/internal/connect/wire"
)

// Code is gRPC's kind of failure.
type Code int

// The codes that a caller tells apart. Insecure is ours: TLS could not be set up, and trying again will not help.
const (
	Insecure          Code = -1
	PermissionDenied  Code = 7
	ResourceExhausted Code = 8
	Unimplemented     Code = 12
	Internal          Code = 13
	Unavailable       Code = 14
	Unauthenticated   Code = 16
)

// Status is a failed call.
type Status struct {
	Code    Code
	Message string
	// Details is the metadata of google.rpc.ErrorInfo, where Spark puts an exception's condition and id.
	Details map[string]string
}

func (s *Status) Error() string { return s.Message }

// The parts of google.rpc.Status that Spark fills.
type (
	richStatus struct {
		Details []*detail `pb:"3"`
	}
	detail struct {
		TypeURL string `pb:"1"`
		Value   []byte `pb:"2"`
	}
	errorInfo struct {
		Metadata map[string]string `pb:"3"`
	}
)

// statusOf leaves out whatever is malformed, since the code alone is an error to report.
func statusOf(fields http.Header) *Status {
	code, _ := strconv.Atoi(fields.Get("Grpc-Status"))
	status := &Status{Code: Code(code), Message: fields.Get("Grpc-Message")}
	if message, err := url.PathUnescape(status.Message); err == nil {
		status.Message = message
	}
	var rich richStatus
	encoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(fields.Get("Grpc-Status-Details-Bin"), "="))
	_ = wire.Unmarshal(encoded, &rich)
	for _, d := range rich.Details {
		var info errorInfo
		if strings.HasSuffix(d.TypeURL, "/google.rpc.ErrorInfo") && wire.Unmarshal(d.Value, &info) == nil {
			status.Details = info.Metadata
		}
	}
	return status
}

// statusOfHTTP is nil for a response in gRPC. Any other is a proxy's, or that of some other server.
func statusOfHTTP(response *http.Response) *Status {
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "application/grpc") {
		return nil
	}
	status := &Status{Code: Unimplemented, Message: "the answer was HTTP's " + response.Status}
	switch response.StatusCode {
	case http.StatusUnauthorized:
		status.Code = Unauthenticated
	case http.StatusForbidden:
		status.Code = PermissionDenied
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		status.Code = Unavailable
	}
	return status
}

func statusOfTransport(err error) *Status {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if untrusted || notTLS {
		return &Status{Code: Insecure, Message: err.Error()}
	}
	return &Status{Code: Unavailable, Message: err.Error()}
}
