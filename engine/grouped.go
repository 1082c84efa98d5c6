package engine

import (
	"slices"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// GroupedData is a DataFrame's rows in groups, waiting for Agg or one of its short forms.
type GroupedData struct {
	df   DataFrame
	keys []expr.Expr
	// pivot is nil unless Pivot was called.
	pivot       expr.Expr
	pivotValues []expr.Expr
}

// GroupBy groups the rows by columns, each a name, a Column, or a position counted from 1.
func (df DataFrame) GroupBy(columns ...any) GroupedData {
	return GroupedData{df: df, keys: df.keyColumns("GroupBy", columns, false)}
}

// Rollup groups by all of the columns, by all but the last, and so on up to a grand total.
func (df DataFrame) Rollup(columns ...any) GroupedData {
	return df.groupLevels(expr.Rollup, "Rollup", columns)
}

// Cube groups by every combination of the columns.
func (df DataFrame) Cube(columns ...any) GroupedData {
	return df.groupLevels(expr.Cube, "Cube", columns)
}

func (df DataFrame) groupLevels(kind expr.GroupingKind, method string, columns []any) GroupedData {
	sets := mapSlice(df.keyColumns(method, columns, false), func(key expr.Expr) []expr.Expr { return []expr.Expr{key} })
	return GroupedData{df: df, keys: []expr.Expr{&expr.GroupingSets{Kind: kind, Sets: sets}}}
}

// GroupingSets groups by each of sets, a slice of slices of columns. The columns that follow are all that the sets use, in order.
func (df DataFrame) GroupingSets(sets any, columns ...any) GroupedData {
	listed := mapSlice(spread([]any{sets}), func(set any) []expr.Expr { return columnList("GroupingSets", []any{set}) })
	return GroupedData{df: df, keys: []expr.Expr{&expr.GroupingSets{Sets: listed, Columns: columnList("GroupingSets", columns)}}}
}

// Agg aggregates all rows as one group. See GroupedData.Agg.
func (df DataFrame) Agg(aggregates ...any) DataFrame { return df.GroupBy().Agg(aggregates...) }

// Agg gives a row for each group: its keys, then the aggregates. It takes Columns such as Sum("pay"),
// or one map from columns to functions, such as map[string]string{"pay": "sum"}, in the order of its keys.
func (g GroupedData) Agg(aggregates ...any) DataFrame {
	if len(aggregates) == 1 {
		if entries, ok := mapEntries(aggregates[0]); ok {
			aggregates = mapSlice(entries, namedAggregate)
		}
	}
	columns := columnList("Agg", aggregates)
	if len(columns) == 0 {
		panic(sqlerr.New("CANNOT_BE_EMPTY", "Agg needs at least one aggregate."))
	}
	return g.aggregate(columns)
}

func namedAggregate(e entry) any {
	function := strings.ToLower(argument[string]("Agg", e.value))
	switch function {
	case "average", "mean":
		function = "avg"
	case "std":
		function = "stddev"
	case "size":
		function = "count"
	}
	return call(function, asColumn(argument[string]("Agg", e.key)))
}

func (g GroupedData) aggregate(columns []expr.Expr) DataFrame {
	if g.pivot != nil {
		return g.df.derive(&logical.Pivot{GroupBy: g.keys, Column: g.pivot, Values: g.pivotValues, Aggregates: columns, Child: g.df.plan()})
	}
	return g.df.derive(&logical.GroupedAggregate{GroupBy: g.keys, Aggregates: columns, Child: g.df.plan()})
}

// Count gives the number of rows in each group, in a column named "count".
func (g GroupedData) Count() DataFrame { return g.Agg(Count(1).Alias("count")) }

// Sum adds up the named columns in each group, or all numeric ones if none is named.
func (g GroupedData) Sum(names ...any) DataFrame { return g.numeric("sum", "Sum", names) }

// Avg averages the named columns in each group, or all numeric ones if none is named.
func (g GroupedData) Avg(names ...any) DataFrame { return g.numeric("avg", "Avg", names) }

// Mean is Avg.
func (g GroupedData) Mean(names ...any) DataFrame { return g.Avg(names...) }

// Min gives the least value of the named numeric columns in each group, or of all if none is named.
func (g GroupedData) Min(names ...any) DataFrame { return g.numeric("min", "Min", names) }

// Max gives the greatest value of the named numeric columns in each group, or of all if none is named.
func (g GroupedData) Max(names ...any) DataFrame { return g.numeric("max", "Max", names) }

func (g GroupedData) numeric(function, method string, names []any) DataFrame {
	columns := columnList(method, names)
	if len(columns) > 0 {
		g.df.requireNumeric(method, names)
	} else {
		for _, field := range g.df.fields() {
			if field.DataType.Kind().IsNumeric() {
				columns = append(columns, quotedCol(field.Name).node)
			}
		}
	}
	return g.aggregate(mapSlice(columns, func(column expr.Expr) expr.Expr { return expr.CallNamed(function, column) }))
}

func (df DataFrame) requireNumeric(method string, columns []any) {
	for _, field := range df.Select(columns...).fields() {
		if !field.DataType.Kind().IsNumeric() {
			panic(sqlerr.New("NOT_A_NUMERIC_COLUMN", "%s takes numeric columns, but %q is a %s.", method, field.Name, field.DataType.SimpleString()))
		}
	}
}

// Pivot makes the aggregates that follow give a column for each value of column. Listing
// the values fixes those columns, and saves the job that otherwise finds them.
func (g GroupedData) Pivot(column any, values ...any) GroupedData {
	if g.pivot != nil {
		panic(sqlerr.New("REPEATED_CLAUSE", "Pivot can be called only once on a grouping."))
	}
	if slices.ContainsFunc(g.keys, expr.Contains[*expr.GroupingSets]) {
		panic(sqlerr.New("UNSUPPORTED_FEATURE.PIVOT_AFTER_GROUP_BY", "Pivot can follow only GroupBy."))
	}
	g.pivot, g.pivotValues = asColumn(column), asValues(values)
	if len(values) == 0 || len(values) == 1 && values[0] == nil {
		g.pivotValues = g.df.distinctLiterals(Column{g.pivot})
	}
	return g
}

// distinctLiterals lists in order the values of a column that is to become columns.
func (df DataFrame) distinctLiterals(column Column) []expr.Expr {
	limit := df.SparkSession().settings().PivotMaxValues
	found := df.Select(column.Alias("value")).Distinct().Limit(limit + 1).OrderBy("value")
	rows := found.values("pivot")
	if len(rows) > limit {
		panic(sqlerr.New("LIMIT_EXCEEDED", "The column to pivot has more than %d distinct values. List those that you want, or raise spark.sql.pivotMaxValues.", limit))
	}
	return mapSlice(rows, func(row []types.Value) expr.Expr { return expr.NewLiteral(row[0], found.fields()[0].DataType) })
}
