package driver

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gospark/engine/internal/config"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Run implements backend.Backend.
func (s *Session) Run(ctx context.Context, command logical.Command) (logical.Plan, error) {
	switch c := command.(type) {
	case *logical.DescribeTable:
		return s.describeTable(ctx, c)
	case *logical.DescribeQuery:
		return s.describe(ctx, c.Query)
	case *logical.DescribeFunction:
		return s.describeFunction(strings.ToLower(c.Name))
	case *logical.ShowTables:
		return s.showTables(c)
	case *logical.ShowDatabases:
		if c.Catalogs {
			return listing("catalog", matching([]string{"spark_catalog"}, c.Pattern)), nil
		}
		return listing("namespace", matching([]string{defaultDatabase}, c.Pattern)), nil
	case *logical.ShowColumns:
		plan, err := s.viewPlan(ctx, c.Table)
		if err != nil {
			return nil, err
		}
		return listing("col_name", expr.SchemaOf(plan.Output()).FieldNames()), nil
	case *logical.ShowFunctions:
		return s.showFunctions(c), nil
	case *logical.Explain:
		return s.explainStatement(ctx, c)
	case *logical.Set:
		return s.set(c)
	}
	return &logical.LocalRelation{}, s.perform(ctx, command)
}

// perform runs a command that gives no rows.
func (s *Session) perform(ctx context.Context, command logical.Command) error {
	switch c := command.(type) {
	case *logical.CreateView:
		return s.createView(ctx, c)
	case *logical.DropView:
		return s.dropView(c)
	case *logical.CacheTable:
		return s.cacheTable(ctx, c)
	case *logical.UncacheTable:
		return s.uncacheTable(ctx, c)
	case *logical.RefreshTable:
		return s.refreshTable(ctx, c.Name)
	case *logical.ClearCache:
		s.dropCaches(func(*cached) bool { return true })
	case *logical.Reset:
		s.config.Unset(c.Key)
	case *logical.Use:
		if name := strings.ToLower(strings.Join(c.Database, ".")); !slices.Contains([]string{defaultDatabase, "spark_catalog", "spark_catalog.default"}, name) {
			return databaseNotFound(name)
		}
	default:
		return sqlerr.Internal("Cannot run a %T.", command)
	}
	return nil
}

func databaseNotFound(name string) error {
	return sqlerr.New("SCHEMA_NOT_FOUND", "The schema `%s` cannot be found. Go-Spark has only `%s`.", name, defaultDatabase)
}

// result gives rows under a schema in DDL.
func result(ddl string, rows [][]types.Value) logical.Plan {
	schema, _ := parser.Schema(ddl)
	return &logical.LocalRelation{Attributes: expr.AttributesOf(schema), Rows: rows}
}

func listing(column string, lines []string) logical.Plan {
	rows := make([][]types.Value, len(lines))
	for i, line := range lines {
		rows[i] = []types.Value{line}
	}
	return result(column+" STRING NOT NULL", rows)
}

// matching keeps the names that match a pattern of SHOW, in which * is any text and | parts alternatives.
func matching(names []string, pattern string) []string {
	if pattern == "" {
		return names
	}
	var kept []string
	for alternative := range strings.SplitSeq(strings.TrimSpace(pattern), "|") {
		// As in Spark, the rest is a regular expression, and one that is malformed matches nothing.
		if matcher, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(alternative, "*", ".*") + ")$"); err == nil {
			kept = append(kept, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !matcher.MatchString(name) })...)
		}
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

func (s *Session) showTables(c *logical.ShowTables) (logical.Plan, error) {
	var rows [][]types.Value
	switch database := strings.ToLower(c.Database); database {
	case globalDatabase:
		for _, name := range matching(s.globalViews.names(), c.Pattern) {
			rows = append(rows, []types.Value{globalDatabase, name, true})
		}
	case "", defaultDatabase:
	default:
		return nil, databaseNotFound(database)
	}
	for _, name := range matching(s.views.names(), c.Pattern) {
		rows = append(rows, []types.Value{"", name, true})
	}
	column := "tableName"
	if c.Views {
		column = "viewName"
	}
	return result("namespace STRING NOT NULL, "+column+" STRING NOT NULL, isTemporary BOOLEAN NOT NULL", rows), nil
}

func (s *Session) describeTable(ctx context.Context, c *logical.DescribeTable) (logical.Plan, error) {
	table := &logical.Table{Name: c.Name}
	if c.Column == nil {
		return s.describe(ctx, table)
	}
	plan, err := s.newAnalysis(ctx).analyze(&logical.Project{List: []expr.Expr{&expr.UnresolvedAttribute{Parts: c.Column}}, Child: table})
	if err != nil {
		return nil, err
	}
	column := plan.Output()[0]
	rows := [][]types.Value{{"col_name", column.Name}, {"data_type", column.DataType.SimpleString()}, {"comment", "NULL"}}
	if c.Extended {
		for _, statistic := range strings.Fields("min max num_nulls distinct_count avg_col_len max_col_len histogram") {
			rows = append(rows, []types.Value{statistic, "NULL"})
		}
	}
	return result("info_name STRING NOT NULL, info_value STRING NOT NULL", rows), nil
}

func (s *Session) describe(ctx context.Context, query logical.Plan) (logical.Plan, error) {
	plan, err := s.newAnalysis(ctx).analyze(query)
	if err != nil {
		return nil, err
	}
	var rows [][]types.Value
	for _, column := range plan.Output() {
		rows = append(rows, []types.Value{column.Name, column.DataType.SimpleString(), nil})
	}
	return result("col_name STRING NOT NULL, data_type STRING NOT NULL, comment STRING", rows), nil
}

func (s *Session) explainStatement(ctx context.Context, c *logical.Explain) (logical.Plan, error) {
	statement := c.Statement
	if bound, ok := statement.(*logical.WithParameters); ok {
		statement = bound.Child
	}
	if _, ok := statement.(logical.Command); ok {
		return nil, sqlerr.Unsupported("EXPLAIN of a statement that is not a query")
	}
	frame, _, err := s.Analyze(ctx, &logical.Frame{Child: c.Statement})
	if err != nil {
		return nil, err
	}
	text, err := s.Explain(ctx, frame, c.Mode)
	return result("plan STRING", [][]types.Value{{text}}), err
}

func (s *Session) set(c *logical.Set) (logical.Plan, error) {
	shown := s.config.Changed()
	if c.HasValue {
		if err := s.config.Set(c.Key, c.Value); err != nil {
			return nil, err
		}
	}
	if c.Key != "" {
		value, ok := s.config.Get(c.Key)
		if !ok {
			value = "<undefined>"
		}
		shown = map[string]string{c.Key: value}
	}
	var rows [][]types.Value
	for _, key := range slices.Sorted(maps.Keys(shown)) {
		rows = append(rows, []types.Value{key, config.Redacted(key, shown[key])})
	}
	return result("key STRING NOT NULL, value STRING NOT NULL", rows), nil
}
