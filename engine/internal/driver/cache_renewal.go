package driver

import (
	"context"
	"slices"

	"gospark/engine/internal/files"
	"gospark/plans/logical"
)

// staleness returns a test of whether the funcs behind a new cache's rows have changed.
func (s *Session) staleness(c *cached) func() bool {
	version := func() uint64 {
		_, funcs := s.prepareFuncs(c.plan)
		return funcs.Version()
	}
	made := version()
	return func() bool {
		return made != 0 && version() != made || slices.ContainsFunc(c.inputs, func(input *cached) bool { return input.cache.Stale() })
	}
}

// renewCaches empties each cache that plan would have to add to, if its funcs or its files have changed.
// A full one is read as it is, as in Spark. So no result mixes old rows and new.
func (s *Session) renewCaches(ctx context.Context, plan logical.Plan) error {
	for _, c := range s.cachesOf(s.withCurrentFiles(plan)) {
		if c.cache.Full() {
			continue
		}
		if err := s.renewStale(ctx, c); err != nil {
			return err
		}
		if c.cache.Info().Partitions == 0 {
			continue
		}
		for _, source := range fileSources(c.plan) {
			if files.Changed(ctx, source) {
				if err := s.Refresh(ctx, source.Describe().Paths[0]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *Session) renewStale(ctx context.Context, c *cached) error {
	if !c.cache.Stale() {
		return nil
	}
	dropped := s.dropCaches(func(other *cached) bool { return other == c })
	for _, input := range c.inputs {
		if err := s.renewStale(ctx, input); err != nil {
			return err
		}
	}
	if dropped == nil {
		return nil
	}
	return s.cache(ctx, c.plan, c.name, c.level)
}
