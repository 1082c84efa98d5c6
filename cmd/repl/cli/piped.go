package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"gospark/cmd/repl/terminal"
	"gospark/session"
)

// runPiped runs each cell as soon as it has arrived. Like the REPL it goes on
// after an error, but then ends with status 1.
func runPiped(ctx context.Context, input io.Reader, backend terminal.Backend, console *terminal.Console) error {
	cells, readErr := make(chan session.Cell), make(chan error, 1)
	go func() {
		defer close(cells)
		readErr <- splitCells(input, func(cell session.Cell) { cells <- cell })
	}()
	var status error
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case cell, more := <-cells:
			if !more {
				if err := <-readErr; err != nil {
					return err
				}
				return status
			}
			if failed, err := runCell(ctx, cell, backend, console); err != nil {
				return err
			} else if failed {
				status = exitStatus(1)
			}
		}
	}
}

// splitCells ends a cell where the REPL would run it. Once it has met a `// %%`
// line or a package clause, only `// %%` ends one.
func splitCells(input io.Reader, yield func(session.Cell)) error {
	var source strings.Builder
	var draft session.Draft
	firstLine, marked := 1, false
	endCell := func(nextLine int) {
		if strings.TrimSpace(source.String()) != "" {
			yield(session.Cell{Name: "stdin", Source: source.String(), FirstLine: firstLine})
		}
		source.Reset()
		draft, firstLine = session.Draft{}, nextLine
	}
	reader := bufio.NewReader(input)
	for number := 1; ; number++ {
		line, err := reader.ReadString('\n')
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		if number == 1 {
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		if _, found := session.CellTitle(line); found && !draft.InRawString() {
			marked = true
			endCell(number + 1)
		} else {
			marked = marked || source.Len() == 0 && strings.HasPrefix(line, "package ")
			source.WriteString(line)
			draft.Add(strings.TrimSuffix(line, "\n"))
		}
		if last || !marked && draft.Completeness() != session.Incomplete {
			endCell(number + 1)
		}
		if last {
			return nil
		}
	}
}
