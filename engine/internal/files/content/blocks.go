package content

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"unicode/utf8"
	"unsafe"

	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
)

const (
	// blockSize keeps a block and its index in a core's own cache.
	blockSize = 256 << 10
	// MaxRecord is the size from which a record is refused.
	MaxRecord = 256 << 20
	// End stands for the end of the text in a Span.
	End = math.MaxInt64
)

// ErrStop ends Blocks early, without an error.
var ErrStop = errors.New("stop reading")

// Span is the text from one offset up to another.
type Span struct{ From, To int64 }

// Block is some valid UTF-8 that starts where a record does.
type Block struct {
	// Text is valid until the function that was given the block returns. It
	// has room for a few more bytes, such as a last line break.
	Text   []byte
	Offset int64
	// Last says that the span ends with the block.
	Last bool
}

// String views bytes as a string, without copying them.
func String(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

const spareRoom = 64

var buffers = sync.Pool{New: func() any { return new([blockSize + spareRoom]byte) }}

// Blocks hands a span to use, which returns how many bytes it used. The rest starts the next block.
func (f *File) Blocks(ctx context.Context, stored io.ReaderAt, span Span, use func(Block) (int, error)) error {
	text, release, err := f.stream(stored, span.From)
	defer release()
	if err != nil {
		return err
	}
	text = io.LimitReader(text, span.To-span.From)
	pooled := buffers.Get().(*[blockSize + spareRoom]byte)
	defer buffers.Put(pooled)
	buffer, filled, offset := pooled[:blockSize], 0, span.From
	for ctx.Err() == nil {
		n, err := fill(text, buffer[filled:])
		filled += n
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("it is cut short or damaged (%w)", err)
		}
		block := Block{Text: buffer[:filled], Offset: offset, Last: err != nil}
		if !block.Last {
			block.Text = WholeRunes(block.Text)
		}
		if !utf8.Valid(block.Text) {
			return f.invalid(stored, block)
		}
		used, err := use(block)
		if errors.Is(err, ErrStop) {
			return nil
		} else if err != nil || block.Last {
			return err
		}
		rest := buffer[used:filled]
		if len(rest) >= MaxRecord {
			return fmt.Errorf("the record on line %d is longer than the limit of %d MB: is a quote or bracket left open?",
				f.Line(stored, offset), MaxRecord>>20)
		} else if len(rest) > len(buffer)/2 && len(buffer) < MaxRecord {
			buffer = make([]byte, 2*len(buffer), 2*len(buffer)+spareRoom)
		}
		filled, offset = copy(buffer, rest), offset+int64(used)
	}
	return ctx.Err()
}

// fill differs from io.ReadFull in that a decompressor's io.ErrUnexpectedEOF stays distinct from the end.
func fill(text io.Reader, buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = text.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// WholeRunes drops a last character that is cut short.
func WholeRunes(text []byte) []byte {
	for start := len(text) - 1; start >= max(0, len(text)-utf8.UTFMax); start-- {
		if utf8.RuneStart(text[start]) {
			if !utf8.FullRune(text[start:]) {
				return text[:start]
			}
			break
		}
	}
	return text
}

func (f *File) invalid(stored io.ReaderAt, block Block) error {
	at := 0
	for {
		r, size := utf8.DecodeRune(block.Text[at:])
		if r == utf8.RuneError && size <= 1 {
			return fmt.Errorf("line %d is not valid UTF-8 (byte 0x%02X). If it is text, name its encoding with the option encoding, "+
				"such as windows-1252", f.Line(stored, block.Offset+int64(at)), block.Text[at])
		}
		at += size
	}
}

// Window returns up to size bytes of a file that is InPlace, from an offset on.
func (f *File) Window(stored io.ReaderAt, offset int64, size int) ([]byte, error) {
	window := make([]byte, min(int64(size), f.Length()-offset))
	return window, storage.ReadFull(stored, window, f.origin+offset)
}

// Cut divides the text from start on into spans of about size bytes. boundary
// returns the start of a record soon after an offset, or -1 if it finds none.
func (f *File) Cut(ctx context.Context, start, size int64, boundary func(stored io.ReaderAt, offset int64) (int64, error)) ([]Span, error) {
	spans := []Span{{start, End}}
	if !f.InPlace || f.Length()-start < size*3/2 {
		return spans, nil
	}
	err := f.Use(ctx, func(stored io.ReaderAt) error {
		for offset := start + size; offset < f.Length()-size/2; offset += size {
			last := &spans[len(spans)-1]
			if at, err := boundary(stored, offset); err != nil {
				return err
			} else if at > last.From {
				last.To = at
				spans = append(spans, Span{at, End})
			}
		}
		return nil
	})
	return spans, err
}

// Pieces makes a piece of each span.
func (f *File) Pieces(spans []Span, read func(context.Context, io.ReaderAt, Span, format.Emit) error) []format.Piece {
	pieces := make([]format.Piece, len(spans))
	for i, span := range spans {
		pieces[i] = format.Piece{
			Bytes: max(0, min(span.To, f.Length())-span.From),
			Read: func(ctx context.Context, stored io.ReaderAt, emit format.Emit) error {
				return read(ctx, stored, span, emit)
			},
		}
	}
	return pieces
}
