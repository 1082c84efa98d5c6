package eval

import (
	"fmt"
	"time"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// Format gives each row of v as Show prints it. The strings are on the Go heap.
func Format(v *column.Vector, env *Env) []string {
	texts := make([]string, v.Len)
	for row := range texts {
		texts[row] = FormatValue(v.Value(row), v.Type, env.TimeZone)
	}
	return texts
}

// FormatValue is Format for one value.
func FormatValue(value types.Value, t types.DataType, zone *time.Location) string {
	switch {
	case value == nil:
		return "NULL"
	case t == types.Binary:
		return fmt.Sprintf("[% X]", value)
	case t.Kind().IsNested():
		return types.FormatNested(value, t, func(part types.Value, t types.DataType) string { return FormatValue(part, t, zone) })
	}
	return types.Format(value, t, zone)
}
