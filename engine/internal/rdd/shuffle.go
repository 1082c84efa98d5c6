package rdd

import (
	"gospark/engine/internal/column"
	"gospark/engine/internal/rdd/objects"
	"gospark/engine/internal/scheduler"
)

// Shuffle deals the rows of an RDD to other partitions. Its output lasts as long as it is reachable.
type Shuffle struct {
	// Partitioner places pairs. Without one, elements are dealt in turn.
	Partitioner Partitioner
	// Combiner, if it is set, combines each task's values by key before they are written.
	Combiner *Combiner

	partitions   int
	getPartition *Func
	output       *store
}

// Partitions is the number that the rows are dealt to.
func (s *Shuffle) Partitions() int { return s.partitions }

func shuffled(parent *RDD, s *Shuffle) Dependency {
	if s.output = new(store); s.Partitioner != nil {
		s.partitions, s.getPartition = s.Partitioner.NumPartitions(), partitionFunc(s.Partitioner)
	}
	return Dependency{Parent: parent, Class: ShuffleDependency, Shuffle: s}
}

// placedBy depends on n through a shuffle, unless its keys are already where p puts them.
func (n *RDD) placedBy(p Partitioner, c *Combiner) Dependency {
	if samePartitioner(n.Partitioner, p) {
		return OneToOne(n)
	}
	return shuffled(n, &Shuffle{Partitioner: p, Combiner: c})
}

// byKey makes an RDD whose operator needs all the values of a key in one partition.
func (n *RDD) byKey(call Call, element *objects.Type, op Operator, p Partitioner, c *Combiner) *RDD {
	dependency, class := n.placedBy(p, c), "ShuffledRDD"
	if dependency.Shuffle == nil {
		class = mapPartitionsRDD
	}
	result := n.context.newRDD(class, call, element, op, dependency)
	result.Partitioner = p
	return result
}

// PartitionBy gives n itself if it already has the partitioner.
func (n *RDD) PartitionBy(call Call, p Partitioner) *RDD {
	if samePartitioner(n.Partitioner, p) {
		return n
	}
	return n.byKey(call, n.Element, Identity{}, p, nil)
}

// Repartition deals the elements evenly to that many partitions.
func (n *RDD) Repartition(call Call, partitions int) *RDD {
	return n.context.newRDD("ShuffledRDD", call, n.Element, Identity{}, shuffled(n, &Shuffle{partitions: partitions}))
}

func (r *run) shuffleVersion(d Dependency) uint64 {
	return r.withFuncs(r.version(d.Parent), append(d.Shuffle.Combiner.funcs(), d.Shuffle.getPartition))
}

func (r *run) shuffleGeneration(d Dependency) *generation {
	return r.use(d.Shuffle.output, d.Parent.count(), func() uint64 { return r.shuffleVersion(d) })
}

// openShuffle runs the tasks whose output is not there.
func (r *run) openShuffle(d Dependency) (reader, error) {
	output := r.shuffleGeneration(d)
	if len(output.missing()) == 0 {
		r.job.Skip(d.Parent.Call.String(), d.Parent.count())
	} else if err := r.writeShuffle(d, output); err != nil {
		return nil, err
	}
	return func(t *task, partition int, emit emitter) error {
		// All are acquired first, so that a loss is found before any func has run.
		blocks := make([]*block, 0, d.Parent.count())
		defer func() {
			for _, b := range blocks {
				b.release()
			}
		}()
		for mapper := range d.Parent.count() {
			b := output.acquire(mapper)
			if b == nil {
				return &scheduler.FetchFailed{Recompute: func() error { return r.writeShuffle(d, output) }}
			}
			blocks = append(blocks, b)
		}
		for _, b := range blocks {
			if err := b.section(t, partition)(emit); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func (r *run) writeShuffle(d Dependency, output *generation) error {
	missing := output.missing()
	if len(missing) == 0 {
		return nil
	} else if r.shuffleVersion(d) != output.version {
		return errStale
	}
	getPartition, combiner := r.prepare(d.Shuffle.getPartition), r.bindCombiner(d.Shuffle.Combiner)
	return r.runStage(stage{call: d.Parent.Call, rdd: d.Parent, partitions: missing, serial: r.mayWrite(d.Shuffle.Combiner.funcs()), work: func(t *task, rows source) error {
		w := t.newWriter(spillable, d.Shuffle.partitions)
		deal := d.Shuffle.dealer(w, getPartition, d.Parent.Element)
		b, err := w.write(func() error {
			if combiner == nil {
				return rows(deal)
			}
			return combiner.combine(t, rows, d.Parent.keyType(), deal, deal)
		})
		if err != nil {
			return err
		}
		w.keep(scheduler.ShuffleBlock)
		defer b.release()
		output.put(t.partition, b)
		t.ShuffleBytes += b.bytes
		return nil
	}})
}

// dealer returns what adds each row to the section of its partition.
func (s *Shuffle) dealer(w *blockWriter, getPartition *bound, element *objects.Type) emitter {
	var scratch column.Scratch
	t, next := w.t, w.t.partition
	return func(b *batch) (err error) {
		var targets []int32
		if scratch.Reset(); s.Partitioner != nil {
			keys, _ := b.split(t)
			if targets, err = place(t.Context, s.Partitioner, s.partitions, getPartition, keys.objects(t), &scratch); err != nil {
				return err
			}
		} else {
			b.whole(t, element)
			targets = column.Alloc[int32](&scratch, b.rows)
			for row := range targets {
				targets[row], next = int32(next%s.partitions), next+1
			}
		}
		columns, _ := b.columns(t)
		return w.add(columns, targets)
	}
}

// A task that has too many pairs splits them into buckets by a few bits of their keys' hash, and those
// again if need be. A bucket that is still too large is mostly one key, whose values no split can part.
const (
	bucketBits = 5
	buckets    = 1 << bucketBits
	maxSplits  = 3
)

// bucketer returns what adds each pair to the section of its bucket.
func (w *blockWriter) bucketer(splits int) emitter {
	var s column.Scratch
	return func(b *batch) error {
		s.Reset()
		keys, _ := b.split(w.t)
		targets := column.Alloc[int32](&s, b.rows)
		for row, key := range keys.objects(w.t).KeyBytes(&s) {
			targets[row] = int32(objects.HashKey(key) >> (splits * bucketBits) % buckets)
		}
		columns, _ := b.columns(w.t)
		return w.add(columns, targets)
	}
}

// working counts a task's Go objects against the memory limit, as far as they fit, so that stored rows make room for them.
type working struct {
	t             *task
	bytes, charge int64
}

// add reports whether the objects are now over the task's budget.
func (w *working) add(bytes int64) (over bool, err error) {
	w.bytes += bytes
	if more := heapFactor*w.bytes - w.charge; more >= leastBudget {
		var fits bool
		if fits, err = w.t.memory().Charge(more); fits {
			w.charge += more
		}
	}
	return w.bytes > w.t.budget(), err
}

func (w *working) release() {
	w.t.memory().Discharge(w.charge)
	w.bytes, w.charge = 0, 0
}
