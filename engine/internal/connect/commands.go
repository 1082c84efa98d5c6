package connect

import (
	"bytes"
	"context"
	"regexp"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/config"
	"gospark/engine/internal/connect/pb"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// SQL implements backend.Backend. Spark gets the text as written. Our parser only
// tells, if it knows the statement, whether that must run now and what it will change.
func (s *Session) SQL(ctx context.Context, statement *logical.SQLQuery) (logical.Plan, error) {
	parsed, err := parser.Statement(statement.Text)
	if _, isCommand := parsed.(logical.Command); err == nil && !isCommand {
		return statement, nil
	}
	if err != nil {
		parsed = viewHeading(statement.Text)
	}
	switch c := parsed.(type) {
	case *logical.Set:
		if config.IsClientKey(c.Key) {
			return s.setInSQL(ctx, c)
		}
	case *logical.Reset:
		if config.IsClientKey(c.Key) {
			return &logical.LocalRelation{}, s.Unset(ctx, c.Key)
		}
	}
	return on(ctx, s, func(l *link) (logical.Plan, error) { return l.runSQL(ctx, statement, parsed) })
}

// viewHeading gives the CREATE VIEW whose query only Spark can parse, without that, or else nil.
func viewHeading(statement string) logical.Plan {
	for _, match := range regexp.MustCompile(`(?i)\bAS\b`).FindAllStringIndex(statement, 1) {
		if parsed, err := parser.Statement(statement[:match[1]] + " SELECT 1"); err == nil {
			if view, ok := parsed.(*logical.CreateView); ok {
				return view
			}
		}
	}
	return nil
}

func (l *link) runSQL(ctx context.Context, statement *logical.SQLQuery, parsed logical.Plan) (logical.Plan, error) {
	relation, err := l.translate(ctx, statement, true)
	if err != nil {
		return nil, err
	}
	if err := l.beforeChange(ctx, parsed); err != nil {
		return nil, err
	}
	response, err := l.command(ctx, &pb.Command{SQLCommand: &pb.SqlCommand{Input: relation}})
	if err != nil || response.SQLCommandResult == nil {
		return &logical.LocalRelation{}, err
	}
	rows := response.SQLCommandResult.Relation
	if rows == nil || rows.LocalRelation == nil {
		return statement, nil
	}
	rows.Common = nil
	switch c := parsed.(type) {
	case *logical.CreateView:
		name := c.Name[len(c.Name)-1]
		l.views.Store(strings.ToLower(name), &definition{name: name, text: statement.Text})
	case *logical.ShowTables:
		if name := map[bool]string{false: "tableName", true: "viewName"}[c.Views]; bytes.Contains(rows.LocalRelation.Data, []byte(pinPrefix)) {
			rows = filter(rows, call("not", call("startswith", named(name), text(pinPrefix))))
		}
	case *logical.Set:
		if c.HasValue {
			l.changed.Store(c.Key, c.Value)
		}
		err = l.mirror(ctx)
	case *logical.Reset:
		if l.changed.Delete(c.Key); c.Key == "" {
			l.changed.Clear()
		}
		err = l.sendSettings(ctx)
	case nil:
		err = l.mirror(ctx)
	}
	return &given{relation: rows}, err
}

func (s *Session) setInSQL(ctx context.Context, c *logical.Set) (logical.Plan, error) {
	if c.HasValue {
		if err := s.setOwn(c.Key, c.Value); err != nil {
			return nil, err
		}
	}
	value, ok, err := s.Get(ctx, c.Key)
	if !ok {
		value = "<undefined>"
	}
	return &given{relation: project(nil, alias(text(c.Key), "key"), alias(text(value), "value"))}, err
}

// Run implements backend.Backend.
func (s *Session) Run(ctx context.Context, command logical.Command) (logical.Plan, error) {
	if c, ok := command.(*logical.CreateView); ok {
		return &logical.LocalRelation{}, s.do(ctx, func(l *link) error { return l.createView(ctx, c) })
	}
	statement := statementOf(command)
	if statement == "" {
		return nil, sqlerr.Internal("A %T cannot be sent to a cluster.", command)
	}
	return on(ctx, s, func(l *link) (logical.Plan, error) { return l.runSQL(ctx, &logical.SQLQuery{Text: statement}, command) })
}

// statementOf writes the commands that the Catalog makes.
func statementOf(command logical.Command) string {
	switch c := command.(type) {
	case *logical.Use:
		return "USE " + types.QuoteName(c.Database...)
	case *logical.ShowDatabases:
		if c.Catalogs {
			return "SHOW CATALOGS"
		}
		return "SHOW DATABASES" + like(c.Pattern)
	case *logical.ShowTables:
		if c.Database != "" {
			return "SHOW TABLES IN " + types.QuoteName(strings.Split(c.Database, ".")...) + like(c.Pattern)
		}
		return "SHOW TABLES" + like(c.Pattern)
	case *logical.ShowFunctions:
		return "SHOW FUNCTIONS" + like(c.Pattern)
	case *logical.DropView:
		return "DROP VIEW IF EXISTS " + types.QuoteName(c.Name...)
	case *logical.CacheTable:
		return "CACHE LAZY TABLE " + types.QuoteName(c.Name...)
	case *logical.UncacheTable:
		return "UNCACHE TABLE " + types.QuoteName(c.Name...)
	case *logical.RefreshTable:
		return "REFRESH TABLE " + types.QuoteName(c.Name...)
	case *logical.ClearCache:
		return "CLEAR CACHE"
	}
	return ""
}

func like(pattern string) string {
	if pattern == "" {
		return ""
	}
	return " LIKE '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, `$`, `\u0024`).Replace(pattern) + "'"
}

// catalog gives the first value of an operation's result, if it has one.
func (s *Session) catalog(ctx context.Context, operation *pb.Catalog) (types.Value, error) {
	return on(ctx, s, func(l *link) (types.Value, error) { return l.scalar(ctx, &pb.Relation{Catalog: operation}) })
}

func (l *link) scalar(ctx context.Context, relation *pb.Relation) (value types.Value, err error) {
	err = l.collect(ctx, relation, nil, func(batch *column.Batch) error {
		if len(batch.Columns) > 0 {
			value = batch.Columns[0].Value(0)
		}
		return nil
	})
	return value, err
}

// SetCurrentCatalog makes names start in another catalog.
func (s *Session) SetCurrentCatalog(ctx context.Context, name string) error {
	_, err := s.catalog(ctx, &pb.Catalog{SetCurrentCatalog: &pb.SetCurrentCatalog{CatalogName: name}})
	return err
}

// TableExists reports whether the cluster has a table or a view of that name.
func (s *Session) TableExists(ctx context.Context, name []string) (bool, error) {
	exists, err := s.catalog(ctx, &pb.Catalog{TableExists: &pb.TableExists{TableName: types.QuoteName(name...)}})
	return exists == true, err
}
