package analyzer

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// scope is what the names in one node's expressions can refer to. It is copied to add to it for a subexpression.
type scope struct {
	*binder
	*source
	lambdaParameters []*expr.LambdaVariable
	// aliases are the select list's own names, which come after the input's.
	aliases *columnSet
	// aggregated, for a clause above an Aggregate, is the input of that Aggregate.
	aggregated *scope
	// prefersAggregated looks names up in aggregated first.
	prefersAggregated bool
	// groupedBy, in HAVING, holds the columns of aggregated that come first even outside aggregate functions.
	groupedBy expr.IDSet
	// rewriting is set inside the expression that a function stands for.
	rewriting *rewriting
}

// source is the input of a node.
type source struct {
	inputs  []logical.Plan
	visible *columnSet
	// reachesBelow lets names reach the columns that Projects below have left out, as in ORDER BY.
	reachesBelow bool
	// readsHidden records that a name has reached a column that is not visible.
	readsHidden bool
	below       []*columnSet
	frames      map[int64][]frameMatch
	timeWindow  *timeWindow
}

func (b *binder) scopeOf(inputs ...logical.Plan) *scope {
	var columns []*expr.Attribute
	for _, input := range inputs {
		columns = append(columns, input.Output()...)
	}
	return &scope{binder: b, source: &source{inputs: inputs, visible: b.columnSet(columns)}}
}

// correlation is the query around a subquery, and the columns of it that the subquery reads.
type correlation struct {
	scope *scope
	// read holds Attributes, and Aliases of aggregates that the outer query has yet to compute.
	read []expr.Expr
}

func (c *correlation) count() int {
	if c == nil {
		return 0
	}
	return len(c.read)
}

// columnSet finds columns by name.
type columnSet struct {
	b       *binder
	list    []*expr.Attribute
	lookups int
	byName  map[string][]*expr.Attribute
	ids     expr.IDSet
}

func (b *binder) columnSet(columns []*expr.Attribute) *columnSet {
	return &columnSet{b: b, list: columns}
}

func (c *columnSet) add(column *expr.Attribute) {
	c.list, c.ids = append(c.list, column), nil
	if key := c.b.key(column.Name); c.byName != nil {
		c.byName[key] = append(c.byName[key], column)
	}
}

func (c *columnSet) has(id expr.ID) bool {
	if c.ids == nil {
		c.ids = expr.SetOf(c.list)
	}
	return c.ids.Has(id)
}

// named builds an index only once that is cheaper than searching.
func (c *columnSet) named(name string) []*expr.Attribute {
	const searchesPerIndex = 16
	if c.lookups++; c.lookups == searchesPerIndex {
		c.byName = make(map[string][]*expr.Attribute, len(c.list))
		for _, column := range c.list {
			key := c.b.key(column.Name)
			c.byName[key] = append(c.byName[key], column)
		}
	}
	if c.byName != nil {
		return slices.Clone(c.byName[c.b.key(name)])
	}
	var found []*expr.Attribute
	for _, column := range c.list {
		if c.b.sameName(column.Name, name) {
			found = append(found, column)
		}
	}
	return found
}

// qualifies reports whether the column's qualifier ends in table.
func (b *binder) qualifies(table []string, column *expr.Attribute) bool {
	start := len(column.Qualifier) - len(table)
	return start >= 0 && slices.EqualFunc(column.Qualifier[start:], table, b.sameName)
}

// reference is a column, named as it was written, and the fields to read inside it.
type reference struct {
	column *expr.Attribute
	fields []string
}

// find prefers t.a as a table's column to t.a as a struct's field.
func (c *columnSet) find(parts []string) (reference, bool) {
	if found, ok := c.findQualified(parts); ok {
		return found, true
	}
	return only(c.named(parts[0]), parts, 0)
}

func (c *columnSet) findQualified(parts []string) (reference, bool) {
	for index := len(parts) - 1; index > 0; index-- {
		matches := slices.DeleteFunc(c.named(parts[index]), func(column *expr.Attribute) bool { return !c.b.qualifies(parts[:index], column) })
		if found, ok := only(matches, parts, index); ok {
			return found, true
		}
	}
	return reference{}, false
}

// only gives the one column that matches parts[index].
func only(matches []*expr.Attribute, parts []string, index int) (reference, bool) {
	if len(matches) == 0 {
		return reference{}, false
	}
	if slices.ContainsFunc(matches, func(other *expr.Attribute) bool { return other.ID != matches[0].ID }) {
		fail("AMBIGUOUS_REFERENCE", "Reference %s is ambiguous, could be: [%s].",
			types.QuoteName(parts[:index+1]...), strings.Join(mapped(matches, qualifiedName), ", "))
	}
	column := *matches[0]
	column.Name = parts[index]
	return reference{column: &column, fields: parts[index+1:]}, true
}

func qualifiedName(column *expr.Attribute) string {
	if slices.Contains(column.Qualifier, logical.AnonymousSubquery) {
		return types.QuoteName(column.Name)
	}
	return types.QuoteName(append(slices.Clip(column.Qualifier), column.Name)...)
}

// findColumn looks among the columns of the input.
func (s *scope) findColumn(name *expr.UnresolvedAttribute) (reference, bool) {
	if s.prefersAggregated || len(s.groupedBy) > 0 {
		if found, ok := s.aggregated.findUnambiguous(name); ok && (s.prefersAggregated || s.groupedBy.Has(found.column.ID)) {
			return found, true
		}
	}
	if name.Frame != 0 {
		return s.findInFrame(name)
	}
	if found, ok := s.visible.find(name.Parts); ok {
		return found, true
	}
	if s.timeWindow != nil && s.sameName(name.Parts[0], s.timeWindow.column.Name) {
		return reference{column: s.timeWindow.column, fields: name.Parts[1:]}, true
	}
	if len(name.Parts) > 1 {
		if found, ok := s.columnSet(mergedKeys(s.inputs...)).findQualified(name.Parts); ok {
			s.readsHidden = true
			return found, true
		}
	}
	for _, columns := range s.columnsBelow() {
		if found, ok := columns.find(name.Parts); ok {
			s.readsHidden = true
			return found, true
		}
	}
	if s.aggregated != nil {
		return s.aggregated.findColumn(name)
	}
	return reference{}, false
}

// findUnambiguous leaves a name that two columns have to the select list, which may have only one.
func (s *scope) findUnambiguous(name *expr.UnresolvedAttribute) (reference, bool) {
	if len(name.Parts) == 1 && name.Frame == 0 && len(s.visible.named(name.Parts[0])) > 1 {
		return reference{}, false
	}
	return s.findColumn(name)
}

func (s *scope) attribute(name *expr.UnresolvedAttribute) expr.Expr {
	for _, parameter := range slices.Backward(s.lambdaParameters) {
		if name.Frame == 0 && s.sameName(parameter.Name, name.Parts[0]) {
			return s.fields(parameter, name.Parts[1:])
		}
	}
	if found, ok := s.findColumn(name); ok {
		return s.fields(s.remember(found.column), found.fields)
	}
	if call := bareCall(name.Parts); call != nil {
		return s.resolve(call)
	}
	if s.aliases != nil && name.Frame == 0 {
		if len(s.aliases.named(name.Parts[0])) > 1 {
			fail("AMBIGUOUS_LATERAL_COLUMN_ALIAS", "Lateral column alias `%s` is ambiguous: the select list has it twice.", name.Parts[0])
		}
		if found, ok := s.aliases.find(name.Parts); ok {
			return s.fields(&expr.Spelled{Child: found.column, SQL: "lateralAliasReference(" + found.column.Name + ")"}, found.fields)
		}
	}
	if s.outer != nil {
		if found, ok := s.outer.scope.findColumn(name); ok {
			return s.fields(s.outer.reference(found.column), found.fields)
		}
	}
	if name.Frame != 0 {
		s.failInFrame(name)
	}
	panic(bailout{unresolvedColumn(name.Parts, s.visible.list)})
}

func (c *correlation) reference(column *expr.Attribute) expr.Expr {
	c.read = append(c.read, column)
	return &expr.OuterReference{Attribute: column}
}

// aggregate moves an aggregate of only outer columns to the outer query, and refers to its result.
func (c *correlation) aggregate(call *expr.AggregateCall) expr.Expr {
	moved := expr.Replace(call, func(node expr.Expr) expr.Expr {
		outer, ok := node.(*expr.OuterReference)
		if !ok {
			return nil
		}
		c.read = slices.DeleteFunc(c.read, func(read expr.Expr) bool { return read == outer.Attribute })
		return outer.Attribute
	})
	alias := expr.NewAlias(moved, expr.SQL(moved))
	c.read = append(c.read, alias)
	return &expr.OuterReference{Attribute: expr.ToAttribute(alias)}
}

// bareCall gives the call that a name such as current_date stands for, or nil.
func bareCall(parts []string) expr.Expr {
	switch name := strings.ToLower(strings.Join(parts, ".")); name {
	case "current_date", "current_timestamp", "current_time", "current_user", "user", "session_user":
		return expr.CallNamed(name)
	case "grouping__id":
		return &expr.Spelled{Child: expr.CallNamed("grouping_id"), SQL: name}
	}
	return nil
}

func (s *scope) fields(e expr.Expr, names []string) expr.Expr {
	for _, name := range names {
		e = s.extract(e, expr.NewLiteral(name, types.String))
	}
	return e
}

const suggestionCount = 5

func unresolvedColumn(parts []string, columns []*expr.Attribute) error {
	name := types.QuoteName(parts...)
	problem := "A column, variable, or function parameter with name " + name + " cannot be resolved."
	if len(columns) == 0 {
		return sqlerr.New("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "%s", problem)
	}
	candidates := mapped(columns, qualifiedName)
	if len(parts) == 1 {
		candidates = mapped(columns, func(column *expr.Attribute) string { return types.QuoteName(column.Name) })
	}
	return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s Did you mean one of the following? [%s].",
		problem, strings.Join(sqlerr.Nearest(name, candidates, suggestionCount), ", "))
}

// didYouMean gives a sentence to add to a message, or nothing if there are no candidates.
func didYouMean(name string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return " Did you mean one of the following? [" + quoteNames(sqlerr.Nearest(name, candidates, suggestionCount)) + "]."
}

func quoteNames(names []string) string {
	return strings.Join(mapped(names, func(name string) string { return types.QuoteName(name) }), ", ")
}
