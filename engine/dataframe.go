package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"gospark/engine/internal/backend"
	"gospark/engine/internal/encoder"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
)

// DataFrame is a table with named columns. It never changes, and it is lazy: its methods
// check their columns at once and give a new DataFrame, but only an action, such as
// Show, Count, Collect or a write, reads any rows.
type DataFrame struct{ state *frameState }

type frameState struct {
	session *SparkSession
	// backend made the frame. It is no longer the session's if that has moved to or from a cluster.
	backend backend.Backend
	frame   *logical.Frame
	schema  *StructType
	// incomplete is why a plan that reads an Outer column cannot be used outside a subquery. It then has no schema.
	incomplete error
}

// dataFrameOrDataset is a DataFrame or a Dataset of any type.
type dataFrameOrDataset interface{ ToDF(names ...any) DataFrame }

func frameOf(rows dataFrameOrDataset) DataFrame {
	if pointer, ok := rows.(*DataFrame); rows == nil || ok && pointer == nil {
		panic(invalidArgument("The DataFrame is nil."))
	}
	return rows.ToDF()
}

var lastFrameID atomic.Int64

// newDataFrame analyzes plan, so that a mistake fails at the call that made it.
func (s *SparkSession) newDataFrame(plan logical.Plan) DataFrame {
	unresolved := &logical.Frame{ID: lastFrameID.Add(1), Child: plan}
	frame, schema, err := s.engine().Analyze(s.context(), unresolved)
	if isUnresolvedColumn(err) && readsOuterColumn(plan) {
		return DataFrame{&frameState{session: s, backend: s.backend, frame: unresolved, incomplete: err}}
	}
	check(err)
	return DataFrame{&frameState{session: s, backend: s.backend, frame: frame, schema: schema}}
}

// assigned is enough to build on a DataFrame, and checked is needed to use it.
func (df DataFrame) assigned() *frameState {
	if df.state == nil {
		panic(invalidArgument("The DataFrame is its zero value: nothing has been assigned to it."))
	}
	return df.state
}

func (df DataFrame) checked() *frameState {
	check(df.assigned().incomplete)
	return df.state
}

func (df DataFrame) plan() *logical.Frame {
	if state := df.assigned(); state.backend != state.session.backend {
		panic(errMoved())
	}
	return df.state.frame
}

func (df DataFrame) fields() []StructField              { return df.checked().schema.Fields }
func (df DataFrame) engine() backend.Backend            { return df.checked().session.engine() }
func (df DataFrame) context() context.Context           { return df.SparkSession().context() }
func (df DataFrame) derive(plan logical.Plan) DataFrame { return df.SparkSession().newDataFrame(plan) }

// SparkSession returns the session that made the DataFrame.
func (df DataFrame) SparkSession() *SparkSession { return df.assigned().session }

// Schema describes the columns.
func (df DataFrame) Schema() *StructType { return encoder.Clone(df.checked().schema).(*StructType) }

// Columns lists the names of the columns, in order.
func (df DataFrame) Columns() []string { return df.checked().schema.FieldNames() }

// Dtypes lists each column's name and the name of its type.
func (df DataFrame) Dtypes() [][2]string {
	return mapSlice(df.fields(), func(field StructField) [2]string { return [2]string{field.Name, field.DataType.SimpleString()} })
}

// String lists the columns, as in DataFrame[id: bigint]. It reads no rows.
func (df DataFrame) String() string {
	if df.state == nil || df.state.incomplete != nil {
		return "DataFrame(unresolved)"
	}
	return "DataFrame[" + strings.Join(mapSlice(df.Dtypes(), func(pair [2]string) string { return pair[0] + ": " + pair[1] }), ", ") + "]"
}

// Col refers to a column of this very DataFrame, which tells the sides of a join apart.
func (df DataFrame) Col(name string) Column {
	column := Column{must(parser.Column(name, df.plan()))}
	if strings.Contains(name, ".") || !slices.ContainsFunc(df.fields(), func(field StructField) bool { return field.Name == name }) {
		df.Select(column) // fails if there is no such column
	}
	return column
}

// ColRegex stands for the columns whose names match a regular expression in backticks, as in "`price_.*`".
func (df DataFrame) ColRegex(pattern string) Column {
	if len(pattern) < 3 || pattern[0] != '`' || pattern[len(pattern)-1] != '`' {
		return df.Col(pattern)
	}
	return Column{&expr.Star{Pattern: pattern[1 : len(pattern)-1], Frame: df.plan().ID}}
}

// SameSemantics reports whether two DataFrames have the same plan but for the names of their columns.
func (df DataFrame) SameSemantics(other dataFrameOrDataset) bool {
	return must(df.engine().SameSemantics(df.context(), df.plan(), frameOf(other).checked().frame))
}

// SemanticHash is equal for DataFrames that have SameSemantics, and may be for others.
func (df DataFrame) SemanticHash() int {
	if cluster := df.checked().session.cluster(); cluster != nil {
		return must(cluster.SemanticHash(df.context(), df.plan()))
	}
	return int(logical.ResultHash(df.plan().Analyzed))
}

// IsLocal reports whether the rows are at hand without a job, as those of VALUES and of commands are.
func (df DataFrame) IsLocal() bool {
	if cluster := df.checked().session.cluster(); cluster != nil {
		return must(cluster.IsLocal(df.context(), df.plan()))
	}
	plan := df.plan().Analyzed
	for frame, ok := plan.(*logical.Frame); ok; frame, ok = plan.(*logical.Frame) {
		plan = frame.Child
	}
	_, local := plan.(*logical.LocalRelation)
	return local
}

// InputFiles lists the files that the DataFrame reads.
func (df DataFrame) InputFiles() []string {
	return must(df.engine().InputFiles(df.context(), df.plan()))
}

// IsStreaming is false: Go-Spark has no streams.
func (df DataFrame) IsStreaming() bool { return false }

// sameName compares the names of columns as the session does.
func (s *SparkSession) sameName(a, b string) bool {
	return a == b || strings.EqualFold(a, b) && !s.settings().CaseSensitive
}

// byPosition gives a reference to each column, and the DataFrame to use them on:
// df itself, unless some of its columns share a name.
func (df DataFrame) byPosition() (DataFrame, []Column) {
	names, seen := df.Columns(), map[string]bool{}
	for _, name := range names {
		seen[strings.ToLower(name)] = true
	}
	if len(seen) < len(names) {
		for i := range names {
			names[i] = fmt.Sprint("_", i)
		}
		df = df.ToDF(names)
	}
	return df, mapSlice(names, quotedCol)
}

// withNamesOf undoes the renaming that byPosition may have done to original.
func (df DataFrame) withNamesOf(original DataFrame) DataFrame {
	if slices.Equal(df.Columns(), original.Columns()) {
		return df
	}
	return df.ToDF(original.Columns())
}

// replaceColumns keeps the columns' names and order, and puts in place of each what change gives for it.
func (df DataFrame) replaceColumns(change func(StructField, Column) Column) DataFrame {
	source, columns := df.byPosition()
	for i, field := range df.fields() {
		if changed := change(field, columns[i]); changed != columns[i] || source != df {
			columns[i] = changed.Alias(field.Name)
		}
	}
	return source.Select(columns)
}
