package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

const (
	pageEntries = 32 << 10
	pageBytes   = 1 << 20
	// longestStatistic keeps long strings out of the footer.
	longestStatistic = 256
)

// pageBuffers serve all the leaves of a file in turn, and so stay in the processor's cache.
type pageBuffers struct{ body, tmp []byte }

// chunkWriter encodes one leaf of one row group.
type chunkWriter struct {
	*pageBuffers
	leaf  *node
	codec meta.CompressionCodec

	// The page so far. It has its values both plain and, unless the dictionary is given up, as codes.
	repetition, definition []uint8
	plain                  []byte
	codes                  []int32
	flags                  []bool

	dictionary dictionary
	gaveUp     bool
	codedPages int32
	plainPages int32
	// pages has the finished data pages, end to end.
	pages []byte

	entries, nulls, unpacked int64
	least, greatest          types.Value
	unordered                bool
}

// add takes whole rows: their levels, and the values that are not null.
func (c *chunkWriter) add(values *column.Vector, levels entries, s *column.Scratch) error {
	c.repetition, c.definition = append(c.repetition, levels.repetition...), append(c.definition, levels.definition...)
	c.entries += int64(len(levels.definition))
	c.nulls += int64(len(levels.definition) - values.Len)
	if values.Len > 0 {
		start := len(c.plain)
		if c.appendPlain(values, s); !c.gaveUp && c.leaf.physical != meta.Boolean {
			c.codes, c.gaveUp = c.dictionary.encode(c.codes, c.plain[start:], values.Len, c.leaf.size, s)
		}
	}
	if len(c.plain) > maxPageSize/2 {
		return errors.New("a batch of one column is larger than the 1 GB that a Parquet page can hold")
	}
	if len(c.definition) >= pageEntries || len(c.plain) >= pageBytes {
		return c.endPage()
	}
	return nil
}

func (c *chunkWriter) appendPlain(v *column.Vector, s *column.Scratch) {
	switch c.leaf.physical {
	case meta.Boolean:
		for row := range v.Len {
			c.flags = append(c.flags, v.BoolAt(row))
		}
	case meta.Int32, meta.Int64:
		values := v.Int64s(s)
		c.observe(simd.MinMax(simd.Of(values)))
		c.plain = appendNumbers[int32](c.plain, values, c.leaf.size, s)
	case meta.Float, meta.Double:
		values := v.Float64s(s)
		c.observe(slices.Min(values), slices.Max(values))
		c.plain = appendNumbers[float32](c.plain, values, c.leaf.size, s)
	case meta.ByteArray:
		values := v.Strings(s)
		c.plain = appendTexts(c.plain, values, s)
		c.observe(textLimits(values))
	default:
		values := v.Int128s(s)
		c.observe(slices.MinFunc(values, types.Int128.Compare), slices.MaxFunc(values, types.Int128.Compare))
		for _, value := range values {
			c.plain = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(c.plain, uint64(value.Hi)), value.Lo)
		}
	}
}

func appendTexts(plain []byte, values []string, s *column.Scratch) []byte {
	lengths, parts, size := column.Alloc[byte](s, 4*len(values)), s.Strings(2*len(values)), 0
	for i, value := range values {
		binary.LittleEndian.PutUint32(lengths[4*i:], uint32(len(value)))
		parts[2*i], parts[2*i+1], size = unsafe.String(&lengths[4*i], 4), value, size+4+len(value)
	}
	plain = roomy(plain, size)
	simd.Join(plain[len(plain):][:size], parts)
	return plain[:len(plain)+size]
}

func textLimits(values []string) (least, greatest string) {
	least, greatest = values[0], values[0]
	low, high := column.Prefix(least), column.Prefix(greatest)
	for _, value := range values {
		if prefix := column.Prefix(value); prefix <= low && value < least {
			least, low = value, prefix
		} else if prefix >= high && value > greatest {
			greatest, high = value, prefix
		}
	}
	return strings.Clone(least), strings.Clone(greatest)
}

func appendNumbers[Narrow int32 | float32, Wide int64 | float64](plain []byte, values []Wide, size int, s *column.Scratch) []byte {
	if plain = roomy(plain, size*len(values)); size == 8 {
		return append(plain, memory.Cast[byte](values)...)
	}
	narrow := column.Alloc[Narrow](s, len(values))
	for i, value := range values {
		narrow[i] = Narrow(value)
	}
	return append(plain, memory.Cast[byte](narrow)...)
}

// observe widens the chunk's limits. A NaN leaves it without any.
func (c *chunkWriter) observe(least, greatest types.Value) {
	_, known := format.Order(least, greatest)
	c.unordered = c.unordered || !known
	c.least, c.greatest = extreme(c.least, least, -1), extreme(c.greatest, greatest, 1)
}

func (c *chunkWriter) appendLevels(levels []uint8, deepest int32) (err error) {
	if deepest > 0 {
		c.tmp, err = (&rle.Encoding{BitWidth: bits.Len32(uint32(deepest))}).EncodeLevels(c.tmp, levels)
		c.body = append(binary.LittleEndian.AppendUint32(c.body, uint32(len(c.tmp))), c.tmp...)
	}
	return err
}

func (c *chunkWriter) endPage() error {
	c.body = c.body[:0]
	err := cmp.Or(c.appendLevels(c.repetition, c.leaf.repetition), c.appendLevels(c.definition, c.leaf.definition))
	if err != nil {
		return err
	}
	encoding := meta.Plain
	if c.gaveUp || len(c.codes) == 0 {
		c.body = appendFlags(append(c.body, c.plain...), c.flags)
		c.plainPages++
	} else {
		width := max(1, bits.Len(uint(c.dictionary.len()-1)))
		if c.tmp, err = (&rle.Encoding{BitWidth: width}).EncodeInt32(c.tmp, c.codes); err != nil {
			return err
		}
		encoding, c.body = meta.RLEDictionary, append(append(c.body, byte(width)), c.tmp...)
		c.codedPages++
	}
	header := meta.PageHeader{Type: meta.DataPage, DataPageHeader: thrift.New(meta.DataPageHeader{
		NumValues: int32(len(c.definition)), Encoding: encoding, DefinitionLevelEncoding: meta.RLE, RepetitionLevelEncoding: meta.RLE,
		Statistics: meta.Statistics{NullCount: c.pageNulls()},
	})}
	c.repetition, c.definition, c.plain, c.codes, c.flags = c.repetition[:0], c.definition[:0], c.plain[:0], c.codes[:0], c.flags[:0]
	c.pages, err = c.appendPage(c.pages, &header, c.body)
	return err
}

func (c *chunkWriter) pageNulls() int64 {
	return int64(len(c.definition) - bytes.Count(c.definition, []byte{byte(c.leaf.definition)}))
}

func appendFlags(plain []byte, flags []bool) []byte {
	for i, flag := range flags {
		if i%8 == 0 {
			plain = append(plain, 0)
		}
		if flag {
			plain[len(plain)-1] |= 1 << (i % 8)
		}
	}
	return plain
}

func (c *chunkWriter) appendPage(pages []byte, header *meta.PageHeader, body []byte) (_ []byte, err error) {
	if c.tmp, err = compress(c.codec, c.tmp[:0], body); err != nil {
		return nil, err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(c.tmp))
	header.CRC = int32(crc32.ChecksumIEEE(c.tmp))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), header)
	c.unpacked += int64(len(encoded) + len(body))
	return append(append(roomy(pages, len(encoded)+len(c.tmp)), encoded...), c.tmp...), err
}

// roomy is slices.Grow in larger steps, for buffers that start empty and end at megabytes.
func roomy(buffer []byte, more int) []byte {
	if more <= cap(buffer)-len(buffer) {
		return buffer
	}
	return slices.Grow(buffer, max(more, min(3*len(buffer), len(buffer)+2*pageBytes)))
}

// finish returns the chunk, to be written at offset before more is added, and starts the next one.
func (c *chunkWriter) finish(offset int64) (described meta.ColumnMetaData, parts [][]byte, err error) {
	if len(c.definition) > 0 {
		err = c.endPage()
	}
	described = meta.ColumnMetaData{
		Type: c.leaf.physical, Encoding: []meta.Encoding{meta.Plain, meta.RLE}, Codec: c.codec, NumValues: c.entries, Statistics: c.statistics(),
	}
	var dictionary []byte
	if err == nil && c.codedPages > 0 {
		header := meta.DictionaryPageHeader{NumValues: int32(c.dictionary.len()), Encoding: meta.Plain}
		dictionary, err = c.appendPage(nil, &meta.PageHeader{Type: meta.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, c.dictionary.plain)
		described.DictionaryPageOffset, described.Encoding = offset, append(described.Encoding, meta.RLEDictionary)
		described.EncodingStats = []meta.PageEncodingStats{
			{PageType: meta.DictionaryPage, Encoding: meta.Plain, Count: 1},
			{PageType: meta.DataPage, Encoding: meta.RLEDictionary, Count: c.codedPages},
		}
	}
	if c.plainPages > 0 {
		described.EncodingStats = append(described.EncodingStats, meta.PageEncodingStats{PageType: meta.DataPage, Encoding: meta.Plain, Count: c.plainPages})
	}
	described.DataPageOffset = offset + int64(len(dictionary))
	described.TotalCompressedSize, described.TotalUncompressedSize = int64(len(dictionary)+len(c.pages)), c.unpacked
	parts = [][]byte{dictionary, c.pages}
	c.dictionary.reset()
	*c = chunkWriter{leaf: c.leaf, codec: c.codec, dictionary: c.dictionary, plain: c.plain, codes: c.codes, pageBuffers: c.pageBuffers, pages: c.pages[:0]}
	return described, parts, err
}

func (c *chunkWriter) statistics() meta.Statistics {
	statistics := meta.Statistics{NullCount: c.nulls}
	if !c.gaveUp {
		statistics.DistinctCount = int64(c.dictionary.len())
	}
	if c.least == nil || c.unordered {
		return statistics
	}
	// The two zeros are equal, so the limits must take in both.
	if c.least == 0.0 {
		c.least = math.Copysign(0, -1)
	}
	if c.greatest == 0.0 {
		c.greatest = 0.0
	}
	if least, greatest := c.statistic(c.least), c.statistic(c.greatest); max(len(least), len(greatest)) <= longestStatistic {
		statistics.MinValue, statistics.MaxValue = least, greatest
	}
	return statistics
}

func (c *chunkWriter) statistic(value types.Value) []byte {
	if text, ok := value.(string); ok {
		return []byte(text)
	}
	encoder := chunkWriter{leaf: c.leaf}
	encoder.appendPlain(column.FromValues(c.leaf.dataType, value), new(column.Scratch))
	return encoder.plain
}
