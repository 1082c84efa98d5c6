package interp_test

import (
	"os"
	"strings"
	"testing"

	"gospark/engine/host"
	"gospark/interp"
)

// eachVerdict runs the lines of a file as cells, but for those that start with one of two words, which go to judge.
func eachVerdict(t *testing.T, in *interp.Interpreter, file, yes, no string, judge func(source string) bool) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		switch verdict, source, _ := strings.Cut(line, " "); verdict {
		case "#":
		case yes, no:
			if judge(source) != (verdict == yes) {
				t.Errorf("this is wrong: %s", line)
			}
		default:
			value(t, in, line)
		}
	}
}

func resolve(t *testing.T, in *interp.Interpreter, source string) host.Closure {
	result, err := in.Run(t.Context(), interp.Cell{Name: "cell", Source: source})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return in.ResolveClosure(result.Values[0])
}

func TestWhichFuncsAreConcurrent(t *testing.T) {
	in := interp.New(interp.Options{})
	eachVerdict(t, in, "testdata/closures/effects.txt", "yes", "no", func(source string) bool { return resolve(t, in, source).Concurrent })
}

func TestWhatChangesAFuncsVersion(t *testing.T) {
	in := interp.New(interp.Options{})
	eachVerdict(t, in, "testdata/closures/versions.txt", "same", "changes", func(source string) bool {
		before := resolve(t, in, "f").Version()
		value(t, in, source)
		return resolve(t, in, "f").Version() == before
	})
}

func TestAFuncKnowsWhereItWasWritten(t *testing.T) {
	in := interp.New(interp.Options{})
	expect(t, resolve(t, in, "n := 1\n  func() int { return n }").Position, "cell:2:3")
	expect(t, resolve(t, in, "strings.ToUpper").Interpreted, false)
}
