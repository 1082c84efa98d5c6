package abi

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
	"unsafe"
)

type (
	namedArray     [2]string
	namedChan      chan<- int
	namedFunc      func(int, ...string) error
	namedInterface interface{ Len() int }
	namedMap       map[string]float64
	namedPointer   *int
	namedSlice     []int
	namedStruct    struct{ A, B int }
)

func TestEveryKindKeepsItsStructureWhenDeclared(t *testing.T) {
	for _, compiled := range []reflect.Type{
		reflect.TypeFor[time.Duration](), reflect.TypeFor[namedArray](), reflect.TypeFor[namedChan](),
		reflect.TypeFor[namedFunc](), reflect.TypeFor[namedMap](), reflect.TypeFor[namedPointer](),
		reflect.TypeFor[namedSlice](), reflect.TypeFor[namedStruct](), reflect.TypeFor[namedInterface](),
	} {
		if got := decodeName(resolveName(Descriptor(compiled), uncommonOf(compiled).packagePath)); got != compiled.PkgPath() {
			t.Errorf("%v: the uncommon part names package %q", compiled, got)
		}
		if found := Compiled(compiled.String()); len(found) != 1 || found[0] != compiled {
			t.Errorf("%v: found %v in the binary", compiled, found)
		}
		if kind := compiled.Kind(); kind == reflect.Interface || kind == reflect.Struct {
			continue // These hold names, which are completed separately.
		}
		declared := Declare(Declaration{Spelling: "p.T", PackagePath: "a/p", Layout: compiled})
		runtime.GC()
		if declared.Name() != "T" || declared.PkgPath() != "a/p" || !declared.ConvertibleTo(compiled) {
			t.Errorf("%v: declared as %v in %q", compiled, declared, declared.PkgPath())
		}
	}
}

func TestCompiledCodeCallsDeclaredMethods(t *testing.T) {
	layout := reflect.TypeFor[struct{ F0, F1 int }]()
	declared := Declare(Declaration{Spelling: "p.T", PackagePath: "p", Layout: layout, ValueMethods: 1})
	SetFields(declared, "p", []Field{{Name: "x", Type: layout.Field(0).Type}, {Name: "Y", Tag: `k:"v"`, Type: layout.Field(1).Type}})
	suffix := strings.Repeat("!", 2)
	code, err := NewStub(Words(func(pair *[2]int) string { return fmt.Sprint(pair[1], suffix) }).Data)
	if err != nil {
		t.Fatal(err)
	}
	value := Cast(reflect.ValueOf(struct{ F0, F1 int }{1, 2}), declared).Interface()
	if got := fmt.Sprintf("%#v %s", value, declared.Field(1).Tag.Get("k")); got != "p.T{x:1, Y:2} v" {
		t.Errorf("got %s", got)
	}
	SetMethods(declared, []Method{{Name: "String", Type: reflect.TypeFor[func() string](), Code: code, BoxedCode: code}})
	table := MethodTable(reflect.TypeFor[fmt.Stringer](), Descriptor(declared))
	method := TableFunc(table, 0)
	direct := (*(*func(unsafe.Pointer) string)(unsafe.Pointer(&method)))(Words(value).Data)
	if got := fmt.Sprint(value); got != "2!!" || direct != got || DynamicType(table) != Descriptor(declared) {
		t.Errorf("got %q through fmt and %q through the table", got, direct)
	}
}

func TestTheLastStubWorksAndTheNextIsRefused(t *testing.T) {
	defer stubsTaken.Store(stubsTaken.Swap(stubCount - 1))
	factor := float64(len(t.Name()))
	code, err := NewStub(Words(func(n int, x float64) float64 { return float64(n) + x*factor }).Data)
	if err != nil {
		t.Fatal(err)
	}
	value := FuncValue(code)
	if got := (*(*func(int, float64) float64)(unsafe.Pointer(&value)))(1, 2); got != 1+2*factor {
		t.Errorf("got %v", got)
	}
	if _, err := NewStub(value); err == nil {
		t.Error("a stub past the last was handed out")
	}
}

type counter struct{ calls int }

func (c *counter) call([]reflect.Value) []reflect.Value { c.calls++; return nil }

func TestAMadeFuncLeadsBackToItsReceiver(t *testing.T) {
	c := new(counter)
	made := Box(reflect.MakeFunc(reflect.TypeFor[func()](), c.call))
	Implementation(made)(nil)
	if got := BoundReceiver[counter](Implementation(made), new(counter).call); got != c || c.calls != 1 {
		t.Errorf("got %p after %d calls, want %p", got, c.calls, c)
	}
	if Implementation(Words(strings.ToUpper).Data) != nil {
		t.Error("a compiled function was taken for a made one")
	}
}

func TestGoroutinesHaveTheirOwnIdentities(t *testing.T) {
	other := make(chan uintptr)
	go func() { other <- Goroutine() }()
	if before := Goroutine(); before == <-other || before != Goroutine() {
		t.Error("identities are shared or unstable")
	}
}
