package connect

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/rpc"
)

const (
	// farewell limits a call that only tidies up.
	farewell      = 2 * time.Second
	artifactChunk = 1 << 20
)

// link is one session on the server, with what we have put there. If the server loses it, a Session makes another.
type link struct {
	*Session
	id string
	// serverID differs if the server has made a new session under the same id.
	serverID *string
	version  string
	// uploaded has the names of the artifacts that the server has.
	uploaded sync.Map
	platform atomic.Pointer[platform]
	// defined has, for each definition that the server was given, the hash of what it depended on then.
	defined sync.Map
	// views has, by name in lower case, the definition of each view that may call Go funcs.
	views sync.Map
	// persisted has the relation that was cached for each frame's ID.
	persisted sync.Map
	pins      pins
}

func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// stamp fills the fields that say whose a request is.
func (l *link) stamp(request any) any {
	for name, value := range map[string]any{
		"SessionID": l.id, "ClientObservedServerSideSessionID": l.serverID,
		"UserContext": &pb.UserContext{UserID: l.endpoint.UserID}, "ClientType": &l.endpoint.UserAgent,
	} {
		if field := reflect.ValueOf(request).Elem().FieldByName(name); field.IsValid() {
			field.Set(reflect.ValueOf(value))
		}
	}
	return request
}

// call makes a call that does no harm if it is repeated.
func (l *link) call(ctx context.Context, method string, response any, requests ...any) error {
	for _, request := range requests {
		l.stamp(request)
	}
	retry := backoff{limit: min(briefRetry, l.config.Settings().RemoteRetry)}
	for {
		err := l.client.Call(ctx, method, response, requests...)
		if !isTransient(err) || !retry.wait(ctx) {
			return l.explain(ctx, err)
		}
	}
}

// tell makes a call whose failure leaves nothing to do: the server drops what is abandoned by itself, later.
func (l *link) tell(method string, request any) {
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	_ = l.client.Call(ctx, method, &struct{}{}, l.stamp(request))
}

func (l *link) analyze(ctx context.Context, request *pb.AnalyzePlanRequest) (*pb.AnalyzePlanResponse, error) {
	// A response that lacks its part reads as an empty one.
	response := &pb.AnalyzePlanResponse{
		Schema: &pb.AnalyzePlanResponseSchema{}, Explain: &pb.AnalyzePlanResponseExplain{}, IsLocal: &pb.AnalyzePlanResponseIsLocal{},
		InputFiles: &pb.AnalyzePlanResponseInputFiles{}, SparkVersion: &pb.AnalyzePlanResponseSparkVersion{},
		SameSemantics: &pb.AnalyzePlanResponseSameSemantics{}, SemanticHash: &pb.AnalyzePlanResponseSemanticHash{},
		GetStorageLevel: &pb.AnalyzePlanResponseGetStorageLevel{StorageLevel: &pb.StorageLevel{}},
	}
	return response, l.call(ctx, "AnalyzePlan", response, request)
}

// upload puts content in one of the session's folders, "cache" or "files", and gives its name there, which is its hash.
func (l *link) upload(ctx context.Context, folder string, content []byte) (string, error) {
	hash := fmt.Sprintf("%x", sha256.Sum256(content))
	name := folder + "/" + hash
	if _, done := l.uploaded.Load(name); done {
		return hash, nil
	}
	begin := &pb.AddArtifactsRequestBeginChunkedArtifact{Name: name, TotalBytes: int64(len(content))}
	requests := []any{&pb.AddArtifactsRequest{BeginChunk: begin}}
	// Spark takes no stream of only one chunk.
	for data := range slices.Chunk(content, min(artifactChunk, (len(content)+1)/2)) {
		chunk := &pb.AddArtifactsRequestArtifactChunk{Data: data, CRC: int64(crc32.ChecksumIEEE(data))}
		if begin.NumChunks++; begin.InitialChunk == nil {
			begin.InitialChunk = chunk
		} else {
			requests = append(requests, &pb.AddArtifactsRequest{Chunk: chunk})
		}
	}
	var response pb.AddArtifactsResponse
	if err := l.call(ctx, "AddArtifacts", &response, requests...); err != nil {
		return "", err
	}
	if len(response.Artifacts) == 0 || !response.Artifacts[0].IsCRCSuccessful {
		return "", errors.New("an upload to the Spark cluster was damaged on its way")
	}
	l.uploaded.Store(name, true)
	return hash, nil
}

// briefRetry is how long a server is waited for when no running query would be lost by giving up.
const briefRetry = 2 * time.Second

// backoff spaces the attempts that follow a failure, and ends them when limit has passed since the first.
type backoff struct {
	limit, pause time.Duration
	since        time.Time
}

func (b *backoff) wait(ctx context.Context) (again bool) {
	if b.since.IsZero() {
		b.since, b.pause = time.Now(), 25*time.Millisecond
	}
	if b.pause = min(2*b.pause, time.Second); time.Since(b.since)+b.pause > b.limit {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(b.pause):
		return true
	}
}

func isTransient(err error) bool {
	status, ok := errors.AsType[*rpc.Status](err)
	return ok && (status.Code == rpc.Unavailable || conditionOf(status) == "INVALID_CURSOR.DISCONNECTED")
}
