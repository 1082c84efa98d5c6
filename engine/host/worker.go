package host

import "context"

// WorkerBuilder is a Host that can compile funcs into a program for the executors of a Spark cluster.
type WorkerBuilder interface {
	// BuildWorker is called when an action starts. The program hands funcs, in their order, to package worker.
	// An entry that is not a func travels as a value. The error says why one cannot travel.
	BuildWorker(ctx context.Context, funcs []any, goos, goarch string) (Worker, error)
}

// Worker is a program, and the data that it starts from.
type Worker struct {
	// Path names a static executable, which depends only on the funcs' code.
	Path string
	// Captures holds the values that the funcs read from outside themselves. Equal values give equal bytes.
	Captures []byte
}
