package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// DataFrameStatFunctions has a DataFrame's statistical methods, which the DataFrame also has itself.
type DataFrameStatFunctions interface {
	// ApproxQuantile gives a numeric column's quantiles.
	ApproxQuantile(column string, probabilities []float64, relativeError float64) []float64
	// Corr gives the Pearson correlation of two numeric columns.
	Corr(first, second string, method ...string) float64
	// Cov gives the sample covariance of two numeric columns.
	Cov(first, second string) float64
	// Crosstab counts the rows for each pair of values.
	Crosstab(rows, columns string) DataFrame
	// FreqItems finds each column's frequent values.
	FreqItems(columns any, support ...float64) DataFrame
	// SampleBy samples the rows with a fraction for each value of a column.
	SampleBy(column, fractions any, seed ...any) DataFrame
}

// Stat gives the statistical methods.
func (df DataFrame) Stat() DataFrameStatFunctions { return df }

// ApproxQuantile gives a numeric column's value at each of probabilities, from 0 to 1, leaving out NULL and NaN.
// A value's rank is within relativeError of the one asked for. A column without values gives none.
func (df DataFrame) ApproxQuantile(column string, probabilities []float64, relativeError float64) []float64 {
	if df.requireNumeric("ApproxQuantile", []any{column}); !(relativeError >= 0) {
		panic(invalidArgument("The relative error cannot be %v.", relativeError))
	}
	value, accuracy := Col(column).Cast(DoubleType), int(max(1, min(math.Ceil(1/relativeError), math.MaxInt32)))
	quantiles := df.Filter(value.IsNaN().Not()).Agg(value.apply("percentile_approx", probabilities, accuracy))
	return quantiles.First().GetAs[[]float64](0)
}

// Corr gives the Pearson correlation of two numeric columns. As in Spark, NULL counts as 0, unlike in the function Corr.
func (df DataFrame) Corr(first, second string, method ...string) float64 {
	if name := optional("Corr", method, "pearson"); name != "pearson" {
		panic(sqlerr.New("VALUE_NOT_PEARSON", "Corr knows only the method \"pearson\", not %q.", name))
	}
	return df.pairStatistic("corr", "Corr", first, second, math.NaN())
}

// Cov gives the sample covariance of two numeric columns. As in Spark, NULL counts as 0.
func (df DataFrame) Cov(first, second string) float64 {
	return df.pairStatistic("covar_samp", "Cov", first, second, 0)
}

func (df DataFrame) pairStatistic(function, method, first, second string, undefined float64) float64 {
	df.requireNumeric(method, []any{first, second})
	number := func(name string) Column { return Col(name).Cast(DoubleType).apply("coalesce", 0.0) }
	return df.Agg(number(first).apply(function, number(second)).apply("coalesce", undefined)).First().GetDouble(0)
}

// Crosstab counts the rows for each pair of values: it has a row for each value of one column, and a column for each of the other.
func (df DataFrame) Crosstab(rows, columns string) DataFrame {
	label := func(name string) Column { return Col(name).Cast(StringType).apply("coalesce", "null") }
	return df.GroupBy(label(rows).Alias(rows + "_" + columns)).Pivot(label(columns).apply("replace", "`", "")).Count().Na().Fill(0)
}

// FreqItems gives one row, with an array for each column of the values in more than
// a share support of the rows (0.01 by default), commonest first. Unlike Spark's, it has no false positives.
func (df DataFrame) FreqItems(names any, support ...float64) DataFrame {
	columns := stringList("FreqItems", []any{names})
	share := optional("FreqItems", support, 0.01)
	if !(share >= 1e-4 && share <= 1) {
		panic(invalidArgument("The support of FreqItems is from 0.0001 to 1, not %v.", share))
	}
	least, fields := share*float64(df.Count()), df.Select(columns).fields()
	items := make([]Column, len(fields))
	for i, field := range fields {
		counts := df.GroupBy(Col(columns[i]).Alias("item")).Count()
		found := counts.Filter(Col("count").Gt(least)).OrderBy(Desc("count"), "item").values("freqItems")
		list := mapSlice(found, func(row []types.Value) types.Value { return row[0] })
		items[i] = Column{expr.NewLiteral(list, &ArrayType{Element: field.DataType, ContainsNull: field.Nullable})}.Alias(columns[i] + "_freqItems")
	}
	return df.derive(logical.OneRow()).Select(items)
}

// SampleBy keeps each row with the probability that the map fractions gives for its value of column, or else 0. A seed may follow.
func (df DataFrame) SampleBy(column, fractions any, seed ...any) DataFrame {
	strata, ok := mapEntries(fractions)
	if !ok {
		panic(wrongType("SampleBy", "a map from values to fractions", fractions))
	}
	chance := When(Lit(false), 0.0)
	for _, stratum := range strata {
		fraction := argument[float64]("SampleBy", stratum.value)
		if !(fraction >= 0 && fraction <= 1) {
			panic(invalidArgument("The fractions of SampleBy are from 0 to 1, not %v.", fraction))
		}
		chance = chance.When(Column{asColumn(column)}.EqNullSafe(stratum.key), fraction)
	}
	return df.Filter(Lit(keyword(trailing("SampleBy", seed, 1), 0, rand.Int())).apply("rand").Lt(chance.Otherwise(0.0)))
}

// Describe gives the count, mean, standard deviation, minimum and maximum of the named columns, or of all numeric and string ones.
func (df DataFrame) Describe(columns ...any) DataFrame {
	if len(spread(columns)) > 0 {
		df = df.Select(columns...)
	}
	return df.Summary("count", "mean", "stddev", "min", "max")
}

// Summary gives statistics of each numeric and string column, as text: "count", "mean", "stddev", "min", "max",
// "count_distinct", "approx_count_distinct", and percentiles such as "75%". By default, the first five and the quartiles.
func (df DataFrame) Summary(statistics ...any) DataFrame {
	names := stringList("Summary", statistics)
	if len(names) == 0 {
		names = []string{"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"}
	}
	source, columns := df.byPosition()
	unpivot := &logical.Unpivot{KeepRest: true, LabelName: "summary", Groups: make([]logical.UnpivotGroup, len(names))}
	var aggregates []Column
	for c, field := range df.fields() {
		if family := typeFamily(field.DataType); family != types.Double && family != types.String {
			continue
		}
		unpivot.ValueNames = append(unpivot.ValueNames, field.Name)
		for i, name := range names {
			cell := strconv.Itoa(len(aggregates))
			aggregates = append(aggregates, statistic(name, columns[c], field.DataType).Cast(StringType).Alias(cell))
			unpivot.Groups[i] = logical.UnpivotGroup{Label: name, Columns: append(unpivot.Groups[i].Columns, quotedCol(cell).node)}
		}
	}
	if aggregates == nil {
		return df.SparkSession().CreateDataFrame(names, "summary STRING NOT NULL")
	}
	unpivot.Child = source.Agg(aggregates).plan()
	// Spark calls every column nullable, as the result of nullif is.
	return df.derive(unpivot).replaceColumns(func(_ StructField, column Column) Column { return column.apply("nullif", nil) })
}

func statistic(name string, column Column, t DataType) Column {
	number := column
	if t == StringType {
		number = column.TryCast(DoubleType)
	}
	name = strings.ToLower(name)
	if digits, isPercentile := strings.CutSuffix(name, "%"); isPercentile {
		if percent, err := strconv.ParseFloat(digits, 64); err == nil && percent >= 0 && percent <= 100 {
			return number.apply("percentile_approx", percent/100)
		}
	}
	switch {
	case name == "mean", name == "stddev":
		return number.apply(name)
	case name == "count_distinct":
		return CountDistinct(column)
	case slices.Contains([]string{"count", "min", "max", "approx_count_distinct"}, name):
		return column.apply(name)
	}
	panic(sqlerr.New("UNRECOGNIZED_STATISTIC", "%q is not a statistic that Summary knows.", name))
}

// Transpose swaps rows and columns. The values of the index column, by default the first, name the new
// columns, in order; the other columns, which must have a common type, become rows under "key". It runs the query.
func (df DataFrame) Transpose(indexColumn ...any) DataFrame {
	if len(df.fields()) == 0 {
		return df
	}
	index := Column{asColumn(optional("Transpose", indexColumn, any(quotedCol(df.fields()[0].Name))))}
	limit := df.SparkSession().settings().TransposeMaxValues
	rest := df.Drop(index)
	var common DataType = StringType
	if len(rest.fields()) > 0 {
		var ok bool
		if common, ok = types.CommonWithoutStrings(types.Children(rest.Schema())...); !ok {
			panic(sqlerr.New("TRANSPOSE_NO_LEAST_COMMON_TYPE", "Transpose needs columns with a common type, unlike %s.", rest.Schema().ToDDL()))
		}
	}
	cells := mapSlice(rest.Columns(), func(name string) Column { return quotedCol(name).Cast(common) })
	rows := df.Filter(index.IsNotNull()).OrderBy(index).Select(append(cells, index.Cast(StringType))).Limit(limit + 1).values("transpose")
	if len(rows) > limit {
		panic(sqlerr.New("TRANSPOSE_EXCEED_ROW_LIMIT", "Transpose takes at most %d rows. Raise spark.sql.transposeMaxValues for more.", limit))
	}
	table := &logical.LocalRelation{Attributes: []*expr.Attribute{expr.NewAttribute("key", StringType, false)}}
	for _, row := range rows {
		table.Attributes = append(table.Attributes, expr.NewAttribute(row[len(cells)].(string), common, true))
	}
	for i, name := range rest.Columns() {
		table.Rows = append(table.Rows, append([]types.Value{name}, mapSlice(rows, func(row []types.Value) types.Value { return row[i] })...))
	}
	return df.derive(table)
}
