package render

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// objectLine writes an operator's func, what it deserializes, and what it gives.
func (p *planPrinter) objectLine(op *logical.ObjectOperator) string {
	var arguments []any
	if op.Func != nil {
		arguments = append(arguments, "func of "+op.Func.String())
	}
	for _, input := range op.Inputs {
		for _, source := range []logical.ObjectSource{input.Key, input.Value} {
			if source.Schema != nil {
				arguments = append(arguments, source.Encoder.Deserializer(source.Schema), p.list(source.Columns))
			}
		}
	}
	switch op.Kind {
	case logical.TypedFilter:
	case logical.SerializeFromObject:
		arguments = append(arguments, p.serialized(op.Attributes, op.Inputs[0].Value.Encoder))
	case logical.AppendColumns:
		arguments = append(arguments, p.serialized(op.Attributes, op.Func.Result()))
	case logical.AppendColumnsWithObject:
		arguments = append(arguments, p.serialized(op.Attributes, op.Inputs[0].Value.Encoder, op.Func.Result()))
	default:
		arguments = append(arguments, p.Text(op.Attributes[0])+": "+op.Attributes[0].DataType.SimpleString())
	}
	return operatorLine(op.Kind.String(), arguments...)
}

func (p *planPrinter) serialized(columns []*expr.Attribute, encoders ...logical.Encoder) string {
	var texts []string
	for _, encoder := range encoders {
		for _, steps := range encoder.Serializer() {
			texts = append(texts, steps+" AS "+p.Text(columns[len(texts)]))
		}
	}
	return bracketed(texts)
}
