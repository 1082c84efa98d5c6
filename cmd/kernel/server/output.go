package server

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"gospark/cmd/internal/jupyter"
	"gospark/render"
	"gospark/session"
)

// Text is gathered into few messages, because Jupyter's server drops them past
// a thousand a second.
const (
	streamDelay = 50 * time.Millisecond
	streamBytes = 256 << 10
)

// cellOutput is the session's front end for one execute_request.
type cellOutput struct {
	kernel     *kernel
	request    *request
	silent     bool
	allowStdin bool
	// terminal is set when the client is one, and not a notebook.
	terminal *render.Screen

	mu          sync.Mutex
	stream      session.Stream
	text        strings.Builder
	timer       *time.Timer
	hasProgress bool
}

func (o *cellOutput) publish(kind string, content any) {
	if !o.silent {
		o.kernel.publish(kind, o.request.Message, content)
	}
}

func (o *cellOutput) Write(stream session.Stream, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if stream != o.stream || o.text.Len() >= streamBytes {
		o.sendText()
	}
	o.stream = stream
	o.text.WriteString(text)
	if o.timer == nil {
		o.timer = time.AfterFunc(streamDelay, o.flush)
	}
}

func (o *cellOutput) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sendText()
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
}

func (o *cellOutput) sendText() {
	if o.text.Len() > 0 {
		o.publish("stream", jupyter.Stream{Name: string(o.stream), Text: o.text.String()})
		o.text.Reset()
	}
}

func (o *cellOutput) Display(bundle session.Bundle) {
	o.flush()
	o.publish("display_data", displayOf(bundle))
}

func (o *cellOutput) Screen() render.Screen {
	if o.terminal != nil {
		return *o.terminal
	}
	return render.Screen{Pictures: true}
}

// Progress keeps one display up to date, and in the end empties it.
func (o *cellOutput) Progress(bars session.Bundle) {
	o.flush()
	display := displayOf(bars)
	display.Transient.DisplayID = jupyter.ProgressDisplay + o.request.ID
	if o.hasProgress {
		o.publish("update_display_data", display)
	} else {
		o.publish("display_data", display)
	}
	o.hasProgress = true
}

func (o *cellOutput) ReadLine(ctx context.Context) (string, error) {
	k := o.kernel
	peer := k.sockets[jupyter.Stdin].Find(o.request.peer)
	if !o.allowStdin || peer == nil {
		return "", io.EOF
	}
	o.flush()
	select {
	case <-k.inputs: // the answer to an earlier cell's question
	default:
	}
	peer.Send(k.codec.Frames(k.codec.New("input_request", o.request.Message, jupyter.Object{"prompt": "", "password": false})))
	for {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case r := <-k.inputs:
			var content jupyter.InputReply
			if r.Type != "input_reply" || r.Decode(&content) != nil {
				continue
			}
			if content.Value == jupyter.EndOfInput {
				return "", io.EOF
			}
			return content.Value, nil
		}
	}
}
