// Package host declares what the engine asks of the program that embeds it.
// It is how the engine calls upward without importing interp or session, and
// it tells both sides how much memory there is. It may import render and plans.
package host

import (
	"context"

	"gospark/render"
)

// Host is the embedding program: the session for cells, a plain default for
// compiled programs.
type Host interface {
	Sink
	// Context is read when an action starts; cancelling it stops the action's jobs.
	Context() context.Context
}

// Locator is a Host whose users' code is not on Go's stack.
type Locator interface {
	// CallSite gives the user's line that the calling goroutine is at, as in "In[3]:2", or nothing.
	CallSite() string
}

// Sink takes the engine's output. Its methods may be called from any goroutine.
type Sink interface {
	// Text is what Spark would print to standard output.
	Text(text string)
	// Notice is a one-line remark for standard error.
	Notice(text string)
	Display(bundle Bundle)
	Progress(stage StageProgress)
}

// Presenter is a Sink that a person watches.
type Presenter interface {
	Screen() render.Screen
	// Present gives the forms of any value, as when it is a cell's last.
	Present(value any) Bundle
}

// ScreenOf says what a sink can show.
func ScreenOf(sink Sink) render.Screen {
	if presenter, ok := sink.(Presenter); ok {
		return presenter.Screen()
	}
	return render.Screen{}
}

// Bundle holds one value in several forms, by MIME type. It always has "text/plain".
type Bundle map[string]string

// Displayer is a value with a richer form than fmt's, such as a DataFrame.
type Displayer interface {
	MIMEBundle() Bundle
}

// StageProgress reports that a stage started, finished a task or ended.
type StageProgress struct {
	Job, Stage       int
	Completed, Tasks int
	Ended            bool
}
