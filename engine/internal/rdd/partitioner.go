package rdd

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
)

// Partitioner says in which partition each key is.
type Partitioner interface {
	// NumPartitions is how many there are.
	NumPartitions() int
	// GetPartition gives a key's partition, counted from 0.
	GetPartition(key any) int
}

// HashPartitioner places keys among that many partitions by their hash, which for numbers and strings is the JVM's.
type HashPartitioner int

// NumPartitions is the number that the partitioner was made of.
func (h HashPartitioner) NumPartitions() int { return int(h) }

// GetPartition gives a key's partition.
func (h HashPartitioner) GetPartition(key any) int { return partitionOf(h, key) }

func (h HashPartitioner) String() string { return fmt.Sprintf("HashPartitioner(%d)", int(h)) }

func (h HashPartitioner) place(keys objects.Slice, s *column.Scratch) []int32 {
	codes, count := keys.HashCodes(s), int32(max(h, 1))
	for i, code := range codes {
		remainder := code % count
		codes[i] = remainder + count&(remainder>>31)
	}
	return codes
}

// placer is a Partitioner of ours, which places many keys at once.
type placer interface {
	place(keys objects.Slice, s *column.Scratch) []int32
}

func partitionOf(p placer, key any) int {
	if key == nil {
		return 0
	}
	return int(p.place(objects.TypeOf(reflect.TypeOf(key)).One(reflect.ValueOf(key)), new(column.Scratch))[0])
}

// RangePartitioner places keys in their order, between bounds that were sampled from an RDD.
type RangePartitioner struct {
	// bounds has the greatest key of each partition but the last.
	bounds     []string
	descending bool
	keyType    reflect.Type
}

// NumPartitions may be fewer than were asked for, if the RDD had few distinct keys.
func (p *RangePartitioner) NumPartitions() int { return len(p.bounds) + 1 }

// GetPartition gives a key's partition. An untyped constant serves for a key of any numeric type.
func (p *RangePartitioner) GetPartition(key any) int {
	if given := reflect.ValueOf(key); given.IsValid() && p.keyType != nil && given.CanConvert(p.keyType) {
		return int(p.place(objects.TypeOf(p.keyType).One(given.Convert(p.keyType)), new(column.Scratch))[0])
	}
	return partitionOf(p, key)
}

func (p *RangePartitioner) String() string {
	return fmt.Sprintf("RangePartitioner(%d)", p.NumPartitions())
}

func (p *RangePartitioner) place(keys objects.Slice, s *column.Scratch) []int32 {
	places := column.Alloc[int32](s, keys.Len)
	for i, key := range keys.KeyBytes(s) {
		at, _ := slices.BinarySearch(p.bounds, key)
		if p.descending {
			at = len(p.bounds) - at
		}
		places[i] = int32(at)
	}
	return places
}

// sampledKeys is how many keys are sampled for each range.
const sampledKeys = 100

// RangePartitioner runs a job that samples n's keys.
func (d *Driver) RangePartitioner(call Call, n *RDD, partitions int, descending bool) (*RangePartitioner, error) {
	p := &RangePartitioner{descending: descending, keyType: n.keyType().Go}
	count, err := n.NumPartitions(d)
	if partitions == 1 || err != nil {
		return p, err
	}
	samples, err := perPartition(d, call, n, func(t *task, rows source) (*keySample, error) {
		sample := &keySample{most: max(sampledKeys, 3*sampledKeys*partitions/count)}
		return sample, rows(func(b *batch) error {
			keys, _ := b.split(t)
			sample.add(keys.objects(t))
			return nil
		})
	})
	if err == nil {
		p.bounds = boundsOf(samples, partitions)
	}
	return p, err
}

// keySample keeps one key in 2^halvings, picked by its position alone.
type keySample struct {
	most, halvings int
	seen           uint64
	keys           []sampledKey
}

type sampledKey struct {
	key string
	// draw decides how many halvings the key survives.
	draw   uint64
	weight float64
}

func (k *keySample) add(keys objects.Slice) {
	var s column.Scratch
	for row := range keys.Len {
		k.seen++
		if draw := objects.Mix(k.seen); draw&(1<<k.halvings-1) == 0 {
			s.Reset()
			k.keys = append(k.keys, sampledKey{key: strings.Clone(keys.Cut(row, row+1).KeyBytes(&s)[0]), draw: draw})
		}
		if len(k.keys) > 2*k.most {
			k.halvings++
			k.keys = slices.DeleteFunc(k.keys, func(key sampledKey) bool { return key.draw&(1<<k.halvings-1) != 0 })
		}
	}
}

func boundsOf(samples []*keySample, partitions int) (bounds []string) {
	var all []sampledKey
	var total, before float64
	for _, sample := range samples {
		total += float64(sample.seen)
		for _, key := range sample.keys {
			all = append(all, sampledKey{key: key.key, weight: float64(sample.seen) / float64(len(sample.keys))})
		}
	}
	slices.SortStableFunc(all, func(a, b sampledKey) int { return cmp.Compare(a.key, b.key) })
	for _, key := range all {
		before += key.weight
		if count := len(bounds); count < partitions-1 && before >= total*float64(count+1)/float64(partitions) && (count == 0 || key.key > bounds[count-1]) {
			bounds = append(bounds, key.key)
		}
	}
	return bounds
}

// FuncPartitioner adapts a user's partitioner whose GetPartition takes a typed key, or a bare func.
type FuncPartitioner struct {
	Count int
	// Func takes a key and gives an int.
	Func reflect.Value
	// Owner has the func as a method. Without one, the func's results are taken modulo Count.
	Owner any
}

// NumPartitions implements Partitioner.
func (p *FuncPartitioner) NumPartitions() int { return p.Count }

// GetPartition implements Partitioner.
func (p *FuncPartitioner) GetPartition(key any) int {
	given := reflect.ValueOf(key)
	if !given.IsValid() || !given.CanConvert(p.Func.Type().In(0)) {
		panic(invalid("The partitioner takes keys of the type %s, not %T.", p.Func.Type().In(0), key))
	}
	return p.wrap(int(p.Func.Call([]reflect.Value{given.Convert(p.Func.Type().In(0))})[0].Int()))
}

func (p *FuncPartitioner) wrap(result int) int {
	if p.Owner != nil {
		return result
	}
	return (result%p.Count + p.Count) % p.Count
}

func (p *FuncPartitioner) String() string {
	if p.Owner != nil {
		return fmt.Sprint(p.Owner)
	}
	return fmt.Sprintf("Partitioner(%d)", p.Count)
}

// samePartitioner is false for nil. A user's partitioners are the same if their Equals says so or, without one, if their values are equal.
func samePartitioner(a, b Partitioner) bool {
	if a == nil || b == nil {
		return false
	}
	first, second := identityOf(a), identityOf(b)
	if equals := reflect.ValueOf(first).MethodByName("Equals"); equals.IsValid() {
		if t := equals.Type(); t.NumIn() == 1 && t.NumOut() == 1 && t.Out(0).Kind() == reflect.Bool {
			return reflect.TypeOf(second).AssignableTo(t.In(0)) && equals.Call([]reflect.Value{reflect.ValueOf(second)})[0].Bool()
		}
	}
	return reflect.DeepEqual(first, second) || sameBox(first, second)
}

// sameBox recognises one value that DeepEqual finds unequal to itself, because it holds a func.
func sameBox(a, b any) bool {
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&a)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&b))
}

func identityOf(p Partitioner) any {
	adapted, ok := p.(*FuncPartitioner)
	switch {
	case !ok:
		return p
	case adapted.Owner != nil:
		return adapted.Owner
	}
	return struct {
		count int
		code  reflect.Value
	}{adapted.Count, adapted.Func}
}

// partitionFunc gives nil for a partitioner of ours.
func partitionFunc(p Partitioner) *Func {
	switch p := p.(type) {
	case nil, placer:
		return nil
	case *FuncPartitioner:
		return &Func{"getPartition", host.Native{Func: p.Func.Interface()}}
	}
	return &Func{"getPartition", host.Native{Func: p.GetPartition}}
}

// place gives the partitions of keys. f is what partitionFunc gave.
func place(ctx context.Context, p Partitioner, count int, f *bound, keys objects.Slice, s *column.Scratch) ([]int32, error) {
	if f == nil {
		return p.(placer).place(keys, s), nil
	}
	arguments := keys.Clone()
	if parameter := objects.TypeOf(f.signature.In(0)); parameter != keys.Type {
		boxed := parameter.Make(keys.Len)
		for row := range keys.Len {
			boxed.Value(row).Set(arguments.Value(row))
		}
		arguments = boxed
	}
	results, err := f.call(ctx, keys.Len, arguments)
	if err != nil {
		return nil, err
	}
	places := column.Alloc[int32](s, keys.Len)
	for row, result := range objects.As[int](results[0]) {
		if adapted, ok := p.(*FuncPartitioner); ok {
			result = adapted.wrap(result)
		}
		if result < 0 || result >= count {
			return nil, invalid("The partitioner gave %d for the key %v, but has the partitions 0 to %d.", result, keys.Value(row), count-1)
		}
		places[row] = int32(result)
	}
	return places, nil
}

// DefaultPartitioner is that of one of rdds, unless it has far fewer partitions than another.
// Otherwise it hashes into parallelism partitions or, if that is zero, as many as the largest has.
func (d *Driver) DefaultPartitioner(parallelism int, rdds ...*RDD) (Partitioner, error) {
	for _, n := range rdds {
		if _, err := n.NumPartitions(d); err != nil {
			return nil, err
		}
	}
	most := largest(rdds).count()
	wanted := cmp.Or(parallelism, most, 1)
	if partitioned := slices.DeleteFunc(slices.Clone(rdds), func(n *RDD) bool { return n.Partitioner == nil }); len(partitioned) > 0 {
		if best := largest(partitioned); best.count()*10 > most || best.count() >= wanted {
			return best.Partitioner, nil
		}
	}
	return HashPartitioner(wanted), nil
}
