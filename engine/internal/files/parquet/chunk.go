package parquet

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
	"sync"

	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
)

// chunkReader decodes one leaf of one row group.
type chunkReader struct {
	leaf  *node
	pager pager
	// unread counts the entries, nulls included, in later pages, and left those in this one.
	unread int64
	left   int

	repetitions, definitions hybrid
	// Values come from runs if they are codes or booleans, and otherwise from plain.
	runs    hybrid
	plain   []byte
	encoded bool

	dictionary *column.Vector

	// The memory below goes from one chunk to the next.
	page, rewritten, dictionaryPage []byte
	dictionaryScratch               column.Scratch
}

var chunkReaders = sync.Pool{New: func() any { return new(chunkReader) }}

func openChunk(file io.ReaderAt, f *footer, group *meta.RowGroup, leaf *node) *chunkReader {
	r := chunkReaders.Get().(*chunkReader)
	chunk := &group.Columns[leaf.chunk].MetaData
	r.pager.start(file, chunk, f.dataEnd)
	r.leaf, r.unread, r.left, r.dictionary = leaf, chunk.NumValues, 0, nil
	return r
}

func (r *chunkReader) close() { chunkReaders.Put(r) }

// advance moves to a page that has entries left, unless the chunk has none.
func (r *chunkReader) advance() error {
	for r.left == 0 && r.unread > 0 {
		stored, err := r.pager.next()
		if err != nil {
			return err
		}
		switch header := &r.pager.header; header.Type {
		case meta.DictionaryPage:
			err = r.loadDictionary(stored, int(header.DictionaryPageHeader.V.NumValues))
		case meta.DataPage:
			err = r.startPage(stored, &header.DataPageHeader.V)
		case meta.DataPageV2:
			err = r.startPageV2(stored, &header.DataPageHeaderV2.V)
		}
		if err != nil {
			return err
		}
		if r.unread -= int64(r.left); r.left < 0 || r.unread < 0 {
			return corrupt("a page has more values than its column")
		}
	}
	return nil
}

func (r *chunkReader) unpack(buffer *[]byte, stored []byte, size int) ([]byte, error) {
	if r.pager.chunk.Codec == meta.Uncompressed {
		return stored, nil
	}
	*buffer = sized(*buffer, size)
	return *buffer, decompress(r.pager.chunk.Codec, *buffer, stored)
}

func (r *chunkReader) loadDictionary(stored []byte, count int) (err error) {
	if r.pager.chunk.Codec == meta.Uncompressed {
		r.dictionaryPage = append(sized(r.dictionaryPage, len(stored))[:0], stored...)
		stored = r.dictionaryPage
	}
	if r.plain, err = r.unpack(&r.dictionaryPage, stored, int(r.pager.header.UncompressedPageSize)); err != nil {
		return err
	}
	if count < 0 || count > len(r.plain)*8 || r.leaf.physical != meta.Boolean && count > len(r.plain) {
		return corrupt("a dictionary has too few values")
	}
	s := &r.dictionaryScratch
	s.Reset()
	r.runs = hybrid{data: r.plain, width: 1, packed: count}
	values, err := r.plainValues(count, s)
	if err != nil {
		return err
	}
	r.dictionary = tighten(values, s)
	r.dictionary.ID = column.NewID()
	return nil
}

func levelDecoder(data []byte, deepest int32) hybrid {
	return hybrid{data: data, width: uint(bits.Len32(uint32(deepest)))}
}

// cutPrefixed splits off a part that follows its length.
func cutPrefixed(data []byte) (part, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

// cutLevels takes the levels, if a leaf has any, from the front of a page of version 1.
func cutLevels(data []byte, deepest int32, encoding meta.Encoding, count int) (hybrid, []byte) {
	levels := levelDecoder(nil, deepest)
	switch {
	case deepest == 0:
	case encoding == meta.BitPacked:
		// This old encoding fills bytes from the top. Each level becomes a run of one.
		for i := range count {
			level := byte(0)
			for bit := i * int(levels.width); bit < (i+1)*int(levels.width); bit++ {
				level = level<<1 | data[bit/8]>>(7-bit%8)&1
			}
			levels.data = append(levels.data, 1<<1, level)
		}
		levels.data, data = slices.Grow(levels.data, padding), data[(count*int(levels.width)+7)/8:]
	default:
		levels.data, data = cutPrefixed(data)
	}
	return levels, data
}

func (r *chunkReader) startPage(stored []byte, header *meta.DataPageHeader) error {
	data, err := r.unpack(&r.page, stored, int(r.pager.header.UncompressedPageSize))
	if err != nil {
		return err
	}
	r.left = int(header.NumValues)
	r.repetitions, data = cutLevels(data, r.leaf.repetition, header.RepetitionLevelEncoding, r.left)
	r.definitions, data = cutLevels(data, r.leaf.definition, header.DefinitionLevelEncoding, r.left)
	return r.startValues(data, header.Encoding)
}

func (r *chunkReader) startPageV2(stored []byte, header *meta.DataPageHeaderV2) (err error) {
	middle := int(header.RepetitionLevelsByteLength)
	end := middle + int(header.DefinitionLevelsByteLength)
	r.left = int(header.NumValues)
	r.repetitions, r.definitions = levelDecoder(stored[:middle], r.leaf.repetition), levelDecoder(stored[middle:end], r.leaf.definition)
	data := stored[end:]
	if compressed, stated := header.IsCompressed.Get(); compressed || !stated {
		if data, err = r.unpack(&r.page, data, int(r.pager.header.UncompressedPageSize)-end); err != nil {
			return err
		}
	}
	return r.startValues(data, header.Encoding)
}

func isCodes(encoding meta.Encoding) bool {
	// This older name for the same thing is what DuckDB and Spark write.
	const plainDictionary meta.Encoding = 2
	return encoding == meta.RLEDictionary || encoding == plainDictionary
}

func (r *chunkReader) startValues(data []byte, encoding meta.Encoding) (err error) {
	r.plain, r.runs = data, hybrid{}
	r.encoded = isCodes(encoding)
	physical, limit := r.leaf.physical, int(min(int64(r.left), r.unread))
	switch {
	case len(data) == 0:
	case r.encoded:
		if r.runs = (hybrid{data: data[1:], width: uint(data[0])}); r.runs.width > 32 {
			return corrupt("a page's codes are wider than 32 bits")
		}
	case encoding == meta.Plain:
		r.runs = hybrid{data: data, width: 1, packed: 8 * len(data)}
	case encoding == meta.RLE && physical == meta.Boolean:
		r.runs.width = 1
		r.runs.data, _ = cutPrefixed(data)
	case encoding == meta.DeltaBinaryPacked && (physical == meta.Int32 || physical == meta.Int64):
		r.rewritten, err = plainFromDeltas(r.rewritten[:0], data, limit, r.leaf.size)
		r.plain = r.rewritten
	case (encoding == meta.DeltaByteArray || encoding == meta.DeltaLengthByteArray) && physical >= meta.ByteArray:
		r.rewritten, err = plainFromDeltaStrings(r.rewritten[:0], data, limit, encoding == meta.DeltaByteArray, r.leaf.size > 0)
		r.plain = r.rewritten
	case encoding == meta.ByteStreamSplit && r.leaf.size > 0:
		r.rewritten = plainFromStreams(r.rewritten, data, r.leaf.size)
		r.plain = r.rewritten
	default:
		return sqlerr.Unsupported("the Parquet encoding %s for %s values", encoding, physical)
	}
	return err
}
