package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const longestRetryAfter = time.Hour

// problem is an error as a provider reported it.
type problem struct {
	status int
	// inBand is set for an error inside a successful response, whose status is only what it claims.
	inBand              bool
	kind, code, message string
	wait                time.Duration
}

func (p *problem) Error() string { return p.message }

// text is all that the provider said, for matching.
func (p *problem) text() string { return p.kind + " " + p.code + " " + p.message }

// errorBody is loose because vendors agree on neither the nesting nor the types.
type errorBody struct {
	Error, Message, Detail, Type, Code json.RawMessage
	Metadata                           struct{ Raw json.RawMessage }
}

// readProblem reads a body of any shape. Status is zero for an error inside a successful response.
func readProblem(status int, header http.Header, body []byte) *problem {
	// Gemini wraps its error in an array.
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	// What fails to decode stays empty, and the body itself becomes the message.
	var e errorBody
	_ = json.Unmarshal(body, &e)
	inner := e.Error
	_ = json.Unmarshal(inner, &e)

	p := &problem{
		status: status, inBand: status == 0, kind: stringOf(e.Type), code: stringOf(e.Code), wait: retryAfter(header),
	}
	p.message = cmp.Or(stringOf(e.Message), stringOf(e.Detail), stringOf(inner), strings.TrimSpace(string(body)),
		http.StatusText(status))
	if upstream := stringOf(e.Metadata.Raw); upstream != "" {
		p.message += ": " + upstream
	}
	if p.inBand {
		p.status, _ = strconv.Atoi(p.code)
	}
	return p
}

// withRetryAfter gives a problem inside a response the wait that its header asks for.
func withRetryAfter(err error, header http.Header) error {
	if p, ok := errors.AsType[*problem](err); ok {
		p.wait = retryAfter(header)
	}
	return err
}

func retryAfter(header http.Header) time.Duration {
	var seconds float64
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if s, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		seconds = s
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		seconds = time.Until(at).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	return 0
}
