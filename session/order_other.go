//go:build !linux

package session

// arrivalOrder cannot tell here which pipe was written to first, so writes to
// the two streams that are microseconds apart may change places.
type arrivalOrder struct{ indexes []int }

func (a *arrivalOrder) watch(index, _, _ int) error {
	a.indexes = append(a.indexes, index)
	return nil
}

func (a *arrivalOrder) ready() []int { return a.indexes }

func (a *arrivalOrder) close() {}
