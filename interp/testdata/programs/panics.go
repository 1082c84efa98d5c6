package main

import (
	"fmt"
	"runtime"
	"sync"
)

type Point struct{ x, y int }

func (p Point) Sum() int { return p.x + p.y }
func (p Point) Rescue()  { fmt.Println("rescued", recover()) }

func try(f func()) {
	defer func() {
		value := recover()
		_, isRuntime := value.(runtime.Error)
		fmt.Println(isRuntime, value)
	}()
	f()
}

func named() (text string, count int) {
	defer func() { count++ }()
	defer func() { text += fmt.Sprint(recover()) }()
	defer func() { panic("second") }()
	text = "after "
	panic("first")
}

func unnamed() int {
	defer func() { recover() }()
	defer func() { panic("late") }()
	return 5
}

func main() {
	three, minus := 3, -1
	values, array, text := make([]int, 1, 2), [2]int{}, "ab"
	var nowhere *Point
	var boxed any
	summers := append([]interface{ Sum() int }{nowhere}, Point{})
	closed := make(chan int)
	close(closed)
	for _, mistake := range []func(){
		func() { values[minus] = 1 },
		func() { _ = array[uint8(three)] },
		func() { _ = text[three] },
		func() { _ = values[:three] },
		func() { _ = array[:three] },
		func() { _ = values[minus:] },
		func() { _ = values[0:1:three] },
		func() { _ = array[0:1:three] },
		func() { _ = values[0:three:2] },
		func() { _ = values[three:1:2] },
		func() { _ = [2]int(values) },
		func() { _ = make([]int, minus) },
		func() { _ = make([]int, three, 1+minus) },
		func() { _ = make(chan int, minus) },
		func() { _ = make([]int, three, 2) },
		func() { _ = values[:uint64(minus)] },
		func() { _ = append(make([]struct{}, 1<<63-1), struct{}{}) },
		func() { _ = 1 << minus },
		func() { fmt.Println(&*nowhere) },
		func() {
			var absent *[2]int
			for i := range *absent {
				fmt.Println(i)
			}
		},
		func() { defer func() { defer recover() }(); panic("by a deferred recover") },
		func() { _ = &nowhere.y },
		func() { _ = nowhere.Sum },
		func() { summers[0].Sum() },
		func() { _ = boxed.(int) },
		func() { _ = boxed.(error) },
		func() { _ = any(text).(*Point) },
		func() { _ = any(values) == any(values) },
		func() { _ = struct{ any }{values} == struct{ any }{values} },
		func() { delete(map[any]int{1: 1}, func() {}) },
		func() { closed <- 1 },
		func() { close(closed) },
		func() { defer Point{}.Rescue(); panic("by a method") },
		func() { defer interface{ Rescue() }(&Point{}).Rescue(); panic("through a wrapper") },
		func() { rescue := Point{}.Rescue; defer rescue(); panic("by a method value") },
		func() { defer func() { Point{}.Rescue() }(); panic("too deep") },
		func() { defer recover(); panic("not by recover alone") },
		func() { var f func(); defer f(); fmt.Println("a nil func panics when it runs") },
		func() { sync.OnceFunc(func() { panic(Point{1, 2}) })() },
	} {
		try(mistake)
	}
	fmt.Println(named())
	fmt.Println(unnamed())

	done := make(chan any)
	go func() {
		defer func() { done <- recover() }()
		runtime.Goexit()
	}()
	fmt.Println(<-done)

	go func() { panic("a goroutine ends the program") }()
	select {}
}
