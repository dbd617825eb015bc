package llm

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/sashabaranov/go-openai"

	"superagent/internal/config"
)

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
	refused    refusedTools
}

// protocol makes one call through x, and tells its watch of each event and of the usage.
type protocol func(ctx context.Context, x *exchange, m config.Model, req Request, q quirks) (Answer, error)

func (c *client) Complete(ctx context.Context, req Request) (Answer, error) {
	q := quirks(c.quirks.Load())
	req.Messages = withVisibleImages(req.Messages, q, &c.unreadable)
	var spent Usage
	for {
		offered, notes := c.refused.offer(req)
		answer, err := c.attempt(ctx, offered, q)
		spent = spent.plus(answer.Usage)
		if err == nil {
			repairCalls(answer.Message.Calls, req.Messages)
			answer.Truncated = truncated(offered, answer.Usage)
			answer.Usage, answer.ToolNotes = spent, notes
			return answer, nil
		}
		if mayBlameTools(err) {
			found, used := c.findRefusedTools(ctx, offered.Tools)
			spent = spent.plus(used)
			if found {
				continue
			}
		}
		if ctx.Err() != nil {
			return Answer{Usage: spent}, ctx.Err()
		}
		return Answer{Usage: spent}, c.failure(err, req, q)
	}
}

func (c *client) attempt(ctx context.Context, req Request, q quirks) (Answer, error) {
	e, err := endpointOf(c.model)
	if err != nil {
		return Answer{}, err
	}
	ctx, watch := newWatch(ctx, c.model, req.Allowance)
	defer watch.stop()
	m := c.model
	m.Name = e.model
	answer, err := protocols[e.protocol](ctx, &exchange{
		endpoint: e, key: m.APIKey, http: c.http, watch: watch,
	}, m, req, q)
	if err != nil {
		err = watch.explain(err)
	}
	answer.Usage = watch.usage(req, err)
	return answer, err
}

func (c *client) failure(err error, req Request, used quirks) *Error {
	failure := classify(err)
	if p, ok := errors.AsType[*problem](err); ok {
		c.learn(failure, p.text(), imagesOf(req.Messages), used)
	}
	failure.Detail = redact(failure.Detail, c.model.APIKey)
	return failure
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
