package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gospark/cmd/internal/jupyter"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// TestMain lets the test binary stand in for gospark-kernel.
func TestMain(m *testing.M) {
	if os.Getenv("GOSPARK_TEST_KERNEL") != "" {
		main()
	}
	os.Exit(m.Run())
}

// notebook is a client of a kernel process of its own.
type notebook struct {
	*jupyter.Client
	t          *testing.T
	process    *exec.Cmd
	connection *jupyter.Connection
	file       string
	// log carries the lines of the kernel's standard error.
	log chan string
	// early holds messages that came while another request was awaited.
	early []*jupyter.Message
}

func kernelCommand(dir string, args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), "GOSPARK_TEST_KERNEL=1", "JUPYTER_RUNTIME_DIR="+dir, "JUPYTER_DATA_DIR="+dir)
	return command
}

// startKernel runs a kernel in a folder; an empty one means a temporary one.
func startKernel(t *testing.T, folder string) *notebook {
	t.Helper()
	dir := t.TempDir()
	n := &notebook{t: t, file: filepath.Join(dir, "kernel.json"), log: make(chan string, 1000)}
	n.process = kernelCommand(dir, "-f", n.file)
	if n.process.Dir = folder; folder == "" {
		n.process.Dir = dir
	}
	stderr, err := n.process.StderrPipe()
	must(t, err)
	must(t, n.process.Start())
	t.Cleanup(func() {
		_ = n.process.Process.Kill()
		_ = n.process.Wait()
	})
	go func() {
		defer close(n.log)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			n.log <- lines.Text()
		}
	}()
	for deadline := time.Now().Add(patience); n.connection == nil; time.Sleep(5 * time.Millisecond) {
		if n.connection, err = jupyter.ReadConnection(n.file); time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
	return n.another()
}

// another connects one more client.
func (n *notebook) another() *notebook {
	other := *n
	var err error
	other.Client, err = jupyter.Connect(n.connection)
	must(n.t, err)
	n.t.Cleanup(other.Close)
	other.early = nil
	return &other
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// next waits for the next message that answers a request.
func (n *notebook) next(request *jupyter.Message) *jupyter.Message {
	n.t.Helper()
	for i, message := range n.early {
		if message.ParentID == request.ID {
			n.early = append(n.early[:i], n.early[i+1:]...)
			return message
		}
	}
	for timeout := time.After(patience); ; {
		select {
		case message, open := <-n.Messages:
			if !open {
				n.t.Fatalf("the kernel died during %s:\n%s", request.Content, n.lastWords())
			}
			if message.ParentID == request.ID {
				return message
			}
			n.early = append(n.early, message)
		case <-timeout:
			n.t.Fatalf("no answer to %s", request.Content)
		}
	}
}

func (n *notebook) lastWords() string {
	var lines []string
	for line := range n.log {
		lines = append(lines, line)
	}
	return strings.Join(lines[:min(len(lines), 40)], "\n")
}

// until skips a request's messages up to the first of a kind, and returns it.
func (n *notebook) until(request *jupyter.Message, kind string) *jupyter.Message {
	n.t.Helper()
	for {
		if message := n.next(request); message.Type == kind {
			return message
		}
	}
}

// outcome is all that a request led to.
type outcome struct {
	jupyter.ExecuteReply
	reply json.RawMessage
	// kinds lists the IOPub messages between busy and idle.
	kinds          []string
	streams        []jupyter.Stream
	stdout, stderr string
	result         jupyter.Object
}

// text is what a reader sees: standard output, and then the result.
func (o outcome) text() string {
	result, _ := o.result["text/plain"].(string)
	return strings.TrimRight(o.stdout+result, "\n")
}

func (n *notebook) finish(request *jupyter.Message) (o outcome) {
	n.t.Helper()
	for idle := false; !idle || o.reply == nil; {
		switch message := n.next(request); {
		case message.Type == strings.Replace(request.Type, "_request", "_reply", 1):
			o.reply = message.Content
			must(n.t, message.Decode(&o.ExecuteReply))
		case message.Type == "status":
			idle = strings.Contains(string(message.Content), "idle")
		default:
			o.add(n.t, message)
		}
	}
	texts := map[string]*strings.Builder{"stdout": {}, "stderr": {}}
	for _, stream := range o.streams {
		texts[stream.Name].WriteString(stream.Text)
	}
	o.stdout, o.stderr = texts["stdout"].String(), texts["stderr"].String()
	return o
}

func (o *outcome) add(t *testing.T, message *jupyter.Message) {
	var content struct {
		jupyter.Stream
		jupyter.Display
	}
	must(t, message.Decode(&content))
	o.kinds = append(o.kinds, message.Type)
	switch message.Type {
	case "stream":
		o.streams = append(o.streams, content.Stream)
	case "execute_result":
		o.result = content.Data
	}
}

func (n *notebook) ask(kind string, content any) outcome {
	n.t.Helper()
	return n.finish(n.Send(jupyter.Shell, kind, nil, content))
}

func (n *notebook) submit(code string) *jupyter.Message {
	return n.Send(jupyter.Shell, "execute_request", nil, jupyter.Object{"code": code, "allow_stdin": true})
}

func (n *notebook) run(code string) outcome {
	n.t.Helper()
	return n.finish(n.submit(code))
}

func (n *notebook) expect(code, want string) {
	n.t.Helper()
	if o := n.run(code); o.Status != "ok" || o.text() != want {
		n.t.Errorf("%s\ngave %q and %s\nwant %q", code, o.text(), o.reply, want)
	}
}

// begin returns once the code is about to run.
func (n *notebook) begin(code string) *jupyter.Message {
	n.t.Helper()
	request := n.submit("fmt.Println(\"begun\")\n" + code)
	n.until(request, "stream")
	return request
}

func (n *notebook) interrupt() {
	n.t.Helper()
	n.finish(n.Send(jupyter.Control, "interrupt_request", nil, jupyter.Object{}))
}
