// Package sqlerr holds the error that carries Spark's conditions. It imports
// nothing of ours.
package sqlerr

import "fmt"

// Error is a failure with one of Spark's error conditions.
type Error struct {
	// Condition is Spark's name for the failure, such as "DIVIDE_BY_ZERO" or
	// "UNRESOLVED_COLUMN.WITH_SUGGESTION".
	Condition string
	Message   string
	// Pointer, when the fault is in SQL text, shows its line with a caret below.
	Pointer string
	// At is where Pointer points.
	At    Position
	cause error
}

// New formats an error. A %w verb keeps its operand as the cause.
func New(condition, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	return &Error{Condition: condition, Message: cause.Error(), cause: cause}
}

// Unsupported refuses a feature by name.
func Unsupported(format string, args ...any) *Error {
	return New("UNSUPPORTED_FEATURE", "Go-Spark does not support %s.", fmt.Sprintf(format, args...))
}

// Internal reports a fault of ours.
func Internal(format string, args ...any) *Error {
	return New("INTERNAL_ERROR", format, args...)
}

func (e *Error) Error() string {
	text := "[" + e.Condition + "] " + e.Message
	if e.Pointer != "" {
		text += "\n" + e.Pointer
	}
	return text
}

// Unwrap gives the cause to errors.Is and errors.As.
func (e *Error) Unwrap() error { return e.cause }
