// This program has only what the native tier takes.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
)

type Key struct {
	name  string
	small int8
	ratio float64
}

type Tree struct {
	Label    string
	Children []Tree
}

func (t Tree) size() int {
	total := 1
	for _, child := range t.Children {
		total += child.size()
	}
	return total
}

type shape interface{ area() float64 }
type square float64
type disc struct{ radius *float64 }

func (s square) area() float64 { return float64(s * s) }
func (d disc) area() float64   { return math.Floor(math.Pi * *d.radius * *d.radius) }

type Missing struct{ Name string }

func (m *Missing) Error() string { return "no " + m.Name }

var steps = map[string]func(int) int{"double": func(n int) int { return 2 * n }, "next": successor}

func successor(n int) int { return n + 1 }

func divide(a, b int) (quotient int, err error) {
	defer func() {
		if value := recover(); value != nil {
			quotient, err = -1, fmt.Errorf("recovered: %w", value.(error))
		}
	}()
	defer func() { quotient *= 10 }()
	return a / b, nil
}

func keyed() {
	counts, odd := map[Key]int{}, map[any]bool{}
	for i := range 3000 {
		counts[Key{fmt.Sprint("k", i%700), int8(i % 7), 0.5}]++
		odd[i%5], odd[Key{small: int8(i % 2)}] = true, true
	}
	for key := range counts {
		if key.small == 3 {
			delete(counts, key)
		}
	}
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b Key) int { return cmp.Compare(a.name, b.name) })
	fmt.Println(len(counts), len(odd), keys[:2], counts[keys[5]], maps.Clone(counts)[keys[6]], odd[Key{small: 1}], odd[Key{small: 2}])
}

func main() {
	keyed()
	tree := Tree{"a", []Tree{{"b", nil}, {"c", []Tree{{"d", nil}}}}}
	tree.Children = append(tree.Children, tree.Children[1], Tree{})
	fmt.Printf("%d %+v %T\n", tree.size(), tree.Children[1:3], &tree)
	for _, s := range []shape{square(3), disc{new(2.0)}, new(square(4))} {
		_, isSquare := s.(square)
		fmt.Println(s.area(), isSquare, s == square(3))
	}
	err := fmt.Errorf("reading: %w", &Missing{"file"})
	missing, ok := errors.AsType[*Missing](err)
	fmt.Println(err, missing.Name, ok, err == io.EOF, errors.Is(err, missing))
	fmt.Println(divide(7, 2))
	fmt.Println(divide(7, 0))
	fmt.Println(steps["double"](steps["next"](20)))
	var mutex sync.Mutex
	var text strings.Builder
	for offset, r := range "aé\xff世" {
		func() {
			mutex.Lock()
			defer mutex.Unlock()
			fmt.Fprintf(&text, "%d:%q ", offset, r)
		}()
	}
	words := strings.FieldsFunc(text.String(), func(r rune) bool { return r == ' ' })
	sort.Slice(words, func(i, j int) bool { return words[i] > words[j] })
	fmt.Println(words, min(2.5, math.NaN()), [2]string(words))
}
