package analyzer

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// applyFunc gives the operators that Spark has for a typed method.
func (b *binder) applyFunc(p *logical.Apply) logical.Plan {
	f := p.Func
	operator := &logical.ObjectOperator{Func: f}
	for i, input := range p.Inputs {
		if i == 0 {
			input = b.plan(input)
		} else {
			input = b.secondPlan(input)
		}
		operator.Inputs = append(operator.Inputs, objectInput(p, i, input))
	}
	switch f.Operation() {
	case logical.FilterRows:
		operator.Kind = logical.TypedFilter
		return operator
	case logical.AppendResult:
		operator.Kind, operator.Attributes = logical.AppendColumns, expr.AttributesOf(must(f.Result().Schema()))
		for i, name := range p.Names {
			operator.Attributes[i].Name = name
		}
		return operator
	case logical.MapGroup, logical.FlatMapGroup:
		operator.Kind = logical.MapGroups
	case logical.CoGroupPair:
		operator.Kind = logical.CoGroup
	case logical.MapRows:
		operator.Kind, operator.Inputs = logical.MapElements, deserialized(operator.Inputs)
	default:
		operator.Kind, operator.Inputs = logical.MapPartitions, deserialized(operator.Inputs)
	}
	operator.Attributes = objectColumn(f.Result())
	return &logical.ObjectOperator{
		Kind: logical.SerializeFromObject, Inputs: objectsFrom(operator, f.Result()), Attributes: expr.AttributesOf(must(f.Result().Schema())),
	}
}

func objectInput(p *logical.Apply, index int, child logical.Plan) logical.ObjectInput {
	columns := child.Output()
	values, keys := columns[:len(columns)-p.Keys], columns[len(columns)-p.Keys:]
	input := logical.ObjectInput{Plan: child, Value: logical.ObjectSource{Encoder: p.Func.Input(index)}}
	read := mapped(must(input.Value.Encoder.Reads(expr.SchemaOf(values))), func(position int) *expr.Attribute { return values[position] })
	input.Value.Columns, input.Value.Schema = expr.Exprs(read), expr.SchemaOf(read)
	if p.Func.Operation() >= logical.MapGroup {
		input.Key = logical.ObjectSource{Encoder: p.Func.Key(), Columns: expr.Exprs(keys), Schema: must(p.Func.Key().Schema())}
	}
	return input
}

func objectColumn(encoder logical.Encoder) []*expr.Attribute {
	return []*expr.Attribute{expr.NewAttribute("obj", types.ObjectType(encoder.String()), false)}
}

func objectsFrom(p logical.Plan, encoder logical.Encoder) []logical.ObjectInput {
	return []logical.ObjectInput{{Plan: p, Value: logical.ObjectsOf(p, encoder)}}
}

func deserialized(rows []logical.ObjectInput) []logical.ObjectInput {
	encoder := rows[0].Value.Encoder
	return objectsFrom(&logical.ObjectOperator{Kind: logical.DeserializeToObject, Inputs: rows, Attributes: objectColumn(encoder)}, encoder)
}
