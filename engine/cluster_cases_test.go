package engine

import (
	"errors"
	"flag"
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
			t.Parallel()
			spark, output := clusterSession(t)
			usePartitions(spark, 1, 1)
			scope, ran := newGoScope(spark), 0
			for i, c := range readCases(t, path) {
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

// setsUp reports whether later cases may depend on this one.
func (c recordedCase) setsUp() bool {
	verb, _, _ := strings.Cut(strings.ToUpper(c.statement), " ")
	return strings.HasSuffix(c.directive, "exec") || strings.Contains(c.statement, ":=") ||
		slices.Contains(strings.Fields("SET RESET CREATE DROP CACHE UNCACHE USE"), verb)
}

// differsOnCluster accepts what Spark Connect says of a df.Col that it cannot place, where Spark itself can or says otherwise.
func (c recordedCase) differsOnCluster(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(c.statement, ".Col(") && (failure.Condition == "AMBIGUOUS_COLUMN_REFERENCE" && strings.Contains(c.statement, ".Join(") ||
		strings.HasPrefix(c.want, "error: MISSING_ATTRIBUTES") && isUnresolvedColumn(err))
}
