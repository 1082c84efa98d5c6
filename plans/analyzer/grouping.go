package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

const groupingIDName = "spark_grouping_id"

// groupBy is a resolved GROUP BY clause.
type groupBy struct {
	keys []expr.Expr
	// sets, for grouping sets, lists the positions in keys of each one's members.
	sets [][]int
}

// grouping says how expressions over the rows of an Aggregate's input become expressions over its groups.
type grouping struct {
	b *binder
	// keys are over the input. values are what the Aggregate groups by for each: the same, or an Expand's columns.
	keys, values []expr.Expr
	// id is nil without grouping sets. It has a bit for each key, set where the key is not in the row's set.
	id *expr.Attribute
	// keyColumns finds the keys that are plain columns, and computedKeys lists the positions of the rest.
	keyColumns   map[expr.ID]int
	computedKeys []int
}

func (b *binder) newGrouping(keys, values []expr.Expr, id *expr.Attribute) *grouping {
	g := &grouping{b: b, keys: keys, values: values, id: id, keyColumns: map[expr.ID]int{}}
	for i, key := range keys {
		if column, ok := key.(*expr.Attribute); ok {
			g.keyColumns[column.ID] = i
		} else if !expr.Foldable(key) || id != nil {
			g.computedKeys = append(g.computedKeys, i)
		}
	}
	return g
}

// group builds an Aggregate, with no List yet.
func (b *binder) group(by groupBy, input logical.Plan) (*logical.Aggregate, *grouping) {
	if by.sets == nil {
		return &logical.Aggregate{GroupBy: by.keys, Child: input}, b.newGrouping(by.keys, by.keys, nil)
	}
	if len(by.keys) > 64 {
		fail("GROUPING_SIZE_LIMIT_EXCEEDED", "Grouping sets size cannot be greater than 64.")
	}
	aliases := mapped(by.keys, func(key expr.Expr) expr.Expr { return expr.NewAlias(key, b.printer.Text(key)) })
	values := mapped(expr.ToAttributes(aliases), func(key *expr.Attribute) *expr.Attribute { return expr.NewAttribute(key.Name, key.DataType, true) })
	id := expr.NewAttribute(groupingIDName, types.Long, false)
	added := append(slices.Clip(values), id)
	columns := input.Output()
	expand := &logical.Expand{Child: &logical.Project{List: slices.Concat(expr.Exprs(columns), aliases), Child: input}}
	seen := map[int64]bool{}
	for _, set := range by.sets {
		projection, bits := expr.Exprs(columns), int64(0)
		for i, alias := range aliases {
			if bits <<= 1; slices.Contains(set, i) {
				projection = append(projection, expr.ToAttribute(alias))
			} else {
				projection, bits = append(projection, null(alias.Type())), bits|1
			}
		}
		expand.Projections, seen[bits] = append(expand.Projections, append(projection, long(bits))), true
	}
	if len(seen) < len(by.sets) {
		// A set that is listed twice gives its rows twice.
		added = append(added, expr.NewAttribute("_gen_grouping_pos", types.Long, false))
		for i := range expand.Projections {
			expand.Projections[i] = append(expand.Projections[i], long(int64(i)))
		}
	}
	expand.Attributes = slices.Concat(columns, added)
	return &logical.Aggregate{GroupBy: expr.Exprs(added), Child: expand}, b.newGrouping(by.keys, expr.Exprs(values), id)
}

// groupingOf undoes group, and also gives the input that it was given.
func (b *binder) groupingOf(aggregate *logical.Aggregate) (*grouping, logical.Plan) {
	count := slices.IndexFunc(aggregate.GroupBy, func(key expr.Expr) bool {
		column, ok := key.(*expr.Attribute)
		return ok && column.Name == groupingIDName
	})
	expand, ok := aggregate.Child.(*logical.Expand)
	if !ok || count < 0 {
		return b.newGrouping(aggregate.GroupBy, aggregate.GroupBy, nil), aggregate.Child
	}
	project := expand.Child.(*logical.Project)
	keys := mapped(project.List[len(project.List)-count:], expr.Unalias)
	return b.newGrouping(keys, aggregate.GroupBy[:count], aggregate.GroupBy[count].(*expr.Attribute)), project.Child
}

// sameMeaning is expr.Equal but for the order of commutative operands and the names of lambdas' parameters.
func sameMeaning(a, b expr.Expr) bool {
	var parameters map[expr.ID]expr.ID
	var decide func(a, b expr.Expr) (equal, decided bool)
	swapped := func(aLeft, aRight, bLeft, bRight expr.Expr) (equal, decided bool) {
		equal = expr.EqualExcept(aLeft, bRight, decide) && expr.EqualExcept(aRight, bLeft, decide)
		return equal, equal
	}
	decide = func(a, other expr.Expr) (equal, decided bool) {
		switch a := a.(type) {
		case *expr.Arithmetic:
			if b := other.(*expr.Arithmetic); a.Op == b.Op && a.Try == b.Try && (a.Op == expr.Add || a.Op == expr.Multiply) {
				return swapped(a.Left, a.Right, b.Left, b.Right)
			}
		case *expr.Comparison:
			if b := other.(*expr.Comparison); a.Op.Flip() == b.Op {
				return swapped(a.Left, a.Right, b.Left, b.Right)
			}
		case *expr.And, *expr.Or:
			x, y := a.Children(), other.Children()
			return swapped(x[0], x[1], y[0], y[1])
		case *expr.Call:
			x, isAlias := a.Function.(expr.Aliased)
			if y, ok := other.(*expr.Call).Function.(expr.Aliased); isAlias && ok && x != y && x.Original() == y.Original() && !a.Signature.Volatile {
				return slices.EqualFunc(a.Args, other.Children(), func(a, b expr.Expr) bool { return expr.EqualExcept(a, b, decide) }), true
			}
		case *expr.Lambda:
			if parameters == nil {
				parameters = map[expr.ID]expr.ID{}
			}
			for i, parameter := range other.(*expr.Lambda).Params {
				parameters[parameter.ID] = a.Params[min(i, len(a.Params)-1)].ID
			}
		case *expr.LambdaVariable:
			id := other.(*expr.LambdaVariable).ID
			return id == a.ID || parameters[id] == a.ID, true
		case *expr.Subquery:
			b := other.(*expr.Subquery)
			return a.Kind == b.Kind && slices.EqualFunc(a.Children(), b.Children(), expr.Equal) &&
				logical.SameResult(a.Plan.(logical.Plan), b.Plan.(logical.Plan)), true
		}
		return false, false
	}
	return expr.EqualExcept(a, b, decide)
}

// indexOf gives the position of the key that e is, or -1.
func (g *grouping) indexOf(e expr.Expr) int {
	if column, ok := e.(*expr.Attribute); ok {
		if i, ok := g.keyColumns[column.ID]; ok {
			return i
		}
		return -1
	}
	for _, i := range g.computedKeys {
		if sameMeaning(g.keys[i], e) {
			return i
		}
	}
	return -1
}

// rewrite passes each largest part of e that has one value per group through
// emit, and each column outside those parts through stray.
func (g *grouping) rewrite(e expr.Expr, emit func(expr.Expr) expr.Expr, stray func(*expr.Attribute) expr.Expr) expr.Expr {
	var visit func(node expr.Expr) expr.Expr
	visit = func(node expr.Expr) expr.Expr {
		if i := g.indexOf(node); i >= 0 {
			if g.id == nil && is[*expr.Attribute](node) {
				return emit(node)
			}
			return emit(g.values[i])
		}
		switch node := node.(type) {
		case *expr.AggregateCall:
			return emit(node)
		case *groupingCall:
			return emit(g.groupingValue(node))
		case *expr.Attribute:
			return stray(node)
		case *expr.WindowCall:
			children := node.Children()
			parts := append([]expr.Expr{replaceChildren(node.Function, visit)}, children[1:]...)
			for i, part := range parts[1:] {
				parts[i+1] = replace(part, visit)
			}
			return node.WithChildren(parts)
		}
		return nil
	}
	return replace(unspelled(e), visit)
}

// groupingCall is grouping(key) or grouping_id(keys), until its Aggregate is known.
type groupingCall struct {
	args []expr.Expr
	isID bool
}

func (e *groupingCall) Children() []expr.Expr { return e.args }
func (e *groupingCall) Nullable() bool        { return false }
func (e *groupingCall) WithChildren(c []expr.Expr) expr.Expr {
	return &groupingCall{args: c, isID: e.isID}
}

func (e *groupingCall) Type() types.DataType {
	if e.isID {
		return types.Long
	}
	return types.Byte
}

func (e *groupingCall) String() string {
	if e.isID {
		return expr.SQL(expr.CallNamed("grouping_id", e.args...))
	}
	return expr.SQL(expr.CallNamed("grouping", e.args...))
}

func (s *scope) groupingCall(call *expr.FunctionCall) expr.Expr {
	resolved := &groupingCall{args: s.argumentScope(true).expandArguments(call.Args, false), isID: len(call.Name) > len("grouping")}
	if !resolved.isID {
		check(expr.CheckArgCount("grouping", resolved.args, 1, 1))
	}
	return s.remember(resolved)
}

func (g *grouping) groupingValue(call *groupingCall) expr.Expr {
	if g.id == nil {
		g.b.refuseSpecial(call, "")
	}
	if call.isID {
		if len(call.args) > 0 && !slices.EqualFunc(call.args, g.keys, sameMeaning) {
			g.b.failAt(call, "GROUPING_ID_COLUMN_MISMATCH", "The columns of %s do not match the grouping columns.", expr.Quote(call))
		}
		return g.id
	}
	i := g.indexOf(call.args[0])
	if i < 0 {
		g.b.failAt(call, "GROUPING_COLUMN_MISMATCH", "The column of %s is not among the grouping columns.", expr.Quote(call))
	}
	bit := &expr.Arithmetic{Op: expr.BitwiseAnd, Left: g.id, Right: long(1 << (len(g.keys) - 1 - i)), Result: types.Long}
	return ifElse(expr.Operation("=", bit, long(0)), expr.NewLiteral(int64(0), types.Byte), expr.NewLiteral(int64(1), types.Byte))
}
