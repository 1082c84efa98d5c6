package files

import (
	"strings"

	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/storage"
)

// newResolver takes the options that say how S3 is reached, which have Hadoop's names.
func newResolver(options *format.Options) *storage.Resolver {
	s3a := options.Under("fs.s3a.")
	settings := storage.S3Settings{
		Endpoint: s3a.String("endpoint", ""), Region: s3a.String("endpoint.region", ""),
		AccessKey: s3a.String("access.key", ""), SecretKey: s3a.String("secret.key", ""), SessionToken: s3a.String("session.token", ""),
		Anonymous:    strings.Contains(strings.ToLower(s3a.String("aws.credentials.provider", "")), "anonymous"),
		VirtualHosts: !s3a.Bool("path.style.access", true),
	}
	scheme := "https://"
	if !s3a.Bool("connection.ssl.enabled", true) {
		scheme = "http://"
	}
	if settings.Endpoint != "" && !strings.Contains(settings.Endpoint, "://") {
		settings.Endpoint = scheme + settings.Endpoint
	}
	if err := s3a.Finish(); err != nil {
		options.Fail(err)
	}
	return &storage.Resolver{S3: settings}
}

// Canonical gives the same text, with a slash at its end, for each way to write a path.
func Canonical(path string) string { return storage.Canonical(path) }
