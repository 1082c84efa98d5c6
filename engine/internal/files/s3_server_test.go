package files

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const s3Secret = "test-secret"

// s3Server is a SeaweedFS on loopback with the bucket "data".
type s3Server struct {
	url    *url.URL
	client *s3.Client
}

// freePorts returns flags that give each name a port of its own.
func freePorts(t *testing.T, names ...string) (flags []string) {
	for _, name := range names {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		flags = append(flags, fmt.Sprintf("-%s=%d", name, listener.Addr().(*net.TCPAddr).Port))
	}
	return flags
}

// startS3 runs the program that GOSPARK_WEED names, and points the SDK's environment at it alone.
func startS3(t *testing.T) s3Server {
	weed, folder := os.Getenv("GOSPARK_WEED"), t.TempDir()
	if weed == "" {
		t.Skip("GOSPARK_WEED is not set")
	}
	users := put(t, filepath.Join(folder, "users.json"), `{"identities": [
		{"name": "tester", "credentials": [{"accessKey": "tester", "secretKey": "`+s3Secret+`"}], "actions": ["Admin", "Read", "List", "Write"]},
		{"name": "anonymous", "actions": ["Read:data", "List:data"]}]}`)
	ports := freePorts(t, "s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc")
	server := exec.CommandContext(t.Context(), weed, append([]string{
		"-logdir=" + folder, "server", "-ip=127.0.0.1", "-dir=" + folder, "-s3", "-s3.config=" + users, "-s3.port.iceberg=0", "-master.telemetry=false",
		"-master.raftHashicorp", "-master.volumeSizeLimitMB=256", "-volume.max=30", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + folder + "/f", "-s3.localSocket=" + folder + "/s",
	}, ports...)...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	address := &url.URL{Scheme: "http", Host: "127.0.0.1:" + strings.TrimPrefix(ports[0], "-s3.port=")}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": address.String(), "AWS_ENDPOINT_URL_S3": address.String(), "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": s3Secret, "AWS_SESSION_TOKEN": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_MAX_ATTEMPTS": "1",
	} {
		t.Setenv(name, value)
	}
	client := s3.New(s3.Options{
		BaseEndpoint: new(address.String()), Region: "us-east-1", UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider("tester", s3Secret, ""),
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for ; ; time.Sleep(100 * time.Millisecond) {
		_, _ = client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("data")})
		_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: new("data"), Key: new("ready"), Body: strings.NewReader("1")})
		if err == nil {
			return s3Server{address, client}
		} else if ctx.Err() != nil {
			t.Fatal(err)
		}
	}
}

// through returns the options that send a read or write by way of gate, which passes a request on or not.
func (s s3Server) through(t *testing.T, gate func(w http.ResponseWriter, r *http.Request) (pass bool)) string {
	server := httputil.NewSingleHostReverseProxy(s.url)
	server.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if gate(w, r) {
			server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return "fs.s3a.endpoint=" + proxy.URL
}

func (s s3Server) put(t *testing.T, key, content string) {
	if _, err := s.client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new("data"), Key: &key, Body: strings.NewReader(content)}); err != nil {
		t.Fatal(err)
	}
}

// keys lists what other programs see under a prefix.
func (s s3Server) keys(t *testing.T, prefix string) (keys []string) {
	listed, err := s.client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: new("data"), Prefix: &prefix})
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range listed.Contents {
		keys = append(keys, *object.Key)
	}
	return keys
}
