package closure

import (
	"cmp"
	"context"
	"reflect"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
)

// reader gives a slice for each parameter, and the rows that those stand for, nil meaning all.
type reader func(args []*column.Vector, rows int, s *column.Scratch) (parameters []reflect.Value, called column.Bitmap, err error)

// Opaque implements eval.Opaque.
func (f *Function) Opaque() {}

// NewKernel implements eval.Scalar.
func (f *Function) NewKernel(call *expr.Call, env *eval.Env) (eval.Kernel, error) {
	read, err := f.newReader(call, env)
	resultType, writer := f.fn.Type().Out(0), &encoder.Encoder{TimeZone: env.TimeZone}
	return func(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
		parameters, called, err := read(args, rows, s)
		if err != nil {
			return nil, err
		}
		count := rows
		if called != nil {
			count = called.Count(rows)
		}
		results := reflect.MakeSlice(reflect.SliceOf(resultType), count, count)
		if err := f.run(env.Context, parameters, results); err != nil {
			return nil, err
		}
		builder, next := column.NewBuilder(f.result), 0
		for row := range rows {
			if called != nil && !called.Get(row) {
				builder.AppendNull()
				continue
			}
			if err := writer.Append(builder, f.result, call.Signature.Nullable, results.Index(next)); err != nil {
				return nil, err
			}
			next++
		}
		return builder.Vector(), nil
	}, err
}

func (f *Function) newReader(call *expr.Call, env *eval.Env) (reader, error) {
	t := f.fn.Type()
	if f.row != nil {
		decoder, err := encoder.NewRowDeserializer(f.row, t.In(0), env.TimeZone)
		return func(args []*column.Vector, rows int, _ *column.Scratch) ([]reflect.Value, column.Bitmap, error) {
			objects := reflect.New(reflect.SliceOf(t.In(0))).Elem()
			return []reflect.Value{objects}, nil, decoder.Append(objects, &column.Batch{Columns: args, Rows: rows})
		}, err
	}
	decoders := make([]*encoder.Deserializer, len(call.Args))
	for i, arg := range call.Args {
		var err error
		if decoders[i], err = encoder.NewDeserializer(arg.Type(), t.In(i), parameterName(i), env.TimeZone); err != nil {
			return nil, err
		}
	}
	return func(args []*column.Vector, rows int, s *column.Scratch) ([]reflect.Value, column.Bitmap, error) {
		called := s.Bitmap(rows, true)
		for i, arg := range args {
			if !encoder.HoldsNull(t.In(i)) {
				called = column.Intersect(called, arg.Valid, rows, s)
			}
		}
		selected, parameters := called.Selection(rows, s), make([]reflect.Value, len(args))
		for i, arg := range args {
			var err error
			if parameters[i], err = decoders[i].Slice(arg.Take(selected, s)); err != nil {
				return nil, nil, err
			}
		}
		return parameters, called, nil
	}, nil
}

// run calls the func for each row of parameters, and returns the first error that it gave.
func (f *Function) run(ctx context.Context, parameters []reflect.Value, results reflect.Value) error {
	prepared := f.prepared
	if prepared == nil {
		prepared = Prepare(f.name, host.Native{Func: f.fn.Interface()}, Environment{})
	}
	all, failures := []reflect.Value{results}, []error(nil)
	if f.fn.Type().NumOut() > 1 {
		failures = make([]error, results.Len())
		all = append(all, reflect.ValueOf(failures))
	}
	if err := prepared.Map(cmp.Or(ctx, context.Background()), results.Len(), parameters, all); err != nil {
		return err
	}
	return Guard(f.name, func() error { return cmp.Or(failures...) })
}
