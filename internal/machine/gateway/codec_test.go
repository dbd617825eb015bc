package gateway

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/failure/v1"
	"go.temporal.io/api/taskqueue/v1"
	ws "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// upstream hands out one task, and keeps the answers.
type upstream struct {
	ws.WorkflowServiceClient
	task      *ws.PollActivityTaskQueueResponse
	completed *ws.RespondActivityTaskCompletedRequest
	failed    *ws.RespondActivityTaskFailedRequest
}

func (u *upstream) PollActivityTaskQueue(
	context.Context, *ws.PollActivityTaskQueueRequest, ...grpc.CallOption,
) (*ws.PollActivityTaskQueueResponse, error) {
	return u.task, nil
}

func (u *upstream) RespondActivityTaskCompleted(
	_ context.Context, r *ws.RespondActivityTaskCompletedRequest, _ ...grpc.CallOption,
) (*ws.RespondActivityTaskCompletedResponse, error) {
	u.completed = r
	return &ws.RespondActivityTaskCompletedResponse{}, nil
}

func (u *upstream) RespondActivityTaskFailed(
	_ context.Context, r *ws.RespondActivityTaskFailedRequest, _ ...grpc.CallOption,
) (*ws.RespondActivityTaskFailedResponse, error) {
	u.failed = r
	return &ws.RespondActivityTaskFailedResponse{}, nil
}

func TestPayloadsArePlainOnlyOnTheMachinesSide(t *testing.T) {
	codec := converter.NewZlibCodec(converter.ZlibCodecOptions{AlwaysEncode: true})
	plain := converter.GetDefaultDataConverter()
	encoded := converter.NewCodecDataConverter(plain, codec)
	input, err := encoded.ToPayloads("job_1")
	require.NoError(t, err)
	temporal := &upstream{task: &ws.PollActivityTaskQueueResponse{TaskToken: []byte("token"), Input: input}}
	q := queue{Gateway: &Gateway{
		options: Options{Temporal: temporal, Codec: codec, Log: slog.New(slog.DiscardHandler)},
		polls:   polls{byToken: map[string]*poller{}},
	}}
	ctx := context.WithValue(t.Context(), callerKey{}, caller{name: "laptop"})

	task, err := q.PollActivityTaskQueue(ctx,
		&ws.PollActivityTaskQueueRequest{TaskQueue: &taskqueue.TaskQueue{Name: "machine/laptop"}})
	require.NoError(t, err)
	var text string
	require.NoError(t, plain.FromPayloads(task.GetInput(), &text))
	assert.Equal(t, "job_1", text)

	result, err := plain.ToPayloads("exit 0")
	require.NoError(t, err)
	_, err = q.RespondActivityTaskCompleted(ctx,
		&ws.RespondActivityTaskCompletedRequest{TaskToken: task.GetTaskToken(), Result: result})
	require.NoError(t, err)
	want, err := encoded.ToPayloads("exit 0")
	require.NoError(t, err)
	assert.True(t, proto.Equal(want, temporal.completed.GetResult()))
	assert.Equal(t, "token", string(temporal.completed.GetTaskToken()))

	_, err = q.RespondActivityTaskFailed(ctx, &ws.RespondActivityTaskFailedRequest{
		TaskToken: task.GetTaskToken(), Failure: &failure.Failure{Message: "no room"},
	})
	require.NoError(t, err)
	sent := temporal.failed.GetFailure()
	assert.NotContains(t, sent.GetMessage(), "no room")
	assert.Equal(t, "binary/zlib", string(sent.GetEncodedAttributes().GetMetadata()["encoding"]))
	converter.DecodeCommonFailureAttributes(encoded, sent)
	assert.Equal(t, "no room", sent.GetMessage())
}
