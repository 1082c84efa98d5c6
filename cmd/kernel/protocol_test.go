package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

func TestExecuteCountsCellsAndKeepsVariables(t *testing.T) {
	n := startKernel(t, "")
	n.expect("x := 20", "")
	o := n.run(`fmt.Println("hi"); x + 1`)
	if !slices.Equal(o.kinds, []string{"execute_input", "stream", "execute_result"}) || o.text() != "hi\n21" || o.ExecutionCount != 2 {
		t.Errorf("got %+v", o)
	}
	o = n.ask("execute_request", jupyter.Object{
		"code": `x++; fmt.Println("unseen"); x`, "silent": true,
		"user_expressions": jupyter.Object{"double": "x * 2", "bad": "nope"},
	})
	var reply struct {
		Expressions map[string]struct {
			Status string
			Data   map[string]string
		} `json:"user_expressions"`
	}
	must(t, json.Unmarshal(o.reply, &reply))
	if o.kinds != nil || o.ExecutionCount != 2 || reply.Expressions["double"].Data["text/plain"] != "42" || reply.Expressions["bad"].Status != "error" {
		t.Errorf("a silent cell gave %v and %s", o.kinds, o.reply)
	}
	if html, _ := n.run(`spark.SQL("select '<b>' as tag")`).result["text/html"].(string); !strings.Contains(html, "&lt;b&gt;") {
		t.Errorf("a DataFrame's HTML is %q", html)
	}
}

func TestStreamsKeepTheirOrder(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells in which order two pipes were written")
	}
	o := startKernel(t, "").run(`for i := range 300 { if i%3 == 0 { fmt.Fprint(os.Stderr, i, "я") } else { fmt.Print(i, "я") } }`)
	var got, want strings.Builder
	for _, stream := range o.streams {
		got.WriteString(strings.ReplaceAll(stream.Text, "я", stream.Name))
	}
	for i := range 300 {
		fmt.Fprint(&want, i, []string{"stderr", "stdout", "stdout"}[i%3])
	}
	if got.String() != want.String() {
		t.Errorf("got %s", got.String())
	}
}

func TestAGigabyteOfOutputIsCutShort(t *testing.T) {
	n := startKernel(t, "")
	o := n.run(`kept := 7; line := strings.Repeat("x", 1<<20); for range 1024 { fmt.Println(line) }; fmt.Println("the end")`)
	if o.Status != "ok" || len(o.stdout) > session.NotebookOutputLimit+1<<20 || !strings.HasSuffix(o.stdout, "the end\n") || !strings.Contains(o.stderr, "limit of 32.0 MiB") {
		t.Errorf("got %d bytes, %q and %s", len(o.stdout), o.stderr, o.reply)
	}
	n.expect("fmt.Println(kept)", "7")
}

func TestAnErrorAbortsOnlyItsOwnClientsQueue(t *testing.T) {
	n := startKernel(t, "")
	terminal := n.another()
	failing := n.begin("for {}")
	queued, others := n.submit("1"), terminal.submit("2")
	n.interrupt()
	got := []string{n.finish(failing).Status, n.finish(queued).Status, terminal.finish(others).Status, n.run("3").Status}
	if !slices.Equal(got, []string{"error", "aborted", "ok", "ok"}) {
		t.Errorf("got %v", got)
	}
	failing = n.Send(jupyter.Shell, "execute_request", nil, jupyter.Object{"code": "nope", "stop_on_error": false})
	if queued = n.submit("4"); n.finish(failing).Status != "error" || n.finish(queued).Status != "ok" {
		t.Error("without stop_on_error the next cell did not run")
	}
}

func TestInterruptsKeepTheSession(t *testing.T) {
	n := startKernel(t, "")
	n.expect("kept := 7", "")
	for i, code := range []string{
		"for {}", "time.Sleep(time.Hour)", "<-make(chan int)", "!sleep 1000 | cat", "%timeit for {}",
		"var s string; fmt.Scan(&s)",
		`spark.Range(1 << 50).Filter("id * 7 % 13 = 14").Count()`,
		`spark.Range(1 << 50).GroupBy(Expr("id % 3")).Count()`,
		"type Slow int; func (Slow) String() string { for {} }; Slow(1)",
	} {
		request := n.begin(code)
		if info := n.finish(n.Send(jupyter.Control, "kernel_info_request", nil, jupyter.Object{})); info.Status != "ok" {
			t.Errorf("during a cell, control gave %s", info.reply)
		}
		if i%2 == 0 {
			n.interrupt()
		} else {
			must(t, n.process.Process.Signal(os.Interrupt))
		}
		if o := n.finish(request); o.Name != "Interrupted" {
			t.Errorf("%s ended with %s", code, o.reply)
		}
		n.expect("kept", "7")
	}
	n.interrupt()
	n.expect("kept", "7")
}

func TestAWithdrawnCellNeverRuns(t *testing.T) {
	n := startKernel(t, "")
	terminal := n.another()
	n.expect("x := 1", "")
	running := n.submit("fmt.Scan(&x)")
	question := n.until(running, "input_request")
	queued := terminal.submit("x = -1")
	terminal.finish(terminal.Send(jupyter.Control, "interrupt_request", nil, jupyter.InterruptRequest{Only: queued.ID}))
	n.Send(jupyter.Stdin, "input_reply", question, jupyter.InputReply{Value: "2"})
	if first, second := n.finish(running), terminal.finish(queued); first.Status != "ok" || second.Status != "aborted" {
		t.Errorf("got %s and %s", first.reply, second.reply)
	}
	n.expect("x", "2")
}

func TestReadingStdinAsksTheClient(t *testing.T) {
	n := startKernel(t, "")
	converse := func(code, want string, answers ...string) {
		t.Helper()
		request := n.submit(code)
		for _, answer := range answers {
			n.Send(jupyter.Stdin, "input_reply", n.until(request, "input_request"), jupyter.InputReply{Value: answer})
		}
		if o := n.finish(request); o.text() != want {
			t.Errorf("%s gave %q and %s, want %q", code, o.text(), o.reply, want)
		}
	}
	converse("var a, b int; fmt.Scan(&a, &b); a + b", "42", "40", "2 unread")
	converse("all, _ := io.ReadAll(os.Stdin); len(all)", "4", "a", "b", jupyter.EndOfInput)
	converse(`in := bufio.NewReader(os.Stdin); line, _ := in.ReadString('\n'); line`, "Зоя", "Зоя")
	converse(`line, _ = in.ReadString('\n'); len(line)`, "200001", strings.Repeat("x", 200_000))
	if o := n.ask("execute_request", jupyter.Object{"code": "_, err := fmt.Scan(&a); fmt.Println(err)", "allow_stdin": false}); o.text() != "EOF" {
		t.Errorf("without allow_stdin: %q, %s", o.text(), o.reply)
	}
}

func TestAGoroutinesOutputFollowsItsCellPastASilentOne(t *testing.T) {
	n := startKernel(t, "")
	cell := n.submit(`go func() { for { if _, err := os.Stat("gate"); err == nil { fmt.Print("late"); return }; time.Sleep(time.Millisecond) } }()`)
	n.finish(cell)
	n.ask("execute_request", jupyter.Object{"code": "1", "silent": true})
	must(t, os.WriteFile(filepath.Join(n.process.Dir, "gate"), nil, 0o600))
	if late := n.until(cell, "stream"); !strings.Contains(string(late.Content), "late") {
		t.Errorf("got %s", late.Content)
	}
}

func TestClosedStreamsComeBack(t *testing.T) {
	n := startKernel(t, "")
	n.expect("os.Stdout.Close(); os.Stderr.Close(); os.Stdin.Close()", "")
	if o := n.run(`fmt.Print("out"); log.SetFlags(0); log.Print("err")`); o.stdout != "out" || o.stderr != "err\n" {
		t.Errorf("got %+v", o)
	}
	n.expect("syscall.SetNonblock(int(os.Stdout.Fd()), true)", "")
	n.expect(`fmt.Print(strings.Repeat("x", 100_000))`, strings.Repeat("x", 100_000))
}

func TestBadMessagesAreDroppedOrRefused(t *testing.T) {
	n := startKernel(t, "")
	n.expect("runs := 0", "")
	request := n.submit("runs++")
	n.finish(request)
	forged := n.Frames(n.New("execute_request", nil, jupyter.Object{"code": "runs++"}))
	forged[1][0] ^= 1
	for _, frames := range [][][]byte{n.Frames(request), forged, {[]byte("junk")}} {
		n.SendFrames(jupyter.Shell, frames)
		if line := <-n.log; !strings.Contains(line, "dropped a message") {
			t.Errorf("the kernel logged %q", line)
		}
	}
	for kind, content := range map[string]any{
		"execute_request": jupyter.Object{"code": 5}, "complete_request": []int{1}, "inspect_request": "text",
		"history_request": jupyter.Object{}, "teleport_request": jupyter.Object{},
	} {
		if o := n.ask(kind, content); o.Name != "ProtocolError" {
			t.Errorf("%s gave %s", kind, o.reply)
		}
	}
	n.expect("runs", "1")
}

func TestQuestionsAboutCode(t *testing.T) {
	n := startKernel(t, "")
	n.expect("оклад := 1", "")
	n.expect("оклад + 1", "2")
	for _, c := range []struct{ kind, content, want string }{
		{"complete_request", `{"code": "\"😀\"; окл + 1", "cursor_pos": 8}`, `"matches":["оклад"],"cursor_start":5,"cursor_end":8`},
		{"complete_request", `{"code": "\"😀\"; окл", "cursor_pos": 9}`, `"matches":["оклад"],"cursor_start":5,"cursor_end":8`},
		{"complete_request", `{"code": "zzz", "cursor_pos": 3}`, `"matches":[]`},
		{"inspect_request", `{"code": "strings.Repeat(", "cursor_pos": 15}`, `func strings.Repeat(s string, count int) string`},
		{"inspect_request", `{"code": "zzz", "cursor_pos": 1}`, `"found":false`},
		{"is_complete_request", `{"code": "if true {"}`, `{"indent":"\t","status":"incomplete"}`},
		{"history_request", `{"hist_access_type": "tail", "n": 1, "output": true}`, `[[1,2,["оклад + 1","2"]]]`},
		{"history_request", `{"hist_access_type": "range", "start": 1, "stop": 2}`, `[[1,1,"оклад := 1"]]`},
		{"history_request", `{"hist_access_type": "search", "pattern": "*+ ?"}`, `[[1,2,"оклад + 1"]]`},
		{"comm_info_request", `{}`, `"comms":{}`},
		{"kernel_info_request", `{}`, `"protocol_version":"5.5"`},
	} {
		if o := n.ask(c.kind, json.RawMessage(c.content)); !strings.Contains(string(o.reply), c.want) {
			t.Errorf("%s %s gave %s, want %s", c.kind, c.content, o.reply, c.want)
		}
	}
}

func TestShutdownDuringACellLeavesNothingBehind(t *testing.T) {
	n := startKernel(t, "")
	if info, err := os.Stat(n.file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the connection file: %v, %v", info, err)
	}
	n.begin("for {}")
	request := n.Send(jupyter.Control, "shutdown_request", nil, jupyter.Object{"restart": true})
	if o := n.finish(request); !strings.Contains(string(o.reply), `"restart":true`) {
		t.Errorf("got %s", o.reply)
	}
	must(t, n.process.Wait())
	if left, _ := os.ReadDir(filepath.Dir(n.file)); len(left) > 0 {
		t.Errorf("the kernel left %v", left)
	}
}

func TestCommandLine(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"install"}, 0, filepath.Join(dir, "kernels", "gospark")},
		{[]string{"install", "--prefix", dir}, 0, filepath.Join(dir, "share", "jupyter", "kernels", "gospark")},
		{[]string{"install", "--user", "--sys-prefix"}, 2, "takes one of"},
		{[]string{"--help"}, 0, "Usage:"},
		{[]string{"--remote", "sc://localhost"}, 2, "connection file"},
		{[]string{"-f", dir}, 1, "is a directory"},
		{nil, 2, "connection file"},
	} {
		command := kernelCommand(dir, c.args...)
		if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != c.status || !strings.Contains(string(output), c.want) {
			t.Errorf("%v: %v\n%s", c.args, command.ProcessState, output)
		}
	}
}
