package server

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gospark/cmd/internal/jupyter"
)

// historySession is the only session in a kernel's history: its own.
const historySession = 1

type historyEntry struct {
	line   int
	input  string
	output any // the result's text, or nil
}

type history []historyEntry

type historyRequest struct {
	Output      bool
	Access      string `json:"hist_access_type"`
	Session     int
	Start, Stop int
	N           int
	Pattern     string
	Unique      bool
}

func (h history) reply(r *request) (any, error) {
	content := historyRequest{N: len(h), Pattern: "*"}
	if err := r.Decode(&content); err != nil {
		return nil, err
	}
	entries, err := h.selected(content)
	if err != nil {
		return nil, err
	}
	rows := make([][]any, len(entries))
	for i, entry := range entries {
		rows[i] = []any{historySession, entry.line, entry.input}
		if content.Output {
			rows[i][2] = []any{entry.input, entry.output}
		}
	}
	return jupyter.Object{"status": "ok", "history": rows}, nil
}

func (h history) selected(want historyRequest) (history, error) {
	switch want.Access {
	case "tail":
		return h.last(want.N), nil
	case "range":
		return slices.DeleteFunc(slices.Clone(h), func(e historyEntry) bool {
			return want.Session != 0 && want.Session != historySession || e.line < want.Start || want.Stop > 0 && e.line >= want.Stop
		}), nil
	case "search":
		found, err := h.search(want.Pattern, want.Unique)
		return found.last(want.N), err
	}
	return nil, fmt.Errorf("hist_access_type %q is not tail, range or search", want.Access)
}

func (h history) last(n int) history { return h[len(h)-min(max(n, 0), len(h)):] }

// search matches whole inputs against a pattern with * and ?.
func (h history) search(glob string, unique bool) (history, error) {
	pattern, err := regexp.Compile("(?s)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(glob)) + "$")
	if err != nil {
		return nil, err
	}
	var found history
	seen := map[string]bool{}
	for _, entry := range slices.Backward(h) {
		if pattern.MatchString(entry.input) && !seen[entry.input] {
			found, seen[entry.input] = append(found, entry), unique
		}
	}
	slices.Reverse(found)
	return found, nil
}
