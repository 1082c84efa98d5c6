package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/calendar"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/scheduler"
	"gospark/plans/conf"
	"gospark/plans/sqlerr"
)

const (
	maxCores     = 1024
	maxBatchRows = 1 << 16
)

// MinMemory is the least off-heap limit. Tests lower it, so that a few rows spill.
var MinMemory int64 = 1 << 20

// key is a setting that has an effect.
type key struct {
	name  string
	apply func(s *Settings, text string) error
	// value writes the default, which may follow from other settings.
	value func(s *Settings) string
	// static keys describe the executors, and outlive RESET.
	static bool
}

// keys are applied in this order.
var keys = sync.OnceValue(func() []key {
	return []key{
		{"spark.app.name", func(*Settings, string) error { return nil }, constant("gospark"), true},
		{"spark.master", applyMaster, constant("local[*]"), true},
		static(count("spark.executor.instances", maxCores, func(s *Settings) *int { return &s.Pool.Executors })),
		static(count("spark.executor.cores", maxCores, func(s *Settings) *int { return &s.Pool.Cores })),
		{"spark.memory.offHeap.size", applyMemory, func(*Settings) string { return fmt.Sprint(scheduler.DefaultMemory()) }, true},
		{"spark.memory.offHeap.enabled", applyOffHeap, constant("true"), true},
		{"spark.local.dir", func(s *Settings, text string) error { s.Pool.Directories = text; return nil }, func(*Settings) string { return memory.DefaultDirectory() }, true},
		static(field("gospark.local.maxSize", parseBytes, func(s *Settings) *int64 { return &s.Pool.Disk })),
		field("spark.driver.maxResultSize", parseBytes, func(s *Settings) *int64 { return &s.MaxResultSize }),
		count("spark.sql.shuffle.partitions", MaxPartitions, func(s *Settings) *int { return &s.ShufflePartitions }),
		{name: "spark.sql.session.timeZone", apply: applyZone, value: func(s *Settings) string { return s.TimeZone.String() }},
		flag("spark.sql.caseSensitive", func(s *Settings) *bool { return &s.CaseSensitive }),
		field("spark.sql.autoBroadcastJoinThreshold", parseBytes, func(s *Settings) *int64 { return &s.BroadcastThreshold }),
		flag("spark.sql.join.preferSortMergeJoin", func(s *Settings) *bool { return &s.PreferSortMergeJoin }),
		flag("spark.sql.adaptive.enabled", func(s *Settings) *bool { return &s.Adaptive }),
		flag("spark.sql.codegen.wholeStage", func(s *Settings) *bool { return &s.WholeStage }),
		{name: "spark.sql.optimizer.excludedRules", apply: applyExcludedRules, value: constant("")},
		field("spark.sql.sources.default", func(text string) (string, error) { return text, nil }, func(s *Settings) *string { return &s.DefaultFormat }),
		count("spark.sql.pivotMaxValues", math.MaxInt32-1, func(s *Settings) *int { return &s.PivotMaxValues }),
		count("spark.sql.transposeMaxValues", math.MaxInt32-1, func(s *Settings) *int { return &s.TransposeMaxValues }),
		count("spark.sql.repl.eagerEval.maxNumRows", 10_000, func(s *Settings) *int { return &s.DisplayRows }),
		count("spark.sql.repl.eagerEval.truncate", math.MaxInt32, func(s *Settings) *int { return &s.DisplayWidth }),
		flag("gospark.sql.aggregate.sort", func(s *Settings) *bool { return &s.SortAggregate }),
		count("gospark.sql.batchSize", maxBatchRows, func(s *Settings) *int { return &s.BatchSize }),
		field("gospark.remote.retryTimeout", parseWait, func(s *Settings) *time.Duration { return &s.RemoteRetry }),
		{name: "spark.default.parallelism", value: func(s *Settings) string { return fmt.Sprint(s.Parallelism) }, apply: func(s *Settings, text string) (err error) {
			s.DefaultParallelism, err = parseCount(text, MaxPartitions)
			return err
		}},
		flag("gospark.lambdas.lift", func(s *Settings) *bool { return &s.LiftLambdas }),
		field("gospark.lambdas.native", parseNativeMode, func(s *Settings) *conf.NativeMode { return &s.NativeLambdas }),
		field("spark.locality.wait", parseWait, func(s *Settings) *time.Duration { return &s.LocalityWait }),
	}
})

func findKey(name string) *key {
	if i := slices.IndexFunc(keys(), func(k key) bool { return k.name == name }); i >= 0 {
		return &keys()[i]
	}
	return nil
}

// resolve applies the keys that are set to the defaults.
func resolve(set map[string]string) (Settings, error) {
	s := Settings{Settings: conf.Default(), DefaultFormat: "parquet", PivotMaxValues: 10_000, TransposeMaxValues: 500, DisplayRows: 20, DisplayWidth: 20}
	s.ShufflePartitions, s.MaxResultSize = 0, host.Memory()/8
	s.RemoteRetry = 20 * time.Second
	for _, key := range keys() {
		if text, ok := set[key.name]; ok {
			if err := key.apply(&s, strings.TrimSpace(text)); err != nil {
				return s, sqlerr.New("INVALID_CONF_VALUE", "The value '%s' of %s is invalid: %w.", text, key.name, err)
			}
		}
	}
	if s.Pool.Executors*s.Pool.Cores > maxCores {
		return s, sqlerr.New("INVALID_CONF_VALUE", "The executors cannot have more than %d cores together.", maxCores)
	}
	s.Parallelism = scheduler.NewPool(s.Pool).Parallelism()
	if s.ShufflePartitions == 0 {
		s.ShufflePartitions = max(4, 2*s.Parallelism)
	}
	return s, nil
}

func constant(value string) func(*Settings) string { return func(*Settings) string { return value } }

func static(k key) key {
	k.static = true
	return k
}

func field[T any](name string, parse func(string) (T, error), place func(*Settings) *T) key {
	return key{
		name:  name,
		apply: func(s *Settings, text string) (err error) { *place(s), err = parse(text); return err },
		value: func(s *Settings) string { return fmt.Sprint(*place(s)) },
	}
}

func flag(name string, place func(*Settings) *bool) key {
	return field(name, parseFlag, place)
}

func parseFlag(text string) (bool, error) {
	if text = strings.ToLower(text); text != "true" && text != "false" {
		return false, errors.New("it must be true or false")
	}
	return text == "true", nil
}

func count(name string, most int, place func(*Settings) *int) key {
	return field(name, func(text string) (int, error) { return parseCount(text, most) }, place)
}

func parseCount(text string, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("it must be a whole number from 1 to %d", most)
	}
	return n, nil
}

func parseBytes(text string) (int64, error) {
	digits, shift := strings.TrimSuffix(strings.ToLower(text), "b"), 0
	if digits != "" {
		shift = 10 * (1 + strings.IndexByte("kmgtp", digits[len(digits)-1]))
	}
	if shift > 0 {
		digits = digits[:len(digits)-1]
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n<<shift>>shift != n {
		return 0, errors.New("it must be a size such as 1048576, 512m or 4g")
	}
	return n << shift, nil
}

func parseNativeMode(text string) (conf.NativeMode, error) {
	mode := conf.NativeMode(strings.ToLower(text))
	if mode != conf.NativeOn && mode != conf.NativeOff && mode != conf.NativeWait {
		return "", errors.New("it must be true, false or wait")
	}
	return mode, nil
}

// parseWait reads a bare number as milliseconds, as Spark does.
func parseWait(text string) (time.Duration, error) {
	if strings.Trim(text, "0123456789") == "" {
		text += "ms"
	}
	wait, err := time.ParseDuration(strings.TrimSuffix(strings.ToLower(text), "in"))
	if err != nil || wait < 0 || wait > time.Hour {
		return 0, errors.New("it must be a time such as 0, 500ms or 3s, up to an hour")
	}
	return wait, nil
}

func applyMemory(s *Settings, text string) (err error) {
	if s.Pool.Memory, err = parseBytes(text); err == nil && s.Pool.Memory < MinMemory {
		return errors.New("it must be at least 1m")
	}
	return err
}

func applyOffHeap(s *Settings, text string) error {
	enabled, err := parseFlag(text)
	s.Pool.OnHeap = !enabled
	return err
}

func applyZone(s *Settings, text string) error {
	zone, ok := calendar.ParseZone(text)
	switch {
	case ok:
		s.TimeZone = zone
	case text == time.Local.String():
		s.TimeZone = time.Local
	default:
		return errors.New("it must be a region such as Europe/Oslo, or an offset such as +02:00")
	}
	return nil
}

func applyExcludedRules(s *Settings, text string) error {
	s.ExcludedRules = strings.Fields(strings.ReplaceAll(text, ",", " "))
	return nil
}

// applyMaster shares the threads of local[N] evenly among as few executors as it can, but two if there are as many threads.
func applyMaster(s *Settings, text string) error {
	threads, ok := strings.CutPrefix(text, "local[")
	switch {
	case text == "local":
		threads = "1"
	case !ok || !strings.HasSuffix(threads, "]"):
		return errors.New("it must be local, local[N] or local[*]. For a cluster, set spark.remote to its sc:// address")
	}
	if threads, _, _ = strings.Cut(strings.TrimSuffix(threads, "]"), ","); threads == "*" {
		return nil
	}
	total, err := parseCount(threads, maxCores)
	if err != nil {
		return err
	}
	executors := min(2, total)
	for total%executors != 0 {
		executors++
	}
	s.Pool.Executors, s.Pool.Cores = executors, total/executors
	return nil
}

// fixedValue gives the only value that we honour, for a key of Spark's that changes answers.
func fixedValue(name string) (string, bool) {
	switch name {
	case "spark.sql.ansi.enabled", "spark.sql.decimalOperations.allowPrecisionLoss", "spark.sql.groupByOrdinal",
		"spark.sql.orderByOrdinal", "spark.sql.groupByAliases", "spark.sql.retainGroupColumns", "spark.sql.crossJoin.enabled",
		"spark.sql.lateralColumnAlias.enableImplicitResolution", "spark.sql.sources.partitionColumnTypeInference.enabled",
		"spark.sql.parquet.int96AsTimestamp", "spark.sql.parquet.inferTimestampNTZ.enabled",
		"spark.sql.analyzer.failAmbiguousSelfJoin", "spark.sql.selfJoinAutoResolveAmbiguity":
		return "true", true
	case "spark.sql.ansi.doubleQuotedIdentifiers", "spark.sql.ansi.enforceReservedKeywords", "spark.sql.ansi.relationPrecedence",
		"spark.sql.parser.escapedStringLiterals", "spark.sql.parser.quotedRegexColumnNames", "spark.sql.parquet.binaryAsString",
		"spark.sql.parquet.int96TimestampConversion", "spark.sql.parquet.writeLegacyFormat", "spark.sql.parquet.fieldId.read.enabled",
		"spark.sql.function.concatBinaryAsString", "spark.sql.function.eltOutputAsString", "spark.sql.preserveCharVarcharTypeInfo",
		"spark.sql.files.ignoreCorruptFiles", "spark.sql.files.ignoreMissingFiles":
		return "false", true
	case "spark.sql.storeAssignmentPolicy":
		return "ANSI", true
	case "spark.sql.mapKeyDedupPolicy":
		return "EXCEPTION", true
	case "spark.sql.timestampType":
		return "TIMESTAMP_LTZ", true
	case "spark.sql.binaryOutputStyle":
		return "HEX_DISCRETE", true
	case "spark.sql.parquet.datetimeRebaseModeInRead", "spark.sql.parquet.datetimeRebaseModeInWrite",
		"spark.sql.parquet.int96RebaseModeInRead", "spark.sql.parquet.int96RebaseModeInWrite":
		return "CORRECTED", true
	case "spark.sql.parquet.outputTimestampType":
		return "TIMESTAMP_MICROS", true
	}
	return "", false
}

// fileOption is a key that gives an option of readers or writers its default.
type fileOption struct {
	key, option string
	// formats is empty for all.
	formats          string
	reading, writing bool
}

var fileOptions = []fileOption{
	{"spark.sql.parquet.mergeSchema", "mergeschema", "parquet", true, false},
	{"spark.sql.orc.mergeSchema", "mergeschema", "orc", true, false},
	{"spark.sql.columnNameOfCorruptRecord", "columnnameofcorruptrecord", "csv json", true, false},
	{"spark.sql.parquet.compression.codec", "compression", "parquet", false, true},
	{"spark.sql.jsonGenerator.ignoreNullFields", "ignorenullfields", "json", false, true},
	{"spark.sql.sources.partitionOverwriteMode", "partitionoverwritemode", "", false, true},
	{"spark.sql.files.maxRecordsPerFile", "maxrecordsperfile", "", false, true},
}

var s3Options = []string{
	"endpoint", "endpoint.region", "access.key", "secret.key", "session.token", "aws.credentials.provider", "path.style.access", "connection.ssl.enabled",
}

// findFileOption takes the settings of S3 with or without the prefix that Spark strips for Hadoop.
func findFileOption(name string) (fileOption, bool) {
	option := strings.TrimPrefix(name, "spark.hadoop.")
	if short, ok := strings.CutPrefix(option, "fs.s3a."); ok && slices.Contains(s3Options, short) {
		return fileOption{key: name, option: option, reading: true, writing: true}, true
	}
	if i := slices.IndexFunc(fileOptions, func(o fileOption) bool { return o.key == name }); i >= 0 {
		return fileOptions[i], true
	}
	return fileOption{}, false
}

func isFileOption(name string) bool {
	_, ok := findFileOption(name)
	return ok
}
