package engine

import (
	"context"
	"errors"

	"gospark/plans/sqlerr"
)

// Error is what the API panics with where Spark throws. Its Condition is Spark's
// name for the failure, such as "DIVIDE_BY_ZERO".
type Error = sqlerr.Error

// Try runs f, and returns the *Error that it panics with, or nil. Any other panic goes on.
func Try(f func()) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *Error:
			err = failure
		default:
			panic(failure)
		}
	}()
	f()
	return nil
}

// check turns an error from below into the API's panic.
func check(err error) {
	if err == nil {
		return
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		panic(failure)
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		panic(sqlerr.New("SPARK_JOB_CANCELLED", "The job was cancelled: %w.", err))
	}
	panic(sqlerr.New("JOB_FAILED", "%w", err))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func invalidArgument(format string, args ...any) *Error {
	return sqlerr.New("INVALID_PARAMETER_VALUE", format, args...)
}
