package engine

import (
	"errors"
	"iter"
	"reflect"

	"gospark/engine/host"
	"gospark/engine/internal/backend"
	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// run starts a job, and hands emit its rows. Nothing that emit keeps may point into a batch.
// What it keeps is limited, since Go ends a process whose heap outgrows the machine.
func (df DataFrame) run(action string, emit func(*column.Batch) error) {
	limit := df.SparkSession().settings().MaxResultSize
	fits := host.HeapBudget(limit)
	check(df.engine().Collect(df.context(), action, df.plan(), func(batch *column.Batch) error {
		if limit > 0 && !fits() {
			return backend.ResultTooLarge(limit)
		}
		// A slice of rows that grows needs its size again.
		if room, ok := host.MakeRoom(uint64(host.HeapBytes() / 4)); !ok {
			return sqlerr.New("RESULT_TOO_LARGE", "The rows do not fit in the %d MB of memory that Go values can have. Use Limit, ToLocalIterator or Write.", room>>20)
		}
		return emit(batch)
	}))
}

// errEnough ends a job whose reader wants no more rows.
var errEnough = errors.New("no more rows are wanted")

// values collects a small result in the form that plans and render use.
func (df DataFrame) values(action string) (rows [][]types.Value) {
	df.run(action, func(batch *column.Batch) error {
		for row := range batch.Rows {
			rows = append(rows, mapSlice(batch.Columns, func(v *column.Vector) types.Value { return v.Value(row) }))
		}
		return nil
	})
	return rows
}

func (df DataFrame) decoder(rowType reflect.Type) *encoder.Deserializer {
	return must(encoder.NewRowDeserializer(df.checked().schema, rowType, df.SparkSession().settings().TimeZone))
}

// collectInto fills the slice that target points to with all rows.
func (df DataFrame) collectInto(action string, target any) {
	rows := reflect.ValueOf(target).Elem()
	rows.Set(reflect.MakeSlice(rows.Type(), 0, 0))
	decoder := df.decoder(rows.Type().Elem())
	df.run(action, func(batch *column.Batch) error { return decoder.Append(rows, batch) })
}

// stream sets the slice that target points to to each batch of rows in turn, and calls more, until that is false.
type stream func(target any, more func() bool)

func (df DataFrame) streamAll() stream {
	return func(target any, more func() bool) {
		rows := reflect.ValueOf(target).Elem()
		decoder := df.decoder(rows.Type().Elem())
		var panicked any
		err := df.engine().Collect(df.context(), backend.Iterating, df.plan(), func(batch *column.Batch) (err error) {
			rows.SetZero()
			if err := decoder.Append(rows, batch); err != nil {
				return err
			}
			// A panic in the user's loop is theirs: it goes round the job, which would take it for a fault of ours.
			defer func() {
				if panicked = recover(); panicked != nil {
					err = errEnough
				}
			}()
			if !more() {
				return errEnough
			}
			return nil
		})
		if panicked != nil {
			panic(panicked)
		}
		if !errors.Is(err, errEnough) {
			check(err)
		}
	}
}

// firstInto sets the slice that target points to to the first row.
func (df DataFrame) firstInto(target any) {
	if df.Limit(1).collectInto("first", target); reflect.ValueOf(target).Elem().Len() == 0 {
		panic(sqlerr.New("NO_SUCH_ELEMENT", "There is no first row: the DataFrame is empty. Check IsEmpty, or use Take(1)."))
	}
}

// last keeps the last n rows. Our own engine runs a job to count the rest.
func (df DataFrame) last(n int) DataFrame {
	if df.SparkSession().isRemote() {
		const place = "\x00place"
		placed := df.Select(Col("*"), call("monotonically_increasing_id").Alias(place))
		return placed.OrderBy(quotedCol(place).Desc()).Limit(n).OrderBy(quotedCol(place)).Drop(place)
	}
	return df.Offset(max(0, int(df.Count())-n)).Limit(n)
}

// Collect runs the query, and returns all of its rows.
func (df DataFrame) Collect() (rows []Row) {
	df.collectInto("collect", &rows)
	return rows
}

// Take returns the first n rows.
func (df DataFrame) Take(n int) (rows []Row) {
	df.Limit(n).collectInto("take", &rows)
	return rows
}

// Head returns the first n rows, or one if n is left out.
func (df DataFrame) Head(n ...int) []Row { return df.Take(optional("Head", n, 1)) }

// Tail returns the last n rows.
func (df DataFrame) Tail(n int) []Row { return df.last(n).Collect() }

// First returns the first row. An empty DataFrame is an error.
func (df DataFrame) First() Row {
	var rows []Row
	df.firstInto(&rows)
	return rows[0]
}

// Count returns the number of rows.
func (df DataFrame) Count() int64 { return df.GroupBy().Count().values("count")[0][0].(int64) }

// IsEmpty reports whether there are no rows.
func (df DataFrame) IsEmpty() bool { return len(df.Select().Limit(1).values("isEmpty")) == 0 }

// ToLocalIterator gives the rows in order for a range loop, and makes Go values of only a batch at a time. Each loop runs the query.
func (df DataFrame) ToLocalIterator() iter.Seq[Row] { return Dataset[Row]{df}.ToLocalIterator() }
