package engine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"gospark/engine/internal/unsaferow"
	"gospark/plans/logical"
)

// shapes draws Go types that have encoders, and values of them that come back from columns as they were.
type shapes struct{ *rand.Rand }

func (s shapes) atom() reflect.Type {
	atoms := []any{
		false, int8(0), int16(0), int32(0), 0, uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0, "", time.Month(0),
		time.Time{}, time.Duration(0), Date{}, Decimal{},
	}
	return reflect.TypeOf(atoms[s.IntN(len(atoms))])
}

func (s shapes) goType(depth int) reflect.Type {
	if depth == 0 {
		return s.atom()
	}
	switch inner := s.goType(depth - 1); s.IntN(7) {
	case 0:
		if inner.Kind() != reflect.Pointer && inner.Kind() != reflect.Slice && inner.Kind() != reflect.Map {
			return reflect.PointerTo(inner)
		}
	case 1:
		return reflect.SliceOf(inner)
	case 2:
		return reflect.ArrayOf(s.IntN(3), inner)
	case 3:
		return reflect.MapOf(reflect.TypeOf([]any{"", int16(0), uint64(0), Date{}}[s.IntN(4)]), inner)
	case 4, 5:
		return s.structType(depth - 1)
	}
	return s.atom()
}

func (s shapes) structType(depth int) reflect.Type {
	fields := make([]reflect.StructField, 1+s.IntN(4))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: s.goType(depth)}
	}
	return reflect.StructOf(fields)
}

func (s shapes) fill(v reflect.Value) {
	bits := int64(s.Uint64()) >> s.IntN(64)
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.UnixMicro(bits >> 6).UTC()))
	case time.Duration:
		v.SetInt(bits / 1000 * 1000)
	case Date:
		v.Set(reflect.ValueOf(DateOf(time.Unix(bits>>28, 0).UTC())))
	case Decimal:
		v.Set(reflect.ValueOf(NewDecimal(fmt.Sprintf("%d.%018d", bits, s.Int64N(1e18)))))
	default:
		s.fillByKind(v, bits)
	}
}

func (s shapes) fillByKind(v reflect.Value, bits int64) {
	switch kind, length := v.Kind(), s.IntN(4); {
	case kind == reflect.Bool:
		v.SetBool(bits%2 == 0)
	case v.CanInt():
		v.SetInt(bits)
	case v.CanUint():
		v.SetUint(uint64(bits))
	case v.CanFloat():
		v.SetFloat([]float64{float64(bits) / 8, s.NormFloat64(), math.Inf(-1), 0}[length])
	case kind == reflect.String:
		v.SetString(strings.Repeat([]string{"a", "世", "\x00", "\xff"}[s.IntN(4)], length*length))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			s.fill(v.Field(i))
		}
	case kind != reflect.Array && s.IntN(4) == 0:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		s.fill(v.Elem())
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range length {
			v.SetMapIndex(s.values(v.Type().Key(), 1).Index(0), s.values(v.Type().Elem(), 1).Index(0))
		}
	case kind == reflect.Slice:
		v.Set(s.values(v.Type().Elem(), length))
	default:
		reflect.Copy(v, s.values(v.Type().Elem(), v.Len()))
	}
}

func (s shapes) values(t reflect.Type, count int) reflect.Value {
	values := reflect.MakeSlice(reflect.SliceOf(t), count, count)
	for i := range count {
		s.fill(values.Index(i))
	}
	return values
}

func TestValuesOfGeneratedTypesSurviveEveryRoute(t *testing.T) {
	spark, _ := testSession(t)
	spark.Conf().Set("gospark.sql.batchSize", 37)
	for seed := range uint64(150) {
		s := shapes{rand.New(rand.NewPCG(seed, 5))}
		rowType := s.structType(3)
		if seed%5 == 0 {
			rowType = reflect.SliceOf(s.goType(2))
		}
		values := s.values(rowType, s.IntN(200))
		collected := func(df DataFrame) any {
			rows := reflect.New(values.Type())
			df.collectInto("collect", rows.Interface())
			return rows.Elem().Interface()
		}
		same := reflect.MakeFunc(reflect.FuncOf([]reflect.Type{rowType}, []reflect.Type{rowType}, false), func(args []reflect.Value) []reflect.Value { return args })
		df, codec := spark.createTyped(values.Interface()), must(unsaferow.NewCodec(rowType, time.UTC))
		for route, got := range map[string]any{
			"columns":    collected(df),
			"a func":     collected(df.apply("Map", logical.MapRows, same.Interface(), nil).Cache()),
			"Rows":       collected(spark.CreateDataFrame(df.Collect(), df.Schema())),
			"UnsafeRows": reflect.AppendSlice(values.Slice3(0, 0, 0), must(codec.Read(must(codec.Append(nil, values))))).Interface(),
		} {
			if !reflect.DeepEqual(got, values.Interface()) {
				t.Fatalf("seed %d: values of %s changed on their way through %s", seed, rowType, route)
			}
		}
		spark.Catalog().ClearCache()
	}
}
