package lift

import (
	"go/types"
	"reflect"

	"gospark/interp/internal/abi"
	"gospark/interp/internal/link"
	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// A value stands for a Go value in all rows. It is an expr.Expr, or one of the types below.
// An expression is a boolean, a number or a string, or else a slice or map that is NULL if nil.
type value any

// input is part of a parameter. It is decoded only when it is used, so that other columns go unread.
type input struct {
	e expr.Expr
	t types.Type
	// present is true where no pointer that leads to it is nil, and nullable says that it may be NULL even there.
	present  expr.Expr
	nullable bool
}

// stored is a value that is the same for all rows, as it was when lifting started.
type stored struct {
	v reflect.Value
	t types.Type
}

// record is a struct, an array or a tuple.
type record struct{ parts []value }

// null is nil.
type null struct{}

// either is a where condition is true, and else b.
type either struct {
	condition expr.Expr
	a, b      value
	joined    expr.Expr
}

// table is the element at index, which is in range.
type table struct {
	index    expr.Expr
	elements []value
}

// reference is a pointer that is only read through.
type reference struct{ target value }

// window is a slice of all of a local array.
type window struct {
	array  *address
	length int
}

type function struct {
	link.Func
	captures []value
}

// boxed is an interface value of a known type.
type boxed struct {
	v value
	t types.Type
}

// fault is an interface value, such as an error, of which it is known only that it is not nil.
type fault struct{}

// choose treats a nil value as one that no row has.
func choose(condition expr.Expr, a, b value) value {
	switch {
	case a == b, b == nil, a != nil && isTruth(condition, true):
		return a
	case a == nil, isTruth(condition, false):
		return b
	}
	return &either{condition: condition, a: a, b: b}
}

// each applies f to all that v may be.
func (l *lifter) each(v value, f func(value) value) value {
	l.step()
	switch v := v.(type) {
	case *either:
		return choose(v.condition, l.each(v.a, f), l.each(v.b, f))
	case *table:
		results := make([]value, len(v.elements))
		for i, element := range v.elements {
			results[i] = l.each(element, f)
		}
		return &table{v.index, results}
	}
	return f(v)
}

// eachScalar is each for an f that gives expressions.
func (l *lifter) eachScalar(v value, f func(value) expr.Expr) expr.Expr {
	return l.scalar(l.each(v, func(v value) value { return f(v) }))
}

// scalar gives the expression for a boolean, a number or a string.
func (l *lifter) scalar(v value) expr.Expr {
	switch v := v.(type) {
	case expr.Expr:
		return v
	case *input:
		e := l.decode(v)
		if kindOf(v.t).isUint64() {
			return l.uint64Bits(e)
		}
		return e
	case *stored:
		return literalOf(v.v, kindOf(v.t))
	case *either:
		if v.joined == nil {
			v.joined = l.sized(when(v.condition, l.scalar(v.a), l.scalar(v.b)))
		}
		return v.joined
	case *table:
		return l.gather(v)
	}
	panic(refusal("it uses a value that no column holds"))
}

func (l *lifter) gather(t *table) expr.Expr {
	elements, constants := make([]expr.Expr, len(t.elements)), make([]sql.Value, 0, len(t.elements))
	for i, element := range t.elements {
		elements[i] = l.scalar(element)
		if literal, ok := elements[i].(*expr.Literal); ok && literal.Value != nil {
			constants = append(constants, literal.Value)
		}
	}
	last := elements[len(elements)-1]
	if len(constants) == len(elements) {
		return l.call(expr.GoIndex, last.Type(), expr.NewLiteral(constants, &sql.ArrayType{Element: last.Type()}), t.index)
	}
	for i := len(elements) - 2; i >= 0; i-- {
		last = l.sized(when(compare(expr.Eq, t.index, long(int64(i))), elements[i], last))
	}
	return last
}

func literalOf(v reflect.Value, k kind) expr.Expr {
	switch {
	case v.CanInt():
		return expr.NewLiteral(v.Int(), k.column)
	case v.CanUint():
		return expr.NewLiteral(int64(v.Uint()), k.column)
	case v.CanFloat():
		return expr.NewLiteral(v.Float(), k.column)
	case v.Kind() == reflect.Bool:
		return truth(v.Bool())
	}
	return text(v.String())
}

// elementTypes lists the types of the parts of a struct, an array or a tuple.
func elementTypes(t types.Type) (parts []types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Tuple:
		for variable := range t.Variables() {
			parts = append(parts, variable.Type())
		}
	case *types.Array:
		if t.Len() > maxTableElements {
			panic(tooLarge)
		}
		for range t.Len() {
			parts = append(parts, t.Elem())
		}
	}
	return parts
}

// part gives a field of a struct, or an element of an array or a tuple.
func (l *lifter) part(v value, index int) value {
	return l.each(v, func(v value) value {
		switch v := v.(type) {
		case *record:
			return v.parts[index]
		case *input:
			return l.field(v, index)
		case *stored:
			if array, ok := v.t.Underlying().(*types.Array); ok {
				return newStored(v.v.Index(index), array.Elem())
			}
			return newStored(v.v.Field(index), v.t.Underlying().(*types.Struct).Field(index).Type())
		}
		panic(refusal("it looks inside a value that is one column"))
	})
}

func (l *lifter) parts(v value, count int) []value {
	parts := make([]value, count)
	for i := range parts {
		parts[i] = l.part(v, i)
	}
	return parts
}

// newStored takes a value that may be an unexported field.
func newStored(v reflect.Value, t types.Type) value {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func, reflect.Interface, reflect.Chan:
		if v.IsNil() {
			return null{}
		}
	}
	return &stored{abi.View(v.Type(), abi.Address(v)), t}
}

func (l *lifter) zero(t types.Type) value {
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return newStored(reflect.Zero(l.Types.Shadow(t)), t)
	case *types.Array:
		elementTypes(underlying) // It refuses a huge one.
	case *types.Struct:
	default:
		return null{}
	}
	return newStored(reflect.Zero(l.real(t)), t)
}

func (l *lifter) isNil(v value) expr.Expr {
	return l.eachScalar(v, func(v value) expr.Expr {
		switch v := v.(type) {
		case expr.Expr:
			return isNull(v)
		case *input:
			return isNull(v.e)
		}
		return truth(v == null{})
	})
}
