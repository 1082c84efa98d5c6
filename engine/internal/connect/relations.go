package connect

import (
	"slices"
	"strings"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func project(input *pb.Relation, columns ...*pb.Expression) *pb.Relation {
	return &pb.Relation{Project: &pb.Project{Input: input, Expressions: columns}}
}

func filter(input *pb.Relation, condition *pb.Expression) *pb.Relation {
	return &pb.Relation{Filter: &pb.Filter{Input: input, Condition: condition}}
}

func toDF(input *pb.Relation, names []string) *pb.Relation {
	return &pb.Relation{ToDf: &pb.ToDF{Input: input, ColumnNames: names}}
}

func sorted(input *pb.Relation, global bool, keys ...*pb.Expression) *pb.Relation {
	return &pb.Relation{Sort: &pb.Sort{Input: input, IsGlobal: &global, Order: mapSlice(keys, func(key *pb.Expression) *pb.ExpressionSortOrder {
		return &pb.ExpressionSortOrder{Child: key, Direction: pb.SortDirectionAscending, NullOrdering: pb.SortNullsFirst}
	})}}
}

func union(left, right *pb.Relation) *pb.Relation {
	return &pb.Relation{SetOp: &pb.SetOperation{LeftInput: left, RightInput: right, SetOpType: pb.SetOpTypeUnion, IsAll: new(true)}}
}

func table(name ...string) *pb.Relation {
	return &pb.Relation{Read: &pb.Read{NamedTable: &pb.ReadNamedTable{UnparsedIdentifier: types.QuoteName(name...)}}}
}

// relation translates the plans that the API builds.
func (t *translator) relation(plan logical.Plan) *pb.Relation {
	if frame, ok := plan.(*logical.Frame); ok {
		return t.frame(frame)
	}
	for _, translate := range []func(logical.Plan) *pb.Relation{t.leaf, t.columnStep, t.rowStep, t.combination, t.goStep} {
		if relation := translate(plan); relation != nil {
			return relation
		}
	}
	t.fail(sqlerr.Unsupported("the step %T on a cluster", plan))
	return &pb.Relation{}
}

func (t *translator) leaf(plan logical.Plan) *pb.Relation {
	switch p := plan.(type) {
	case *given:
		return p.relation
	case *logical.SQLQuery:
		t.mention(p.Text)
		query := &pb.SQL{Query: p.Text, PosArguments: t.expressions(p.Positional), NamedArguments: map[string]*pb.Expression{}}
		for name, value := range p.Named {
			query.NamedArguments[name] = t.expression(value)
		}
		return &pb.Relation{SQL: query}
	case *logical.Table:
		t.mention(strings.Join(p.Name, "."))
		return table(p.Name...)
	case *logical.Range:
		counted := &pb.Range{Start: &p.Start, End: p.End, Step: p.Step}
		if p.Slices > 0 {
			counted.NumPartitions = new(int32(p.Slices))
		}
		return &pb.Relation{Range: counted}
	case *logical.Read:
		return t.read(p)
	case *logical.Relation:
		return t.source(p)
	case *logical.LocalRelation:
		return t.values(p)
	}
	return nil
}

func (t *translator) columnStep(plan logical.Plan) *pb.Relation {
	switch p := plan.(type) {
	case *logical.Project:
		return project(t.relation(p.Child), t.columns(p.List)...)
	case *logical.WithColumns:
		aliases := mapSlice(p.Columns, func(column *expr.Alias) *pb.ExpressionAlias { return t.expression(column).Alias })
		return &pb.Relation{WithColumns: &pb.WithColumns{Input: t.relation(p.Child), Aliases: aliases}}
	case *logical.Drop:
		return &pb.Relation{Drop: &pb.Drop{Input: t.relation(p.Child), ColumnNames: p.Names, Columns: t.expressions(p.Columns)}}
	case *logical.Rename:
		renamed := &pb.WithColumnsRenamed{Input: t.relation(p.Child)}
		for i, from := range p.From {
			renamed.Renames = append(renamed.Renames, &pb.WithColumnsRenamedRename{ColName: from, NewColName: p.To[i]})
		}
		return &pb.Relation{WithColumnsRenamed: renamed}
	case *logical.ToDF:
		return toDF(t.relation(p.Child), p.Names)
	case *logical.ToSchema:
		return &pb.Relation{ToSchema: &pb.ToSchema{Input: t.relation(p.Child), Schema: encodeType(p.Schema)}}
	case *logical.SubqueryAlias:
		return &pb.Relation{SubqueryAlias: &pb.SubqueryAlias{Input: t.relation(p.Child), Alias: p.Name}}
	case *logical.GroupedAggregate:
		return t.aggregate(p)
	case *logical.Pivot:
		return t.pivot(p)
	case *logical.Unpivot:
		return t.unpivot(p)
	}
	return nil
}

func (t *translator) rowStep(plan logical.Plan) *pb.Relation {
	switch p := plan.(type) {
	case *logical.Filter:
		return filter(t.relation(p.Child), t.expression(p.Condition))
	case *logical.Distinct:
		t.checkColumns(p.Child, p.Names)
		return &pb.Relation{Deduplicate: &pb.Deduplicate{Input: t.relation(p.Child), ColumnNames: p.Names, AllColumnsAsKeys: new(len(p.Names) == 0)}}
	case *logical.UnresolvedLimit:
		return t.limit(p)
	case *logical.Sort:
		return &pb.Relation{Sort: &pb.Sort{Input: t.relation(p.Child), Order: mapSlice(p.Order, t.sortOrder), IsGlobal: &p.Global}}
	case *logical.Sample:
		return &pb.Relation{Sample: &pb.Sample{
			Input: t.relation(p.Child), LowerBound: p.Lower, UpperBound: p.Upper, WithReplacement: &p.WithReplacement, Seed: &p.Seed,
		}}
	case *logical.Repartition:
		return t.repartition(p)
	case *logical.UnresolvedHint:
		return &pb.Relation{Hint: &pb.Hint{Input: t.relation(p.Child), Name: p.Name, Parameters: t.expressions(p.Args)}}
	}
	return nil
}

// checkColumns says what Spark Connect would report as an internal error.
func (t *translator) checkColumns(input logical.Plan, names []string) {
	if input.(*logical.Frame).Analyzed == nil {
		return
	}
	columns := schemaOf(input).FieldNames()
	for _, name := range names {
		if !slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) }) {
			t.fail(sqlerr.New("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "Cannot resolve the column name %q among (%s).", name, strings.Join(columns, ", ")))
		}
	}
}

func (t *translator) repartition(p *logical.Repartition) *pb.Relation {
	if len(p.By) == 0 && p.Partitions > 0 {
		return &pb.Relation{Repartition: &pb.Repartition{Input: t.relation(p.Child), NumPartitions: int32(p.Partitions), Shuffle: &p.Shuffle}}
	}
	shuffle := &pb.RepartitionByExpression{Input: t.relation(p.Child), PartitionExprs: t.expressions(p.By)}
	if p.Partitions > 0 {
		shuffle.NumPartitions = new(int32(p.Partitions))
	}
	if p.ByID {
		shuffle.PartitionExprs[0] = &pb.Expression{DirectShufflePartitionID: &pb.ExpressionDirectShufflePartitionID{Child: shuffle.PartitionExprs[0]}}
	}
	return &pb.Relation{RepartitionByExpression: shuffle}
}

func joinType(how logical.JoinType) pb.JoinJoinType {
	return [...]pb.JoinJoinType{
		logical.Inner: pb.JoinTypeInner, logical.Cross: pb.JoinTypeCross, logical.LeftOuter: pb.JoinTypeLeftOuter,
		logical.RightOuter: pb.JoinTypeRightOuter, logical.FullOuter: pb.JoinTypeFullOuter,
		logical.LeftSemi: pb.JoinTypeLeftSemi, logical.LeftAnti: pb.JoinTypeLeftAnti,
	}[how]
}

func (t *translator) combination(plan logical.Plan) *pb.Relation {
	set := func(operation pb.SetOperation) *pb.Relation {
		operation.LeftInput, operation.RightInput = t.relation(plan.Children()[0]), t.relation(plan.Children()[1])
		return &pb.Relation{SetOp: &operation}
	}
	switch p := plan.(type) {
	case *logical.Join:
		left, right, condition := t.relation(p.Left), t.relation(p.Right), t.expression(p.Condition)
		if p.Lateral {
			return &pb.Relation{LateralJoin: &pb.LateralJoin{Left: left, Right: right, JoinCondition: condition, JoinType: joinType(p.Type)}}
		}
		return &pb.Relation{Join: &pb.Join{Left: left, Right: right, JoinCondition: condition, JoinType: joinType(p.Type)}}
	case *logical.UsingJoin:
		return &pb.Relation{Join: &pb.Join{Left: t.relation(p.Left), Right: t.relation(p.Right), UsingColumns: p.Columns, JoinType: joinType(p.Type)}}
	case *logical.Union:
		all := t.relation(p.Inputs[0])
		for _, input := range p.Inputs[1:] {
			all = union(all, t.relation(input))
		}
		return all
	case *logical.UnionByName:
		return set(pb.SetOperation{SetOpType: pb.SetOpTypeUnion, IsAll: new(true), ByName: new(true), AllowMissingColumns: &p.AllowMissing})
	case *logical.SetOperation:
		if p.Except {
			return set(pb.SetOperation{SetOpType: pb.SetOpTypeExcept, IsAll: &p.All})
		}
		return set(pb.SetOperation{SetOpType: pb.SetOpTypeIntersect, IsAll: &p.All})
	}
	return nil
}

func (t *translator) aggregate(p *logical.GroupedAggregate) *pb.Relation {
	if inTwoSteps := t.combineFirst(p); inTwoSteps != nil {
		return inTwoSteps
	}
	aggregate := &pb.Aggregate{Input: t.relation(p.Child), GroupType: pb.GroupTypeGroupby, AggregateExpressions: t.columns(p.Aggregates)}
	keys := p.GroupBy
	if sets := expr.Collect[*expr.GroupingSets](keys...); sets != nil {
		keys = sets[0].Columns
		aggregate.GroupType = [...]pb.AggregateGroupType{
			expr.ListedSets: pb.GroupTypeGroupingSets, expr.Rollup: pb.GroupTypeRollup, expr.Cube: pb.GroupTypeCube,
		}[sets[0].Kind]
		for _, set := range sets[0].Sets {
			if sets[0].Kind == expr.ListedSets {
				aggregate.GroupingSets = append(aggregate.GroupingSets, &pb.AggregateGroupingSets{GroupingSet: t.expressions(set)})
			} else {
				keys = append(keys, set...)
			}
		}
	}
	aggregate.GroupingExpressions = t.columns(keys)
	return &pb.Relation{Aggregate: aggregate}
}

func (t *translator) pivot(p *logical.Pivot) *pb.Relation {
	values := mapSlice(p.Values, func(e expr.Expr) *pb.ExpressionLiteral {
		value, ok := e.(*expr.Literal)
		if !ok {
			t.fail(sqlerr.Unsupported("the pivot value %s on a cluster, where each must be a plain Go value", expr.SQL(e)))
			return nil
		}
		return literal(value.Value, value.DataType)
	})
	return &pb.Relation{Aggregate: &pb.Aggregate{
		Input: t.relation(p.Child), GroupType: pb.GroupTypePivot, GroupingExpressions: t.expressions(p.GroupBy),
		AggregateExpressions: t.columns(p.Aggregates), Pivot: &pb.AggregatePivot{Col: t.expression(p.Column), Values: values},
	}}
}

func (t *translator) unpivot(p *logical.Unpivot) *pb.Relation {
	if p.KeepRest {
		// Summary's labelled groups of several columns, which leave no other column, are more than the protocol's Unpivot takes.
		cells := []*pb.Expression{constant(int64(len(p.Groups)), types.Integer)}
		for _, group := range p.Groups {
			cells = append(append(cells, text(group.Label)), t.expressions(group.Columns)...)
		}
		return project(t.relation(p.Child), alias(call("stack", cells...), append([]string{p.LabelName}, p.ValueNames...)...))
	}
	unpivot := &pb.Unpivot{Input: t.relation(p.Child), Ids: t.expressions(p.IDs), VariableColumnName: p.LabelName, ValueColumnName: p.ValueNames[0]}
	if p.Groups != nil {
		unpivot.Values = &pb.UnpivotValues{Values: mapSlice(p.Groups, func(group logical.UnpivotGroup) *pb.Expression { return t.expression(group.Columns[0]) })}
	}
	return &pb.Relation{Unpivot: unpivot}
}
