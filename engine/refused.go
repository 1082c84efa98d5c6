package engine

import "gospark/plans/sqlerr"

// The methods of Spark's that Go-Spark lacks. Each says so by name, whatever its arguments.

const (
	noTables  = "since it has no permanent tables. Write files, or use CreateOrReplaceTempView"
	noStreams = "since it has no streaming"
)

// DataFrameWriterV2 is what WriteTo would give. Nothing implements it.
type DataFrameWriterV2 interface {
	// Using configures the write.
	Using(...any) DataFrameWriterV2
	// Option configures the write.
	Option(...any) DataFrameWriterV2
	// Options configures the write.
	Options(...any) DataFrameWriterV2
	// TableProperty configures the write.
	TableProperty(...any) DataFrameWriterV2
	// PartitionedBy configures the write.
	PartitionedBy(...any) DataFrameWriterV2
	// Create writes the table.
	Create(...any)
	// Replace writes the table.
	Replace(...any)
	// CreateOrReplace writes the table.
	CreateOrReplace(...any)
	// Append writes the table.
	Append(...any)
	// Overwrite writes the table.
	Overwrite(...any)
	// OverwritePartitions writes the table.
	OverwritePartitions(...any)
}

// WriteTo is refused.
func (DataFrame) WriteTo(...any) DataFrameWriterV2 {
	panic(sqlerr.Unsupported("WriteTo, " + noTables))
}

// MergeInto is refused.
func (DataFrame) MergeInto(...any) DataFrameWriterV2 {
	panic(sqlerr.Unsupported("MergeInto, " + noTables))
}

// WriteStream is refused.
func (DataFrame) WriteStream(...any) *DataFrameWriter {
	panic(sqlerr.Unsupported("WriteStream, " + noStreams))
}

// WithWatermark is refused.
func (DataFrame) WithWatermark(...any) DataFrame {
	panic(sqlerr.Unsupported("WithWatermark, " + noStreams))
}

// DropDuplicatesWithinWatermark is refused.
func (DataFrame) DropDuplicatesWithinWatermark(...any) DataFrame {
	panic(sqlerr.Unsupported("DropDuplicatesWithinWatermark, " + noStreams))
}

// WithMetadata is refused.
func (DataFrame) WithMetadata(...any) DataFrame {
	panic(sqlerr.Unsupported("WithMetadata, since columns have no metadata"))
}

// MetadataColumn is refused.
func (DataFrame) MetadataColumn(...any) Column {
	panic(sqlerr.Unsupported("MetadataColumn, since files have no hidden columns"))
}

// ToPandas is refused.
func (DataFrame) ToPandas(...any) DataFrame {
	panic(sqlerr.Unsupported("ToPandas. Use Collect or ToArrow"))
}

// ReadStream is refused.
func (*SparkSession) ReadStream(...any) *DataFrameReader {
	panic(sqlerr.Unsupported("ReadStream, " + noStreams))
}

// EnableHiveSupport is refused.
func (*SessionBuilder) EnableHiveSupport(...any) *SessionBuilder {
	panic(sqlerr.Unsupported("EnableHiveSupport, " + noTables))
}

// CreateTable is refused.
func (Catalog) CreateTable(...any) DataFrame {
	panic(sqlerr.Unsupported("CreateTable, " + noTables))
}

// CreateExternalTable is refused.
func (Catalog) CreateExternalTable(...any) DataFrame {
	panic(sqlerr.Unsupported("CreateExternalTable, " + noTables))
}

// RecoverPartitions is refused.
func (Catalog) RecoverPartitions(...any) {
	panic(sqlerr.Unsupported("RecoverPartitions, " + noTables))
}

// SaveAsTable is refused.
func (*DataFrameWriter) SaveAsTable(...any) {
	panic(sqlerr.Unsupported("SaveAsTable, " + noTables))
}

// InsertInto is refused.
func (*DataFrameWriter) InsertInto(...any) {
	panic(sqlerr.Unsupported("InsertInto, " + noTables))
}

// BucketBy is refused.
func (*DataFrameWriter) BucketBy(...any) *DataFrameWriter {
	panic(sqlerr.Unsupported("BucketBy, " + noTables))
}

// SortBy is refused.
func (*DataFrameWriter) SortBy(...any) *DataFrameWriter {
	panic(sqlerr.Unsupported("SortBy, " + noTables))
}

// ClusterBy is refused.
func (*DataFrameWriter) ClusterBy(...any) *DataFrameWriter {
	panic(sqlerr.Unsupported("ClusterBy, " + noTables))
}

// XML is refused.
func (*DataFrameReader) XML(...any) DataFrame {
	panic(sqlerr.Unsupported("the format XML"))
}

// JDBC is refused.
func (*DataFrameReader) JDBC(...any) DataFrame {
	panic(sqlerr.Unsupported("the format JDBC"))
}

// ORC is refused.
func (*DataFrameWriter) ORC(...any) {
	panic(sqlerr.Unsupported("writing ORC. Write Parquet instead"))
}

// XML is refused.
func (*DataFrameWriter) XML(...any) {
	panic(sqlerr.Unsupported("the format XML"))
}

// JDBC is refused.
func (*DataFrameWriter) JDBC(...any) {
	panic(sqlerr.Unsupported("the format JDBC"))
}
