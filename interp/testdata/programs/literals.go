// Large literals whose elements need computing.
package main

import (
	"cmp"
	"fmt"
	"runtime"
	"time"
)

type row struct {
	id   int
	name string
	v    any
}

var calls int

func next() int { calls++; return calls }

func line() int { _, _, n, _ := runtime.Caller(1); return n }

func table(x int, names []string) *[]row {
	bump := func(n int) int { x += n; return x }
	day, queue := time.Unix(0, 0).UTC(), make(chan int, 2)
	queue <- 7
	queue <- 8
	return &([]row{
		{len(names) + 0, names[0], day.AddDate(0, 0, 0)},
		{len(names) - 1, names[0][1:], []byte("b1")},
		{len(names) * 2, names[0][:1], len(names) > 2},
		{bump(3), names[1] + "3", float32(len(names)) / 4},
		{next(), fmt.Sprint(names, 4, 1.5), len([]int{4: 1}[1:])},
		{line(), names[1], map[string]any{names[0]: names}},
		{cap(names) << (6 % 5), names[0][1:], error(nil)},
		{len(names) + 7, names[0][:1], int8(len(names)) + 7},
		{len(names) - 8, names[1] + "8", new(row{id: bump(1)}).id},
		{len(names) * 9, fmt.Sprint(names, 9, 1.5), day.AddDate(0, 0, 9)},
		{bump(10), names[0], []byte("b10")},
		{next(), names[0][1:], len(names) > 3},
		{line(), names[0][:1], float32(len(names)) / 13},
		{cap(names) << (13 % 5), names[1] + "13", len([]int{13: 1}[1:])},
		{len(names) + 14, fmt.Sprint(names, 14, 1.5), map[string]any{names[0]: names}},
		{len(names) - 15, names[1], error(nil)},
		{len(names) * 16, names[0][1:], int8(len(names)) + 16},
		{bump(17), names[0][:1], new(row{id: bump(1)}).id},
		{next(), names[1] + "18", day.AddDate(0, 0, 18)},
		{line(), fmt.Sprint(names, 19, 1.5), []byte("b19")},
		{cap(names) << (20 % 5), names[0], len(names) > 0},
		{len(names) + 21, names[0][1:], float32(len(names)) / 22},
		{len(names) - 22, names[0][:1], len([]int{22: 1}[1:])},
		{len(names) * 23, names[1] + "23", map[string]any{names[0]: names}},
		{bump(24), fmt.Sprint(names, 24, 1.5), error(nil)},
		{next(), names[1], int8(len(names)) + 25},
		{line(), names[0][1:], new(row{id: bump(1)}).id},
		{cap(names) << (27 % 5), names[0][:1], day.AddDate(0, 0, 27)},
		{len(names) + 28, names[1] + "28", []byte("b28")},
		{len(names) - 29, fmt.Sprint(names, 29, 1.5), len(names) > 1},
		{len(names) * 30, names[0], float32(len(names)) / 31},
		{bump(31), names[0][1:], len([]int{31: 1}[1:])},
		{next(), names[0][:1], map[string]any{names[0]: names}},
		{line(), names[1] + "33", error(nil)},
		{cap(names) << (34 % 5), fmt.Sprint(names, 34, 1.5), int8(len(names)) + 34},
		{len(names) + 35, names[1], new(row{id: bump(1)}).id},
		{0, "func", func() int { x++; return x }()},
		{0, "func", func() int { x--; return x }()},
		{<-queue, "first", line() + bump(0)*0},
		{<-queue, "second", line() + bump(0)*0},
	})
}

func main() {
	for _, r := range *table(3, []string{"ab", "cd"}) {
		fmt.Printf("%d %s %T %[3]v\n", r.id, r.name, r.v)
	}
	fmt.Println(1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40, 1, "a", nil, 2.5, 'c', calls > 1, 1<<40)
	fmt.Println(append([]float32{1}, 0.1, 1.1, 2.1, 3.1, 4.1, 5.1, 6.1, 7.1, 8.1, 9.1, 10.1, 11.1, 12.1, 13.1, 14.1, 15.1, 16.1, 17.1, 18.1, 19.1, 20.1, 21.1, 22.1, 23.1, 24.1, 25.1, 26.1, 27.1, 28.1, 29.1, 30.1, 31.1, 32.1, 33.1, 34.1, 35.1, 36.1, 37.1, 38.1, 39.1, 40.1, 41.1, 42.1, 43.1, 44.1, 45.1, 46.1, 47.1, 48.1, 49.1, 50.1, 51.1, 52.1, 53.1, 54.1, 55.1, 56.1, 57.1, 58.1, 59.1, 60.1, 61.1, 62.1, 63.1, 64.1, 65.1, 66.1, 67.1, 68.1, 69.1, 70.1, 71.1, 72.1, 73.1, 74.1, 75.1, 76.1, 77.1, 78.1, 79.1, 80.1, 81.1, 82.1, 83.1, 84.1, 85.1, 86.1, 87.1, 88.1, 89.1))
	fmt.Println(cmp.Or(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, calls), max(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, calls))
	defer func() { fmt.Println(recover()) }()
	table(1, []string{"ab"})
}
