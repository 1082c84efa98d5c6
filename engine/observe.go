package engine

import (
	"sync"

	"gospark/plans/sqlerr"
)

// Observation holds the named aggregates that DataFrame.Observe gives it.
type Observation struct {
	mu      sync.Mutex
	metrics func() Row
}

// NewObservation returns an Observation for one call of Observe. Spark's name for it changes nothing.
func NewObservation(name ...string) *Observation {
	checkCount("NewObservation", len(name), 1)
	return new(Observation)
}

// Observe gives an Observation aggregates over all the rows, and returns the DataFrame as it is.
func (df DataFrame) Observe(observation any, aggregates ...any) DataFrame {
	o, ok := observation.(*Observation)
	if !ok || o == nil {
		panic(sqlerr.Unsupported("Observe with %s, since it has no listeners. Pass NewObservation()", describe(observation)))
	}
	metrics := df.Agg(aggregates...)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.metrics != nil {
		panic(sqlerr.New("REUSE_OBSERVATION", "An Observation can be used with only one DataFrame."))
	}
	o.metrics = metrics.First
	return df
}

// Get returns the aggregates by name. Its first call computes them, in a job of its own.
func (o *Observation) Get() map[string]any {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.metrics == nil {
		panic(sqlerr.New("NO_OBSERVE_BEFORE_GET", "Pass the Observation to a DataFrame's Observe before Get."))
	}
	row := o.metrics()
	o.metrics = func() Row { return row }
	return row.AsDict()
}
