package connect

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// wrapperIDs is added to a frame's ID for the relation that holds its subqueries, which needs one of its own.
const wrapperIDs = 1 << 48

// analysis is a Frame's Analyzed: the columns that Spark found, and what is remembered of the frame.
type analysis struct {
	logical.Leaf
	logical.NoExpressions
	attributes []*expr.Attribute
	// byName says that the step's df.Col references go as plain names where those suffice.
	byName bool
	// described has the schema of each expression whose type Spark was asked for.
	described sync.Map
	// placed, if it is the present link's, stands for the frame: its rows as uploaded, or the view that pins it.
	placed atomic.Pointer[placement]
}

type placement struct {
	link     *link
	relation *pb.Relation
}

func (a *analysis) WithChildren([]logical.Plan) logical.Plan { return a }
func (a *analysis) WithExpressions([]expr.Expr) logical.Plan { return a }
func (a *analysis) Output() []*expr.Attribute                { return a.attributes }

func schemaOf(frame logical.Plan) *types.StructType {
	return expr.SchemaOf(frame.(*logical.Frame).Analyzed.Output())
}

// given is a relation that the server made: the rows of a command, or a checkpoint.
type given struct {
	logical.Unresolved
	logical.Leaf
	relation *pb.Relation
}

func (p *given) WithChildren([]logical.Plan) logical.Plan { return p }

// translator makes the messages of one plan. It goes on after an error, and keeps the first.
type translator struct {
	*link
	ctx context.Context
	err error
	// runs says that the plan is for an action, so that its Go funcs must be lifted or built, and not only typed.
	runs bool
	// hasFuncs says that the plan has Go funcs, and text has all in it that may name a view or a registered function.
	hasFuncs bool
	text     strings.Builder
	// defining lists the definitions that this translation is part of.
	defining []*definition

	frames map[*logical.Frame]*pb.Relation
	// current is the frame that is being translated, and subqueries are those met in it so far.
	current         *logical.Frame
	subqueries      []*pb.Relation
	lambdaVariables []string
}

func (l *link) newTranslator(ctx context.Context, runs bool) *translator {
	return &translator{link: l, ctx: ctx, runs: runs, frames: map[*logical.Frame]*pb.Relation{}}
}

// translate gives a plan's relation, once the server has all that it refers to.
func (l *link) translate(ctx context.Context, plan logical.Plan, runs bool) (*pb.Relation, error) {
	t := l.newTranslator(ctx, runs)
	relation := t.relation(plan)
	t.defineMentioned()
	return relation, t.err
}

func (t *translator) fail(err error) { t.err = cmp.Or(t.err, err) }

func (t *translator) mention(text string) { t.text.WriteString(strings.ToLower(text) + " ") }

func (t *translator) frame(frame *logical.Frame) *pb.Relation {
	if known := t.frames[frame]; known != nil {
		return known
	}
	defer func(outer *logical.Frame, subqueries []*pb.Relation) { t.current, t.subqueries = outer, subqueries }(t.current, t.subqueries)
	t.current, t.subqueries = frame, nil
	relation := *t.content(frame)
	if relation.Common != nil {
		relation = *project(new(relation), allColumns())
	}
	relation.Common = &pb.RelationCommon{PlanID: &frame.ID}
	t.frames[frame] = &relation
	if t.subqueries != nil {
		t.frames[frame] = &pb.Relation{
			Common: &pb.RelationCommon{PlanID: new(frame.ID + wrapperIDs)}, WithRelations: &pb.WithRelations{Root: &relation, References: t.subqueries},
		}
	}
	return t.frames[frame]
}

// content translates a frame's step. Local rows are encoded only once.
func (t *translator) content(frame *logical.Frame) *pb.Relation {
	known, _ := frame.Analyzed.(*analysis)
	if known != nil {
		if placed := known.placed.Load(); placed != nil && placed.link == t.link {
			return placed.relation
		}
	}
	relation := t.relation(frame.Child)
	if _, isRows := frame.Child.(*logical.Relation); isRows && known != nil && t.err == nil {
		known.placed.Store(&placement{t.link, relation})
	}
	return relation
}
