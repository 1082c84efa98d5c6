package parser

import (
	"fmt"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (p *parser) statement() logical.Plan {
	p.enter()
	defer p.leave()
	at := p.peek()
	switch p.acceptAny("CREATE", "DROP", "CACHE", "UNCACHE", "CLEAR", "REFRESH", "DESCRIBE", "DESC", "SHOW", "USE", "EXPLAIN", "SET", "RESET") {
	case "CREATE":
		return p.createView()
	case "DROP":
		p.expectObject("DROP", "VIEW", "TABLE")
		return &logical.DropView{IfExists: p.accept("IF", "EXISTS"), Name: p.qualifiedName()}
	case "CACHE":
		return p.cache()
	case "UNCACHE":
		p.expect("TABLE")
		return &logical.UncacheTable{IfExists: p.accept("IF", "EXISTS"), Name: p.qualifiedName()}
	case "CLEAR":
		p.expect("CACHE")
		return &logical.ClearCache{}
	case "REFRESH":
		p.expectObject("REFRESH", "TABLE")
		return &logical.RefreshTable{Name: p.qualifiedName()}
	case "DESCRIBE", "DESC":
		return p.describe()
	case "SHOW":
		return p.show()
	case "USE":
		if p.ahead(1).isName() {
			p.acceptAny("DATABASE", "SCHEMA", "NAMESPACE")
		}
		return &logical.Use{Database: p.qualifiedName()}
	case "EXPLAIN":
		return p.explain()
	case "SET":
		return p.set()
	case "RESET":
		return &logical.Reset{Key: strings.Trim(p.rest(), "`")}
	}
	if at.is("ALTER", "TRUNCATE", "ANALYZE", "LOAD", "MSCK", "REPAIR", "ADD", "LIST", "DECLARE", "EXECUTE", "CALL",
		"BEGIN", "COMMENT", "GRANT", "REVOKE", "REPLACE", "START", "COMMIT", "ROLLBACK") {
		p.unsupported(at, at.key+" statements")
	}
	return p.query()
}

// expectObject takes one of the kinds of object that the statement verb works on here, and refuses any other by name.
func (p *parser) expectObject(verb string, kinds ...string) string {
	if t := p.peek(); t.kind == wordToken && !t.is(kinds...) {
		p.unsupported(t, verb+" "+t.key)
	}
	return p.expectAny(kinds...)
}

func (p *parser) createView() logical.Plan {
	view := &logical.CreateView{
		Replace: p.accept("OR", "REPLACE"), Global: p.accept("GLOBAL"), Temporary: p.acceptAny("TEMP", "TEMPORARY") != "",
	}
	p.expectObject("CREATE", "VIEW")
	if at := p.peek(); p.accept("IF", "NOT", "EXISTS") && view.Temporary {
		p.fail(at, "INVALID_SQL_SYNTAX.CREATE_TEMP_VIEW_WITH_IF_NOT_EXISTS", "A temporary view cannot have IF NOT EXISTS. Use CREATE OR REPLACE.")
	}
	view.Name = p.qualifiedName()
	if p.at("(") && p.afterGroup(0).key == "USING" {
		view.Schema = &types.StructType{Fields: parenthesized(p, p.field)}
	}
	if p.accept("USING") {
		view.Format = strings.Join(p.qualifiedName(), ".")
		if p.accept("OPTIONS") {
			view.Options = p.options()
		}
		return view
	}
	var columns []string
	if p.at("(") {
		columns = parenthesized(p, func() string {
			name := p.definedName()
			p.skipComment()
			return name
		})
	}
	p.skipComment()
	p.expect("AS")
	view.Query = &logical.ToDF{Names: columns, DefinesView: true, Child: p.query()}
	return view
}

func (p *parser) cache() logical.Plan {
	cache := &logical.CacheTable{Lazy: p.accept("LAZY")}
	p.expect("TABLE")
	cache.Name = p.qualifiedName()
	if p.accept("OPTIONS") {
		cache.Options = p.options()
	}
	if p.accept("AS") || p.atQuery(0) {
		cache.Query = &logical.ToDF{DefinesView: true, Child: p.query()}
	}
	return cache
}

func (p *parser) describe() logical.Plan {
	hasMore := p.ahead(1).kind != endToken && p.ahead(1).key != ";"
	switch {
	case hasMore && p.accept("FUNCTION"):
		return &logical.DescribeFunction{Extended: p.accept("EXTENDED"), Name: p.functionName()}
	case hasMore && p.accept("QUERY"), !p.at("TABLE") && p.atQuery(0):
		return &logical.DescribeQuery{Query: p.query()}
	case hasMore && p.peek().is("DATABASE", "SCHEMA", "NAMESPACE"):
		p.unsupported(p.peek(), "DESCRIBE "+p.peek().key)
	}
	p.accept("TABLE")
	describe := &logical.DescribeTable{Extended: p.acceptAny("EXTENDED", "FORMATTED") != "", Name: p.qualifiedName()}
	if p.at("AS", "JSON") {
		p.unsupported(p.peek(), "DESCRIBE AS JSON")
	}
	if p.peek().isName() {
		describe.Column = p.qualifiedName()
	}
	return describe
}

// functionName also takes an operator or a string.
func (p *parser) functionName() string {
	switch p.peek().kind {
	case stringToken:
		return p.stringValue()
	case symbolToken:
		return p.rest()
	}
	return strings.Join(p.qualifiedName(), ".")
}

func (p *parser) show() logical.Plan {
	if p.accept("CATALOGS") {
		return &logical.ShowDatabases{Catalogs: true, Pattern: p.pattern()}
	}
	if p.accept("CURRENT") {
		p.expectAny("NAMESPACE", "SCHEMA", "DATABASE")
		catalog := expr.NewAlias(expr.CallNamed("current_catalog"), "catalog")
		return &logical.Project{List: []expr.Expr{catalog, expr.NewAlias(expr.CallNamed("current_schema"), "namespace")}, Child: logical.OneRow()}
	}
	scope := p.acceptAny("USER", "SYSTEM", "ALL")
	database := func() string {
		if p.acceptAny("IN", "FROM") == "" {
			return ""
		}
		return strings.Join(p.qualifiedName(), ".")
	}
	switch kind := p.expectObject("SHOW", "TABLES", "VIEWS", "COLUMNS", "FUNCTIONS", "DATABASES", "SCHEMAS", "NAMESPACES"); kind {
	case "TABLES", "VIEWS":
		return &logical.ShowTables{Views: kind == "VIEWS", Database: database(), Pattern: p.pattern()}
	case "COLUMNS":
		p.expectAny("IN", "FROM")
		table := p.qualifiedName()
		if database := database(); database != "" {
			table = []string{database, table[len(table)-1]}
		}
		return &logical.ShowColumns{Table: table}
	case "FUNCTIONS":
		database()
		return &logical.ShowFunctions{User: scope != "SYSTEM", System: scope != "USER", Pattern: p.pattern()}
	}
	return &logical.ShowDatabases{Pattern: p.pattern()}
}

func (p *parser) pattern() string {
	if !p.accept("LIKE") && (p.atEnd() || p.at(";")) {
		return ""
	}
	return p.functionName()
}

func (p *parser) explain() logical.Plan {
	mode := strings.ToLower(p.acceptAny("EXTENDED", "CODEGEN", "COST", "FORMATTED", "ANALYZE", "STAGES", "RULES"))
	if mode == "" {
		mode = "simple"
	}
	return &logical.Explain{Mode: mode, Statement: p.statement()}
}

// rest takes the remaining text as it is written.
func (p *parser) rest() string {
	text := p.text[p.peek().start:]
	p.next = len(p.tokens) - 1
	return strings.TrimRight(text, "; \t\r\n")
}

func (p *parser) set() logical.Plan {
	at := p.peek()
	if p.accept("TIME", "ZONE") {
		return &logical.Set{Key: "spark.sql.session.timeZone", Value: p.timeZone(), HasValue: true}
	}
	if at.is("VAR", "VARIABLE", "CATALOG") && p.ahead(1).isName() {
		p.unsupported(at, "SET "+at.key)
	}
	key, value, hasValue := strings.Cut(p.rest(), "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	if key == "-v" {
		key = ""
	}
	if key == "" && hasValue || strings.ContainsAny(key, " \t\n") && key[0] != '`' {
		p.fail(at, "INVALID_SET_SYNTAX", "Expected format is 'SET', 'SET key', or 'SET key=value'.")
	}
	return &logical.Set{Key: strings.Trim(key, "`"), Value: strings.Trim(value, "`"), HasValue: hasValue}
}

func (p *parser) timeZone() string {
	at := p.peek()
	if p.accept("LOCAL") {
		return "Local"
	}
	if at.key != "INTERVAL" {
		return p.stringValue()
	}
	switch offset := p.interval().(type) {
	case *expr.Literal:
		minutes := offset.Value.(int64) / types.MicrosPerMinute
		if offset.DataType.Kind() == types.DayTimeInterval && minutes >= 0 {
			return fmt.Sprintf("+%02d:%02d", minutes/60, minutes%60)
		} else if minutes < 0 {
			return fmt.Sprintf("-%02d:%02d", -minutes/60, -minutes%60)
		}
	case *expr.TypedLiteral:
		if offset.Negated != strings.HasPrefix(offset.Text, "-") {
			return "-" + strings.TrimLeft(offset.Text, "+-")
		}
		return "+" + strings.TrimLeft(offset.Text, "+-")
	}
	p.fail(at, "INVALID_INTERVAL_FORMAT", "A time zone's offset must be in hours and minutes.")
	return ""
}

// options parses (key = value, …), whose keys are kept in lower case.
func (p *parser) options() map[string]string {
	word := func() string {
		switch p.peek().kind {
		case stringToken:
			var value strings.Builder
			unquoteString(&value, p.source(p.advance()))
			return value.String()
		case numberToken:
			return p.source(p.advance())
		}
		return strings.Join(p.qualifiedName(), ".")
	}
	options := map[string]string{}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		at, key := p.peek(), strings.ToLower(word())
		if _, repeated := options[key]; repeated {
			p.fail(at, "DUPLICATE_KEY", "Found duplicate keys `%s`.", key)
		}
		p.accept("=")
		options[key] = p.acceptAny("-") + word()
	}
	p.expect(")")
	return options
}
