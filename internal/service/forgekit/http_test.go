package forgekit

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/store"
)

func baseOn(t *testing.T, handler http.HandlerFunc) *Base {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	b, err := NewBase(store.Service{Source: "forge"},
		config.Forge{URL: server.URL + "/", Token: "s3cret", Repos: []string{"acme/web/kiosk"}}, nil)
	require.NoError(t, err)
	return b
}

func TestARefusalSaysWhetherToTryAgain(t *testing.T) {
	b := baseOn(t, func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.URL.Path[1:])
		http.Error(w, "you sent "+r.Header.Get("Authorization"), code)
	})
	for code, want := range map[int][2]bool{401: {true, false}, 403: {true, true}, 404: {true, true}, 502: {}} {
		_, err := b.Open(t.Context(), fmt.Sprint("/", code))
		var failed *service.Error
		require.ErrorAs(t, err, &failed)
		assert.Equal(t, want, [2]bool{failed.Settled, failed.Final}, code)
		assert.Equal(t, code, Status(err))
		assert.ErrorContains(t, err, "you sent Bearer [token]")
	}
}

func TestNothingIsAskedUntilARateLimitEnds(t *testing.T) {
	var calls atomic.Int32
	b := baseOn(t, func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "120")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	for range 2 {
		_, err := b.Open(t.Context(), "/")
		var failed *service.Error
		require.ErrorAs(t, err, &failed)
		assert.InDelta(t, 2*time.Minute, failed.RetryAfter, float64(30*time.Second))
		assert.True(t, failed.Settled && !failed.Final)
	}
	assert.EqualValues(t, 1, calls.Load())
}

func TestARedirectTakesNeitherTheTokenNorAWrite(t *testing.T) {
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "a file"+r.Header.Get("Authorization"))
	}))
	defer files.Close()
	b := baseOn(t, http.RedirectHandler(files.URL, http.StatusFound).ServeHTTP)
	text, err := b.Log(t.Context(), "/")
	require.NoError(t, err)
	assert.Equal(t, "a file", text)

	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, b.URL, nil)
	require.NoError(t, err)
	_, err = b.HTTP.Do(req) //nolint:bodyclose // a refused redirect's is closed
	assert.True(t, service.IsFinal(err))
}

func TestGitGetsTheTokenOnlyForAWholeServedPath(t *testing.T) {
	b := baseOn(t, http.NotFound)
	assert.Equal(t, []string{"web/kiosk"}, b.Repos())
	for rest, want := range map[string]string{
		"/acme/web/kiosk.git": "s3cret", "/Acme/web/kiosk/": "s3cret", "/web/kiosk.git": "", "/eve/web/kiosk.git": "",
		"/acme/web/\u212aiosk.git": "", "0/acme/web/kiosk.git": "", "/acme/web/kiosk.git/../other": "",
	} {
		token, err := b.GitToken(t.Context(), b.URL+rest)
		require.NoError(t, err)
		assert.Equal(t, want, token, rest)
	}
	token, err := b.LendGitToken(t.Context(), "web/kiosk", b.GitURL("acme/web/kiosk"), false)
	assert.Empty(t, token)
	assert.True(t, service.IsFinal(err))
}

func TestOnlyTheEndOfALogIsKept(t *testing.T) {
	b := baseOn(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("fine\n", 100_000)+"2026-01-02T03:04:05.678Z \x1b[31mFAIL\x1b[0m\n")
	})
	log, err := b.Log(t.Context(), "/")
	require.NoError(t, err)
	assert.LessOrEqual(t, len(log), logTail)
	assert.True(t, strings.HasSuffix(log, "fine\nFAIL\n"))
}
