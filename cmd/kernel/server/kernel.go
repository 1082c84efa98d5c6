package server

import (
	"context"
	"log"
	"runtime"
	"strings"
	"sync"
	"time"

	"gospark/cmd/internal/jupyter"
	"gospark/session"
)

// shellBacklog is how many requests may wait before their client is held up.
const shellBacklog = 8192

// request is a message from a client.
type request struct {
	*jupyter.Message
	channel  jupyter.Channel
	peer     *jupyter.Peer
	received time.Time
}

type kernel struct {
	log     *log.Logger
	codec   *jupyter.Codec
	sockets map[jupyter.Channel]*jupyter.Socket

	shell    chan *request
	inputs   chan *request
	shutdown chan struct{}

	// busy is held while a shell request uses the fields below it.
	busy    sync.Mutex
	session *session.Session
	history history
	count   int
	// visible takes the output of the last cell that was not silent.
	visible session.Frontend
	// failed holds when each client was last told of an error that stops its queue.
	failed map[string]time.Time

	mu        sync.Mutex
	running   *request
	cancel    context.CancelFunc
	withdrawn map[string]bool // ids of requests that were interrupted before they ran
}

func listen(connection *jupyter.Connection, remote string, logger *log.Logger) (_ *kernel, err error) {
	k := &kernel{
		log: logger, codec: jupyter.NewCodec(connection), sockets: map[jupyter.Channel]*jupyter.Socket{},
		shell: make(chan *request, shellBacklog), inputs: make(chan *request, 1), shutdown: make(chan struct{}, 1),
		failed: map[string]time.Time{}, withdrawn: map[string]bool{},
	}
	defer func() {
		if err != nil {
			k.closeSockets()
		}
	}()
	for _, channel := range []jupyter.Channel{jupyter.Shell, jupyter.Control, jupyter.Stdin, jupyter.IOPub, jupyter.Heartbeat} {
		socket, err := jupyter.Listen(connection, channel)
		if err != nil {
			return nil, err
		}
		k.sockets[channel] = socket
	}
	k.session, err = session.New(session.Options{CaptureOutput: true, CaptureInput: true, Remote: remote})
	return k, err
}

func (k *kernel) serve() {
	go k.sockets[jupyter.Heartbeat].Serve(k.log, (*jupyter.Peer).Send)
	go k.sockets[jupyter.IOPub].Serve(k.log, k.welcome)
	go k.receive(jupyter.Control, k.handleControl)
	go k.receive(jupyter.Shell, func(r *request) { k.shell <- r })
	go k.receive(jupyter.Stdin, func(r *request) {
		select {
		case k.inputs <- r:
		default: // no cell asked
		}
	})
	go func() {
		for r := range k.shell {
			k.busy.Lock()
			k.handleShell(r)
			k.busy.Unlock()
		}
	}()
	k.publishStatus(nil, "starting")
}

// close gives a running cell a moment to stop, so that the session can remove its files.
func (k *kernel) close() {
	k.interrupt("")
	closed := make(chan struct{})
	go func() {
		k.busy.Lock()
		k.session.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
	k.closeSockets()
}

func (k *kernel) closeSockets() {
	deadline := time.Now().Add(time.Second)
	for _, socket := range k.sockets {
		socket.Close(deadline)
	}
}

func (k *kernel) receive(channel jupyter.Channel, handle func(*request)) {
	k.sockets[channel].Serve(k.log, func(peer *jupyter.Peer, frames [][]byte) {
		message, err := k.codec.Parse(frames)
		if err != nil {
			k.log.Printf("%s channel: dropped a message: %v", channel, err)
			return
		}
		handle(&request{Message: message, channel: channel, peer: peer, received: time.Now()})
	})
}

func (k *kernel) welcome(subscriber *jupyter.Peer, topic [][]byte) {
	message := k.codec.New("iopub_welcome", nil, jupyter.Object{"subscription": string(topic[0])})
	message.Route = topic
	subscriber.Send(k.codec.Frames(message))
}

// publish sends on IOPub. Parent may be nil.
func (k *kernel) publish(kind string, parent *jupyter.Message, content any) {
	message := k.codec.New(kind, parent, content)
	message.Route = [][]byte{[]byte(kind)}
	k.sockets[jupyter.IOPub].Publish(k.codec.Frames(message))
}

func (k *kernel) publishStatus(parent *jupyter.Message, state string) {
	k.publish("status", parent, jupyter.Object{"execution_state": state})
}

// answer brackets a request with busy and idle, and replies with what handle
// returns if its type has a reply.
func (k *kernel) answer(r *request, handle func(*request) (any, error)) {
	k.publishStatus(r.Message, "busy")
	defer k.publishStatus(r.Message, "idle")
	content, err := handle(r)
	if err != nil {
		k.log.Printf("%s channel: %v", r.channel, err)
		reply := errorContent(jupyter.Error{Name: "ProtocolError", Value: err.Error(), Traceback: []string{err.Error()}})
		if r.Type == "execute_request" && r.channel == jupyter.Shell {
			reply["execution_count"] = k.count
		}
		content = reply
	}
	name, wantsReply := strings.CutSuffix(r.Type, "_request")
	if peer := k.sockets[r.channel].Find(r.peer); wantsReply && peer != nil {
		peer.Send(k.codec.Frames(k.codec.New(name+"_reply", r.Message, content)))
	}
}

func errorContent(e jupyter.Error) jupyter.Object {
	return jupyter.Object{"status": "error", "ename": e.Name, "evalue": e.Value, "traceback": e.Traceback}
}

func (k *kernel) handleControl(r *request) {
	k.answer(r, k.controlReply)
	k.exitIfAsked(r)
}

func (k *kernel) handleShell(r *request) {
	k.answer(r, k.shellReply)
	k.exitIfAsked(r)
}

func (k *kernel) exitIfAsked(r *request) {
	if r.Type == "shutdown_request" {
		select {
		case k.shutdown <- struct{}{}:
		default:
		}
	}
}

// interrupt stops the running cell. With an id it stops only that request, now
// or when its turn comes.
func (k *kernel) interrupt(only string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.running != nil && (only == "" || only == k.running.ID) {
		k.cancel()
	} else if only != "" {
		k.withdrawn[only] = true
	}
}

func kernelInfo() jupyter.Object {
	return jupyter.Object{
		"status": "ok", "protocol_version": jupyter.ProtocolVersion,
		"implementation": "gospark", "implementation_version": session.Version,
		"language_info": jupyter.Object{
			"name": "go", "version": strings.TrimPrefix(runtime.Version(), "go"), "mimetype": "text/x-go",
			"file_extension": ".go", "pygments_lexer": "go", "codemirror_mode": "go",
		},
		"banner":     "Go-Spark " + session.Version + ". Cells are Go, `spark` is the SparkSession, and %help lists the magics.",
		"help_links": []string{}, "debugger": false, "supported_features": []string{},
	}
}
