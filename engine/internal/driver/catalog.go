package driver

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gospark/engine/internal/backend"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// The databases. The default one stays empty, since every view is temporary.
const (
	defaultDatabase = "default"
	globalDatabase  = "global_temp"
)

// view is a named query.
type view struct {
	name       string
	home       *views
	definition logical.Plan
	resolution atomic.Pointer[resolution]
}

// resolution is a view's analyzed plan, and what that depended on.
type resolution struct {
	plan   logical.Plan
	used   []dependency
	called []expr.Function
	epoch  int
}

func (v *view) replaces(other *view) bool { return v.home == other.home && v.name == other.name }

// views holds views by name: in lower case, unless the session is case-sensitive.
type views struct{ byName sync.Map }

func (vs *views) get(name string) *view {
	found, _ := vs.byName.Load(name)
	v, _ := found.(*view)
	return v
}

func (vs *views) names() []string {
	var names []string
	for name := range vs.byName.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

func (s *Session) normalize(name string) string {
	if s.config.Settings().CaseSensitive {
		return name
	}
	return strings.ToLower(name)
}

func (s *Session) findView(name []string) *view {
	switch {
	case len(name) == 1:
		return s.views.get(s.normalize(name[0]))
	case len(name) == 2 && strings.EqualFold(name[0], globalDatabase):
		return s.globalViews.get(s.normalize(name[1]))
	}
	return nil
}

func viewNotFound(name []string) error {
	return sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "The table or view %s cannot be found.", types.QuoteName(name...))
}

func (s *Session) viewPlan(ctx context.Context, name []string) (logical.Plan, error) {
	return s.newAnalysis(ctx).analyze(&logical.Table{Name: name})
}

func (s *Session) createView(ctx context.Context, c *logical.CreateView) error {
	switch {
	case !c.Temporary:
		return sqlerr.Unsupported("permanent views. Use CREATE TEMPORARY VIEW")
	case len(c.Name) > 1:
		return sqlerr.New("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view's name has one part, unlike %s.", types.QuoteName(c.Name...))
	}
	v := &view{name: s.normalize(c.Name[0]), home: &s.views, definition: c.Query}
	if c.Global {
		v.home = &s.globalViews
	}
	if c.Query == nil {
		v.definition = &logical.Frame{Child: readOf(c)}
	}
	plan, err := s.newAnalysis(ctx).expand(v)
	if err != nil {
		return err
	}
	if !c.Replace {
		if _, exists := v.home.byName.LoadOrStore(v.name, v); exists {
			return sqlerr.New("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "Cannot create the temporary view `%s` because it already exists. "+
				"Choose another name, or drop or replace the view.", v.name)
		}
	} else if old, existed := v.home.byName.Swap(v.name, v); existed {
		if replaced := old.(*view).resolution.Load().plan; !logical.SameResult(replaced, plan) {
			s.uncache(replaced)
		}
	}
	return nil
}

// readOf takes the path of CREATE VIEW … USING out of its options.
func readOf(c *logical.CreateView) *logical.Read {
	read := &logical.Read{Format: c.Format, Schema: c.Schema, Options: map[string]string{}}
	for name, value := range c.Options {
		if name = strings.ToLower(name); name == "path" {
			read.Paths = []string{value}
		} else {
			read.Options[name] = value
		}
	}
	return read
}

func (s *Session) dropView(c *logical.DropView) error {
	v := s.findView(c.Name)
	switch {
	case v != nil:
		v.home.byName.Delete(v.name)
		s.uncache(v.resolution.Load().plan)
	case !c.IfExists:
		return viewNotFound(c.Name)
	}
	return nil
}

func (s *Session) cacheTable(ctx context.Context, c *logical.CacheTable) error {
	if c.Query != nil {
		if err := s.createView(ctx, &logical.CreateView{Name: c.Name, Temporary: true, Query: c.Query}); err != nil {
			return err
		}
	}
	plan, err := s.viewPlan(ctx, c.Name)
	if err != nil {
		return err
	}
	if err := s.cache(ctx, plan, strings.Join(c.Name, "."), backend.OffHeap); err != nil || c.Lazy {
		return err
	}
	return s.fill(ctx, plan)
}

func (s *Session) uncacheTable(ctx context.Context, c *logical.UncacheTable) error {
	if c.IfExists && s.findView(c.Name) == nil {
		return nil
	}
	plan, err := s.viewPlan(ctx, c.Name)
	if err == nil {
		s.uncache(plan)
	}
	return err
}

// refreshTable lists a view's files again. If it was cached, it is cached again from its next use.
func (s *Session) refreshTable(ctx context.Context, name []string) error {
	v := s.findView(name)
	if v == nil {
		return viewNotFound(name)
	}
	stale := v.resolution.Load().plan
	wasCached := s.findCache(stale) != nil
	for _, source := range fileSources(stale) {
		for _, path := range source.Describe().Paths {
			if err := s.Refresh(ctx, path); err != nil {
				return err
			}
		}
	}
	if !wasCached {
		return nil
	}
	return s.cacheTable(ctx, &logical.CacheTable{Name: name, Lazy: true})
}
