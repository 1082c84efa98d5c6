package rdd

import (
	"gospark/engine/internal/memory"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/unsaferow"
)

// heapFactor is how much of the limit a byte of Go objects takes, since the collector lets the heap double.
const heapFactor = 2

// file is where chunks go that are not in memory.
type file interface {
	Append(data []byte) (offset int64, err error)
	Read(data []byte, offset int64) error
	Close()
}

// chunk is some rows of a block, in the order of their sections. It holds
// them as Go objects, as bytes off the heap, or as bytes in the block's file.
type chunk struct {
	types []*objects.Type
	// starts has the first row of each section and the end of the last, and offsets likewise their bytes.
	starts  []int32
	offsets []int64
	// unsafeRows, if it is set, serializes the only column in place of codec.
	unsafeRows *unsaferow.Codec
	codec      objects.Codec

	// resident is nil if the chunk was never in memory. columns and serialized may be read while it is pinned.
	resident   *memory.Resident
	columns    []objects.Slice
	serialized []byte
	// bytes is the size of what is in memory, and saved of what is in the file at that place.
	bytes, saved, at int64
}

func (c *chunk) serialize(columns []objects.Slice) (data []byte, err error) {
	c.offsets, data = make([]int64, len(c.starts)), make([]byte, 0, c.bytes)
	for section := range len(c.starts) - 1 {
		for _, values := range columns {
			part := values.Cut(int(c.starts[section]), int(c.starts[section+1]))
			if c.unsafeRows == nil {
				data = c.codec.Encode(data, part)
			} else if data, err = c.unsafeRows.Append(data, part.Reflect()); err != nil {
				return nil, err
			}
		}
		c.offsets[section+1] = int64(len(data))
	}
	return data, nil
}

// deserialize takes bytes on the Go heap, which it may keep.
func (c *chunk) deserialize(data []byte, rows int) (*batch, error) {
	if c.unsafeRows != nil {
		values, err := c.unsafeRows.Read(data)
		return batchOf(objects.Of(values)), err
	}
	columns := make([]objects.Slice, len(c.types))
	for i, t := range c.types {
		columns[i], data = c.codec.Decode(data, t, rows)
	}
	return batchOf(columns...), nil
}

// save writes the columns, or else what is serialized, to a file.
func (c *chunk) save(to file) (err error) {
	data := c.serialized
	if c.columns != nil {
		if data, err = c.serialize(c.columns); err != nil {
			return err
		}
	}
	if c.at, err = to.Append(data); err == nil {
		c.saved = int64(len(data))
	}
	return err
}

// read returns a batch without rows for an empty section.
func (c *chunk) read(section int, from file) (*batch, error) {
	first, end := int(c.starts[section]), int(c.starts[section+1])
	if first == end {
		return new(batch), nil
	}
	inMemory := c.resident != nil && c.resident.Pin()
	if inMemory {
		defer c.resident.Unpin()
	}
	if inMemory && c.columns != nil {
		return batchOf(c.columns...).sharedIf(true).cut(first, end, nil), nil
	}
	data := make([]byte, c.offsets[section+1]-c.offsets[section])
	if inMemory {
		copy(data, c.serialized[c.offsets[section]:])
	} else if len(data) > 0 {
		if err := from.Read(data, c.at+c.offsets[section]); err != nil {
			return nil, err
		}
	}
	return c.deserialize(data, end-first)
}

// sizes gives the bytes that the chunk has in memory and on disk.
func (c *chunk) sizes() (inMemory, onDisk int64) {
	if c.resident != nil && c.resident.InMemory() {
		return c.bytes, 0
	}
	return 0, c.saved
}
