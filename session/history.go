package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gospark/engine"
)

const (
	historyCells = 2000
	// historyCellBytes keeps pasted data out of the file, which every start reads.
	historyCellBytes = 64 << 10
)

// History is the cells typed at the terminal, oldest first, across runs.
type History struct {
	Cells []string
	// path is a file with a JSON string on each line; empty if there is none.
	path string
}

// OpenHistory reads the user's history. On an error the History still works,
// for this run only.
func OpenHistory() (*History, error) {
	h := new(History)
	path, err := historyPath()
	if err != nil {
		return h, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return h, err
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return h, err
	}
	lines := slices.Collect(bytes.Lines(data))
	kept := lines[max(len(lines)-historyCells, 0):]
	for _, line := range kept {
		var cell string
		if json.Unmarshal(line, &cell) == nil {
			h.Cells = append(h.Cells, cell)
		}
	}
	h.path = path
	if len(lines) < 2*historyCells {
		return h, nil
	}
	if err := os.WriteFile(path+".new", bytes.Join(kept, nil), 0o600); err != nil {
		return h, err
	}
	return h, os.Rename(path+".new", path)
}

func historyPath() (string, error) {
	if path := os.Getenv("GOSPARK_HISTORY"); path != "" {
		return path, nil
	}
	if state := os.Getenv("XDG_STATE_HOME"); state != "" {
		return filepath.Join(state, "gospark", "history"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "gospark", "history"), err
}

// Add records a cell without its tokens, in one appending write so that terminals
// can share the file. After an error it stops saving.
func (h *History) Add(cell string) error {
	cell = engine.RedactTokens(cell)
	if len(h.Cells) > 0 && h.Cells[len(h.Cells)-1] == cell {
		return nil
	}
	h.Cells = append(h.Cells, cell)
	if h.path == "" || len(cell) > historyCellBytes {
		return nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(file).Encode(cell), file.Close())
	}
	if err != nil {
		h.path = ""
	}
	return err
}
