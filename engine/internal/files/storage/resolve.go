package storage

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"gospark/plans/sqlerr"
)

// S3Settings override what the SDK finds in the environment and in ~/.aws.
type S3Settings struct {
	Endpoint, Region                   string
	AccessKey, SecretKey, SessionToken string
	Anonymous                          bool
	// VirtualHosts puts the bucket in the host's name even on a server of one's own.
	VirtualHosts bool
}

// Resolver finds the systems that hold the paths of one read or write.
type Resolver struct {
	S3      S3Settings
	buckets map[string]*bucket
}

// Resolve returns the system that holds a path as a user gave it, and the path within it.
func (r *Resolver) Resolve(ctx context.Context, path string) (System, string, error) {
	if path == "" {
		return nil, "", sqlerr.New("PATH_NOT_FOUND", "The path is empty.")
	}
	if rest, ok := strings.CutPrefix(path, "file:/"); ok {
		path = "/" + rest
	} else if scheme, rest, ok := strings.Cut(path, "://"); ok && !strings.Contains(scheme, "/") {
		return r.resolveURL(ctx, strings.ToLower(scheme), rest)
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, "", sqlerr.New("PATH_NOT_FOUND", "Path does not exist: %s: %w.", path, err)
		}
		path = home + path[1:]
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, "", sqlerr.New("PATH_NOT_FOUND", "Path does not exist: %s: %w.", path, err)
	}
	return Local{}, absolute, nil
}

func (r *Resolver) resolveURL(ctx context.Context, scheme, rest string) (_ System, _ string, err error) {
	if scheme != "s3" && scheme != "s3a" {
		return nil, "", sqlerr.Unsupported("paths that start with %s://", scheme)
	}
	name, key, _ := strings.Cut(rest, "/")
	if name == "" || strings.ContainsAny(name, ":@*?[{") {
		return nil, "", sqlerr.New("PATH_NOT_FOUND", "An S3 path is %s://BUCKET/KEY, with no keys, port or glob in the bucket's place. "+
			"The server is the setting spark.hadoop.fs.s3a.endpoint.", scheme)
	}
	root := scheme + "://" + name
	if r.buckets[root] == nil {
		opened, err := openBucket(ctx, root, name, r.S3)
		if err != nil {
			return nil, "", err
		}
		if r.buckets == nil {
			r.buckets = map[string]*bucket{}
		}
		r.buckets[root] = opened
	}
	return r.buckets[root], strings.TrimRight(root+"/"+strings.TrimLeft(key, "/"), "/"), nil
}

// Parent returns the folder that holds a resolved path.
func Parent(path string) string { return path[:max(1, strings.LastIndexByte(path, '/'))] }

// URI gives a resolved path with its scheme.
func URI(path string) string {
	if strings.HasPrefix(path, "/") {
		return "file:" + path
	}
	return path
}

// Canonical gives the same text, with a slash at its end, for each way to write a path.
func Canonical(path string) string {
	if scheme, rest, ok := strings.Cut(path, "://"); ok && (strings.EqualFold(scheme, "s3") || strings.EqualFold(scheme, "s3a")) {
		path = "s3://" + rest
	} else if _, local, err := new(Resolver).Resolve(context.Background(), path); err == nil {
		if path, err = filepath.EvalSymlinks(local); err != nil {
			path = local
		}
	}
	return strings.TrimRight(path, "/") + "/"
}
