package lift

import (
	"go/types"
	"reflect"
	"slices"
	"unsafe"

	"gospark/plans/expr"
)

// variable is one that the func declares.
type variable struct{ t types.Type }

// memory holds the variables. Each block has a copy.
type memory map[*variable]value

// address points to a variable, or to the part of it that path leads to.
type address struct {
	variable *variable
	path     []int
}

func (l *lifter) allocate(t types.Type) *address {
	v := &variable{t}
	l.memory[v] = l.zero(t)
	return &address{variable: v}
}

// outside points to a variable of the type t that outlives the call.
func (l *lifter) outside(at unsafe.Pointer, t types.Type) value {
	return &reference{newStored(reflect.NewAt(l.real(t), at).Elem(), t)}
}

func (l *lifter) requireNotNil(pointer value) {
	l.panicIf(l.isNil(pointer), "runtime error: invalid memory address or nil pointer dereference")
}

// load gives the t that a pointer points to, and any t for nil.
func (l *lifter) load(pointer value, t types.Type) value {
	return l.each(pointer, func(pointer value) value {
		switch pointer := pointer.(type) {
		case *address:
			v := l.memory[pointer.variable]
			for _, index := range pointer.path {
				v = l.part(v, index)
			}
			return v
		case *reference:
			return pointer.target
		case *input:
			return pointer.target()
		case *stored:
			return newStored(pointer.v.Elem(), t)
		}
		return l.zero(t)
	})
}

// partAddress points to a part of the t that pointer points to.
func (l *lifter) partAddress(pointer value, t types.Type, index int) value {
	return l.each(pointer, func(pointer value) value {
		if whole, ok := pointer.(*address); ok {
			return &address{whole.variable, append(slices.Clip(whole.path), index)}
		}
		return &reference{l.part(l.load(pointer, t), index)}
	})
}

// store writes in the rows where condition is true.
func (l *lifter) store(pointer, v value, condition expr.Expr) {
	l.step()
	switch pointer := pointer.(type) {
	case null:
	case *either:
		l.store(pointer.a, v, and(condition, pointer.condition))
		l.store(pointer.b, v, and(condition, not(pointer.condition)))
	case *table:
		for i, element := range pointer.elements {
			l.store(element, v, and(condition, compare(expr.Eq, pointer.index, long(int64(i)))))
		}
	case *address:
		old := l.memory[pointer.variable]
		l.memory[pointer.variable] = choose(condition, l.replaced(old, pointer.variable.t, pointer.path, v), old)
	default:
		panic(refusal("it writes to something outside itself"))
	}
}

func (l *lifter) replaced(whole value, t types.Type, path []int, v value) value {
	if len(path) == 0 {
		return v
	}
	partTypes := elementTypes(t)
	parts := l.parts(whole, len(partTypes))
	parts[path[0]] = l.replaced(parts[path[0]], partTypes[path[0]], path[1:], v)
	return &record{parts}
}

// join is choose for what a variable of the type t holds. It keeps the parts that are the same out of the choice.
func (l *lifter) join(condition expr.Expr, a, b value, t types.Type) value {
	_, isRecordA := a.(*record)
	_, isRecordB := b.(*record)
	if a == nil || b == nil || a == b || !isRecordA && !isRecordB {
		return choose(condition, a, b)
	}
	partTypes := elementTypes(t)
	parts := make([]value, len(partTypes))
	for i := range parts {
		parts[i] = l.join(condition, l.part(a, i), l.part(b, i), partTypes[i])
	}
	return &record{parts}
}
