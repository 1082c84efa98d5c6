package connect

import (
	"slices"
	"strings"

	"gospark/engine/host"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (t *translator) environment() closure.Environment {
	resolver, _ := t.host.(host.ClosureResolver)
	return closure.Environment{Resolver: resolver, Settings: t.config.Settings().Settings}
}

// typedInput is an input of a typed method.
type typedInput struct {
	relation *pb.Relation
	// all are its columns, of which the func's values are made of read, and the last few may be keys.
	all, read, keys []*expr.Attribute
	// references says how Spark knows each. If some share a name, all are renamed.
	references map[expr.ID]*pb.Expression
	renamed    bool
}

func (t *translator) typedInput(p *logical.Apply, index int) *typedInput {
	frame := p.Inputs[index].(*logical.Frame)
	in := &typedInput{relation: t.relation(frame), all: frame.Analyzed.Output(), references: map[expr.ID]*pb.Expression{}}
	names := expr.SchemaOf(in.all).FieldNames()
	if in.renamed = len(slices.Compact(slices.Sorted(slices.Values(mapSlice(names, strings.ToLower))))) < len(names); in.renamed {
		names = positionalNames(len(names))
		in.relation = toDF(in.relation, names)
	}
	for i, column := range in.all {
		in.references[column.ID] = named(names[i])
	}
	values := in.all[:len(in.all)-p.Keys]
	positions, err := p.Func.Input(index).Reads(expr.SchemaOf(values))
	t.fail(err)
	in.read, in.keys = mapSlice(positions, func(position int) *expr.Attribute { return values[position] }), in.all[len(values):]
	return in
}

func (in *typedInput) names() []string { return expr.SchemaOf(in.read).FieldNames() }

// refer gives columns as a worker can read them.
func (in *typedInput) refer(columns []*expr.Attribute) []*pb.Expression {
	return mapSlice(columns, func(column *expr.Attribute) *pb.Expression {
		return withoutForeignType(in.references[column.ID], column.DataType)
	})
}

// restore gives the input's own columns, which come first in a relation, their names again.
func (in *typedInput) restore(relation *pb.Relation, added []string) *pb.Relation {
	if !in.renamed {
		return relation
	}
	return toDF(relation, append(expr.SchemaOf(in.all).FieldNames(), added...))
}

// goStep translates a typed method: as expressions if its func can be lifted to Spark's, and otherwise for a worker.
func (t *translator) goStep(plan logical.Plan) *pb.Relation {
	p, ok := plan.(*logical.Apply)
	if !ok {
		return nil
	}
	t.hasFuncs = true
	f, in := p.Func.(*typed.Func), t.typedInput(p, 0)
	result, err := f.Result().Schema()
	if t.fail(err); t.err != nil {
		return &pb.Relation{}
	}
	names := result.FieldNames()
	copy(names, p.Names)
	relation := t.liftedStep(f, in, result, names)
	switch operation := f.Operation(); {
	case operation == logical.FilterRows && relation == nil:
		relation = filter(in.relation, extract(t.overEachRow(f, in, result), text(result.Fields[0].Name)))
		fallthrough
	case operation == logical.FilterRows:
		return in.restore(relation, nil)
	case operation == logical.AppendResult && relation == nil:
		relation = t.appendResult(f, in, result, names)
		fallthrough
	case operation == logical.AppendResult:
		return in.restore(relation, names)
	case relation != nil:
		return relation
	case operation >= logical.MapGroup:
		relation = t.overGroups(p, in, result)
	default:
		job := task.Task{Kind: task.Partition, Inputs: [][]string{in.names()}}
		relation = mapInArrow(in.relation, in.refer(in.read), t.inWorker(f, overPartition, job, workerColumns(result)))
	}
	if len(names) == 0 {
		return project(relation)
	}
	return toDF(relation, names)
}

// positioned names each column by its position.
func positioned(input *pb.Relation, columns []*pb.Expression) *pb.Relation {
	aliases := make([]*pb.Expression, len(columns))
	for i, column := range columns {
		aliases[i] = alias(column, positional(i))
	}
	return project(input, aliases...)
}

// byPosition refers to the first columns of what positioned gives.
func byPosition(count int) []*pb.Expression {
	return mapSlice(positionalNames(count), func(name string) *pb.Expression { return named(name) })
}

// overEachRow gives the struct of a func's result. As a function's call, it leaves the other columns with Spark.
func (t *translator) overEachRow(f *typed.Func, in *typedInput, result *types.StructType) *pb.Expression {
	function := t.inWorker(f, overRows, task.Task{Kind: task.Row, Inputs: [][]string{in.names()}}, types.AsNullable(result))
	// Or Spark would move it ahead of a filter or a join that keeps from it the rows that it fails for.
	function.Deterministic = false
	return calling(function, in.refer(in.read)...)
}

func (t *translator) appendResult(f *typed.Func, in *typedInput, result *types.StructType, names []string) *pb.Relation {
	const whole = "\x00result"
	columns := in.everyColumn()
	for i, field := range result.Fields {
		columns = append(columns, alias(extract(named(whole), text(field.Name)), names[i]))
	}
	return project(project(in.relation, allColumns(), alias(t.overEachRow(f, in, result), whole)), columns...)
}

func (in *typedInput) everyColumn() []*pb.Expression {
	return mapSlice(in.all, func(column *expr.Attribute) *pb.Expression { return in.references[column.ID] })
}

// overGroups brings each key's rows together, those of both inputs if there are two, in the order that they had.
func (t *translator) overGroups(p *logical.Apply, first *typedInput, result *types.StructType) *pb.Relation {
	inputs := []*typedInput{first}
	if len(p.Inputs) > 1 {
		inputs = append(inputs, t.typedInput(p, 1))
	}
	job := task.Task{Kind: task.Groups, Keys: p.Keys}
	var rows *pb.Relation
	var width int
	for index, in := range inputs {
		columns := in.refer(in.keys)
		for _, other := range inputs {
			values := other.refer(other.read)
			if other != in {
				values = mapSlice(other.read, func(column *expr.Attribute) *pb.Expression {
					return constant(nil, types.AsNullable(asText(column.DataType)))
				})
			}
			columns = append(columns, values...)
		}
		columns = append(columns, constant(index == 1, types.Boolean), call("monotonically_increasing_id"))
		job.Inputs, width = append(job.Inputs, in.names()), len(columns)
		if side := positioned(in.relation, columns); rows == nil {
			rows = side
		} else {
			rows = union(rows, side)
		}
	}
	columns := byPosition(width)
	keys := columns[:p.Keys:p.Keys]
	rows = &pb.Relation{RepartitionByExpression: &pb.RepartitionByExpression{Input: rows, PartitionExprs: withSome(keys)}}
	rows = sorted(rows, false, append(keys, columns[width-1])...)
	return mapInArrow(rows, columns[:width-1], t.inWorker(p.Func.(*typed.Func), overPartition, job, workerColumns(result)))
}

// liftedStep is nil unless the plan is to run, and Spark has expressions for all that the func does.
func (t *translator) liftedStep(f *typed.Func, in *typedInput, result *types.StructType, names []string) *pb.Relation {
	if !t.runs {
		return nil
	}
	defined := expr.AttributesOf(result)
	for i, name := range names {
		defined[i].Name = name
	}
	rows := logical.ObjectSource{Encoder: f.Input(0), Columns: expr.Exprs(in.read), Schema: expr.SchemaOf(in.read)}
	plan, err := f.Prepare(t.environment()).Lift(rows, &analysis{attributes: in.all}, defined)
	if err != nil {
		return nil
	}
	l := &lifting{references: in.references}
	if relation := l.plan(plan, in.relation); !l.failed {
		return relation
	}
	return nil
}
