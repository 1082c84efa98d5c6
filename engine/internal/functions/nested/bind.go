// Package nested holds the functions of arrays, maps and structs, those that take
// lambdas, and the generators. It may import define, eval and what eval does.
//
// Most of them compute which elements each row keeps, and then gather those in one step.
package nested

import (
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// binder works out one call's signature. It keeps its first error and goes on with stand-in types.
type binder struct {
	name string
	args []expr.Expr
	expr.Signature
	err error
}

// typing checks a call and gives the type of its result. The call is strict and cannot fail unless it says otherwise.
type typing func(b *binder) types.DataType

// shape is what planning knows of a function.
type shape struct {
	least, most int
	typing      typing
}

func newBinder(name string, args []expr.Expr) *binder {
	return &binder{name: name, args: args, Signature: expr.Signature{Params: make([]types.DataType, len(args)), Strict: true}}
}

func (f shape) bind(name string, args []expr.Expr) (expr.Signature, error) {
	if err := expr.CheckArgCount(name, args, f.least, f.most); err != nil {
		return expr.Signature{}, err
	}
	b := newBinder(name, args)
	b.Result = f.typing(b)
	return b.Signature, b.err
}

// scalar declares a function of least to most arguments.
func scalar(least, most int, typing typing, compute body) *define.Function {
	newKernel := func(call *expr.Call, env *eval.Env) (eval.Kernel, error) { return compute.kernel(call, env, nil), nil }
	return define.Custom(shape{least, most, typing}.bind, define.Vectors(newKernel))
}

func (b *binder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *binder) mismatch(subclass, format string, values ...any) {
	b.fail(expr.Mismatch(subclass, b.name, b.args, format, values...))
}

func (b *binder) unexpected(index int, expected string) {
	b.fail(expr.UnexpectedInput(b.name, b.args, index, expected))
}

// lenient says that the result is NULL only where one of these arguments is.
func (b *binder) lenient(strict ...int) {
	b.Strict = false
	for _, index := range strict {
		b.Nullable = b.Nullable || b.args[index].Nullable()
	}
}

// as takes an argument as the type to, or as any type of that kind.
func (b *binder) as(index int, to types.DataType) types.DataType {
	t, ok := types.ImplicitCast(b.args[index].Type(), to)
	if !ok {
		t, _ = types.ImplicitCast(types.Null, to)
		b.unexpected(index, types.SQLName(to))
	}
	b.Params[index] = t
	return t
}

func (b *binder) array(index int) *types.ArrayType {
	return b.as(index, types.Array).(*types.ArrayType)
}

func (b *binder) mapAt(index int) *types.MapType { return b.as(index, types.Map).(*types.MapType) }

// orderable requires that values of t can be compared.
func (b *binder) orderable(t types.DataType) {
	if !types.Orderable(t) {
		b.mismatch("INVALID_ORDERING_TYPE", "The `%s` does not support ordering on type %q.", b.name, types.SQLName(t))
	}
}

// comparableArray is array for a function that compares the elements.
func (b *binder) comparableArray(index int) *types.ArrayType {
	t := b.array(index)
	b.orderable(t.Element)
	return t
}

// common casts every step-th argument from the first to one type, and reports whether any can then be NULL.
func (b *binder) common(first, step int, subclass string) (t types.DataType, nullable bool) {
	var ts []types.DataType
	for i := first; i < len(b.args); i += step {
		ts = append(ts, b.args[i].Type())
	}
	t, ok := types.Common(ts...)
	if !ok {
		b.mismatch(subclass, "Input to `%s` should all be the same type, but it's %s.", b.name, expr.QuoteTypes(ts))
		return ts[0], false
	}
	for i := first; i < len(b.args); i += step {
		b.Params[i] = t
		nullable = nullable || b.args[i].Nullable() || types.CastAddsNull(b.args[i].Type(), t)
	}
	return t, nullable
}

// meeting finds the type in which two values are compared, or fails with that subclass of mismatch.
type meeting func(x, y types.DataType, subclass string) types.DataType

// widest is the meeting of an equality, except that neither value becomes text.
func (b *binder) widest(x, y types.DataType, subclass string) types.DataType {
	t, ok := types.Common(x, y)
	if !ok || x != types.Null && y != types.Null && (x == types.String) != (y == types.String) {
		b.differentTypes(x, y, subclass)
		return x
	}
	return t
}

// tightest is a meeting in one of the two types, where a decimal takes only integers that it holds.
func (b *binder) tightest(x, y types.DataType, subclass string) types.DataType {
	t, left, right := b.widest(x, y, subclass), x.Kind(), y.Kind()
	switch {
	case x == y, !left.IsNumeric(), !right.IsNumeric():
	case left != types.Decimal && right != types.Decimal:
		return max(left, right)
	case (t != x || !right.IsIntegral()) && (t != y || !left.IsIntegral()):
		b.differentTypes(x, y, subclass)
	}
	return t
}

func (b *binder) differentTypes(x, y types.DataType, subclass string) {
	b.mismatch(subclass, "Input to `%s` should have the same type of element, but it's %s.",
		b.name, expr.QuoteTypes([]types.DataType{x, y}))
}

// index takes an argument as an INT, which a BIGINT is too wide to be.
func (b *binder) index(index int) {
	if b.as(index, types.Integer); b.args[index].Type() == types.Long {
		b.unexpected(index, "INT")
	}
}

// arrayAndElement casts the array that is the first argument, and another argument, to one type of element.
func (b *binder) arrayAndElement(index int, meet meeting) *types.ArrayType {
	array := b.array(0)
	element := meet(array.Element, b.args[index].Type(), "ARRAY_FUNCTION_DIFF_TYPES")
	t := &types.ArrayType{Element: element, ContainsNull: array.ContainsNull}
	b.Params[0], b.Params[index] = t, element
	return t
}

// search is arrayAndElement for a function that looks for the element.
func (b *binder) search(meet meeting) *types.ArrayType {
	t := b.arrayAndElement(1, meet)
	b.orderable(t.Element)
	return t
}

// twoArrays casts both arguments to arrays of one type of element.
func (b *binder) twoArrays() (left, right *types.ArrayType) {
	x, y := b.comparableArray(0), b.array(1)
	element := b.tightest(x.Element, y.Element, "BINARY_ARRAY_DIFF_TYPES")
	left, right = arrayOf(element, x.ContainsNull), arrayOf(element, y.ContainsNull)
	b.Params[0], b.Params[1] = left, right
	return left, right
}

// mapOf gives the type of a map that the call makes, which fails on a key that is NULL or repeated.
func (b *binder) mapOf(key, value types.DataType, valueContainsNull bool) *types.MapType {
	if types.Contains(key, types.Map) {
		b.mismatch("INVALID_MAP_KEY_TYPE", "The key of a map cannot be or contain %q.", types.SQLName(key))
	}
	b.MayFail = true
	return &types.MapType{Key: key, Value: value, ValueContainsNull: valueContainsNull}
}

func arrayOf(element types.DataType, containsNull bool) *types.ArrayType {
	return &types.ArrayType{Element: element, ContainsNull: containsNull}
}

func field(name string, t types.DataType, nullable bool) types.StructField {
	return types.StructField{Name: name, DataType: t, Nullable: nullable}
}

func structOf(fields ...types.StructField) *types.StructType {
	return &types.StructType{Fields: fields}
}

func entryFields(t *types.MapType) []types.StructField {
	return []types.StructField{field("key", t.Key, false), field("value", t.Value, t.ValueContainsNull)}
}
