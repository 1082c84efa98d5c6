//go:build gospark_worker

package storage

import (
	"context"

	"gospark/plans/sqlerr"
)

// A cluster's worker reads no files, and the AWS SDK would double the time of its first build.
type bucket struct{ System }

func openBucket(context.Context, string, string, S3Settings) (*bucket, error) {
	return nil, sqlerr.Unsupported("S3 inside a func on a cluster")
}
