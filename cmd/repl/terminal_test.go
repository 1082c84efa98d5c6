package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	up    = "\x1b[A"
	ctrlC = "\x03"
	ctrlR = "\x12"
)

func TestTypingCellsAtTheTerminal(t *testing.T) {
	term := newHome(t).terminal()
	term.enter("spark.Range(3).Show()", "|  2|\n+---+\n")
	term.send("func double(x int) int {\r")
	term.expect("...: ")
	term.enter("return 2 * x\r}; double(21)", "42")
	term.enter("double(nope)", "In[3]:1:8: undefined: nope\n    double(nope)\n           ^")
	term.enter(`fmt.Print("no newline")`, "no newline")
	term.enter("exit", "To leave, press Ctrl-D.")
	term.enter("os.Exit(3)", "    os.Exit(3)")
	term.enter("%%sql\rselect 6 * 7 as answer;", "│     42 │\n└────────┘")

	term.send("strings.ToUpperS\t")
	term.expect("strings.ToUpperSpecial")
	term.send(ctrlC + "strings.ToUpp\t")
	term.expect("ToUpper         ToUpperSpecial")
	term.enter(`("done")`, "DONE")

	term.send(`var name string; fmt.Print("Who", "? "); fmt.Scanln(&name); "Hello, " + name` + "\r")
	term.expect("\nWho? ")
	term.enter("Зоя", "Hello, Зоя")
	term.leave()
}

func TestCtrlCStopsTheCellAndKeepsTheSession(t *testing.T) {
	term := newHome(t).terminal()
	term.enter("kept := 7; kept", "7")
	for _, code := range []string{"for {}", "time.Sleep(time.Hour)", "fmt.Scan(&kept)"} {
		term.send(`fmt.Println("begun"); ` + code + "\r")
		term.expect("\nbegun\n")
		term.send(ctrlC)
		term.expect("interrupted")
		term.expect("]: ")
		term.enter("if half {\rtyped"+ctrlC+"kept", "7")
	}
	term.leave()
}

func TestPastingTabIndentedGo(t *testing.T) {
	const code = "type pair struct {\r\ta\tint\r\tb\tstring\r}\rp := pair{\r\t1,\r\t`x\r\ty`,\r}\rfmt.Printf(\"%d %q\\n\", p.a, p.b)"
	term := newHome(t).terminal()
	term.enter("\x1b[200~"+code+"\r\x1b[201~", `1 "x\n\ty"`)
	term.enter(code, `1 "x\n\ty"`) // as from a terminal that does not mark pastes
	go func() { _, _ = term.master.WriteString("len([]int{\r" + strings.Repeat("\t1,\r", 20_000) + "})\r") }()
	term.expect("\n20000\n")
	term.expect("]: ")
	term.leave()
}

func TestHistoryRecallsWholeCellsAcrossRuns(t *testing.T) {
	h := newHome(t)
	term := h.terminal()
	term.enter("for i := range 3 {\rfmt.Print(i)\r}", "012")
	term.enter("6 * 7", "42")
	term.leave()

	term = h.terminal()
	term.enter(up+up, "012")
	term.enter(ctrlR+"6 *", "42")
	term.leave()
	if info, err := os.Stat(filepath.Join(h.dir, ".local/state/gospark/history")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history file: %v, %v", info, err)
	}
}

func (h home) startKernel(file string) {
	h.t.Helper()
	kernel := h.command("gospark-kernel", "-f", file)
	must(h.t, kernel.Start())
	h.t.Cleanup(func() { _ = kernel.Wait() })
	for deadline := time.Now().Add(patience); h.command("gospark", "attach", file, "-e", "").Run() != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.t.Fatal("the kernel did not start")
		}
	}
}

func TestAttachSharesAKernelsSession(t *testing.T) {
	h := newHome(t)
	if output, _ := h.command("gospark", "attach").CombinedOutput(); !strings.Contains(string(output), "no Go-Spark kernel is running") {
		t.Errorf("with no kernel: %s", output)
	}
	h.startKernel("first.json")
	term := h.terminal("attach")
	term.enter("shared := 6 * 7; shared", "42")
	term.send("shar\t")
	term.expect("shared")
	term.enter(" + nope", "    shared + nope")
	term.send(`fmt.Println("begun"); for {}` + "\r")
	term.expect("\nbegun\n")
	term.send(ctrlC)
	term.expect("interrupted")
	term.expect("]: ")
	term.send(`fmt.Print("More", "? "); fmt.Scan(&shared); shared + 1` + "\r")
	term.expect("\nMore? ")
	term.enter("99", "100")
	term.leave()

	h.startKernel("second.json")
	if output, _ := h.command("gospark", "attach").CombinedOutput(); !strings.Contains(string(output), "first.json") || !strings.Contains(string(output), "second.json") {
		t.Errorf("with two kernels: %s", output)
	}
	if output, err := h.command("gospark", "attach", "first.json", "-e", "shared").CombinedOutput(); string(output) != "99\n" {
		t.Errorf("after detaching: %s, %v", output, err)
	}
}
