//go:build !gospark_worker

package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	journalName = "_gospark-commit"
	deleteBatch = 1000
	// A holder renews the journal several times in a lease, and a waiter looks more often still.
	renewalsInLease, looksInLease = 4, 100
)

// Lease is how long a journal may go unchanged before its writer is taken for dead.
var Lease = 30 * time.Second

// journalContent lists the keys in a folder that are not part of its data: first the new
// files, while they are put in place, and then the old ones, until they are deleted. S3 cannot
// rename a folder, so that one change of this object is what commits a write.
type journalContent struct {
	Hidden []string `json:"hidden"`
	// Nonce gives each write of the journal a version of its own.
	Nonce   string `json:"nonce"`
	version string
}

// journal is held by the one writer that may change a folder.
type journal struct {
	bucket *bucket
	folder string

	mu      sync.Mutex
	content journalContent
}

func (b *bucket) readJournal(ctx context.Context, folder string) (content journalContent, _ error) {
	answer, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: b.name, Key: new(b.prefix(folder) + journalName)})
	if err != nil {
		return content, plain(err)
	}
	defer answer.Body.Close()
	if err := json.NewDecoder(answer.Body).Decode(&content); err != nil {
		return content, fmt.Errorf("reading %s/%s: %w", folder, journalName, err)
	}
	content.version = aws.ToString(answer.ETag)
	// Whoever takes the journal over deletes these, so they must be in its folder.
	content.Hidden = slices.DeleteFunc(content.Hidden, func(key string) bool { return !strings.HasPrefix(key+"/", b.prefix(folder)) })
	return content, nil
}

// takeJournal waits for the writer that holds a folder's journal, or takes over what a dead one hid.
func (b *bucket) takeJournal(ctx, lasting context.Context, folder string) (*journal, error) {
	j := &journal{bucket: b, folder: folder}
	for seen, since := "", time.Now(); ; {
		found, err := b.readJournal(ctx, folder)
		if found.version != seen {
			seen, since = found.version, time.Now()
		}
		if errors.Is(err, fs.ErrNotExist) || err == nil && time.Since(since) > Lease {
			j.content = found
			if err = j.hide(lasting, found.Hidden); err == nil {
				return j, nil
			}
		}
		if err != nil && !errors.Is(err, errTakenOver) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(Lease / looksInLease):
		}
	}
}

var errTakenOver = errors.New("another writer took the folder over")

// hide replaces the journal, unless another writer has.
func (j *journal) hide(ctx context.Context, keys []string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.put(ctx, keys)
}

func (j *journal) put(ctx context.Context, keys []string) error {
	next := journalContent{Hidden: keys, Nonce: newID()}
	body, _ := json.Marshal(next)
	request := &s3.PutObjectInput{Bucket: j.bucket.name, Key: new(j.bucket.prefix(j.folder) + journalName), Body: bytes.NewReader(body)}
	if j.content.version == "" {
		request.IfNoneMatch = new("*")
	} else {
		request.IfMatch = &j.content.version
	}
	answer, err := j.bucket.client.PutObject(ctx, request)
	if err == nil {
		next.version = aws.ToString(answer.ETag)
		j.content = next
		return nil
	}
	// The answer may have been lost, and not the request.
	if found, unread := j.bucket.readJournal(ctx, j.folder); unread == nil && found.Nonce == next.Nonce {
		j.content = found
		return nil
	}
	if status := statusOf(err); status == http.StatusPreconditionFailed || status == http.StatusConflict || status == http.StatusNotFound {
		return errTakenOver
	}
	return plain(err)
}

// keepRenewed shows other writers that the holder lives, until stop is called.
func (j *journal) keepRenewed(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(Lease / renewalsInLease):
				// A takeover shows at the holder's next step.
				_ = j.renew(ctx)
			}
		}
	})
	return func() { close(stopped); renewer.Wait() }
}

func (j *journal) renew(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.put(ctx, j.content.Hidden)
}

// sweep deletes what the journal hides, once it is sure that the server's journal says the same.
func (j *journal) sweep(ctx context.Context) error {
	if err := j.renew(ctx); err != nil {
		return err
	}
	j.mu.Lock()
	keys := j.content.Hidden
	j.mu.Unlock()
	return j.bucket.delete(ctx, keys...)
}

func (b *bucket) delete(ctx context.Context, keys ...string) error {
	for batch := range slices.Chunk(keys, deleteBatch) {
		doomed := &types.Delete{Quiet: new(true)}
		for _, key := range batch {
			doomed.Objects = append(doomed.Objects, types.ObjectIdentifier{Key: &key})
		}
		answer, err := b.client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: b.name, Delete: doomed})
		if err != nil {
			return plain(err)
		}
		if len(answer.Errors) > 0 {
			return fmt.Errorf("deleting %s: %s", aws.ToString(answer.Errors[0].Key), aws.ToString(answer.Errors[0].Message))
		}
	}
	return nil
}
