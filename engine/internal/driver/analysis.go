package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gospark/plans/analyzer"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// analysis resolves one plan, and the views that it reads.
type analysis struct {
	*Session
	ctx context.Context
	// expanding lists the views whose definitions are being resolved, outermost first.
	expanding []*view
	// used notes what each name of a view resolved to.
	used []dependency
	// called lists the registered functions that names resolved to.
	called []expr.Function
	// expanded has the plan of each view that the whole analysis has read so far.
	expanded map[*view]logical.Plan
}

// dependency is a view's name, and the plan that it gave.
type dependency struct {
	name []string
	plan logical.Plan
}

func (s *Session) newAnalysis(ctx context.Context) *analysis {
	return &analysis{Session: s, ctx: ctx, expanded: map[*view]logical.Plan{}}
}

func (a *analysis) analyze(plan logical.Plan) (logical.Plan, error) {
	if frame, ok := plan.(*logical.Frame); ok && frame.Analyzed == nil {
		if read, ok := frame.Child.(*logical.Read); ok {
			relation, err := a.open(a.ctx, read)
			if err != nil {
				return nil, err
			}
			plan = &logical.Frame{ID: frame.ID, Child: relation}
		}
	}
	settings := a.config.Settings().Settings
	return analyzer.Analyze(plan, analyzer.Environment{
		Settings: settings, Table: a.table, TableNames: a.views.names,
		Function: a.function, FunctionNames: a.functionNames, Evaluate: evaluator(settings, time.Now()),
	})
}

// table gives nil if nothing has that name.
func (a *analysis) table(name []string) (logical.Plan, error) {
	v := a.findView(name)
	if v == nil {
		if len(name) == 2 && slices.Contains([]string{"parquet", "csv", "json", "text", "arrow", "orc"}, strings.ToLower(name[0])) {
			return a.open(a.ctx, &logical.Read{Format: name[0], Paths: name[1:]})
		}
		return nil, nil
	}
	if a.expanded[v] == nil {
		plan, err := a.expand(v)
		if err != nil {
			return nil, err
		}
		a.expanded[v] = plan
	}
	a.used = append(a.used, dependency{name, a.expanded[v]})
	return a.expanded[v], nil
}

// expand gives a view's analyzed plan. As in Spark, one made in SQL follows the views and functions that it reads when they are replaced.
func (a *analysis) expand(v *view) (logical.Plan, error) {
	if slices.ContainsFunc(a.expanding, v.replaces) {
		return nil, sqlerr.New("RECURSIVE_VIEW", "The view `%s` would read itself.", v.name)
	}
	inner := &analysis{Session: a.Session, ctx: a.ctx, expanded: a.expanded, expanding: append(slices.Clip(a.expanding), v)}
	known := v.resolution.Load()
	definition, epoch := v.definition, a.currentEpoch()
	if known != nil {
		current, err := inner.stillGive(known.used)
		filesChanged := a.changedSince(known.epoch, known.plan)
		if err != nil || current && !filesChanged && !slices.ContainsFunc(known.called, a.isReplaced) {
			return known.plan, err
		}
		if definition, err = inner.reopen(definition); err != nil {
			return nil, err
		}
	}
	inner.used = nil
	plan, err := inner.analyze(definition)
	if err == nil && known != nil {
		plan, err = inner.keepColumns(plan, known.plan)
	}
	if err != nil {
		return nil, err
	}
	v.resolution.Store(&resolution{plan: plan, used: inner.used, called: inner.called, epoch: epoch})
	return plan, nil
}

func (a *analysis) stillGive(used []dependency) (bool, error) {
	for _, dependency := range used {
		if plan, err := a.table(dependency.name); err != nil || plan != dependency.plan {
			return false, err
		}
	}
	return true, nil
}

// keepColumns gives a view the columns that it was made with, when what it reads has others now.
func (a *analysis) keepColumns(plan, before logical.Plan) (logical.Plan, error) {
	schema := expr.SchemaOf(before.Output())
	if slices.Equal(schema.FieldNames(), expr.SchemaOf(plan.Output()).FieldNames()) {
		return plan, nil
	}
	columns := make([]expr.Expr, len(schema.Fields))
	for i, field := range schema.Fields {
		columns[i] = &expr.UnresolvedAttribute{Parts: []string{field.Name}}
	}
	kept, err := a.analyze(&logical.Project{List: columns, Child: plan})
	if err != nil {
		return nil, sqlerr.New("INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "What the view `%s` reads no longer has its columns. Create it again. %w",
			a.expanding[len(a.expanding)-1].name, err)
	}
	return kept, nil
}

// reopen lists anew the files that a DataFrame's plan reads, and forgets the analyses that depend on them.
func (a *analysis) reopen(plan logical.Plan) (_ logical.Plan, err error) {
	plan = logical.TransformUp(plan, func(node logical.Plan) logical.Plan {
		switch node := node.(type) {
		case *logical.Read:
			relation, failure := a.open(a.ctx, node)
			if err = cmp.Or(err, failure); failure == nil {
				return relation
			}
		case *logical.Frame:
			if len(fileSources(node.Child)) > 0 {
				return &logical.Frame{ID: node.ID, Child: node.Child}
			}
		}
		return node
	})
	return plan, err
}
