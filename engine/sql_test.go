package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestSQLThatWeLackIsRefusedByName(t *testing.T) {
	spark, _ := testSession(t)
	for text, name := range map[string]string{
		"CREATE TABLE t (a INT)":                          "CREATE TABLE",
		"WITH t AS (SELECT 1) INSERT INTO u TABLE t":      "INSERT",
		"DECLARE x INT":                                   "DECLARE",
		"SHOW PARTITIONS t":                               "SHOW PARTITIONS",
		"SELECT * FROM t VERSION AS OF 3":                 "time travel",
		"SELECT explode(collection => array(1))":          "named arguments",
		"SELECT TRANSFORM (id) USING 'cat' FROM range(1)": "TRANSFORM",
		"SELECT 'a' COLLATE UNICODE":                      "collations",
		"SELECT CAST(1 AS VARIANT)":                       "VARIANT",
		"SELECT TIME '10:00'":                             "TIME",
		"SELECT * FROM collations()":                      "collations",
		"SELECT (SELECT count(*) FROM range(3) WHERE id > r) FROM (SELECT rand() r FROM range(9))": "rand()",
	} {
		err := Try(func() { spark.SQL(text).Collect() })
		if message, _, _ := strings.Cut(fmt.Sprint(err), "\n"); !strings.Contains(message, "UNSUPPORTED_FEATURE") || !strings.Contains(message, name) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestToMatchesColumnsAndFieldsByName(t *testing.T) {
	spark, _ := testSession(t)
	df := spark.SQL("SELECT 1 AS id, array(named_struct('a', 2, 'b', 'x')) AS items, 'unused' AS other")
	got := df.To("ITEMS array<struct<b: string, a: double, c: int>>, id string, missing date").SelectExpr("string(struct(*))").First().Values()[0]
	if want := "{[{x, 2.0, null}], 1, null}"; got != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if err := Try(func() { df.To("other int") }); !strings.Contains(fmt.Sprint(err), "INVALID_COLUMN_OR_FIELD_DATA_TYPE") {
		t.Error(err)
	}
}
