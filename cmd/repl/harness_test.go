package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"gospark/cmd/kernel/server"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// TestMain lets the test binary stand in for both commands.
func TestMain(m *testing.M) {
	switch os.Getenv("GOSPARK_TEST_AS") {
	case "gospark":
		main()
	case "gospark-kernel":
		os.Exit(server.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// home is a user's folder, in which commands run.
type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T) home { return home{t, t.TempDir()} }

func (h home) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(h.t.Context(), os.Args[0], args...)
	command.Dir = h.dir
	command.Env = []string{"GOSPARK_TEST_AS=" + name, "HOME=" + h.dir, "TERM=xterm", "PATH=" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE")}
	return command
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tty is gospark on a pseudo-terminal.
type tty struct {
	t       *testing.T
	process *exec.Cmd
	master  *os.File
	chunks  chan string
	// unread is the output that no expect has passed yet.
	unread string
}

func (h home) terminal(args ...string) *tty {
	h.t.Helper()
	term := &tty{t: h.t, process: h.command("gospark", args...), chunks: make(chan string, 1000)}
	var err error
	term.master, err = pty.StartWithSize(term.process, &pty.Winsize{Rows: 40, Cols: 100})
	must(h.t, err)
	h.t.Cleanup(func() {
		term.master.Close()
		_ = term.process.Wait()
	})
	go func() {
		defer close(term.chunks)
		for buffer := make([]byte, 4096); ; {
			n, err := term.master.Read(buffer)
			if err != nil {
				return
			}
			term.chunks <- string(buffer[:n])
		}
	}()
	term.expect("Ctrl-D")
	term.expect("]: ")
	return term
}

var controlSequences = regexp.MustCompile("\x1b\\[[0-9;?]*[a-zA-Z]|\r")

func (term *tty) send(keys string) {
	term.t.Helper()
	_, err := term.master.WriteString(keys)
	must(term.t, err)
}

// expect waits for text, ignoring colours and cursor movement.
func (term *tty) expect(text string) {
	term.t.Helper()
	for timeout := time.After(patience); ; {
		term.unread = controlSequences.ReplaceAllString(term.unread, "")
		if _, rest, found := strings.Cut(term.unread, text); found {
			term.unread = rest
			return
		}
		select {
		case chunk, open := <-term.chunks:
			if !open {
				term.t.Fatalf("gospark ended before %q; it wrote:\n%s", text, term.unread)
			}
			term.unread += chunk
		case <-timeout:
			term.t.Fatalf("no %q in:\n%s", text, term.unread)
		}
	}
}

// enter types keys and Enter, and waits for a line of output and the next prompt.
func (term *tty) enter(keys, line string) {
	term.t.Helper()
	term.send(keys + "\r")
	term.expect("\n" + line + "\n")
	term.expect("]: ")
}

func (term *tty) leave() {
	term.t.Helper()
	term.send("\x04")
	for range term.chunks {
	}
	must(term.t, term.process.Wait())
}
