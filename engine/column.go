package engine

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/parser"
)

// Column is an expression over the columns of a DataFrame. Col, Lit, Expr and the
// SQL functions make one. Its methods take another Column, or a Go value as a literal.
type Column struct{ node expr.Expr }

func (c Column) expression() expr.Expr {
	if c.node == nil {
		panic(invalidArgument("The Column is its zero value. Make one with Col, Lit or Expr."))
	}
	return c.node
}

// String writes the expression in SQL.
func (c Column) String() string {
	if c.node == nil {
		return "Column<>"
	}
	return "Column<'" + expr.SQL(c.node) + "'>"
}

func (c Column) operate(symbol string, other any) Column {
	return Column{expr.Operation(symbol, c.expression(), asValue(other))}
}

// apply calls a SQL function on the column and on values.
func (c Column) apply(function string, values ...any) Column {
	return call(function, slices.Insert(mapSlice(values, asValue), 0, c.expression())...)
}

// Eq is c = other, which is NULL if either side is.
func (c Column) Eq(other any) Column { return c.operate("=", other) }

// Ne is c != other, which is NULL if either side is.
func (c Column) Ne(other any) Column { return c.operate("!=", other) }

// EqNullSafe is c <=> other, under which NULL equals NULL.
func (c Column) EqNullSafe(other any) Column { return c.operate("<=>", other) }

// Lt is c < other.
func (c Column) Lt(other any) Column { return c.operate("<", other) }

// Le is c <= other.
func (c Column) Le(other any) Column { return c.operate("<=", other) }

// Gt is c > other.
func (c Column) Gt(other any) Column { return c.operate(">", other) }

// Ge is c >= other.
func (c Column) Ge(other any) Column { return c.operate(">=", other) }

// Add is c + other. An overflow is an error.
func (c Column) Add(other any) Column { return c.operate("+", other) }

// Sub is c - other. An overflow is an error.
func (c Column) Sub(other any) Column { return c.operate("-", other) }

// Mul is c * other. An overflow is an error.
func (c Column) Mul(other any) Column { return c.operate("*", other) }

// Div is c / other, which keeps the fraction of integers too. Dividing by zero is an error.
func (c Column) Div(other any) Column { return c.operate("/", other) }

// Mod is c % other, which has the sign of c.
func (c Column) Mod(other any) Column { return c.operate("%", other) }

// Pow is c raised to the power other, as a double.
func (c Column) Pow(other any) Column { return c.apply("power", other) }

// Neg is -c.
func (c Column) Neg() Column { return c.apply("negative") }

// BitwiseAND is c & other.
func (c Column) BitwiseAND(other any) Column { return c.operate("&", other) }

// BitwiseOR is c | other.
func (c Column) BitwiseOR(other any) Column { return c.operate("|", other) }

// BitwiseXOR is c ^ other.
func (c Column) BitwiseXOR(other any) Column { return c.operate("^", other) }

// And is c AND other.
func (c Column) And(other any) Column {
	return Column{&expr.And{Left: c.expression(), Right: asValue(other)}}
}

// Or is c OR other.
func (c Column) Or(other any) Column {
	return Column{&expr.Or{Left: c.expression(), Right: asValue(other)}}
}

// Not is NOT c.
func (c Column) Not() Column { return Column{&expr.Not{Child: c.expression()}} }

// IsNull is c IS NULL.
func (c Column) IsNull() Column { return Column{&expr.IsNull{Child: c.expression()}} }

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Column { return Column{&expr.IsNull{Child: c.expression(), Negated: true}} }

// IsNaN is true where c is not a number.
func (c Column) IsNaN() Column { return c.apply("isnan") }

// IsIn is c IN (values…). It takes the values, one slice of them, or a DataFrame of one column.
func (c Column) IsIn(values ...any) Column {
	if len(values) == 1 {
		if query, ok := values[0].(dataFrameOrDataset); ok {
			return frameOf(query).subquery(expr.InSubquery, c.expression())
		}
	}
	return Column{&expr.In{Value: c.expression(), List: asValues(values)}}
}

// Between is lower <= c AND c <= upper.
func (c Column) Between(lower, upper any) Column { return c.Ge(lower).And(c.Le(upper)) }

// Contains is true where the string c holds other.
func (c Column) Contains(other any) Column { return c.apply("contains", other) }

// StartsWith is true where the string c starts with prefix.
func (c Column) StartsWith(prefix any) Column { return c.apply("startswith", prefix) }

// EndsWith is true where the string c ends with suffix.
func (c Column) EndsWith(suffix any) Column { return c.apply("endswith", suffix) }

// Like is c LIKE pattern, in which % stands for any text and _ for one character.
func (c Column) Like(pattern any) Column { return c.apply("like", pattern) }

// ILike is Ilike.
func (c Column) ILike(pattern any) Column { return c.Ilike(pattern) }

// Ilike is Like without regard to case.
func (c Column) Ilike(pattern any) Column { return c.apply("ilike", pattern) }

// RLike is Rlike.
func (c Column) RLike(pattern any) Column { return c.Rlike(pattern) }

// Rlike is true where a Java regular expression matches some part of c.
func (c Column) Rlike(pattern any) Column { return c.apply("rlike", pattern) }

// Substr is length characters of c from the position start, counted from 1.
func (c Column) Substr(start, length any) Column { return c.apply("substr", start, length) }

// GetItem is an array's element, counted from 0, or a map's value for a key.
func (c Column) GetItem(key any) Column {
	return Column{&expr.Extract{Child: c.expression(), Key: asValue(key)}}
}

// GetField is a struct's field.
func (c Column) GetField(name string) Column { return c.GetItem(name) }

// WithField is the struct c with a field added or replaced. Dots in name reach into nested structs.
func (c Column) WithField(name string, value any) Column {
	return Column{&expr.UpdateField{Struct: c.expression(), Path: must(parser.ColumnName(name)), Value: asValue(value)}}
}

// DropFields is the struct c without the named fields.
func (c Column) DropFields(names ...any) Column {
	for _, name := range stringList("DropFields", names) {
		c = Column{&expr.UpdateField{Struct: c.expression(), Path: must(parser.ColumnName(name))}}
	}
	return c
}

// Alias names the column. A generator such as Explode takes a name for each column that it gives.
func (c Column) Alias(names ...any) Column {
	child, list := expr.Unalias(c.expression()), stringList("Alias", names)
	switch len(list) {
	case 0:
		panic(invalidArgument("Alias needs a name."))
	case 1:
		return Column{&expr.Alias{Child: child, Name: list[0]}}
	}
	return Column{&expr.MultiAlias{Child: child, Names: list}}
}

// As is Alias.
func (c Column) As(names ...any) Column { return c.Alias(names...) }

// Name is Alias.
func (c Column) Name(names ...any) Column { return c.Alias(names...) }

// Cast converts c to a DataType, or to one named in DDL such as "decimal(9,2)". A value that does not convert is an error.
func (c Column) Cast(to any) Column {
	return Column{&expr.Cast{Child: c.expression(), To: asType("Cast", to)}}
}

// AsType is Cast.
func (c Column) AsType(to any) Column { return c.Cast(to) }

// TryCast is Cast, but gives NULL for a value that does not convert.
func (c Column) TryCast(to any) Column {
	return Column{&expr.Cast{Child: c.expression(), To: asType("TryCast", to), Try: true}}
}

func (c Column) sorted(descending, nullsFirst bool) Column {
	return Column{&expr.SortOrder{Child: sortOrder(c.expression()).Child, Descending: descending, NullsFirst: nullsFirst}}
}

func sortOrder(key expr.Expr) *expr.SortOrder {
	if order, ok := key.(*expr.SortOrder); ok {
		return order
	}
	return expr.Ascending(key)
}

// Asc sorts by c upwards, with NULL first.
func (c Column) Asc() Column { return c.AscNullsFirst() }

// AscNullsFirst sorts by c upwards, with NULL first.
func (c Column) AscNullsFirst() Column { return c.sorted(false, true) }

// AscNullsLast sorts by c upwards, with NULL last.
func (c Column) AscNullsLast() Column { return c.sorted(false, false) }

// Desc sorts by c downwards, with NULL last.
func (c Column) Desc() Column { return c.DescNullsLast() }

// DescNullsFirst sorts by c downwards, with NULL first.
func (c Column) DescNullsFirst() Column { return c.sorted(true, true) }

// DescNullsLast sorts by c downwards, with NULL last.
func (c Column) DescNullsLast() Column { return c.sorted(true, false) }

func (c Column) openBranches(method string) []expr.Branch {
	cases, ok := c.expression().(*expr.CaseWhen)
	if !ok || cases.Else != nil {
		panic(invalidArgument("%s can only follow When, and not once Otherwise has.", method))
	}
	return slices.Clip(cases.Branches)
}

// When adds a branch to a Column that the function When began.
func (c Column) When(condition Column, value any) Column {
	branch := expr.Branch{When: condition.expression(), Then: asValue(value)}
	return Column{&expr.CaseWhen{Branches: append(c.openBranches("When"), branch)}}
}

// Otherwise gives the value where no condition of When holds. Without it that is NULL.
func (c Column) Otherwise(value any) Column {
	return Column{&expr.CaseWhen{Branches: c.openBranches("Otherwise"), Else: asValue(value)}}
}

// Over computes an aggregate or window function for each row, over the rows of its window. With none, that is all rows.
func (c Column) Over(window ...WindowSpec) Column {
	spec := optional("Over", window, WindowSpec{})
	return Column{&expr.WindowCall{Function: c.expression(), PartitionBy: spec.partitionBy, OrderBy: spec.orderBy, Frame: spec.frame}}
}

// Transform returns f(c), so that a function of your own can take its place in a chain.
func (c Column) Transform(f func(Column) Column) Column { return f(c) }
