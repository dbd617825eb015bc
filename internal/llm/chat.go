package llm

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"superagent/internal/config"
)

// New returns the model that m names. It is safe for concurrent use, and worth
// keeping: it remembers what the provider has objected to.
func New(m config.Model) Model {
	m.APIKey = strings.TrimSpace(m.APIKey)
	c := &chat{model: m, http: &http.Client{
		// Most redirects turn a POST into a GET, whose failure would hide the wrong address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.quirks.Store(uint32(knownQuirks(m)))
	return c
}

// chat speaks the chat completions protocol.
type chat struct {
	model  config.Model
	http   openai.HTTPDoer
	quirks atomic.Uint32
}

func (c *chat) Complete(ctx context.Context, req Request) (Answer, error) {
	q := quirks(c.quirks.Load())
	answer, err := c.attempt(ctx, req, q)
	if err == nil {
		repairCalls(answer.Message.Calls, req.Messages)
		return answer, nil
	}
	if ctx.Err() != nil {
		return Answer{}, ctx.Err()
	}
	failure := classify(err)
	if p, ok := errors.AsType[*problem](err); ok && (failure.Fault == Refused || failure.Cause == causeSettings) {
		c.learn(failure, demandedQuirk(p.text()), q)
	}
	failure.Detail = redact(failure.Detail, c.model.APIKey)
	return Answer{}, failure
}

// learn makes an objection to the form of a request Transient, as the caller's
// next try will differ. If the request had that form already, no try can help.
func (c *chat) learn(failure *Error, demanded, used quirks) {
	switch {
	case demanded == 0:
	case used.has(demanded):
		failure.Fault, failure.Cause = Blocked, causeSettings
	default:
		c.quirks.Or(uint32(demanded))
		failure.Fault, failure.Cause = Transient, causeForm
	}
}

func (c *chat) attempt(ctx context.Context, req Request, q quirks) (Answer, error) {
	if u, err := url.Parse(c.model.BaseURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Answer{}, &Error{Fault: Blocked, Cause: causeAddress, Detail: "base_url must be an http or https URL"}
	}
	request := chatRequest(c.model, req, q)
	if err := openai.NewReasoningValidator().Validate(request); err != nil {
		return Answer{}, &Error{Fault: Blocked, Cause: causeSettings, Detail: err.Error()}
	}

	ctx, watch := watchForStall(ctx)
	defer watch.stop()
	settings := openai.DefaultConfig(c.model.APIKey)
	settings.BaseURL = c.model.BaseURL
	settings.HTTPClient = &exchange{http: c.http, watch: watch, patch: chatPatch(c.model, req, q)}
	stream, err := openai.NewClientWithConfig(settings).CreateChatCompletionStream(ctx, request)
	if errors.Is(err, openai.ErrChatCompletionInvalidModel) {
		return Answer{}, &Error{Fault: Blocked, Cause: causeModel, Detail: err.Error()}
	}
	if err != nil {
		return Answer{}, watch.explain(err)
	}
	defer func() { _ = stream.Close() }()

	var d draft
	for {
		// The library's own chunk type drops signatures and fails on content arrays.
		event, err := stream.RecvRaw()
		if err != nil {
			return d.end(c.model.Name, watch.explain(err))
		}
		if err := d.add(event); err != nil {
			if p, ok := errors.AsType[*problem](err); ok {
				p.wait = retryAfter(stream.Header())
			}
			return Answer{}, err
		}
	}
}
