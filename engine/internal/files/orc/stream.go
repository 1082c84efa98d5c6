package orc

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"gospark/engine/internal/files/storage"
	"gospark/plans/sqlerr"
)

const (
	// maxBlock is what the three bytes before a chunk can count.
	maxBlock    = 1 << 23
	plainChunk  = 256 << 10
	maxMetadata = 256 << 20
)

// codec expands a chunk into out, which it may replace with a larger one. It is nil for a file that is not compressed.
type codec func(out, chunk []byte) ([]byte, error)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxBlock), zstd.WithDecoderConcurrency(0))
})

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func newCodec(number, blockSize int64) codec {
	const none, zlib, snappyCodec, _, lz4Codec, zstdCodec, brotliCodec = 0, 1, 2, 3, 4, 5, 6
	require(blockSize <= maxBlock)
	readAll := func(out []byte, from io.Reader) ([]byte, error) {
		expanded := bytes.NewBuffer(out[:0])
		n, err := expanded.ReadFrom(io.LimitReader(from, maxBlock+1))
		require(n <= maxBlock)
		return expanded.Bytes(), err
	}
	switch number {
	case none:
		return nil
	case zlib:
		return func(out, chunk []byte) ([]byte, error) {
			inflater := inflaters.Get().(io.Reader)
			defer inflaters.Put(inflater)
			check(inflater.(flate.Resetter).Reset(bytes.NewReader(chunk), nil))
			return readAll(out, inflater)
		}
	case snappyCodec:
		return func(out, chunk []byte) ([]byte, error) {
			size, err := snappy.DecodedLen(chunk)
			require(err == nil && size <= maxBlock)
			return snappy.Decode(out[:cap(out)], chunk)
		}
	case lz4Codec:
		return func(out, chunk []byte) ([]byte, error) {
			out = slices.Grow(out[:0], int(blockSize))
			n, err := lz4.UncompressBlock(chunk, out[:blockSize])
			return out[:n], err
		}
	case zstdCodec:
		decoder, err := zstdDecoder()
		check(err)
		return func(out, chunk []byte) ([]byte, error) { return decoder.DecodeAll(chunk, out[:0]) }
	case brotliCodec:
		return func(out, chunk []byte) ([]byte, error) { return readAll(out, brotli.NewReader(bytes.NewReader(chunk))) }
	}
	panic(fault{sqlerr.Unsupported("ORC compressed with LZO, or with a codec that is newer than Brotli")})
}

// stream gives the bytes of a part of a file, expanding a chunk at a time.
type stream struct {
	stored      io.ReaderAt
	codec       codec
	offset, end int64
	// unread is the end of chunk or of expanded.
	unread, chunk, expanded []byte
}

func (f *file) stream(stored io.ReaderAt, from, to int64) *stream {
	require(0 <= from && from <= to && to <= f.Size)
	return &stream{stored: stored, codec: f.codec, offset: from, end: to}
}

func (s *stream) load(size int64) []byte {
	require(size > 0 && size <= s.end-s.offset)
	s.chunk = slices.Grow(s.chunk[:0], int(size))[:size]
	check(storage.ReadFull(s.stored, s.chunk, s.offset))
	s.offset += size
	return s.chunk
}

func (s *stream) fill() {
	if s.codec == nil {
		s.unread = s.load(min(plainChunk, s.end-s.offset))
		return
	}
	header := s.load(3)
	size, plain := int64(header[0])>>1|int64(header[1])<<7|int64(header[2])<<15, header[0]&1 != 0
	if size == 0 {
		return
	}
	if s.unread = s.load(size); !plain {
		var err error
		s.expanded, err = s.codec(s.expanded, s.chunk)
		require(err == nil)
		s.unread = s.expanded
	}
}

func (s *stream) byte() byte {
	for len(s.unread) == 0 {
		s.fill()
	}
	b := s.unread[0]
	s.unread = s.unread[1:]
	return b
}

// append adds the next n bytes to out, which grows only as they turn out to be there.
func (s *stream) append(out []byte, n int) []byte {
	for n > len(s.unread) {
		out, n, s.unread = append(out, s.unread...), n-len(s.unread), nil
		s.fill()
	}
	out, s.unread = append(out, s.unread[:n]...), s.unread[n:]
	return out
}

func (s *stream) rest() (all []byte) {
	for s.offset < s.end {
		s.fill()
		all = s.append(all, len(s.unread))
		require(len(all) <= maxMetadata)
	}
	return all
}

func (s *stream) varint() (value uint64) {
	for shift := 0; shift < 7*binary.MaxVarintLen64; shift += 7 {
		b := s.byte()
		if value |= uint64(b&0x7f) << shift; b < 0x80 {
			return value
		}
	}
	panic(fault{errCorrupt})
}

func (s *stream) bigEndian(size int) (value uint64) {
	for range size {
		value = value<<8 | uint64(s.byte())
	}
	return value
}
