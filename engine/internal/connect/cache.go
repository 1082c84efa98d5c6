package connect

import (
	"context"
	"strconv"
	"strings"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/logical"
)

// storageLevel reads one of Spark's names, such as MEMORY_AND_DISK_SER_2.
func storageLevel(name string) *pb.StorageLevel {
	has := func(part string) bool { return strings.Contains(name, part) }
	level := &pb.StorageLevel{
		UseMemory: has("MEMORY") || has("OFF_HEAP"), UseDisk: has("DISK") || has("OFF_HEAP"), UseOffHeap: has("OFF_HEAP"),
		Deserialized: has("MEMORY") && !has("_SER"), Replication: 1,
	}
	if has("_2") {
		level.Replication = 2
	}
	return level
}

// levelName is empty for what is not cached.
func levelName(level *pb.StorageLevel) string {
	for _, name := range []string{"MEMORY_ONLY", "MEMORY_ONLY_SER", "MEMORY_AND_DISK", "MEMORY_AND_DISK_SER", "DISK_ONLY", "OFF_HEAP"} {
		known := storageLevel(name)
		if known.Replication = level.Replication; *known == *level {
			if level.Replication > 1 {
				name += "_" + strconv.Itoa(int(level.Replication))
			}
			return name
		}
	}
	return ""
}

// Persist implements backend.Backend.
func (s *Session) Persist(ctx context.Context, frame *logical.Frame, level string) error {
	return s.do(ctx, func(l *link) error {
		relation, err := l.translate(ctx, frame, true)
		if err != nil {
			return err
		}
		_, err = l.analyze(ctx, &pb.AnalyzePlanRequest{Persist: &pb.AnalyzePlanRequestPersist{Relation: relation, StorageLevel: storageLevel(level)}})
		if err == nil {
			l.persisted.Store(frame.ID, relation)
		}
		return err
	})
}

// asPersisted gives a frame's relation as it was when it was cached, since its funcs' captured values may have changed.
func (l *link) asPersisted(ctx context.Context, frame *logical.Frame) (*pb.Relation, error) {
	if relation, ok := l.persisted.Load(frame.ID); ok {
		return relation.(*pb.Relation), nil
	}
	return l.translate(ctx, frame, true)
}

// Unpersist implements backend.Backend.
func (s *Session) Unpersist(ctx context.Context, frame *logical.Frame) error {
	return s.do(ctx, func(l *link) error {
		relation, err := l.asPersisted(ctx, frame)
		if err == nil {
			_, err = l.analyze(ctx, &pb.AnalyzePlanRequest{Unpersist: &pb.AnalyzePlanRequestUnpersist{Relation: relation}})
		}
		if err == nil {
			l.persisted.Delete(frame.ID)
		}
		return err
	})
}

// StorageLevel implements backend.Backend.
func (s *Session) StorageLevel(ctx context.Context, frame *logical.Frame) (string, error) {
	return on(ctx, s, func(l *link) (string, error) {
		relation, err := l.asPersisted(ctx, frame)
		if err != nil {
			return "", err
		}
		response, err := l.analyze(ctx, &pb.AnalyzePlanRequest{GetStorageLevel: &pb.AnalyzePlanRequestGetStorageLevel{Relation: relation}})
		return levelName(response.GetStorageLevel.StorageLevel), err
	})
}

// Checkpoint runs a frame, and gives the plan of its rows as the executors keep them.
func (s *Session) Checkpoint(ctx context.Context, frame *logical.Frame) (logical.Plan, error) {
	result, err := s.runOn(ctx, frame, func(relation *pb.Relation) *pb.Command {
		return &pb.Command{CheckpointCommand: &pb.CheckpointCommand{Relation: relation, Local: true, Eager: true}}
	})
	if err != nil {
		return nil, err
	}
	return &given{relation: &pb.Relation{CachedRemoteRelation: valueOr(result.CheckpointCommandResult, pb.CheckpointCommandResult{}).Relation}}, nil
}

// runOn runs the command that is made of a plan's relation.
func (s *Session) runOn(ctx context.Context, plan logical.Plan, command func(*pb.Relation) *pb.Command) (*pb.ExecutePlanResponse, error) {
	return on(ctx, s, func(l *link) (*pb.ExecutePlanResponse, error) {
		relation, err := l.translate(ctx, plan, true)
		if err != nil {
			return nil, err
		}
		return l.command(ctx, command(relation))
	})
}
