package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"

	"github.com/sashabaranov/go-openai"
)

const maxErrorBytes = 1 << 20

// exchange stands between the library and the network for one call. It adds what
// the library cannot send, and keeps what it would lose: a failure's headers and body.
type exchange struct {
	endpoint
	key   string
	http  openai.HTTPDoer
	watch *watch
	// patch is nil when the library's request is complete.
	patch *patch
}

// library returns a client for OpenAI's protocols whose requests go through x.
func (x *exchange) library() *openai.Client {
	settings := openai.DefaultConfig(x.key)
	settings.BaseURL, settings.HTTPClient = x.base, x
	return openai.NewClientWithConfig(settings)
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	if x.azure && x.key != "" {
		// Azure's dated APIs take a bearer token only from Entra ID.
		req.Header.Set(openai.AzureAPIKeyHeader, x.key)
	}
	resp, err := x.send(req)
	if err != nil {
		return nil, err
	}
	resp.Body = newEvents(resp.Body)
	return resp, nil
}

// send returns any status but a success as a problem.
func (x *exchange) send(req *http.Request) (*http.Response, error) {
	body, err := x.patched(req.Body)
	if err != nil {
		return nil, err
	}
	out, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.Header, out.URL.RawQuery = req.Header, x.query
	resp, err := x.http.Do(out)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = resp.Body.Close() }()
		text, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBytes)) // The status is enough to go on.
		return nil, readProblem(resp.StatusCode, resp.Header, text)
	}
	resp.Body = x.watch.body(resp.Body)
	return resp, nil
}

func (x *exchange) patched(body io.Reader) ([]byte, error) {
	if x.patch == nil {
		return io.ReadAll(body)
	}
	var fields map[string]json.RawMessage
	if err := json.NewDecoder(body).Decode(&fields); err != nil {
		return nil, err
	}
	patch, err := json.Marshal(x.patch)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(patch, &fields); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}
