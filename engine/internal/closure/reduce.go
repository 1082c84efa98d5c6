package closure

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"gospark/engine/host"
	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/functions"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// slot is a part of a reducer's values that is no struct.
type slot struct {
	input  expr.Expr
	goType reflect.Type
	// a and b stand for it in the reducer's two parameters, and result is what the reducer makes of them.
	a, b   *expr.Attribute
	result expr.Expr
}

type reducer struct {
	encoding
	slots    []*slot
	failures []expr.Failure
}

var errNoAggregate = errors.New("it is not a sum, product, minimum, maximum, and, or, first or last of each field")

// LiftReducer is Lift for a func(T, T) T that is applied to all values of a group. Its one
// result is made of mergeable AggregateCalls over value, and means nothing if there are no rows.
func (f *Func) LiftReducer(value expr.Expr) (Lifted, error) {
	t := f.signature().In(0)
	r := &reducer{encoding: f.encoding()}
	r.decodable = expr.IDSet{}
	a, b, err := r.open(value, t)
	if err != nil {
		return Lifted{}, err
	}
	lifting, err := f.lift([]expr.Expr{a, b}, r.encoding)
	if err != nil {
		return Lifted{}, err
	} else if len(lifting.Failures) > 0 {
		return Lifted{}, errors.New("it is a reducer that can panic")
	}
	for i, result := range leaves(lifting.Results[0], t) {
		r.slots[i].result = result
	}
	aggregates := make(map[expr.Expr]expr.Expr, len(r.slots))
	for _, s := range r.slots {
		if aggregates[s.a] = r.aggregate(s); aggregates[s.a] == nil {
			return Lifted{}, errNoAggregate
		}
	}
	return Lifted{
		Results: []expr.Expr{r.rebuild(a, t, aggregates)},
		Check:   f.barrier(host.Lifting{Failures: r.failures}, []expr.Expr{value, value}),
	}, nil
}

// open adds the slots of a value, and gives the reducer's two parameters made of them.
func (r *reducer) open(e expr.Expr, t reflect.Type) (a, b expr.Expr, err error) {
	if e.Nullable() && !encoder.HoldsNull(t) {
		r.failures = append(r.failures, expr.Failure{When: &expr.IsNull{Child: e}, Message: "NULL cannot be a " + t.String() + "."})
	}
	if !encoder.HasColumns(t) {
		return r.addSlot(e, t)
	}
	as, bs := make([]expr.Expr, t.NumField()), make([]expr.Expr, t.NumField())
	for i := range as {
		field, err := r.Field(e, t, i)
		if err == nil && field == nil {
			err = fmt.Errorf("the field %s is no column", t.Field(i).Name)
		}
		if err == nil {
			as[i], bs[i], err = r.open(field, t.Field(i).Type)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return r.Struct(t, func(i int) expr.Expr { return as[i] }), r.Struct(t, func(i int) expr.Expr { return bs[i] }), nil
}

func (r *reducer) addSlot(e expr.Expr, t reflect.Type) (a, b expr.Expr, err error) {
	nullable := encoder.HoldsNull(t)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	input, invalid, err := r.Read(e, t)
	if err != nil {
		return nil, nil, err
	}
	if invalid != nil {
		r.failures = append(r.failures, expr.Failure{When: invalid, Message: "A value does not fit in a " + t.String() + "."})
	}
	s := &slot{input: input, goType: t, a: expr.NewAttribute("a", input.Type(), nullable), b: expr.NewAttribute("b", input.Type(), nullable)}
	r.slots = append(r.slots, s)
	r.decodable.AddReferences(s.a, s.b)
	return s.a, s.b, nil
}

// leaves lists what a value has for each slot.
func leaves(e expr.Expr, t reflect.Type) (found []expr.Expr) {
	if !encoder.HasColumns(t) {
		return []expr.Expr{e}
	}
	for i := range t.NumField() {
		found = append(found, leaves(fieldOf(e, i), t.Field(i).Type)...)
	}
	return found
}

func (r *reducer) rebuild(a expr.Expr, t reflect.Type, aggregates map[expr.Expr]expr.Expr) expr.Expr {
	if !encoder.HasColumns(t) {
		return aggregates[a]
	}
	return r.Struct(t, func(i int) expr.Expr { return r.rebuild(fieldOf(a, i), t.Field(i).Type, aggregates) })
}

// aggregate gives nil unless it knows what a slot comes to.
func (r *reducer) aggregate(s *slot) expr.Expr {
	switch s.result {
	case s.a:
		return aggregateCall("first", s.input)
	case s.b:
		return aggregateCall("last", s.input)
	}
	if _, isChoice := s.result.(*expr.CaseWhen); isChoice {
		return r.pick(s)
	}
	return s.fold(s.result)
}

// fold recognises an operator whose operands may be swapped.
func (s *slot) fold(e expr.Expr) expr.Expr {
	operands := e.Children()
	if s.keepsLowBits(e) {
		if folded := s.fold(operands[0]); folded != nil {
			return e.WithChildren(append([]expr.Expr{folded}, operands[1:]...))
		}
		return nil
	}
	name := foldName(e)
	if name == "" {
		return nil
	}
	x, y, input := operands[0], operands[1], s.input
	if isCallOf(x, expr.GoInt64) && isCallOf(y, expr.GoInt64) && input.Type().Kind() == types.Decimal {
		x, y, input = x.Children()[0], y.Children()[0], x.WithChildren([]expr.Expr{input})
	}
	if (x != s.a || y != s.b) && (x != s.b || y != s.a) {
		return nil
	}
	return aggregateCall(name, input)
}

// keepsLowBits recognises the step that ends each operation on an unsigned type, and may as well end them all.
func (s *slot) keepsLowBits(e expr.Expr) bool {
	if mask, ok := e.(*expr.Arithmetic); ok && mask.Op == expr.BitwiseAnd && isUnsigned(s.goType) {
		literal, ok := mask.Right.(*expr.Literal)
		return ok && literal.Value == int64(1)<<s.goType.Bits()-1
	}
	return isCallOf(e, expr.GoUnsignedDecimal)
}

func isCallOf(e expr.Expr, name string) bool {
	call, ok := e.(*expr.Call)
	return ok && call.Function.Name() == name
}

func foldName(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.And:
		return "min"
	case *expr.Or:
		return "max"
	case *expr.Arithmetic:
		return map[expr.ArithmeticOp]string{
			expr.Add: expr.GoSum, expr.Multiply: expr.GoProduct, expr.BitwiseAnd: "bit_and", expr.BitwiseOr: "bit_or", expr.BitwiseXor: "bit_xor",
		}[e.Op]
	case *expr.Call:
		return map[string]string{
			expr.GoAdd: expr.GoSum, expr.GoMultiply: expr.GoProduct, expr.GoMin: expr.GoLeast, expr.GoMax: expr.GoGreatest,
			"math.Min": expr.GoMathLeast, "math.Max": expr.GoMathGreatest,
		}[e.Function.Name()]
	}
	return ""
}

// pick recognises a choice between the two values that follows from how they stand in one slot, its key.
func (r *reducer) pick(s *slot) expr.Expr {
	conditions := expr.References(s.result.(*expr.CaseWhen).Branches[0].When)
	at := slices.IndexFunc(r.slots, func(key *slot) bool { return conditions.Has(key.a.ID) })
	if at < 0 {
		return nil
	}
	key := r.slots[at]
	keeps, known := s.keeps(key)
	keyKeeps, keyKnown := key.keeps(key)
	isFloat := key.a.Type().Kind().IsFloating()
	if !isFloat { // Keys that are level cannot be told apart.
		keyKeeps = keyKeeps&^expr.Level | keeps&expr.Level
	}
	switch {
	case !known || !keyKnown || keeps != keyKeeps || key.a.Nullable():
		return nil
	case s == key && !isFloat && keeps&^expr.Level == expr.Below:
		return aggregateCall("min", s.input)
	case s == key && !isFloat && keeps&^expr.Level == expr.Above:
		return aggregateCall("max", s.input)
	}
	return aggregateCall(expr.GoPick, s.input, key.input, expr.NewLiteral(int64(keeps), types.Long))
}

// keeps gives the orders of the key for which the slot's result is its first value, if it is the second for the rest.
func (s *slot) keeps(key *slot) (orders expr.Order, known bool) {
	samples := map[expr.Order][2]float64{expr.Below: {0, 1}, expr.Level: {0, 0}, expr.Above: {1, 0}}
	if nan := math.NaN(); key.a.Type().Kind().IsFloating() {
		samples[expr.FirstIsNaN], samples[expr.SecondIsNaN], samples[expr.BothAreNaN] = [2]float64{nan, 0}, [2]float64{0, nan}, [2]float64{nan, nan}
	}
	for order, pair := range samples {
		trial := trial{key: key, pair: pair}
		switch chosen := trial.choose(s.result); {
		case trial.unknown || chosen != s.a && chosen != s.b:
			return 0, false
		case chosen == s.a:
			orders |= order
		}
	}
	return orders, true
}

func aggregateCall(name string, args ...expr.Expr) expr.Expr {
	function, ok := aggregate.Reducer(name)
	if !ok {
		function, _ = functions.Lookup(name)
	}
	signature, err := function.Bind(args)
	if err != nil {
		return nil
	}
	return &expr.AggregateCall{Function: function, Args: args, Signature: signature}
}
