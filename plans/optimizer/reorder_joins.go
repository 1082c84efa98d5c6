package optimizer

import (
	"math/bits"
	"slices"

	"gospark/plans/estimate"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// reorderJoins chooses, from estimates, the order of each run of three or more inner joins' inputs.
func reorderJoins(_ *optimizer, plan logical.Plan) logical.Plan {
	return reorderUnder(plan, estimate.New())
}

func reorderUnder(p logical.Plan, estimator *estimate.Estimator) logical.Plan {
	reorder := func(child logical.Plan) logical.Plan { return reorderUnder(child, estimator) }
	join, ok := p.(*logical.Join)
	if !ok || !isReorderable(join) {
		return logical.MapChildren(p, reorder)
	}
	g := &joinGraph{estimator: estimator}
	written := g.gather(join)
	if len(g.inputs) < 3 {
		return logical.MapChildren(p, reorder)
	}
	inputs, inputsChanged := expr.MapSlice(g.inputs, reorder)
	g.inputs = inputs
	g.connect()
	best := g.search()
	// The margin keeps an order from changing for a difference that estimates cannot show.
	if g.price(written); best.cost > 0.9*written.cost && best.crossJoins >= written.crossJoins {
		if best = written; !inputsChanged && !g.hasKeylessJoin {
			return p
		}
	}
	return projected(g.build(best), p.Output())
}

func isReorderable(join *logical.Join) bool {
	return isInner(join) && !isHinted(join) && (join.Condition == nil || !expr.Volatile(join.Condition))
}

// inputSet has a bit for each of some inputs of a joinGraph.
type inputSet uint64

const maxJoinInputs = 64

func (s inputSet) within(other inputSet) bool { return s&^other == 0 }
func (s inputSet) first() int                 { return bits.TrailingZeros64(uint64(s)) }

// joinGraph is some inputs, and the tests that join them.
type joinGraph struct {
	estimator *estimate.Estimator
	inputs    []logical.Plan
	joins     int
	// hasKeylessJoin says that some join, as written, has no equality, though others may imply one for it.
	hasKeylessJoin bool
	tests          []joinTest
	// classes are the sets of columns that equalities make equal.
	classes []joinClass
}

// joinTest is a conjunct that can run once the inputs in needs are joined.
type joinTest struct {
	conjunct expr.Expr
	needs    inputSet
	// A test that compares two expressions for equality has their inputs in sides, and their descriptions in keys.
	sides       [2]inputSet
	keys        [2]estimate.Key
	selectivity float64
}

type joinClass struct {
	inputs  inputSet
	members []classMember
}

type classMember struct {
	column *expr.Attribute
	input  inputSet
	key    estimate.Key
}

// gather adds the inputs and tests of p, and returns the order in which p joins them.
func (g *joinGraph) gather(p logical.Plan) *joinTree {
	below := p
	if project, ok := p.(*logical.Project); ok && all(project.List, isColumn) {
		below = project.Child
	}
	join, ok := below.(*logical.Join)
	if !ok || !isReorderable(join) || g.joins == maxJoinInputs-1 {
		g.inputs = append(g.inputs, p)
		return &joinTree{inputs: 1 << (len(g.inputs) - 1)}
	}
	g.joins++
	tree := &joinTree{left: g.gather(join.Left), right: g.gather(join.Right)}
	tree.inputs = tree.left.inputs | tree.right.inputs
	keyless := true
	for _, conjunct := range expr.Conjuncts(join.Condition) {
		g.tests = append(g.tests, joinTest{conjunct: conjunct, needs: tree.inputs})
		if test, ok := conjunct.(*expr.Comparison); ok && test.Op == expr.Eq {
			keyless = false
		}
	}
	g.hasKeylessJoin = g.hasKeylessJoin || keyless
	return tree
}

// connect works out what each test needs. One that can fail goes on waiting for all the inputs
// of the join that it came from, which guarded it, unless only a cross join could do without it.
func (g *joinGraph) connect() {
	owners := map[expr.ID]inputSet{}
	for i, input := range g.inputs {
		g.estimator.Rows(input)
		for _, column := range input.Output() {
			owners[column.ID] = 1 << i
		}
	}
	inputsOf := func(e expr.Expr) (set inputSet) {
		for _, column := range expr.Collect[*expr.Attribute](e) {
			set |= owners[column.ID]
		}
		return set
	}
	var others []joinTest
	for _, test := range g.tests {
		if left, right, ok := equalColumns(test.conjunct); ok && owners[left.ID] != owners[right.ID] {
			g.equate(g.member(left, owners[left.ID]), g.member(right, owners[right.ID]))
			continue
		}
		if reads := inputsOf(test.conjunct); reads != 0 && !expr.MayFail(test.conjunct) {
			test.needs = reads
		}
		test.selectivity = g.estimator.Selectivity([]expr.Expr{test.conjunct})
		if equality, ok := test.conjunct.(*expr.Comparison); ok && (equality.Op == expr.Eq || equality.Op == expr.EqNullSafe) {
			g.describeSides(&test, equality, inputsOf(equality.Left), inputsOf(equality.Right))
		}
		others = append(others, test)
	}
	g.tests = others
	for i, test := range g.tests {
		if reads := test.sides[0] | test.sides[1]; reads != 0 && test.needs != reads && !g.keyed(reads, test.needs) {
			g.tests[i].needs = reads
		}
	}
}

func (g *joinGraph) describeSides(test *joinTest, equality *expr.Comparison, left, right inputSet) {
	if left != 0 && right != 0 && left&right == 0 {
		test.sides = [2]inputSet{left, right}
		test.keys = [2]estimate.Key{g.key(equality.Left, left), g.key(equality.Right, right)}
	}
}

func (g *joinGraph) key(e expr.Expr, inputs inputSet) estimate.Key {
	return g.estimator.Key(e, g.estimator.Rows(g.inputs[inputs.first()]))
}

func (g *joinGraph) member(column *expr.Attribute, input inputSet) classMember {
	return classMember{column: column, input: input, key: g.key(column, input)}
}

// equate puts two columns, and those that they are already known to equal, in one class.
func (g *joinGraph) equate(a, b classMember) {
	var merged joinClass
	for _, member := range []classMember{a, b} {
		has := func(class joinClass) bool {
			return slices.ContainsFunc(class.members, func(m classMember) bool { return m.column.ID == member.column.ID })
		}
		if i := slices.IndexFunc(g.classes, has); i >= 0 {
			merged.inputs, merged.members = merged.inputs|g.classes[i].inputs, append(merged.members, g.classes[i].members...)
			g.classes = slices.Delete(g.classes, i, i+1)
		} else if !has(merged) {
			merged.inputs, merged.members = merged.inputs|member.input, append(merged.members, member)
		}
	}
	g.classes = append(g.classes, merged)
}

// keyed reports whether equalities that cannot fail link all the inputs in set, through those in scope.
func (g *joinGraph) keyed(set, scope inputSet) bool {
	reached := set & -set
	for previous := inputSet(0); reached != previous; {
		previous = reached
		for _, class := range g.classes {
			if class.inputs&reached != 0 {
				reached |= class.inputs & scope
			}
		}
		for _, test := range g.tests {
			if test.needs == test.sides[0]|test.sides[1] && test.needs&reached != 0 {
				reached |= test.needs & scope
			}
		}
	}
	return set.within(reached)
}

// narrowest returns the class's member with the fewest values among these inputs.
func (c joinClass) narrowest(inputs inputSet) *classMember {
	var best *classMember
	for i := range c.members {
		if member := &c.members[i]; member.input&inputs != 0 && (best == nil || member.key.Narrower(best.key)) {
			best = member
		}
	}
	return best
}

// runsAt reports whether test belongs to the join of left and right.
func (t *joinTest) runsAt(left, right inputSet) bool {
	return t.needs.within(left|right) && !t.needs.within(left) && !t.needs.within(right)
}

// build makes the plan for tree, with the larger side of each join on the left.
func (g *joinGraph) build(tree *joinTree) logical.Plan {
	if tree.left == nil {
		return g.buildInput(tree.inputs)
	}
	left, right := tree.left, tree.right
	if left.rows < right.rows {
		left, right = right, left
	}
	var conjuncts []expr.Expr
	for _, class := range g.classes {
		if a, b := class.narrowest(left.inputs), class.narrowest(right.inputs); a != nil && b != nil {
			conjuncts = append(conjuncts, compare(expr.Eq, a.column, b.column))
		}
	}
	for _, test := range g.tests {
		if test.runsAt(left.inputs, right.inputs) {
			conjuncts = append(conjuncts, test.conjunct)
		}
	}
	return &logical.Join{Type: logical.Inner, Left: g.build(left), Right: g.build(right), Condition: expr.Conjunction(conjuncts)}
}

// buildInput filters an input by the tests that need no other, and by the equalities among its own columns.
func (g *joinGraph) buildInput(input inputSet) logical.Plan {
	var conjuncts []expr.Expr
	for _, class := range g.classes {
		first := class.narrowest(input)
		for _, member := range class.members {
			if member.input == input && member.column != first.column {
				conjuncts = append(conjuncts, compare(expr.Eq, first.column, member.column))
			}
		}
	}
	for _, test := range g.tests {
		if test.needs == input {
			conjuncts = append(conjuncts, test.conjunct)
		}
	}
	return filtered(g.inputs[input.first()], conjuncts)
}
