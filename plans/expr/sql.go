package expr

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gospark/plans/types"
)

// SQL gives Spark's pretty text of e, which names its column. Timestamps are in UTC.
func SQL(e Expr) string { return Printer{Zone: time.UTC}.Text(e) }

// Printer writes expressions, resolved or not, as SQL.
type Printer struct {
	Zone *time.Location
	// Override, if set, may give a node's text instead.
	Override func(e Expr) (text string, ok bool)
}

// Texts applies Text to each of es.
func (p Printer) Texts(es []Expr) []string {
	texts := make([]string, len(es))
	for i, e := range es {
		texts[i] = p.Text(e)
	}
	return texts
}

func (p Printer) list(es []Expr) string { return strings.Join(p.Texts(es), ", ") }

func (p Printer) infix(left Expr, operator string, right Expr) string {
	return "(" + p.Text(left) + " " + operator + " " + p.Text(right) + ")"
}

// Text writes e.
func (p Printer) Text(e Expr) string {
	if p.Override != nil {
		if text, ok := p.Override(e); ok {
			return text
		}
	}
	switch e := e.(type) {
	case *Attribute:
		return e.Name
	case *OuterReference:
		return "outer(" + strings.Join(append(slices.Clip(e.Attribute.Qualifier), p.Text(e.Attribute)), ".") + ")"
	case *Literal:
		if e.Written != "" {
			return e.Written
		}
		return p.literal(e.Value, e.DataType)
	case *Alias:
		return p.Text(e.Child) + " AS " + types.QuoteIfNeeded(e.Name)
	case *Spelled:
		return e.SQL
	case *Cast:
		return p.cast(e)
	case *Arithmetic:
		return p.arithmetic(e)
	case *Negate:
		return "(- " + p.Text(e.Child) + ")"
	case *CaseWhen:
		return p.caseWhen(e)
	case *Coalesce:
		return "coalesce(" + p.list(e.Args) + ")"
	case *GetField:
		return p.Text(e.Child) + "." + e.Field().Name
	case *GetItem:
		return p.Text(e.Child) + "[" + p.Text(e.Key) + "]"
	case *Call:
		return withNullsClause(p.call(e.Function, e.Args, false), e.IgnoreNulls)
	case *AggregateCall:
		return withNullsClause(p.call(e.Function, e.Args, e.Distinct), e.IgnoreNulls) + p.filter(e.Filter)
	case *WindowCall:
		return p.Text(e.Function) + " OVER (" + p.window(e) + ")"
	case *SortOrder:
		return p.Text(e.Child) + e.Direction()
	case *Lambda:
		return "lambdafunction(" + p.list(append([]Expr{e.Body}, Exprs(e.Params)...)) + ")"
	case *LambdaVariable:
		return "namedlambdavariable()"
	case *Subquery:
		return p.subquery(e)
	case *Check:
		return p.check(e)
	}
	return p.predicate(e)
}

func (p Printer) predicate(e Expr) string {
	switch e := e.(type) {
	case *Comparison:
		return p.infix(e.Left, e.Op.String(), e.Right)
	case *And:
		return p.infix(e.Left, "AND", e.Right)
	case *Or:
		return p.infix(e.Left, "OR", e.Right)
	case *Not:
		return "(NOT " + p.Text(e.Child) + ")"
	case *IsNull:
		if e.Negated {
			return "(" + p.Text(e.Child) + " IS NOT NULL)"
		}
		return "(" + p.Text(e.Child) + " IS NULL)"
	case *In:
		return "(" + p.Text(e.Value) + " IN (" + p.list(e.List) + "))"
	}
	return p.unresolved(e)
}

func (p Printer) unresolved(e Expr) string {
	switch e := e.(type) {
	case *UnresolvedAttribute:
		return strings.Join(e.Parts, ".")
	case *Star:
		return strings.TrimPrefix(strings.Join(e.Target, ".")+".*", ".")
	case *FunctionCall:
		return e.Name + "(" + strings.Join(p.arguments(e.Args, e.Distinct), ", ") + ")" + p.filter(e.Filter)
	case *Extract:
		return p.Text(e.Child) + "[" + p.Text(e.Key) + "]"
	case *UpdateField:
		return "update_fields(" + p.list(e.Children()) + ")"
	case *Parameter:
		if e.Name == "" {
			return "?"
		}
		return ":" + e.Name
	case *MultiAlias:
		return p.Text(e.Child) + " AS (" + strings.Join(e.Names, ", ") + ")"
	case *SQLText:
		return e.Text
	case *TypedLiteral:
		return types.SQLName(e.DataType) + " '" + e.Text + "'"
	case *Ordinal:
		return fmt.Sprint(e.Position)
	case *GroupingSets:
		sets := make([]string, len(e.Sets))
		for i, set := range e.Sets {
			sets[i] = "(" + p.list(set) + ")"
		}
		return [...]string{"groupingsets(", "rollup(", "cube("}[e.Kind] + strings.Join(sets, ", ") + ")"
	case *Located:
		return p.Text(e.Child)
	}
	return fmt.Sprint(e)
}

func (p Printer) literal(value types.Value, t types.DataType) string {
	switch kind := t.Kind(); {
	case value == nil:
		return "NULL"
	case kind == types.Binary:
		return fmt.Sprintf("X'%X'", value)
	case kind.IsDatetime(), kind == types.CalendarInterval:
		return types.SQLName(t) + " '" + types.Format(value, t, p.Zone) + "'"
	case kind == types.Decimal:
		return decimalText(value.(types.Int128), t.(types.DecimalType).Scale)
	case kind == types.Array:
		var items []string
		for _, item := range value.([]types.Value) {
			items = append(items, p.literal(item, t.(*types.ArrayType).Element))
		}
		return "ARRAY(" + strings.Join(items, ", ") + ")"
	}
	return types.Format(value, t, p.Zone)
}

// decimalText writes a very small number with an exponent, as Java's BigDecimal does.
func decimalText(unscaled types.Int128, scale int) string {
	digits := strings.TrimPrefix(unscaled.DecimalString(0), "-")
	if exponent := len(digits) - 1 - scale; exponent < -6 {
		return fmt.Sprint(unscaled.DecimalString(len(digits)-1), "E", exponent)
	}
	return unscaled.DecimalString(scale)
}

func (p Printer) cast(e *Cast) string {
	if e.Implicit || e.To.Kind().IsNested() {
		return p.Text(e.Child)
	}
	text := "CAST(" + p.Text(e.Child) + " AS " + types.SQLName(e.To) + ")"
	if e.Try {
		return "TRY_" + text
	}
	return text
}

func (p Printer) arithmetic(e *Arithmetic) string {
	text := p.infix(e.Left, e.Op.String(), e.Right)
	if e.Result != nil && e.Result.Kind().IsDatetime() {
		return text[1 : len(text)-1]
	}
	return text
}

func (p Printer) caseWhen(e *CaseWhen) string {
	var text strings.Builder
	for _, branch := range e.Branches {
		text.WriteString(" WHEN " + p.Text(branch.When) + " THEN " + p.Text(branch.Then))
	}
	if e.Else != nil {
		text.WriteString(" ELSE " + p.Text(e.Else))
	}
	return "CASE" + text.String() + " END"
}

func (p Printer) check(e *Check) string {
	if e.Barrier {
		return "go_fail_if(" + p.list(e.Conditions()) + ")"
	}
	return "(go_fail_if(" + p.list(e.Conditions()) + ") ELSE " + p.Text(e.Value) + ")"
}

func (p Printer) arguments(args []Expr, distinct bool) []string {
	texts := p.Texts(args)
	if distinct && len(texts) > 0 {
		texts[0] = "DISTINCT " + texts[0]
	}
	return texts
}

func (p Printer) call(function Function, args []Expr, distinct bool) string {
	texts := p.arguments(args, distinct)
	if speller, ok := function.(Speller); ok {
		return speller.Spell(texts)
	}
	return function.Name() + "(" + strings.Join(texts, ", ") + ")"
}

func (p Printer) filter(condition Expr) string {
	if condition == nil {
		return ""
	}
	return " FILTER (WHERE " + p.Text(condition) + ")"
}

// Direction gives the words that follow a sort key, such as " ASC NULLS FIRST".
func (e *SortOrder) Direction() string {
	direction, nulls := " ASC", " NULLS LAST"
	if e.Descending {
		direction = " DESC"
	}
	if e.NullsFirst {
		nulls = " NULLS FIRST"
	}
	return direction + nulls
}

func (p Printer) window(e *WindowCall) string {
	var clauses []string
	if len(e.PartitionBy) > 0 {
		clauses = append(clauses, "PARTITION BY "+p.list(e.PartitionBy))
	}
	if len(e.OrderBy) > 0 {
		clauses = append(clauses, "ORDER BY "+p.list(Exprs(e.OrderBy)))
	}
	if frame := e.Frame; frame != nil {
		unit := "ROWS"
		if frame.Range {
			unit = "RANGE"
		}
		clauses = append(clauses, unit+" BETWEEN "+p.bound(frame.Lower)+" AND "+p.bound(frame.Upper))
	}
	return strings.Join(clauses, " ")
}

func (p Printer) bound(bound Bound) string {
	text := [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[bound.Kind]
	if bound.Signed {
		return "-" + p.Text(bound.Offset) + " FOLLOWING"
	}
	if bound.Offset != nil {
		return p.Text(bound.Offset) + text
	}
	return text
}

func (p Printer) subquery(e *Subquery) string {
	text := [...]string{"scalarsubquery(", "exists(", "listquery("}[e.Kind] + p.list(e.Outer) + ")"
	if e.Kind == InSubquery {
		return "(" + p.row(e.Values) + " IN (" + text + "))"
	}
	return text
}

// withNullsClause changes a call's text as IGNORE NULLS does in Spark.
func withNullsClause(call string, ignoreNulls bool) string {
	switch name, args, _ := strings.Cut(call, "("); {
	case ignoreNulls && name == "nth_value":
		return call + " ignore nulls"
	case ignoreNulls && (name == "first_value" || name == "last_value"):
		return strings.TrimSuffix(name, "_value") + "(" + args
	}
	return call
}

// row writes several values as the struct that Spark makes of them.
func (p Printer) row(values []Expr) string {
	texts := p.Texts(values)
	if len(values) == 1 {
		return texts[0]
	}
	for i, value := range values {
		name := fmt.Sprint("_", i)
		switch value.(type) {
		case *Attribute, *Literal, *GetField:
			name = texts[i]
		}
		texts[i] = "'" + name + "', " + texts[i]
	}
	return "named_struct(" + strings.Join(texts, ", ") + ")"
}
