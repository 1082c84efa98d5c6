//go:build !gospark_worker

package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"gospark/plans/sqlerr"
)

const (
	smallestPart, mostParts = 32 << 20, 10_000
	// tidyTime bounds the requests that an interrupt must not stop.
	tidyTime = 20 * time.Second
)

// s3Stage keeps each file as a multipart upload that is not completed, and so unseen, until Commit.
type s3Stage struct {
	*bucket
	ctx        context.Context
	id, target string
	mode       Mode

	mu sync.Mutex
	// uploads has the request that completes each key.
	uploads map[string]*s3.CompleteMultipartUploadInput
}

// Stage implements System.
func (b *bucket) Stage(ctx context.Context, path string, mode Mode) (Stage, error) {
	if path == b.root && mode == Replace {
		return nil, sqlerr.New("UNSUPPORTED_OVERWRITE.PATH",
			"Overwriting %s would delete everything in the bucket. Write to a folder of its own, such as %[1]s/output.", path)
	}
	s := &s3Stage{bucket: b, ctx: ctx, id: newID(), target: path, mode: mode, uploads: map[string]*s3.CompleteMultipartUploadInput{}}
	if mode == Create {
		if _, err := s.readJournal(ctx, path); err == nil {
			// What is there may be a dead writer's, which only Commit can tell.
			return s, nil
		}
	}
	_, err := s.replaced(ctx)
	return s, err
}

// replaced lists the keys that the write takes the place of, unless its mode may not touch them.
func (s *s3Stage) replaced(ctx context.Context) (keys []string, _ error) {
	switch existing, err := s.Stat(ctx, s.target); {
	case errors.Is(err, fs.ErrNotExist), existing.IsFolder && s.mode == Append:
		return nil, nil
	case err != nil:
		return nil, err
	case existing.IsFolder && existing.Size == 0:
	case s.mode == Create:
		return nil, ErrExists
	case s.mode != Replace:
		return nil, errNotFolder
	default:
		keys = append(keys, s.key(s.target))
	}
	files, err := s.objects(ctx, s.target, nil)
	written := map[string]bool{}
	for key := range s.uploads {
		written[Parent(key)] = true
	}
	for _, file := range files {
		switch name := file.Path[len(s.target)+1:]; {
		case name == journalName:
		case s.mode == Create:
			return nil, ErrExists
		case s.mode == Replace && name != successMark, written[Parent(s.key(file.Path))]:
			keys = append(keys, s.key(file.Path))
		}
	}
	return keys, err
}

func (s *s3Stage) ID() string { return s.id }

func (s *s3Stage) IsEmpty() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.uploads) == 0
}

// Create spools the file to a nameless local one, since its name is known only once it is complete.
func (s *s3Stage) Create() (Output, error) {
	spool, err := os.CreateTemp("", stagePrefix)
	if err != nil {
		return nil, err
	}
	return &s3Output{spool, s}, os.Remove(spool.Name())
}

type s3Output struct {
	*os.File
	stage *s3Stage
}

func (o *s3Output) Abandon() { o.Close() }

func (o *s3Output) Keep(name string) error {
	defer o.Close()
	size, err := o.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if err = o.stage.upload(o.stage.prefix(o.stage.target)+name, o.File, size); err != nil {
		o.stage.Remove([]string{name})
	}
	return plain(err)
}

func (s *s3Stage) upload(key string, content io.ReaderAt, size int64) error {
	started, err := s.client.CreateMultipartUpload(s.ctx, &s3.CreateMultipartUploadInput{Bucket: s.name, Key: &key})
	if err != nil {
		return err
	}
	parts := &types.CompletedMultipartUpload{}
	s.mu.Lock()
	s.uploads[key] = &s3.CompleteMultipartUploadInput{Bucket: s.name, Key: &key, UploadId: started.UploadId, MultipartUpload: parts}
	s.mu.Unlock()
	for from, step := int64(0), max(smallestPart, size/mostParts+1); from == 0 || from < size; from += step {
		number := int32(len(parts.Parts) + 1)
		part, err := s.client.UploadPart(s.ctx, &s3.UploadPartInput{
			Bucket: s.name, Key: &key, UploadId: started.UploadId, PartNumber: &number, Body: io.NewSectionReader(content, from, min(step, size-from)),
		})
		if err != nil {
			return err
		}
		parts.Parts = append(parts.Parts, types.CompletedPart{ETag: part.ETag, PartNumber: &number})
	}
	return nil
}

func (s *s3Stage) Remove(names []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), tidyTime)
	defer cancel()
	for _, name := range names {
		s.mu.Lock()
		upload := s.uploads[s.prefix(s.target)+name]
		delete(s.uploads, s.prefix(s.target)+name)
		s.mu.Unlock()
		if upload != nil {
			// One that is left is never seen as a file.
			_, _ = s.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: s.name, Key: upload.Key, UploadId: upload.UploadId})
		}
	}
}

func (s *s3Stage) Discard() {
	var names []string
	for key := range s.uploads {
		names = append(names, key[len(s.prefix(s.target)):])
	}
	s.Remove(names)
}

func (s *s3Stage) Commit(ctx context.Context) error {
	// An interrupt must not leave the journal there.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(tidyTime, cancel) })()
	j, err := s.takeJournal(ctx, lasting, s.target)
	if err != nil {
		return err
	}
	stop := j.keepRenewed(lasting)
	failure := s.swap(ctx, lasting, j)
	err = j.sweep(lasting)
	if stop(); err == nil && failure == nil {
		_, err = s.client.PutObject(lasting, &s3.PutObjectInput{Bucket: s.name, Key: new(s.prefix(s.target) + successMark), Body: strings.NewReader("")})
	}
	if err == nil {
		err = s.delete(lasting, s.prefix(s.target)+journalName)
	}
	if failure == nil && err != nil {
		return sqlerr.New("TASK_WRITE_FAILED", "The new rows are at %s, but tidying up failed: %w. "+
			"Other programs may see the old files too, until the next write there.", s.target, plain(err))
	}
	return failure
}

// swap makes the new files the data. Whether or not it fails, the journal then hides what is to go.
func (s *s3Stage) swap(ctx, lasting context.Context, j *journal) error {
	if err := j.sweep(lasting); err != nil {
		return err
	}
	old, err := s.replaced(ctx)
	if err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(s.uploads))
	if err := j.hide(lasting, keys); err != nil {
		return err
	}
	for _, key := range keys {
		if _, err := s.client.CompleteMultipartUpload(lasting, s.uploads[key]); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), plain(err))
		}
		delete(s.uploads, key)
	}
	return j.hide(lasting, old)
}
