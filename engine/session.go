package engine

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"gospark/engine/host"
	"gospark/engine/internal/backend"
	"gospark/engine/internal/config"
	"gospark/engine/internal/driver"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
)

// SparkSession is where DataFrames come from. In a cell it is spark; a compiled program gets one from Builder.
type SparkSession struct {
	host    host.Host
	config  *config.Config
	backend backend.Backend
	local   ownEngine
	sc      *SparkContext
}

var activeSession atomic.Pointer[SparkSession]

// Embed is for a program that runs cells. It makes the process's active session,
// whose output goes to h, and whose actions stop when h's context is cancelled.
func Embed(h host.Host) *SparkSession {
	session := newSession(h)
	activeSession.Store(session)
	return session
}

func newSession(h host.Host) *SparkSession {
	if h == nil {
		panic(invalidArgument("The host is nil."))
	}
	settings := config.New(h.Notice)
	session := &SparkSession{host: h, config: settings, backend: driver.New(settings, h)}
	session.sc = &SparkContext{session: session}
	return session
}

// processHost is the host of a compiled program.
type processHost struct{}

func (processHost) Context() context.Context    { return context.Background() }
func (processHost) Text(text string)            { fmt.Print(text) }
func (processHost) Notice(text string)          { fmt.Fprintln(os.Stderr, text) }
func (processHost) Display(bundle host.Bundle)  { fmt.Println(bundle["text/plain"]) }
func (processHost) Progress(host.StageProgress) {}

func (s *SparkSession) checked() *SparkSession {
	if s == nil || s.backend == nil {
		panic(invalidArgument("The SparkSession is nil or its zero value. Get one from Builder().GetOrCreate()."))
	}
	return s
}

func (s *SparkSession) engine() backend.Backend  { return s.checked().backend }
func (s *SparkSession) output() host.Sink        { return s.checked().host }
func (s *SparkSession) context() context.Context { return s.checked().host.Context() }

// settings has, on a cluster, the server's time zone and the like.
func (s *SparkSession) settings() config.Settings {
	if s.isRemote() {
		must(s.cluster().Version(s.context()))
	}
	return s.config.Settings()
}

// NewSession returns a session with its own temporary views and a copy of the settings. It shares the executors and the cache.
func (s *SparkSession) NewSession() *SparkSession {
	settings := s.checked().config.Clone()
	session := &SparkSession{host: s.host, config: settings, backend: s.backend.NewSession(settings), sc: s.sc}
	if s.isRemote() {
		session.local.config = s.local.config.Clone()
		session.local.backend = s.local.backend.NewSession(session.local.config)
	}
	return session
}

// Stop frees the executors and the cache. The next action starts them again.
// On a cluster it ends the server's session, with its temporary views.
func (s *SparkSession) Stop() { s.engine().Stop() }

// Version is the version of Apache Spark whose answers Go-Spark gives, or that the cluster runs.
func (s *SparkSession) Version() string {
	if s.isRemote() {
		return must(s.cluster().Version(s.context()))
	}
	return "4.1.2"
}

// String names the session's application, and its master or cluster.
func (s *SparkSession) String() string {
	if s.isRemote() {
		return fmt.Sprintf("SparkSession(%s, %s)", s.Conf().Get("spark.app.name"), s.cluster().Endpoint())
	}
	return fmt.Sprintf("SparkSession(%s, %s)", s.Conf().Get("spark.app.name"), s.Conf().Get("spark.master"))
}

// SQL gives the DataFrame of a query. Any other statement, such as CREATE TEMP VIEW or SET, runs at once.
//
// The arguments are the values of the ? markers in order, or one map with those of the :name markers.
// They are bound as values, and never become SQL text.
func (s *SparkSession) SQL(text string, args ...any) DataFrame {
	statement := &logical.SQLQuery{Text: text}
	if entries, named := mapEntries(keywords{args: args}.at(0)); named && len(args) == 1 {
		statement.Named = map[string]expr.Expr{}
		for _, e := range entries {
			statement.Named[argument[string]("SQL", e.key)] = asValue(e.value)
		}
	} else {
		statement.Positional = asValues(args)
	}
	return s.newDataFrame(must(s.engine().SQL(s.context(), statement)))
}

// Table gives the DataFrame of a temporary view, or of a cluster's table.
func (s *SparkSession) Table(name string) DataFrame {
	return s.newDataFrame(&logical.Table{Name: must(parser.TableName(name))})
}

// TempDir makes a new folder for files to play with. The kernel and the gospark command delete it when they
// end; a program of your own must do that itself.
func TempDir() string {
	dir, err := host.TempDir()
	if err != nil {
		panic(sqlerr.New("FAILED_WRITE", "A temporary folder cannot be made: %w.", err))
	}
	return dir
}

// SQLStatement is one statement of a script: its Text, and the Offset in bytes at which that starts.
type SQLStatement = parser.Piece

// SplitSQL cuts a script at the semicolons outside strings and comments, and leaves out empty statements.
func SplitSQL(script string) []SQLStatement { return parser.Split(script) }

// JobInfo describes the work of one action.
type JobInfo = scheduler.JobInfo

// StageInfo describes one stage of a job.
type StageInfo = scheduler.StageInfo

// TaskInfo describes one run of a task.
type TaskInfo = scheduler.TaskInfo

// ExecutorInfo describes one executor.
type ExecutorInfo = scheduler.ExecutorInfo

// StorageInfo describes one cached DataFrame or RDD.
type StorageInfo = backend.StorageInfo

// Jobs describes the latest jobs, oldest first.
func (s *SparkSession) Jobs() []JobInfo {
	s.requireLocal("listing jobs")
	return s.engine().Jobs()
}

// Executors describes each executor.
func (s *SparkSession) Executors() []ExecutorInfo {
	s.requireLocal("listing executors")
	return s.engine().Executors()
}

// MemoryUsage describes the off-heap memory and the temporary files of the executors and the driver together.
type MemoryUsage = scheduler.MemoryUsage

// MemoryUsage says what is held now. Between jobs, that is only what is cached, and the shuffles of RDDs.
func (s *SparkSession) MemoryUsage() MemoryUsage {
	if local, ok := s.engine().(interface{ MemoryUsage() MemoryUsage }); ok {
		return local.MemoryUsage()
	}
	return MemoryUsage{}
}

// Storage describes each cached DataFrame or RDD.
func (s *SparkSession) Storage() []StorageInfo {
	s.requireLocal("listing what is cached")
	return append(s.engine().Storage(), s.sc.storage()...)
}
