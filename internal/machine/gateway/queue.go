package gateway

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/failure/v1"
	"go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	ws "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"superagent/internal/machine"
	"superagent/internal/view"
)

const (
	pollTime = 70 * time.Second
	// maxSummary is the most that a machine can put in a workflow's history at a time.
	maxSummary = 1000
)

// queueMethods are all of Temporal's that a machine may call.
var queueMethods = map[string]bool{
	ws.WorkflowService_GetSystemInfo_FullMethodName:                true,
	ws.WorkflowService_DescribeNamespace_FullMethodName:            true,
	ws.WorkflowService_ShutdownWorker_FullMethodName:               true,
	ws.WorkflowService_PollActivityTaskQueue_FullMethodName:        true,
	ws.WorkflowService_RecordActivityTaskHeartbeat_FullMethodName:  true,
	ws.WorkflowService_RespondActivityTaskCompleted_FullMethodName: true,
	ws.WorkflowService_RespondActivityTaskFailed_FullMethodName:    true,
	ws.WorkflowService_RespondActivityTaskCanceled_FullMethodName:  true,
}

// queue is Temporal as a machine sees it. It writes each request to Temporal
// afresh, so a field that it does not know of cannot get through.
type queue struct {
	ws.UnimplementedWorkflowServiceServer
	*Gateway
}

func (queue) GetSystemInfo(context.Context, *ws.GetSystemInfoRequest) (*ws.GetSystemInfoResponse, error) {
	return &ws.GetSystemInfoResponse{}, nil
}

func (queue) DescribeNamespace(
	_ context.Context, r *ws.DescribeNamespaceRequest,
) (*ws.DescribeNamespaceResponse, error) {
	return &ws.DescribeNamespaceResponse{NamespaceInfo: &namespace.NamespaceInfo{Name: r.GetNamespace()}}, nil
}

func (queue) ShutdownWorker(context.Context, *ws.ShutdownWorkerRequest) (*ws.ShutdownWorkerResponse, error) {
	return &ws.ShutdownWorkerResponse{}, nil
}

func (q queue) PollActivityTaskQueue(
	ctx context.Context, r *ws.PollActivityTaskQueueRequest,
) (*ws.PollActivityTaskQueueResponse, error) {
	c := callerOf(ctx)
	own := machine.Queue(c.name)
	if r.GetTaskQueue().GetName() != own {
		return nil, status.Errorf(codes.PermissionDenied, "this machine may poll only %s", own)
	}
	ctx, end, err := q.beginPoll(ctx, c)
	if err != nil {
		return nil, err
	}
	defer end()
	task, err := q.options.Temporal.PollActivityTaskQueue(ctx, &ws.PollActivityTaskQueueRequest{
		Namespace: q.options.Namespace, Identity: own,
		TaskQueue: &taskqueue.TaskQueue{Name: own, Kind: enums.TASK_QUEUE_KIND_NORMAL},
	})
	switch {
	case errors.Is(context.Cause(ctx), errRevoked):
		return nil, errRevoked
	case err != nil:
		return nil, q.explain(ctx, err)
	case len(task.GetTaskToken()) == 0:
		return &ws.PollActivityTaskQueueResponse{}, nil
	}
	task.TaskToken = append(q.sign(c, task.GetTaskToken()), task.GetTaskToken()...)
	task.Header, task.PollerGroupsInfo = nil, nil
	return task, q.recode(ctx, task, converter.PayloadCodec.Decode)
}

func (q queue) RecordActivityTaskHeartbeat(
	ctx context.Context, r *ws.RecordActivityTaskHeartbeatRequest,
) (*ws.RecordActivityTaskHeartbeatResponse, error) {
	token, identity, err := q.handed(ctx, r.GetTaskToken())
	if err != nil {
		return nil, err
	}
	resp, err := q.options.Temporal.RecordActivityTaskHeartbeat(ctx, &ws.RecordActivityTaskHeartbeatRequest{
		Namespace: q.options.Namespace, Identity: identity, TaskToken: token,
	})
	return resp, q.explain(ctx, err)
}

func (q queue) RespondActivityTaskCompleted(
	ctx context.Context, r *ws.RespondActivityTaskCompletedRequest,
) (*ws.RespondActivityTaskCompletedResponse, error) {
	token, identity, err := q.handed(ctx, r.GetTaskToken())
	if err != nil {
		return nil, err
	}
	req := &ws.RespondActivityTaskCompletedRequest{Namespace: q.options.Namespace, Identity: identity, TaskToken: token}
	if proto.Size(r.GetResult()) <= maxSummary { // no workflow reads it: the outcome came over the Link
		req.Result = r.GetResult()
	}
	if err := q.recode(ctx, req, converter.PayloadCodec.Encode); err != nil {
		return nil, err
	}
	resp, err := q.options.Temporal.RespondActivityTaskCompleted(ctx, req)
	return resp, q.explain(ctx, err)
}

func (q queue) RespondActivityTaskFailed(
	ctx context.Context, r *ws.RespondActivityTaskFailedRequest,
) (*ws.RespondActivityTaskFailedResponse, error) {
	token, identity, err := q.handed(ctx, r.GetTaskToken())
	if err != nil {
		return nil, err
	}
	said := r.GetFailure().GetApplicationFailureInfo()
	req := &ws.RespondActivityTaskFailedRequest{
		Namespace: q.options.Namespace, Identity: identity, TaskToken: token, Failure: &failure.Failure{
			Message: view.Clip(r.GetFailure().GetMessage(), maxSummary),
			FailureInfo: &failure.Failure_ApplicationFailureInfo{
				ApplicationFailureInfo: &failure.ApplicationFailureInfo{
					NonRetryable: said.GetNonRetryable(), NextRetryDelay: said.GetNextRetryDelay(),
				},
			},
		},
	}
	if q.options.Codec != nil {
		if err := converter.EncodeCommonFailureAttributes(converter.GetDefaultDataConverter(),
			req.GetFailure()); err != nil {
			return nil, q.unavailable(ctx, "its codec", err)
		}
	}
	if err := q.recode(ctx, req, converter.PayloadCodec.Encode); err != nil {
		return nil, err
	}
	_, err = q.options.Temporal.RespondActivityTaskFailed(ctx, req)
	return &ws.RespondActivityTaskFailedResponse{}, q.explain(ctx, err)
}

func (q queue) RespondActivityTaskCanceled(
	ctx context.Context, r *ws.RespondActivityTaskCanceledRequest,
) (*ws.RespondActivityTaskCanceledResponse, error) {
	token, identity, err := q.handed(ctx, r.GetTaskToken())
	if err != nil {
		return nil, err
	}
	resp, err := q.options.Temporal.RespondActivityTaskCanceled(ctx, &ws.RespondActivityTaskCanceledRequest{
		Namespace: q.options.Namespace, Identity: identity, TaskToken: token,
	})
	return resp, q.explain(ctx, err)
}

// sign ties a task token to a machine. Temporal's own are unsigned, and easy to make up.
func (q queue) sign(c caller, token []byte) []byte {
	mac := hmac.New(sha256.New, q.key)
	mac.Write(append([]byte(c.name+"\x00"), token...))
	return mac.Sum(nil)
}

// handed returns Temporal's token for a task that the caller was handed.
func (q queue) handed(ctx context.Context, signed []byte) (token []byte, identity string, err error) {
	c := callerOf(ctx)
	if len(signed) <= sha256.Size || !hmac.Equal(signed[:sha256.Size], q.sign(c, signed[sha256.Size:])) {
		return nil, "", status.Error(codes.PermissionDenied, "this machine was not handed that task")
	}
	return signed[sha256.Size:], machine.Queue(c.name), nil
}

// recode passes a message's payloads one way through the codec.
func (q queue) recode(
	ctx context.Context, m proto.Message,
	way func(converter.PayloadCodec, []*common.Payload) ([]*common.Payload, error),
) error {
	if q.options.Codec == nil {
		return nil
	}
	err := proxy.VisitPayloads(ctx, m, proxy.VisitPayloadsOptions{
		Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*common.Payload) ([]*common.Payload, error) {
			return way(q.options.Codec, payloads)
		},
	})
	if err != nil {
		return q.unavailable(ctx, "its codec", err)
	}
	return nil
}

// explain passes on what a worker acts on. The rest is the server's trouble: a machine
// must not take Temporal's refusal of the server's credentials for a refusal of its own.
func (q queue) explain(ctx context.Context, err error) error {
	switch s := serviceerror.ToStatus(err); s.Code() {
	case codes.OK, codes.NotFound, codes.ResourceExhausted, codes.DeadlineExceeded, codes.Canceled:
		return s.Err()
	}
	return q.unavailable(ctx, "Temporal", err)
}
