package rdd

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/rdd/objects"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// bound is a func as one run calls it.
type bound struct {
	*closure.Func
	signature reflect.Type
	// lifted gives the func as expressions, or says why not.
	lifted func() (*lifted, error)
}

func (f *Func) bind(env closure.Environment) *bound {
	b := &bound{Func: closure.Prepare(f.Name, f.Native, env), signature: f.signature()}
	b.lifted = sync.OnceValues(b.lift)
	return b
}

// occasional binds a func that is called too seldom to be worth a build. It gives nil for nil.
func (d *Driver) occasional(f *Func) *bound {
	if f == nil {
		return nil
	}
	env := d.Environment
	env.Settings.NativeLambdas = conf.NativeOff
	return f.bind(env)
}

func owned(t *task, fields []*field) []objects.Slice {
	values := make([]objects.Slice, len(fields))
	for i, f := range fields {
		values[i] = f.owned(t)
	}
	return values
}

// call gives a slice for each result.
func (f *bound) call(ctx context.Context, rows int, arguments ...objects.Slice) ([]objects.Slice, error) {
	var results []objects.Slice
	for t := range f.signature.Outs() {
		results = append(results, objects.TypeOf(t).Make(rows))
	}
	return results, f.MapApart(ctx, rows, reflected(arguments), reflected(results))
}

func reflected(columns []objects.Slice) []reflect.Value {
	values := make([]reflect.Value, len(columns))
	for i, slice := range columns {
		values[i] = slice.Reflect()
	}
	return values
}

func (f *bound) fold(ctx context.Context, totals objects.Slice, groups []int32, values objects.Slice) error {
	if values.Len == 0 {
		return nil
	}
	return f.Fold(ctx, totals.Reflect(), groups, values.Reflect())
}

// applier gives a func's results for a batch. Those that are vectors are valid until s is reset.
type applier func(rows int, arguments []*field, s *column.Scratch) ([]field, error)

// applier returns the way for one task to apply the func, in the best tier that it has.
func (f *bound) applier(t *task) (applier, error) {
	if lifted, err := f.lifted(); err == nil {
		return lifted.applier(t)
	}
	return func(rows int, arguments []*field, _ *column.Scratch) ([]field, error) {
		results, err := f.call(t.Context, rows, owned(t, arguments)...)
		if err != nil {
			return nil, err
		}
		// A result may be a map or a slice that the func captured.
		return batchOf(results...).sharedIf(f.Concurrent() && !f.Isolated()).fields, nil
	}, nil
}

// selector gives the rows that pass a test, which are valid until s is reset.
type selector func(rows int, arguments []*field, s *column.Scratch) ([]int32, error)

func (f *bound) selector(t *task) (selector, error) {
	if lifted, err := f.lifted(); err == nil {
		return lifted.selector(t)
	}
	apply, err := f.applier(t)
	return func(rows int, arguments []*field, s *column.Scratch) ([]int32, error) {
		results, err := apply(rows, arguments, s)
		if err != nil {
			return nil, err
		}
		kept, count := column.Alloc[int32](s, rows), 0
		for row, passes := range objects.As[uint8](results[0].values) {
			kept[count] = int32(row)
			count += int(passes)
		}
		return kept[:count], nil
	}, err
}

// lifted is a func as expressions over a column for each parameter.
type lifted struct {
	closure.Lifted
	parameters []*expr.Attribute
	results    []*objects.Type
}

func (f *bound) lift() (*lifted, error) {
	l := new(lifted)
	for t := range f.signature.Ins() {
		parameter, err := attributeOf(t)
		if err != nil {
			return nil, err
		}
		l.parameters = append(l.parameters, parameter)
	}
	for t := range f.signature.Outs() {
		if _, err := attributeOf(t); err != nil {
			return nil, err
		}
		l.results = append(l.results, objects.TypeOf(t))
	}
	var err error
	l.Lifted, err = f.Lift(expr.Exprs(l.parameters)...)
	return l, err
}

type notColumnar struct{ t reflect.Type }

func (e notColumnar) Error() string { return "no column holds a " + e.t.String() + " exactly" }

func attributeOf(t reflect.Type) (*expr.Attribute, error) {
	columnar := columnarOf(t)
	if columnar == nil {
		return nil, notColumnar{t}
	}
	return expr.NewAttribute("value", columnar.dataType, encoder.HoldsNull(t)), nil
}

func (t *task) environment() *eval.Env {
	return &eval.Env{TimeZone: t.run.Settings.TimeZone, Partition: t.partition, Context: t.Context}
}

// afterCheck puts any check first. In one program with the results, it shares what both compute.
func (l *lifted) afterCheck() []expr.Expr {
	if l.Check == nil {
		return l.Results
	}
	return append([]expr.Expr{l.Check}, l.Results...)
}

func columnsOf(rows int, arguments []*field, s *column.Scratch) *column.Batch {
	b := &column.Batch{Rows: rows, Columns: s.Vectors(len(arguments))}
	for i, argument := range arguments {
		b.Columns[i] = argument.column(s)
	}
	return b
}

func (l *lifted) applier(t *task) (applier, error) {
	program, err := eval.Compile(l.afterCheck(), l.parameters, t.environment())
	return func(rows int, arguments []*field, s *column.Scratch) ([]field, error) {
		vectors, err := program.Run(columnsOf(rows, arguments, s), s)
		if err != nil {
			return nil, err
		}
		results := make([]field, len(l.results))
		for i, vector := range vectors[len(vectors)-len(results):] {
			results[i] = field{of: l.results[i], vector: vector}
		}
		return results, nil
	}, err
}

func (l *lifted) selector(t *task) (selector, error) {
	filter, err := eval.CompileFilter(expr.Conjunction(l.afterCheck()), l.parameters, t.environment())
	return func(rows int, arguments []*field, s *column.Scratch) ([]int32, error) {
		b, err := filter.Select(columnsOf(rows, arguments, s), s)
		switch {
		case err != nil:
			return nil, err
		case b.Sel == nil:
			return s.Sequence(0, b.Rows), nil
		}
		return b.Sel, nil
	}, err
}

// columnar converts between a Go type and the column type that holds it exactly.
type columnar struct {
	dataType     types.DataType
	serializer   *encoder.Serializer
	deserializer *encoder.Deserializer
}

var columnars sync.Map

// columnarOf returns nil for a type that a column would change.
func columnarOf(t reflect.Type) *columnar {
	found, ok := columnars.Load(t)
	if !ok {
		found, _ = columnars.LoadOrStore(t, newColumnar(t))
	}
	return found.(*columnar)
}

func newColumnar(t reflect.Type) *columnar {
	if !encoder.Lossless(t) {
		return nil
	}
	var c columnar
	var errs [3]error
	c.dataType, errs[0] = encoder.TypeOf(t)
	c.serializer, errs[1] = encoder.NewSerializer(t)
	c.deserializer, errs[2] = encoder.NewDeserializer(c.dataType, t, "value", time.UTC)
	if slices.ContainsFunc(errs[:], func(err error) bool { return err != nil }) {
		return nil
	}
	return &c
}

// encode and decode fail only on a batch too large for a vector, and then panic as running out of memory does.
func encode(values objects.Slice, s *column.Scratch) *column.Vector {
	vector, err := columnarOf(values.Type.Go).serializer.Vector(values.Reflect(), s)
	if err != nil {
		panic(err)
	}
	return vector
}

func decode(t *objects.Type, vector *column.Vector) objects.Slice {
	values, err := columnarOf(t.Go).deserializer.Slice(vector)
	if err != nil {
		panic(err)
	}
	return objects.Of(values)
}
