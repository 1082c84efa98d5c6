package typed

import (
	"errors"
	"slices"

	"gospark/engine/internal/closure"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// Preparation makes the funcs of one action's plan ready to run, and remembers what became of each.
type Preparation struct {
	env  closure.Environment
	uses []use
	// A func that a plan has twice stays one func, and equal calls stay equal.
	funcs     map[*Func]*Func
	functions map[expr.Function]expr.Function
	calls     []expr.Expr
	results   []expr.Expr
}

// use is a func at one place in a plan.
type use struct {
	callable
	// notLifted is nil if it was.
	notLifted error
}

// NewPreparation is called when an action starts.
func NewPreparation(env closure.Environment) *Preparation {
	return &Preparation{env: env, funcs: map[*Func]*Func{}, functions: map[expr.Function]expr.Function{}}
}

// Tiers has a line for each func: its tier, and why it got no better one.
func (p *Preparation) Tiers() (lines []string) {
	for _, u := range p.uses {
		if line := u.prepared.Describe(u.notLifted); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Version differs between two actions on one plan if a func's code, or a value that it captured, is known to have changed.
func (p *Preparation) Version() (version uint64) {
	const prime = 1099511628211
	for _, u := range p.uses {
		version = version*prime + u.prepared.Version()
	}
	return version
}

func (p *Preparation) note(notLifted error, funcs ...callable) {
	for _, c := range funcs {
		if c.prepared != nil {
			p.uses = append(p.uses, use{c, notLifted})
		}
	}
}

// Node gives what runs in place of a node of an analyzed plan, once its children and subqueries have had their turn.
func (p *Preparation) Node(node logical.Plan) logical.Plan {
	node = logical.MapExpressions(node, func(e expr.Expr) expr.Expr { return expr.TransformUp(e, p.scalar) })
	switch node := node.(type) {
	case *logical.ObjectOperator:
		return p.operator(node)
	case *logical.Aggregate:
		return p.aggregate(node)
	case *logical.Window:
		return p.aggregates(node, func(*Aggregator, *expr.AggregateCall) (expr.Expr, error) {
			return nil, errors.New("it runs over a window")
		})
	}
	return node
}

func (p *Preparation) operator(node *logical.ObjectOperator) logical.Plan {
	switch node.Kind {
	case logical.TypedFilter, logical.AppendColumns:
		prepared, lifted := p.lift(node, node.Inputs[0], node.Attributes)
		if lifted != nil {
			return lifted
		}
		return prepared
	case logical.SerializeFromObject:
		// The operator that calls the func lies between the two conversions, which go with it if it is lifted.
		caller := node.Inputs[0].Plan.(*logical.ObjectOperator)
		rows := caller.Inputs[0]
		if deserialize := logical.AsObjectOperator(rows.Plan, logical.DeserializeToObject); deserialize != nil {
			rows = deserialize.Inputs[0]
		}
		prepared, lifted := p.lift(caller, rows, node.Attributes)
		if lifted != nil {
			return lifted
		}
		return node.WithChildren([]logical.Plan{prepared})
	}
	return node
}

// lift gives an operator with its func prepared and, if that can be lifted, the plan that gives the defined columns.
func (p *Preparation) lift(caller *logical.ObjectOperator, rows logical.ObjectInput, defined []*expr.Attribute) (prepared, lifted logical.Plan) {
	given := caller.Func.(*Func)
	if p.funcs[given] == nil {
		p.funcs[given] = given.Prepare(p.env)
	}
	f, operator := p.funcs[given], *caller
	operator.Func = f
	lifted, err := f.Lift(rows.Value, rows.Plan, defined)
	p.note(err, f.callable)
	return &operator, lifted
}

func (p *Preparation) scalar(e expr.Expr) expr.Expr {
	call, ok := e.(*expr.Call)
	if !ok {
		return e
	}
	given, ok := call.Function.(*UDF)
	if !ok {
		return e
	}
	if i := expr.Index(p.calls, call); i >= 0 {
		return p.results[i]
	}
	if p.functions[given] == nil {
		p.functions[given] = given.Prepare(p.env)
	}
	f := p.functions[given].(*UDF)
	result, err := f.Lift(call.Args)
	if p.note(err, f.callable); err != nil {
		result = &expr.Call{Function: f, Args: call.Args, Signature: call.Signature}
	}
	p.calls, p.results = append(p.calls, call), append(p.results, result)
	return result
}

func (p *Preparation) aggregate(node *logical.Aggregate) logical.Plan {
	child := node.Child
	rewritten := p.aggregates(node, func(a *Aggregator, call *expr.AggregateCall) (expr.Expr, error) {
		lifted, err := a.Lift(call)
		if err != nil {
			return nil, err
		}
		child = lifted.Over(child)
		return lifted.Results[0], nil
	})
	if child == node.Child {
		return rewritten
	}
	return rewritten.WithChildren([]logical.Plan{child})
}

// aggregates prepares the Aggregators that a node calls, or puts in their place what lift gives.
func (p *Preparation) aggregates(node logical.Plan, lift func(*Aggregator, *expr.AggregateCall) (expr.Expr, error)) logical.Plan {
	return logical.MapExpressions(node, func(e expr.Expr) expr.Expr {
		return expr.Replace(e, func(e expr.Expr) expr.Expr {
			call, ok := e.(*expr.AggregateCall)
			if !ok {
				return nil
			}
			given, ok := call.Function.(*Aggregator)
			if !ok {
				return e
			}
			if p.functions[given] == nil {
				p.functions[given] = given.Prepare(p.env)
			}
			a := p.functions[given].(*Aggregator)
			result, err := lift(a, call)
			if p.note(err, a.step, a.merge, a.finish); err == nil {
				return result
			}
			prepared := *call
			prepared.Function = a
			return &prepared
		})
	})
}
