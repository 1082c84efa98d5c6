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
	return nil, getEach(ctx, c, wantedModules(c.argument), interp.Get, func(got interp.Got) { s.out.Notice(describeModule(got)) })
}

func getEach(ctx context.Context, c call, wanted []string, get func(context.Context, string) (interp.Got, error), report func(interp.Got)) error {
	if len(wanted) == 0 {
		return c.misuse()
	}
	for _, name := range wanted {
		got, err := get(ctx, name)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return c.failure("ModuleError", fmt.Sprintf("cannot get %s: %v", name, err))
		}
		report(got)
	}
	return nil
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
