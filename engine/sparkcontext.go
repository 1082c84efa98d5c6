package engine

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"

	"gospark/engine/host"
	"gospark/engine/internal/driver"
	"gospark/engine/internal/rdd"
	"gospark/plans/sqlerr"
)

// SparkContext is where RDDs, broadcast variables and accumulators come from. In a cell it is sc.
type SparkContext struct {
	session *SparkSession
	graph   rdd.Context
}

// SparkContext returns the context that the session shares with those from its NewSession.
func (s *SparkSession) SparkContext() *SparkContext { return s.checked().sc }

func (sc *SparkContext) checked() *SparkContext {
	if sc == nil || sc.session == nil {
		panic(invalidArgument("The SparkContext is nil or its zero value. Get one from a session's SparkContext method."))
	}
	return sc
}

// local refuses, on a cluster, what only our own engine can do.
func (sc *SparkContext) local(what string) *driver.Session {
	return sc.checked().session.localEngine(what)
}

func (s *SparkSession) localEngine(what string) *driver.Session {
	engine, ok := s.engine().(*driver.Session)
	if !ok {
		panic(notOnCluster(what))
	}
	return engine
}

func notOnCluster(what string) *Error {
	return sqlerr.Unsupported("%s on a cluster: Spark Connect has no RDDs, and only what a Dataset can express is carried there", what)
}

func (sc *SparkContext) driver(what string) *rdd.Driver {
	return sc.local(what).RDDs(sc.session.context())
}

// call notes where the user called a method.
func (sc *SparkContext) call(method string) rdd.Call {
	call := rdd.Call{Method: strings.ToLower(method[:1]) + method[1:]}
	if locator, ok := sc.checked().session.host.(host.Locator); ok {
		call.Position = locator.CallSite()
	} else {
		call.Position = compiledCallSite()
	}
	call.Position = cmp.Or(call.Position, "<unknown>")
	return call
}

func compiledCallSite() string {
	var callers [16]uintptr
	ours := reflect.TypeFor[SparkContext]().PkgPath() + "."
	for frames, more := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])]), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, ours) || strings.HasSuffix(frame.File, "_test.go") {
			return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
	}
	return ""
}

func (sc *SparkContext) wrap(node *rdd.RDD) UntypedRDD { return UntypedRDD{&rddState{sc, node}} }

func (sc *SparkContext) String() string {
	return fmt.Sprintf("SparkContext(%s, %s)", sc.AppName(), sc.Master())
}

// AppName is spark.app.name.
func (sc *SparkContext) AppName() string { return sc.GetConf().Get("spark.app.name") }

// Master is spark.master.
func (sc *SparkContext) Master() string { return sc.GetConf().Get("spark.master") }

// Version is the session's.
func (sc *SparkContext) Version() string { return sc.checked().session.Version() }

// GetConf gives the session's settings.
func (sc *SparkContext) GetConf() RuntimeConfig { return sc.checked().session.Conf() }

// SetLogLevel changes nothing: Go-Spark keeps no log.
func (sc *SparkContext) SetLogLevel(string) {}

// Stop is the session's: it frees the executors and what they hold, until the next action.
func (sc *SparkContext) Stop() { sc.checked().session.Stop() }

// DefaultParallelism is spark.default.parallelism or, if that is not set, the number of tasks that run at once.
func (sc *SparkContext) DefaultParallelism() int {
	settings := sc.checked().session.config.Settings()
	return cmp.Or(settings.DefaultParallelism, settings.Parallelism)
}

// DefaultMinPartitions is what TextFile aims for when it is given no number.
func (sc *SparkContext) DefaultMinPartitions() int { return min(2, sc.DefaultParallelism()) }

// Executors describes each executor.
func (sc *SparkContext) Executors() []ExecutorInfo { return sc.checked().session.Executors() }

// KillExecutor loses an executor with its cached blocks, its shuffle output and its running
// tasks, and puts a new one in its place. What was lost is recomputed when it is needed.
func (sc *SparkContext) KillExecutor(id string) { check(sc.driver("KillExecutor").Pool.Kill(id)) }

// KillExecutors is KillExecutor for several.
func (sc *SparkContext) KillExecutors(ids []string) {
	for _, id := range ids {
		sc.KillExecutor(id)
	}
}

// CancelAllJobs fails the jobs that are running, as an interrupt does.
func (sc *SparkContext) CancelAllJobs() { sc.driver("CancelAllJobs").Pool.CancelAll() }

// SetCheckpointDir names the local folder under which RDD.Checkpoint writes.
func (sc *SparkContext) SetCheckpointDir(path string) {
	sc.local("SetCheckpointDir")
	check(sc.graph.SetCheckpointDir(path))
}

// GetCheckpointDir is empty until SetCheckpointDir is called.
func (sc *SparkContext) GetCheckpointDir() string { return sc.checked().graph.CheckpointDir() }

// GetPersistentRDDs gives the RDDs that have a storage level, by their IDs.
func (sc *SparkContext) GetPersistentRDDs() map[int]UntypedRDD {
	rdds := map[int]UntypedRDD{}
	for _, node := range sc.checked().graph.Persisted() {
		rdds[node.ID] = sc.wrap(node)
	}
	return rdds
}

func (sc *SparkContext) storage() (stored []StorageInfo) {
	for _, node := range sc.graph.Persisted() {
		s := node.Storage()
		info := StorageInfo{
			Name: cmp.Or(node.Name(), fmt.Sprintf("%s[%d]", node.Class, node.ID)), Columns: []string{typeName(node.Element.Go)},
			Level: s.Level.Name, CachedPartitions: s.Partitions, Rows: s.Rows, Bytes: s.MemoryBytes, DiskBytes: s.DiskBytes,
		}
		info.Partitions = max(0, node.KnownPartitions())
		stored = append(stored, info)
	}
	return stored
}

func typeName(t reflect.Type) string {
	return strings.NewReplacer("gospark/", "", "engine.", "", "engine/internal/", "", "values.", "", "main.", "").Replace(t.String())
}

// Parallelize copies values, with all that they refer to, into an RDD. The number of partitions may follow.
func (sc *SparkContext) Parallelize[T any](values []T, numSlices ...int) RDD[T] {
	return RDD[T]{sc.parallelize("Parallelize", values, numSlices)}
}

// ParallelizePairs is Parallelize for a PairRDD.
func (sc *SparkContext) ParallelizePairs[K comparable, V any](pairs []Pair[K, V], numSlices ...int) PairRDD[K, V] {
	return PairRDD[K, V]{sc.parallelize("ParallelizePairs", pairs, numSlices)}
}

func (sc *SparkContext) parallelize(method string, values any, numSlices []int) UntypedRDD {
	partitions := partitionCount(method, optional(method, numSlices, sc.DefaultParallelism()))
	return sc.wrap(sc.graph.Parallelize(sc.call(method), reflect.ValueOf(values), partitions))
}

// EmptyRDD has no partitions.
func (sc *SparkContext) EmptyRDD[T any]() RDD[T] { return RDD[T]{sc.empty([]T{})} }

func (sc *SparkContext) empty(none any) UntypedRDD {
	return sc.wrap(sc.checked().graph.Parallelize(sc.call("EmptyRDD"), reflect.ValueOf(none), 0))
}

// Range counts up to an end, which it leaves out: Range(end), Range(start, end),
// Range(start, end, step) or Range(start, end, step, partitions).
func (sc *SparkContext) Range(args ...any) RDD[int64] {
	numbers := rangeOf(args)
	numbers.Slices = cmp.Or(numbers.Slices, sc.DefaultParallelism())
	return RDD[int64]{sc.wrap(sc.graph.Range(sc.call("Range"), numbers))}
}

func (sc *SparkContext) files(method, path string, minPartitions []int) rdd.Files {
	return rdd.Files{
		Path: path, MinPartitions: partitionCount(method, optional(method, minPartitions, sc.DefaultMinPartitions())),
		Options: sc.session.config.FileOptions("text", false, nil),
	}
}

// TextFile gives the lines of a file, a folder or a glob, or of several with commas between them.
// Files may be compressed, and on S3. About how many partitions it should have at least may follow.
func (sc *SparkContext) TextFile(path string, minPartitions ...int) RDD[string] {
	return RDD[string]{sc.wrap(sc.checked().graph.TextFile(sc.call("TextFile"), sc.files("TextFile", path, minPartitions)))}
}

// WholeTextFiles gives the path and the text of each file. Its arguments are TextFile's.
func (sc *SparkContext) WholeTextFiles(path string, minPartitions ...int) PairRDD[string, string] {
	return PairRDD[string, string]{sc.wholeFiles("WholeTextFiles", reflect.TypeFor[Pair[string, string]](), path, minPartitions)}
}

// BinaryFiles gives the path and the bytes of each file, as they are stored. Its arguments are TextFile's.
func (sc *SparkContext) BinaryFiles(path string, minPartitions ...int) PairRDD[string, []byte] {
	return PairRDD[string, []byte]{sc.wholeFiles("BinaryFiles", reflect.TypeFor[Pair[string, []byte]](), path, minPartitions)}
}

func (sc *SparkContext) wholeFiles(method string, element reflect.Type, path string, minPartitions []int) UntypedRDD {
	return sc.wrap(sc.checked().graph.WholeFiles(sc.call(method), element, sc.files(method, path, minPartitions)))
}

// Union joins one or more RDDs, of pairs or not, without a shuffle.
func (sc *SparkContext) Union[R AnyRDD](rdds ...R) R {
	var union R
	sc.unionInto(&union, rdds)
	return union
}

func (sc *SparkContext) unionInto(target, rdds any) {
	all := mapSlice(spread([]any{rdds}), func(r any) UntypedRDD { return untypedOf("Union", r) })
	if len(all) == 0 || reflect.TypeOf(target).Elem().Kind() != reflect.Struct || reflect.TypeOf(target).Elem() == reflect.TypeFor[UntypedRDD]() {
		panic(invalidArgument("Union needs one or more RDDs of one type."))
	}
	reflect.ValueOf(target).Elem().Field(0).Set(reflect.ValueOf(all[0].union(all[1:]...)))
}
