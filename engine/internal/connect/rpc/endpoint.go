package rpc

import (
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gospark/plans/sqlerr"
)

const (
	defaultPort        = "15002"
	defaultMessageSize = 128 << 20
	maxUserAgent       = 2048
	// A token shorter than distinctiveToken is hidden only as a whole word, or it would be found inside many.
	distinctiveToken = 8
	// Hidden stands where a secret was.
	Hidden = "***"
)

// Endpoint is what a connection string says.
type Endpoint struct {
	// Address is the host and the port.
	Address string
	TLS     bool
	// SessionID is empty unless the string names a session to join.
	UserID, UserAgent, SessionID string
	MaxMessageSize               int
	// headers is a func so that no printing of an Endpoint, by any verb, can reach the token.
	headers func() http.Header
}

// badURL must never be given a part of the connection string, since any part may be a misplaced token.
func badURL(reason string) error {
	return sqlerr.New("INVALID_CONNECT_URL", "The connection string %s. Its form is sc://HOST:PORT/;NAME=VALUE;NAME=VALUE.", reason)
}

// ParseEndpoint reads a connection string by Spark Connect's specification.
func ParseEndpoint(text string) (*Endpoint, error) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), "sc://")
	if !ok {
		return nil, badURL("does not start with sc://")
	}
	location, parameters, _ := strings.Cut(rest, ";")
	parsed, err := url.Parse("sc://" + strings.TrimSuffix(location, "/"))
	if err != nil || parsed.Hostname() == "" || parsed.Host != strings.TrimSuffix(location, "/") {
		return nil, badURL("must have only a host and a port before its parameters")
	}
	port := cmp.Or(parsed.Port(), defaultPort)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, badURL("has a port that is not from 0 to 65535")
	}
	values, err := parseParameters(parameters)
	if err != nil {
		return nil, err
	}
	e := &Endpoint{Address: net.JoinHostPort(parsed.Hostname(), port)}
	return e, e.apply(values, isLoopback(parsed.Hostname()))
}

var (
	headerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9_.-]+$`) })
	uuid       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`) })
)

func parseParameters(text string) (map[string]string, error) {
	values := map[string]string{"token": os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")}
	for parameter := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
		name, encoded, paired := strings.Cut(parameter, "=")
		value, err := url.PathUnescape(encoded)
		if name = strings.ToLower(name); !paired || err != nil || !headerName().MatchString(name) {
			return nil, badURL("has a parameter that is not NAME=VALUE, with the value percent-encoded")
		}
		values[name] = value
	}
	return values, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// apply takes the parameters that the specification names. The others become headers.
func (e *Endpoint) apply(values map[string]string, loopback bool) error {
	take := func(name string) string { defer delete(values, name); return values[name] }
	e.UserID = cmp.Or(take("user_id"), os.Getenv("SPARK_USER"), os.Getenv("USER"))
	e.UserAgent = cmp.Or(take("user_agent"), os.Getenv("SPARK_CONNECT_USER_AGENT"), "_SPARK_CONNECT_GOSPARK")
	e.SessionID = take("session_id")
	useSSL := strings.ToLower(take("use_ssl"))
	size, err := strconv.Atoi(cmp.Or(take("grpc_max_message_size"), strconv.Itoa(defaultMessageSize)))
	if token := take("token"); token != "" {
		values["authorization"] = "Bearer " + token
	}
	exposed := values["authorization"] != "" && !loopback
	switch {
	case err != nil || size < 1:
		return badURL("has a grpc_max_message_size that is not a number of bytes")
	case len(e.UserAgent) > maxUserAgent:
		return badURL("has a user_agent of more than 2048 characters")
	case e.SessionID != "" && !uuid().MatchString(e.SessionID):
		return badURL("has a session_id that is not a UUID")
	case useSSL != "" && useSSL != "true" && useSSL != "false":
		return badURL("has a use_ssl that is neither true nor false")
	case useSSL == "false" && exposed:
		return badURL("has use_ssl=false, but a token is never sent to another machine without TLS")
	}
	headers := http.Header{}
	for name, value := range values {
		if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
			return badURL("has a token or a header with a character that is not printable ASCII")
		}
		headers.Set(name, value)
	}
	e.TLS, e.MaxMessageSize, e.headers = useSSL == "true" || exposed, size, headers.Clone
	return nil
}

// String leaves out the token and the headers, which may be secret too.
func (e *Endpoint) String() string {
	if e.TLS {
		return "sc://" + e.Address + "/;use_ssl=true"
	}
	return "sc://" + e.Address
}

// Same reports whether two connection strings mean the same.
func (e *Endpoint) Same(other *Endpoint) bool {
	return e.String() == other.String() && e.UserID == other.UserID && e.SessionID == other.SessionID &&
		e.MaxMessageSize == other.MaxMessageSize && maps.EqualFunc(e.headers(), other.headers(), slices.Equal)
}

// Scrub hides the token in what a server or a proxy says.
func (e *Endpoint) Scrub(text string) string {
	credentials := e.headers().Get("authorization")
	if token := credentials[strings.IndexByte(credentials, ' ')+1:]; len(token) >= distinctiveToken {
		return strings.ReplaceAll(text, token, Hidden)
	} else if token != "" {
		return regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(token)+`(\W|$)`).ReplaceAllString(text, "${1}"+Hidden+"${2}")
	}
	return text
}

var secretParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)((?:;|sc://\\S*[/?&,])[\\w.-]*(?:token|authorization|secret|password|key)[\\w.-]*=)(?:Bearer )?[^;\\s\"'`]+")
})

// Redact hides the secrets of the connection strings in a text. It leaves a verb of Sprintf, and a shell's variable.
func Redact(text string) string {
	if lower := strings.ToLower(text); !strings.Contains(lower, "sc://") && !strings.Contains(lower, `";token=`) && !strings.Contains(lower, "/;token=") {
		return text
	}
	return secretParameter().ReplaceAllStringFunc(text, func(parameter string) string {
		name := secretParameter().FindStringSubmatch(parameter)[1]
		if value := parameter[len(name):]; value == "%s" || value == "%v" || value[0] == '$' && strings.ToUpper(value) == value {
			return parameter
		}
		return name + Hidden
	})
}
