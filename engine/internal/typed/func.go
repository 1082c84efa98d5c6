package typed

import (
	"context"
	"reflect"
	"time"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/encoder"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Func is the func of a typed method, as a logical.Closure. Only a prepared one can be run.
type Func struct {
	callable
	operation logical.Operation
	// rows is the schema of the results, if they are Rows.
	rows *types.StructType
	// paired is set by NewPairFunc.
	paired bool
}

// NewFunc takes a func with the signature that the operation has. method is the name that the user called.
func NewFunc(method string, operation logical.Operation, given Given) (*Func, error) {
	c, err := newCallable(method, given)
	if err != nil {
		return nil, err
	}
	// Only a DataFrame's Filter takes a func that the compiler has not checked.
	if t := c.signature(); operation == logical.FilterRows && (t.NumIn() != 1 || t.IsVariadic() || t.NumOut() != 1 || t.Out(0) != reflect.TypeFor[bool]()) {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "%s needs a func of one row that returns a bool, not a %s.", method, t)
	}
	return &Func{callable: c, operation: operation}, nil
}

// Prepare returns the func as one action sees it.
func (f *Func) Prepare(env closure.Environment) *Func {
	return &Func{callable: f.prepare(env), operation: f.operation, rows: f.rows, paired: f.paired}
}

// GivingRows returns a func whose results are Rows, with their schema.
func (f *Func) GivingRows(schema *types.StructType) *Func {
	return &Func{callable: f.callable, operation: f.operation, rows: schema}
}

// String implements logical.Closure.
func (f *Func) String() string { return f.name }

// Operation implements logical.Closure.
func (f *Func) Operation() logical.Operation { return f.operation }

// Key implements logical.Closure.
func (f *Func) Key() logical.Encoder { return Encoder{Type: f.signature().In(0)} }

// Input implements logical.Closure.
func (f *Func) Input(index int) logical.Encoder { return Encoder{Type: f.inputType(index)} }

// Result implements logical.Closure.
func (f *Func) Result() logical.Encoder { return Encoder{Type: f.resultType(), rows: f.rows} }

func (f *Func) inputType(index int) reflect.Type {
	switch f.operation {
	case logical.MapPartition, logical.ForeachPartition:
		return elementOf(f.signature().In(0))
	case logical.MapGroup, logical.FlatMapGroup, logical.CoGroupPair:
		return elementOf(f.signature().In(index + 1))
	}
	if f.takesPair() {
		return PairOf(f.signature().In(0), f.signature().In(1))
	}
	return f.signature().In(0)
}

func (f *Func) resultType() reflect.Type {
	switch f.operation {
	case logical.ForeachRow, logical.ForeachPartition:
		return reflect.TypeFor[struct{}]()
	case logical.MapPartition:
		return elementOf(f.signature().Out(0))
	case logical.FlatMapRows, logical.FlatMapGroup, logical.CoGroupPair:
		return f.signature().Out(0).Elem()
	}
	if f.givesPair() {
		return PairOf(f.signature().Out(0), f.signature().Out(1))
	}
	return f.signature().Out(0)
}

// HasEffects reports whether the func is called for what it does, so that no task should be run twice.
func (f *Func) HasEffects() bool {
	return f.operation == logical.ForeachRow || f.operation == logical.ForeachPartition
}

// TakesPartitions reports whether the func is called once for each partition, and asks for its rows itself.
func (f *Func) TakesPartitions() bool {
	return f.operation == logical.MapPartition || f.operation == logical.ForeachPartition
}

// NeedsSerialTasks reports whether the tasks that call the func must run one after another, in order.
func (f *Func) NeedsSerialTasks() bool {
	return (f.HasEffects() || f.TakesPartitions()) && !f.prepared.Concurrent()
}

// Map gives a slice of what a func of one row returns for each of a slice of values.
func (f *Func) Map(ctx context.Context, values reflect.Value) (reflect.Value, error) {
	return f.MapIn(ctx, nil, values)
}

// MapIn is Map with the memory of a Recycler.
func (f *Func) MapIn(ctx context.Context, room *encoder.Recycler, values reflect.Value) (reflect.Value, error) {
	if f.paired {
		return f.mapPairs(ctx, values)
	}
	return f.mapRows(ctx, room, values.Len(), values)
}

// Filter lists the positions of the values that pass. It is never nil without an error.
func (f *Func) Filter(ctx context.Context, values reflect.Value) ([]int32, error) {
	results, err := f.Map(ctx, values)
	if err != nil {
		return nil, err
	}
	kept, count := make([]int32, values.Len()), 0
	for i, passes := range sliceOf[bool](results) {
		// Written so that the compiler needs no branch, which a selective test would often mispredict.
		if kept[count] = int32(i); passes {
			count++
		}
	}
	return kept[:count], nil
}

// Encoder is a Go type as a logical.Encoder.
type Encoder struct {
	Type reflect.Type
	// rows is nil unless the values are Rows that a func gives.
	rows *types.StructType
}

// NewSerializer gives what makes the columns of Schema.
func (e Encoder) NewSerializer(zone *time.Location) (*encoder.Serializer, error) {
	if e.rows != nil {
		return encoder.NewRowSerializer(e.rows, zone), nil
	}
	return encoder.NewSerializer(e.Type)
}

// String implements logical.Encoder.
func (e Encoder) String() string { return e.Type.String() }

// Schema implements logical.Encoder.
func (e Encoder) Schema() (*types.StructType, error) {
	if e.rows != nil {
		return e.rows, nil
	}
	return encoder.SchemaOf(e.Type)
}

// Reads implements logical.Encoder.
func (e Encoder) Reads(columns *types.StructType) ([]int, error) {
	return encoder.ColumnsRead(columns, e.Type)
}

// IsWhole implements logical.Encoder.
func (e Encoder) IsWhole() bool { return e.rows == nil && !encoder.LeavesOutFields(e.Type) }

// Deserializer implements logical.Encoder.
func (e Encoder) Deserializer(columns *types.StructType) string {
	deserializer, err := encoder.NewRowDeserializer(columns, e.Type, time.UTC)
	switch {
	case err != nil:
		return err.Error()
	case encoder.IsRecord(e.Type):
		return deserializer.Tree().Head()
	}
	return deserializer.Tree().Line()
}

// Serializer implements logical.Encoder.
func (e Encoder) Serializer() (steps []string) {
	if serializer, err := e.NewSerializer(time.UTC); err == nil {
		for _, column := range serializer.Tree().Args {
			steps = append(steps, column.Line())
		}
	}
	return steps
}
