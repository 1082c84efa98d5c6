// Package parquet reads and writes Parquet files, page by page, straight into
// and out of vectors. It may import format, storage, column, memory, scan and plans.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize counts the footer's length and the magic after it.
	trailerSize = 8
)

// footer is what a file says of itself.
type footer struct {
	file storage.File
	meta.FileMetaData
	// dataEnd is where the pages end.
	dataEnd  int64
	columns  []*node
	schema   *types.StructType
	bindings []format.Binding
}

func corrupt(message string, args ...any) error {
	return fmt.Errorf("the Parquet data is corrupt: "+message, args...)
}

// recoverCorruption is deferred by decoders, which leave it to Go's bounds checks to catch lengths that lie.
func recoverCorruption(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = corrupt("a length or position in it is out of range (%w)", cause)
	default:
		panic(cause)
	}
}

func readFooter(ctx context.Context, file storage.File) (*footer, error) {
	f := &footer{file: file}
	err := file.Use(ctx, func(reader io.ReaderAt) error {
		err := f.decode(reader)
		if _, named := errors.AsType[*sqlerr.Error](err); err != nil && !named {
			return sqlerr.New("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER",
				"Encountered error while reading file %s. Could not read footer: %w.", file.Path, err)
		}
		return err
	})
	return f, format.ReadError(file, err)
}

func (f *footer) decode(reader io.ReaderAt) (err error) {
	defer recoverCorruption(&err)
	var trailer [trailerSize]byte
	if f.file.Size >= int64(len(magic))+trailerSize {
		if err := storage.ReadFull(reader, trailer[:], f.file.Size-trailerSize); err != nil {
			return err
		}
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	f.dataEnd = f.file.Size - trailerSize - length
	switch {
	case string(trailer[4:]) == encryptedMagic:
		return sqlerr.Unsupported("encrypted Parquet files such as %s", f.file.Path)
	case string(trailer[4:]) != magic:
		return errors.New("it is not a Parquet file, or it is cut short")
	case f.dataEnd < int64(len(magic)):
		return corrupt("the footer is longer than the file")
	}
	encoded := make([]byte, length)
	if err := storage.ReadFull(reader, encoded, f.dataEnd); err != nil {
		return err
	}
	if _, err := decodeThrift(encoded, &f.FileMetaData); err != nil {
		return corrupt("%w", err)
	}
	if f.EncryptionAlgorithm.Value != nil {
		return sqlerr.Unsupported("encrypted Parquet files such as %s", f.file.Path)
	}
	return f.readSchema()
}

// decodeThrift returns the number of bytes that the value took. The value points into them.
func decodeThrift[T meta.FileMetaData | meta.PageHeader](encoded []byte, value *T) (int, error) {
	reader := boundedReader{new(thrift.CompactProtocol).NewReaderFromBytes(encoded), len(encoded)}
	err := thrift.NewDecoder(reader).Decode(value)
	return reader.BytesRead(), err
}

// boundedReader refuses lists longer than their input, which the decoder would allocate.
type boundedReader struct {
	thrift.BytesReader
	size int
}

func (r boundedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if err == nil && int(list.Size) > r.size-r.BytesRead() {
		return thrift.List{}, io.ErrUnexpectedEOF
	}
	return list, err
}

// checkRowGroups makes sure that row groups agree with the schema and with each other.
func (f *footer) checkRowGroups(leaves []*node) error {
	for _, group := range f.RowGroups {
		if len(group.Columns) != len(leaves) || group.NumRows < 0 {
			return corrupt("a row group does not fit the schema")
		}
		for i, leaf := range leaves {
			chunk := &group.Columns[i]
			if chunk.FilePath != "" {
				return sqlerr.Unsupported("Parquet files whose columns are in other files, such as %s", f.file.Path)
			}
			values := chunk.MetaData.NumValues
			if chunk.MetaData.Type != leaf.physical || values < group.NumRows || leaf.repetition == 0 && values != group.NumRows {
				return corrupt("the column %s does not fit its row group", leaf.name)
			}
		}
	}
	return nil
}
