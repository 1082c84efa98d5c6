package session

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"gospark/interp"
)

// wantedModules splits the argument of %get. A folder's name may have spaces, with quotes around it or not.
func wantedModules(argument string) []string {
	if unquoted, err := strconv.Unquote(argument); err == nil {
		return []string{unquoted}
	}
	if _, err := os.Stat(argument); err == nil {
		return []string{argument}
	}
	argument, _, _ = strings.Cut(argument, " //")
	return strings.Fields(argument)
}

// getModules is %get.
func (s *Session) getModules(ctx context.Context, c call) (Bundle, error) {
	wanted := wantedModules(c.argument)
	if len(wanted) == 0 {
		return nil, c.misuse()
	}
	for _, name := range wanted {
		got, err := interp.Get(ctx, name)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, c.failure("ModuleError", fmt.Sprintf("cannot get %s: %v", name, err))
		}
		s.out.Notice(describeModule(got))
	}
	return nil, nil
}

func describeModule(got interp.Got) string {
	text := fmt.Sprintf("Got %s: import %q", strings.TrimSpace(got.Module+" "+got.Version), got.Packages[0])
	if others := len(got.Packages) - 1; others > 0 {
		text += fmt.Sprintf(" or %d more", others)
	}
	if got.Replaced {
		text += ". Earlier cells' values and functions keep the old code until those cells run again"
	}
	return text + "."
}
