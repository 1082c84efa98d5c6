package physical

import "gospark/plans/logical"

// Pipelines gives the n of *(n) for each operator that is fused in a
// whole-stage pipeline. As in Spark, a pipeline is numbered after those that
// feed it, from left to right. Subqueries are numbered by calls of their own.
func Pipelines(root Plan) map[Plan]int {
	numbers, count := map[Plan]int{}, 0
	var start func(Plan)
	var extend func(Plan, []Plan) []Plan
	start = func(p Plan) {
		if _, done := numbers[p]; done {
			return
		}
		if !fuses(p) || isLocalScan(p) {
			for _, child := range p.Children() {
				start(child)
			}
			return
		}
		members := extend(p, nil)
		count++
		for _, member := range members {
			numbers[member] = count
		}
	}
	extend = func(p Plan, members []Plan) []Plan {
		members = append(members, p)
		for _, child := range p.Children() {
			if fuses(child) && !separatesInputs(p) {
				members = extend(child, members)
			} else {
				start(child)
			}
		}
		return members
	}
	start(root)
	return numbers
}

func fuses(p Plan) bool {
	switch p := p.(type) {
	case *Range, *Filter, *Project, *Expand, *Generate, *Sample, *Sort, *Join:
		return true
	case *Aggregate:
		return !p.Sorted && !p.HoldsObjects()
	case *ObjectOperator:
		return p.Operator.Kind <= logical.MapElements
	case *Limit:
		return p.Kind != CollectLimit
	case *Scan:
		return isLocalScan(p) || p.Source.Describe().Kind == logical.RDDSource
	}
	return isLocalScan(p)
}

func isLocalScan(p Plan) bool {
	switch p := p.(type) {
	case *LocalTableScan:
		return true
	case *Scan:
		return p.Source.Describe().Kind == logical.LocalSource
	}
	return false
}

func separatesInputs(p Plan) bool {
	join, ok := p.(*Join)
	return ok && (join.Method == SortMergeJoin || join.Method == ShuffledHashJoin)
}
