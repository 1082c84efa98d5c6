package engine

import (
	"maps"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
)

// Select computes the columns given, each a Column or a name.
func (df DataFrame) Select(columns ...any) DataFrame {
	return df.derive(&logical.Project{List: mapSlice(columnList("Select", columns), nameCasts), Child: df.plan()})
}

// nameCasts lets a column keep its name through a chain of casts, as it does in Spark's DataFrames but not in its SQL.
func nameCasts(column expr.Expr) expr.Expr {
	inner, casts := column, 0
	for cast, ok := inner.(*expr.Cast); ok; cast, ok = inner.(*expr.Cast) {
		inner, casts = cast.Child, casts+1
	}
	if name, ok := inner.(*expr.UnresolvedAttribute); ok && casts > 1 {
		return &expr.Alias{Child: column, Name: name.Parts[len(name.Parts)-1]}
	}
	return column
}

// SelectExpr is Select with expressions in SQL, such as "price * 2 AS double".
func (df DataFrame) SelectExpr(expressions ...any) DataFrame {
	return df.Select(mapSlice(stringList("SelectExpr", expressions), Expr))
}

// WithColumn adds a column, or replaces the one with that name.
func (df DataFrame) WithColumn(name string, column Column) DataFrame {
	return df.WithColumns(map[string]Column{name: column})
}

// WithColumns adds or replaces several columns at once. New ones come in the order of their names.
func (df DataFrame) WithColumns(columns map[string]Column) DataFrame {
	var aliases []*expr.Alias
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		aliases = append(aliases, columns[name].Alias(name).node.(*expr.Alias))
	}
	return df.derive(&logical.WithColumns{Columns: aliases, Child: df.plan()})
}

// WithColumnRenamed renames a column. If there is none with that name, nothing changes.
func (df DataFrame) WithColumnRenamed(existing, name string) DataFrame {
	return df.derive(&logical.Rename{From: []string{existing}, To: []string{name}, Child: df.plan()})
}

// WithColumnsRenamed renames the columns that are keys of names, all at once, so that two may swap.
func (df DataFrame) WithColumnsRenamed(names map[string]string) DataFrame {
	existing := slices.Sorted(maps.Keys(names))
	// A Go map has no order to apply them in, so each goes through a name that no other can have.
	interim := mapSlice(existing, func(name string) string { return "\x00" + name })
	final := mapSlice(existing, func(name string) string { return names[name] })
	return df.derive(&logical.Rename{From: slices.Concat(existing, interim), To: slices.Concat(interim, final), Child: df.plan()})
}

// Drop leaves out columns, each a name or a Column. One that is not there is ignored.
func (df DataFrame) Drop(columns ...any) DataFrame {
	drop := &logical.Drop{Child: df.plan()}
	for _, column := range spread(columns) {
		if name, ok := column.(string); ok {
			drop.Names = append(drop.Names, name)
		} else {
			drop.Columns = append(drop.Columns, columnList("Drop", []any{column})...)
		}
	}
	return df.derive(drop)
}

// ToDF returns the rows as a DataFrame and, if names are given, renames all columns in order.
func (df DataFrame) ToDF(names ...any) DataFrame {
	if len(names) == 0 {
		return df
	}
	return df.derive(&logical.ToDF{Names: stringList("ToDF", names), Child: df.plan()})
}

// To picks, orders and casts columns by name to match a schema: a StructType or DDL.
func (df DataFrame) To(schema any) DataFrame {
	return df.derive(&logical.ToSchema{Schema: asSchema("To", schema), Child: df.plan()})
}

// Alias names the DataFrame, so that Col("name.column") tells its columns from another's.
func (df DataFrame) Alias(name string) DataFrame {
	return df.derive(&logical.SubqueryAlias{Name: name, Child: df.plan()})
}

// Transform returns f(df), so that a function of your own can take its place in a chain.
func (df DataFrame) Transform(f func(DataFrame) DataFrame) DataFrame { return f(df) }

// Unpivot turns columns into rows: each row has the ids, the name of one of the values under
// variableName, and its value under valueName. ids and values are each a column or a slice
// of them; nil values are all other columns.
func (df DataFrame) Unpivot(ids, values any, variableName, valueName string) DataFrame {
	unpivot := &logical.Unpivot{IDs: columnList("Unpivot", []any{ids}), LabelName: variableName, ValueNames: []string{valueName}, Child: df.plan()}
	if values != nil {
		unpivot.Groups = mapSlice(columnList("Unpivot", []any{values}), func(column expr.Expr) logical.UnpivotGroup {
			return logical.UnpivotGroup{Columns: []expr.Expr{column}}
		})
	}
	return df.derive(unpivot)
}

// Melt is Unpivot.
func (df DataFrame) Melt(ids, values any, variableName, valueName string) DataFrame {
	return df.Unpivot(ids, values, variableName, valueName)
}
