package jupyter

import (
	"encoding/binary"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCodecRefusesForgedReplayedAndMalformedMessages(t *testing.T) {
	connection := NewConnection()
	sender, receiver := NewCodec(connection), NewCodec(connection)
	fresh := func() [][]byte { return sender.Frames(sender.New("execute_request", nil, Object{"code": "1 < 2"})) }
	good := fresh()
	if m, err := receiver.Parse(good); err != nil || m.Type != "execute_request" || string(m.Content) != `{"code":"1 < 2"}` {
		t.Fatalf("a good message gave %+v, %v", m, err)
	}
	stranger := NewCodec(NewConnection())
	for name, c := range map[string]struct {
		frames [][]byte
		want   string
	}{
		"replayed":     {good, "replayed"},
		"altered":      {append(fresh()[:5], []byte(`{"code":"2"}`)), "bad signature"},
		"unsigned":     {slices.Replace(fresh(), 1, 2, nil), "bad signature"},
		"another key":  {stranger.Frames(stranger.New("x", nil, Object{})), "bad signature"},
		"short":        {fresh()[:5], "missing"},
		"no delimiter": {fresh()[1:], "missing"},
		"not JSON":     {sender.Frames(&Message{rawHeader: []byte("{"), rawParent: []byte("{}")}), "malformed"},
		"no type":      {sender.Frames(&Message{rawHeader: []byte("{}"), rawParent: []byte("{}")}), "msg_type"},
	} {
		if _, err := receiver.Parse(c.frames); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestConnectionFiles(t *testing.T) {
	const ports = `"shell_port":1,"control_port":2,"stdin_port":3,"iopub_port":4,"hb_port":5`
	for text, want := range map[string]string{
		`{"ip":"127.0.0.1","key":"k",` + ports + `}`:                               "",
		`{"ip":"127.0.0.1","key":"",` + ports + `}`:                                "",
		`{"ip":"0.0.0.0","key":"",` + ports + `}`:                                  "empty key",
		`{"ip":"127.0.0.1","key":"k"}`:                                             "shell_port is missing",
		`{"ip":"x","transport":"udp",` + ports + `}`:                               `"udp"`,
		`{"ip":"127.0.0.1","key":"k","signature_scheme":"hmac-md5",` + ports + `}`: "hmac-md5",
		`[1`: "not a connection file",
	} {
		path := filepath.Join(t.TempDir(), "kernel.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadConnection(path); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestCursorCountsCodePointsAndClamps(t *testing.T) {
	for cursor, want := range map[int]int{-1: 0, 0: 0, 1: 2, 2: 6, 3: 7, 9: 7} {
		if got := ByteOffset("я😀x", cursor); got != want {
			t.Errorf("cursor %d is at byte %d, want %d", cursor, got, want)
		}
	}
}

func echoSocket(t *testing.T) *Connection {
	connection := NewConnection()
	socket, err := Listen(connection, Heartbeat)
	if err != nil {
		t.Fatal(err)
	}
	go socket.Serve(log.New(io.Discard, "", 0), (*Peer).Send)
	t.Cleanup(func() { socket.Close(time.Now()) })
	return connection
}

func dial(t *testing.T, connection *Connection) *Peer {
	peer, err := Dial(connection, Heartbeat, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(peer.Close)
	return peer
}

func TestFramesOfAnySizeSurviveTheWire(t *testing.T) {
	peer := dial(t, echoSocket(t))
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		frames := make([][]byte, 1+random.IntN(4))
		for i := range frames {
			sizes := []int{0, 1, 255, 256, 4096, random.IntN(100_000)}
			frames[i] = []byte(strings.Repeat(string(rune('a'+i)), sizes[random.IntN(len(sizes))]))
		}
		peer.Send(frames)
		if got, err := peer.Receive(); err != nil || !slices.EqualFunc(got, frames, slices.Equal) {
			t.Fatalf("%d frames came back as %d, %v", len(frames), len(got), err)
		}
	}
}

func TestABrokenClientLeavesTheSocketServing(t *testing.T) {
	connection := echoSocket(t)
	greeting := make([]byte, 64)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	for _, first := range []string{"", "GET / HTTP/1.1\r\n" + strings.Repeat(" ", 64), string(greeting) + "\x04\x07\x05READY\x01"} {
		network, address := connection.Address(Heartbeat)
		raw, err := net.Dial(network, address)
		if err != nil {
			t.Fatal(err)
		}
		defer raw.Close()
		if _, err := io.WriteString(raw, first); err != nil {
			t.Fatal(err)
		}
	}
	boaster := dial(t, connection)
	if _, err := boaster.wire.Conn.Write(binary.BigEndian.AppendUint64([]byte{longFlag}, 1<<45)); err != nil {
		t.Fatal(err)
	}
	if _, err := boaster.Receive(); err == nil {
		t.Error("a client that claimed a 32 TiB frame is still connected")
	}
	peer := dial(t, connection)
	peer.Send([][]byte{[]byte("ping")})
	if got, err := peer.Receive(); err != nil || string(got[0]) != "ping" {
		t.Errorf("got %q, %v", got, err)
	}
}
