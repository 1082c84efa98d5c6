package planner

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
)

// smallBuild is a size, in bytes, below which building from the other side gains nothing.
const smallBuild = 1 << 18

func (p *planner) join(node *logical.Join) planned {
	join := &physical.Join{Type: node.Type, Exists: node.Exists}
	left, right := p.plan(node.Left), p.plan(node.Right)
	if node.LeftHint == logical.NestedLoopStrategy || node.RightHint == logical.NestedLoopStrategy {
		join.Condition = p.expression(node.Condition)
	} else {
		splitCondition(join, p.expression(node.Condition), expr.SetOf(left.Output()))
	}
	p.chooseMethod(join, node)
	if join.Method == physical.SortMergeJoin || join.Method == physical.ShuffledHashJoin {
		return p.shuffledJoin(join, node, left, right)
	}
	probe := left
	if join.Left, join.Right = left.Plan, right.Plan; join.BuildLeft {
		join.Left, probe = &physical.BroadcastExchange{Unary: left.unary(), Keys: join.LeftKeys}, right
	} else {
		join.Right = &physical.BroadcastExchange{Unary: right.unary(), Keys: join.RightKeys}
	}
	if join.GivesBuildRowsAlone() {
		return planned{Plan: join}
	}
	return planned{Plan: join, layout: probe.layout}
}

// splitCondition sets the join's keys, and leaves the rest of condition to be tested on each pair that they match.
func splitCondition(join *physical.Join, condition expr.Expr, left expr.IDSet) {
	if equality, ok := logical.AsNullAwareEquality(condition); ok && join.Type == logical.LeftAnti {
		if key, ok := logical.AsJoinKey(equality, left); ok && !key.NullSafe {
			addKey(join, key)
			join.NullAware = true
			return
		}
	}
	conjuncts := expr.Conjuncts(condition)
	var rest []expr.Expr
	for i, conjunct := range conjuncts {
		if key, ok := logical.AsJoinKey(conjunct, left); ok && (i == 0 || !expr.MayFail(conjunct) || len(rest) == 0 && isPlainKey(conjunct)) {
			addKey(join, key)
		} else {
			rest = append(rest, conjunct)
		}
	}
	if len(join.LeftKeys) == 0 {
		addGuardedKey(join, conjuncts, left)
	}
	join.Condition = expr.Conjunction(rest)
}

// isPlainKey reports whether e can fail only by a cast or an overflowing sum. The keys before such a
// key are not taken to guard it, as in Spark: hashing on them alone could make the join quadratic.
func isPlainKey(e expr.Expr) bool {
	switch e := e.(type) {
	case *expr.Comparison, *expr.Cast:
	case *expr.Arithmetic:
		if e.Op != expr.Add && e.Op != expr.Subtract {
			return !expr.MayFail(e)
		}
	default:
		return !expr.MayFail(e)
	}
	return !slices.ContainsFunc(e.Children(), func(child expr.Expr) bool { return !isPlainKey(child) })
}

// addGuardedKey saves a nested loop by taking an equality that can fail as the
// key. Each side of it is evaluated only where the earlier tests of that side alone hold.
func addGuardedKey(join *physical.Join, conjuncts []expr.Expr, left expr.IDSet) {
	guarded := func(key expr.Expr, guards []expr.Expr) expr.Expr {
		if len(guards) == 0 {
			return key
		}
		return &expr.CaseWhen{Branches: []expr.Branch{{When: expr.Conjunction(guards), Then: key}}}
	}
	var leftGuards, rightGuards []expr.Expr
	for _, conjunct := range conjuncts {
		key, isKey := logical.AsJoinKey(conjunct, left)
		switch {
		case isKey:
			addKey(join, logical.JoinKey{Left: guarded(key.Left, leftGuards), Right: guarded(key.Right, rightGuards), NullSafe: key.NullSafe})
			return
		case expr.Volatile(conjunct):
		case left.Covers(conjunct):
			leftGuards = append(leftGuards, conjunct)
		case !left.Touches(conjunct):
			rightGuards = append(rightGuards, conjunct)
		}
	}
}

func addKey(join *physical.Join, key logical.JoinKey) {
	if key.NullSafe && join.NullSafe == nil {
		join.NullSafe = make([]bool, len(join.LeftKeys))
	}
	if join.NullSafe != nil {
		join.NullSafe = append(join.NullSafe, key.NullSafe)
	}
	join.LeftKeys, join.RightKeys = append(join.LeftKeys, key.Left), append(join.RightKeys, key.Right)
}

func (p *planner) chooseMethod(join *physical.Join, node *logical.Join) {
	if join.NullAware {
		join.Method = physical.BroadcastHashJoin
		return
	}
	buildBytes := p.chooseBuildSide(join, node)
	join.Hinted = node.LeftHint != logical.AnyStrategy || node.RightHint != logical.AnyStrategy
	hinted := func(strategy logical.JoinStrategy) bool {
		if (node.LeftHint == strategy) != (node.RightHint == strategy) {
			join.BuildLeft = node.LeftHint == strategy
		}
		return node.LeftHint == strategy || node.RightHint == strategy
	}
	sortable := !slices.ContainsFunc(join.LeftKeys, func(key expr.Expr) bool { return !types.Orderable(key.Type()) })
	threshold := float64(p.settings.BroadcastThreshold)
	switch broadcast := hinted(logical.BroadcastStrategy); {
	case len(join.LeftKeys) == 0:
		join.Method = physical.BroadcastNestedLoopJoin
	case broadcast:
		join.Method = physical.BroadcastHashJoin
	case sortable && hinted(logical.SortMergeStrategy):
		join.Method, join.BuildLeft = physical.SortMergeJoin, false
	case hinted(logical.ShuffleHashStrategy):
		join.Method = physical.ShuffledHashJoin
	case buildBytes <= threshold && !p.isBuildBound(join, node):
		join.Method = physical.BroadcastHashJoin
	case !sortable, !p.settings.PreferSortMergeJoin && buildBytes <= threshold*float64(p.settings.ShufflePartitions):
		join.Method = physical.ShuffledHashJoin
	default:
		join.Method, join.BuildLeft = physical.SortMergeJoin, false
	}
}

// largeBuild is a number of rows that cost more to hash on one core, as a broadcast does, than to shuffle.
const largeBuild = 2_000_000

// isBuildBound reports whether the build side is large, and the other so little larger that a shuffled hash join is faster.
func (p *planner) isBuildBound(join *physical.Join, node *logical.Join) bool {
	build, probe := node.Right, node.Left
	if join.BuildLeft {
		build, probe = probe, build
	}
	return !p.settings.PreferSortMergeJoin && p.estimator.Rows(build) >= largeBuild && p.estimator.Bytes(probe) <= 2*p.estimator.Bytes(build)
}

// chooseBuildSide picks the smaller side and returns its size. The side whose
// rows an outer, semi or anti join keeps must be well smaller, since building from it loses their order.
func (p *planner) chooseBuildSide(join *physical.Join, node *logical.Join) float64 {
	left, right := p.estimator.Bytes(node.Left), p.estimator.Bytes(node.Right)
	switch node.Type {
	case logical.Inner, logical.Cross, logical.FullOuter:
		join.BuildLeft = left < right
	case logical.RightOuter:
		join.BuildLeft = left <= max(2*right, smallBuild)
	default:
		join.BuildLeft = right > max(2*left, smallBuild)
	}
	if join.BuildLeft {
		return left
	}
	return right
}

func (p *planner) shuffledJoin(join *physical.Join, node *logical.Join, left, right planned) planned {
	partitions := p.settings.ShufflePartitions
	if left.layout.hashedBy(join.LeftKeys) {
		partitions = left.layout.partitions
	} else if right.layout.hashedBy(join.RightKeys) {
		partitions = right.layout.partitions
	}
	prepare := func(side planned, rows logical.Plan, keys []expr.Expr) physical.Plan {
		if !side.layout.hashedBy(keys) || side.layout.partitions != partitions {
			side = p.shared(hashed(side, keys, partitions), &logical.Repartition{By: keys, Child: rows})
		}
		if join.Method == physical.SortMergeJoin {
			side = sorted(side, ascending(keys), false)
		}
		return side.Plan
	}
	join.Left, join.Right = prepare(left, node.Left, join.LeftKeys), prepare(right, node.Right, join.RightKeys)

	partitioning := physical.Partitioning{Kind: physical.HashPartitioning, Keys: join.LeftKeys, Partitions: partitions}
	switch join.Type {
	case logical.FullOuter:
		return planned{Plan: join}
	case logical.RightOuter:
		partitioning.Keys = join.RightKeys
	}
	result := planned{Plan: join, layout: layoutOf(partitioning)}
	if join.Type == logical.Inner || join.Type == logical.Cross {
		for i, key := range join.RightKeys {
			result.layout.keys[i] = append(result.layout.keys[i], key)
		}
	}
	return result
}
