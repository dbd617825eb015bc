package stories

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/proxy"
	"google.golang.org/protobuf/encoding/protojson"

	"superagent/internal/testing/standin/fakemodel"
)

func payloadKey(id string) string {
	return id + ":" + base64.StdEncoding.EncodeToString(bytes.Repeat([]byte(id[:1]), 32))
}

func TestEncryptedHistoriesHoldNoPlainText(t *testing.T) {
	const token, ui = "a-token-for-the-codec", "https://temporal.test"
	tm := newTeam(t, settings{
		"temporal.encryption.keys": []string{payloadKey("first")}, "temporal.encryption.codec_token": token,
		"temporal.ui_url": ui + "/ui", "gateway.addr": spareAddr(t),
	})
	var failed atomic.Bool
	tm.script(func(context.Context, turn) *answer {
		if failed.Swap(true) {
			return nil
		}
		return new(fakemodel.WrongKey())
	})
	laptop := tm.joinComputer("laptop", ana, nil)
	laptop.switchOn()
	thread := tm.mention(ana, "run: echo once >> ran; "+untilReleased)
	task := tm.awaitWaiting("the job")
	tm.restart(settings{"temporal.encryption.keys": []string{payloadKey("second"), payloadKey("first")}})
	laptop.release()
	tm.awaitReply(thread, "exit 0")
	tm.awaitClosed(task.ID)
	assert.Equal(t, "once", laptop.written("ran"))

	tm.awaitReply(tm.mention(ana, "run: true"), "exit 0")
	quick := tm.tasks()[0].ID
	tm.awaitClosed(quick)

	var sealed common.Payloads
	var failures []string
	for _, workflow := range []string{"router", task.ID, quick, "outbox/" + task.Thread} {
		assert.NotContains(t, tm.historyText(workflow), "json/plain")
		for _, event := range tm.history(workflow) {
			if failure := event.GetActivityTaskFailedEventAttributes().GetFailure(); failure != nil {
				failures = append(failures, failure.GetMessage())
			}
			require.NoError(t, proxy.VisitPayloads(t.Context(), event, proxy.VisitPayloadsOptions{
				Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*common.Payload) ([]*common.Payload, error) {
					sealed.Payloads = append(sealed.Payloads, payloads...)
					return payloads, nil
				},
			}))
		}
	}
	assert.Equal(t, []string{"Encoded failure"}, failures)
	assert.Regexp(t, `(?s)"first".*"second"`, sealed.String())

	body, err := protojson.Marshal(&sealed)
	require.NoError(t, err)
	call := func(method, path, origin, bearer string) (status int, allowed string, text []byte) {
		req, err := http.NewRequestWithContext(t.Context(), method, tm.url+path, bytes.NewReader(body))
		require.NoError(t, err)
		req.Header = http.Header{"Origin": {origin}, "Authorization": {"Bearer " + bearer}}
		resp, err := http.DefaultClient.Do(req)
		require.NoError(t, err)
		defer resp.Body.Close()
		text, err = io.ReadAll(resp.Body)
		require.NoError(t, err)
		return resp.StatusCode, resp.Header.Get("Access-Control-Allow-Origin"), text
	}
	for path, bearer := range map[string]string{"/codec/decode": token, "/codec/" + token + "/decode": ""} {
		status, allowed, text := call(http.MethodPost, path, ui, bearer)
		require.Equal(t, http.StatusOK, status, string(text))
		assert.Equal(t, ui, allowed)
		var opened common.Payloads
		require.NoError(t, protojson.Unmarshal(text, &opened))
		for _, words := range []string{task.Title, "exit 0", tm.triggers()[0].ID} {
			assert.True(t, strings.Contains(opened.String(), words), words)
			assert.NotContains(t, tm.historyText("router")+tm.historyText(quick), words)
		}
	}
	for path, bearer := range map[string]string{
		"/codec/decode": apiToken, "/codec/encode": "", "/codec/wrong/decode": "",
	} {
		status, _, _ := call(http.MethodPost, path, ui, bearer)
		assert.Equal(t, http.StatusUnauthorized, status, path)
	}
	for origin, want := range map[string]string{ui: ui, "https://other.test": ""} {
		status, allowed, _ := call(http.MethodOptions, "/codec/decode", origin, "")
		assert.Equal(t, http.StatusNoContent, status)
		assert.Equal(t, want, allowed)
	}
}
