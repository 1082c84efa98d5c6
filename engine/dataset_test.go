package engine

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"gospark/engine/host"
	"gospark/plans/expr"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// fails checks that f panics with an *Error whose text has each of parts.
func fails(t *testing.T, f func(), parts ...string) {
	t.Helper()
	err := Try(f)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

type place struct {
	City string
	Zip  *int32
}

type everything struct {
	Flag    bool
	Tiny    int8
	Small   int16
	Count   int `spark:"n"`
	Natural uint64
	Ratio   float32
	Score   *float64
	name    string
	Bytes   []byte
	Day     Date
	At      time.Time
	Wait    time.Duration
	Price   Decimal
	Tags    []string
	Grid    [][]*int64
	Pair    [2]uint16
	Index   map[string][]place
	home    *place
	Skipped func() `spark:"-"`
}

func maybe[T any](random *rand.Rand, value T) (orZero T) {
	if random.IntN(4) > 0 {
		return value
	}
	return orZero
}

func randomRows(count int) []everything {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]everything, count)
	for i := range rows {
		word := strings.Repeat("é"+strconv.Itoa(random.IntN(9)), random.IntN(4))
		at := time.UnixMicro(random.Int64N(1<<55) - 1<<54).UTC()
		somewhere := place{word, maybe(random, new(random.Int32()))}
		rows[i] = everything{
			Flag: i%3 == 0, Tiny: int8(random.Int()), Small: int16(random.Int()), Count: -random.Int(), Natural: random.Uint64(),
			Ratio: random.Float32(), Score: maybe(random, new(random.NormFloat64())), name: word, Bytes: maybe(random, []byte(word)),
			Day: DateOf(at), At: at, Wait: time.Duration(random.Int32()) * time.Microsecond,
			Price: NewDecimal(fmt.Sprintf("-%d.%018d", random.Int64(), random.Int32())),
			Tags:  maybe(random, slices.Repeat([]string{word}, i%3)), Grid: maybe(random, [][]*int64{nil, {nil, new(int64(i))}}),
			Pair: [2]uint16{uint16(i), 65535}, Index: maybe(random, map[string][]place{word: {somewhere}, "none": nil}), home: maybe(random, &somewhere),
		}
	}
	return rows
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	spark, _ := testSession(t)
	rows := randomRows(5000)
	ds := spark.CreateDataset(rows)
	for name, route := range map[string]func() Dataset[everything]{
		"direct":     func() Dataset[everything] { return ds },
		"cache":      func() Dataset[everything] { return ds.Limit(len(rows)).Cache() },
		"checkpoint": func() Dataset[everything] { return ds.LocalCheckpoint() },
		"rows": func() Dataset[everything] {
			return spark.CreateDataFrame(ds.ToDF().Collect(), ds.Schema()).As[everything]()
		},
		"arrow": func() Dataset[everything] { return spark.CreateDataFrame(ds.ToArrow()).As[everything]() },
		"map":   func() Dataset[everything] { return ds.Map(func(row everything) everything { return row }) },
	} {
		t.Run(name, func(t *testing.T) {
			got := route().Collect()
			spark.Stop() // Nothing that was collected may depend on the engine's memory.
			equal(t, len(got), len(rows))
			for i := 0; i < len(got) && !t.Failed(); i++ {
				equal(t, got[i], rows[i])
			}
		})
	}
}

func TestSchemaOfGoTypes(t *testing.T) {
	equal(t, EncoderOf[everything]().Schema().ToDDL(), "Flag BOOLEAN NOT NULL,Tiny TINYINT NOT NULL,Small SMALLINT NOT NULL,n BIGINT NOT NULL,"+
		"Natural DECIMAL(20,0) NOT NULL,Ratio FLOAT NOT NULL,Score DOUBLE,name STRING,Bytes BINARY,Day DATE,At TIMESTAMP,"+
		"Wait INTERVAL DAY TO SECOND NOT NULL,Price DECIMAL(38,18),Tags ARRAY<STRING>,Grid ARRAY<ARRAY<BIGINT>>,Pair ARRAY<INT>,"+
		"Index MAP<STRING, ARRAY<STRUCT<City: STRING, Zip: INT>>>,home STRUCT<City: STRING, Zip: INT>")
	equal(t, EncoderOf[[]int32]().Schema().ToDDL(), "value ARRAY<INT>")
	type node struct{ Next *node }
	fails(t, func() { EncoderOf[node]() }, "CANNOT_HAVE_CIRCULAR_REFERENCES_IN_CLASS")
	fails(t, func() { EncoderOf[struct{ C chan int }]() }, "ENCODER_NOT_FOUND", "chan int")
}

func TestAsMatchesNamesAndTypes(t *testing.T) {
	spark, _ := testSession(t)
	df := spark.SQL("SELECT 1 AS user_id, 'Ada' AS `FULL_NAME`, CAST(NULL AS INT) AS age, 2.50 AS price, 3L AS unread")
	type user struct {
		FullName string
		UserID   float64
		Years    *int64 `spark:"age"`
		Price    string
	}
	equal(t, df.As[user]().Collect(), []user{{"Ada", 1, nil, "2.50"}})
	equal(t, df.Select("unread").As[int]().First(), 3)
	equal(t, df.Select("age").As[*int32]().Collect(), []*int32{nil})
	fails(t, func() { df.As[struct{ Age int }]().Collect() }, "NOT_NULL_ASSERT_VIOLATION", "Age")
	fails(t, func() { df.As[struct{ Unread int32 }]() }, "CANNOT_UP_CAST_DATATYPE", "Unread")
	fails(t, func() { df.As[struct{ Missing int }]() }, "UNRESOLVED_COLUMN", "Missing", "user_id")
	fails(t, func() { df.WithColumn("userid", Lit(1)).As[user]() }, "AMBIGUOUS_REFERENCE")
	fails(t, func() { df.As[int]() }, "FIELD_NUMBER_MISMATCH")
	fails(t, func() { spark.Range(-1, 0).As[uint8]().Collect() }, "VALUE_OUT_OF_BOUNDS")
	fails(t, func() { spark.Range(0).As[int]().First() }, "NO_SUCH_ELEMENT")
}

func TestRowGetters(t *testing.T) {
	spark, _ := testSession(t)
	row := spark.SQL("SELECT 7 AS i, 'x' AS s, NULL AS nothing, array(1, 2) AS a, named_struct('d', DATE'2024-02-29') AS st, map('k', 1.50) AS m").First()
	equal(t, row.GetLong("i"), 7)
	equal(t, row.GetDouble(0), 7)
	equal(t, row.GetAs[[]int]("a"), []int{1, 2})
	equal(t, row.GetAs[*string]("nothing"), nil)
	equal(t, row.GetStruct("st").GetDate("d"), NewDate(2024, 2, 29))
	equal(t, row.GetAs[map[string]Decimal]("m")["k"].Float64(), 1.5)
	equal(t, row.String(), "[7,x,null,[1 2],[2024-02-29],map[k:1.50]]")
	fails(t, func() { row.GetString("nothing") }, "ROW_VALUE_IS_NULL")
	fails(t, func() { row.GetInt("s") }, "is a string")
	fails(t, func() { row.Get("z") }, "FIELD_NOT_FOUND")
	fails(t, func() { row.Get(6) }, "out of bounds")
}

func TestCreateDataFrameFromGoValues(t *testing.T) {
	spark, _ := testSession(t)
	type sale struct {
		Item  string
		Price float64
	}
	sales := []sale{{"tea", 1.005}}
	equal(t, spark.CreateDataFrame(sales, "price DECIMAL(4,2), item STRING").First().String(), "[1.01,tea]")
	equal(t, spark.CreateDataFrame(sales, []string{"a", "b"}).Columns(), []string{"a", "b"})
	equal(t, spark.CreateDataFrame([]Row{NewRow(1, nil), NewRow(2, "x")}).String(), "DataFrame[_1: bigint, _2: string]")
	equal(t, spark.CreateDataFrame([][]string{{"a", "b"}}).String(), "DataFrame[_1: string, _2: string]")
	equal(t, spark.Range(1).Select(Lit(NewDecimal("-0.050")), Lit(int64(1)), Lit([]byte{1})).Schema().SimpleString(), "struct<-0.050:decimal(3,3),1:bigint,X'01':binary>")
	fails(t, func() { spark.CreateDataFrame([][]any{{1, 2}, {3}}) }, "Row 1", "1 values for 2 columns")
	fails(t, func() { spark.CreateDataFrame([][]any{{1}}, []string{"a", "b"}) }, "AXIS_LENGTH_MISMATCH")
	fails(t, func() { spark.CreateDataFrame([]float64{100}, "x DECIMAL(3,1)") }, "NUMERIC_VALUE_OUT_OF_RANGE", "`x`")
	fails(t, func() { spark.CreateDataset([]Date{NewDate(2023, 2, 29)}) }, "There is no date 2023-02-29")
	loop := []any{nil}
	loop[0] = loop
	fails(t, func() { spark.CreateDataFrame(loop) }, "nested more than")
}

func TestToArrowHasSparksTypes(t *testing.T) {
	spark, _ := testSession(t)
	table := spark.Range(100_000).SelectExpr("id", "CAST(id AS TIMESTAMP) AS at", "CAST(id AS DECIMAL(9,2)) AS price", "NULL AS nothing").ToArrow()
	equal(t, table.NumRows(), 100_000)
	equal(t, mapSlice(table.Schema().Fields(), func(f arrow.Field) string { return f.Type.String() }),
		[]string{"int64", "timestamp[us, tz=UTC]", "decimal(9, 2)", "null"})
	equal(t, spark.CreateDataFrame(table, []string{"a", "b", "c", "d"}).Tail(1)[0].String(), "[99999,1970-01-02 03:46:39 +0000 UTC,99999.00,null]")
}

func TestFuncsRunOverRows(t *testing.T) {
	spark, _ := testSession(t)
	numbers, seen := spark.Range(0, 10_000, 1, 8).As[int](), map[int]bool{}
	even := numbers.Filter(func(n int) bool { seen[n] = true; return n%2 == 0 })
	equal(t, even.Count(), 5000)
	equal(t, len(seen), 10_000)
	equal(t, even.Map(strconv.Itoa).Take(2), []string{"0", "2"})
	calls := 0
	places := spark.Range(3).As[int]().Map(func(int) place { calls++; return place{City: "x"} })
	equal(t, len(places.Filter("City = 'x'").Collect()), 3)
	equal(t, calls, 3)
	equal(t, numbers.Map(func(int) everything { return everything{} }).Schema(), EncoderOf[everything]().Schema())
	fails(t, func() { numbers.Map(func(int) *place { return nil }).Collect() }, "is nil")
	equal(t, spark.Range(3).Filter(func(r Row) bool { return r.GetLong("id") > 1 }).Count(), 1)
	var sizes []int
	even.ForeachPartition(func(rows iter.Seq[int]) { sizes = append(sizes, len(slices.Collect(rows))) })
	equal(t, sizes, slices.Repeat([]int{625}, 8))
	for n := range numbers.ToLocalIterator() {
		if n == 3000 {
			break
		}
	}
	fails(t, func() { numbers.Map(func(n int) int { return 1 / n }).Collect() }, "FAILED_EXECUTE_UDF", "divide by zero")
	fails(t, func() { numbers.Filter(func(int) bool { return numbers.IsEmpty() }).Count() }, "an action inside a func")
}

func TestUDFsTakeNullsByTheirParameters(t *testing.T) {
	spark, _ := testSession(t)
	words := spark.CreateDataset([]*string{new("1"), nil})
	equal(t, words.Select(UDF(strconv.Atoi)("value")).As[*int]().Collect(), []*int{new(1), nil})
	equal(t, words.Select(UDF(func(s *string) bool { return s == nil })("value")).As[bool]().Collect(), []bool{false, true})
	calls := 0
	equal(t, spark.Range(3).Select(UDF(func() int { calls++; return calls })()).Distinct().Count(), 3)
	spark.UDF().Register("Rep", UDF(strings.Repeat))
	equal(t, spark.SQL("SELECT rep('ab', 2)").As[string]().First(), "abab")
	spark.SQL("CREATE TEMP VIEW repeated AS SELECT rep('ab', 2) AS text")
	spark.UDF().Register("rep", func(text string, _ int) string { return text })
	equal(t, spark.Table("repeated").As[string]().First(), "ab")
	fails(t, func() { spark.SQL("SELECT rep('ab')") }, "WRONG_NUM_ARGS")
	fails(t, func() { UDF(3) }, "needs a func")
	err := Try(func() { spark.Range(1).Select(UDF(strconv.Atoi)(Lit("x"))).Collect() })
	equal(t, errors.Is(err, strconv.ErrSyntax), true)
}

// liftingHost knows that every func returns its argument.
type liftingHost struct{ processHost }

func (liftingHost) ResolveClosure(any) host.Closure {
	return host.Closure{Lift: func(parameters []expr.Expr, _ host.Encoding) (host.Lifting, error) {
		return host.Lifting{Results: parameters}, nil
	}}
}

func TestALiftedFuncIsNotCalled(t *testing.T) {
	spark := newSession(liftingHost{})
	defer spark.Stop()
	same := spark.Range(2).Select(UDF(func(n int) int { t.Error("the func was called"); return n })("id")).As[int]()
	equal(t, same.Collect(), []int{0, 1})
}
