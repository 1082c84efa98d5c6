// Package attach runs the terminal's cells on a running kernel. It may import
// cmd/internal and session.
package attach

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

// busyDelay is how long we wait before concluding that another cell is running.
const busyDelay = time.Second

var errGone = errors.New("the kernel has stopped or restarted")

// Kernel is a connection to a kernel's session.
type Kernel struct {
	// File is the connection file.
	File   string
	client *jupyter.Client
	gone   chan struct{}

	mu    sync.Mutex
	count int
	// cell is our last execute_request, and query our last other request.
	cell, query *exchange
}

// exchange is a request and what has come back for it.
type exchange struct {
	id      string
	replied chan *jupyter.Message
	// The rest is for cells. Output may follow the reply, until idle.
	ctx           context.Context
	front         session.Frontend
	started, idle chan struct{}
	result        session.Bundle
}

// Connect attaches to the kernel of a connection file or, given none, to the
// only one that is running.
func Connect(file string) (*Kernel, error) {
	file, err := find(file)
	if err != nil {
		return nil, err
	}
	connection, err := jupyter.ReadConnection(file)
	if err != nil {
		return nil, err
	}
	client, err := jupyter.Connect(connection)
	if err != nil {
		return nil, err
	}
	k := &Kernel{File: file, client: client, gone: make(chan struct{})}
	go k.dispatch()
	if err := k.greet(); err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

func find(file string) (string, error) {
	if file != "" {
		// Jupyter names its connection files without their folder.
		if dir, err := jupyter.RuntimeDir(); err == nil && !exists(file) && exists(filepath.Join(dir, file)) {
			return filepath.Join(dir, file), nil
		}
		return file, nil
	}
	kernels, err := jupyter.RunningKernels()
	switch {
	case err != nil:
		return "", err
	case len(kernels) == 0:
		return "", errors.New("no Go-Spark kernel is running; open a notebook first, or name a connection file")
	case len(kernels) == 1:
		return kernels[0].ConnectionFile, nil
	}
	list := "several kernels are running; name one:"
	for _, k := range kernels {
		list += fmt.Sprintf("\n  gospark attach %s   # %s, process %d", k.ConnectionFile, k.Place, k.PID)
	}
	return "", errors.New(list)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (k *Kernel) greet() error {
	var info struct{ Implementation string }
	if !k.ask(jupyter.Control, "kernel_info_request", jupyter.Object{}, &info, 10*busyDelay) {
		return errors.New("the kernel does not answer")
	}
	if info.Implementation != "gospark" {
		return fmt.Errorf("%s belongs to a %s kernel, not to Go-Spark", k.File, info.Implementation)
	}
	var last struct{ History [][]any }
	if k.ask(jupyter.Shell, "history_request", jupyter.Object{"hist_access_type": "tail", "n": 1}, &last, busyDelay) && len(last.History) > 0 {
		line, _ := last.History[0][1].(float64)
		k.noteCount(int(line))
	}
	return nil
}

// Close detaches, and leaves the kernel running.
func (k *Kernel) Close() { k.client.Close() }

// Count is the number of cells that the kernel has run, for any client.
func (k *Kernel) Count() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.count
}

func (k *Kernel) noteCount(count int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.count = max(k.count, count)
}

// send makes x the exchange in a slot before its request can be answered.
func (k *Kernel) send(slot **exchange, x *exchange, channel jupyter.Channel, kind string, content any) {
	request := k.client.New(kind, nil, content)
	x.id, x.replied = request.ID, make(chan *jupyter.Message, 1)
	k.mu.Lock()
	*slot = x
	k.mu.Unlock()
	k.client.SendFrames(channel, k.client.Frames(request))
}

func (k *Kernel) ask(channel jupyter.Channel, kind string, content, reply any, patience time.Duration) bool {
	x := new(exchange)
	k.send(&k.query, x, channel, kind, content)
	select {
	case message := <-x.replied:
		return message.Decode(reply) == nil
	case <-time.After(patience):
	case <-k.gone:
	}
	return false
}

// Complete offers nothing while the kernel is busy.
func (k *Kernel) Complete(source string) session.Completion {
	var reply jupyter.CompleteReply
	k.ask(jupyter.Shell, "complete_request", jupyter.CursorRequest{Code: source, Cursor: jupyter.CursorPosition(source, len(source))}, &reply, 2*busyDelay)
	completion := session.Completion{Start: jupyter.ByteOffset(source, reply.Start)}
	for _, text := range reply.Matches {
		completion.Matches = append(completion.Matches, session.Match{Text: text})
	}
	return completion
}

// Execute runs a cell after those that the kernel already has. Cancelling ctx
// stops or withdraws this cell and no other.
func (k *Kernel) Execute(ctx context.Context, cell session.Cell, front session.Frontend) (session.Bundle, error) {
	asking, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	x := &exchange{ctx: asking, front: front, started: make(chan struct{}), idle: make(chan struct{})}
	k.send(&k.cell, x, jupyter.Shell, "execute_request", jupyter.ExecuteRequest{Code: cell.Source, StoreHistory: true, AllowStdin: true, Terminal: new(front.Screen())})
	interrupt := func() {
		k.client.Send(jupyter.Control, "interrupt_request", nil, jupyter.InterruptRequest{Only: x.id})
	}
	if err := k.awaitTurn(ctx, x); err != nil {
		interrupt()
		return nil, err
	}
	defer context.AfterFunc(ctx, interrupt)()
	var reply jupyter.ExecuteReply
	for replied, idle := x.replied, x.idle; replied != nil || idle != nil; {
		select {
		case message := <-replied:
			if err := message.Decode(&reply); err != nil {
				return nil, err
			}
			replied = nil
		case <-idle:
			idle = nil
		case <-k.gone:
			return nil, errGone
		}
	}
	switch reply.Status {
	case "ok":
		return x.result, nil
	case "aborted":
		return nil, withdrawn()
	}
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	return nil, &session.Failure{Name: "KernelError", Message: colours.ReplaceAllString(strings.Join(reply.Traceback, "\n"), "")}
}

func withdrawn() error { return &session.Failure{Name: "Interrupted", Message: "interrupted"} }

func (k *Kernel) awaitTurn(ctx context.Context, x *exchange) error {
	for busy := time.After(busyDelay); ; {
		select {
		case <-x.started:
			return nil
		case <-busy:
			x.front.Write(session.Stderr, "Waiting for another client's cell to end. Ctrl-C withdraws this one.\n")
		case <-ctx.Done():
			return withdrawn()
		case <-k.gone:
			return errGone
		}
	}
}
