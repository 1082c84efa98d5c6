package server

import (
	"context"
	"fmt"
	"time"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

// abortGrace delays an error's reply, so that the cells that were sent with the
// failed one have arrived by then and are aborted too.
const abortGrace = 30 * time.Millisecond

func (k *kernel) execute(r *request) (any, error) {
	content := jupyter.ExecuteRequest{StoreHistory: true, StopOnError: true}
	if err := r.Decode(&content); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if r.received.Before(k.failed[r.Session]) || !k.start(r, cancel) {
		return jupyter.Object{"status": "aborted", "execution_count": k.count}, nil
	}
	defer k.finish()

	stored := content.StoreHistory && !content.Silent
	cell := session.Cell{Name: "cell", Source: content.Code}
	if stored {
		k.count++
		cell.Name = fmt.Sprintf("In[%d]", k.count)
	}
	out := &cellOutput{kernel: k, request: r, silent: content.Silent, allowStdin: content.AllowStdin, terminal: content.Terminal}
	out.publish("execute_input", jupyter.Object{"code": session.RedactTokens(content.Code), "execution_count": k.count})
	result, failure := k.run(ctx, cell, out)
	if stored {
		k.history = append(k.history, historyEntry{k.count, session.RedactTokens(content.Code), session.MIMEData(result)["text/plain"]})
	}
	if failure != nil {
		out.publish("error", errorOf(failure))
		if content.StopOnError && !content.Silent {
			time.Sleep(abortGrace)
			k.failed[r.Session] = time.Now()
		}
		reply := errorContent(errorOf(failure))
		reply["execution_count"] = k.count
		return reply, nil
	}
	if result != nil {
		display := displayOf(result)
		display.ExecutionCount = &k.count
		out.publish("execute_result", display)
	}
	expressions := k.evaluate(ctx, content.UserExpressions, out)
	return jupyter.Object{"status": "ok", "execution_count": k.count, "user_expressions": expressions, "payload": []string{}}, nil
}

// start makes a request the one that interrupts reach, unless it was withdrawn.
func (k *kernel) start(r *request, cancel context.CancelFunc) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.withdrawn[r.ID] {
		delete(k.withdrawn, r.ID)
		return false
	}
	k.running, k.cancel = r, cancel
	return true
}

func (k *kernel) finish() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running, k.cancel = nil, nil
}

func (k *kernel) run(ctx context.Context, cell session.Cell, out *cellOutput) (session.Bundle, *session.Failure) {
	limited := &session.Limited{Frontend: out}
	if !out.silent {
		k.visible = limited
	}
	// A client's silent question must not swallow what goroutines print later.
	defer k.session.Redirect(k.visible)
	defer out.flush()
	defer limited.Finish()
	return k.session.Execute(ctx, cell, limited)
}

func (k *kernel) evaluate(ctx context.Context, expressions map[string]string, out *cellOutput) jupyter.Object {
	values := jupyter.Object{}
	for name, source := range expressions {
		if result, failure := k.run(ctx, session.Cell{Name: name, Source: source}, out); failure != nil {
			values[name] = errorContent(errorOf(failure))
		} else {
			values[name] = jupyter.Object{"status": "ok", "data": session.MIMEData(result), "metadata": jupyter.Object{}}
		}
	}
	return values
}

func errorOf(failure *session.Failure) jupyter.Error {
	return jupyter.Error{Name: failure.Name, Value: failure.Message, Traceback: failure.Lines(true)}
}

func displayOf(bundle session.Bundle) jupyter.Display {
	return jupyter.Display{Data: session.MIMEData(bundle), Metadata: jupyter.Object{}}
}
