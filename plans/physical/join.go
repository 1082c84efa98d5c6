package physical

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// JoinMethod is a join's algorithm.
type JoinMethod uint8

// The methods of a join.
const (
	// BroadcastHashJoin builds from a BroadcastExchange with that side's keys.
	BroadcastHashJoin JoinMethod = iota
	// ShuffledHashJoin builds a table for each pair of hash partitions.
	ShuffledHashJoin
	// SortMergeJoin merges pairs of hash partitions sorted by their keys, ascending with nulls first.
	SortMergeJoin
	// BroadcastNestedLoopJoin has no keys, and builds from a BroadcastExchange without any.
	BroadcastNestedLoopJoin
)

func (m JoinMethod) String() string {
	return [...]string{"BroadcastHashJoin", "ShuffledHashJoin", "SortMergeJoin", "BroadcastNestedLoopJoin"}[m]
}

// Join pairs the rows whose keys are equal and which meet Condition. Every
// method takes every type with either build side. A broadcast join has the
// partitions of its other side, and one more at the end if it gives build rows
// by themselves: the unmatched ones of an outer join, or a semi or anti join's.
type Join struct {
	Method      JoinMethod
	Type        logical.JoinType
	Left, Right Plan
	// LeftKeys and RightKeys have equal types.
	LeftKeys, RightKeys []expr.Expr
	// NullSafe is nil, or says for each key whether NULL matches NULL.
	NullSafe  []bool
	Condition expr.Expr
	BuildLeft bool
	// Hinted keeps the method and the build side as they are at run time.
	Hinted bool
	// NullAware makes a LeftAnti BroadcastHashJoin with one key, no condition
	// and a right build side mean NOT IN.
	NullAware bool
	Exists    *expr.Attribute
}

func (p *Join) Children() []Plan { return []Plan{p.Left, p.Right} }

func (p *Join) Output() []*expr.Attribute {
	return p.Type.Output(p.Left.Output(), p.Right.Output(), p.Exists)
}

// GivesBuildRowsAlone reports whether some build rows come out only once every probe has run.
func (p *Join) GivesBuildRowsAlone() bool {
	switch p.Type {
	case logical.Inner, logical.Cross:
		return false
	case logical.FullOuter:
		return true
	case logical.RightOuter:
		return !p.BuildLeft
	}
	return p.BuildLeft
}
