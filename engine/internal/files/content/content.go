// Package content gives the text formats a file's content as UTF-8, in blocks,
// whatever its compression and encoding. It may import format, storage and plans.
package content

import (
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

const (
	// assumedRatio is how much a compressed file is taken to grow.
	assumedRatio = 4
	probeSize    = 64
)

// Encoding returns what the option encoding names, or nil for UTF-8.
func Encoding(options *format.Options) encoding.Encoding {
	name, found := options.Lookup("encoding", "charset")
	if !found {
		return nil
	}
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		options.Reject("encoding", "names no encoding that Go-Spark knows: "+name)
	}
	if named == unicode.UTF8 {
		return nil
	}
	return named
}

// File is a file of text. Offsets into it count bytes of UTF-8.
type File struct {
	storage.File
	encoding encoding.Encoding
	// InPlace says that the text lies in the file as it is, from origin on, and so can be read from any offset.
	InPlace bool
	origin  int64
}

// Open prepares to read a file.
func Open(file storage.File, stored io.ReaderAt, encoding encoding.Encoding) (*File, error) {
	f := &File{File: file, encoding: encoding}
	if encoding != nil || f.compressed() {
		return f, nil
	}
	probe := make([]byte, min(file.Size, probeSize))
	if err := storage.ReadFull(stored, probe, 0); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(f.decode(bytes.NewReader(probe)))
	f.InPlace, f.origin = bytes.HasSuffix(probe, text), int64(len(probe)-len(text))
	return f, err
}

func (f *File) decode(stored io.Reader) io.Reader {
	var decoder transform.Transformer = transform.Nop
	if f.encoding != nil {
		decoder = f.encoding.NewDecoder()
	}
	return transform.NewReader(stored, unicode.BOMOverride(decoder))
}

// Length returns the length of the text: exact if it is InPlace, and otherwise a guess.
func (f *File) Length() int64 {
	switch {
	case f.InPlace:
		return f.Size - f.origin
	case f.compressed():
		return f.Size * assumedRatio
	}
	return f.Size
}

func (f *File) extension() string { return strings.ToLower(path.Ext(f.Path)) }

func (f *File) compressed() bool {
	switch f.extension() {
	case ".gz", ".gzip", ".zst", ".zstd", ".bz2", ".deflate", ".snappy", ".lz4", ".xz", ".zip":
		return true
	}
	return false
}

// stream returns the text from an offset to its end.
func (f *File) stream(stored io.ReaderAt, from int64) (text io.Reader, release func(), err error) {
	if release = func() {}; f.InPlace {
		return io.NewSectionReader(stored, f.origin+from, f.Length()-from), release, nil
	}
	text = io.NewSectionReader(stored, 0, f.Size)
	switch extension := f.extension(); {
	case f.Size == 0, !f.compressed():
	case extension == ".gz", extension == ".gzip":
		text, err = gzip.NewReader(text)
	case extension == ".deflate":
		text, err = zlib.NewReader(text)
	case extension == ".bz2":
		text = bzip2.NewReader(text)
	case extension == ".zst", extension == ".zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(text); err == nil {
			text, release = decoder, decoder.Close
		}
	default:
		err = sqlerr.Unsupported("text compressed as %s, such as %s", extension, f.Path)
	}
	if err != nil {
		return nil, release, err
	}
	text = f.decode(text)
	if _, err = io.CopyN(io.Discard, text, from); errors.Is(err, io.EOF) {
		err = nil
	}
	return text, release, err
}

// Line returns the number, from 1, of the line that holds an offset. It reads all that comes before.
func (f *File) Line(stored io.ReaderAt, offset int64) int {
	text, release, err := f.stream(stored, 0)
	defer release()
	line, afterReturn := 1, false
	for buffer := make([]byte, blockSize); offset > 0 && err == nil; {
		var n int
		n, err = text.Read(buffer[:min(offset, blockSize)])
		for _, b := range buffer[:n] {
			if b == '\r' || b == '\n' && !afterReturn {
				line++
			}
			afterReturn = b == '\r'
		}
		offset -= int64(n)
	}
	return line
}

// OpenAll takes the option encoding, finishes the options, and opens the input's
// files. Their rows are estimated by calling count on the start of the first.
func OpenAll(ctx context.Context, input format.Input, count func(text []byte) int) ([]*File, logical.Statistics, error) {
	var statistics logical.Statistics
	named := Encoding(input.Options)
	if err := input.Options.Finish(); err != nil {
		return nil, statistics, err
	}
	files, rowsPerByte := make([]*File, len(input.Files)), 0.0
	err := input.UseEach(ctx, func(i int, stored io.ReaderAt) (err error) {
		if files[i], err = Open(input.Files[i], stored, named); err != nil || i > 0 {
			return err
		}
		return files[i].Blocks(ctx, stored, Span{To: End}, func(block Block) (int, error) {
			rowsPerByte = float64(max(1, count(block.Text))) / float64(max(1, len(block.Text)))
			return 0, ErrStop
		})
	})
	if err != nil {
		return nil, statistics, err
	}
	for _, f := range files {
		statistics.Bytes += float64(f.Length())
	}
	statistics.Rows = statistics.Bytes * rowsPerByte
	return files, statistics, nil
}
