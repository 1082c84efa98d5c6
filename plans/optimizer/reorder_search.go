package optimizer

import (
	"slices"

	"gospark/plans/estimate"
)

// joinTree is an order of joining some inputs. A single input has no left or right.
type joinTree struct {
	inputs      inputSet
	left, right *joinTree
	rows, cost  float64
	// crossJoins counts the joins in the tree that have no test at all.
	crossJoins int
}

const (
	// buildCost is that of putting a row in a hash table, where probing with one or giving one costs 1.
	buildCost = 8
	// maxExhaustiveInputs is the most inputs for which every order is priced.
	maxExhaustiveInputs = 10
)

// price fills in the estimates of a tree that gather made.
func (g *joinGraph) price(tree *joinTree) {
	if tree.left == nil {
		*tree = *g.leaf(tree.inputs.first())
		return
	}
	g.price(tree.left)
	g.price(tree.right)
	*tree = g.join(tree.left, tree.right)
}

func (g *joinGraph) leaf(i int) *joinTree {
	return &joinTree{inputs: 1 << i, rows: g.estimator.Rows(g.inputs[i])}
}

func (g *joinGraph) join(left, right *joinTree) joinTree {
	pairs := make([]estimate.KeyPair, 0, 8)
	for _, class := range g.classes {
		if class.inputs&left.inputs != 0 && class.inputs&right.inputs != 0 {
			pairs = append(pairs, estimate.KeyPair{Left: class.narrowest(left.inputs).key, Right: class.narrowest(right.inputs).key})
		}
	}
	selectivity, tested := 1.0, false
	for i := range g.tests {
		switch test := &g.tests[i]; {
		case !test.runsAt(left.inputs, right.inputs):
		case test.sides[0] != 0 && test.sides[0].within(left.inputs) && test.sides[1].within(right.inputs):
			pairs = append(pairs, estimate.KeyPair{Left: test.keys[0], Right: test.keys[1]})
		case test.sides[0] != 0 && test.sides[1].within(left.inputs) && test.sides[0].within(right.inputs):
			pairs = append(pairs, estimate.KeyPair{Left: test.keys[1], Right: test.keys[0]})
		default:
			selectivity, tested = selectivity*test.selectivity, true
		}
	}
	matches := estimate.JoinRows(left.rows, right.rows, pairs)
	tree := joinTree{
		inputs: left.inputs | right.inputs, left: left, right: right, rows: max(matches*selectivity, min(1, matches)),
		cost:       left.cost + right.cost + max(left.rows, right.rows) + buildCost*min(left.rows, right.rows) + matches,
		crossJoins: left.crossJoins + right.crossJoins,
	}
	if len(pairs) == 0 && !tested {
		tree.crossJoins++
	}
	return tree
}

func (g *joinGraph) search() *joinTree {
	if len(g.inputs) <= maxExhaustiveInputs {
		if best := g.searchAll(); best != nil {
			return best
		}
	}
	return g.searchGreedily()
}

// searchAll finds the cheapest order without a cross join for each set of inputs, from those of its subsets.
func (g *joinGraph) searchAll() *joinTree {
	best := make([]*joinTree, 1<<len(g.inputs))
	for set := inputSet(1); int(set) < len(best); set++ {
		lowest := set & -set
		if set == lowest {
			best[set] = g.leaf(set.first())
			continue
		}
		var cheapest joinTree
		for rest, part := set^lowest, set^lowest; part > 0; part = (part - 1) & rest {
			if left, right := best[set^part], best[part]; left != nil && right != nil {
				if tree := g.join(left, right); tree.crossJoins == 0 && (cheapest.left == nil || tree.cost < cheapest.cost) {
					cheapest = tree
				}
			}
		}
		if cheapest.left != nil {
			best[set] = new(cheapest)
		}
	}
	return best[len(best)-1]
}

// searchGreedily keeps making the join that gives the fewest rows, and a cross join only when there is no other.
func (g *joinGraph) searchGreedily() *joinTree {
	trees := make([]*joinTree, len(g.inputs))
	for i := range trees {
		trees[i] = g.leaf(i)
	}
	isCross := func(t *joinTree) bool { return t.crossJoins > t.left.crossJoins+t.right.crossJoins }
	work := func(t *joinTree) float64 { return t.cost - t.left.cost - t.right.cost - max(t.left.rows, t.right.rows) }
	for len(trees) > 1 {
		var next *joinTree
		for i, left := range trees {
			for _, right := range trees[i+1:] {
				tree := g.join(left, right)
				if next == nil || isCross(next) && !isCross(&tree) || isCross(next) == isCross(&tree) && work(&tree) < work(next) {
					next = new(tree)
				}
			}
		}
		trees = append(slices.DeleteFunc(trees, func(t *joinTree) bool { return t == next.left || t == next.right }), next)
	}
	return trees[0]
}
