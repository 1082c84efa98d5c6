// A nil interface's method values, and a main that leaves its goroutines to finish.
package main

import (
	"fmt"
	"runtime"
	"time"
)

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func method[T error](value T) func() string { return value.Error }

func main() {
	var err error
	try(func() { _ = err.Error })
	try(func() { _ = struct{ error }{}.Error })
	try(func() { method(err) })
	try(func() { _ = err.(error); _ = err.Error })
	defer fmt.Println("deferred")
	go func() {
		time.Sleep(50 * time.Millisecond)
		fmt.Println("after main")
	}()
	runtime.Goexit()
}
