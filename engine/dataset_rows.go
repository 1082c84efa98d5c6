package engine

// The DataFrame methods that keep the rows' type.

// Alias names the Dataset, so that Col("name.column") tells its columns from another's.
func (ds Dataset[T]) Alias(name string) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Alias(name)}
}

// Distinct keeps one of each set of equal rows.
func (ds Dataset[T]) Distinct() Dataset[T] {
	return Dataset[T]{ds.DataFrame.Distinct()}
}

// DropDuplicates keeps one row for each value of the named columns, or of all columns if none is named.
func (ds Dataset[T]) DropDuplicates(names ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.DropDuplicates(names...)}
}

// Limit keeps the first n rows.
func (ds Dataset[T]) Limit(n int) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Limit(n)}
}

// Offset skips the first n rows.
func (ds Dataset[T]) Offset(n int) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Offset(n)}
}

// OrderBy sorts the rows, as DataFrame.OrderBy does.
func (ds Dataset[T]) OrderBy(columns ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.OrderBy(columns...)}
}

// Sort is OrderBy.
func (ds Dataset[T]) Sort(columns ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Sort(columns...)}
}

// SortWithinPartitions is OrderBy for each partition on its own, with no shuffle.
func (ds Dataset[T]) SortWithinPartitions(columns ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.SortWithinPartitions(columns...)}
}

// Repartition shuffles the rows into partitions, as DataFrame.Repartition does.
func (ds Dataset[T]) Repartition(countAndColumns ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Repartition(countAndColumns...)}
}

// RepartitionByRange shuffles the rows so that each partition has a range of the columns' values.
func (ds Dataset[T]) RepartitionByRange(countAndColumns ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.RepartitionByRange(countAndColumns...)}
}

// RepartitionById shuffles each row into the partition that an INT column names.
func (ds Dataset[T]) RepartitionById(count int, id any) Dataset[T] { //nolint:revive,staticcheck // Spark's spelling
	return ds.RepartitionByID(count, id)
}

// RepartitionByID is RepartitionById.
func (ds Dataset[T]) RepartitionByID(count int, id any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.RepartitionByID(count, id)}
}

// Coalesce joins neighbouring partitions until there are at most n, with no shuffle.
func (ds Dataset[T]) Coalesce(n int) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Coalesce(n)}
}

// Hint asks the planner for a join strategy or a partitioning, as DataFrame.Hint does.
func (ds Dataset[T]) Hint(name string, parameters ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Hint(name, parameters...)}
}

// Sample keeps about a fraction of the rows, as DataFrame.Sample does.
func (ds Dataset[T]) Sample(args ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Sample(args...)}
}

// Cache keeps the rows in memory from the next action on.
func (ds Dataset[T]) Cache() Dataset[T] {
	return Dataset[T]{ds.DataFrame.Cache()}
}

// Persist is Cache, for code that names a StorageLevel.
func (ds Dataset[T]) Persist(level ...StorageLevel) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Persist(level...)}
}

// Unpersist frees the rows that Cache kept.
func (ds Dataset[T]) Unpersist(blocking ...bool) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Unpersist(blocking...)}
}

// LocalCheckpoint runs the query, and returns its rows as a Dataset that no longer depends on it.
func (ds Dataset[T]) LocalCheckpoint(eagerAndLevel ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.LocalCheckpoint(eagerAndLevel...)}
}

// Checkpoint is LocalCheckpoint.
func (ds Dataset[T]) Checkpoint(eager ...bool) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Checkpoint(eager...)}
}

// Observe gives an Observation its aggregates, as DataFrame.Observe does.
func (ds Dataset[T]) Observe(observation any, aggregates ...any) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Observe(observation, aggregates...)}
}

// UnionByName appends the rows of other, matching columns by name.
func (ds Dataset[T]) UnionByName(other dataFrameOrDataset, allowMissingColumns ...bool) Dataset[T] {
	return Dataset[T]{ds.DataFrame.UnionByName(other, allowMissingColumns...)}
}

// Union appends the rows of other, matching columns by position.
func (ds Dataset[T]) Union(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Union(other)}
}

// UnionAll is Union.
func (ds Dataset[T]) UnionAll(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.UnionAll(other)}
}

// Intersect keeps the distinct rows that other has too.
func (ds Dataset[T]) Intersect(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Intersect(other)}
}

// IntersectAll keeps each row as many times as both sides have it.
func (ds Dataset[T]) IntersectAll(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.IntersectAll(other)}
}

// Except keeps the distinct rows that other does not have.
func (ds Dataset[T]) Except(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Except(other)}
}

// Subtract is Except.
func (ds Dataset[T]) Subtract(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.Subtract(other)}
}

// ExceptAll removes each row as many times as other has it.
func (ds Dataset[T]) ExceptAll(other dataFrameOrDataset) Dataset[T] {
	return Dataset[T]{ds.DataFrame.ExceptAll(other)}
}
