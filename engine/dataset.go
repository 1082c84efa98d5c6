package engine

import (
	"iter"
	"reflect"
)

// Dataset is a DataFrame whose rows are values of T. It has every DataFrame method, and those that keep
// the rows' type return a Dataset again. DataFrame.As and SparkSession.CreateDataset make one.
type Dataset[T any] struct{ DataFrame }

// As views the rows as values of T, and fails at once if they cannot be.
//
// Each field of a struct takes the column that its tag `spark:"name"` or else its own name
// matches, ignoring case and underscores. Any other T takes the only column. NULL becomes
// nil in a pointer, slice or map, and is an error in any other field.
func (df DataFrame) As[T any]() Dataset[T] {
	df.checkRowType(reflect.TypeFor[T]())
	return Dataset[T]{df}
}

func (df DataFrame) checkRowType(t reflect.Type) { df.decoder(t) }

// CreateDataset copies values into a Dataset. A struct's fields are its columns; any other T is one column, named "value".
func (s *SparkSession) CreateDataset[T any](values []T) Dataset[T] {
	return Dataset[T]{s.createTyped(values)}
}

// Collect runs the query, and returns all of its rows.
func (ds Dataset[T]) Collect() []T {
	var rows []T
	ds.collectInto("collect", &rows)
	return rows
}

// Take returns the first n rows.
func (ds Dataset[T]) Take(n int) []T {
	var rows []T
	ds.DataFrame.Limit(n).collectInto("take", &rows)
	return rows
}

// Head returns the first n rows, or one if n is left out.
func (ds Dataset[T]) Head(n ...int) []T { return ds.Take(optional("Head", n, 1)) }

// Tail returns the last n rows.
func (ds Dataset[T]) Tail(n int) []T { return Dataset[T]{ds.last(n)}.Collect() }

// First returns the first row. An empty Dataset is an error.
func (ds Dataset[T]) First() T {
	var rows []T
	ds.firstInto(&rows)
	return rows[0]
}

// ToLocalIterator gives the rows in order for a range loop, and makes Go values of only a batch at a time. Each loop runs the query.
func (ds Dataset[T]) ToLocalIterator() iter.Seq[T] { return rowsOf[T](ds.streamAll()) }

func rowsOf[T any](batches stream) iter.Seq[T] {
	return func(yield func(T) bool) {
		var batch []T
		batches(&batch, func() bool {
			for _, row := range batch {
				if !yield(row) {
					return false
				}
			}
			return true
		})
	}
}

// RandomSplit deals each row to one of several Datasets, at random in proportion to weights. A seed may follow.
func (ds Dataset[T]) RandomSplit(weights []float64, seed ...any) []Dataset[T] {
	var splits []Dataset[T]
	for _, split := range ds.DataFrame.RandomSplit(weights, seed...) {
		splits = append(splits, Dataset[T]{split})
	}
	return splits
}
