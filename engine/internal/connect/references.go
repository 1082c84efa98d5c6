package connect

import (
	"errors"
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// isReferenceRefused reports whether Spark Connect could not place a df.Col. It is stricter than Spark
// itself: it gives up when df is in a plan twice, as after a join with its own aggregate, or is under a union.
func isReferenceRefused(err error) bool {
	failure, ok := errors.AsType[*sqlerr.Error](err)
	return ok && (failure.Condition == "AMBIGUOUS_COLUMN_REFERENCE" || failure.Condition == "CANNOT_RESOLVE_DATAFRAME_COLUMN")
}

// nameSuffices reports whether a df.Col in a step can mean only the one input column that has its name.
func nameSuffices(step logical.Plan, reference *expr.UnresolvedAttribute) bool {
	origin, ok := reference.Origin.(*logical.Frame)
	if !ok {
		return false
	}
	origin = sourceOfColumns(origin)
	isName := func(name string) bool { return strings.EqualFold(name, reference.Parts[0]) }
	matches, readsOrigin, isHidden := 0, false, false
	for _, input := range step.Children() {
		if input.(*logical.Frame).Analyzed == nil {
			return false
		}
		matches += len(slices.DeleteFunc(schemaOf(input).FieldNames(), func(name string) bool { return !isName(name) }))
	}
	eachStep(step, map[logical.Plan]bool{}, func(plan logical.Plan) {
		readsOrigin = readsOrigin || plan == origin
		// The key of an outer join by name is neither side's own column.
		if join, ok := plan.(*logical.UsingJoin); ok && join.Type >= logical.LeftOuter && join.Type <= logical.FullOuter {
			isHidden = isHidden || slices.ContainsFunc(join.Columns, isName)
		}
	})
	return matches == 1 && readsOrigin && !isHidden && !redefines(step, origin, isName)
}

// redefines reports whether a step on some way down from plan to origin makes a new column of that name.
func redefines(plan logical.Plan, origin *logical.Frame, isName func(string) bool) (found bool) {
	eachStep(plan, map[logical.Plan]bool{origin: true}, func(step logical.Plan) {
		var aliases []*expr.Alias
		switch step := step.(type) {
		case *logical.WithColumns:
			aliases = step.Columns
		case *logical.Project:
			aliases = expr.Collect[*expr.Alias](step.List...)
		case *logical.GroupedAggregate:
			aliases = expr.Collect[*expr.Alias](slices.Concat(step.GroupBy, step.Aggregates)...)
		case *logical.Rename:
			found = found || slices.ContainsFunc(step.To, isName)
		case *logical.ToDF:
			found = found || slices.ContainsFunc(step.Names, isName)
		}
		found = found || step != plan && slices.ContainsFunc(aliases, func(alias *expr.Alias) bool { return isName(alias.Name) })
	})
	return found
}

// sourceOfColumns passes down through the steps that only pick or order rows.
func sourceOfColumns(frame *logical.Frame) *logical.Frame {
	switch frame.Child.(type) {
	case *logical.Filter, *logical.Sort, *logical.UnresolvedLimit, *logical.Distinct, *logical.Repartition, *logical.Sample:
		return sourceOfColumns(frame.Child.Children()[0].(*logical.Frame))
	}
	return frame
}

// eachStep visits each node of a plan once, and none at or below those already seen.
func eachStep(plan logical.Plan, seen map[logical.Plan]bool, visit func(logical.Plan)) {
	if seen[plan] {
		return
	}
	seen[plan] = true
	visit(plan)
	for _, child := range plan.Children() {
		eachStep(child, seen, visit)
	}
}
