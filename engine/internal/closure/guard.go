package closure

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"

	"gospark/plans/sqlerr"
)

// guarded counts the calls of Guard that have not returned.
var guarded atomic.Int64

// Guard runs a user's code, and gives its error or its panic as the failure of a task.
func Guard(name string, run func() error) (err error) {
	guarded.Add(1)
	defer func() {
		guarded.Add(-1)
		switch cause := recover().(type) {
		case nil:
		case *sqlerr.Error:
			err = sqlerr.New(cause.Condition, "%w", raised{cause})
		case error:
			err = sqlerr.New("FAILED_EXECUTE_UDF", "The func of %s panicked: %w", name, cause)
		default:
			err = sqlerr.New("FAILED_EXECUTE_UDF", "The func of %s panicked: %v", name, cause)
		}
	}()
	if err := run(); err != nil {
		return sqlerr.New("FAILED_EXECUTE_UDF", "The func of %s failed: %w", name, err)
	}
	return nil
}

// raised is an error of the API that a user's code panicked with, such as that of a Row's getter. It keeps its condition.
type raised struct{ cause *sqlerr.Error }

func (r raised) Error() string { return r.cause.Message }
func (r raised) Unwrap() error { return r.cause }

// InPartition adds to the failure of a user's func the partition that it was working on. It leaves any other error as it is.
func InPartition(err error, partition int) error {
	failure, ok := errors.AsType[*sqlerr.Error](err)
	if _, isRaised := errors.AsType[raised](err); !ok || !isRaised && failure.Condition != "FAILED_EXECUTE_UDF" {
		return err
	}
	placed := *failure
	placed.Message = fmt.Sprintf("In partition %d: %s", partition, failure.Message)
	return &placed
}

// CheckOutsideTask fails if Guard is among its callers. A job that a task started would wait for ever for that task's core.
func CheckOutsideTask() error {
	if guarded.Load() == 0 {
		return nil
	}
	guard := runtime.FuncForPC(reflect.ValueOf(Guard).Pointer())
	var callers [1024]uintptr
	for _, pc := range callers[:runtime.Callers(0, callers[:])] {
		if runtime.FuncForPC(pc).Entry() == guard.Entry() {
			return sqlerr.Unsupported("an action inside a func that another action calls. Collect its rows first, or use a join")
		}
	}
	return nil
}
