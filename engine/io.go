package engine

import (
	"cmp"
	"maps"
	"strings"

	"gospark/engine/internal/backend"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// fileOptions holds options by their names in lower case.
type fileOptions map[string]string

func (o *fileOptions) set(key string, value any) {
	if *o == nil {
		*o = fileOptions{}
	}
	if value == nil {
		delete(*o, strings.ToLower(key))
		return
	}
	if char, ok := value.(rune); ok && isCharacterOption(key) {
		value = string(char)
	}
	(*o)[strings.ToLower(key)] = settingText("Option", value)
}

// isCharacterOption reports whether a rune such as ';' means that character, and not its number.
func isCharacterOption(key string) bool {
	switch strings.ToLower(key) {
	case "sep", "delimiter", "quote", "escape", "comment", "linesep", "chartoescapequoteescaping":
		return true
	}
	return false
}

func (o *fileOptions) setAll(options any) {
	entries, ok := mapEntries(options)
	if !ok {
		panic(wrongType("Options", "a map with string keys", options))
	}
	for _, e := range entries {
		o.set(argument[string]("Options", e.key), e.value)
	}
}

// withoutPath parts the option "path" from the others.
func (o fileOptions) withoutPath() (rest map[string]string, path string) {
	rest = maps.Clone(o)
	delete(rest, "path")
	return rest, o["path"]
}

// DataFrameReader gathers how files are to be read. SparkSession.Read starts one.
type DataFrameReader struct {
	session *SparkSession
	format  string
	schema  *StructType
	options fileOptions
}

// Read starts to read files:
//
//	spark.Read().Option("header", true).Option("inferSchema", true).CSV("sales.csv")
func (s *SparkSession) Read() *DataFrameReader { return &DataFrameReader{session: s} }

// Format names the format that Load reads: "parquet" (the default), "csv", "json", "text" or "arrow".
func (r *DataFrameReader) Format(name string) *DataFrameReader {
	r.format = name
	return r
}

// Schema gives the columns, as a StructType or in DDL, which saves CSV and JSON the pass that infers them.
func (r *DataFrameReader) Schema(schema any) *DataFrameReader {
	r.schema = asSchema("Schema", schema)
	return r
}

// Option sets one of the format's options, such as "header", to a string, a number or a bool.
func (r *DataFrameReader) Option(key string, value any) *DataFrameReader {
	r.options.set(key, value)
	return r
}

// Options sets an option for each entry of a map.
func (r *DataFrameReader) Options(options any) *DataFrameReader {
	r.options.setAll(options)
	return r
}

// Load reads files, folders or globs in the format that Format named.
func (r *DataFrameReader) Load(paths ...any) DataFrame {
	options, path := r.options.withoutPath()
	read := &logical.Read{Format: cmp.Or(r.format, r.session.settings().DefaultFormat), Paths: stringList("Load", paths), Options: options, Schema: r.schema}
	if path != "" {
		if len(read.Paths) > 0 {
			panic(invalidArgument("The path is given both as an option and as an argument. Remove one."))
		}
		read.Paths = []string{path}
	}
	return r.session.newDataFrame(read)
}

// CSV reads CSV files, folders or globs. Without a Schema or the option "inferSchema", every column is a string.
func (r *DataFrameReader) CSV(paths ...any) DataFrame { return r.Format("csv").Load(paths...) }

// Parquet reads Parquet files, folders or globs.
func (r *DataFrameReader) Parquet(paths ...any) DataFrame { return r.Format("parquet").Load(paths...) }

// JSON reads files with a JSON object on each line or, with the option "multiLine", one document in each.
func (r *DataFrameReader) JSON(paths ...any) DataFrame { return r.Format("json").Load(paths...) }

// Text reads each line of text files as a row with the column "value".
func (r *DataFrameReader) Text(paths ...any) DataFrame { return r.Format("text").Load(paths...) }

// Table gives the DataFrame of a temporary view.
func (r *DataFrameReader) Table(name string) DataFrame { return r.session.Table(name) }

// DataFrameWriter gathers how rows are to be written. DataFrame.Write starts one.
type DataFrameWriter struct {
	df           DataFrame
	format, mode string
	partitionBy  []string
	options      fileOptions
}

// Write starts to write the rows into a folder, with a file for each partition:
//
//	df.Write().Mode("overwrite").Parquet("out")
func (df DataFrame) Write() *DataFrameWriter { return &DataFrameWriter{df: df} }

// Format names the format that Save writes: "parquet" (the default), "csv", "json", "text" or "arrow".
func (w *DataFrameWriter) Format(name string) *DataFrameWriter {
	w.format = name
	return w
}

// Mode says what to do if the path exists: "error" (the default), "overwrite", "append" or "ignore".
func (w *DataFrameWriter) Mode(mode string) *DataFrameWriter {
	w.mode = mode
	return w
}

// Option sets one of the format's options, such as "header", to a string, a number or a bool.
func (w *DataFrameWriter) Option(key string, value any) *DataFrameWriter {
	w.options.set(key, value)
	return w
}

// Options sets an option for each entry of a map.
func (w *DataFrameWriter) Options(options any) *DataFrameWriter {
	w.options.setAll(options)
	return w
}

// PartitionBy puts the rows into a folder named column=value for each value of these columns.
func (w *DataFrameWriter) PartitionBy(names ...any) *DataFrameWriter {
	w.partitionBy = stringList("PartitionBy", names)
	return w
}

// Save runs the query, and writes its rows in the format that Format named. Caches that read the path fill again.
func (w *DataFrameWriter) Save(path ...string) {
	options, fromOption := w.options.withoutPath()
	given := optional("Save", path, "")
	if (given == "") == (fromOption == "") {
		panic(invalidArgument("A write needs one path, as an argument or as the option \"path\"."))
	}
	check(w.df.engine().Write(w.df.context(), w.df.plan(), backend.Destination{
		Format: cmp.Or(w.format, w.df.SparkSession().settings().DefaultFormat), Path: cmp.Or(given, fromOption),
		Mode: w.mode, Options: options, PartitionBy: w.partitionBy,
	}))
}

func (w *DataFrameWriter) saveAs(format, path string, mode []string) {
	w.Format(format).Mode(optional("A write", mode, w.mode)).Save(path)
}

// CSV writes CSV files into the folder path. The Mode may follow.
func (w *DataFrameWriter) CSV(path string, mode ...string) { w.saveAs("csv", path, mode) }

// Parquet writes Parquet files into the folder path. The Mode may follow.
func (w *DataFrameWriter) Parquet(path string, mode ...string) { w.saveAs("parquet", path, mode) }

// JSON writes files with a JSON object on each line into the folder path. The Mode may follow.
func (w *DataFrameWriter) JSON(path string, mode ...string) { w.saveAs("json", path, mode) }

// Text writes the only column, a string, as the lines of files in the folder path. The Mode may follow.
func (w *DataFrameWriter) Text(path string, mode ...string) { w.saveAs("text", path, mode) }

// SaveAsTable is refused: Go-Spark has no permanent tables.
func (w *DataFrameWriter) SaveAsTable(name string) {
	panic(sqlerr.Unsupported("permanent tables such as %s. Write files, or use CreateOrReplaceTempView", name))
}
