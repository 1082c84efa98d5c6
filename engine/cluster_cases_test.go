package engine

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var clusterShare = flag.Int("cluster.every", 1, "run every nth recorded query on the cluster")

// clusterSession is testSession on the server that e2e/cluster/with_spark.py starts.
func clusterSession(t testing.TB) (*SparkSession, *testHost) {
	connection := os.Getenv("GOSPARK_TEST_CLUSTER")
	if connection == "" {
		t.Skip("needs a Spark Connect server: run make e2e-cluster")
	}
	spark, output := testSession(t)
	spark.Conf().Set("spark.remote", connection)
	spark.Conf().Set("spark.default.parallelism", 2)
	return spark, output
}

func TestClusterGivesRecordedAnswers(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.txt")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			spark, output := clusterSession(t)
			scope, ran := newGoScope(spark), 0
			for i, c := range readCases(t, path) {
				if strings.HasSuffix(c.directive, "plan") || i%*clusterShare != 0 && !c.setsUp() {
					continue
				}
				ran++
				if got, err := c.run(spark, scope, output); !c.accepts(got, err) {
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
	return strings.HasSuffix(c.directive, "exec") || strings.Contains(c.statement, ":=") || strings.Contains("SET RESET CREATE DROP CACHE UNCACHE USE", verb)
}
