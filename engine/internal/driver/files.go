package driver

import (
	"context"
	"slices"
	"strings"

	"gospark/engine/internal/backend"
	"gospark/engine/internal/files"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (s *Session) open(ctx context.Context, read *logical.Read) (logical.Plan, error) {
	source, err := files.Open(ctx, files.ReadSpec{
		Format: read.Format, Paths: read.Paths, Schema: read.Schema, Notice: s.sink.Notice,
		Options: s.config.FileOptions(read.Format, false, read.Options),
	}, s.config.Settings().Settings)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.successors, identityOf(source))
	return &logical.Relation{Source: source, Attributes: expr.AttributesOf(source.Schema())}, nil
}

const leastWriteBuffer, roomyWriteBuffer = 2 << 20, 32 << 20

// byFolder sorts each partition by the columns that name folders, so that a small buffer still makes few files.
func byFolder(plan logical.Plan, partitionBy []string) logical.Plan {
	var order []*expr.SortOrder
	for _, attribute := range plan.Output() {
		if slices.ContainsFunc(partitionBy, func(name string) bool { return strings.EqualFold(name, attribute.Name) }) && types.Orderable(attribute.DataType) {
			order = append(order, expr.Ascending(attribute))
		}
	}
	if order == nil {
		return plan
	}
	return &logical.Sort{Order: order, Child: plan}
}

// Write implements backend.Backend.
func (s *Session) Write(ctx context.Context, frame *logical.Frame, to backend.Destination) error {
	// A writer's buffers are on the Go heap, where they take several times their size.
	_, share := s.executors().Affordable()
	plan, buffer := frame.Analyzed, max(share/16, leastWriteBuffer)
	if buffer < roomyWriteBuffer {
		plan = byFolder(plan, to.PartitionBy)
	}
	query, _, err := s.prepare(ctx, "save", plan, nil)
	if err != nil {
		return err
	}
	query.Settings.WriteBuffer = buffer
	spec := files.WriteSpec{
		Format: to.Format, Path: to.Path, Mode: to.Mode, PartitionBy: to.PartitionBy, Options: s.config.FileOptions(to.Format, true, to.Options),
	}
	if err := files.Write(ctx, spec, expr.SchemaOf(frame.Analyzed.Output()), query.Settings, query.ForEachPartition); err != nil {
		return err
	}
	return s.Refresh(ctx, to.Path)
}

// InputFiles implements backend.Backend.
func (s *Session) InputFiles(_ context.Context, frame *logical.Frame) ([]string, error) {
	var paths []string
	for _, source := range fileSources(s.withCurrentFiles(frame.Analyzed)) {
		paths = append(paths, files.Paths(source)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// Refresh implements backend.Backend. As in Spark, a cache of those files fills again from the new ones at its next use.
func (s *Session) Refresh(ctx context.Context, path string) error {
	stale := s.dropCaches(func(c *cached) bool { return readsPath(c.plan, path) })
	s.mu.Lock()
	s.epoch++
	s.changed[files.Canonical(path)] = s.epoch
	s.mu.Unlock()
	for _, c := range stale {
		// If its files no longer open, the cache stays dropped, and the next action on it says what is wrong.
		if s.listAgain(ctx, c.plan, path) == nil {
			_ = s.cache(ctx, c.plan, c.name, c.level)
		}
	}
	return nil
}

// listAgain gives a successor to each source of plan that reads path.
func (s *Session) listAgain(ctx context.Context, plan logical.Plan, path string) error {
	for _, old := range fileSources(plan) {
		if !overlaps(old, path) {
			continue
		}
		fresh, err := files.Reopen(ctx, old, s.config.Settings().Settings)
		if err != nil {
			return err
		}
		s.mu.Lock()
		for identity, successor := range s.successors {
			if identityOf(successor) == identityOf(old) {
				s.successors[identity] = fresh
			}
		}
		s.successors[identityOf(old)] = fresh
		delete(s.successors, identityOf(fresh))
		s.mu.Unlock()
	}
	return nil
}

// identityOf is empty for a source that is not files.
func identityOf(source logical.Source) string {
	if identified, ok := source.(interface{ Identity() string }); ok {
		return identified.Identity()
	}
	return ""
}

// withCurrentFiles puts its successor in place of each source that has one.
func (c *cluster) withCurrentFiles(plan logical.Plan) logical.Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.successors) == 0 {
		return plan
	}
	return mapRelations(plan, func(relation *logical.Relation) *logical.Relation {
		if successor := c.successors[identityOf(relation.Source)]; successor != nil {
			return &logical.Relation{Source: successor, Attributes: relation.Attributes}
		}
		return relation
	})
}

func (c *cluster) currentEpoch() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.epoch
}

// changedSince reports whether files that plan reads were written or refreshed after an epoch.
func (c *cluster) changedSince(epoch int, plan logical.Plan) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for path, when := range c.changed {
		if when > epoch && readsPath(plan, path) {
			return true
		}
	}
	return false
}

// readsPath reports whether plan reads path, something inside it, or a folder around it.
func readsPath(plan logical.Plan, path string) bool {
	return slices.ContainsFunc(fileSources(plan), func(source logical.Source) bool { return overlaps(source, path) })
}

func overlaps(source logical.Source, path string) bool {
	path = files.Canonical(path)
	return slices.ContainsFunc(source.Describe().Paths, func(root string) bool {
		root = files.Canonical(root)
		return strings.HasPrefix(root, path) || strings.HasPrefix(path, root)
	})
}

// fileSources lists the files that a plan and its subqueries read.
func fileSources(plan logical.Plan) []logical.Source {
	var sources []logical.Source
	mapRelations(plan, func(relation *logical.Relation) *logical.Relation {
		if relation.Source.Describe().Kind == logical.FileSource {
			sources = append(sources, relation.Source)
		}
		return relation
	})
	return sources
}

func mapRelations(plan logical.Plan, f func(*logical.Relation) *logical.Relation) logical.Plan {
	var visit func(logical.Plan) logical.Plan
	visit = func(node logical.Plan) logical.Plan {
		if relation, ok := node.(*logical.Relation); ok {
			return f(relation)
		}
		return mapSubqueries(logical.MapChildren(node, visit), visit)
	}
	return visit(plan)
}
