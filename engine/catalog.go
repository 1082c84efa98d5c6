package engine

import (
	"slices"
	"strings"

	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// command runs a command, and gives its rows.
func (s *SparkSession) command(command logical.Command) DataFrame {
	return s.newDataFrame(must(s.engine().Run(s.context(), command)))
}

func (df DataFrame) createView(name string, replace, global bool) {
	parts, err := parser.TableName(name)
	if err != nil {
		panic(sqlerr.New("INVALID_TEMP_VIEW_NAME", "%q is not a valid name for a view. Use letters, digits and underscores, or backticks.", name))
	}
	df.SparkSession().command(&logical.CreateView{Name: parts, Temporary: true, Replace: replace, Global: global, Query: df.plan()})
}

// CreateTempView lets this session's SQL read the DataFrame by name. A name that is taken is an error.
func (df DataFrame) CreateTempView(name string) { df.createView(name, false, false) }

// CreateOrReplaceTempView lets this session's SQL read the DataFrame by name.
func (df DataFrame) CreateOrReplaceTempView(name string) { df.createView(name, true, false) }

// RegisterTempTable is the old name of CreateOrReplaceTempView.
func (df DataFrame) RegisterTempTable(name string) { df.CreateOrReplaceTempView(name) }

// CreateGlobalTempView lets every session's SQL read the DataFrame as global_temp.name. A name that is taken is an error.
func (df DataFrame) CreateGlobalTempView(name string) { df.createView(name, false, true) }

// CreateOrReplaceGlobalTempView lets every session's SQL read the DataFrame as global_temp.name.
func (df DataFrame) CreateOrReplaceGlobalTempView(name string) { df.createView(name, true, true) }

// Catalog lists and manages a session's temporary views and its functions.
type Catalog struct{ session *SparkSession }

// Catalog gives the session's catalog.
func (s *SparkSession) Catalog() Catalog { return Catalog{s} }

// TableInfo describes a view in the Catalog. Its Database is empty, or "global_temp".
type TableInfo struct {
	Name, Database string
	IsTemporary    bool
}

// ColumnInfo describes a column of a view in the Catalog.
type ColumnInfo struct {
	Name, DataType string
	Nullable       bool
}

// NameInfo describes a function, a database or a catalog in the Catalog.
type NameInfo struct{ Name string }

func tableName(name string) []string { return must(parser.TableName(name)) }

// listing runs no job for rows that are at hand, since completion asks at every Tab.
func (c Catalog) listing(command logical.Command) [][]types.Value {
	plan := must(c.session.engine().Run(c.session.context(), command))
	if local, ok := plan.(*logical.LocalRelation); ok {
		return local.Rows
	}
	return c.session.newDataFrame(plan).values("collect")
}

func (c Catalog) names(command logical.Command) []NameInfo {
	return mapSlice(c.listing(command), func(row []types.Value) NameInfo { return NameInfo{row[0].(string)} })
}

// current asks a cluster with a SQL function for what our own engine has only one of.
func (c Catalog) current(function, only string) string {
	if !c.session.isRemote() {
		return only
	}
	return c.session.newDataFrame(logical.OneRow()).Select(call(function)).values("collect")[0][0].(string)
}

// CurrentCatalog is always "spark_catalog", unless a cluster has others.
func (c Catalog) CurrentCatalog() string { return c.current("current_catalog", "spark_catalog") }

// SetCurrentCatalog fails unless name is "spark_catalog", or another of a cluster's.
func (c Catalog) SetCurrentCatalog(name string) {
	if cluster := c.session.cluster(); cluster != nil {
		check(cluster.SetCurrentCatalog(c.session.context(), name))
	} else if !strings.EqualFold(name, c.CurrentCatalog()) {
		panic(sqlerr.New("CATALOG_NOT_FOUND", "The catalog `%s` cannot be found.", name))
	}
}

// ListCatalogs lists the catalogs.
func (c Catalog) ListCatalogs() []NameInfo { return c.names(&logical.ShowDatabases{Catalogs: true}) }

// CurrentDatabase is always "default", unless a cluster has others.
func (c Catalog) CurrentDatabase() string { return c.current("current_database", "default") }

// SetCurrentDatabase fails unless name is "default", or another of a cluster's.
func (c Catalog) SetCurrentDatabase(name string) {
	c.session.command(&logical.Use{Database: tableName(name)})
}

// ListDatabases lists the databases, or those that match a pattern as in SHOW DATABASES LIKE.
func (c Catalog) ListDatabases(pattern ...string) []NameInfo {
	return c.names(&logical.ShowDatabases{Pattern: optional("ListDatabases", pattern, "")})
}

// DatabaseExists reports whether there is a database with that name.
func (c Catalog) DatabaseExists(name string) bool {
	return slices.Contains(c.ListDatabases(), NameInfo{strings.ToLower(name)})
}

// GetDatabase describes a database. One that does not exist is an error.
func (c Catalog) GetDatabase(name string) NameInfo {
	if !c.DatabaseExists(name) {
		panic(sqlerr.New("SCHEMA_NOT_FOUND", "The schema `%s` cannot be found.", name))
	}
	return NameInfo{strings.ToLower(name)}
}

// ListTables lists the temporary views, and a cluster's tables. A database ("global_temp" adds the global views) and a pattern may be given.
func (c Catalog) ListTables(databaseAndPattern ...any) []TableInfo {
	args := trailing("ListTables", databaseAndPattern, 2)
	rows := c.listing(&logical.ShowTables{Database: keyword(args, 0, ""), Pattern: keyword(args, 1, "")})
	return mapSlice(rows, func(row []types.Value) TableInfo {
		return TableInfo{Database: row[0].(string), Name: row[1].(string), IsTemporary: row[2].(bool)}
	})
}

func (c Catalog) findTable(name []string) (TableInfo, bool) {
	database := strings.ToLower(strings.Join(name[:len(name)-1], "."))
	if cluster := c.session.cluster(); cluster == nil && database != "" && database != "global_temp" ||
		cluster != nil && !must(cluster.TableExists(c.session.context(), name)) {
		return TableInfo{}, false
	}
	// A listing has the temporary views last, and one of those hides a table of its name.
	for _, table := range slices.Backward(c.ListTables(database)) {
		if (database == "" || table.Database != "") && c.session.sameName(table.Name, name[len(name)-1]) {
			return table, true
		}
	}
	return TableInfo{}, false
}

// TableExists reports whether there is a view with that name. Its database may follow.
func (c Catalog) TableExists(name string, database ...string) bool {
	checkCount("TableExists", len(database), 1)
	_, exists := c.findTable(slices.Concat(database, tableName(name)))
	return exists
}

// GetTable describes a view. One that does not exist is an error.
func (c Catalog) GetTable(name string) TableInfo {
	table, exists := c.findTable(tableName(name))
	if !exists {
		panic(sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "The table or view `%s` cannot be found.", name))
	}
	return table
}

// ListColumns describes the columns of a view.
func (c Catalog) ListColumns(table string) []ColumnInfo {
	return mapSlice(c.session.Table(table).fields(), func(field StructField) ColumnInfo {
		return ColumnInfo{Name: field.Name, DataType: field.DataType.SimpleString(), Nullable: field.Nullable}
	})
}

// ListFunctions lists the SQL functions. A database, which changes nothing, and a pattern may be given.
func (c Catalog) ListFunctions(databaseAndPattern ...any) []NameInfo {
	return c.names(&logical.ShowFunctions{User: true, System: true, Pattern: keyword(trailing("ListFunctions", databaseAndPattern, 2), 1, "")})
}

// FunctionExists reports whether there is a SQL function with that name.
func (c Catalog) FunctionExists(name string) bool {
	return slices.Contains(c.ListFunctions(), NameInfo{strings.ToLower(name)})
}

// GetFunction describes a SQL function. One that does not exist is an error.
func (c Catalog) GetFunction(name string) NameInfo {
	if !c.FunctionExists(name) {
		panic(sqlerr.New("UNRESOLVED_ROUTINE", "Cannot resolve the function `%s`.", name))
	}
	return NameInfo{strings.ToLower(name)}
}

func (c Catalog) drop(name ...string) bool {
	table, _ := c.findTable(name)
	if table.IsTemporary {
		c.session.command(&logical.DropView{Name: name, IfExists: true})
	}
	return table.IsTemporary
}

// DropTempView drops a view and its cache, and reports whether there was one.
func (c Catalog) DropTempView(name string) bool { return c.drop(name) }

// DropGlobalTempView drops a global view and its cache, and reports whether there was one.
func (c Catalog) DropGlobalTempView(name string) bool { return c.drop("global_temp", name) }

// CacheTable keeps a view's rows in memory from its next use on, at any StorageLevel but NotPersisted.
func (c Catalog) CacheTable(name string, level ...StorageLevel) {
	if optional("CacheTable", level, OffHeap) == NotPersisted {
		return
	}
	c.session.command(&logical.CacheTable{Name: tableName(name), Lazy: true})
}

// UncacheTable frees a view's cached rows.
func (c Catalog) UncacheTable(name string) {
	c.session.command(&logical.UncacheTable{Name: tableName(name)})
}

// IsCached reports whether a view is cached.
func (c Catalog) IsCached(name string) bool { return c.session.Table(name).IsCached() }

// ClearCache frees all cached rows.
func (c Catalog) ClearCache() { c.session.command(&logical.ClearCache{}) }

// RefreshTable makes a view list its files again, after something else has changed them.
func (c Catalog) RefreshTable(name string) {
	c.session.command(&logical.RefreshTable{Name: tableName(name)})
}

// RefreshByPath makes the views and caches that read a path list their files again.
func (c Catalog) RefreshByPath(path string) {
	check(c.session.engine().Refresh(c.session.context(), path))
}
