package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

var (
	total  = first + second
	first  = trace("first", second)
	second = trace("second", 0)
	_      = trace("blank", 0)
	count  = flag.Int("count", 1, "")
)

func trace(name string, after int) int {
	_, file, line, ok := runtime.Caller(1)
	fmt.Println(name, filepath.Base(file), line, ok)
	return after + 1
}

func init() { fmt.Println("init", total) }
func init() { fmt.Println("init again") }

func main() {
	defer fmt.Println("not printed")
	flag.Parse()
	fmt.Println(*count, flag.Args())
	os.Exit(*count)
}
