//go:build !gospark_worker

package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"gospark/plans/sqlerr"
)

// bucket is the System of one S3 bucket, for one read or write. Its paths start with root.
type bucket struct {
	root   string
	name   *string
	client *s3.Client
	// hidden has the keys that the journals seen so far leave out of the data.
	hidden map[string]bool
}

func openBucket(ctx context.Context, root, name string, settings S3Settings) (*bucket, error) {
	loaded, err := config.LoadDefaultConfig(ctx, func(o *config.LoadOptions) error {
		o.Region, o.DefaultRegion, o.BaseEndpoint, o.Logger = settings.Region, "us-east-1", settings.Endpoint, logging.Nop{}
		if settings.Anonymous {
			o.Credentials = aws.AnonymousCredentials{}
		} else if settings.AccessKey != "" || settings.SecretKey != "" {
			o.Credentials = credentials.NewStaticCredentialsProvider(settings.AccessKey, settings.SecretKey, settings.SessionToken)
		}
		return nil
	})
	if err == nil && !settings.Anonymous {
		_, err = loaded.Credentials.Retrieve(ctx)
	}
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), sqlerr.New("FAILED_READ_FILE.NO_HINT", "There are no credentials for %s. Set AWS_ACCESS_KEY_ID and "+
			"AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or spark.hadoop.fs.s3a.access.key and .secret.key. For a public bucket, set "+
			"spark.hadoop.fs.s3a.aws.credentials.provider to anonymous. (%w)", root, err))
	}
	b := &bucket{root: root, name: &name, hidden: map[string]bool{}}
	b.client = s3.NewFromConfig(loaded, func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil && !settings.VirtualHosts
		// Many servers that speak S3 refuse the newer checksums.
		o.RequestChecksumCalculation, o.ResponseChecksumValidation = aws.RequestChecksumCalculationWhenRequired, aws.ResponseChecksumValidationWhenRequired
	})
	return b, b.findRegion(ctx)
}

// findRegion follows a bucket to its own region. Not being allowed to ask is no error, since objects have their own rights.
func (b *bucket) findRegion(ctx context.Context) error {
	_, err := b.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: b.name})
	switch answer, _ := errors.AsType[*smithyhttp.ResponseError](err); {
	case err == nil:
	case statusOf(err) == 0:
		return cmp.Or[error](ctx.Err(), sqlerr.New("FAILED_READ_FILE.NO_HINT", "The S3 server of %s cannot be reached: %w.", b.root, plain(err)))
	case statusOf(err) == http.StatusNotFound:
		return sqlerr.New("PATH_NOT_FOUND", "The bucket %s does not exist.", b.root)
	default:
		b.client = s3.New(b.client.Options(), func(o *s3.Options) { o.Region = cmp.Or(answer.Response.Header.Get("X-Amz-Bucket-Region"), o.Region) })
	}
	return nil
}

func statusOf(err error) int {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		return answer.HTTPStatusCode()
	}
	return 0
}

// plain gives an error of the SDK's as the rest of the engine knows it, or else in few words.
func plain(err error) error {
	refusal, refused := errors.AsType[smithy.APIError](err)
	unsent, failed := errors.AsType[*smithyhttp.RequestSendError](err)
	switch status := statusOf(err); {
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed:
		return ErrChanged
	case status == http.StatusForbidden && refused:
		return fmt.Errorf("S3 denied access (%s): check the keys and their rights", refusal.ErrorCode())
	case refused:
		return fmt.Errorf("S3 answered %s: %s", refusal.ErrorCode(), strings.TrimSuffix(refusal.ErrorMessage(), "."))
	case failed:
		return unsent.Err
	}
	return err
}

func (b *bucket) key(path string) string { return strings.TrimPrefix(path[len(b.root):], "/") }

// prefix starts the keys of all that is in a folder.
func (b *bucket) prefix(folder string) string { return b.key(folder + "/") }

// Stat implements System. A folder is there while an object is in it.
func (b *bucket) Stat(ctx context.Context, path string) (File, error) {
	file, failure := File{System: b, Path: path}, fs.ErrNotExist
	if path != b.root {
		head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: new(b.key(path))})
		if err == nil && aws.ToString(head.ContentType) != "application/x-directory" {
			file.Size, file.Modified, file.Version = aws.ToInt64(head.ContentLength), aws.ToTime(head.LastModified), aws.ToString(head.ETag)
			if file.Size > 0 {
				return file, nil
			}
			// Some tools mark a folder with an empty object.
			failure = nil
		} else if err != nil {
			failure = plain(err)
		}
	}
	first, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: b.name, Prefix: new(b.prefix(path)), MaxKeys: new(int32(1))})
	if err != nil && failure != nil {
		return file, plain(err)
	}
	if file.IsFolder = err == nil && (len(first.Contents) > 0 || path == b.root); file.IsFolder {
		return file, nil
	}
	return file, failure
}

// objects lists a folder: all the way down, or with a delimiter only its own files and folders.
func (b *bucket) objects(ctx context.Context, folder string, delimiter *string) (files []File, _ error) {
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: b.name, Prefix: new(b.prefix(folder)), Delimiter: delimiter})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, plain(err)
		}
		for _, object := range page.Contents {
			if key := aws.ToString(object.Key); !strings.HasSuffix(key, "/") {
				files = append(files, File{
					System: b, Path: b.root + "/" + key,
					Size: aws.ToInt64(object.Size), Modified: aws.ToTime(object.LastModified), Version: aws.ToString(object.ETag),
				})
			}
		}
		for _, below := range page.CommonPrefixes {
			files = append(files, File{System: b, Path: b.root + "/" + strings.TrimSuffix(aws.ToString(below.Prefix), "/"), IsFolder: true})
		}
	}
	return files, nil
}

// List implements System. It leaves out what the journal of a write says is not, or is no longer, part of the data.
func (b *bucket) List(ctx context.Context, folder string, skip func(name string) bool) ([]File, error) {
	files, err := b.objects(ctx, folder, new("/"))
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(files, func(f File) bool { return f.Path == folder+"/"+journalName }); at >= 0 {
		content, err := b.readJournal(ctx, folder)
		if errors.Is(err, fs.ErrNotExist) || err == nil && content.version != files[at].Version {
			// The write has moved on since the listing.
			return b.List(ctx, folder, skip)
		} else if err != nil {
			return nil, err
		}
		for _, key := range content.Hidden {
			b.hidden[key] = true
		}
	}
	files = slices.DeleteFunc(files, func(f File) bool { return b.hidden[b.key(f.Path)] || skip(path.Base(f.Path)) })
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}
