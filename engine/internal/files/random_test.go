package files

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/decimal"
	"gospark/plans/parser"
	"gospark/plans/types"
)

const (
	flatColumns = "b boolean, i8 tinyint, i16 smallint, i int, l bigint, f float, d double, small decimal(7,2), medium decimal(18,4), " +
		"wide decimal(38,10), s string, day date, at timestamp, wall timestamp_ntz"
	intervalColumns = "months interval year to month, span interval day to second"
	nestedColumns   = "bytes binary, list array<int>, lists array<array<string>>, entries map<string,array<double>>, " +
		"pair struct<x:int,inner:struct<y:string,z:array<struct<p:boolean,q:date>>>>"
)

func mustSchema(t testing.TB, ddl ...string) *types.StructType {
	t.Helper()
	schema, err := parser.Schema(strings.Join(ddl, ", "))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

var awkwardText = []string{"a", "Zoë", "日本", ",", ";", "|", "\t", `"`, `\`, "\n", "\r\n", " ", "", "null", "007", "#", "'", "\x01", "😀"}

func randomValue(r *rand.Rand, t types.DataType) types.Value {
	if r.IntN(6) == 0 {
		return nil
	}
	signed := func(bits int) int64 { return int64(r.Uint64()) >> (64 - bits + r.IntN(bits)) }
	switch kind := t.Kind(); kind {
	case types.Boolean:
		return r.IntN(2) == 0
	case types.Byte, types.Short, types.Integer, types.Long:
		return signed(8 << (kind - types.Byte))
	case types.Float:
		return float64(float32(r.NormFloat64()))
	case types.Double:
		return []float64{r.NormFloat64(), r.ExpFloat64() * 1e300, 0, math.Inf(-1), math.NaN(), 12.5}[r.IntN(6)]
	case types.Decimal:
		value := types.Int128{Lo: r.Uint64(), Hi: signed(60)}
		if precision := t.(types.DecimalType).Precision; precision <= decimal.MaxInt64Digits {
			value = types.Int128Of(signed(64) % int64(decimal.Pow10(precision).Lo))
		}
		return value
	case types.String, types.Binary:
		var text string
		for range r.IntN(4) {
			text += awkwardText[r.IntN(len(awkwardText))]
		}
		return text
	case types.Date, types.YearMonthInterval:
		return signed(19)
	case types.Timestamp, types.TimestampNTZ, types.DayTimeInterval:
		return signed(55)
	}
	return randomNested(r, t)
}

func randomNested(r *rand.Rand, t types.DataType) types.Value {
	children, items := types.Children(t), []types.Value{}
	if t.Kind() == types.Struct {
		for _, child := range children {
			items = append(items, randomValue(r, child))
		}
		return items
	}
	var keys []types.Value
	for i := range r.IntN(4) {
		keys, items = append(keys, awkwardText[i]), append(items, randomValue(r, children[len(children)-1]))
	}
	if t.Kind() == types.Map {
		return types.MapValue{Keys: keys, Values: items}
	}
	return items
}

func randomTable(seed uint64, schema *types.StructType, rows int) table {
	r, data := rand.New(rand.NewPCG(seed, 1)), table{schema: schema}
	for range rows {
		data.rows = append(data.rows, randomNested(r, schema).([]types.Value))
	}
	return data
}

// query gives the table's rows in that many partitions at once, in batches with a selection.
func (t table) query(partitions int) Query {
	return func(_ context.Context, each func(int, func(func(*column.Batch) error) error) error) error {
		var tasks sync.WaitGroup
		failures := make([]error, partitions)
		for p := range partitions {
			rows := t.rows[p*len(t.rows)/partitions : (p+1)*len(t.rows)/partitions]
			tasks.Go(func() { failures[p] = each(p, table{t.schema, rows}.emit) })
		}
		tasks.Wait()
		return cmp.Or(failures...)
	}
}

func (t table) emit(emit func(*column.Batch) error) error {
	for rows := range slices.Chunk(t.rows, 700) {
		batch := &column.Batch{Rows: len(rows) + 1, Sel: new(column.Scratch).Sequence(1, len(rows)+1)}
		for i, field := range t.schema.Fields {
			builder := column.NewBuilder(field.DataType)
			builder.AppendValue(rows[0][i])
			for _, row := range rows {
				builder.AppendValue(row[i])
			}
			batch.Columns = append(batch.Columns, builder.Vector())
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func mustWrite(t testing.TB, spec WriteSpec, data table, partitions int) {
	t.Helper()
	if err := Write(t.Context(), spec, data.schema, testSettings(), data.query(partitions)); err != nil {
		t.Fatal(err)
	}
}

func wantSame(t testing.TB, got, want table) {
	t.Helper()
	gotLines, wantLines := strings.Split(got.String(), "\n"), strings.Split(want.String(), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d is\n%s\nwant\n%s", i, gotLines[i], wantLines[i])
		}
	}
}
