package llm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

const testKey = "sk-test-0123456789"

var hello = Request{System: "Be brief.", Messages: []Message{{Role: User, Text: "hello"}}}

// canned is a server that gives one answer and keeps the requests.
type canned struct {
	model config.Model
	sent  chan string
}

func serve(t *testing.T, status int, body string, header ...string) canned {
	t.Helper()
	sent := make(chan string, 8)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		sent <- string(request)
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return canned{config.Model{BaseURL: server.URL, APIKey: testKey, Name: "some-model"}, sent}
}

func stream(events ...string) string {
	return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"
}

func deltaEvent(delta string) string { return `{"choices":[{"delta":` + delta + `}]}` }

func finishEvent(reason string) string {
	return `{"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func failureOf(t *testing.T, err error) *Error {
	t.Helper()
	var failure *Error
	require.ErrorAs(t, err, &failure)
	return failure
}

// spelled gives each call as its name and arguments.
func spelled(calls []Call) []string {
	var out []string
	for _, c := range calls {
		out = append(out, c.Name+c.Args)
	}
	return out
}
