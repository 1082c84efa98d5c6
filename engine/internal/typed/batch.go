package typed

import (
	"reflect"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/interchange"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// NewBatchUDF takes a func of slices or Arrow arrays that returns one as long, and perhaps an error.
// result is nil unless the user named the type of the Arrow arrays that it returns.
func NewBatchUDF(name string, fn any, result types.DataType) (*UDF, error) {
	f, err := newUDF(name, Given{Func: fn})
	if err != nil {
		return nil, err
	}
	t := f.signature()
	fits := t.NumIn() > 0 && isBatch(t.Out(0))
	for parameter := range t.Ins() {
		fits = fits && isBatch(parameter)
	}
	switch f.batched, f.result = true, result; {
	case !fits:
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "%s needs a func of one or more slices or Arrow arrays that returns one, "+
			"such as a func([]string) []int64, not a %s. UDF takes a func of one row's values.", name, t)
	case t.Out(0).Kind() == reflect.Slice:
		if f.result, err = encoder.TypeOf(t.Out(0).Elem()); err == nil && result != nil && !types.Equal(result, f.result) {
			err = sqlerr.New("INVALID_PARAMETER_VALUE", "A %s is a column of %s, not %s. Cast the result.", t.Out(0), f.result.SimpleString(), result.SimpleString())
		}
	case result == nil:
		if f.result = typeOfArray(t.Out(0)); f.result == nil {
			err = sqlerr.New("INVALID_PARAMETER_VALUE", "A %s does not say what it holds. Name the result's type, as in %s(f, \"double\").", t.Out(0), name)
		}
	}
	return f, err
}

func isBatch(t reflect.Type) bool { return t.Kind() == reflect.Slice || isArrowArray(t) }

func isArrowArray(t reflect.Type) bool { return t.Implements(reflect.TypeFor[arrow.Array]()) }

// typeOfArray gives the column type of a Go type of Arrow arrays, or nil if there is more than one.
func typeOfArray(t reflect.Type) types.DataType {
	return map[reflect.Type]types.DataType{
		reflect.TypeFor[*array.Boolean](): types.Boolean, reflect.TypeFor[*array.Int8](): types.Byte, reflect.TypeFor[*array.Int16](): types.Short,
		reflect.TypeFor[*array.Int32](): types.Integer, reflect.TypeFor[*array.Int64](): types.Long,
		reflect.TypeFor[*array.Float32](): types.Float, reflect.TypeFor[*array.Float64](): types.Double,
		reflect.TypeFor[*array.String](): types.String, reflect.TypeFor[*array.Binary](): types.Binary,
		reflect.TypeFor[*array.Date32](): types.Date, reflect.TypeFor[*array.Timestamp](): types.Timestamp,
	}[t]
}

// arrowParameterType is parameterType for an Arrow array.
func arrowParameterType(arg types.DataType, param reflect.Type, name string) (types.DataType, error) {
	sample, err := interchange.ToArray(column.FromValues(arg, types.Value(nil)))
	if err != nil || reflect.TypeOf(sample).AssignableTo(param) {
		return nil, err
	}
	if wanted := typeOfArray(param); wanted != nil {
		if cast, ok := types.ImplicitCast(arg, wanted); ok {
			return cast, nil
		}
	}
	return nil, sqlerr.New("CANNOT_UP_CAST_DATATYPE", "A column of %s is a %T, but %s is a %s. Cast the column, or take an arrow.Array.",
		arg.SimpleString(), sample, name, param)
}

// callBatch calls the func once, with copies on the Go heap that it may keep or change.
func (c *udfCall) callBatch(args []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
	parameters := make([]reflect.Value, len(args))
	for i, arg := range args {
		batch, err := c.batchOf(i, arg)
		if err != nil {
			return nil, err
		}
		parameters[i] = newSlice(c.signature().In(i), 1)
		parameters[i].Index(0).Set(batch)
	}
	results, err := c.mapRows(c.ctx, nil, 1, parameters...)
	if err != nil {
		return nil, err
	}
	v, err := c.vectorOf(results.Index(0), s)
	switch {
	case err != nil:
		return nil, err
	case v.Len != rows:
		return nil, sqlerr.New("RESULT_ROWS_MISMATCH", "The func of %s was given %d rows, and returned %d. It must return one for each.", c.name, rows, v.Len)
	case !types.Equal(v.Type, c.result):
		return nil, sqlerr.New("RESULT_TYPE_MISMATCH", "The func of %s returned an array of %s, not %s.", c.name, v.Type.SimpleString(), c.result.SimpleString())
	}
	return v, nil
}

func (c *udfCall) batchOf(index int, arg *column.Vector) (reflect.Value, error) {
	if c.readers[index] != nil {
		return c.readers[index].Slice(arg)
	}
	values, err := interchange.ToArray(arg)
	return reflect.ValueOf(values), err
}

func (c *udfCall) vectorOf(batch reflect.Value, s *column.Scratch) (v *column.Vector, err error) {
	switch {
	case c.writer != nil:
		return c.writer.Vector(batch, s)
	case batch.IsZero():
		return column.Nulls(c.result, 0, s), nil
	}
	// The array is the user's, who may have released it or given it methods.
	err = closure.Guard(c.name, func() (err error) {
		v, err = interchange.FromArray(batch.Interface().(arrow.Array))
		return err
	})
	return v, err
}
