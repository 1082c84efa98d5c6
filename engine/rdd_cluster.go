package engine

import (
	"math/big"
	"reflect"

	"gospark/engine/internal/rdd"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/typed"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// rddRunner runs the actions that both our own engine and a cluster can.
type rddRunner interface {
	Count(rdd.Call, *rdd.RDD) (int64, error)
	Collect(rdd.Call, *rdd.RDD) (objects.Slice, error)
	Take(call rdd.Call, n *rdd.RDD, count int) (objects.Slice, error)
	Stream(call rdd.Call, n *rdd.RDD, yield func(objects.Slice) bool) error
	Lookup(call rdd.Call, n *rdd.RDD, key objects.Slice) (*rdd.RDD, error)
	Foreach(rdd.Call, *rdd.RDD, *rdd.Func, rdd.Part) error
	ForeachPartition(rdd.Call, *rdd.RDD, *rdd.Func) error
	Sum(call rdd.Call, n *rdd.RDD, total reflect.Value) error
	Stats(rdd.Call, *rdd.RDD) (StatCounter, error)
	// Merge and Rank finish on the caller's goroutine what the partitions gave.
	Merge(*rdd.Combiner, objects.Slice) (objects.Slice, error)
	Rank(*rdd.Leading, objects.Slice) (objects.Slice, error)
}

func (r UntypedRDD) runner() rddRunner {
	if session := r.Context().session; session.isRemote() {
		return carrier{session}
	}
	return r.driver("an RDD")
}

// carrier runs RDDs on a cluster, as Datasets. Like the rest of the API it fails by panicking.
type carrier struct{ session *SparkSession }

func (c carrier) Count(_ rdd.Call, n *rdd.RDD) (int64, error) { return c.frame(n).Count(), nil }

func collectAs(df DataFrame, call rdd.Call, element *objects.Type) objects.Slice {
	target := reflect.New(reflect.SliceOf(element.Go))
	df.collectInto(call.Method, target.Interface())
	return objects.Of(target.Elem())
}

func (c carrier) Collect(call rdd.Call, n *rdd.RDD) (objects.Slice, error) {
	return collectAs(c.frame(n), call, n.Element), nil
}

func (c carrier) Take(call rdd.Call, n *rdd.RDD, count int) (objects.Slice, error) {
	return collectAs(c.frame(n).Limit(count), call, n.Element), nil
}

func (c carrier) Stream(_ rdd.Call, n *rdd.RDD, yield func(objects.Slice) bool) error {
	target := reflect.New(reflect.SliceOf(n.Element.Go))
	c.frame(n).streamAll()(target.Interface(), func() bool { return yield(objects.Of(target.Elem())) })
	return nil
}

func (carrier) Lookup(call rdd.Call, n *rdd.RDD, key objects.Slice) (*rdd.RDD, error) {
	return n.ValuesOf(call, key), nil
}

func (c carrier) Foreach(call rdd.Call, n *rdd.RDD, f *rdd.Func, _ rdd.Part) error {
	applyFunc(c.frame(n), logical.ForeachRow, f).runFor(call.Method)
	return nil
}

func (c carrier) ForeachPartition(call rdd.Call, n *rdd.RDD, f *rdd.Func) error {
	c.frame(n).apply(f.Name, logical.ForeachPartition, f.Func, nil).runFor(call.Method)
	return nil
}

func (c carrier) Sum(call rdd.Call, n *rdd.RDD, total reflect.Value) error {
	if total.CanFloat() {
		total.SetFloat(c.frame(n).Agg(Coalesce(Sum(Col(valueColumn).Cast("double")), Lit(0.0))).First().GetDouble(0))
		return nil
	}
	digits := c.frame(n).Agg(Coalesce(Sum(Col(valueColumn).Cast(DecimalOf(types.MaxPrecision, 0))), Lit(0)).Cast("string")).values(call.Method)
	sum, _ := new(big.Int).SetString(digits[0][0].(string), 10)
	return rdd.SetInteger(total, sum)
}

func (c carrier) Stats(_ rdd.Call, n *rdd.RDD) (StatCounter, error) {
	x := Col(valueColumn).Cast("double")
	row := c.frame(n).Agg(Count(x), Avg(x), VarPop(x), Min(x), Max(x)).First()
	if row.GetLong(0) == 0 {
		return StatCounter{}, nil
	}
	return rdd.NewStatCounter(row.GetLong(0), row.GetDouble(1), row.GetDouble(2), row.GetDouble(3), row.GetDouble(4)), nil
}

// Merge has nothing to merge: Spark gave the one total, unless there were no elements.
func (carrier) Merge(combiner *rdd.Combiner, totals objects.Slice) (objects.Slice, error) {
	if totals.Len == 0 {
		return combiner.Zero, nil
	}
	return totals, nil
}

// Rank has nothing to rank: Spark ordered all the elements.
func (carrier) Rank(_ *rdd.Leading, values objects.Slice) (objects.Slice, error) { return values, nil }

func (c carrier) save(n *rdd.RDD, path, compression string) {
	if t := n.Element.Go; t.PkgPath() != "" || t.Kind() != reflect.String && t.Kind() > reflect.Uint64 {
		panic(notOnCluster("SaveAsTextFile of a " + typeName(t) + " that is not first mapped to a string,"))
	}
	writer := c.frame(n).Select(Col(valueColumn).Cast("string")).Write()
	if compression != "" {
		writer = writer.Option("compression", compression)
	}
	writer.Text(path)
}

func newPairFunc(operation logical.Operation, f *rdd.Func) *typed.Func {
	return must(typed.NewPairFunc(f.Name, operation, typed.Given{Func: f.Func}))
}

func applyFunc(df DataFrame, operation logical.Operation, f *rdd.Func) DataFrame {
	return df.derive(&logical.Apply{Func: newPairFunc(operation, f), Inputs: []logical.Plan{df.plan()}})
}
