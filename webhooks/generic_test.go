package webhooks

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

func newHook(t *testing.T) *rig {
	return newRig(t, config.Server{Webhooks: []config.Webhook{{Name: "ops", Token: "secret"}}}, Generic)
}

func (r *rig) post(body string) int {
	request := httptest.NewRequestWithContext(r.Context(), http.MethodPost, "/", strings.NewReader(body))
	request.SetPathValue("name", "ops")
	request.Header.Set("Authorization", "Bearer secret")
	answer := httptest.NewRecorder()
	generic{r.Intake}.ServeHTTP(answer, request)
	return answer.Code
}

func TestAHookThatSentTooMuchIsHeardAgainAMinuteLater(t *testing.T) {
	r := newHook(t)
	for i := range maxPerMinute {
		require.Equal(t, http.StatusOK, r.post(fmt.Sprintf(`{"text": "beep", "key": "%d"}`, i)))
	}
	assert.Equal(t, http.StatusTooManyRequests, r.post("one more"))
	assert.Equal(t, http.StatusOK, r.post(`{"text": "beep", "key": "0"}`), "a repeat is not one more")
	r.now = r.now.Add(time.Minute + time.Second)
	assert.Equal(t, http.StatusOK, r.post("one more"))
	assert.Len(t, r.triggers(), maxPerMinute+1)
}

func TestEachOutbreakOfAnAlertIsOneThread(t *testing.T) {
	r := newHook(t)
	for _, state := range [][2]string{
		{"firing", "09:00"}, {"firing", "09:00"}, {"resolved", "09:00"}, {"firing", "11:00"},
	} {
		const alert = `{"groupKey": "disk", "status": %[1]q, "alerts": [{"status": %[1]q, "startsAt": %[2]q}]}`
		require.Equal(t, http.StatusOK, r.post(fmt.Sprintf(alert, state[0], state[1])))
	}
	heard := r.triggers()
	require.Len(t, heard, 3)
	again, resolved, first := heard[0], heard[1], heard[2]
	assert.Equal(t, first.Thread, resolved.Thread)
	assert.NotEqual(t, first.Thread, again.Thread)
}
