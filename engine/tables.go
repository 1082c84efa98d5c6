package engine

import (
	"cmp"

	"gospark/engine/internal/backend"
	"gospark/engine/internal/connect"
)

// The readers and writers that only a Spark cluster has.

const (
	noTables  = "which has no permanent tables. Write files, or use CreateOrReplaceTempView"
	useFormat = "which has Parquet, CSV, JSON, text and Arrow"
)

// XML reads XML files, on a cluster. The option "rowTag" names the element of a row.
func (r *DataFrameReader) XML(pathsAndKeywords ...any) DataFrame {
	r.session.requireCluster("the format XML", useFormat)
	return r.Format("xml").load("XML", pathsAndKeywords, "rowTag schema")
}

// JDBC reads a database's table, on a cluster: JDBC(url, table), with a map of properties after them if need be.
func (r *DataFrameReader) JDBC(urlTableAndProperties ...any) DataFrame {
	r.session.requireCluster("the format JDBC", useFormat)
	r.options.setDatabase(trailing("JDBC", urlTableAndProperties, 3), 2)
	return r.Format("jdbc").Load()
}

func (o *fileOptions) setDatabase(args keywords, properties int) {
	if args.at(properties) != nil {
		o.setAll(args.at(properties))
	}
	o.set("url", argument[string]("JDBC", args.at(0)))
	o.set("dbtable", argument[string]("JDBC", args.at(1)))
}

// ORC writes ORC files, on a cluster. The path may be followed by the Mode, the columns to partition by and the compression.
func (w *DataFrameWriter) ORC(pathAndKeywords ...any) {
	w.df.SparkSession().requireCluster("writing ORC", useFormat)
	w.Format("orc").saveFirst("ORC", pathAndKeywords, "mode partitionBy compression")
}

// XML writes XML files, on a cluster. The path may be followed by the element of a row, and the Mode.
func (w *DataFrameWriter) XML(pathAndKeywords ...any) {
	w.df.SparkSession().requireCluster("the format XML", useFormat)
	w.Format("xml").saveFirst("XML", pathAndKeywords, "rowTag mode")
}

// JDBC writes to a database's table, on a cluster: JDBC(url, table), with the Mode and a map of properties after them if need be.
func (w *DataFrameWriter) JDBC(urlTableModeAndProperties ...any) {
	w.df.SparkSession().requireCluster("the format JDBC", useFormat)
	args := trailing("JDBC", urlTableModeAndProperties, 4)
	w.options.setDatabase(args, 3)
	w.Format("jdbc").Mode(keyword(args, 2, w.mode)).Save()
}

// SaveAsTable writes a table of the cluster's catalog. Its name may be followed by a format, the Mode and the columns to partition by.
func (w *DataFrameWriter) SaveAsTable(nameAndKeywords ...any) {
	w.df.SparkSession().requireCluster("SaveAsTable", noTables)
	name := argument[string]("SaveAsTable", keywords{args: nameAndKeywords}.at(0))
	w.applyKeywords("SaveAsTable", nameAndKeywords[1:], "format mode partitionBy")
	w.write(backend.Destination{Table: name, Format: cmp.Or(w.format, w.df.SparkSession().settings().DefaultFormat), Options: w.options})
}

// InsertInto adds the rows to a table of the cluster's catalog, matching columns by position. If true follows its name, they replace its rows.
func (w *DataFrameWriter) InsertInto(nameAndOverwrite ...any) {
	w.df.SparkSession().requireCluster("InsertInto", noTables)
	args := trailing("InsertInto", nameAndOverwrite, 2)
	if args.at(1) != nil {
		w.Mode(map[bool]string{false: "append", true: "overwrite"}[keyword(args, 1, false)])
	}
	w.write(backend.Destination{Table: argument[string]("InsertInto", args.at(0)), Insert: true, Options: w.options})
}

// BucketBy makes SaveAsTable hash the rows into a number of buckets, by the columns that follow it.
func (w *DataFrameWriter) BucketBy(countAndNames ...any) *DataFrameWriter {
	w.df.SparkSession().requireCluster("BucketBy", noTables)
	w.layout.Buckets = partitionCount("BucketBy", argument[int]("BucketBy", keywords{args: countAndNames}.at(0)))
	w.layout.BucketBy = append([]string{}, stringList("BucketBy", countAndNames[1:])...)
	return w
}

// SortBy sorts each of BucketBy's buckets.
func (w *DataFrameWriter) SortBy(names ...any) *DataFrameWriter {
	w.df.SparkSession().requireCluster("SortBy", noTables)
	w.layout.SortBy = stringList("SortBy", names)
	return w
}

// ClusterBy names the columns that a table of the cluster's is clustered by.
func (w *DataFrameWriter) ClusterBy(names ...any) *DataFrameWriter {
	w.df.SparkSession().requireCluster("ClusterBy", noTables)
	w.layout.ClusterBy = stringList("ClusterBy", names)
	return w
}

// DataFrameWriterV2 gathers how rows are to be written to a table of the cluster's catalog. DataFrame.WriteTo starts one.
type DataFrameWriterV2 interface {
	// Using names the format of a new table.
	Using(format ...any) DataFrameWriterV2
	// Option sets an option of the write.
	Option(keyAndValue ...any) DataFrameWriterV2
	// Options sets an option for each entry of a map.
	Options(options ...any) DataFrameWriterV2
	// TableProperty sets a property of a new table.
	TableProperty(keyAndValue ...any) DataFrameWriterV2
	// PartitionedBy partitions a new table by columns, or by transforms of them.
	PartitionedBy(columns ...any) DataFrameWriterV2
	// Create writes a new table.
	Create(...any)
	// Replace writes a table in place of one that exists.
	Replace(...any)
	// CreateOrReplace writes a table, whether or not it exists.
	CreateOrReplace(...any)
	// Append adds the rows to the table.
	Append(...any)
	// Overwrite replaces the table's rows for which a condition is true.
	Overwrite(condition ...any)
	// OverwritePartitions replaces the partitions that get rows.
	OverwritePartitions(...any)
}

// WriteTo starts to write the rows to a table, by its name, on a cluster.
func (df DataFrame) WriteTo(table ...any) DataFrameWriterV2 {
	df.SparkSession().requireCluster("WriteTo", noTables)
	return &tableWriter{df: df, to: connect.TableWrite{Table: argument[string]("WriteTo", optional("WriteTo", table, nil)), Properties: map[string]string{}}}
}

type tableWriter struct {
	df      DataFrame
	to      connect.TableWrite
	options fileOptions
}

func (w *tableWriter) Using(format ...any) DataFrameWriterV2 {
	w.to.Format = argument[string]("Using", optional("Using", format, nil))
	return w
}

func (w *tableWriter) Option(keyAndValue ...any) DataFrameWriterV2 {
	args := trailing("Option", keyAndValue, 2)
	w.options.set(argument[string]("Option", args.at(0)), args.at(1))
	return w
}

func (w *tableWriter) Options(options ...any) DataFrameWriterV2 {
	w.options.setAll(optional("Options", options, nil))
	return w
}

func (w *tableWriter) TableProperty(keyAndValue ...any) DataFrameWriterV2 {
	args := trailing("TableProperty", keyAndValue, 2)
	w.to.Properties[argument[string]("TableProperty", args.at(0))] = settingText("TableProperty", args.at(1))
	return w
}

func (w *tableWriter) PartitionedBy(columns ...any) DataFrameWriterV2 {
	w.to.PartitionBy = columnList("PartitionedBy", columns)
	return w
}

func (w *tableWriter) Create(none ...any)              { w.write("Create", none) }
func (w *tableWriter) Replace(none ...any)             { w.write("Replace", none) }
func (w *tableWriter) CreateOrReplace(none ...any)     { w.write("CreateOrReplace", none) }
func (w *tableWriter) Append(none ...any)              { w.write("Append", none) }
func (w *tableWriter) OverwritePartitions(none ...any) { w.write("OverwritePartitions", none) }

func (w *tableWriter) Overwrite(condition ...any) {
	w.to.Condition = argument[Column]("Overwrite", optional("Overwrite", condition, nil)).expression()
	w.write("Overwrite", nil)
}

func (w *tableWriter) write(method string, none []any) {
	checkCount(method, len(none), 0)
	w.to.Method, w.to.Options = method, w.options
	plan := w.df.plan()
	check(w.df.SparkSession().cluster().WriteTable(w.df.context(), plan, w.to))
}
