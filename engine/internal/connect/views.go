package connect

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"gospark/engine/internal/connect/pb"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// pinPrefix starts the names of the views that pin DataFrames. Listings leave them out.
const pinPrefix = "gospark_pinned_"

// pins knows the live DataFrames that read views by name. Spark Connect looks a name up again at each action,
// so such a DataFrame would change with its view. Before a view changes, each is given a hidden view of its own.
type pins struct {
	mu     sync.Mutex
	frames []weak.Pointer[logical.Frame]
}

// namesIn gives, in lower case, the text in which a frame's own step may name a view.
func namesIn(frame *logical.Frame) string {
	switch step := frame.Child.(type) {
	case *logical.SQLQuery:
		return strings.ToLower(step.Text)
	case *logical.Table:
		return strings.ToLower(strings.Join(step.Name, "."))
	}
	return ""
}

// mentions reports whether name is in a text, and not as a part of a longer word.
func mentions(text, name string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || text[i] >= 'a' && text[i] <= 'z' || text[i] >= '0' && text[i] <= '9')
	}
	for from := 0; name != ""; from++ {
		i := strings.Index(text[from:], name)
		if from += i; i < 0 {
			break
		}
		if !inWord(from-1) && !inWord(from+len(name)) {
			return true
		}
	}
	return false
}

func (p *pins) watch(frame *logical.Frame) {
	if namesIn(frame) == "" {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.frames) == cap(p.frames) {
		p.frames = slices.DeleteFunc(p.frames, func(w weak.Pointer[logical.Frame]) bool { return w.Value() == nil })
	}
	p.frames = append(p.frames, weak.Make(frame))
}

// take stops watching the frames that mention a name, and gives those that are still in use.
func (p *pins) take(name string) (readers []*logical.Frame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	reads := func(w weak.Pointer[logical.Frame]) bool {
		frame := w.Value()
		return frame != nil && mentions(namesIn(frame), name)
	}
	if slices.ContainsFunc(p.frames, reads) {
		runtime.GC()
	}
	p.frames = slices.DeleteFunc(p.frames, func(w weak.Pointer[logical.Frame]) bool {
		frame := w.Value()
		if reads(w) {
			readers = append(readers, frame)
			return true
		}
		return frame == nil
	})
	return readers
}

// beforeChange pins the DataFrames that read the view which a statement replaces or drops, if it does.
func (l *link) beforeChange(ctx context.Context, statement logical.Plan) error {
	var name []string
	switch c := statement.(type) {
	case *logical.CreateView:
		if !c.Replace || !c.Temporary {
			return nil
		}
		name = c.Name
	case *logical.DropView:
		name = c.Name
	default:
		return nil
	}
	last := strings.ToLower(name[len(name)-1])
	l.views.Delete(last)
	for _, frame := range l.pins.take(last) {
		if err := l.pin(ctx, frame); err != nil && ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// pin may fail, if what the frame reads is gone. The frame then fails in the same way when it is used.
func (l *link) pin(ctx context.Context, frame *logical.Frame) error {
	name := pinPrefix + strconv.FormatInt(frame.ID, 10)
	if err := l.createView(ctx, &logical.CreateView{Name: []string{name}, Query: frame}); err != nil {
		return err
	}
	relation := table(name)
	if read, ok := frame.Child.(*logical.Table); ok {
		relation = &pb.Relation{SubqueryAlias: &pb.SubqueryAlias{Input: relation, Alias: read.Name[len(read.Name)-1]}}
	}
	frame.Analyzed.(*analysis).placed.Store(&placement{l, relation})
	return nil
}

func (l *link) createView(ctx context.Context, c *logical.CreateView) error {
	if len(c.Name) > 1 {
		return sqlerr.New("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view's name has one part, unlike %s.", types.QuoteName(c.Name...))
	}
	if err := l.beforeChange(ctx, c); err != nil {
		return err
	}
	t, view := l.newTranslator(ctx, true), &definition{name: c.Name[0], view: c}
	if t.define(view); t.err != nil || !t.hasFuncs {
		l.defined.Delete(view)
		return t.err
	}
	l.views.Store(strings.ToLower(view.name), view)
	return nil
}
