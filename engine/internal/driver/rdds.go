package driver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gospark/engine/internal/files"
	"gospark/engine/internal/rdd"
	"gospark/engine/internal/scan"
	"gospark/engine/internal/scheduler"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/physical"
	"gospark/plans/types"
	"gospark/render"
)

// RDDs gives what runs an action on an RDD.
func (s *Session) RDDs(ctx context.Context) *rdd.Driver {
	settings := s.config.Settings()
	d := &rdd.Driver{
		Context: ctx, Pool: s.executors(), Environment: s.closures(), Progress: s.sink.Progress,
		Memory: cmp.Or(settings.Pool.Memory, scheduler.DefaultMemory()), MaxResult: settings.MaxResultSize,
	}
	d.Settings.Parallelism = d.Pool.Parallelism()
	return d
}

// SaveLines writes an RDD of strings as text files. compression may be empty.
func (s *Session) SaveLines(ctx context.Context, call rdd.Call, lines *rdd.RDD, path, compression string) error {
	d, options := s.RDDs(ctx), s.config.FileOptions("text", true, nil)
	if compression != "" {
		options["compression"] = compression
	}
	schema := new(types.StructType).Add("value", types.String)
	if err := files.Write(ctx, files.WriteSpec{Format: "text", Path: path, Options: options}, schema, d.Settings, d.Lines(call, lines)); err != nil {
		return err
	}
	return s.Refresh(ctx, path)
}

// rddSource is an RDD as a table.
type rddSource struct {
	session *Session
	rdd     *rdd.RDD
	schema  *types.StructType
	encode  rdd.Encode
}

// RDDTable gives the plan of an RDD's elements.
func (s *Session) RDDTable(n *rdd.RDD, schema *types.StructType, encode rdd.Encode) logical.Plan {
	return &logical.Relation{Source: &rddSource{s, n, schema, encode}, Attributes: expr.AttributesOf(schema)}
}

func (r *rddSource) Schema() *types.StructType { return r.schema }

func (r *rddSource) Describe() logical.SourceDescription {
	return logical.SourceDescription{Kind: logical.RDDSource}
}

// Statistics are a guess large enough that, as in Spark, an RDD is not broadcast without a hint.
func (r *rddSource) Statistics() logical.Statistics {
	return logical.Statistics{Rows: 1 << 32, Bytes: 1 << 40}
}

func (r *rddSource) Start(ctx context.Context, job *scheduler.Job, columns []int) (scan.Running, error) {
	return r.session.RDDs(ctx).Scan(job, r.rdd, r.encode, columns)
}

// Query describes how an RDD reads the rows of a frame.
func (s *Session) Query(ctx context.Context, frame *logical.Frame) (*rdd.Query, *rdd.Outline, error) {
	query, _, err := s.prepare(ctx, "rdd", frame.Analyzed, nil)
	if err != nil {
		return nil, nil, err
	}
	partitions, err := query.Partitions(ctx)
	if err != nil {
		return nil, nil, err
	}
	outline := outliner{partitions, physical.Pipelines(query.Plan)}.outline(query.Plan)
	return &rdd.Query{
		Open: func(ctx context.Context, job *scheduler.Job) (scan.Running, error) {
			query, _, err := s.prepare(ctx, "rdd", frame.Analyzed, nil)
			if err != nil {
				return scan.Running{}, err
			}
			return query.Start(ctx, job)
		},
		Version: func() uint64 {
			_, funcs := s.prepareFuncs(frame.Analyzed)
			return funcs.Version()
		},
	}, outline, nil
}

type outliner struct {
	partitions, pipelines map[physical.Plan]int
}

// outline gives an RDD for each whole-stage pipeline, and for each operator outside them.
func (o outliner) outline(p physical.Plan) *rdd.Outline {
	node := &rdd.Outline{Class: "MapPartitionsRDD", Name: render.OperatorName(p), Partitions: max(1, o.partitions[p]), Inputs: o.inputs(p)}
	switch p := p.(type) {
	case *physical.ReusedExchange:
		return o.outline(p.Exchange)
	case *physical.Exchange:
		node.Class, node.Shuffles = "ShuffledRowRDD", true
	case *physical.Union:
		node.Class = "UnionRDD"
	case *physical.Coalesce:
		node.Class = "CoalescedRDD"
	case *physical.Range, *physical.LocalTableScan:
		node.Class = "ParallelCollectionRDD"
	case *physical.Scan:
		if source, ok := p.Source.(*rddSource); ok {
			node.Inputs = []*rdd.Outline{{Exists: source.rdd}}
		} else {
			node.Class = [...]string{logical.FileSource: "FileScanRDD", logical.CacheSource: node.Class, logical.LocalSource: "ParallelCollectionRDD"}[p.Source.Describe().Kind]
		}
	}
	if number := o.pipelines[p]; number > 0 && len(p.Children()) > 0 {
		if node.Name = fmt.Sprintf("*(%d) %s", number, o.fused(p)); len(node.Inputs) > 1 {
			node.Class = "ZippedPartitionsRDD2"
		}
	}
	return node
}

func (o outliner) isFused(p, child physical.Plan) bool {
	return o.pipelines[p] > 0 && o.pipelines[p] == o.pipelines[child] && len(child.Children()) > 0
}

// fused names the operators of p's pipeline, in the order in which rows pass them.
func (o outliner) fused(p physical.Plan) string {
	if at := slices.IndexFunc(p.Children(), func(child physical.Plan) bool { return o.isFused(p, child) }); at >= 0 {
		return o.fused(p.Children()[at]) + ", " + render.OperatorName(p)
	}
	return render.OperatorName(p)
}

// inputs leaves out what is broadcast, as Spark's lineage does.
func (o outliner) inputs(p physical.Plan) (inputs []*rdd.Outline) {
	for _, child := range p.Children() {
		if _, isBroadcast := child.(*physical.BroadcastExchange); isBroadcast {
			continue
		}
		if o.isFused(p, child) {
			inputs = append(inputs, o.inputs(child)...)
		} else {
			inputs = append(inputs, o.outline(child))
		}
	}
	return inputs
}
