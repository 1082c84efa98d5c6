package keys

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"gospark/engine/internal/column"
)

const golden = 0x9E3779B97F4A7C15

// mix is a bijection that spreads every input bit upwards and downwards.
func mix(word uint64) uint64 {
	word *= golden
	return word ^ word>>32
}

// Partitioner places rows by a hash that depends only on the values of their keys.
type Partitioner struct {
	interners []column.Interner
	lanes     [lanesPerColumn]lane
}

// Hashes returns the hash of each row.
func (p *Partitioner) Hashes(keys []*column.Vector, rows int, s *column.Scratch) []uint64 {
	if keys = flatten(keys, s); p.interners == nil {
		p.interners = make([]column.Interner, len(keys))
	}
	hashes := column.Alloc[uint64](s, rows)
	clear(hashes)
	for i, key := range keys {
		// The high lane may be absent from one batch and present in the next.
		toLanes(p.lanes[:], key, &p.interners[i], numbering{number: hashStrings}, s)
		for row, value := range p.lanes[valueLane].filled(0, s) {
			hashes[row] = mix(hashes[row] + uint64(value))
		}
	}
	return hashes
}

// Assign returns a partition below count for each row.
func (p *Partitioner) Assign(keys []*column.Vector, rows, count int, s *column.Scratch) []int32 {
	partitions := column.Alloc[int32](s, rows)
	for row, hash := range p.Hashes(keys, rows, s) {
		// A multiplier of its own, or each partition would fill one corner of its hash tables.
		partition, _ := bits.Mul64(hash*0xD6E8FEB86659FD93, uint64(count))
		partitions[row] = int32(partition)
	}
	return partitions
}

func hashStrings(values []string, s *column.Scratch) []int64 {
	hashes := column.Alloc[int64](s, len(values))
	for i, value := range values {
		hashes[i] = int64(xxh3.HashString(value))
	}
	return hashes
}
