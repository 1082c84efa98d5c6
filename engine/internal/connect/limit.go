package connect

import (
	"context"
	"math"

	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/pb"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// mostInOrder is the largest limit whose rows are worth holding in the driver as objects.
const mostInOrder = 100_000

// endsInLimit reports whether a plan's rows are the first few of a larger result.
func endsInLimit(plan logical.Plan) bool {
	switch p := plan.(type) {
	case *logical.UnresolvedLimit:
		literal, isLiteral := p.Count.(*expr.Literal)
		if !isLiteral {
			return p.Count != nil
		}
		count, _ := literal.Value.(int64)
		return count <= mostInOrder
	case *logical.Frame, *logical.Project, *logical.WithColumns, *logical.Drop, *logical.Rename, *logical.ToDF, *logical.SubqueryAlias, *logical.With:
		return endsInLimit(p.Children()[0])
	case *logical.SQLQuery:
		parsed, err := parser.Statement(p.Text)
		return err == nil && endsInLimit(parsed)
	}
	return false
}

// inOrder makes a limit give the first rows, and read only the partitions that it needs for them. Spark Connect would
// start a task for every partition, and keep whichever rows came first. But a script's result is collected as on a driver.
func (l *link) inOrder(ctx context.Context, relation *pb.Relation, schema *types.StructType, emit func(*column.Batch) error) error {
	if types.Contains(schema, types.Map) {
		columns := byPosition(len(schema.Fields))
		for i, field := range schema.Fields {
			columns[i] = toEntries(columns[i], field.DataType, 0)
		}
		relation = project(toDF(relation, positionalNames(len(columns))), columns...)
	}
	// The filter keeps the view from being the same as a cached plan, which dropping it would uncache.
	name, rows := pinPrefix+"limit", filter(relation, constant(true, types.Boolean))
	script := &pb.Relation{WithRelations: &pb.WithRelations{
		Root:       &pb.Relation{SQL: &pb.SQL{Query: "BEGIN SELECT * FROM " + name + "; END"}},
		References: []*pb.Relation{{SubqueryAlias: &pb.SubqueryAlias{Input: rows, Alias: name}}},
	}}
	return l.collect(ctx, script, withEntries(schema).(*types.StructType), func(batch *column.Batch) error {
		for i, v := range batch.Columns {
			fromEntries(v, schema.Fields[i].DataType)
		}
		return emit(batch)
	})
}

func entriesOf(t *types.MapType) *types.ArrayType {
	return &types.ArrayType{Element: new(types.StructType).Add("key", t.Key).Add("value", t.Value), ContainsNull: true}
}

// withEntries gives the type of what toEntries makes.
func withEntries(t types.DataType) types.DataType {
	return mapTypes(t, func(t types.DataType) types.DataType {
		if m, ok := t.(*types.MapType); ok {
			return entriesOf(m)
		}
		return t
	})
}

// toEntries turns the maps in a value into arrays of entries. As objects, maps would lose their order.
func toEntries(e *pb.Expression, t types.DataType, depth int) *pb.Expression {
	if !types.Contains(t, types.Map) {
		return e
	}
	switch t := t.(type) {
	case *types.MapType:
		return toEntries(call("map_entries", e), entriesOf(t), depth)
	case *types.ArrayType:
		element := &pb.ExpressionUnresolvedNamedLambdaVariable{NameParts: []string{"element" + positional(depth)}}
		return call("transform", e, &pb.Expression{LambdaFunction: &pb.ExpressionLambdaFunction{
			Function:  toEntries(&pb.Expression{UnresolvedNamedLambdaVariable: element}, t.Element, depth+1),
			Arguments: []*pb.ExpressionUnresolvedNamedLambdaVariable{element},
		}})
	}
	var fields []*pb.Expression
	for _, field := range t.(*types.StructType).Fields {
		fields = append(fields, text(field.Name), toEntries(extract(e, text(field.Name)), field.DataType, depth))
	}
	return call("when", call("isnotnull", e), call("named_struct", fields...))
}

// fromEntries makes a flat vector's arrays of entries into the maps that t has there.
func fromEntries(v *column.Vector, t types.DataType) {
	if v.Type = t; t.Kind() == types.Map {
		v.Children = v.Children[0].Children
	}
	for i, child := range types.Children(t) {
		fromEntries(v.Children[i], child)
	}
}

// limit translates Limit and Offset. Those that inOrder cannot serve sort the rows by their places first.
func (t *translator) limit(p *logical.UnresolvedLimit) *pb.Relation {
	const place = "\x00place"
	input := t.relation(p.Child)
	if endsInLimit(p) {
		return &pb.Relation{Limit: &pb.Limit{Input: input, Limit: t.rowCount(p.Count)}}
	}
	input = project(input, allColumns(), alias(call("monotonically_increasing_id"), place))
	kept := &pb.Relation{}
	if p.Offset != nil {
		// Spark gathers the rows of an offset in one partition in any order, so they are sorted there.
		gathered := &pb.Relation{Repartition: &pb.Repartition{Input: input, NumPartitions: 1, Shuffle: new(true)}}
		kept.Offset = &pb.Offset{Input: sorted(gathered, false, named(place)), Offset: t.rowCount(p.Offset)}
	} else {
		kept.Limit = &pb.Limit{Input: sorted(input, true, named(place)), Limit: t.rowCount(p.Count)}
	}
	return &pb.Relation{Drop: &pb.Drop{Input: kept, ColumnNames: []string{place}}}
}

func (t *translator) rowCount(e expr.Expr) int32 {
	count := e.(*expr.Literal).Value.(int64)
	if count != int64(int32(count)) {
		t.fail(sqlerr.New("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "Spark's limits and offsets are from 0 to %d, not %d.", math.MaxInt32, count))
	}
	return int32(count)
}
