package interp_test

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"runtime"
	"strings"
	"testing"
	"time"

	"gospark/interp"
)

// value runs a cell that must succeed, and returns its values as text.
func value(t *testing.T, in *interp.Interpreter, source string) string {
	t.Helper()
	result, err := in.Run(t.Context(), interp.Cell{Name: "cell", Source: source})
	if err != nil {
		t.Fatalf("%.200s: %v", source, err)
	}
	return strings.TrimSuffix(fmt.Sprintln(result.Values...), "\n")
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDefinedVariablesAreLikeDeclaredOnes(t *testing.T) {
	in := interp.New(interp.Options{Predeclared: map[string]any{"timeout": time.Second}})
	value(t, in, "limit := 1\nfunc twice() int { return 2 * limit }\ntype Row struct{ A int }\nrows := []Row{{1}}")
	for name, defined := range map[string]any{"limit": 21, "when": map[string][]*time.Time{}, "copied": in.Variables()[1].Value.Interface()} {
		if err := in.Define(name, defined); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, value(t, in, "fmt.Sprint(twice(), timeout.Minutes() < 1, append(rows, copied...))"), "42 true [{1} {1}]")
	var listed []string
	for _, variable := range in.Variables() {
		listed = append(listed, fmt.Sprint(variable.Name, " ", variable.Type, " ", variable.Value))
	}
	expect(t, strings.Join(listed, "; "), "copied []Row [{1}]; limit int 21; rows []Row [{1}]; when map[string][]*time.Time map[]")
	for name, refused := range map[string]any{"two words": 1, "nothing": nil, "foreign": scriptCell{}} {
		if in.Define(name, refused) == nil {
			t.Errorf("%s was defined", name)
		}
	}
}

func TestErrorsHoldTheCellsLines(t *testing.T) {
	in := interp.New(interp.Options{})
	value(t, in, "func each(f func(int) bool) {\n\tslices.IndexFunc([]int{0}, f)\n}")
	_, err := in.Run(t.Context(), interp.Cell{Name: "script", FirstLine: 10, Source: "each(func(n int) bool {\r\n\treturn 1/n > 0\r\n})"})
	failure, _ := errors.AsType[*interp.Error](err)
	expect(t, fmt.Sprintf("%+v", failure.Trace), "[{Cell:script Line:11 Column:0 Text:\treturn 1/n > 0 Function:func literal}"+
		" {Cell:cell Line:2 Column:0 Text:\tslices.IndexFunc([]int{0}, f) Function:each}"+
		" {Cell:script Line:10 Column:0 Text:each(func(n int) bool { Function:}]")

	_, err = in.Run(t.Context(), interp.Cell{Source: "func f() { first }\n_ = \"é\" + second"})
	failure, _ = errors.AsType[*interp.Error](err)
	expect(t, fmt.Sprint(failure, failure.More, failure.More[0].Trace[0].Column), "undefined: first [undefined: second] 12")
}

func TestCompiledCodeCallsCellsFunctions(t *testing.T) {
	in := interp.New(interp.Options{})
	result, err := in.Run(t.Context(), interp.Cell{Source: "step := 1\nfunc(n int) int { for n < 0 {}; return 10/n + step }"})
	if err != nil {
		t.Fatal(err)
	}
	f := result.Values[0].(func(int) int)
	value(t, in, "step := 2")
	expect(t, f(5), 4)
	expect(t, fmt.Sprint(in.Guard(t.Context(), func() { f(0) })), "runtime error: integer divide by zero")
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	expect(t, fmt.Sprint(in.Guard(ctx, func() { f(-1) })), "interrupted")
}

func TestCheckDescribesAnUnfinishedCell(t *testing.T) {
	in := interp.New(interp.Options{})
	value(t, in, "// Pet is an animal.\ntype Pet struct{ Name string }\npet := Pet{}")
	source := "func (p Pet) Bark() {}\nfor _, letter := range pet.Name {\n\tlater := strings.NewReader(\"\")."
	checked := in.Check(source)
	var receiver types.Type
	for node := range ast.Preorder(checked.Files[1]) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.X.End() == checked.Pos(len(source)-1) {
			receiver = checked.Info.TypeOf(selector.X)
		}
	}
	expect(t, fmt.Sprint(receiver), "*strings.Reader")

	docs := map[string]string{}
	for _, object := range checked.Visible(checked.Pos(strings.Index(source, "later"))) {
		docs[object.Name()] = "declared " + in.Doc(object)
	}
	for name, want := range map[string]string{"letter": "declared", "Pet": "is an animal", "strings": "Package strings", "len": "built-in", "Col": "declared Col"} {
		if !strings.Contains(docs[name], want) {
			t.Errorf("%s: got %q, want %q", name, docs[name], want)
		}
	}
	expect(t, docs["later"], "")
	expect(t, value(t, in, "reflect.TypeOf(pet).NumMethod()"), "0")
}

func TestTheAPIsGenericsTakeCellTypes(t *testing.T) {
	in := interp.New(interp.Options{})
	value(t, in, "spark := Builder().GetOrCreate()\ntype Number struct{ id int64 }\nnumbers := spark.Range(3).As[Number]()")
	expect(t, value(t, in, "numbers.Collect()"), "[{0} {1} {2}]")
	value(t, in, "func (n Number) String() string { return fmt.Sprint(\"#\", n.id) }")
	expect(t, value(t, in, "fmt.Sprintf(`%T %v`, numbers, numbers.Limit(2).Collect())"), "engine.Dataset[main.Number] [#0 #1]")
}

func TestAFailedJobPointsIntoItsClosure(t *testing.T) {
	source := "Builder().GetOrCreate().Range(1).Map(func(row Row) int64 {\n\treturn 1 / row.GetAs[int64](0)\n}).Collect()"
	_, err := interp.New(interp.Options{}).Run(t.Context(), interp.Cell{Source: source})
	failure, _ := errors.AsType[*interp.Error](err)
	expect(t, strings.Contains(failure.Message, "integer divide by zero"), true)
	expect(t, fmt.Sprint(len(failure.Trace), failure.Trace[0].Line, failure.Trace[len(failure.Trace)-1].Line), "2 2 3")
}

func heapBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestManyRedefinitionsStaySmall(t *testing.T) {
	in := interp.New(interp.Options{})
	value(t, in, "func local[T any]() any { type inner struct{}; return inner{} }\nfirst := local[int]()")
	before := heapBytes()
	for i := range 2000 {
		source := fmt.Sprintf("type T struct{ f%d int }\nfunc (T) String() string { return `%[1]d` }\nfunc (*T) Other() {}\nfmt.Sprint(T{})", i)
		expect(t, value(t, in, source), fmt.Sprint(i))
	}
	if grown := (heapBytes() - before) >> 20; grown > 150 {
		t.Errorf("the heap grew by %d MB", grown)
	}
	expect(t, value(t, in, "first == local[int]()"), "true") // Its body was unloaded in between.
}

func TestALargeLiteralIsBuiltDirectly(t *testing.T) {
	var source strings.Builder
	source.WriteString("func table(half float64) [][]any { return [][]any{\n")
	for i := range 20_000 {
		fmt.Fprintf(&source, "{\"name %d\", %[1]d, half + %[1]d, nil, new(true)},\n", i)
	}
	source.WriteString("}}\ntable(0.5)[19999][:4]")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	expect(t, value(t, interp.New(interp.Options{}), source.String()), "[name 19999 19999 19999.5 <nil>]")
	runtime.ReadMemStats(&after)
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 200 {
		t.Errorf("it allocated %d MB", allocated)
	}
}
