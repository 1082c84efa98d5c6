package logical

import "gospark/plans/types"

// Command is a statement that is not a query. The engine runs it without the
// analyzer. The queries inside are unresolved.
type Command interface {
	Plan
	isCommand()
}

type command struct {
	Unresolved
	Leaf
}

func (command) isCommand() {}

// WithChildren is never called, since there are no Children to replace.
func (c command) WithChildren([]Plan) Plan { return c.WithExpressions(nil) }

// CreateView is CREATE [OR REPLACE] [GLOBAL] [TEMPORARY] VIEW. It has a Query,
// which applies any column list, or else a Format to read with Options.
type CreateView struct {
	command
	Name                       []string
	Replace, Temporary, Global bool
	Query                      Plan
	Format                     string
	Options                    map[string]string
	// Schema is nil unless it is given with Format.
	Schema *types.StructType
}

// DropView is DROP VIEW or DROP TABLE.
type DropView struct {
	command
	Name     []string
	IfExists bool
}

// CacheTable is CACHE [LAZY] TABLE. With a Query it first creates a temporary view.
type CacheTable struct {
	command
	Name    []string
	Lazy    bool
	Options map[string]string
	Query   Plan
}

// UncacheTable is UNCACHE TABLE.
type UncacheTable struct {
	command
	Name     []string
	IfExists bool
}

// ClearCache is CLEAR CACHE.
type ClearCache struct{ command }

// RefreshTable is REFRESH TABLE.
type RefreshTable struct {
	command
	Name []string
}

// DescribeTable is DESCRIBE [TABLE] [EXTENDED] Name [Column].
type DescribeTable struct {
	command
	Name, Column []string
	Extended     bool
}

// DescribeQuery is DESCRIBE [QUERY] Query.
type DescribeQuery struct {
	command
	Query Plan
}

// DescribeFunction is DESCRIBE FUNCTION [EXTENDED] Name.
type DescribeFunction struct {
	command
	Name     string
	Extended bool
}

// ShowTables is SHOW TABLES or SHOW VIEWS. In this and the other SHOW
// commands, Pattern is as written (* and | are special), and empty for none.
type ShowTables struct {
	command
	Views             bool
	Database, Pattern string
}

// ShowDatabases is SHOW DATABASES, SCHEMAS, NAMESPACES or CATALOGS.
type ShowDatabases struct {
	command
	Catalogs bool
	Pattern  string
}

// ShowColumns is SHOW COLUMNS IN Table.
type ShowColumns struct {
	command
	Table []string
}

// ShowFunctions is SHOW [USER | SYSTEM | ALL] FUNCTIONS.
type ShowFunctions struct {
	command
	User, System bool
	Pattern      string
}

// Use is USE Database.
type Use struct {
	command
	Database []string
}

// Explain is EXPLAIN [mode] Statement. Mode is in lower case, and "simple" if none is given.
type Explain struct {
	command
	Mode      string
	Statement Plan
}

// Set is SET Key = Value. Without HasValue it shows Key, and without Key every
// setting. SET TIME ZONE is a Set of spark.sql.session.timeZone, whose Value is "Local" for LOCAL.
type Set struct {
	command
	Key, Value string
	HasValue   bool
}

// Reset is RESET Key, or of every setting if Key is empty.
type Reset struct {
	command
	Key string
}
