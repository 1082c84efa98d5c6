package exec

import (
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
)

// join is an opened physical.Join, seen as a build side and a probe side.
type join struct {
	*physical.Join
	// planned is the join before it was adapted.
	planned      *physical.Join
	build, probe keyed
	// condition is nil if keys alone decide. It reads conditionColumns of the probe side and then of the build side.
	condition        compiler[*eval.Filter]
	conditionColumns [2][]int
	// band is nil unless the condition bounds one side by the other.
	band *band
}

// joinSide is one input of a join, not yet opened.
type joinSide struct {
	plan physical.Plan
	keys []expr.Expr
}

func sidesOf(p *physical.Join) (build, probe joinSide) {
	left, right := joinSide{p.Left, p.LeftKeys}, joinSide{p.Right, p.RightKeys}
	if p.BuildLeft {
		return left, right
	}
	return right, left
}

func (r *run) openSide(p *physical.Join, side joinSide, sieves []*sieve) (keyed, error) {
	in, err := r.open(side.plan, sievesOn(side.plan, sieves))
	if err != nil {
		return keyed{}, err
	}
	return r.withKeys(p, in, side.plan.Output(), side.keys)
}

func (r *run) openJoin(p *physical.Join, sieves []*sieve) (stream, error) {
	if p.Method == physical.BroadcastHashJoin || p.Method == physical.BroadcastNestedLoopJoin {
		return r.openBroadcastJoin(&join{Join: p, planned: p}, sieves)
	}
	return r.openShuffledJoin(p, sieves)
}

func (r *run) prepareCondition(j *join) (err error) {
	build, probe := sidesOf(j.Join)
	r.report.list(j.Join, "%s", [...]string{
		physical.BroadcastHashJoin:       "look each row up in the broadcast hash table",
		physical.ShuffledHashJoin:        "build the partition's hash table, and look each row up in it",
		physical.SortMergeJoin:           "merge each row with the sorted rows of the other side",
		physical.BroadcastNestedLoopJoin: "pair each row with every broadcast row",
	}[j.Method])
	if j.Condition == nil {
		return nil
	}
	read := expr.References(j.Condition)
	var input []*expr.Attribute
	for side, plan := range []physical.Plan{probe.plan, build.plan} {
		for position, attribute := range plan.Output() {
			if read.Touches(attribute) {
				j.conditionColumns[side], input = append(j.conditionColumns[side], position), append(input, attribute)
			}
		}
	}
	j.band = r.newBand(j.Condition, input[:len(j.conditionColumns[0])], input[len(j.conditionColumns[0]):])
	j.condition, err = r.filter(j.Join, j.Condition, input)
	return err
}

func (j *join) dropsUnmatchedProbeRows() bool {
	return j.Type == logical.LeftSemi || !j.givesProbeRowsAlone()
}

// givesProbeRowsAlone is GivesBuildRowsAlone for the other side.
func (j *join) givesProbeRowsAlone() bool {
	mirrored := physical.Join{Type: j.Type, BuildLeft: !j.BuildLeft}
	return mirrored.GivesBuildRowsAlone()
}

func (j *join) nullSafe(key int) bool { return j.NullSafe != nil && j.NullSafe[key] }
