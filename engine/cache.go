package engine

import "cmp"

// StorageLevel says where persisted rows are kept. A DataFrame takes any of Spark's levels,
// and always keeps compressed columns off the heap.
type StorageLevel string

const (
	// NotPersisted is the level of rows that are computed anew for each action.
	NotPersisted StorageLevel = "NONE"
	// MemoryOnly is Spark's MEMORY_ONLY.
	MemoryOnly StorageLevel = "MEMORY_ONLY"
	// MemoryAndDisk is Spark's MEMORY_AND_DISK.
	MemoryAndDisk StorageLevel = "MEMORY_AND_DISK"
	// DiskOnly is Spark's DISK_ONLY.
	DiskOnly StorageLevel = "DISK_ONLY"
	// OffHeap is Spark's OFF_HEAP: memory that Go's collector does not scan.
	OffHeap StorageLevel = "OFF_HEAP"
)

// Cache keeps the rows from the next action on, in memory as far as they fit. Every query that contains this one then reads them there.
func (df DataFrame) Cache() DataFrame { return df.Persist() }

// Persist is Cache with a StorageLevel. DiskOnly keeps no rows in memory, and the others are all alike.
func (df DataFrame) Persist(level ...StorageLevel) DataFrame {
	usual := OffHeap
	if df.SparkSession().isRemote() {
		usual = MemoryAndDisk
	}
	switch level := optional("Persist", level, usual); level {
	case NotPersisted:
	case MemoryOnly, MemoryAndDisk, DiskOnly, OffHeap:
		check(df.engine().Persist(df.context(), df.plan(), string(level)))
	default:
		panic(invalidArgument("There is no storage level %q. Use MemoryOnly, MemoryAndDisk, DiskOnly or OffHeap.", level))
	}
	return df
}

// Unpersist frees the rows that Cache kept. It always does so at once, so Spark's blocking argument changes nothing.
func (df DataFrame) Unpersist(blocking ...bool) DataFrame {
	checkCount("Unpersist", len(blocking), 1)
	check(df.engine().Unpersist(df.context(), df.plan()))
	return df
}

// IsCached reports whether Cache was called for this query, and Unpersist not since.
func (df DataFrame) IsCached() bool { return df.StorageLevel() != NotPersisted }

// StorageLevel is the level that the rows were cached at, or NotPersisted.
func (df DataFrame) StorageLevel() StorageLevel {
	return cmp.Or(StorageLevel(must(df.engine().StorageLevel(df.context(), df.plan()))), NotPersisted)
}
