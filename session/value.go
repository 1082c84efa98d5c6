package session

import (
	"context"

	"gospark/engine/cells"
)

// display renders a last expression's values. That runs the user's String
// methods and DataFrames' jobs, so it can fail and be interrupted.
func (s *Session) display(ctx context.Context, values ...any) (Bundle, error) {
	if len(values) == 0 {
		return nil, nil
	}
	var bundle Bundle
	if err := s.interp.Guard(ctx, func() { bundle = cells.BundleOf(values) }); err != nil {
		return nil, err
	}
	return bundle, nil
}

func plain(text string) Bundle { return Bundle{"text/plain": text} }
