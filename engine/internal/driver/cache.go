package driver

import (
	"context"
	"slices"
	"strings"

	"gospark/engine/internal/backend"
	"gospark/engine/internal/column"
	"gospark/engine/internal/exec"
	"gospark/plans/estimate"
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// cached is an analyzed plan and the cache of its rows.
type cached struct {
	plan        logical.Plan
	name, level string
	cache       *exec.Cache
	// inputs are the caches that it is filled from.
	inputs []*cached
}

func (c *cluster) allCaches() []*cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.caches)
}

func matchCache(caches []*cached, plan logical.Plan) *cached {
	if i := slices.IndexFunc(caches, func(c *cached) bool { return logical.SameResult(c.plan, plan) }); i >= 0 {
		return caches[i]
	}
	return nil
}

func (c *cluster) findCache(plan logical.Plan) *cached {
	return matchCache(c.allCaches(), c.withCurrentFiles(plan))
}

// Persist implements backend.Backend.
func (s *Session) Persist(ctx context.Context, frame *logical.Frame, level string) error {
	return s.cache(ctx, frame.Analyzed, "", level)
}

// Unpersist implements backend.Backend.
func (s *Session) Unpersist(_ context.Context, frame *logical.Frame) error {
	s.uncache(frame.Analyzed)
	return nil
}

// StorageLevel implements backend.Backend.
func (s *Session) StorageLevel(_ context.Context, frame *logical.Frame) (string, error) {
	if c := s.findCache(frame.Analyzed); c != nil {
		return c.level, nil
	}
	return "", nil
}

func (s *Session) cache(ctx context.Context, plan logical.Plan, name, level string) error {
	if plan = s.withCurrentFiles(plan); s.findCache(plan) != nil {
		return nil
	}
	query, optimized, err := s.prepare(ctx, "cache", plan, nil)
	if err != nil {
		return err
	}
	estimator := estimate.New()
	size := logical.Statistics{Rows: estimator.Rows(optimized), Bytes: estimator.Bytes(optimized)}
	entry := &cached{plan: plan, name: name, level: level, inputs: s.cachesOf(plan)}
	entry.cache = exec.NewCache(exec.CacheConfig{
		Plan: query.Plan, Settings: query.Settings, Estimate: size, OnDisk: strings.HasPrefix(level, backend.DiskOnly), Stale: s.staleness(entry),
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if matchCache(s.caches, plan) == nil {
		s.caches = append(s.caches, entry)
	}
	return nil
}

// fill runs a cached plan, for no rows.
func (s *Session) fill(ctx context.Context, plan logical.Plan) error {
	query, _, err := s.prepare(ctx, "cache", &logical.Project{Child: plan}, nil)
	if err != nil {
		return err
	}
	return query.Collect(ctx, func(*column.Batch) error { return nil })
}

func (s *Session) uncache(plan logical.Plan) {
	plan = s.withCurrentFiles(plan)
	s.dropCaches(func(c *cached) bool { return logical.SameResult(c.plan, plan) })
}

func (c *cluster) dropCaches(test func(*cached) bool) (dropped []*cached) {
	c.mu.Lock()
	c.caches = slices.DeleteFunc(c.caches, func(entry *cached) bool {
		drop := test(entry)
		if drop {
			dropped = append(dropped, entry)
		}
		return drop
	})
	c.mu.Unlock()
	for _, entry := range dropped {
		entry.cache.Unpersist()
	}
	return dropped
}

// useCaches puts a scan of its cache in place of each largest part of a plan that has one.
func (c *cluster) useCaches(plan logical.Plan) logical.Plan {
	return c.replaceCached(plan, func(match *cached, node logical.Plan) logical.Plan { return scanCache(match.cache, node.Output()) })
}

// cachesOf lists the caches that useCaches would scan.
func (c *cluster) cachesOf(plan logical.Plan) (used []*cached) {
	c.replaceCached(plan, func(match *cached, node logical.Plan) logical.Plan {
		used = append(used, match)
		return node
	})
	return used
}

func (c *cluster) replaceCached(plan logical.Plan, with func(match *cached, node logical.Plan) logical.Plan) logical.Plan {
	caches := c.allCaches()
	if len(caches) == 0 {
		return plan
	}
	var replace func(logical.Plan) logical.Plan
	replace = func(node logical.Plan) logical.Plan {
		switch node.(type) {
		case *logical.Frame, *logical.SubqueryAlias, *logical.Hint:
			// What is below gives the same rows, and a hint must stay above its scan.
		default:
			if match := matchCache(caches, node); match != nil {
				return with(match, node)
			}
		}
		return mapSubqueries(logical.MapChildren(node, replace), replace)
	}
	return replace(plan)
}

// scanCache reads a cache as the columns output, in which one may come twice.
func scanCache(cache *exec.Cache, output []*expr.Attribute) logical.Plan {
	scan := &logical.Relation{Source: cache, Attributes: slices.Clone(output)}
	seen := expr.IDSet{}
	for i, attribute := range output {
		if seen.Has(attribute.ID) {
			scan.Attributes[i] = expr.NewAttribute(attribute.Name, attribute.DataType, attribute.CanBeNull)
		}
		seen[attribute.ID] = struct{}{}
	}
	if len(seen) == len(output) {
		return scan
	}
	return &logical.Project{List: expr.Exprs(output), Child: scan}
}

func mapSubqueries(node logical.Plan, f func(logical.Plan) logical.Plan) logical.Plan {
	return logical.MapExpressions(node, func(e expr.Expr) expr.Expr {
		return expr.TransformUp(e, func(e expr.Expr) expr.Expr {
			subquery, ok := e.(*expr.Subquery)
			if !ok {
				return e
			}
			if mapped := f(subquery.Plan.(logical.Plan)); mapped != subquery.Plan {
				subquery = new(*subquery)
				subquery.Plan = mapped
			}
			return subquery
		})
	})
}

// Storage implements backend.Backend.
func (s *Session) Storage() []backend.StorageInfo {
	// A limit that was just lowered takes effect here.
	s.executors()
	var infos []backend.StorageInfo
	for _, c := range s.allCaches() {
		info := c.cache.Info()
		infos = append(infos, backend.StorageInfo{
			Name: c.name, Columns: expr.SchemaOf(c.plan.Output()).FieldNames(),
			Level: c.level, Partitions: info.Partitions, CachedPartitions: info.CachedPartitions,
			Rows: info.Rows, Bytes: info.Bytes, DiskBytes: info.DiskBytes,
		})
	}
	return infos
}
