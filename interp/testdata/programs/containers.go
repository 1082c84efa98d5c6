package main

import (
	"cmp"
	"container/heap"
	"container/list"
	"database/sql"
	"fmt"
	"hash/maphash"
	"image"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unique"
)

type Job struct {
	name     string
	priority int
}

type Queue []*Job

func (q Queue) Len() int           { return len(q) }
func (q Queue) Less(i, j int) bool { return q[i].priority > q[j].priority }
func (q Queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *Queue) Push(job any)      { *q = append(*q, job.(*Job)) }
func (q *Queue) Pop() (last any) {
	last, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	return last
}

type Key struct {
	small int8
	_     int8
	text  string
	real  float64
	boxed any
	point image.Point
}

type Tree[T any] struct {
	value    T
	children []Tree[T]
}

func (t Tree[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		if !yield(0, t.value) {
			return
		}
		for _, child := range t.children {
			for depth, value := range child.All() {
				if !yield(depth+1, value) {
					return
				}
			}
		}
	}
}

func queues() {
	queue := &Queue{{"wash", 1}, {"cook", 5}, {"rest", 3}}
	heap.Init(queue)
	heap.Push(queue, &Job{"fire", 9})
	fmt.Println(heap.Pop(queue), heap.Pop(queue))
	sort.Stable(sort.Reverse(queue))
	fmt.Println((*queue)[0], slices.MaxFunc(*queue, func(a, b *Job) int { return cmp.Compare(a.name, b.name) }))
	chain := list.New()
	chain.PushFront(Job{"only", 0})
	fmt.Println(chain.Back().Value.(Job).name)

	random := rand.New(rand.NewPCG(1, 2))
	jobs := make([]Job, 40)
	for i := range jobs {
		jobs[i] = Job{fmt.Sprint(i), random.N(4)}
	}
	slices.SortFunc(jobs, func(a, b Job) int { return a.priority - b.priority })
	slices.SortStableFunc(jobs[5:20], func(a, b Job) int { return cmp.Compare(len(a.name), len(b.name)) })
	fmt.Println(cmp.Compare(math.NaN(), -1), cmp.Compare(uint8(2), 1), cmp.Compare("a", "b"))
	reals := []float64{2, math.NaN(), -1}
	slices.Sort(reals)
	fmt.Println(jobs, reals, slices.Sorted(slices.Values([]uint8{3, 1})), slices.Collect(slices.Chunk([]int{1, 2, 3}, 2)))
}

func keys() {
	table := map[Key]int{}
	for i := range 50 {
		table[Key{int8(i % 5), 1, "k", 0, i % 10, image.Pt(i%10, 0)}]++
	}
	viaReflect := reflect.ValueOf(table).MapIndex(reflect.ValueOf(Key{small: 2, text: "k", real: math.Copysign(0, -1), boxed: 7, point: image.Pt(7, 0)}))
	clone := maps.Clone(table)
	maps.DeleteFunc(clone, func(key Key, _ int) bool { return key.small > 0 })
	fmt.Println(len(table), viaReflect, clone, reflect.DeepEqual(table, maps.Collect(maps.All(table))))

	var shared sync.Map
	shared.Store(Job{"a", 1}, true)
	fmt.Println(shared.Load(Job{"a", 1}))
	seed := maphash.MakeSeed()
	fmt.Println(unique.Make(Job{"u", 1}) == unique.Make(Job{"u", 1}), unique.Make("v").Value(), maphash.Comparable(seed, Job{}) == maphash.Comparable(seed, Job{}))
}

func generics() {
	tree := Tree[string]{"root", []Tree[string]{{"a", []Tree[string]{{value: "b"}}}, {value: "c"}}}
	next, stop := iter.Pull2(tree.All())
	fmt.Println(next())
	fmt.Println(next())
	stop()
	fmt.Println(next())
	for depth, value := range tree.All() {
		defer fmt.Println(depth, value)
		if depth == 2 {
			break
		}
	}
	var latest atomic.Pointer[Job]
	latest.CompareAndSwap(nil, &Job{"swapped", 2})
	once := sync.OnceValues(func() (Job, error) { fmt.Println("once"); return *latest.Load(), nil })
	once()
	fmt.Println(once())
	var nullable sql.Null[int16]
	fmt.Println(nullable.Scan("12"), nullable)
	fmt.Println(nullable.Value())
	fmt.Println(reflect.TypeAssert[fmt.Stringer](reflect.ValueOf(image.Pt(1, 2))))
	fmt.Println(reflect.TypeFor[iter.Seq[Job]](), cmp.Or("", "second"))
}

func main() {
	queues()
	keys()
	generics()
}
