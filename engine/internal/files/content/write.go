package content

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"gospark/engine/internal/files/format"
)

// Target is how text is to be stored.
type Target struct {
	compression string
	encoding    encoding.Encoding
	marked      bool
}

// NewTarget takes the options compression and encoding.
func NewTarget(options *format.Options) Target {
	choices := []string{"none", "uncompressed", "gzip", "zstd", "deflate"}
	return Target{
		compression: options.Choice("compression", options.Choice("codec", "none", choices...), choices...),
		encoding:    Encoding(options),
		marked:      strings.EqualFold(options.String("encoding", ""), "utf-16"),
	}
}

// Extension is what compression adds to a file's name.
func (t Target) Extension() string {
	return map[string]string{"gzip": ".gz", "zstd": ".zst", "deflate": ".deflate"}[t.compression]
}

// Writer buffers text on its way to a file.
type Writer struct {
	// Text is what has not been written yet. Append to it and then call Spill.
	Text   []byte
	next   io.Writer
	layers []io.Closer
}

// Start returns a writer of file.
func (t Target) Start(file io.Writer) (*Writer, error) {
	w := &Writer{next: file}
	switch t.compression {
	case "gzip":
		w.push(gzip.NewWriter(file))
	case "deflate":
		w.push(zlib.NewWriter(file))
	case "zstd":
		encoder, err := zstd.NewWriter(file, zstd.WithEncoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		w.push(encoder)
	}
	if t.encoding != nil {
		w.push(transform.NewWriter(w.next, t.encoding.NewEncoder()))
	}
	if t.marked {
		w.Text = []byte("\uFEFF")
	}
	return w, nil
}

func (w *Writer) push(layer io.WriteCloser) { w.next, w.layers = layer, append(w.layers, layer) }

// Spill writes the text if there is enough of it.
func (w *Writer) Spill() error {
	if len(w.Text) < blockSize {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	_, err := w.next.Write(w.Text)
	if w.Text = w.Text[:0]; err != nil && strings.HasPrefix(err.Error(), "encoding: ") {
		return fmt.Errorf("some of the text cannot be written in the encoding that the option names (%w)", err)
	}
	return err
}

// Close writes the rest.
func (w *Writer) Close() error {
	err := w.flush()
	for i := len(w.layers) - 1; i >= 0; i-- {
		err = cmp.Or(err, w.layers[i].Close())
	}
	return err
}
