package logical

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// Encoder is what plans know of a Go type whose values become rows and back. Those of one type are equal.
type Encoder interface {
	// String names the Go type.
	String() string
	// Schema gives the columns that the values become.
	Schema() (*types.StructType, error)
	// Reads lists the positions of those of some columns that the values are made of.
	Reads(columns *types.StructType) ([]int, error)
	// IsWhole reports whether every field of a value is a column.
	IsWhole() bool
	// Deserializer writes the last step that makes a value of these columns, and Serializer the steps to each column of Schema.
	Deserializer(columns *types.StructType) string
	Serializer() []string
}

// Operation is what a typed method does with its func.
type Operation uint8

// The operations, with their funcs.
const (
	FilterRows       Operation = iota // func(T) bool
	MapRows                           // func(T) U
	FlatMapRows                       // func(T) []U
	ForeachRow                        // func(T)
	MapPartition                      // func(iter.Seq[T]) iter.Seq[U]
	ForeachPartition                  // func(iter.Seq[T])
	AppendResult                      // func(T) U, whose columns follow the row's own
	MapGroup                          // func(K, iter.Seq[T]) U
	FlatMapGroup                      // func(K, iter.Seq[T]) []U
	CoGroupPair                       // func(K, iter.Seq[T], iter.Seq[W]) []U
)

// Closure is a func that a typed method was given. Operators compute the same only if their Closures are equal.
type Closure interface {
	// String names the method.
	String() string
	Operation() Operation
	// Key is the Encoder of a grouped operation's K, Input that of the rows of one of its inputs, and Result that of U.
	Key() Encoder
	Input(index int) Encoder
	Result() Encoder
}

// Apply is one call of a typed method. The analyzer makes ObjectOperators of it.
type Apply struct {
	NoExpressions
	Func   Closure
	Inputs []Plan
	// Keys is how many of each input's last columns are a group's key, and no part of its rows' values.
	Keys int
	// Names are those of the columns that AppendResult adds.
	Names []string
}

func (p *Apply) Children() []Plan                 { return p.Inputs }
func (p *Apply) WithChildren(c []Plan) Plan       { n := *p; n.Inputs = c; return &n }
func (p *Apply) WithExpressions([]expr.Expr) Plan { return p }
func (p *Apply) Output() []*expr.Attribute        { return nil }

// ObjectKind is one of Spark's operators on objects, which here are Go values.
type ObjectKind uint8

// The kinds. The first two have no func.
const (
	DeserializeToObject ObjectKind = iota
	SerializeFromObject
	// TypedFilter reads columns or objects, and gives the same.
	TypedFilter
	MapElements
	MapPartitions
	AppendColumns
	// AppendColumnsWithObject is AppendColumns over objects, which it serializes too.
	AppendColumnsWithObject
	MapGroups
	CoGroup
)

func (k ObjectKind) String() string {
	return [...]string{
		"DeserializeToObject", "SerializeFromObject", "TypedFilter", "MapElements", "MapPartitions",
		"AppendColumns", "AppendColumnsWithObject", "MapGroups", "CoGroup",
	}[k]
}

// ObjectSource says where an operator's values of one type come from.
type ObjectSource struct {
	Encoder Encoder
	// Columns is the input's only column if that holds objects, and otherwise those that are deserialized.
	Columns []expr.Expr
	// Schema describes columns to deserialize, under the names that fields match. It is nil for objects.
	Schema *types.StructType
}

// ObjectsOf reads the objects that a plan gives.
func ObjectsOf(p Plan, encoder Encoder) ObjectSource {
	return ObjectSource{Encoder: encoder, Columns: expr.Exprs(p.Output())}
}

// ObjectInput is an input of an ObjectOperator. Only MapGroups and CoGroup have a Key.
type ObjectInput struct {
	Key, Value ObjectSource
	Plan       Plan
}

// ObjectOperator makes, uses or takes apart Go values. Those that pass from one such operator to the next are a column of an ObjectType.
type ObjectOperator struct {
	Kind   ObjectKind
	Func   Closure
	Inputs []ObjectInput
	// Attributes are the columns that the operator defines.
	Attributes []*expr.Attribute
}

// AsObjectOperator gives p if it is of that kind, and otherwise nil.
func AsObjectOperator(p Plan, kind ObjectKind) *ObjectOperator {
	if operator, ok := p.(*ObjectOperator); ok && operator.Kind == kind {
		return operator
	}
	return nil
}

// KeepsColumns reports whether the operator gives its input's columns before its own.
func (p *ObjectOperator) KeepsColumns() bool { return p.Kind == TypedFilter || p.Kind == AppendColumns }

func (p *ObjectOperator) Output() []*expr.Attribute {
	if p.KeepsColumns() {
		return slices.Concat(p.Inputs[0].Plan.Output(), p.Attributes)
	}
	return p.Attributes
}

func (p *ObjectOperator) Children() []Plan {
	children := make([]Plan, len(p.Inputs))
	for i, input := range p.Inputs {
		children[i] = input.Plan
	}
	return children
}

func (p *ObjectOperator) WithChildren(c []Plan) Plan {
	n := *p
	n.Inputs = slices.Clone(p.Inputs)
	for i := range n.Inputs {
		n.Inputs[i].Plan = c[i]
	}
	return &n
}

func (p *ObjectOperator) Expressions() (es []expr.Expr) {
	for _, input := range p.Inputs {
		es = slices.Concat(es, input.Key.Columns, input.Value.Columns)
	}
	return es
}

func (p *ObjectOperator) WithExpressions(es []expr.Expr) Plan {
	n := *p
	n.Inputs = slices.Clone(p.Inputs)
	for i := range n.Inputs {
		for _, source := range []*ObjectSource{&n.Inputs[i].Key, &n.Inputs[i].Value} {
			source.Columns, es = slices.Clip(es[:len(source.Columns)]), es[len(source.Columns):]
		}
	}
	return &n
}

// sameOperator compares what two operators hold besides children and expressions.
func (p *ObjectOperator) sameOperator(other *ObjectOperator) bool {
	sameSource := func(a, b ObjectSource) bool {
		return a.Encoder == b.Encoder && (a.Schema == b.Schema || a.Schema != nil && b.Schema != nil && types.Equal(a.Schema, b.Schema))
	}
	return p.Kind == other.Kind && p.Func == other.Func && slices.EqualFunc(p.Inputs, other.Inputs, func(a, b ObjectInput) bool {
		return sameSource(a.Key, b.Key) && sameSource(a.Value, b.Value)
	})
}
