package cli

import (
	"context"
	"fmt"

	"gospark/cmd/repl/terminal"
	"gospark/session"
)

func (o *options) export(ctx context.Context) error {
	script, err := session.ReadScript(o.operands[0])
	if err != nil {
		return err
	}
	s, err := session.New(session.Options{})
	if err != nil {
		return err
	}
	defer s.Close()
	console, dir := terminal.NewConsole(), o.operands[1]
	if failure := s.Export(ctx, script, dir, console); failure != nil {
		console.Fail(failure)
		return exitStatus(1)
	}
	fmt.Printf("Wrote a Go module to %s. Its code is in main.go, and `go build` there builds it.\n", dir)
	return nil
}
