package interp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gospark/interp"
)

func lastValue(t *testing.T, in *interp.Interpreter, cells ...*scriptCell) (value any) {
	for _, cell := range cells {
		result, err := in.Run(t.Context(), cell.Cell)
		if err != nil {
			t.Fatal(cell.Name, err)
		}
		value = append(result.Values, nil)[0]
	}
	return value
}

// runWorker builds a worker's source around testdata/worker, and returns what it prints.
func runWorker(t *testing.T, source string, captures []byte) string {
	dir := t.TempDir()
	home, _ := filepath.Abs("../engine/worker/program/main.go")
	overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{home: dir + "/main.go"}})
	source = strings.Replace(source, `"gospark/engine/worker"`, `"gospark/interp/testdata/worker"`, 1)
	for name, data := range map[string][]byte{"main.go": []byte(source), "overlay.json": overlay} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("go", "run", "-overlay", dir+"/overlay.json", "gospark/engine/worker/program")
	command.Stdin = bytes.NewReader(captures)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, output, source)
	}
	return string(output)
}

func TestWorkerGivesWhatTheSessionDoes(t *testing.T) {
	in := interp.New(interp.Options{})
	funcs := lastValue(t, in, readScript(t, "testdata/worker/funcs.gos")...).([]any)
	var want string
	for _, value := range funcs {
		if fn := reflect.ValueOf(value); fn.Kind() == reflect.Func {
			call := func(n int) any { return fn.Call([]reflect.Value{reflect.ValueOf(n)})[0].Interface() }
			value = []any{call(1), call(12)}
		}
		want += fmt.Sprintln(value)
	}
	source, captures, err := in.WorkerSource(funcs)
	if err != nil {
		t.Fatal(err)
	}
	if got := runWorker(t, source, captures); got != want {
		t.Errorf("the worker printed\n%swant\n%s", got, want)
	}
	if again, same, _ := in.WorkerSource(funcs); again != source || !bytes.Equal(same, captures) {
		t.Error("the same funcs gave another program, or other data")
	}
}

func TestWorkerRefusesWhatCannotTravel(t *testing.T) {
	for source, want := range map[string]string{
		"jobs := make(chan int); func(int) int { return len(jobs) }":                            "jobs holds a channel",
		"log := struct{ to io.Writer }{os.Stderr}; func(n int) { fmt.Fprint(log.to, n) }":       "log holds an open file",
		"frames := []Column{Lit(1)}; func(int) int { return len(frames) }":                      "frames holds a Column",
		"total := 0\nfunc add(n int) { total += n }\nfunc(n int) { add(n) }":                    "`func add(n int) { total += n }` at cell:2",
		"func(seen map[int]bool) any { return func(n int) { seen[n] = true } }(map[int]bool{})": "writes to a variable that it captured",
		"var count atomic.Int64; func(int) { count.Add(1) }":                                    "writes to a variable that it captured",
		"sync.OnceFunc(func() {})": "a func that compiled code made",
		"values := slices.Values([]int{1}); func(int) []int { return slices.Collect(values) }":       "a func that slices.Values made",
		"own := []int{3, 1}; func(int) int { mine := slices.Clone(own); mine[0]++; return mine[0] }": "",
	} {
		in := interp.New(interp.Options{})
		_, _, err := in.WorkerSource([]any{lastValue(t, in, &scriptCell{Cell: interp.Cell{Name: "cell", Source: source}})})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", source, err, want)
		}
	}
}
