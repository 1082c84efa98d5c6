// Package plantest lets tests plan SQL without an engine: it has a few tables
// with statistics, a few functions, and a reader of case files. It may import the other plans packages.
package plantest

import (
	"errors"
	"strings"
	"testing"

	"gospark/plans/analyzer"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/optimizer"
	"gospark/plans/parser"
	"gospark/plans/types"
)

// Settings are the defaults, but the same on every machine.
func Settings() conf.Settings {
	settings := conf.Default()
	settings.Parallelism, settings.ShufflePartitions = 2, 4
	return settings
}

// Environment is for optimizing under settings.
func Environment(settings conf.Settings) optimizer.Environment {
	return optimizer.Environment{Settings: settings, Evaluate: evaluate, Function: findFunction}
}

// Analyze resolves a query over the tables sales, items, stores and regions.
func Analyze(t testing.TB, sql string) logical.Plan {
	t.Helper()
	plan, err := parser.Statement(sql)
	if err == nil {
		plan, err = analyzer.Analyze(plan, analyzer.Environment{Settings: Settings(), Table: findTable, Function: findFunction, Evaluate: evaluate})
	}
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Optimize fails the test on an error.
func Optimize(t testing.TB, plan logical.Plan, env optimizer.Environment) logical.Plan {
	t.Helper()
	plan, err := optimizer.Optimize(plan, env)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// table's integer columns run from 1 to their number of distinct values.
type table struct {
	name, ddl string
	rows      float64
	distinct  []int64
}

var tables = []*table{
	{"sales", "id BIGINT NOT NULL, item INT, store INT, units INT, price DECIMAL(9,2)", 1e6, []int64{1e6, 1e4, 100, 50}},
	{"items", "id INT NOT NULL, brand INT, name STRING", 1e4, []int64{1e4, 200}},
	{"stores", "id INT NOT NULL, region INT, name STRING", 100, []int64{100, 5}},
	{"regions", "id INT NOT NULL, name STRING", 5, []int64{5}},
}

func findTable(name []string) (logical.Plan, error) {
	for _, table := range tables {
		if table.name == name[0] {
			return &logical.Relation{Source: table, Attributes: expr.AttributesOf(table.Schema())}, nil
		}
	}
	return nil, nil
}

func (t *table) Schema() *types.StructType {
	schema, err := parser.Schema(t.ddl)
	if err != nil {
		panic(err)
	}
	return schema
}

func (t *table) Describe() logical.SourceDescription {
	return logical.SourceDescription{Format: "parquet", Paths: []string{t.name}}
}

func (t *table) Statistics() logical.Statistics {
	columns := make([]logical.ColumnStatistics, strings.Count(t.ddl, ", ")+1)
	for i, distinct := range t.distinct {
		columns[i] = logical.ColumnStatistics{Min: int64(1), Max: distinct}
	}
	return logical.Statistics{Rows: t.rows, Columns: columns}
}

// function gives the type of its first argument unless its signature has a Result.
type function struct {
	name      string
	class     expr.FunctionClass
	signature expr.Signature
}

func state(name string) []types.StructField {
	return []types.StructField{{Name: name, DataType: types.Long}}
}

var functions = []*function{
	{"count", expr.AggregateFunction, expr.Signature{Result: types.Long, State: state("count")}},
	{"sum", expr.AggregateFunction, expr.Signature{Result: types.Long, Nullable: true, State: state("sum")}},
	{"max", expr.AggregateFunction, expr.Signature{Nullable: true, State: state("max")}},
	{"first", expr.AggregateFunction, expr.Signature{Nullable: true, State: state("first")}},
	{"median", expr.AggregateFunction, expr.Signature{Nullable: true}},
	{"row_number", expr.WindowFunction, expr.Signature{Result: types.Integer}},
	{"upper", expr.ScalarFunction, expr.Signature{Strict: true}},
	{"rand", expr.ScalarFunction, expr.Signature{Result: types.Double, Volatile: true}},
	{"repeat_row", expr.GeneratorFunction, expr.Signature{Result: &types.StructType{Fields: state("copy")}}},
}

func findFunction(name string) (expr.Function, bool) {
	for _, f := range functions {
		if f.name == name {
			return f, true
		}
	}
	return nil, false
}

func (f *function) Name() string              { return f.name }
func (f *function) Class() expr.FunctionClass { return f.class }

func (f *function) Bind(args []expr.Expr) (expr.Signature, error) {
	signature := f.signature
	if signature.Result == nil {
		signature.Result = args[0].Type()
	}
	return signature, nil
}

var errNotEvaluated = errors.New("the tests' evaluator has no value for this")

// evaluate knows literals, widening casts, and the sum and equality of integers.
func evaluate(e expr.Expr) (types.Value, error) {
	var operands []int64
	for _, child := range e.Children() {
		value, _ := evaluate(child)
		if decimal, ok := value.(types.Int128); ok {
			value = int64(decimal.Lo)
		}
		integer, ok := value.(int64)
		if !ok {
			return nil, errNotEvaluated
		}
		operands = append(operands, integer)
	}
	switch e := e.(type) {
	case *expr.Literal:
		return e.Value, nil
	case *expr.Cast:
		if to, ok := e.To.(types.DecimalType); ok && !expr.MayFail(e) {
			return types.Int128Of(operands[0] * types.PowerOfTen(to.Scale-types.AsDecimal(e.Child.Type()).Scale).Int64()), nil
		} else if e.To.Kind().IsIntegral() && !expr.MayFail(e) {
			return operands[0], nil
		}
	case *expr.Arithmetic:
		if e.Op == expr.Add && e.Result.Kind().IsIntegral() {
			return operands[0] + operands[1], nil
		}
	case *expr.Comparison:
		if e.Op == expr.Eq {
			return operands[0] == operands[1], nil
		}
	}
	return nil, errNotEvaluated
}
