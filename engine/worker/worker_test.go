package worker

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/interchange"
	"gospark/engine/internal/typed"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// serve runs a task on batches of a key and a number, each written as in "a1 a2 b3", and gives the rows that come back.
func serve(t *testing.T, job task.Task, fn any, batches ...string) (rows []string, err error) {
	job.TimeZone = "UTC"
	in, out := bytes.NewBuffer(job.Line()), new(bytes.Buffer)
	writer := interchange.NewStreamWriter(in, new(types.StructType).Add("_0", types.String).Add("_1", types.Long))
	for _, batch := range batches {
		keys, numbers := column.NewBuilder(types.String), column.NewBuilder(types.Long)
		for row := range strings.FieldsSeq(batch) {
			keys.AppendString(row[:1])
			numbers.AppendInt(int64(row[1] - '0'))
		}
		if err := writer.Write(&column.Batch{Columns: []*column.Vector{keys.Vector(), numbers.Vector()}, Rows: keys.Len()}); err != nil {
			t.Fatal(err)
		}
	}
	if err := Serve(func([]byte) ([]Func, error) { return []Func{{Native: host.Native{Func: fn}}}, nil }, 0, in, out); err != nil || out.Len() == 0 {
		return nil, err
	}
	err = interchange.ReadStream(out, nil, func(b *column.Batch) error {
		for row := range b.Rows {
			rows = append(rows, fmt.Sprint(b.Columns[len(b.Columns)-1].Value(row)))
		}
		return nil
	})
	return rows, err
}

func TestTasks(t *testing.T) {
	type row struct {
		Key string
		N   int
	}
	both, grouped := [][]string{{"key", "n"}}, [][]string{{"n"}}
	for _, c := range []struct {
		job  task.Task
		fn   any
		want string
	}{
		{
			task.Task{Kind: task.Partition, Recipe: typed.Recipe{Operation: logical.MapRows}, Inputs: both},
			func(r row) []int { return []int{r.N, -r.N} }, "[[1 -1] [2 -2] [3 -3] [4 -4] [5 -5] [6 -6]]",
		},
		{
			task.Task{Kind: task.Groups, Recipe: typed.Recipe{Operation: logical.MapGroup}, Keys: 1, Inputs: grouped},
			func(key string, ns iter.Seq[int]) string { return fmt.Sprint(key, slices.Collect(ns)) }, "[a[1] b[2 3 4] c[5] d[6]]",
		},
		{
			task.Task{Kind: task.Call, Arguments: 2, Result: "STRING"},
			func(key string, n int32) string { return strings.Repeat(key, int(n)%3) }, "[a bb  b cc ]",
		},
		{
			task.Task{Kind: task.Combine, Recipe: typed.Recipe{Reducer: true, Columns: []string{"n"}}, Keys: 1},
			func(a, b int) int { return 10*a + b }, "[[0 1 true] [0 234 true] [0 5 true] [0 6 true]]",
		},
	} {
		if rows, err := serve(t, c.job, c.fn, "a1 b2", "b3", "b4 c5", "d6"); err != nil || fmt.Sprint(rows) != c.want {
			t.Errorf("%s gave %v, %v", c.job.Kind, rows, err)
		}
		if rows, err := serve(t, c.job, c.fn); err != nil || rows != nil {
			t.Errorf("%s of no rows gave %v, %v", c.job.Kind, rows, err)
		}
	}
}
