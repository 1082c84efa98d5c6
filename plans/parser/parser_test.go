package parser

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

func failure(t *testing.T, err error) *sqlerr.Error {
	t.Helper()
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		t.Fatalf("got %v, want an error with a condition", err)
	}
	return failure
}

func TestErrorsPointAtTheToken(t *testing.T) {
	// The mark in each statement is where the caret belongs.
	for _, marked := range []string{
		"SELECT * FROM t WHERE a = ‸= 1",
		"SELECT a,\n\t'é' AS b,\r\n\tc d ‸e\nFROM t",
		"SELECT a, ‸FROM t",
		"SELECT (1 + 2‸",
		"SELECT ‸'open",
		"SELECT 1 ‸/* open",
		"SELECT CAST(a AS ‸TEXT)",
		"SELECT ‸300Y",
		"SELECT * FROM t ORDER BY a NULLS ‸MIDDLE",
		"CREATE ‸TABLE t (a INT)",
		"‸INSERT INTO t VALUES (1)",
	} {
		before, after, _ := strings.Cut(marked, "‸")
		_, err := Statement(before + after)
		want := sqlerr.Position{Text: before + after, Offset: len(before)}.Pointer()
		if got := failure(t, err).Pointer; got != want {
			t.Errorf("%v\nwant the pointer\n%s", err, want)
		}
	}
}

func TestPointerShowsOnlyTheNearPartOfALine(t *testing.T) {
	_, err := Statement("SELECT 1,\n" + strings.Repeat("a + ", 1000) + ") " + strings.Repeat("b ", 1000))
	lines := strings.Split(failure(t, err).Pointer, "\n")
	if lines[0] != "== SQL (line 2, position 4001) ==" || len(lines[1]) > 150 || lines[1][len(lines[2])-1] != ')' {
		t.Errorf("got %q", lines)
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, middle, closer string) func(int) string {
		return func(n int) string { return "SELECT " + strings.Repeat(open, n) + middle + strings.Repeat(closer, n) }
	}
	for name, test := range map[string]struct {
		text          func(int) string
		within, above int
	}{
		"parentheses": {nest("(", "1", ")"), 400, 100_000},
		"subqueries":  {nest("* FROM (SELECT ", "1", ")"), 200, 10_000},
		"calls":       {nest("substr(", "1", ")"), 200, 10_000},
		"negations":   {nest("NOT ", "1", ""), 400, 10_000},
		"signs":       {nest("- ", "1", ""), 400, 10_000},
		"sums":        {nest("1 + ", "1", ""), MaxChain, MaxChain + 1},
		"unions":      {nest("1 UNION SELECT ", "1", ""), MaxChain, MaxChain + 1},
		"length":      {nest("1 OR ", "1", ""), 50_000, MaxLength / 5},
	} {
		if _, err := Statement(test.text(test.within)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := Statement(test.text(test.above)); failure(t, err).Condition != "LIMIT_EXCEEDED" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSplit(t *testing.T) {
	script := "\ufeff-- a; comment\r\nSELECT ';', `;`;;\n /* ; */ SET a = b ;\nSELECT 'open; SELECT 2"
	var texts []string
	for _, piece := range Split(script) {
		if texts = append(texts, piece.Text); !strings.HasPrefix(script[piece.Offset:], piece.Text) {
			t.Errorf("%q is not at %d", piece.Text, piece.Offset)
		}
	}
	if want := []string{"SELECT ';', `;`", "SET a = b", "SELECT 'open; SELECT 2"}; !slices.Equal(texts, want) {
		t.Errorf("got %q, want %q", texts, want)
	}
}

func TestColumnName(t *testing.T) {
	for text, want := range map[string][]string{
		"a": {"a"}, "unit price ($)": {"unit price ($)"}, "t.a.b": {"t", "a", "b"}, "`a.b`.c": {"a.b", "c"}, "`a``b`": {"a`b"}, "": {""},
		"a.": nil, ".a": nil, "a..b": nil, "`a": nil, "a`b`": nil, "`a`b": nil,
	} {
		if got, err := ColumnName(text); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestSchema(t *testing.T) {
	for _, ddl := range []string{"id INT NOT NULL, `a b`: array<array<long>> COMMENT 'x'", "STRUCT<id: int not null, `a b` ARRAY<ARRAY<BIGINT>>>"} {
		schema, err := Schema(ddl)
		if err != nil {
			t.Fatal(err)
		}
		if got := schema.SimpleString(); got != "struct<id:int,a b:array<array<bigint>>>" || schema.Fields[0].Nullable || !schema.Fields[1].Nullable {
			t.Errorf("%s: got %s, %v", ddl, got, schema.Fields)
		}
	}
}

func TestCommands(t *testing.T) {
	for text, want := range map[string]logical.Plan{
		"SET spark.x.y = it's 5%;":              &logical.Set{Key: "spark.x.y", Value: "it's 5%", HasValue: true},
		"set spark.x":                           &logical.Set{Key: "spark.x"},
		"SET TIME ZONE INTERVAL -90 MINUTES":    &logical.Set{Key: "spark.sql.session.timeZone", Value: "-01:30", HasValue: true},
		"DROP VIEW IF EXISTS global_temp.`a b`": &logical.DropView{Name: []string{"global_temp", "a b"}, IfExists: true},
		"DESC FUNCTION EXTENDED <=>":            &logical.DescribeFunction{Name: "<=>", Extended: true},
		"DESCRIBE query":                        &logical.DescribeTable{Name: []string{"query"}},
		"SHOW USER FUNCTIONS LIKE 'a*'":         &logical.ShowFunctions{User: true, Pattern: "a*"},
		"EXPLAIN FORMATTED CLEAR CACHE":         &logical.Explain{Mode: "formatted", Statement: &logical.ClearCache{}},
		"CREATE TEMP VIEW v USING csv OPTIONS ('Path' '/a', header = true)": &logical.CreateView{
			Name: []string{"v"}, Temporary: true, Format: "csv", Options: map[string]string{"path": "/a", "header": "true"},
		},
	} {
		if got, err := Statement(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

// FuzzParser checks that any text parses or gets an error with a condition.
func FuzzParser(f *testing.F) {
	for _, seed := range []string{
		"WITH RECURSIVE t(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM t) SELECT /*+ MERGE(t) */ DISTINCT t.* EXCEPT (b) FROM t ORDER BY 1 DESC LIMIT 3",
		"SELECT CASE a WHEN 1.5e3BD THEN 'x\\u00e9' ELSE r'\\' END, X'1f', DATE '2020', INTERVAL -'1 2' DAY TO HOUR, INTERVAL 1 WEEK 2.5 SECONDS, a[0].b::map<int, struct<c: int>>",
		"SELECT sum(DISTINCT a) FILTER (WHERE b NOT BETWEEN ? AND ?) OVER (PARTITION BY c ORDER BY d ROWS 1 PRECEDING), f((x, y) -> x >> 1) FROM a NATURAL JOIN b WINDOW w AS ()",
		"SELECT trim(BOTH 'x' FROM a), extract(year FROM b), a LIKE ANY ('a') FROM VALUES (1) t(a) LATERAL VIEW explode(b) c AS d GROUP BY GROUPING SETS (CUBE (a), ()) HAVING a IN (TABLE u)",
		"FROM t TABLESAMPLE (5 PERCENT) PIVOT (sum(a) FOR b IN (1 AS c)) UNPIVOT (v FOR k IN (c)) |> AGGREGATE count(*) GROUP BY k |> SET k = :k",
		"CREATE OR REPLACE TEMP VIEW v (a INT) USING csv OPTIONS (path 'x'); SET TIME ZONE INTERVAL '1:30' HOUR TO MINUTE; EXPLAIN DESCRIBE FUNCTION +; SHOW COLUMNS IN `t`",
		"a decimal(10, 2) NOT NULL, `b.c` interval day to second",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		verify := func(_ any, err error) {
			if err != nil && failure(t, err).Condition == "" {
				t.Errorf("%v has no condition", err)
			}
		}
		verify(Statement(text))
		verify(Expression(text))
		verify(Schema(text))
		verify(ColumnName(text))
		for _, piece := range Split(text) {
			verify(Statement(piece.Text))
		}
	})
}
