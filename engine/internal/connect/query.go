package connect

import (
	"context"
	"strconv"
	"strings"

	"gospark/engine/internal/closure"
	"gospark/engine/internal/column"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/interchange"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
	"gospark/render"
)

// ask analyzes a frame in the way that request makes of its plan.
func (s *Session) ask(ctx context.Context, frame *logical.Frame, runs bool, request func(*pb.Plan) *pb.AnalyzePlanRequest) (*pb.AnalyzePlanResponse, error) {
	return on(ctx, s, func(l *link) (*pb.AnalyzePlanResponse, error) {
		relation, err := l.translate(ctx, frame, runs)
		if err != nil {
			return nil, err
		}
		return l.analyze(ctx, request(&pb.Plan{Root: relation}))
	})
}

// Analyze implements backend.Backend.
func (s *Session) Analyze(ctx context.Context, frame *logical.Frame) (*logical.Frame, *types.StructType, error) {
	known := &analysis{}
	frame = &logical.Frame{ID: frame.ID, Child: frame.Child, Analyzed: known}
	request := func(plan *pb.Plan) *pb.AnalyzePlanRequest {
		return &pb.AnalyzePlanRequest{Schema: &pb.AnalyzePlanRequestSchema{Plan: plan}}
	}
	response, err := s.ask(ctx, frame, false, request)
	if isReferenceRefused(err) {
		known.byName = true
		response, err = s.ask(ctx, frame, false, request)
	}
	if err != nil {
		return nil, nil, err
	}
	schema := decodeSchema(response.Schema.Schema)
	known.attributes = expr.AttributesOf(schema)
	if read, ok := frame.Child.(*logical.Read); ok {
		frame.Child = withInferredSchema(read, schema)
	}
	if l := s.current.Load(); l != nil {
		l.pins.watch(frame)
	}
	return frame, schema, nil
}

// Collect implements backend.Backend.
func (s *Session) Collect(ctx context.Context, _ string, frame *logical.Frame, emit func(*column.Batch) error) error {
	if err := closure.CheckOutsideTask(); err != nil {
		return err
	}
	return s.do(ctx, func(l *link) error {
		relation, err := l.translate(ctx, frame, true)
		if err != nil {
			return err
		}
		relation, schema := withoutForeignTypes(relation, schemaOf(frame))
		if endsInLimit(frame) {
			return l.inOrder(ctx, relation, schema, emit)
		}
		return l.collect(ctx, relation, schema, emit)
	})
}

// positional names a column by its position, for steps that cannot trust the names.
func positional(i int) string { return "_" + strconv.Itoa(i) }

func positionalNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = positional(i)
	}
	return names
}

// withoutForeignType has Spark write as text a value that we have no type for.
func withoutForeignType(e *pb.Expression, t types.DataType) *pb.Expression {
	switch {
	case t == foreign("variant"):
		return call("to_json", e)
	case hasForeign(t):
		return cast(e, types.AsNullable(asText(t)), pb.EvalModeAnsi)
	}
	return e
}

func withoutForeignTypes(relation *pb.Relation, schema *types.StructType) (*pb.Relation, *types.StructType) {
	if !hasForeign(schema) {
		return relation, schema
	}
	columns := make([]*pb.Expression, len(schema.Fields))
	for i, field := range schema.Fields {
		columns[i] = alias(withoutForeignType(named(positional(i)), field.DataType), field.Name)
	}
	return project(toDF(relation, positionalNames(len(columns))), columns...), asText(schema).(*types.StructType)
}

// collect checks that the result has the schema given, unless that is nil.
func (l *link) collect(ctx context.Context, relation *pb.Relation, schema *types.StructType, emit func(*column.Batch) error) error {
	var chunks []byte
	return l.execute(ctx, &pb.Plan{Root: relation}, func(response *pb.ExecutePlanResponse) error {
		if response.Schema != nil {
			if actual := decodeSchema(response.Schema); schema == nil {
				schema = actual
			} else if !types.SameShape(actual, schema) {
				return sqlerr.New("SCHEMA_CHANGED", "What the DataFrame reads has changed since it was made: its columns were %s, and are now %s. "+
					"Make it again.", schema.ToDDL(), actual.ToDDL())
			}
		}
		batch := response.ArrowBatch
		if batch == nil || schema == nil {
			return nil
		}
		if chunks = append(chunks, batch.Data...); valueOr(batch.ChunkIndex, 0)+1 < valueOr(batch.NumChunksInBatch, 1) {
			return nil
		}
		data := chunks
		chunks = chunks[:0]
		return interchange.Unmarshal(data, schema, emit)
	})
}

// Explain implements backend.Backend.
func (s *Session) Explain(ctx context.Context, frame *logical.Frame, modeName string) (string, error) {
	mode, err := render.ParseExplainMode(modeName)
	if err != nil {
		return "", err
	}
	sparkMode, ok := map[render.ExplainMode]pb.AnalyzePlanRequestExplainExplainMode{
		render.ExplainSimple: pb.ExplainModeSimple, render.ExplainExtended: pb.ExplainModeExtended, render.ExplainFormatted: pb.ExplainModeFormatted,
		render.ExplainCost: pb.ExplainModeCost, render.ExplainCodegen: pb.ExplainModeCodegen,
	}[mode]
	if !ok {
		return "", sqlerr.Unsupported("Explain(%q) on a cluster. Spark's modes are simple, extended, formatted, cost and codegen", modeName)
	}
	response, err := s.ask(ctx, frame, true, func(plan *pb.Plan) *pb.AnalyzePlanRequest {
		return &pb.AnalyzePlanRequest{Explain: &pb.AnalyzePlanRequestExplain{Plan: plan, ExplainMode: sparkMode}}
	})
	if err != nil {
		return "", err
	}
	return strings.TrimRight(response.Explain.ExplainString, "\n") + "\n", nil
}

// InputFiles implements backend.Backend.
func (s *Session) InputFiles(ctx context.Context, frame *logical.Frame) ([]string, error) {
	response, err := s.ask(ctx, frame, false, func(plan *pb.Plan) *pb.AnalyzePlanRequest {
		return &pb.AnalyzePlanRequest{InputFiles: &pb.AnalyzePlanRequestInputFiles{Plan: plan}}
	})
	if err != nil {
		return nil, err
	}
	return response.InputFiles.Files, nil
}

// SameSemantics implements backend.Backend.
func (s *Session) SameSemantics(ctx context.Context, a, b *logical.Frame) (bool, error) {
	return on(ctx, s, func(l *link) (bool, error) {
		t := l.newTranslator(ctx, true)
		plans := &pb.AnalyzePlanRequestSameSemantics{TargetPlan: &pb.Plan{Root: t.relation(a)}, OtherPlan: &pb.Plan{Root: t.relation(b)}}
		if t.err != nil {
			return false, t.err
		}
		response, err := l.analyze(ctx, &pb.AnalyzePlanRequest{SameSemantics: plans})
		return response.SameSemantics.Result, err
	})
}

// SemanticHash is Spark's hash of a frame's plan.
func (s *Session) SemanticHash(ctx context.Context, frame *logical.Frame) (int, error) {
	response, err := s.ask(ctx, frame, true, func(plan *pb.Plan) *pb.AnalyzePlanRequest {
		return &pb.AnalyzePlanRequest{SemanticHash: &pb.AnalyzePlanRequestSemanticHash{Plan: plan}}
	})
	if err != nil {
		return 0, err
	}
	return int(response.SemanticHash.Result), nil
}

// IsLocal reports whether Spark can give a frame's rows without a job.
func (s *Session) IsLocal(ctx context.Context, frame *logical.Frame) (bool, error) {
	response, err := s.ask(ctx, frame, false, func(plan *pb.Plan) *pb.AnalyzePlanRequest {
		return &pb.AnalyzePlanRequest{IsLocal: &pb.AnalyzePlanRequestIsLocal{Plan: plan}}
	})
	return err == nil && response.IsLocal.IsLocal, err
}
