package functions

import (
	"slices"
	"strings"
)

// Lacking lists the functions of Spark 4.1 that we refuse.
func Lacking() []string {
	return slices.DeleteFunc(strings.Fields(lacking), func(name string) bool { return byName()[name] != nil })
}

const lacking = `reflect java_method try_reflect`
