package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"gospark/engine/internal/simd"
	"gospark/plans/sqlerr"
)

// padding is the spare capacity of every page buffer, which lets decoders load whole words.
const padding = 128

// sized returns a buffer of n bytes and padding, reusing buffer if it can.
func sized(buffer []byte, n int) []byte {
	if cap(buffer) < n+padding {
		return make([]byte, n, n+n/8+padding)
	}
	return buffer[:n]
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills all of out.
func decompress(codec meta.CompressionCodec, out, in []byte) error {
	if len(out) == 0 {
		return nil
	}
	var n int
	var err error
	switch codec {
	case meta.Snappy:
		if n, err = s2.DecodedLen(in); err == nil && n == len(out) && !simd.DecodeSnappy(out, in) {
			_, err = s2.Decode(out, in)
		}
	case meta.Zstd:
		n, err = decompressZstd(out, in)
	case meta.Gzip:
		n, err = decompressGzip(out, in)
	case meta.Brotli:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(in)), out)
	case meta.Lz4:
		if n = decompressHadoopLZ4(out, in); n != len(out) {
			n, err = lz4.UncompressBlock(in, out)
		}
	case meta.Lz4Raw:
		n, err = lz4.UncompressBlock(in, out)
	default:
		return sqlerr.Unsupported("the Parquet codec %s", codec)
	}
	if err != nil {
		return corrupt("a page cannot be decompressed (%w)", err)
	}
	if n != len(out) {
		return corrupt("a page is not of its stated size")
	}
	return nil
}

func decompressZstd(out, in []byte) (int, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return 0, err
	}
	decoded, err := decoder.DecodeAll(in, out[:0])
	if len(decoded) == len(out) && &decoded[0] != &out[0] {
		copy(out, decoded)
	}
	return len(decoded), err
}

func decompressGzip(out, in []byte) (int, error) {
	reader, err := gzip.NewReader(bytes.NewReader(in))
	if err != nil {
		return 0, err
	}
	return io.ReadFull(reader, out)
}

// decompressHadoopLZ4 reads blocks that each follow their two sizes. Other writers gave
// the same codec one bare block, and then this comes up short.
func decompressHadoopLZ4(out, in []byte) (filled int) {
	for len(in) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(in)), int(binary.BigEndian.Uint32(in[4:]))
		if in = in[8:]; packed > len(in) || size > len(out)-filled {
			break
		}
		if n, err := lz4.UncompressBlock(in[:packed], out[filled:filled+size]); err != nil || n != size {
			break
		}
		filled, in = filled+size, in[packed:]
	}
	return filled
}

// codecNamed returns a codec and what it adds to a file's name.
func codecNamed(name string) (meta.CompressionCodec, string) {
	switch name {
	case "snappy":
		return meta.Snappy, ".snappy"
	case "gzip":
		return meta.Gzip, ".gz"
	case "zstd":
		return meta.Zstd, ".zstd"
	case "brotli":
		return meta.Brotli, ".br"
	case "lz4", "lz4_raw":
		return meta.Lz4Raw, ".lz4raw"
	}
	return meta.Uncompressed, ""
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) { return zstd.NewWriter(nil) })

// compress reuses the memory of out, which is empty.
func compress(codec meta.CompressionCodec, out, in []byte) ([]byte, error) {
	switch codec {
	case meta.Snappy:
		return s2.EncodeSnappy(out[:cap(out)], in), nil
	case meta.Zstd:
		encoder, err := zstdEncoder()
		if err != nil {
			return nil, err
		}
		return encoder.EncodeAll(in, out), nil
	case meta.Lz4Raw:
		out = sized(out, lz4.CompressBlockBound(len(in)))
		n, err := lz4.CompressBlock(in, out, nil)
		return out[:n], err
	case meta.Uncompressed:
		return append(out, in...), nil
	}
	buffer := bytes.NewBuffer(out)
	var stream io.WriteCloser = gzip.NewWriter(buffer)
	if codec == meta.Brotli {
		stream = brotli.NewWriter(buffer)
	}
	_, err := stream.Write(in)
	err = errors.Join(err, stream.Close())
	return buffer.Bytes(), err
}
