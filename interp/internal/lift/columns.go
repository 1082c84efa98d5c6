package lift

import (
	"go/types"
	"reflect"

	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// requireValue records that a NULL cannot be decoded. That is so for all rows, since it precedes the call.
func (l *lifter) requireValue(in *input) {
	if in.nullable {
		l.failIf(and(in.present, &expr.IsNull{Child: in.e, Asserted: true}), "NULL value appeared in non-nullable field: "+expr.SQL(in.e)+".")
	}
}

// decode gives an input that is no pointer or struct of columns, in its Go type's own column type.
func (l *lifter) decode(in *input) expr.Expr {
	t := l.real(in.t)
	e, invalid, err := l.encoding.Read(in.e, t)
	if e = must(e, err); t.Kind() != reflect.Slice && t.Kind() != reflect.Map {
		l.requireValue(in)
	}
	if invalid != nil {
		l.failIf(invalid, "A value of "+expr.SQL(in.e)+" does not fit in a "+t.String()+".")
	}
	return e
}

func (l *lifter) field(in *input, index int) value {
	e := must(l.encoding.Field(in.e, l.real(in.t), index))
	t := in.t.Underlying().(*types.Struct).Field(index).Type()
	if l.requireValue(in); e == nil {
		return l.zero(t)
	}
	nullable := e.Nullable()
	if nested, ok := e.(*expr.GetField); ok && nested.Child == in.e {
		nullable = nested.Field().Nullable
	}
	return &input{e: e, t: t, present: in.present, nullable: nullable}
}

// target is what an input that is a pointer points to.
func (in *input) target() *input {
	return &input{e: in.e, t: pointee(in.t), present: and(in.present, not(isNull(in.e)))}
}

func pointee(pointer types.Type) types.Type { return pointer.Underlying().(*types.Pointer).Elem() }

// column encodes a value of the type t.
func (l *lifter) column(v value, t types.Type) expr.Expr {
	held, err := l.encoding.TypeOf(l.real(t))
	if err != nil {
		panic(refuse("no column holds a %s", l.real(t)))
	}
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return l.basicColumn(v, kindOf(t), held)
	case *types.Pointer:
		return l.eachScalar(v, func(v value) expr.Expr {
			return l.sized(when(l.isNil(v), expr.NewLiteral(nil, held), l.column(l.load(v, underlying.Elem()), underlying.Elem())))
		})
	case *types.Struct:
		if held.Kind() == sql.Struct {
			return l.encoding.Struct(l.real(t), func(i int) expr.Expr { return l.column(l.part(v, i), underlying.Field(i).Type()) })
		}
	}
	return l.eachScalar(v, func(v value) expr.Expr { return l.wholeColumn(v, t, held) })
}

func (l *lifter) basicColumn(v value, k kind, held sql.DataType) expr.Expr {
	if k.isUint64() { // A value that is only passed on need not leave its column's type.
		return l.eachScalar(v, func(v value) expr.Expr {
			if in, ok := v.(*input); ok {
				return l.decode(in)
			}
			return l.call(expr.GoUnsignedDecimal, held, l.scalar(v))
		})
	} else if k.column != held {
		panic(refuse("it makes a value of the type %s", held.SimpleString()))
	}
	return l.scalar(v)
}

func (l *lifter) wholeColumn(v value, t types.Type, held sql.DataType) expr.Expr {
	switch v := v.(type) {
	case expr.Expr:
		return v
	case null:
		return expr.NewLiteral(nil, held)
	case *input:
		return l.decode(v)
	case *stored:
		if (v.v.Kind() == reflect.Slice || v.v.Kind() == reflect.Map) && v.v.Len() > maxTableElements {
			panic(tooLarge)
		}
		return must(l.encoding.Literal(v.v))
	case *window:
		if array, ok := held.(*sql.ArrayType); ok {
			element := t.Underlying().(*types.Slice).Elem()
			var elements []expr.Expr
			for _, part := range l.elements(v) {
				elements = append(elements, l.column(part, element))
			}
			return l.array(array, elements)
		}
	}
	panic(refuse("it makes a %s", l.real(t)))
}

func (l *lifter) array(t *sql.ArrayType, elements []expr.Expr) expr.Expr {
	if len(elements) == 0 {
		return expr.NewLiteral([]sql.Value{}, t)
	}
	call := *l.call("array", t, elements...).(*expr.Call)
	call.Signature.Strict = false
	return &call
}
