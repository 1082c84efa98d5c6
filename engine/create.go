package engine

import (
	"reflect"

	"github.com/apache/arrow/go/v17/arrow"

	"gospark/engine/internal/column"
	"gospark/engine/internal/driver"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/interchange"
	"gospark/plans/logical"
)

// Range gives a BIGINT column "id" that counts up to an end, which it leaves out:
// Range(end), Range(start, end), Range(start, end, step) or Range(start, end, step, partitions).
func (s *SparkSession) Range(args ...any) DataFrame { return s.newDataFrame(rangeOf(args)) }

func rangeOf(args []any) *logical.Range {
	if len(args) == 1 {
		args = []any{0, args[0]}
	}
	bounds := trailing("Range", args, 4)
	plan := &logical.Range{Start: argument[int64]("Range", bounds.at(0)), End: argument[int64]("Range", bounds.at(1)), Step: keyword(bounds, 2, int64(1))}
	if plan.Step == 0 {
		panic(invalidArgument("The step of a Range cannot be 0."))
	}
	if bounds.at(3) != nil {
		plan.Slices = partitionCount("Range", argument[int]("Range", bounds.at(3)))
	}
	return plan
}

// CreateDataFrame copies Go data into a DataFrame.
//
// data is a slice or an RDD of rows, each a []any, a Row, a struct, a map by column name or a single value;
// or an Arrow Record, []Record, Table or RecordReader. The schema is the columns' names as a []string,
// DDL such as "id BIGINT, name STRING", or a StructType. Types that it does not give come from the data.
func (s *SparkSession) CreateDataFrame(data any, schema ...any) DataFrame {
	var names []string
	var given *StructType
	if described := optional("CreateDataFrame", schema, nil); isList(described) {
		names = stringList("CreateDataFrame", []any{described})
	} else if described != nil {
		given = rowSchema(described)
	}
	if r, ok := asUntyped(data); ok {
		return s.createFromRDD(r, names, given)
	}
	if interchange.IsArrow(data) {
		return s.createFromArrow(data, names, given)
	}
	if !isList(data) {
		panic(wrongType("CreateDataFrame", "a slice of rows, an RDD or Arrow records", data))
	}
	rows := reflect.ValueOf(data)
	if given == nil {
		given = must(encoder.InferSchema(rows, names))
	}
	return s.encode(rows, given)
}

// rowSchema also takes the type of a single column, as PySpark does.
func rowSchema(described any) *StructType {
	var dataType DataType
	if Try(func() { dataType = asType("CreateDataFrame", described) }) != nil {
		return asSchema("CreateDataFrame", described)
	}
	if schema, ok := dataType.(*StructType); ok {
		return schema
	}
	return NewStructType().Add("value", dataType)
}

// createTyped takes its schema from the type of a slice alone.
func (s *SparkSession) createTyped(slice any) DataFrame {
	rows := reflect.ValueOf(slice)
	if rows.Type().Elem() == reflect.TypeFor[Row]() {
		return s.CreateDataFrame(slice)
	}
	serializer := must(encoder.NewSerializer(rows.Type().Elem()))
	return s.fromColumns(serializer.Schema(), must(serializer.Rows(rows, new(column.Scratch))))
}

func (s *SparkSession) encoder() *encoder.Encoder {
	return &encoder.Encoder{TimeZone: s.settings().TimeZone}
}

func (s *SparkSession) encode(rows reflect.Value, schema *StructType) DataFrame {
	return s.fromColumns(schema, must(s.encoder().Columns(rows, schema)))
}

// fromColumns takes a vector of structs on the Go heap.
func (s *SparkSession) fromColumns(schema *StructType, rows *column.Vector) DataFrame {
	if len(schema.Fields) == 0 {
		return s.Range(rows.Len).Select()
	}
	return s.newDataFrame(driver.LocalTable(schema, rows.Children))
}

func (s *SparkSession) createFromArrow(records any, names []string, given *StructType) DataFrame {
	schema, rows, err := interchange.Import(records)
	check(err)
	return conformed(s.fromColumns(schema, rows), names, given)
}

// conformed gives a DataFrame's columns names, or a schema, either of which may be nil.
func conformed(df DataFrame, names []string, given *StructType) DataFrame {
	if given != nil {
		names = given.FieldNames()
	}
	if names != nil {
		df = df.ToDF(names)
	}
	if given != nil {
		df = df.To(given)
	}
	return df
}

// LocalCheckpoint runs the query, and returns its rows as a DataFrame that no longer depends on it.
// That cuts a plan that has grown in a loop. The rows stay on the Go heap until the result is unreachable,
// or on a cluster's executors until the session ends.
// Spark's eager and storageLevel arguments change nothing.
func (df DataFrame) LocalCheckpoint(eagerAndLevel ...any) DataFrame {
	checkCount("LocalCheckpoint", len(eagerAndLevel), 2)
	if cluster := df.checked().session.cluster(); cluster != nil {
		return df.derive(must(cluster.Checkpoint(df.context(), df.plan())))
	}
	schema := df.checked().schema
	builder := column.NewBuilder(schema)
	df.run("localCheckpoint", func(batch *column.Batch) error {
		builder.AppendSpan(&column.Vector{Type: schema, Len: batch.Rows, Children: batch.Columns}, column.Span{Len: int32(batch.Rows)})
		return nil
	})
	return df.SparkSession().fromColumns(schema, builder.Vector())
}

// Checkpoint is LocalCheckpoint: with one process, a copy on disk would outlive nothing.
func (df DataFrame) Checkpoint(eager ...bool) DataFrame {
	return df.LocalCheckpoint(optional("Checkpoint", eager, true))
}

// EmptyDataFrame has no columns and no rows.
func (s *SparkSession) EmptyDataFrame() DataFrame { return s.newDataFrame(&logical.LocalRelation{}) }

// ToJSON gives each row as a JSON object.
func (df DataFrame) ToJSON() Dataset[string] {
	return Dataset[string]{df.Select(Col("*").apply("struct").apply("to_json").Alias("value"))}
}

// ToArrow runs the query, and returns its rows as an Arrow table on the Go heap.
func (df DataFrame) ToArrow() arrow.Table {
	exporter := interchange.NewExporter(df.checked().schema)
	df.run("toArrow", exporter.Append)
	return exporter.Table()
}
