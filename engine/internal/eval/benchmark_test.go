package eval_test

import (
	"math/rand/v2"
	"testing"

	"gospark/engine/internal/column"
	"gospark/engine/internal/column/columntest"
	"gospark/engine/internal/eval"
	"gospark/plans/expr"
	"gospark/plans/types"
)

const benchmarkSchema = `shipped DATE, due DATE, quantity DECIMAL(15,2), price DECIMAL(15,2), discount DECIMAL(15,2),
	tax DECIMAL(15,2), id BIGINT, mode STRING, x DOUBLE, comment STRING`

// cachedBatches gives batches encoded as the cache holds them.
func cachedBatches(input []*expr.Attribute) (batches []*column.Batch) {
	r, s := rand.New(rand.NewPCG(3, 3)), new(column.Scratch)
	modes := column.FromValues(types.String, "AIR", "MAIL", "RAIL", "SHIP", "TRUCK")
	modes.ID = column.NewID()
	for range 32 {
		b := &column.Batch{Rows: column.BatchRows}
		for i, ends := range [][2]int64{{8000, 10500}, {8000, 10500}, {100, 5000}, {90_000, 10_000_000}, {0, 10}, {0, 8}, {0, 1 << 40}, {0, 4}} {
			values := make([]int64, b.Rows)
			for row := range values {
				values[row] = ends[0] + r.Int64N(ends[1]-ends[0]+1)
			}
			v := columntest.InWidth(column.Of(input[i].DataType, values, nil, s), column.WidthFor(ends[0], ends[1]), s)
			if v.Bounded, v.Min, v.Max = true, ends[0], ends[1]; v.Type == types.String {
				v = column.OfDictionary(modes, column.Raw[int8](v), nil, s)
			}
			b.Columns = append(b.Columns, v)
		}
		x := make([]float64, b.Rows)
		for row := range x {
			x[row] = r.NormFloat64()
		}
		b.Columns = append(b.Columns, column.Of(types.Double, x, nil, s), b.Columns[7].Detached())
		batches = append(batches, b)
	}
	return batches
}

func BenchmarkPrograms(b *testing.B) {
	input := columnsOf(benchmarkSchema)
	batches := cachedBatches(input)
	for _, c := range [][]string{
		{"ranges", "shipped >= DATE'1994-01-01' AND shipped < DATE'1995-01-01' AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24", "price * discount"},
		{"products", "true", "price * (1 - discount)", "price * (1 - discount) * (1 + tax)"},
		{"selected products", "shipped <= DATE'1998-09-02'", "price * (1 - discount)", "price * (1 - discount) * (1 + tax)"},
		{"columns and codes", "mode IN ('MAIL', 'SHIP') AND shipped < due AND due >= DATE'1994-01-01'"},
		{"alternatives", "mode = 'AIR' AND quantity < 10 OR mode = 'RAIL' AND quantity > 40"},
		{"plain strings", "comment = 'MAIL'"},
		{"plain string list", "comment IN ('MAIL', 'SHIP')"},
		{"case", "true", "CASE WHEN mode = 'AIR' THEN price * (1 - discount) ELSE 0 END"},
		{"case of constants", "true", "CASE WHEN mode = 'AIR' OR mode = 'MAIL' THEN 1 ELSE 0 END"},
		{"coalesce", "true", "coalesce(nullif(discount, 0), tax)"},
		{"remainder", "true", "id % 1000"},
		{"floats", "x > 0", "x * (1 - x) / 3"},
		{"decimal division", "true", "price / quantity"},
		{"year", "true", "year(shipped)"},
		{"to double", "true", "CAST(price AS DOUBLE)"},
		{"to text", "true", "CAST(id AS STRING)"},
	} {
		b.Run(c[0], func(b *testing.B) {
			var list []expr.Expr
			for _, text := range c[2:] {
				list = append(list, resolve(b, text, input))
			}
			filter, program := must(eval.CompileFilter(resolve(b, c[1], input), input, env)), must(eval.Compile(list, input, env))
			s := new(column.Scratch)
			for i := 0; b.Loop(); i++ {
				s.Reset()
				must(program.Run(must(filter.Select(batches[i%len(batches)], s)), s))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*column.BatchRows), "ns/row")
		})
	}
}
