package eval

import (
	"context"
	"hash/maphash"
	"reflect"
	"slices"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

type compiler struct {
	*machine
	input []*expr.Attribute
	env   *Env
	// compiled spares a tree that shares its parts from being walked in full.
	compiled map[expr.Expr]*node
	alike    map[uint64][]*node
	// params has the nodes of the lambda parameters that are in scope.
	params map[expr.ID]*node
	// literals holds the constant vectors of literals. It is never reset.
	literals column.Scratch
}

func newCompiler(input []*expr.Attribute, env *Env) *compiler {
	return &compiler{
		machine: new(machine), input: input, env: env,
		compiled: map[expr.Expr]*node{}, alike: map[uint64][]*node{},
	}
}

func (c *compiler) compileAll(es []expr.Expr) ([]*node, error) {
	nodes := make([]*node, len(es))
	for i, e := range es {
		var err error
		if nodes[i], err = c.compile(e); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (c *compiler) compile(e expr.Expr) (n *node, err error) {
	if n, ok := c.compiled[e]; ok {
		return n, nil
	}
	switch e := e.(type) {
	case *expr.Alias:
		return c.compile(e.Child)
	case *expr.Spelled:
		return c.compile(e.Child)
	case *expr.LambdaVariable:
		return c.parameter(e), nil
	case *expr.And:
		n, err = c.shared(e, operands[*expr.And](e, nil))
	case *expr.Or:
		n, err = c.shared(e, operands[*expr.Or](e, nil))
	case *expr.In:
		n, err = c.compileIn(e)
	default:
		n, err = c.shared(e, e.Children())
	}
	if err == nil {
		c.compiled[e] = n
	}
	return n, err
}

// operands appends what a chain of the operator T joins.
func operands[T expr.Expr](e expr.Expr, list []expr.Expr) []expr.Expr {
	if _, ok := e.(T); !ok {
		return append(list, e)
	}
	children := e.Children()
	return operands[T](children[1], operands[T](children[0], list))
}

// shared returns the node for e over children, which is new only if no equal expression has one.
func (c *compiler) shared(e expr.Expr, children []expr.Expr) (*node, error) {
	args, err := c.compileAll(children)
	if err != nil {
		return nil, err
	}
	key := hashOf(e, args)
	for _, other := range c.alike[key] {
		if sameOperation(e, other.source) && slices.Equal(args, other.operands) {
			return other, nil
		}
	}
	n := newNode(e, args)
	if err := c.build(n); err != nil {
		return nil, err
	}
	c.alike[key] = append(c.alike[key], n)
	return n, nil
}

var seed = maphash.MakeSeed()

func hashOf(e expr.Expr, args []*node) uint64 {
	hash := maphash.Comparable(seed, reflect.TypeOf(e))
	switch e := e.(type) {
	case *expr.Attribute:
		hash += uint64(e.ID)
	case *expr.Literal:
		if !e.DataType.Kind().IsNested() {
			hash += maphash.Comparable(seed, e.Value)
		}
	}
	for _, arg := range args {
		hash = hash*31 + maphash.Comparable(seed, arg)
	}
	return hash
}

// sameOperation compares two nodes apart from their children. A list of constants counts as part of its IN.
func sameOperation(a, b expr.Expr) bool {
	switch a := a.(type) {
	case *expr.In:
		return expr.Equal(a, b)
	case *expr.Lambda:
		return a == b
	}
	return expr.EqualExcept(a, b, func(x, _ expr.Expr) (equal, decided bool) { return true, x != a })
}

func newNode(e expr.Expr, args []*node) *node {
	n := &node{source: e, operands: args, args: args, constant: true, size: 1, mayFail: expr.MayFailItself(e)}
	for _, arg := range args {
		n.constant, n.mayFail, n.volatile = n.constant && arg.constant, n.mayFail || arg.mayFail, n.volatile || arg.volatile
		n.size = min(n.size+arg.size, maxCheapSize+1)
	}
	return n
}

// build gives a new node its kernel or control.
func (c *compiler) build(n *node) error {
	switch e := n.source.(type) {
	case *expr.Attribute:
		index := expr.IndexOf(c.input, e.ID)
		if index < 0 {
			return sqlerr.Internal("The column %s#%d is not in the operator's input.", e.Name, e.ID)
		}
		n.constant, n.swift = false, true
		c.columns = append(c.columns, inputColumn{node: n, index: index})
	case *expr.Literal:
		base := column.FromValues(e.DataType, e.Value)
		n.distinct.fixed = base.Repeat(0, 1, &c.literals)
	case *expr.Lambda:
		n.constant = false
	case *expr.Cast:
		c.buildCast(n, e)
	case *expr.Arithmetic:
		return c.buildArithmetic(n, e)
	case *expr.Negate:
		n.use("negate", negate)
	case *expr.Comparison:
		buildComparison(n, e)
	case *expr.In:
		buildIn(n, e)
	case *expr.And, *expr.Or, *expr.Not, *expr.IsNull:
		buildLogic(n)
	case *expr.CaseWhen, *expr.Coalesce:
		buildConditional(n)
	case *expr.GetField:
		n.use("get_field", getField(e))
	case *expr.GetItem:
		n.use("get_item", getItem)
	case *expr.Raise:
		n.constant = false
		n.use("raise", func([]*column.Vector, int, *column.Scratch) (*column.Vector, error) {
			return nil, sqlerr.New(e.Condition, "%s", e.Message)
		})
	case *expr.Check:
		c.buildCheck(n, e)
	case *expr.Call:
		if c.buildGoArithmetic(n, e) {
			return nil
		}
		return c.buildCall(n, e)
	default:
		return sqlerr.Internal("Cannot evaluate %s.", expr.Quote(e))
	}
	return nil
}

// use gives n a strict kernel.
func (n *node) use(name string, kernel Kernel) { n.name, n.kernel, n.strict = name, kernel, true }

// literal gives the value of a node that is a literal, and nil for any other.
func (n *node) literal() types.Value {
	if literal, ok := n.source.(*expr.Literal); ok {
		return literal.Value
	}
	return nil
}

func (c *compiler) buildCast(n *node, e *expr.Cast) {
	options := cast.Options{Zone: c.env.TimeZone, Try: e.Try}
	n.swift = cast.Relabels(e.Child.Type(), e.To)
	n.use("cast", func(args []*column.Vector, _ int, s *column.Scratch) (*column.Vector, error) {
		return cast.Vector(args[0], e.To, options, s)
	})
	if !n.swift {
		n.tabulateDates()
	}
	if text, ok := n.args[0].literal().(string); ok && e.To.Kind().IsDatetime() {
		if value, ok := cast.ParseSpecial(text, e.To.Kind(), c.env.Now, c.env.TimeZone); ok {
			n.distinct.fix(column.FromValues(e.To, value))
		}
	}
}

func (c *compiler) buildCall(n *node, e *expr.Call) (err error) {
	n.name, n.strict = e.Function.Name(), e.Signature.Strict
	if _, opaque := e.Function.(Opaque); opaque || e.Signature.Volatile {
		n.constant, n.volatile = false, true
	}
	if function, ok := e.Function.(HigherOrder); ok {
		return c.buildHigherOrder(n, e, function)
	}
	function, ok := e.Function.(Scalar)
	if !ok {
		return sqlerr.Internal("%s does not give one value for each row.", n.name)
	}
	n.tabulateDates()
	n.kernel, err = function.NewKernel(e, c.env)
	return err
}

func (c *compiler) parameter(e *expr.LambdaVariable) *node {
	if c.params == nil {
		c.params = map[expr.ID]*node{}
	}
	if c.params[e.ID] == nil {
		c.params[e.ID] = &node{source: e, swift: true, size: 1}
	}
	return c.params[e.ID]
}

func (c *compiler) buildHigherOrder(n *node, e *expr.Call, function HigherOrder) error {
	var values []*node
	var lambdas []Lambda
	for _, arg := range n.args {
		if lambda, ok := arg.source.(*expr.Lambda); ok {
			lambdas = append(lambdas, c.lambda(lambda, arg.args[0]))
		} else {
			values = append(values, arg)
		}
	}
	kernel, err := function.NewLambdaKernel(e, c.env, lambdas)
	n.control = func(m *machine, n *node) (*column.Vector, error) {
		args, err := m.arguments(values, n.strict)
		if err != nil {
			return nil, err
		}
		return kernel(args, m.rows(), m.scratch())
	}
	return err
}

func (c *compiler) lambda(e *expr.Lambda, body *node) Lambda {
	m, ctx, params := c.machine, c.env.Context, make([]*node, len(e.Params))
	for i, param := range e.Params {
		params[i] = c.parameter(param)
	}
	return func(parents []int32, s *column.Scratch, values ...*column.Vector) (*column.Vector, error) {
		if ctx != nil && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		m.enter(parents, s)
		defer m.leave()
		for i, param := range params {
			m.hold(param, values[i])
		}
		v, err := m.value(body)
		if err == nil && len(parents) > 1 {
			// Each result may be the same long value, which the lambda captured.
			err = v.CheckWeight()
		}
		return v, err
	}
}
