package attach

import (
	"strings"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

// dispatch hands each message to the exchange that it answers. Of other
// clients' cells we follow only the count.
func (k *Kernel) dispatch() {
	defer close(k.gone)
	for message := range k.client.Messages {
		var input jupyter.ExecuteReply
		if message.Type == "execute_input" && message.Decode(&input) == nil {
			k.noteCount(input.ExecutionCount)
		}
		k.mu.Lock()
		x := k.query
		if k.cell != nil && k.cell.id == message.ParentID {
			x = k.cell
		}
		k.mu.Unlock()
		switch {
		case x == nil || x.id != message.ParentID:
		case strings.HasSuffix(message.Type, "_reply"):
			x.replied <- message
		case x.front != nil:
			k.event(x, message)
		}
	}
}

func (k *Kernel) event(x *exchange, message *jupyter.Message) {
	var content struct {
		jupyter.Stream
		jupyter.Display
		State string `json:"execution_state"`
	}
	if message.Decode(&content) != nil {
		return
	}
	text, _ := content.Data["text/plain"].(string)
	switch message.Type {
	case "status":
		if content.State == "busy" {
			close(x.started)
		} else {
			close(x.idle)
		}
	case "stream":
		x.front.Write(session.Stream(content.Name), content.Text)
	case "execute_result":
		x.result = session.Bundle{"text/plain": text}
	case "display_data", "update_display_data":
		if strings.HasPrefix(content.Transient.DisplayID, jupyter.ProgressDisplay) {
			x.front.Progress(session.Bundle{"text/plain": text})
		} else {
			x.front.Display(session.Bundle{"text/plain": text})
		}
	case "input_request":
		go k.answerInput(x, message)
	}
}

func (k *Kernel) answerInput(x *exchange, request *jupyter.Message) {
	line, err := x.front.ReadLine(x.ctx)
	if err != nil {
		line = jupyter.EndOfInput
	}
	if x.ctx.Err() == nil {
		k.client.Send(jupyter.Stdin, "input_reply", request, jupyter.InputReply{Value: line})
	}
}
