package engine

import (
	"fmt"
	"reflect"

	"gospark/engine/internal/rdd"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/sqlerr"
)

// BroadcastVar is a value that all tasks read, and none may change.
type BroadcastVar[T any] struct {
	value     T
	destroyed bool
}

// Broadcast copies a value, with all that it refers to, once for all tasks. Later changes to the original do not reach it.
func (sc *SparkContext) Broadcast[T any](value T) *BroadcastVar[T] {
	b := &BroadcastVar[T]{value: value}
	detach(&b.value)
	return b
}

func detach(pointer any) { reflect.ValueOf(pointer).Elem().Set(copyOf(pointer).Value(0)) }

// Value returns what was broadcast.
func (b *BroadcastVar[T]) Value() T {
	if b.destroyed {
		panic("a broadcast variable was used after it was destroyed")
	}
	return b.value
}

// Unpersist changes nothing, since the executors share the one copy.
func (b *BroadcastVar[T]) Unpersist(blocking ...bool) {}

// Destroy frees the value. The variable cannot be used again.
func (b *BroadcastVar[T]) Destroy(blocking ...bool) { *b = BroadcastVar[T]{destroyed: true} }

// accumulator has what all kinds have in common.
type accumulator struct{ core *rdd.Accumulator }

func (sc *SparkContext) newAccumulator(method string, name []string) accumulator {
	sc.local(method)
	return accumulator{&rdd.Accumulator{Name: optional(method, name, "")}}
}

func (a accumulator) checked() *rdd.Accumulator {
	if a.core == nil {
		panic(invalidArgument("The accumulator is its zero value. Get one from the SparkContext."))
	}
	return a.core
}

// Name is empty unless the accumulator was given one.
func (a accumulator) Name() string { return a.checked().Name }

// Count is the number of calls of Add that count.
func (a accumulator) Count() int64 { return a.checked().Total().Count }

// IsZero reports whether nothing has been added.
func (a accumulator) IsZero() bool { return a.Count() == 0 }

// Reset forgets all that was added.
func (a accumulator) Reset() { a.checked().Reset() }

func (a accumulator) describe(kind string, value any) string {
	if a.Name() == "" {
		return fmt.Sprintf("%s(value: %v)", kind, value)
	}
	return fmt.Sprintf("%s(name: %s, value: %v)", kind, a.Name(), value)
}

// LongAccumulator sums integers that funcs add. What an RDD's task added counts once it has succeeded.
// As in Spark, a partition that is computed again adds again.
type LongAccumulator struct{ accumulator }

// LongAccumulator returns one that starts at zero. A name may follow.
func (sc *SparkContext) LongAccumulator(name ...string) *LongAccumulator {
	return &LongAccumulator{sc.newAccumulator("LongAccumulator", name)}
}

// Add may be called from any func, in several tasks at once.
func (a *LongAccumulator) Add(n int64) { a.checked().Add(rdd.Tally{Count: 1, Long: n}) }

// Value is the sum so far.
func (a *LongAccumulator) Value() int64 { return a.checked().Total().Long }

// Sum is Value.
func (a *LongAccumulator) Sum() int64 { return a.Value() }

// Avg is Sum over Count.
func (a *LongAccumulator) Avg() float64 { return float64(a.Sum()) / float64(a.Count()) }

func (a *LongAccumulator) String() string { return a.describe("LongAccumulator", a.Value()) }

// DoubleAccumulator is LongAccumulator for floats. Its sum repeats from run to run.
type DoubleAccumulator struct{ accumulator }

// DoubleAccumulator returns one that starts at zero. A name may follow.
func (sc *SparkContext) DoubleAccumulator(name ...string) *DoubleAccumulator {
	return &DoubleAccumulator{sc.newAccumulator("DoubleAccumulator", name)}
}

// Add may be called from any func, in several tasks at once.
func (a *DoubleAccumulator) Add(x float64) { a.checked().Add(rdd.Tally{Count: 1, Double: x}) }

// Value is the sum so far.
func (a *DoubleAccumulator) Value() float64 { return a.checked().Total().Double }

// Sum is Value.
func (a *DoubleAccumulator) Sum() float64 { return a.Value() }

// Avg is Sum over Count.
func (a *DoubleAccumulator) Avg() float64 { return a.Sum() / float64(a.Count()) }

func (a *DoubleAccumulator) String() string { return a.describe("DoubleAccumulator", a.Value()) }

// addValue takes a pointer to a value of the accumulator's type.
func (a accumulator) addValue(pointer any) {
	value := reflect.ValueOf(pointer).Elem()
	a.checked().Add(rdd.Tally{Count: 1, Value: objects.TypeOf(value.Type()).One(value)})
}

func (a accumulator) valueInto(target any) {
	if total := a.checked().Total().Value; total.Len > 0 {
		reflect.ValueOf(target).Elem().Set(total.Value(0))
	}
}

// CollectionAccumulator is LongAccumulator that lists what is added, in the order of the partitions.
type CollectionAccumulator[T any] struct{ accumulator }

// CollectionAccumulator returns one that starts empty. A name may follow.
func (sc *SparkContext) CollectionAccumulator[T any](name ...string) *CollectionAccumulator[T] {
	return &CollectionAccumulator[T]{sc.newCollection(name)}
}

func (sc *SparkContext) newCollection(name []string) accumulator {
	a := sc.newAccumulator("CollectionAccumulator", name)
	a.core.Combine = reflect.AppendSlice
	return a
}

// Add may be called from any func, in several tasks at once.
func (a *CollectionAccumulator[T]) Add(value T) { a.addValue(&[]T{value}) }

// Value lists what has been added so far.
func (a *CollectionAccumulator[T]) Value() (values []T) {
	a.valueInto(&values)
	return values
}

func (a *CollectionAccumulator[T]) String() string {
	return a.describe("CollectionAccumulator", a.Value())
}

// Accumulator is LongAccumulator for any type.
type Accumulator[T any] struct{ accumulator }

// Accumulator returns one that starts at initial. Unless T is a number or a
// string, a func must follow that adds a value to a total, which it may change.
func (sc *SparkContext) Accumulator[T any](initial T, add ...func(total, more T) T) *Accumulator[T] {
	return &Accumulator[T]{sc.newCombining(&initial, add)}
}

func (sc *SparkContext) newCombining(initial, funcs any) accumulator {
	a, start := sc.newAccumulator("Accumulator", nil), copyOf(initial)
	a.core.Start, a.core.Combine = start, plus
	if add := optional("Accumulator", spread([]any{funcs}), nil); add != nil && !reflect.ValueOf(add).IsNil() {
		a.core.Combine = func(total, more reflect.Value) reflect.Value {
			return reflect.ValueOf(add).Call([]reflect.Value{total, more})[0]
		}
	} else if !plus(reflect.New(start.Type.Go).Elem(), start.Value(0)).IsValid() {
		panic(sqlerr.New("INVALID_PARAMETER_VALUE", "An Accumulator of %s needs a func that adds two of them.", typeName(start.Type.Go)))
	}
	a.core.Reset()
	return a
}

// plus gives the zero Value for a type without the operator.
func plus(total, more reflect.Value) reflect.Value {
	switch {
	case total.CanInt():
		total.SetInt(total.Int() + more.Int())
	case total.CanUint():
		total.SetUint(total.Uint() + more.Uint())
	case total.CanFloat():
		total.SetFloat(total.Float() + more.Float())
	case total.Kind() == reflect.String:
		total.SetString(total.String() + more.String())
	default:
		return reflect.Value{}
	}
	return total
}

// Add may be called from any func, in several tasks at once.
func (a *Accumulator[T]) Add(value T) { a.addValue(&value) }

// Value returns a copy of the total so far.
func (a *Accumulator[T]) Value() (total T) {
	a.valueInto(&total)
	return total
}

func (a *Accumulator[T]) String() string { return a.describe("Accumulator", a.Value()) }
