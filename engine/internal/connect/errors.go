package connect

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/rpc"
	"gospark/plans/sqlerr"
)

const whatWasLost = "Its temporary views and cached rows are gone; variables and DataFrames are kept."

// maxCauses keeps a chain of exceptions short, and ends one that is a circle.
const maxCauses = 8

// patterns match the parts of Spark's messages.
var patterns = sync.OnceValue(func() (p struct{ condition, stack, plan, state, taskFailure, marked *regexp.Regexp }) {
	p.condition = regexp.MustCompile(`^\s*\[([A-Z][A-Z0-9_.]+)\] ?`)
	p.stack = regexp.MustCompile(`(?s)\n(\tat |\s*(Driver|JVM) stacktrace:|== DataFrame ==).*`)
	p.plan = regexp.MustCompile(`(?s);\n['!]?[A-Z~].*`)
	p.state = regexp.MustCompile(`\s*SQLSTATE: \w{5};?`)
	p.taskFailure = regexp.MustCompile(`^Job aborted due to stage failure: .*?\(TID \d+\) \(.*?\): (?:[\w.$]+: )?`)
	p.marked = regexp.MustCompile(`(?s)<gospark ([A-Z_.]+)>(.*?)</gospark>`)
	return p
})

func conditionOf(status *rpc.Status) string {
	if status == nil {
		return ""
	}
	if match := patterns().condition.FindStringSubmatch(status.Message); match != nil {
		return match[1]
	}
	return status.Details["errorClass"]
}

func isSessionLost(condition string) bool {
	return strings.HasPrefix(condition, "INVALID_HANDLE.SESSION_")
}

// explain turns a failed call into what the user reads. It leaves other errors as they are.
func (l *link) explain(ctx context.Context, err error) error {
	status, ok := errors.AsType[*rpc.Status](err)
	if !ok {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	said := l.endpoint.Scrub(status.Message)
	switch status.Code {
	case rpc.Unavailable:
		return sqlerr.New("CLUSTER_UNAVAILABLE", "The Spark cluster at %s cannot be reached: %s. Check that its Connect server runs there%s, "+
			"and try again: your variables are kept.", l.endpoint, said, l.tlsHint())
	case rpc.Insecure:
		return sqlerr.New("CLUSTER_TLS_FAILED", "No secure connection to %s could be made: %s. The server must speak TLS, with a certificate for that "+
			"host from an authority that the system trusts or that GRPC_DEFAULT_SSL_ROOTS_FILE_PATH names.", l.endpoint, said)
	case rpc.Unauthenticated, rpc.PermissionDenied:
		return sqlerr.New("CLUSTER_UNAUTHENTICATED", "The Spark cluster at %s refused the credentials: %s. Check the token in the connection string.",
			l.endpoint, strings.TrimSuffix(said, "."))
	case rpc.Unimplemented:
		return sqlerr.New("CLUSTER_UNAVAILABLE", "What answers at %s is not a Spark Connect server: %s.", l.endpoint, said)
	}
	if status.Message == "Application error processing RPC" {
		return sqlerr.New("CLUSTER_REFUSED_PLAN", "The Spark cluster could not read the request. Most likely its steps and expressions nest more than "+
			"about 500 deep: cut the plan with LocalCheckpoint, or raise the server's spark.connect.grpc.marshallerRecursionLimit.")
	}
	failure := sparkError(l.exceptions(ctx, status))
	failure.Message, failure.Pointer = l.endpoint.Scrub(failure.Message), l.endpoint.Scrub(failure.Pointer)
	return failure
}

func (l *link) tlsHint() string {
	if l.serverID == nil && !l.endpoint.TLS {
		return " (with use_ssl=true if it wants TLS)"
	}
	return ""
}

// exception is one of a chain of the JVM's.
type exception struct{ condition, message string }

// exceptions gives the chain of causes, outermost first. A status holds only the start of the first one's message.
func (l *link) exceptions(ctx context.Context, status *rpc.Status) (chain []exception) {
	var details pb.FetchErrorDetailsResponse
	if id := status.Details["errorId"]; id != "" && l.client.Call(ctx, "FetchErrorDetails", &details, l.stamp(&pb.FetchErrorDetailsRequest{ErrorID: id})) == nil {
		for i := details.RootErrorIdx; i != nil && uint(*i) < uint(len(details.Errors)) && len(chain) < maxCauses; i = details.Errors[*i].CauseIdx {
			e := exception{message: details.Errors[*i].Message}
			if thrown := details.Errors[*i].SparkThrowable; thrown != nil && thrown.ErrorClass != nil {
				e.condition = *thrown.ErrorClass
			}
			chain = append(chain, e)
		}
	}
	if chain == nil {
		return []exception{{conditionOf(status), status.Message}}
	}
	return chain
}

// sparkError keeps the first condition of a chain, and its messages without stacks and plans.
func sparkError(chain []exception) *sqlerr.Error {
	p := patterns()
	var condition, pointer string
	var messages []string
	for _, e := range chain {
		// Another error may quote a plan that has the text of one of ours.
		text := p.plan.ReplaceAllString(e.message, "")
		raised := e.condition == "" || e.condition == "USER_RAISED_EXCEPTION" || e.condition == "PYTHON_EXCEPTION"
		if match := p.marked.FindStringSubmatch(e.message); raised && match != nil {
			return sqlerr.New(match[1], "%s", match[2])
		}
		text = p.taskFailure.ReplaceAllString(p.stack.ReplaceAllString(text, ""), "")
		if match := p.condition.FindStringSubmatch(text); match != nil {
			e.condition, text = cmp.Or(e.condition, match[1]), text[len(match[0]):]
		}
		text, place, hasPlace := strings.Cut(text, "\n== SQL")
		if hasPlace && pointer == "" {
			pointer = strings.TrimRight("== SQL"+place, "\n")
		}
		text = strings.TrimSpace(p.state.ReplaceAllString(text, ""))
		if !slices.ContainsFunc(messages, func(earlier string) bool { return strings.Contains(earlier, text) }) {
			messages = append(messages, text)
		}
		condition = cmp.Or(condition, e.condition)
	}
	if condition == "PATH_NOT_FOUND" {
		messages[0] += " Paths are the cluster's, and relative ones start in its server's folder."
	}
	failure := sqlerr.New(cmp.Or(condition, "SPARK_EXCEPTION"), "%s", strings.Join(messages, "\nCaused by: "))
	failure.Pointer = pointer
	return failure
}
