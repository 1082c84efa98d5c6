package define

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// Params are the parameters of one form of a function.
type Params struct {
	accepted []types.DataType
	optional int
	repeated bool
}

type form struct {
	Params
	result types.DataType
	body   Body
}

// Takes lists a form's parameters. Arguments are cast to them as types.ImplicitCast allows.
func Takes(accepted ...types.DataType) Params { return Params{accepted: accepted} }

// Optional lets a call leave out the last count parameters.
func (p Params) Optional(count int) Params { p.optional = count; return p }

// Repeated lets a call repeat the last parameter.
func (p Params) Repeated() Params { p.repeated = true; return p }

func (p Params) counts(args int) bool {
	return args >= len(p.accepted)-p.optional && (p.repeated || args <= len(p.accepted))
}

func (p Params) at(index int) types.DataType { return p.accepted[min(index, len(p.accepted)-1)] }

// match gives the type that each argument takes, up to the first that is refused.
func (p Params) match(args []expr.Expr) []types.DataType {
	params := make([]types.DataType, 0, len(args))
	for i, arg := range args {
		to, ok := accept(arg.Type(), p.at(i))
		if !ok {
			break
		}
		params = append(params, to)
	}
	return params
}

// choice is a parameter that takes several types. It is a DataType only to sit among them in Takes.
type choice struct {
	among  []types.DataType
	noCast bool
}

// Any is a parameter that takes every type as it is.
var Any types.DataType = &choice{}

// OneOf is a parameter that takes these types as they are, and casts others to the first that it can.
func OneOf(among ...types.DataType) types.DataType { return &choice{among: among} }

// Exactly is OneOf without casts, but for an untyped NULL.
func Exactly(among ...types.DataType) types.DataType { return &choice{among: among, noCast: true} }

func (*choice) Kind() types.Kind { return types.Null }

func (c *choice) TypeName() string { return c.SimpleString() }

func (c *choice) SimpleString() string {
	names := make([]string, len(c.among))
	for i, t := range c.among {
		names[i] = t.SimpleString()
	}
	return strings.Join(names, " or ")
}

func accept(from, param types.DataType) (types.DataType, bool) {
	c, ok := param.(*choice)
	switch {
	case !ok:
		return types.ImplicitCast(from, param)
	case c.among == nil:
		return from, true
	case c.noCast && from != types.Null:
		return from, slices.ContainsFunc(c.among, func(t types.DataType) bool { return t == from.Kind() || types.Equal(t, from) })
	}
	return types.ImplicitCast(from, c.among...)
}

// Int returns an INT literal.
func Int(value int64) expr.Expr { return expr.NewLiteral(value, types.Integer) }

// Text returns a STRING literal.
func Text(value string) expr.Expr { return expr.NewLiteral(value, types.String) }

// Literal gives the value of e if it is a literal of that Go type, and not NULL.
func Literal[T any](e expr.Expr) (value T, ok bool) {
	if literal, isLiteral := e.(*expr.Literal); isLiteral {
		value, ok = literal.Value.(T)
	}
	return value, ok
}
