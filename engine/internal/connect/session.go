// Package connect is the Backend that runs on a Spark cluster, through Spark Connect. It translates unresolved
// plans, which Spark resolves, and reads the results as Arrow. It may import backend, closure, column, config,
// encoder, interchange, host, render, plans and the packages below it.
package connect

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"gospark/engine/host"
	"gospark/engine/internal/backend"
	"gospark/engine/internal/config"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/rpc"
	"gospark/engine/internal/scheduler"
	"gospark/plans/sqlerr"
)

// Session implements backend.Backend. It first reaches the server when it is first used.
type Session struct {
	*cluster
	config *config.Config
	// joined is the id of a session that the connection string names. It is somebody else's to end.
	joined string

	// opening is held while a link is made. It is a channel so that a wait for it can be interrupted.
	opening chan struct{}
	current atomic.Pointer[link]
	// changed has the settings that were sent to the server, to send again to a new link.
	changed sync.Map
	// registered holds the user's functions by their names in lower case.
	registered sync.Map
}

// cluster is what the sessions of one connection string share.
type cluster struct {
	endpoint *rpc.Endpoint
	client   *rpc.Client
	host     host.Host
	jobs     atomic.Int64
	// links has every link that is open.
	links sync.Map
}

// New takes a copy of the settings that is its own, and sends the server those that were changed.
func New(endpoint *rpc.Endpoint, settings *config.Config, h host.Host) (*Session, error) {
	client, err := rpc.NewClient(endpoint)
	if err != nil {
		return nil, err
	}
	s := &Session{cluster: &cluster{endpoint: endpoint, client: client, host: h}, config: settings, joined: endpoint.SessionID, opening: make(chan struct{}, 1)}
	for key, value := range settings.Changed() {
		if !config.IsClientKey(key) {
			s.changed.Store(key, value)
		}
	}
	return s, nil
}

// NewSession implements backend.Backend.
func (s *Session) NewSession(settings *config.Config) backend.Backend {
	child := &Session{cluster: s.cluster, config: settings, opening: make(chan struct{}, 1)}
	for key, value := range s.changed.Range {
		child.changed.Store(key, value)
	}
	return child
}

// Endpoint says where the cluster is.
func (s *Session) Endpoint() *rpc.Endpoint { return s.endpoint }

// Version gives the version of the cluster's Spark. From then on the settings' time zone is the server's.
func (s *Session) Version(ctx context.Context) (string, error) {
	l, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	return l.version, nil
}

func (s *Session) open(ctx context.Context) (*link, error) {
	if l := s.current.Load(); l != nil {
		return l, nil
	}
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if l := s.current.Load(); l != nil {
		return l, nil
	}
	l := &link{Session: s, id: cmp.Or(s.joined, newUUID())}
	response, err := l.analyze(ctx, &pb.AnalyzePlanRequest{SparkVersion: &pb.AnalyzePlanRequestSparkVersion{}})
	if err != nil {
		return nil, err
	}
	l.serverID, l.version = &response.ServerSideSessionID, response.SparkVersion.Version
	if err := l.sendSettings(ctx); err != nil {
		return nil, err
	}
	s.links.Store(l, true)
	s.current.Store(l)
	return l, nil
}

func (s *Session) forget(l *link) {
	s.links.Delete(l)
	s.current.CompareAndSwap(l, nil)
}

// on does work on the server's session or, if the server has lost that, on a new one.
func on[T any](ctx context.Context, s *Session, work func(*link) (T, error)) (result T, err error) {
	for range 2 {
		var l *link
		if l, err = s.open(ctx); err != nil {
			break
		}
		result, err = work(l)
		if failure, ok := errors.AsType[*sqlerr.Error](err); !ok || !isSessionLost(failure.Condition) {
			break
		}
		s.forget(l)
		s.host.Notice("The Spark cluster has restarted, or closed the session, so this is a new one. " + whatWasLost)
	}
	return result, err
}

func (s *Session) do(ctx context.Context, work func(*link) error) error {
	_, err := on(ctx, s, func(l *link) (struct{}, error) { return struct{}{}, work(l) })
	return err
}

// Stop implements backend.Backend. It frees what the sessions cached, which Spark would keep, and ends them.
func (s *Session) Stop() {
	var ending sync.WaitGroup
	for open := range s.links.Range {
		l := open.(*link)
		l.forget(l)
		ending.Go(l.close)
	}
	ending.Wait()
	s.client.Close()
}

func (l *link) close() {
	if l.joined != "" {
		return
	}
	var freeing sync.WaitGroup
	for _, relation := range l.persisted.Range {
		freeing.Go(func() {
			l.tell("AnalyzePlan", &pb.AnalyzePlanRequest{Unpersist: &pb.AnalyzePlanRequestUnpersist{Relation: relation.(*pb.Relation)}})
		})
	}
	freeing.Wait()
	l.tell("ReleaseSession", &pb.ReleaseSessionRequest{})
}

// Jobs implements backend.Backend. Spark Connect tells nothing of jobs, executors or storage.
func (s *Session) Jobs() []scheduler.JobInfo { return nil }

// Executors implements backend.Backend.
func (s *Session) Executors() []scheduler.ExecutorInfo { return nil }

// Storage implements backend.Backend.
func (s *Session) Storage() []backend.StorageInfo { return nil }
