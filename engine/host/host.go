// Package host declares what the engine asks of the program that embeds it.
// It is how the engine calls upward without importing interp or session, and
// it tells both sides how much memory there is. It may import plans.
package host

import "context"

// Host is the embedding program: the session for cells, a plain default for
// compiled programs.
type Host interface {
	Sink
	// Context is read when an action starts; cancelling it stops the action's jobs.
	Context() context.Context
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
