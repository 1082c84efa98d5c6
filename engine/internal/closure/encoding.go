package closure

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/functions"
	"gospark/engine/internal/functions/golang"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// encoding implements host.Encoding.
type encoding struct {
	encoder encoder.Encoder
	// decodable holds columns whose values are known to fit their Go types.
	decodable expr.IDSet
}

func (encoding) TypeOf(t reflect.Type) (types.DataType, error) { return encoder.TypeOf(t) }

func (c encoding) Literal(v reflect.Value) (expr.Expr, error) {
	dataType, err := encoder.TypeOf(v.Type())
	if err != nil {
		return nil, err
	}
	builder := column.NewBuilder(dataType)
	if err := c.encoder.Append(builder, dataType, true, v); err != nil {
		return nil, err
	}
	return &expr.Literal{Value: builder.Vector().Value(0), DataType: dataType}, nil
}

func (c encoding) Read(e expr.Expr, t reflect.Type) (value, invalid expr.Expr, err error) {
	to, err := encoder.TypeOf(t)
	if err != nil {
		return nil, nil, fmt.Errorf("it reads a %s", t)
	}
	switch from := e.Type(); {
	case from == types.Null:
		return expr.NewLiteral(nil, to), nil, nil
	case isUnsigned(t):
		value, invalid = c.readUnsigned(e, t, to)
	case to.Kind().IsNested():
		value, invalid = c.readContainer(e, t, to)
	case from == to && to.Kind() != types.DayTimeInterval:
		value = e
	case from.Kind().IsNumeric() && to.Kind().IsNumeric() && types.CastNeverFails(from, to), from.Kind().IsIntegral() && to == types.String:
		value = &expr.Cast{Child: e, To: to}
	}
	if value == nil {
		return nil, nil, fmt.Errorf("it reads a %s column as a %s", e.Type().SimpleString(), t)
	}
	if attribute, ok := e.(*expr.Attribute); ok && c.decodable.Has(attribute.ID) {
		invalid = nil
	}
	return value, invalid, nil
}

func isUnsigned(t reflect.Type) bool { return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uint64 }

func (c encoding) readUnsigned(e expr.Expr, t reflect.Type, to types.DataType) (value, invalid expr.Expr) {
	from := e.Type()
	outside := func(op expr.ComparisonOp, limit types.Value) expr.Expr {
		return &expr.Comparison{Op: op, Left: e, Right: expr.NewLiteral(limit, from)}
	}
	switch {
	case from.Kind() == types.Decimal && from == to:
		return e, &expr.Or{Left: outside(expr.Lt, types.Int128{}), Right: outside(expr.Gt, types.Int128{Lo: math.MaxUint64})}
	case !from.Kind().IsIntegral():
		return nil, nil
	case to.Kind() == types.Decimal || from.Kind() < to.Kind():
		return &expr.Cast{Child: e, To: to}, outside(expr.Lt, int64(0))
	}
	if value = e; from != to {
		value = c.Call(map[types.DataType]string{types.Short: expr.GoInt16, types.Integer: expr.GoInt32}[to], to, e)
	}
	return value, &expr.Or{Left: outside(expr.Lt, int64(0)), Right: outside(expr.Gt, int64(1)<<t.Bits()-1)}
}

// readContainer takes the slices and maps whose parts need no conversion.
func (c encoding) readContainer(e expr.Expr, t reflect.Type, to types.DataType) (value, invalid expr.Expr) {
	isPlain := func(t reflect.Type) bool {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		held, _ := encoder.TypeOf(t) // That of the whole has been found.
		return !isUnsigned(t) && !held.Kind().IsNested() && held.Kind() != types.DayTimeInterval
	}
	if !types.Equal(e.Type(), to) || t.Kind() != reflect.Slice && (t.Kind() != reflect.Map || !isPlain(t.Key())) || !isPlain(t.Elem()) {
		return nil, nil
	}
	if array, ok := e.Type().(*types.ArrayType); encoder.HoldsNull(t.Elem()) || ok && !array.ContainsNull {
		return e, nil
	}
	return e, c.Call(expr.GoHasNull, types.Boolean, e)
}

func (encoding) Field(e expr.Expr, t reflect.Type, index int) (expr.Expr, error) {
	schema, isStruct := e.Type().(*types.StructType)
	if !isStruct || !encoder.HasColumns(t) {
		return nil, fmt.Errorf("it looks inside a %s", t)
	}
	fields, err := encoder.MatchFields(schema, t, encoder.Place{})
	switch at := slices.IndexFunc(fields, func(field encoder.Field) bool { return field.Index[0] == index }); {
	case at < 0:
		return nil, err
	case fields[at].Column == encoder.Promoted:
		return e, nil
	default:
		return fieldOf(e, fields[at].Column), nil
	}
}

func (encoding) Struct(t reflect.Type, field func(index int) expr.Expr) expr.Expr {
	var names []string
	var values []expr.Expr
	for i := range t.NumField() {
		if name := encoder.ColumnName(t, i); name != "" {
			names, values = append(names, name), append(values, field(i))
		}
	}
	return structOf(names, values)
}

func (encoding) Call(name string, result types.DataType, args ...expr.Expr) expr.Expr {
	function, ok := golang.Lookup(name)
	if !ok {
		if function, ok = functions.Lookup(name); !ok {
			return nil
		}
	}
	return &expr.Call{Function: function, Args: args, Signature: expr.Signature{Result: result, Strict: true}}
}

const namedStruct = "named_struct"

func structOf(names []string, values []expr.Expr) expr.Expr {
	function, _ := functions.Lookup(namedStruct)
	schema, args := new(types.StructType), make([]expr.Expr, 0, 2*len(values))
	for i, value := range values {
		schema.Fields = append(schema.Fields, types.StructField{Name: names[i], DataType: value.Type(), Nullable: value.Nullable()})
		args = append(args, expr.NewLiteral(names[i], types.String), value)
	}
	return &expr.Call{Function: function, Args: args, Signature: expr.Signature{Result: schema}}
}

// fieldOf sees through the making of a struct, so that only the columns which are read stay in a plan.
func fieldOf(e expr.Expr, ordinal int) expr.Expr {
	if call, ok := e.(*expr.Call); ok && call.Function.Name() == namedStruct {
		return call.Args[2*ordinal+1]
	}
	return &expr.GetField{Child: e, Ordinal: ordinal}
}

// Row gives the parameter for a func of whole rows of the Go type t, which have these columns under these names.
func Row(columns []expr.Expr, names []string, t reflect.Type) expr.Expr {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if len(columns) == 1 && !encoder.HasColumns(t) {
		return columns[0]
	}
	return structOf(names, columns)
}

// Columns gives the fields of a result that is a struct, and any other as it is.
func Columns(result expr.Expr) []expr.Expr {
	schema, ok := result.Type().(*types.StructType)
	if !ok {
		return []expr.Expr{result}
	}
	columns := make([]expr.Expr, len(schema.Fields))
	for i := range columns {
		columns[i] = fieldOf(result, i)
	}
	return columns
}
