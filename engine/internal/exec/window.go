package exec

import (
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

func (r *run) openWindow(*physical.Window, stream) (stream, error) {
	return stream{}, sqlerr.Unsupported("window functions")
}
