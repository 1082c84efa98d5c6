package connect

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/column"
	"gospark/engine/internal/config"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/rpc"
	"gospark/engine/internal/connect/wire"
	"gospark/engine/internal/interchange"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// These tests make the failures that a real server will not make on demand. e2e/cluster has the rest.

const mockRows = 5

var mockSchema = new(types.StructType).Add("id", types.Long)

// mock answers every query with mockRows responses of one row.
type mock struct {
	host.Host
	// interfere may answer a call in the mock's place. It is told the call's method, and how many of those came before.
	interfere func(w http.ResponseWriter, r *http.Request, method string, earlier int) (answered bool)
	// rowsInStream is how many rows a stream carries before it is cut.
	rowsInStream int

	mu      sync.Mutex
	calls   map[string]int
	notices []string
}

func (m *mock) Notice(text string) { m.notices = append(m.notices, text) }

func respond(w http.ResponseWriter, response any) {
	message := wire.Marshal(response)
	_, _ = w.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...))
	w.(http.Flusher).Flush()
}

func refuse(w http.ResponseWriter, code rpc.Code, message string) bool {
	w.Header().Set("Grpc-Status", strconv.Itoa(int(code)))
	w.Header().Set("Grpc-Message", url.PathEscape(message))
	return true
}

func (m *mock) count(method string, more int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls[method] += more
	return m.calls[method] - more
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method := path.Base(r.URL.Path)
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/grpc")
	if earlier := m.count(method, 1); m.interfere != nil && m.interfere(w, r, method, earlier) {
		return
	}
	switch method {
	case "AnalyzePlan":
		respond(w, &pb.AnalyzePlanResponse{Schema: &pb.AnalyzePlanResponseSchema{Schema: encodeType(mockSchema)}})
	case "ExecutePlan":
		m.count("started", 1)
		m.stream(w, 0)
	case "ReattachExecute":
		var request pb.ReattachExecuteRequest
		if _ = wire.Unmarshal(body[5:], &request); m.count("started", 0) == 0 {
			refuse(w, rpc.Internal, "[INVALID_HANDLE.OPERATION_NOT_FOUND] Operation not found.")
			return
		}
		last, _ := strconv.Atoi(valueOr(request.LastResponseID, "-1"))
		m.stream(w, last+1)
	default:
		respond(w, &struct{}{})
	}
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
}

// stream sends each batch in two chunks, so that a cut can fall inside one.
func (m *mock) stream(w http.ResponseWriter, from int) {
	for next := from; next < 2*mockRows; next++ {
		if m.rowsInStream > 0 && next-from > 2*m.rowsInStream {
			panic(http.ErrAbortHandler)
		}
		data, _ := interchange.Marshal(mockSchema, &column.Batch{Columns: []*column.Vector{column.FromValues(types.Long, int64(next/2))}, Rows: 1})
		halves := [][]byte{data[:10], data[10:]}
		respond(w, &pb.ExecutePlanResponse{ResponseID: strconv.Itoa(next), ArrowBatch: &pb.ExecutePlanResponseArrowBatch{
			Data: halves[next%2], ChunkIndex: new(int64(next % 2)), NumChunksInBatch: new(int64(2)),
		}})
	}
	respond(w, &pb.ExecutePlanResponse{ResultComplete: &pb.ExecutePlanResponseResultComplete{}})
}

func (m *mock) session(t *testing.T) *Session {
	m.calls = map[string]int{}
	server := httptest.NewUnstartedServer(m)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	endpoint, err := rpc.ParseEndpoint("sc://" + server.Listener.Addr().String() + "/;token=SECRET")
	if err != nil {
		t.Fatal(err)
	}
	s, err := New(endpoint, config.New(m.Notice), m)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

func collectIDs(ctx context.Context, s *Session) (ids []int64, err error) {
	frame, _, err := s.Analyze(ctx, &logical.Frame{ID: 1, Child: &logical.Range{End: mockRows, Step: 1}})
	if err != nil {
		return nil, err
	}
	err = s.Collect(ctx, "collect", frame, func(b *column.Batch) error { ids = append(ids, b.Columns[0].IntAt(0)); return nil })
	return ids, err
}

func wantEveryRow(t *testing.T, s *Session) {
	t.Helper()
	if ids, err := collectIDs(t.Context(), s); err != nil || !slices.Equal(ids, []int64{0, 1, 2, 3, 4}) {
		t.Errorf("got %v, %v", ids, err)
	}
}

func wantCondition(t *testing.T, err error, condition string) {
	t.Helper()
	if failure, ok := errors.AsType[*sqlerr.Error](err); !ok || failure.Condition != condition || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("got %v, want %s", err, condition)
	}
}

func TestAStreamCutInsideABatchGoesOnWhereItWas(t *testing.T) {
	m := &mock{rowsInStream: 1}
	if wantEveryRow(t, m.session(t)); m.count("started", 0) != 1 || m.count("ReattachExecute", 0) < 2 {
		t.Error("the query was not started once and then reattached")
	}
}

func TestARequestThatNeverArrivedIsSentAgain(t *testing.T) {
	m := &mock{interfere: func(w http.ResponseWriter, _ *http.Request, method string, earlier int) bool {
		return method == "ExecutePlan" && earlier == 0 && refuse(w, rpc.Unavailable, "no upstream")
	}}
	if wantEveryRow(t, m.session(t)); m.count("started", 0) != 1 {
		t.Error("the query did not start exactly once")
	}
}

func TestALostSessionIsReplacedButARunningQueryIsNotRepeated(t *testing.T) {
	const lost = "[INVALID_HANDLE.SESSION_CHANGED] The session has changed."
	m := &mock{interfere: func(w http.ResponseWriter, _ *http.Request, method string, earlier int) bool {
		return method == "ExecutePlan" && earlier == 0 && refuse(w, rpc.Internal, lost)
	}}
	if wantEveryRow(t, m.session(t)); len(m.notices) != 1 {
		t.Errorf("the notices were %q", m.notices)
	}
	m = &mock{rowsInStream: 1, interfere: func(w http.ResponseWriter, _ *http.Request, method string, _ int) bool {
		return method == "ReattachExecute" && refuse(w, rpc.Internal, lost)
	}}
	_, err := collectIDs(t.Context(), m.session(t))
	if wantCondition(t, err, "SESSION_LOST"); m.count("started", 0) != 1 {
		t.Error("the query was run again")
	}
}

func TestAServerThatFallsSilentIsGivenUp(t *testing.T) {
	s := (&mock{interfere: func(_ http.ResponseWriter, r *http.Request, _ string, _ int) bool { <-r.Context().Done(); return true }}).session(t)
	s.client.Patience = 20 * time.Millisecond
	if err := s.Set(t.Context(), "gospark.remote.retryTimeout", "0"); err != nil {
		t.Fatal(err)
	}
	_, err := collectIDs(t.Context(), s)
	wantCondition(t, err, "CLUSTER_UNAVAILABLE")
}

func TestATokenThatTheServerRepeatsIsHidden(t *testing.T) {
	for code, condition := range map[rpc.Code]string{rpc.Unauthenticated: "CLUSTER_UNAUTHENTICATED", rpc.Internal: "SPARK_EXCEPTION"} {
		m := &mock{interfere: func(w http.ResponseWriter, r *http.Request, _ string, _ int) bool {
			return refuse(w, code, "bad header: "+r.Header.Get("Authorization"))
		}}
		_, err := collectIDs(t.Context(), m.session(t))
		wantCondition(t, err, condition)
	}
}

func TestOverwriteKnowsFoldersInEverySpelling(t *testing.T) {
	for _, location := range []string{".", "./", "out/..", "../", "/", "file:///", "file:/tmp/", "hdfs://namenode.test/user/ann", "/home/ann/"} {
		if !isPrecious(folderOf(location)) {
			t.Errorf("%s may be overwritten", location)
		}
	}
	if got := fmt.Sprint(mapSlice([]string{"out", "file:/tmp/out/", "hdfs://namenode.test:9/user/ann/out"}, folderOf)); got != "[out /tmp/out /user/ann/out]" {
		t.Error(got)
	}
}
