package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing/iotest"
)

type Base struct{ ID int }

func (b Base) Describe(prefix string, more ...float32) string { return fmt.Sprint(prefix, b.ID, more) }
func (b *Base) Bump()                                         { b.ID++ }
func (b Base) hidden()                                        {}

type Derived struct {
	*Base `role:"parent"`
	sync.Mutex
	label string
}

type handle struct{ target *int }

func (h handle) String() string { return fmt.Sprint("handle ", *h.target) }

type wide struct {
	a, b, c, d, e, f, g, h, i, j int
	k                            float64
}

func (w wide) Swapped(other wide, scale float32) (wide, wide, float32) { return other, w, scale * 2 }

type countdown int

func (c *countdown) Read(buffer []byte) (int, error) {
	if *c == 0 {
		return 0, io.EOF
	}
	*c--
	buffer[0] = "\nab"[*c%3]
	return 1, nil
}

type upper struct{ io.Writer }

func (u upper) Write(data []byte) (int, error) {
	return io.WriteString(u.Writer, strings.ToUpper(string(data)))
}

type secret string

func (secret) LogValue() slog.Value { return slog.StringValue("hidden") }

type contextKey struct{}

func main() {
	derived := &Derived{Base: &Base{1}}
	for _, t := range []reflect.Type{reflect.TypeOf(derived), reflect.TypeOf(derived).Elem(), reflect.TypeFor[Base]()} {
		fmt.Printf("%v %q %q:", t, t.Name(), t.PkgPath())
		for method := range t.Methods() {
			fmt.Print(" ", method.Name)
		}
		fmt.Println()
	}
	for field := range reflect.TypeFor[Derived]().Fields() {
		fmt.Println(field.Name, field.Anonymous, field.PkgPath, field.Tag, field.Offset, field.Type)
	}
	reflect.ValueOf(derived).MethodByName("Bump").Call(nil)
	describe, _ := reflect.TypeFor[Base]().MethodByName("Describe")
	fmt.Println(describe.Type, describe.Func.Call([]reflect.Value{reflect.ValueOf(*derived.Base), reflect.ValueOf("#"), reflect.ValueOf(float32(0.1))})[0])
	fmt.Println(reflect.ValueOf(wide{j: 1}).Method(0).Interface().(func(wide, float32) (wide, wide, float32))(wide{k: 2}, 3))
	fmt.Println(handle{new(5)}, &handle{new(6)}, reflect.ValueOf(derived).Elem().Field(2).CanSet())

	made := reflect.MakeFunc(reflect.TypeFor[func(Base) *Base](), func(arguments []reflect.Value) []reflect.Value {
		copied := reflect.New(arguments[0].Type())
		copied.Elem().Set(arguments[0])
		return []reflect.Value{copied}
	})
	fmt.Println(made.Interface().(func(Base) *Base)(Base{8}), reflect.MakeSlice(reflect.SliceOf(reflect.TypeFor[Base]()), 1, 1).Interface().([]Base))
	fmt.Println(reflect.TypeFor[*Derived]().Implements(reflect.TypeFor[sync.Locker]()), reflect.TypeFor[struct{}]() == reflect.TypeOf(context.Background().Done()).Elem())

	for scanner := bufio.NewScanner(iotest.HalfReader(new(countdown(6)))); scanner.Scan(); {
		fmt.Fprintln(upper{os.Stdout}, scanner.Text())
	}
	withoutTime := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attribute slog.Attr) slog.Attr {
		if attribute.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return attribute
	}}
	ctx := context.WithValue(context.Background(), contextKey{}, secret("s"))
	slog.New(slog.NewTextHandler(os.Stdout, withoutTime)).Info("login", "password", ctx.Value(contextKey{}), "base", Base{2})
}
