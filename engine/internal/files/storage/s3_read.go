//go:build !gospark_worker

package storage

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	// A run of reads fetches firstWindow bytes, and then twice as many each time up to largestWindow.
	firstWindow, largestWindow = 256 << 10, 8 << 20
	windowsBytes               = 64 << 20
	fetchAttempts              = 3
)

// object is an open S3 object. It reads ahead for each run of reads, since a request costs
// as much as megabytes do, and the columns of a Parquet file are read side by side.
type object struct {
	ctx    context.Context
	bucket *bucket
	file   File

	mu sync.Mutex
	// windows has the latest last.
	windows []window
}

type window struct {
	offset int64
	bytes  []byte
}

func (w window) end() int64 { return w.offset + int64(len(w.bytes)) }

// Open implements System. Each answer is checked to be of the version that was listed.
func (b *bucket) Open(ctx context.Context, file File) (Handle, error) {
	return &object{ctx: ctx, bucket: b, file: file}, nil
}

func (o *object) Close() error { return nil }

func (o *object) ReadAt(buffer []byte, offset int64) (n int, _ error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for n < len(buffer) {
		at := offset + int64(n)
		if at < 0 || at >= o.file.Size {
			return n, io.EOF
		}
		w, err := o.windowAt(at, len(buffer)-n)
		if err != nil {
			return n, err
		}
		n += copy(buffer[n:], w.bytes[at-w.offset:])
	}
	return n, nil
}

func (o *object) windowAt(offset int64, wanted int) (window, error) {
	if i := slices.IndexFunc(o.windows, func(w window) bool { return w.offset <= offset && offset < w.end() }); i >= 0 {
		return o.windows[i], nil
	}
	size := max(wanted, firstWindow)
	if i := slices.IndexFunc(o.windows, func(w window) bool { return w.end() == offset }); i >= 0 {
		size = max(size, min(2*len(o.windows[i].bytes), windowsBytes/len(o.windows)))
		o.windows = slices.Delete(o.windows, i, i+1)
	}
	fetched := window{offset, make([]byte, min(int64(size), largestWindow, o.file.Size-offset))}
	if err := o.fetch(fetched); err != nil {
		return window{}, err
	}
	o.windows = append(o.windows, fetched)
	held := 0
	for i, w := range slices.Backward(o.windows) {
		if held += len(w.bytes); held > 2*windowsBytes {
			o.windows = slices.Delete(o.windows, 0, i+1)
			break
		}
	}
	return fetched, nil
}

// fetch tries again if a body is cut short, which the SDK's own retries do not cover.
func (o *object) fetch(w window) error {
	request := &s3.GetObjectInput{
		Bucket: o.bucket.name, Key: new(o.bucket.key(o.file.Path)), Range: new(fmt.Sprintf("bytes=%d-%d", w.offset, w.end()-1)),
	}
	for attempt := 1; ; attempt++ {
		answer, err := o.bucket.client.GetObject(o.ctx, request)
		if err != nil {
			return plain(err)
		}
		if aws.ToString(answer.ETag) != o.file.Version || aws.ToInt64(answer.ContentLength) != int64(len(w.bytes)) {
			answer.Body.Close()
			return ErrChanged
		}
		_, err = io.ReadFull(answer.Body, w.bytes)
		if answer.Body.Close(); err == nil || attempt == fetchAttempts {
			return err
		}
	}
}
