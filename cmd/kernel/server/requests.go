package server

import (
	"fmt"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

// controlReply answers what needs no session, and so need not wait for a cell.
func (k *kernel) controlReply(r *request) (any, error) {
	switch r.Type {
	case "kernel_info_request":
		return kernelInfo(), nil
	case "interrupt_request":
		var content jupyter.InterruptRequest
		if err := r.Decode(&content); err != nil {
			return nil, err
		}
		k.interrupt(content.Only)
		return jupyter.Object{"status": "ok"}, nil
	case "shutdown_request":
		var content struct{ Restart bool }
		_ = r.Decode(&content) // we exit either way: restarting is the client's job
		reply := jupyter.Object{"status": "ok", "restart": content.Restart}
		k.publish("shutdown_reply", r.Message, reply)
		return reply, nil
	}
	return nil, fmt.Errorf("%q is not supported on the %s channel", r.Type, r.channel)
}

func (k *kernel) shellReply(r *request) (any, error) {
	switch r.Type {
	case "execute_request":
		return k.execute(r)
	case "complete_request":
		return k.complete(r)
	case "inspect_request":
		return k.inspect(r)
	case "is_complete_request":
		return isComplete(r)
	case "history_request":
		return k.history.reply(r)
	case "comm_info_request":
		return jupyter.Object{"status": "ok", "comms": jupyter.Object{}}, nil
	case "comm_open":
		return nil, k.refuseComm(r)
	case "comm_msg", "comm_close":
		return nil, nil
	}
	return k.controlReply(r)
}

// refuseComm closes a comm at once, as the protocol asks for an unknown target.
func (k *kernel) refuseComm(r *request) error {
	var content struct {
		ID string `json:"comm_id"`
	}
	if err := r.Decode(&content); err != nil {
		return err
	}
	k.publish("comm_close", r.Message, jupyter.Object{"comm_id": content.ID, "data": jupyter.Object{}})
	return nil
}

// cursorOf gives the code of a request and its cursor as a byte offset.
func cursorOf(r *request) (code string, offset int, err error) {
	content := jupyter.CursorRequest{Cursor: len(r.Content)} // the end, if left out
	err = r.Decode(&content)
	return content.Code, jupyter.ByteOffset(content.Code, content.Cursor), err
}

func (k *kernel) complete(r *request) (any, error) {
	code, offset, err := cursorOf(r)
	if err != nil {
		return nil, err
	}
	completion := k.session.Complete(code[:offset])
	reply := jupyter.CompleteReply{
		Status: "ok", Matches: []string{},
		Start: jupyter.CursorPosition(code, completion.Start), End: jupyter.CursorPosition(code, offset),
	}
	kinds := []jupyter.Object{}
	for _, match := range completion.Matches {
		reply.Matches = append(reply.Matches, match.Text)
		kinds = append(kinds, jupyter.Object{"text": match.Text, "type": match.Kind, "start": reply.Start, "end": reply.End})
	}
	reply.Metadata = jupyter.Object{"_jupyter_types_experimental": kinds}
	return reply, nil
}

func (k *kernel) inspect(r *request) (any, error) {
	code, offset, err := cursorOf(r)
	if err != nil {
		return nil, err
	}
	data := jupyter.Object{}
	if text := k.session.Inspect(code, offset); text != "" {
		data["text/plain"] = text
	}
	return jupyter.Object{"status": "ok", "found": len(data) > 0, "data": data, "metadata": jupyter.Object{}}, nil
}

func isComplete(r *request) (any, error) {
	var content struct{ Code string }
	if err := r.Decode(&content); err != nil {
		return nil, err
	}
	draft := session.NewDraft(content.Code)
	reply := jupyter.Object{"status": draft.Completeness()}
	if draft.Completeness() == session.Incomplete {
		reply["indent"] = draft.Indent()
	}
	return reply, nil
}
