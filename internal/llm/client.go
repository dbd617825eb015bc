package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"superagent/internal/config"
)

const openAIHost = "api.openai.com"

// New returns the model that m names. It is safe for concurrent use, and worth
// keeping: it remembers what the provider has objected to.
func New(m config.Model) Model {
	m.APIKey = strings.TrimSpace(m.APIKey)
	c := &client{model: m, http: &http.Client{
		// Most redirects turn a POST into a GET, whose failure would hide the wrong address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.quirks.Store(uint32(knownQuirks(m)))
	return c
}

// client does all that the wire protocols have in common.
type client struct {
	model      config.Model
	http       openai.HTTPDoer
	quirks     atomic.Uint32
	unreadable imageSet
}

// protocol makes one call through x.
type protocol func(ctx context.Context, x *exchange, m config.Model, req Request, q quirks) (Answer, error)

func protocolOf(m config.Model) (protocol, error) {
	u, err := url.Parse(m.BaseURL)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, &Error{Fault: Blocked, Cause: causeAddress, Detail: "base_url must be an http or https URL"}
	case m.Protocol == "responses", m.Protocol == "" && u.Hostname() == openAIHost:
		return callResponses, nil
	case m.Protocol == "chat", m.Protocol == "":
		return callChat, nil
	}
	return nil, &Error{Fault: Blocked, Cause: causeSettings, Detail: fmt.Sprintf("protocol must be chat or responses, not %q", m.Protocol)}
}

func (c *client) Complete(ctx context.Context, req Request) (Answer, error) {
	q := quirks(c.quirks.Load())
	req.Messages = withVisibleImages(req.Messages, q, &c.unreadable)
	answer, err := c.attempt(ctx, req, q)
	if err == nil {
		repairCalls(answer.Message.Calls, req.Messages)
		u := answer.Usage // a negative count would refund a budget
		answer.Usage = Usage{Prompt: max(u.Prompt, 0), Cached: max(u.Cached, 0), Completion: max(u.Completion, 0)}
		answer.Truncated = truncated(req, answer.Usage)
		return answer, nil
	}
	if ctx.Err() != nil {
		return Answer{}, ctx.Err()
	}
	failure := classify(err)
	if p, ok := errors.AsType[*problem](err); ok {
		c.learn(failure, p.text(), imagesOf(req.Messages), q)
	}
	failure.Detail = redact(failure.Detail, c.model.APIKey)
	return Answer{}, failure
}

func (c *client) attempt(ctx context.Context, req Request, q quirks) (Answer, error) {
	call, err := protocolOf(c.model)
	if err != nil {
		return Answer{}, err
	}
	ctx, watch := watchForStall(ctx)
	defer watch.stop()
	return call(ctx, &exchange{http: c.http, watch: watch}, c.model, req, q)
}

// learn makes an objection to the form of a request Transient, as the caller's
// next try will differ. If the request had that form already, no try can help.
func (c *client) learn(failure *Error, objection string, images []Image, used quirks) {
	demanded := demandedQuirk(objection)
	switch {
	case len(images) > 0 && blindSigns.MatchString(objection):
		// Servers say this with any status, 404 and 500 included.
		c.quirks.Or(uint32(noImages))
	case len(images) > 0 && failure.Cause == causeRefused && badImageSigns.MatchString(objection):
		// One broken file must not blind the model in every other conversation.
		c.unreadable.add(images)
	case demanded == 0 || failure.Fault != Refused && failure.Cause != causeSettings:
		return
	case used.has(demanded):
		failure.Fault, failure.Cause = Blocked, causeSettings
		return
	default:
		c.quirks.Or(uint32(demanded))
	}
	failure.Fault, failure.Cause = Transient, causeForm
}
