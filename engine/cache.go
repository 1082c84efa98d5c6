package engine

import (
	"cmp"

	"gospark/engine/internal/rdd"
)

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
	// MemoryOnlySer is Spark's MEMORY_ONLY_SER: an RDD's elements as UnsafeRows, off the heap.
	MemoryOnlySer StorageLevel = "MEMORY_ONLY_SER"
	// MemoryAndDiskSer is Spark's MEMORY_AND_DISK_SER.
	MemoryAndDiskSer StorageLevel = "MEMORY_AND_DISK_SER"
	// MemoryOnly2 is Spark's MEMORY_ONLY_2: a second executor has a copy of each of an RDD's blocks.
	MemoryOnly2 StorageLevel = "MEMORY_ONLY_2"
	// MemoryAndDisk2 is Spark's MEMORY_AND_DISK_2.
	MemoryAndDisk2 StorageLevel = "MEMORY_AND_DISK_2"
	// DiskOnly is Spark's DISK_ONLY.
	DiskOnly StorageLevel = "DISK_ONLY"
	// OffHeap is Spark's OFF_HEAP: memory that Go's collector does not scan.
	OffHeap StorageLevel = "OFF_HEAP"
)

func (l StorageLevel) described() rdd.Level {
	level := rdd.Level{Name: string(l), Memory: l != DiskOnly, Disk: true, Serialized: true, OffHeap: l == OffHeap, Replicated: l == MemoryOnly2 || l == MemoryAndDisk2}
	switch l {
	case MemoryOnly, MemoryOnly2:
		level.Disk, level.Serialized = false, false
	case MemoryAndDisk, MemoryAndDisk2:
		level.Serialized = false
	case MemoryOnlySer:
		level.Disk = false
	case MemoryAndDiskSer, DiskOnly, OffHeap:
	default:
		panic(invalidArgument("There is no storage level %q. Use MemoryOnly, MemoryAndDisk, their Ser and 2 forms, DiskOnly or OffHeap.", l))
	}
	return level
}

// Cache keeps the rows from the next action on, in memory as far as they fit. Every query that contains this one then reads them there.
func (df DataFrame) Cache() DataFrame { return df.Persist() }

// Persist is Cache with a StorageLevel. DiskOnly keeps no rows in memory, and the others are all alike.
func (df DataFrame) Persist(level ...StorageLevel) DataFrame {
	usual := OffHeap
	if df.SparkSession().isRemote() {
		usual = MemoryAndDisk
	}
	if level := optional("Persist", level, usual); level != NotPersisted {
		check(df.engine().Persist(df.context(), df.plan(), level.described().Name))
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
