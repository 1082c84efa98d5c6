package connect

import (
	"context"
	"errors"
	"maps"
	"strings"

	"gospark/engine/internal/config"
	"gospark/engine/internal/connect/pb"
	"gospark/plans/sqlerr"
)

// mirrored are the server's settings that also decide how this side encodes, prints and names things.
var mirrored = []string{
	"spark.sql.session.timeZone", "spark.sql.caseSensitive", "spark.sql.sources.default", "spark.sql.pivotMaxValues", "spark.sql.transposeMaxValues",
}

func (l *link) configure(ctx context.Context, operation *pb.ConfigRequestOperation) (map[string]string, error) {
	var response pb.ConfigResponse
	err := l.call(ctx, "Config", &response, &pb.ConfigRequest{Operation: operation})
	values := map[string]string{}
	for _, pair := range response.Pairs {
		if pair.Value != nil {
			values[pair.Key] = *pair.Value
		}
	}
	return values, err
}

// set accepts with a notice a setting that is fixed once a cluster has started.
func (l *link) set(ctx context.Context, key, value string) error {
	_, err := l.configure(ctx, &pb.ConfigRequestOperation{Set: &pb.ConfigRequestSet{Pairs: []*pb.KeyValue{{Key: key, Value: &value}}}})
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if ok && strings.HasPrefix(failure.Condition, "CANNOT_MODIFY") {
		l.changed.Delete(key)
		l.host.Notice("The setting " + key + " has no effect here: the cluster's own holds.")
		return nil
	}
	if err == nil {
		l.changed.Store(key, value)
	}
	return err
}

func (l *link) sendSettings(ctx context.Context) error {
	ours := &pb.ConfigRequestSet{Silent: new(true), Pairs: []*pb.KeyValue{
		// Spark's own two seconds between reports would hide the bars of most queries.
		{Key: "spark.connect.progress.reportInterval", Value: new("500ms")},
		// inOrder needs scripts, and objects that hold every date.
		{Key: "spark.sql.scripting.enabled", Value: new("true")},
		{Key: "spark.sql.datetime.java8API.enabled", Value: new("true")},
	}}
	if _, err := l.configure(ctx, &pb.ConfigRequestOperation{Set: ours}); err != nil {
		return err
	}
	for key, value := range l.changed.Range {
		if err := l.set(ctx, key.(string), value.(string)); err != nil {
			if failure, ok := errors.AsType[*sqlerr.Error](err); ok && !strings.HasPrefix(failure.Condition, "CLUSTER_") && ctx.Err() == nil {
				// Otherwise a value that only Spark refuses would fail every later call too.
				l.changed.Delete(key)
			}
			return err
		}
	}
	return l.mirror(ctx)
}

func (l *link) mirror(ctx context.Context) error {
	values, err := l.configure(ctx, &pb.ConfigRequestOperation{GetOption: &pb.ConfigRequestGetOption{Keys: mirrored}})
	for key, value := range values {
		// A limit that is past ours leaves ours.
		if failure := l.config.Set(key, value); key == mirrored[0] {
			err = failure
		}
	}
	return err
}

// Set changes a setting on the server, unless it is one of this side's.
func (s *Session) Set(ctx context.Context, key, value string) error {
	if config.IsClientKey(key) {
		return s.setOwn(key, value)
	}
	return s.do(ctx, func(l *link) error {
		if err := l.set(ctx, key, value); err != nil {
			return err
		}
		return l.mirror(ctx)
	})
}

func (s *Session) setOwn(key, value string) error {
	if config.DescribesExecutors(key) {
		s.host.Notice("The setting " + key + " has no effect here: the cluster's own holds.")
		return nil
	}
	return s.config.Set(key, value)
}

// Unset gives a setting its default again.
func (s *Session) Unset(ctx context.Context, key string) error {
	if config.IsClientKey(key) {
		s.config.Unset(key)
		return nil
	}
	s.changed.Delete(key)
	return s.do(ctx, func(l *link) error {
		if _, err := l.configure(ctx, &pb.ConfigRequestOperation{Unset: &pb.ConfigRequestUnset{Keys: []string{key}}}); err != nil {
			return err
		}
		return l.mirror(ctx)
	})
}

// Changed gives the settings that were sent to the server.
func (s *Session) Changed() map[string]string {
	changed := map[string]string{}
	for key, value := range s.changed.Range {
		changed[key.(string)] = value.(string)
	}
	return changed
}

// Restore puts the server's settings back as they were when Changed gave these.
func (s *Session) Restore(ctx context.Context, saved map[string]string) error {
	now := s.Changed()
	for key := range now {
		if _, kept := saved[key]; !kept {
			if err := s.Unset(ctx, key); err != nil {
				return err
			}
		}
	}
	for key, value := range saved {
		if current, isSet := now[key]; !isSet || current != value {
			if err := s.Set(ctx, key, value); err != nil {
				return err
			}
		}
	}
	if l := s.current.Load(); l != nil {
		return l.mirror(ctx)
	}
	return nil
}

// Get gives a setting, and reports whether it has a value.
func (s *Session) Get(ctx context.Context, key string) (value string, ok bool, err error) {
	if key == config.RemoteKey {
		return s.endpoint.String(), true, nil
	}
	if config.IsClientKey(key) && !config.DescribesExecutors(key) {
		value, ok = s.config.Get(key)
		return value, ok, nil
	}
	values, err := s.read(ctx, &pb.ConfigRequestOperation{GetOption: &pb.ConfigRequestGetOption{Keys: []string{key}}})
	value, ok = values[key]
	return value, ok, err
}

// All gives the settings that are set on the server, and those of this side.
func (s *Session) All(ctx context.Context) (map[string]string, error) {
	values, err := s.read(ctx, &pb.ConfigRequestOperation{GetAll: &pb.ConfigRequestGetAll{}})
	own := s.config.All()
	maps.DeleteFunc(own, func(key, _ string) bool { return !config.IsClientKey(key) || config.DescribesExecutors(key) })
	if err == nil {
		maps.Copy(values, own)
		values[config.RemoteKey] = s.endpoint.String()
	}
	return values, err
}

// read hides the token, which is among the server's own settings.
func (s *Session) read(ctx context.Context, operation *pb.ConfigRequestOperation) (map[string]string, error) {
	values, err := on(ctx, s, func(l *link) (map[string]string, error) { return l.configure(ctx, operation) })
	for key, value := range values {
		values[key] = s.endpoint.Scrub(value)
	}
	return values, err
}
