package engine

import "gospark/plans/sqlerr"

// The methods of Spark's that Go-Spark lacks. Each says so by name, whatever its arguments.

const (
	onlySQL   = "since only a cluster has permanent tables, and there SQL does this"
	noStreams = "since it has no streaming"
)

// MergeInto is refused.
func (DataFrame) MergeInto(...any) DataFrameWriterV2 {
	panic(sqlerr.Unsupported("MergeInto, " + onlySQL))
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
	panic(sqlerr.Unsupported("EnableHiveSupport, since only a cluster has permanent tables, and its server chooses their catalog"))
}

// CreateTable is refused.
func (Catalog) CreateTable(...any) DataFrame {
	panic(sqlerr.Unsupported("CreateTable, " + onlySQL))
}

// CreateExternalTable is refused.
func (Catalog) CreateExternalTable(...any) DataFrame {
	panic(sqlerr.Unsupported("CreateExternalTable, " + onlySQL))
}

// RecoverPartitions is refused.
func (Catalog) RecoverPartitions(...any) {
	panic(sqlerr.Unsupported("RecoverPartitions, " + onlySQL))
}
