package connect

import (
	"crypto/sha256"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/connect/wire"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

// definition is something that SQL text can name, and that may call Go funcs. The server holds those
// with the values that they had captured, so an action that names one defines it again if they have changed.
type definition struct {
	name string
	// It is a registered function, a DataFrame's view, or a view made in SQL, which Spark resolves anew at each use.
	function typed.Function
	view     *logical.CreateView
	text     string
}

// Register implements backend.Backend. The server learns of the function when a query first names it.
func (s *Session) Register(function expr.Function) {
	s.registered.Store(strings.ToLower(function.Name()), &definition{name: function.Name(), function: function.(typed.Function)})
}

// defineMentioned brings up to date what the translated text names, and gives a hash of all that.
func (t *translator) defineMentioned() (hashes []byte) {
	mentioned, text := map[string]*definition{}, t.text.String()
	for name, d := range t.registered.Range {
		if mentions(text, name.(string)) {
			mentioned[name.(string)+"()"] = d.(*definition)
		}
	}
	for name, d := range t.views.Range {
		if mentions(text, name.(string)) && !slices.Contains(t.defining, d.(*definition)) {
			mentioned[name.(string)] = d.(*definition)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(mentioned)) {
		hashes = append(hashes, t.define(mentioned[name])...)
	}
	return hashes
}

func (t *translator) define(d *definition) []byte {
	known, isDefined := t.defined.Load(d)
	if t.err != nil || isDefined && !t.runs {
		return nil
	}
	inner := t.newTranslator(t.ctx, true)
	inner.defining = append(slices.Clip(t.defining), d)
	command := inner.commandFor(d)
	hash := sha256.Sum256(append(inner.defineMentioned(), wire.Marshal(command)...))
	t.fail(inner.err)
	if t.hasFuncs = t.hasFuncs || inner.hasFuncs; t.err != nil || d.text != "" || known == hash {
		return hash[:]
	}
	if inner.hasFuncs {
		// Spark would keep the old funcs in the plans that it has analyzed.
		t.fail(t.set(t.ctx, "spark.connect.session.planCache.enabled", "false"))
	}
	if d.view != nil {
		command.CreateDataframeView.Replace = d.view.Replace || isDefined
	}
	_, err := t.command(t.ctx, command)
	if t.fail(err); err == nil {
		t.defined.Store(d, hash)
	}
	return hash[:]
}

func (t *translator) commandFor(d *definition) *pb.Command {
	switch f := d.function.(type) {
	case *typed.UDF:
		_, parts := f.Recipe()
		return &pb.Command{RegisterFunction: t.udfInWorker(f, reflect.TypeOf(parts[0]).NumIn())}
	case *typed.Aggregator:
		return &pb.Command{RegisterFunction: t.inWorker(f, overGroup, task.Task{Kind: task.Fold}, types.AsNullable(f.ResultType()))}
	}
	if t.mention(d.text); d.view == nil {
		return &pb.Command{}
	}
	return &pb.Command{CreateDataframeView: &pb.CreateDataFrameViewCommand{
		Input: t.relation(d.view.Query), Name: types.QuoteName(d.name), IsGlobal: d.view.Global,
	}}
}
