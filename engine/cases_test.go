package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gospark/engine/host"
)

// testHost keeps what the engine prints.
type testHost struct {
	processHost
	ctx     context.Context
	mu      sync.Mutex
	text    strings.Builder
	notices []string
}

var _ host.Host = (*testHost)(nil)

func (h *testHost) Context() context.Context { return h.ctx }
func (h *testHost) Text(text string)         { h.text.WriteString(text) }

func (h *testHost) Notice(text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notices = append(h.notices, text)
}

// testSession has the settings that the cases were recorded with.
func testSession(t testing.TB) (*SparkSession, *testHost) {
	h := &testHost{ctx: t.Context()}
	spark := newSession(h)
	t.Cleanup(spark.Stop)
	spark.Conf().Set("spark.master", "local[2]")
	spark.Conf().Set("spark.sql.adaptive.enabled", false)
	spark.Conf().Set("spark.sql.shuffle.partitions", 4)
	spark.Conf().Set("spark.sql.session.timeZone", "UTC")
	return spark, h
}

// recordedCase is one block of a file that testdata/README.md describes.
type recordedCase struct {
	line                       int
	directive, statement, want string
}

func readCases(t *testing.T, path string) (cases []recordedCase) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	line := 1
	for block := range strings.SplitSeq(string(content), "\n\n") {
		head, want, recorded := strings.Cut(block+"\n", "\n----\n")
		if !recorded {
			t.Fatalf("%s:%d: the block has no recorded answer", path, line)
		}
		for strings.HasPrefix(head, "#") {
			_, head, _ = strings.Cut(head, "\n")
		}
		directive, statement, _ := strings.Cut(head, "\n")
		cases = append(cases, recordedCase{line, directive, statement, strings.TrimRight(want, "\n")})
		line += strings.Count(block, "\n") + 2
	}
	return cases
}

func TestRecordedCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			spark, output := testSession(t)
			scope, failures := newGoScope(spark), 0
			cases := readCases(t, path)
			for _, c := range cases {
				if got, err := c.run(spark, scope, output); !c.accepts(got, err) {
					if failures++; err != nil {
						got = "error: " + err.Error()
					}
					t.Errorf("\n%s:%d: %s\n%s\n%s", path, c.line, c.directive, c.statement, lineDiff(c.want, got))
				}
			}
			if failures > 0 {
				t.Errorf("%s: %d of %d cases differ from Spark (-)", path, failures, len(cases))
			}
		})
	}
}

func (c recordedCase) run(spark *SparkSession, scope goScope, output *testHost) (answer string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	err = Try(func() {
		directive, isGo := strings.CutPrefix(c.directive, "go ")
		output.text.Reset()
		if isGo {
			answer = describeResult(scope.run(c.statement), directive, output)
		} else {
			answer = describeResult(spark.SQL(c.statement), directive, output)
		}
	})
	return strings.TrimRight(answer, "\n"), err
}

func describeResult(result any, directive string, output *testHost) string {
	switch directive {
	case "exec":
		return ""
	case "print":
		if result == nil {
			return output.text.String()
		}
		return string(must(json.Marshal(plainValue(result))))
	case "schema":
		return result.(DataFrame).Schema().TreeString()
	case "plan":
		return strings.TrimPrefix(result.(DataFrame).ExplainString(), "== Physical Plan ==\n")
	case "query", "ordered":
		lines := strings.Split(strings.TrimRight(result.(DataFrame).ShowString(1000, 0), "\n"), "\n")
		if directive == "query" {
			slices.Sort(lines[3 : len(lines)-1])
		}
		return result.(DataFrame).Schema().SimpleString() + "\n" + strings.Join(lines, "\n")
	}
	panic("unknown directive " + directive)
}

// plainValue writes rows as lists.
func plainValue(value any) any {
	if row, ok := value.(Row); ok {
		value = row.Values()
	}
	if isList(value) {
		return mapSlice(spread([]any{value}), plainValue)
	}
	return value
}

func (c recordedCase) accepts(got string, err error) bool {
	condition, wantsError := strings.CutPrefix(c.want, "error: ")
	switch failure, failed := errors.AsType[*Error](err); {
	case wantsError && failed:
		want, _, _ := strings.Cut(condition, ".")
		have, _, _ := strings.Cut(failure.Condition, ".")
		unnamed := strings.HasPrefix(want, "_LEGACY_") || want == "None"
		return have == want || unnamed && have != "INTERNAL_ERROR" && have != "JOB_FAILED"
	case wantsError, err != nil:
		return false
	case strings.HasSuffix(c.directive, "plan"):
		return slices.Equal(planOperator.FindAllString(got, -1), planOperator.FindAllString(c.want, -1))
	}
	return got == c.want || nearlySameTable(got, c.want)
}

// planOperator matches a line's place in the tree, its marker and its operator's name.
var planOperator = regexp.MustCompile(`(?m)^[ :+|-]*(\*\(\d+\) )?(Exchange )?[A-Za-z]+`)

var (
	longFloat    = regexp.MustCompile(`^-?\d+\.\d+(E-?\d+)?$`)
	tablePadding = regexp.MustCompile(` +\||-+\+`)
)

// nearlySameTable lets floats differ in their last digits, as sums in another order do.
func nearlySameTable(got, want string) bool {
	header, _, _ := strings.Cut(want, "\n")
	if !strings.Contains(header, "double") {
		return false
	}
	cells := func(table string) []string { return strings.Split(tablePadding.ReplaceAllString(table, "|"), "|") }
	differs := false
	return slices.EqualFunc(cells(got), cells(want), func(a, b string) bool {
		if a == b || !longFloat.MatchString(a) || !longFloat.MatchString(b) || max(len(a), len(b)) < 15 {
			return a == b
		}
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		differs = true
		return x != y && math.Abs(x-y) <= 1e-13*math.Abs(y)
	}) && differs
}

// lineDiff marks the lines that only want has with -, and those that only got has with +.
func lineDiff(want, got string) string {
	var diff strings.Builder
	wanted, have := strings.Split(want, "\n"), strings.Split(got, "\n")
	for len(wanted) > 0 || len(have) > 0 {
		switch {
		case len(wanted) > 0 && len(have) > 0 && wanted[0] == have[0]:
			diff.WriteString("  " + wanted[0] + "\n")
			wanted, have = wanted[1:], have[1:]
		case len(wanted) > 0 && !slices.Contains(have, wanted[0]):
			diff.WriteString("- " + wanted[0] + "\n")
			wanted = wanted[1:]
		default:
			diff.WriteString("+ " + have[0] + "\n")
			have = have[1:]
		}
	}
	return diff.String()
}
