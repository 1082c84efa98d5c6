package lift

import (
	"cmp"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"gospark/interp/internal/vm"
	"gospark/plans/expr"
	sql "gospark/plans/types"
)

// held gives the expression for a string, or for a slice or map that is a column, and otherwise nil.
func (l *lifter) held(v value, t types.Type) expr.Expr {
	if _, isString := t.Underlying().(*types.Basic); isString {
		return l.scalar(v)
	}
	if in, ok := v.(*input); ok {
		return l.decode(in)
	}
	e, _ := v.(expr.Expr)
	return e
}

func (l *lifter) length(v value, t types.Type) expr.Expr {
	switch underlying := t.Underlying().(type) {
	case *types.Basic:
		return l.textLength(l.scalar(v))
	case *types.Array:
		return long(underlying.Len())
	case *types.Pointer:
		return l.length(nil, underlying.Elem())
	case *types.Chan:
		panic(refusal("it uses a channel"))
	}
	return l.eachScalar(v, func(v value) expr.Expr {
		switch v := v.(type) {
		case null:
			return long(0)
		case *window:
			return long(int64(v.length))
		case *stored:
			return long(int64(v.v.Len()))
		}
		return orElse(l.call(expr.GoLen, sql.Long, l.held(v, t)), long(0))
	})
}

func (l *lifter) textLength(e expr.Expr) expr.Expr {
	if known, ok := constant[string](e); ok {
		return long(int64(len(known)))
	}
	return l.call(expr.GoLen, sql.Long, e)
}

func (l *lifter) requireIndex(index, length expr.Expr) {
	l.panicIf(or(compare(expr.Lt, index, long(0)), compare(expr.Le, length, index)), "runtime error: index out of range")
}

// at gives the one of count values that is at index, or missing if there is none.
func at(index expr.Expr, count int, missing value, element func(int) value) value {
	known, isKnown := constant[int64](index)
	switch {
	case count == 0, isKnown && (known < 0 || known >= int64(count)):
		return missing
	case isKnown:
		return element(int(known))
	case count > maxTableElements:
		panic(refuse("it looks among more than %d values", maxTableElements))
	}
	elements := make([]value, count)
	for i := range elements {
		elements[i] = element(i)
	}
	return &table{index, elements}
}

// element indexes a string or an array.
func (l *lifter) element(v value, t types.Type, index expr.Expr) value {
	l.requireIndex(index, l.length(v, t))
	if array, ok := t.Underlying().(*types.Array); ok {
		return at(index, int(array.Len()), l.zero(array.Elem()), func(i int) value { return l.part(v, i) })
	}
	return l.call(expr.GoIndex, sql.Short, l.scalar(v), index)
}

// elementAddress indexes a slice, or a pointer to an array.
func (l *lifter) elementAddress(v value, t types.Type, index expr.Expr) value {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		array := pointer.Elem().Underlying().(*types.Array)
		l.requireNotNil(v)
		l.requireIndex(index, long(array.Len()))
		return at(index, int(array.Len()), &reference{l.zero(array.Elem())}, func(i int) value { return l.partAddress(v, pointer.Elem(), i) })
	}
	l.requireIndex(index, l.length(v, t))
	element := t.Underlying().(*types.Slice).Elem()
	missing := &reference{l.zero(element)}
	return l.each(v, func(v value) value {
		switch v := v.(type) {
		case null:
			return missing
		case *window:
			return at(index, v.length, missing, func(i int) value { return l.partAddress(v.array, nil, i) })
		case *stored:
			return at(index, v.v.Len(), missing, func(i int) value { return &reference{newStored(v.v.Index(i), element)} })
		}
		return &reference{l.call(expr.GoIndex, kindOf(element).column, l.held(v, t), index)}
	})
}

// elements lists those of a slice whose length is the same for all rows.
func (l *lifter) elements(v value) (elements []value) {
	switch v := v.(type) {
	case null:
	case *window:
		return l.parts(l.load(v.array, nil), v.length)
	case *stored:
		if v.v.Len() > maxTableElements {
			panic(refuse("it looks among more than %d values", maxTableElements))
		}
		for _, element := range v.v.Seq2() {
			elements = append(elements, newStored(element, v.t.Underlying().(*types.Slice).Elem()))
		}
	default:
		panic(refusal("it goes through a slice"))
	}
	return elements
}

// slice takes nil for a bound that is left out.
func (l *lifter) slice(v value, t types.Type, low, high expr.Expr) value {
	if array, ok := v.(*address); ok && low == nil && high == nil {
		return &window{array, int(pointee(t).Underlying().(*types.Array).Len())}
	}
	if _, isString := t.Underlying().(*types.Basic); !isString {
		panic(refusal("it makes a slice"))
	}
	e := l.scalar(v)
	length, invalid := l.textLength(e), truth(false)
	if high != nil {
		invalid = compare(expr.Lt, length, high)
	}
	if high = cmp.Or(high, length); low != nil {
		invalid = or(invalid, or(compare(expr.Lt, low, long(0)), compare(expr.Lt, high, low)))
	} else if high != length {
		invalid = or(invalid, compare(expr.Lt, high, long(0)))
	}
	l.panicIf(invalid, "runtime error: slice bounds out of range")
	return l.call(expr.GoSlice, sql.String, e, cmp.Or(low, long(0)), high)
}

// lookup gives a map's element and whether it has one.
func (l *lifter) lookup(m value, t *types.Map, key value) value {
	if k := kindOf(t.Key()); !k.isInteger() && k.column != sql.String {
		panic(refusal("it uses a map whose keys are neither integers nor strings"))
	}
	wanted, missing := l.scalar(key), l.zero(t.Elem())
	return l.each(m, func(m value) value {
		switch m := m.(type) {
		case null:
			return &record{[]value{missing, truth(false)}}
		case *stored:
			return l.lookupStored(m.v, t, wanted)
		}
		kindOf(t.Elem()) // A NULL is then no element.
		item := &expr.GetItem{Child: l.held(m, t), Key: wanted}
		return &record{[]value{orElse(item, l.scalar(missing)), not(isNull(item))}}
	})
}

func (l *lifter) lookupStored(m reflect.Value, t *types.Map, wanted expr.Expr) value {
	type entry struct {
		key     *expr.Literal
		element value
	}
	if m.Len() > maxTableElements-1 {
		panic(refuse("it looks among more than %d values", maxTableElements))
	}
	var entries []entry
	for _, pair := range vm.Entries(m) {
		entries = append(entries, entry{literalOf(pair[0], kindOf(t.Key())).(*expr.Literal), newStored(pair[1], t.Elem())})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if isTruth(compare(expr.Lt, a.key, b.key), true) {
			return -1
		}
		return 1
	})
	keys := make([]sql.Value, len(entries))
	for i, entry := range entries {
		keys[i] = entry.key.Value
	}
	var position expr.Expr
	if literal, ok := wanted.(*expr.Literal); ok {
		position = long(int64(slices.Index(keys, literal.Value)))
	} else {
		position = l.call(expr.GoPosition, sql.Long, wanted, expr.NewLiteral(keys, &sql.ArrayType{Element: wanted.Type()}))
	}
	entries = slices.Insert(entries, 0, entry{element: l.zero(t.Elem())})
	element := at(l.integers(token.ADD, position, long(1), kinds[types.Int]), len(entries), nil, func(i int) value { return entries[i].element })
	return &record{[]value{element, compare(expr.Ge, position, long(0))}}
}

// contains is slices.Contains.
func (l *lifter) contains(slice, wanted value, t types.Type) expr.Expr {
	elements := l.elements(slice)
	if k, ok := basicKind(t); ok && !k.isFloat() && len(elements) > 0 {
		list := make([]expr.Expr, len(elements))
		for i, element := range elements {
			list[i] = l.scalar(element)
		}
		in := &expr.In{Value: l.scalar(wanted), List: list}
		if !slices.ContainsFunc(list, func(e expr.Expr) bool { return !isLiteral(e) }) {
			l.sizes[in] = l.size(in.Value) + 1 + len(list)/100
		}
		return in
	}
	found := truth(false)
	for _, element := range elements {
		found = l.sized(or(found, l.equal(wanted, element, t)))
	}
	return found
}
