package llm

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
)

func showing(mimeType, data string) Request {
	return Request{Messages: []Message{{Role: User, Text: "look", Images: []Image{{mimeType, []byte(data)}}}}}
}

func TestImages(t *testing.T) {
	seen := fakemodel.Message{Role: "user", Text: "look", Images: 1}
	unseen := fakemodel.Message{Role: "user", Text: "look\n" + unseenText}
	for _, protocol := range []string{"chat", "responses"} {
		for _, c := range []struct {
			name, mimeType string
			vision         *bool
			want           fakemodel.Message
		}{
			{"gpt-6-sol", "image/png", nil, seen},
			{"Qwen/Qwen3-VL-8B", "image/jpeg", nil, seen},
			{"alias", "image/png", new(true), seen},
			{"alias", "image/png", nil, unseen},
			{"o3-mini", "image/png", nil, unseen},
			{"gpt-6-sol", "image/png", new(false), unseen},
			{"gpt-6-sol", "image/svg+xml", nil, unseen},
		} {
			server, model := scripted(t, config.Model{Name: c.name, Protocol: protocol, Vision: c.vision},
				fakemodel.Response{})
			req := showing(c.mimeType, "pixels")
			_, err := model.Complete(t.Context(), req)
			require.NoError(t, err)
			assert.Equal(t, []fakemodel.Message{c.want}, server.Requests()[0].Messages, "%s on %s", c.name, protocol)
			assert.Equal(t, showing(c.mimeType, "pixels"), req, "the caller's request is left alone")
		}
	}
}

func TestRefusedImagesAreLearned(t *testing.T) {
	for _, c := range []struct {
		status     int
		message    string
		seesOthers bool
	}{
		{http.StatusBadRequest, "unknown variant `image_url`, expected `text`", false},
		{http.StatusNotFound, "No endpoints found that support image input", false},
		{http.StatusInternalServerError, "image input is not supported", false},
		{http.StatusBadRequest, "The image data you provided does not represent a valid image.", true},
	} {
		server := serve(t, c.status, `{"error":{"message":"`+c.message+`"}}`)
		server.model.Vision = new(true)
		model := New(server.model)

		_, err := model.Complete(t.Context(), showing("image/png", "one"))
		assert.Equal(t, Transient, failureOf(t, err).Fault, c.message)
		assert.Contains(t, <-server.sent, "data:image/png;base64,b25l")

		_, err = model.Complete(t.Context(), showing("image/png", "one"))
		assert.NotEqual(t, causeForm, failureOf(t, err).Cause, "nothing is left to learn")
		assert.Contains(t, <-server.sent, unseenText)

		_, _ = model.Complete(t.Context(), showing("image/png", "two"))
		if c.seesOthers {
			assert.Contains(t, <-server.sent, "base64,dHdv")
		} else {
			assert.Contains(t, <-server.sent, unseenText)
		}
	}
}

func TestAPictureMayFollowToolResultsOnEveryProtocol(t *testing.T) {
	req := Request{Tools: withTool.Tools, Conversation: "task_1", Messages: []Message{
		{Role: User, Text: "hello"},
		{Role: Assistant, Calls: []Call{{ID: "a", Name: "look"}, {ID: "b", Name: "look"}}},
		{Role: ToolResult, CallID: "a", Text: "shot.png"},
		{Role: ToolResult, CallID: "b", Text: "notes"},
		showing("image/png", "pixels").Messages[0],
	}}
	seen := fakemodel.Message{Role: "user", Text: "look", Images: 1}
	unseen := fakemodel.Message{Role: "user", Text: "look\n" + unseenText}
	for _, c := range []struct {
		vendor fakemodel.Vendor
		model  config.Model
		want   fakemodel.Message
	}{
		{fakemodel.OpenAI, config.Model{Name: "gpt-6-sol"}, seen},
		{fakemodel.OpenAI, config.Model{Name: "gpt-6-sol", Protocol: responsesProtocol}, seen},
		{fakemodel.Gemini, config.Model{Name: "gemini-3-pro"}, seen},
		{fakemodel.Mistral, config.Model{Name: "pixtral-large"}, seen},
		{fakemodel.DeepSeek, config.Model{Name: "deepseek-flash"}, seen},
		{fakemodel.DeepSeek, config.Model{Name: "deepseek-v4-pro"}, unseen},
		{fakemodel.Anthropic, config.Model{Name: "claude-sonnet-5-6"}, seen},
		{fakemodel.Anthropic, config.Model{Name: "claude-sonnet-5-6", Vision: new(false)}, unseen},
	} {
		server, model := standInFor(t, c.vendor, c.model)
		_, err := model.Complete(t.Context(), req)
		require.NoError(t, err, c.model.Name)
		sent := lastRequest(server).Messages
		assert.Equal(t, c.want, sent[len(sent)-1], c.model.Name)
	}
}
