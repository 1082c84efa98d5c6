package interp

import (
	"context"
	"fmt"
	"go/token"
	"reflect"
	"strings"

	"gospark/engine/host"
	"gospark/interp/internal/abi"
	"gospark/interp/internal/effects"
	"gospark/interp/internal/link"
	"gospark/interp/internal/remote"
)

// BuildWorker implements host.WorkerBuilder.
func (in *Interpreter) BuildWorker(ctx context.Context, funcs []any, goos, goarch string) (host.Worker, error) {
	source, captures, err := in.workerSource(funcs)
	if err != nil {
		return host.Worker{}, err
	}
	path, err := remote.Build(ctx, source, goos, goarch)
	return host.Worker{Path: path, Captures: captures}, err
}

func (in *Interpreter) workerSource(funcs []any) (source string, captures []byte, err error) {
	err = in.locked(func() (err error) {
		entries := make([]remote.Entry, len(funcs))
		session := remote.Session{Session: in.forRespelling(), TypeOf: in.typeOf, Locate: in.spellPlace}
		for i, value := range funcs {
			entries[i].Value = value
			if f, ok := in.interpretedFunc(value); ok {
				entries[i].Position = in.spellPlace(f.Position())
			}
		}
		if source, captures, err = remote.Program(session, entries); err != nil {
			return err
		}
		return in.refuseWrites(funcs)
	})
	return source, captures, err
}

func (in *Interpreter) interpretedFunc(value any) (link.Func, bool) {
	if v := reflect.ValueOf(value); v.Kind() != reflect.Func || v.IsNil() {
		return link.Func{}, false
	}
	f := link.FuncOf(abi.Words(value).Data)
	return f, f.Code != nil && f.Code.IsOf(in.linker)
}

// refuseWrites keeps a func from changing copies of the session's variables, unseen.
func (in *Interpreter) refuseWrites(funcs []any) error {
	for _, value := range funcs {
		f, ok := in.interpretedFunc(value)
		if !ok {
			continue
		}
		for _, position := range effects.Writes(in.linker, f) {
			if at, isInCell := in.locate(position); isInCell {
				return fmt.Errorf("it writes to a variable that it captured, of which each executor has only a copy: `%s` at %s:%d",
					strings.TrimSpace(at.Text), at.Cell, at.Line)
			}
		}
	}
	return nil
}

func (in *Interpreter) spellPlace(position token.Pos) string {
	if at, ok := in.locate(position); ok {
		return fmt.Sprintf("%s:%d:%d", at.Cell, at.Line, at.Column)
	}
	return ""
}
