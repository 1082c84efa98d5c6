package engine

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var clusterEvery = flag.Int("cluster.every", 1, "run every nth recorded case on the cluster")

// clusterSession is testSession on the server that e2e/cluster starts.
func clusterSession(t testing.TB) (*SparkSession, *testHost) {
	connection := os.Getenv("GOSPARK_TEST_CLUSTER")
	if connection == "" {
		t.Skip("needs a Spark Connect server: run make e2e-cluster")
	}
	spark, output := testSession(t)
	spark.Conf().Set("spark.remote", connection)
	// Compiling a query of a few rows takes Spark longer than running it.
	spark.Conf().Set("spark.sql.codegen.wholeStage", false)
	return spark, output
}

func usePartitions(spark *SparkSession, leaves, shuffles int) {
	spark.Conf().Set("spark.sql.leafNodeDefaultParallelism", leaves)
	spark.Conf().Set("spark.sql.shuffle.partitions", shuffles)
}

// Two executors get a shuffle's rows in any order, which decides ties. So the cases run
// in one partition, and only those that depend on the recorded partitions run in those.
func TestClusterGivesRecordedAnswers(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.txt")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			cases := readCases(t, path)
			// All sessions of a server see one another's global views.
			usesGlobals := slices.ContainsFunc(cases, func(c recordedCase) bool { return strings.Contains(strings.ToLower(c.statement), "global") })
			if !usesGlobals {
				t.Parallel()
			}
			spark, output := clusterSession(t)
			if usesGlobals {
				defer dropGlobalViews(spark)
			}
			usePartitions(spark, 1, 1)
			scope, ran := newGoScope(spark), 0
			for i, c := range cases {
				if strings.HasSuffix(c.directive, "plan") || i%*clusterEvery != 0 && !c.setsUp() {
					continue
				}
				ran++
				got, err := c.run(spark, scope, output)
				if !c.accepts(got, err) && err == nil {
					t.Logf("%s:%d needs the recorded partitions", path, c.line)
					usePartitions(spark, 2, 4)
					got, err = c.run(spark, scope, output)
					usePartitions(spark, 1, 1)
				}
				if !c.accepts(got, err) && !c.differsOnCluster(err) {
					if err != nil {
						got = "error: " + err.Error()
					}
					t.Errorf("\n%s:%d: %s\n%s\n%s", path, c.line, c.directive, c.statement, lineDiff(c.want, got))
				}
			}
			t.Logf("%d cases", ran)
		})
	}
}

func dropGlobalViews(spark *SparkSession) {
	for _, view := range spark.Catalog().ListTables("global_temp") {
		spark.Catalog().DropGlobalTempView(view.Name)
	}
}

// setsUp reports whether later cases may depend on this one.
func (c recordedCase) setsUp() bool {
	verb, _, _ := strings.Cut(strings.ToUpper(c.statement), " ")
	return strings.HasSuffix(c.directive, "exec") || strings.Contains(c.statement, ":=") || strings.Contains(c.statement, "TempView(") ||
		slices.Contains(strings.Fields("SET RESET CREATE DROP CACHE UNCACHE USE"), verb)
}

// differsOnCluster knows the cases in which Spark Connect's own answer is not the recorded one.
func (c recordedCase) differsOnCluster(err error) bool {
	switch {
	case strings.Contains(c.statement, "uniform(1, NULL, 1)"):
		// Spark says that the column has no NULL, and so sends 0.0.
		return err == nil
	case strings.Contains(c.statement, "Fill(3000000000)"):
		// Spark computes an INT column that is not selected.
		return strings.Contains(fmt.Sprint(err), "CAST_OVERFLOW")
	}
	// It cannot place a df.Col whose DataFrame is on both sides of a join, and has another condition for one that is on neither.
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(c.statement, ".Col(") && (failure.Condition == "AMBIGUOUS_COLUMN_REFERENCE" && strings.Contains(c.statement, ".Join(") ||
		strings.HasPrefix(c.want, "error: MISSING_ATTRIBUTES") && isUnresolvedColumn(err))
}
