package engine

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gospark/plans/optimizer"
)

var (
	firstQuerySeed = flag.Uint64("query-seed", 1, "the seed of the first generated query")
	queryCount     = flag.Uint64("queries", 120, "how many queries to generate")
)

// queryVariant is a way to run queries that must not change their rows.
type queryVariant struct {
	name string
	conf map[string]any
	// prepare, if set, changes how each table is stored or joined.
	prepare func(t *testing.T, table string, df DataFrame) DataFrame
}

func queryVariants() []queryVariant {
	hinted := func(hint string, tables ...string) queryVariant {
		return queryVariant{name: fmt.Sprint(hint, tables), prepare: func(_ *testing.T, table string, df DataFrame) DataFrame {
			if slices.Contains(tables, table) {
				return df.Hint(hint)
			}
			return df
		}}
	}
	cached := func(partitions int) func(*testing.T, string, DataFrame) DataFrame {
		return func(_ *testing.T, _ string, df DataFrame) DataFrame {
			df = df.Repartition(partitions).Cache()
			df.Count()
			return df
		}
	}
	const excluded, batch, partitions = "spark.sql.optimizer.excludedRules", "gospark.sql.batchSize", "spark.sql.shuffle.partitions"
	variants := []queryVariant{
		{name: "no optional rule", conf: map[string]any{excluded: strings.Join(optimizer.RuleNames(), ",")}},
		{name: "sort-merge joins", conf: map[string]any{"spark.sql.autoBroadcastJoinThreshold": -1, partitions: 3}},
		{name: "adaptive joins", conf: map[string]any{"spark.sql.autoBroadcastJoinThreshold": 150, "spark.sql.adaptive.enabled": true}},
		hinted("shuffle_hash", "small", "medium"), hinted("broadcast", "medium"), hinted("broadcast", "small", "sparse"),
		hinted("shuffle_replicate_nl", generatedTables...),
		{name: "sort aggregates", conf: map[string]any{"gospark.sql.aggregate.sort": true, batch: 5}},
		{name: "row by row", conf: map[string]any{"spark.sql.codegen.wholeStage": false}},
		{name: "batches of 1", conf: map[string]any{batch: 1, partitions: 1}},
		{name: "batches of 7", conf: map[string]any{batch: 7, partitions: 13, "spark.sql.adaptive.enabled": true}, prepare: cached(5)},
		{name: "cached", prepare: cached(1)},
		{name: "parquet", prepare: func(t *testing.T, table string, df DataFrame) DataFrame {
			path := filepath.Join(t.TempDir(), table)
			df.Repartition(2).Write().Parquet(path)
			return df.SparkSession().Read().Parquet(path)
		}},
	}
	for _, rule := range optimizer.RuleNames() {
		variants = append(variants, queryVariant{name: "no " + rule, conf: map[string]any{excluded: rule}})
	}
	return variants
}

func (v queryVariant) start(t *testing.T) *SparkSession {
	spark, _ := testSession(t)
	for key, value := range v.conf {
		spark.Conf().Set(key, value)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i, table := range generatedTables {
		df := spark.SQL(generatedRows(random, []int{8, 30, 3}[i]))
		if v.prepare != nil {
			df = v.prepare(t, table, df)
		}
		df.CreateOrReplaceTempView(table)
	}
	return spark
}

func orderedRows(spark *SparkSession, query string) (rows []string, err error) {
	err = Try(func() {
		for _, row := range spark.SQL(query).Collect() {
			rows = append(rows, fmt.Sprintln(row.Values()...))
		}
	})
	return rows, err
}

func sortedRows(spark *SparkSession, query string) ([]string, error) {
	rows, err := orderedRows(spark, query)
	slices.Sort(rows)
	return rows, err
}

// TestGeneratedQueries runs more of them with, say, -args -query-seed 1000 -queries 5000.
func TestGeneratedQueries(t *testing.T) {
	reference := queryVariant{}.start(t)
	queries, answers := map[uint64]string{}, map[uint64][]string{}
	for seed := *firstQuerySeed; seed < *firstQuerySeed+*queryCount; seed++ {
		query := generateQuery(seed)
		rows, err := sortedRows(reference, query)
		if err != nil {
			t.Errorf("seed %d: %s\n%v", seed, query, err)
		} else if len(rows) > 0 || seed%4 == 0 { // An empty answer shows less, so most of those are passed over.
			queries[seed], answers[seed] = query, rows
		}
	}
	for _, variant := range queryVariants() {
		t.Run(variant.name, func(t *testing.T) {
			spark := variant.start(t)
			for seed, query := range queries {
				if rows, err := sortedRows(spark, query); err != nil {
					t.Errorf("seed %d: %s\n%v", seed, query, err)
				} else if !slices.Equal(rows, answers[seed]) {
					t.Errorf("seed %d: %s\ngives %d rows where the default gives %d, or other ones", seed, query, len(rows), len(answers[seed]))
				}
			}
		})
	}
}
