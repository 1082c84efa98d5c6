package connect

import (
	"context"
	"errors"
	"io"
	"time"

	"gospark/engine/host"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/rpc"
	"gospark/plans/sqlerr"
)

// resultChunk keeps what is on its way well within the 10 MB that the server can send again.
const resultChunk = 1 << 20

// operation is one run of a plan on the server. It outlives the streams that carry its responses.
type operation struct {
	*link
	id     string
	job    int
	plan   *pb.Plan
	handle func(*pb.ExecutePlanResponse) error
	// last is the id of the last response that was handled. A new stream starts after it.
	last  *string
	retry backoff
	// running has the stages that the host shows a bar for.
	running map[int]bool
}

// execute runs a plan, and hands each response to handle exactly once, however often the stream drops.
func (l *link) execute(ctx context.Context, plan *pb.Plan, handle func(*pb.ExecutePlanResponse) error) error {
	o := &operation{link: l, id: newUUID(), job: int(l.jobs.Add(1) - 1), plan: plan, handle: handle, running: map[int]bool{}}
	o.retry.limit = min(briefRetry, l.config.Settings().RemoteRetry)
	complete, err := o.run(ctx)
	o.endBars()
	// Spark would go on with a query that nobody reads.
	if _, fromServer := errors.AsType[*rpc.Status](err); !complete && !fromServer {
		l.tell("Interrupt", &pb.InterruptRequest{InterruptType: pb.InterruptTypeOperationID, OperationID: &o.id})
	}
	go o.release(err != nil && o.last == nil)
	return l.explain(ctx, err)
}

// release frees the responses that the server keeps, and ends the operation if the interrupt came before its start.
func (o *operation) release(mayNotHaveStarted bool) {
	if mayNotHaveStarted {
		time.Sleep(time.Second)
	}
	o.tell("ReleaseExecute", &pb.ReleaseExecuteRequest{OperationID: o.id, ReleaseAll: &pb.ReleaseExecuteRequestReleaseAll{}})
}

func (o *operation) run(ctx context.Context) (complete bool, err error) {
	for sent, dropped := false, false; ; {
		complete, err = o.read(ctx, sent)
		status, _ := errors.AsType[*rpc.Status](err)
		switch condition := conditionOf(status); {
		case complete:
			return true, err
		case errors.Is(err, io.EOF):
			// The server ends a stream every two minutes, or every gigabyte.
			sent = true
			time.Sleep(10 * time.Millisecond)
		case isTransient(err) && o.retry.wait(ctx), condition == "INVALID_HANDLE.OPERATION_ALREADY_EXISTS":
			sent, dropped = true, true
		case sent && o.last == nil && condition == "INVALID_HANDLE.OPERATION_NOT_FOUND":
			// The request never arrived. Its id keeps it from running twice.
			sent = false
		case isSessionLost(condition) && (dropped || sent):
			o.forget(o.link)
			return true, sqlerr.New("SESSION_LOST", "The Spark cluster at %s restarted, or closed the session, while the query ran. "+
				"Run it again. %s", o.endpoint, whatWasLost)
		default:
			return false, err
		}
	}
}

// read handles the responses of one stream.
func (o *operation) read(ctx context.Context, reattach bool) (complete bool, err error) {
	method, request := "ExecutePlan", any(&pb.ExecutePlanRequest{OperationID: &o.id, Plan: o.plan, RequestOptions: []*pb.ExecutePlanRequestRequestOption{
		{ReattachOptions: &pb.ReattachOptions{Reattachable: true}},
		{ResultChunkingOptions: &pb.ResultChunkingOptions{AllowArrowBatchChunking: true, PreferredArrowChunkSize: new(int64(resultChunk))}},
	}})
	if reattach {
		method, request = "ReattachExecute", &pb.ReattachExecuteRequest{OperationID: o.id, LastResponseID: o.last}
	}
	stream, err := o.client.Open(ctx, method, o.stamp(request))
	if err != nil {
		return false, err
	}
	defer stream.Close()
	for {
		var response pb.ExecutePlanResponse
		if err := stream.Receive(&response); err != nil {
			return false, err
		}
		o.last, o.retry = &response.ResponseID, backoff{limit: o.config.Settings().RemoteRetry}
		switch {
		case response.ResultComplete != nil:
			_ = stream.Receive(&response) // the server logs an error if we leave before the stream's end
			return true, nil
		case response.ExecutionProgress != nil:
			o.showBars(response.ExecutionProgress)
		default:
			if err := o.handle(&response); err != nil {
				return false, err
			}
		}
	}
}

func (o *operation) showBars(progress *pb.ExecutePlanResponseExecutionProgress) {
	for _, stage := range progress.Stages {
		id, ended := int(stage.StageID), stage.Done || stage.NumCompletedTasks >= stage.NumTasks
		if o.running[id] || !ended {
			o.running[id] = !ended
			o.host.Progress(host.StageProgress{Job: o.job, Stage: id, Completed: int(stage.NumCompletedTasks), Tasks: int(stage.NumTasks), Ended: ended})
		}
	}
}

func (o *operation) endBars() {
	for id, shown := range o.running {
		if shown {
			o.host.Progress(host.StageProgress{Job: o.job, Stage: id, Ended: true})
		}
	}
}

// command runs a command, and gives the response that holds its result, or an empty one.
func (l *link) command(ctx context.Context, command *pb.Command) (*pb.ExecutePlanResponse, error) {
	result := &pb.ExecutePlanResponse{}
	err := l.execute(ctx, &pb.Plan{Command: command}, func(response *pb.ExecutePlanResponse) error {
		if response.SQLCommandResult != nil || response.CheckpointCommandResult != nil {
			result = response
		}
		return nil
	})
	return result, err
}
