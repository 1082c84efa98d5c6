package vm

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gospark/engine/host"
	"gospark/interp/internal/abi"
)

// GuardPrinting makes a function that prints its last, variadic argument fail
// on a value that contains itself, where fmt would overflow the Go stack.
func (f *Function) GuardPrinting(hasFormat bool) {
	unguarded := f.op
	f.op = func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		UpgradeArguments(arguments)
		last, format := len(arguments)-1, ""
		if hasFormat {
			format = arguments[last-1].String()
		}
		if message := printingHazard(*(*[]any)(abi.Address(arguments[last])), format); message != "" {
			fr.fatal(message)
			return nil
		}
		return unguarded(fr, arguments)
	}
}

func printingHazard(values []any, format string) string {
	for _, value := range values {
		if host.ContainsItself(value) && !hasShallowVerb(format) {
			return fmt.Sprintf("stack overflow: cannot print a %T that contains itself", value)
		}
	}
	return ""
}

// hasShallowVerb reports whether a format has %T or %p, which do not look inside a value.
func hasShallowVerb(format string) bool {
	return slices.ContainsFunc(strings.Split(format, "%")[1:], func(rest string) bool {
		return strings.IndexAny(strings.TrimLeft(rest, "+-# .*[]0123456789"), "Tp") == 0
	})
}
