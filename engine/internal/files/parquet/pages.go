package parquet

import (
	"errors"
	"hash/crc32"
	"io"

	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/files/storage"
)

const (
	// readAhead is read along with a page, in the hope of the next one's header.
	readAhead = 16 << 10
	// plausiblePage is the size up to which a page is believed even if its chunk claims less.
	plausiblePage = 16 << 20
)

// pager reads the pages of one column chunk in order.
type pager struct {
	file  io.ReaderAt
	chunk *meta.ColumnMetaData
	// window is the unread part of buffer, and ends at offset. Old writers
	// understate the chunk's end, so only limit is binding.
	buffer, window     []byte
	offset, end, limit int64
	header             meta.PageHeader
}

func (p *pager) start(file io.ReaderAt, chunk *meta.ColumnMetaData, limit int64) {
	offset := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 && (chunk.DictionaryPageOffset < offset || offset == 0) {
		offset = chunk.DictionaryPageOffset
	}
	*p = pager{file: file, chunk: chunk, buffer: p.buffer, offset: offset, end: offset + chunk.TotalCompressedSize, limit: limit}
}

// fill makes the window at least n bytes long.
func (p *pager) fill(n int) error {
	have := len(p.window)
	if n <= have {
		return nil
	}
	needed := int64(n - have)
	if p.offset < 0 || needed > p.limit-p.offset {
		return corrupt("a page runs past the end of the data")
	}
	size := max(needed, min(needed+readAhead, min(p.end, p.limit)-p.offset))
	p.buffer = sized(p.buffer, have+int(size))
	copy(p.buffer, p.window)
	p.window, p.offset = p.buffer, p.offset+size
	return storage.ReadFull(p.file, p.buffer[have:], p.offset-size)
}

func (p *pager) readHeader() error {
	for want := 1; ; want = len(p.window) + int(max(1, min(int64(len(p.window))+readAhead, p.limit-p.offset))) {
		if err := p.fill(want); err != nil {
			return err
		}
		p.header = meta.PageHeader{}
		n, err := decodeThrift(p.window, &p.header)
		if err == nil {
			p.window = p.window[n:]
			return nil
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) || len(p.window) > plausiblePage {
			return corrupt("a page's header cannot be read (%w)", err)
		}
	}
}

// next reads a header and returns the page as it is stored, valid until the next call.
func (p *pager) next() ([]byte, error) {
	if err := p.readHeader(); err != nil {
		return nil, err
	}
	size, unpacked := int(p.header.CompressedPageSize), int64(p.header.UncompressedPageSize)
	if size < 0 || unpacked < 0 || unpacked > max(p.chunk.TotalUncompressedSize, plausiblePage) {
		return nil, corrupt("a page is larger than its column")
	}
	if err := p.fill(size); err != nil {
		return nil, err
	}
	page := p.window[:size]
	p.window = p.window[size:]
	if p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(page) {
		return nil, corrupt("a page's checksum is wrong")
	}
	return page, nil
}
