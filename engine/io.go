package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gospark/engine/internal/backend"
	"gospark/plans/logical"
	"gospark/plans/parser"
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

// Load reads files, folders or globs in the format that Format named. One path, or a slice of them, may be followed by a format and a schema.
func (r *DataFrameReader) Load(pathsAndKeywords ...any) DataFrame {
	return r.load("Load", pathsAndKeywords, "format schema")
}

// CSV reads CSV files, folders or globs. Without a schema or the option "inferSchema", every column is a string.
// One path, or a slice of them, may be followed by a schema and by options in Spark's order: sep, encoding, quote and so on.
func (r *DataFrameReader) CSV(pathsAndKeywords ...any) DataFrame {
	return r.Format("csv").load("CSV", pathsAndKeywords, "schema sep encoding quote escape comment header inferSchema "+
		"ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace nullValue nanValue positiveInf negativeInf dateFormat timestampFormat")
}

// Parquet reads Parquet files, folders or globs.
func (r *DataFrameReader) Parquet(paths ...any) DataFrame {
	return r.Format("parquet").load("Parquet", paths, "")
}

// ORC reads ORC files, folders or globs.
func (r *DataFrameReader) ORC(paths ...any) DataFrame {
	return r.Format("orc").load("ORC", paths, "")
}

// JSON reads files with a JSON object on each line or, with the option "multiLine", one document in each.
// One path, or a slice of them, may be followed by a schema.
func (r *DataFrameReader) JSON(pathsAndKeywords ...any) DataFrame {
	return r.Format("json").load("JSON", pathsAndKeywords, "schema primitivesAsString prefersDecimal allowComments")
}

// Text reads each line of text files as a row with the column "value". One path, or a slice of them, may be followed by wholetext and lineSep.
func (r *DataFrameReader) Text(pathsAndKeywords ...any) DataFrame {
	return r.Format("text").load("Text", pathsAndKeywords, "wholetext lineSep")
}

func (r *DataFrameReader) load(method string, paths []any, keywordNames string) DataFrame {
	if len(paths) > 0 {
		if _, isRows := paths[0].(dataFrameOrDataset); isRows {
			panic(sqlerr.Unsupported("reading a Dataset of text. Use FromJSON or FromCSV"))
		}
	}
	if len(paths) > 1 && (isList(paths[0]) || startsKeywords(keywordNames, paths[1])) {
		for name, value := range namedKeywords(method, paths[1:], keywordNames) {
			switch name {
			case "format":
				r.Format(argument[string](method, value))
			case "schema":
				r.Schema(value)
			default:
				r.Option(name, value)
			}
		}
		paths = paths[:1]
	}
	options, path := r.options.withoutPath()
	read := &logical.Read{Format: cmp.Or(r.format, r.session.settings().DefaultFormat), Paths: stringList(method, paths), Options: options, Schema: r.schema}
	if path != "" {
		if len(read.Paths) > 0 {
			panic(invalidArgument("The path is given both as an option and as an argument. Remove one."))
		}
		read.Paths = []string{path}
	}
	return r.session.newDataFrame(read)
}

// startsKeywords tells the first of a reader's keyword arguments from a second path.
func startsKeywords(keywordNames string, second any) bool {
	text, isText := second.(string)
	switch first, _, _ := strings.Cut(keywordNames, " "); {
	case !isText:
		return true
	case first == "format":
		return slices.Contains([]string{"parquet", "csv", "json", "text", "arrow", "orc"}, strings.ToLower(text))
	case first == "rowTag":
		return !strings.ContainsAny(text, "/.")
	case first == "schema":
		_, err := parser.Schema(text)
		return err == nil
	}
	return false
}

// namedKeywords pairs the arguments that are not nil with their names, which spaces separate.
func namedKeywords(method string, args []any, keywordNames string) map[string]any {
	names, named := strings.Fields(keywordNames), map[string]any{}
	checkCount(method, len(args), len(names))
	for i, value := range args {
		if value != nil {
			named[names[i]] = value
		}
	}
	return named
}

// Table gives the DataFrame of a temporary view.
func (r *DataFrameReader) Table(name string) DataFrame { return r.session.Table(name) }

// DataFrameWriter gathers how rows are to be written. DataFrame.Write starts one.
type DataFrameWriter struct {
	df           DataFrame
	format, mode string
	partitionBy  []string
	options      fileOptions
	layout       backend.Layout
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
// The path may be followed by a format, a mode and the columns to partition by.
func (w *DataFrameWriter) Save(pathAndKeywords ...any) {
	w.saveFirst("Save", pathAndKeywords, "format mode partitionBy")
}

// saveFirst takes the path from the first argument, if there is one.
func (w *DataFrameWriter) saveFirst(method string, args []any, keywordNames string) {
	w.save(method, keyword(keywords{method, args}, 0, ""), args[min(1, len(args)):], keywordNames)
}

func (w *DataFrameWriter) applyKeywords(method string, args []any, keywordNames string) {
	for name, value := range namedKeywords(method, args, keywordNames) {
		switch name {
		case "format":
			w.Format(argument[string](method, value))
		case "mode":
			w.Mode(argument[string](method, value))
		case "partitionBy":
			w.PartitionBy(value)
		default:
			w.Option(name, value)
		}
	}
}

func (w *DataFrameWriter) save(method, path string, args []any, keywordNames string) {
	w.applyKeywords(method, args, keywordNames)
	options, fromOption := w.options.withoutPath()
	// Some of a cluster's formats, such as JDBC, write to no path.
	if path != "" && fromOption != "" || path+fromOption == "" && !w.df.SparkSession().isRemote() {
		panic(invalidArgument("A write needs one path, as an argument or as the option \"path\"."))
	}
	w.write(backend.Destination{Format: cmp.Or(w.format, w.df.SparkSession().settings().DefaultFormat), Path: cmp.Or(path, fromOption), Options: options})
}

func (w *DataFrameWriter) write(to backend.Destination) {
	to.Mode, to.PartitionBy, to.Layout = w.mode, w.partitionBy, w.layout
	check(w.df.engine().Write(w.df.context(), w.df.plan(), to))
}

// CSV writes CSV files into the folder path. The Mode may follow, and options in Spark's order: compression, sep, quote, escape, header and so on.
func (w *DataFrameWriter) CSV(path string, modeAndOptions ...any) {
	w.Format("csv").save("CSV", path, modeAndOptions, "mode compression sep quote escape header nullValue escapeQuotes quoteAll dateFormat timestampFormat")
}

// Parquet writes Parquet files into the folder path. The Mode, the columns to partition by and the compression may follow.
func (w *DataFrameWriter) Parquet(path string, modeAndOptions ...any) {
	w.Format("parquet").save("Parquet", path, modeAndOptions, "mode partitionBy compression")
}

// JSON writes files with a JSON object on each line into the folder path. The Mode may follow, and options in Spark's order: compression and so on.
func (w *DataFrameWriter) JSON(path string, modeAndOptions ...any) {
	w.Format("json").save("JSON", path, modeAndOptions, "mode compression dateFormat timestampFormat lineSep encoding ignoreNullFields")
}

// Text writes the only column, a string, as the lines of files in the folder path. The compression and the line separator may follow.
func (w *DataFrameWriter) Text(path string, options ...any) {
	w.Format("text").save("Text", path, options, "compression lineSep")
}
