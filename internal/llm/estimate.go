package llm

import "errors"

const (
	// BytesPerToken errs low, so that counts of tokens err high. It holds for Chinese too.
	BytesPerToken  = 3
	tokensPerImage = 1500
)

// usage is what a call that ended with err has cost: the provider's count, and an estimate of what that leaves out.
func (w *watch) usage(req Request, err error) Usage {
	u := w.reported.sane()
	if u == (Usage{}) && !w.billed(err) {
		return u
	}
	if u.Prompt == 0 {
		u.Prompt, u.Estimated = promptTokens(req), true
	}
	// A count from before the answer's end is out of date.
	if (u.Completion == 0 || err != nil) && w.tokens() > u.Completion {
		u.Completion, u.Estimated = w.tokens(), true
	}
	return u
}

// billed reports whether the model may have worked on a call. It has not if the
// provider could not be reached, or gave an error before any of the answer.
func (w *watch) billed(err error) bool {
	if _, refused := errors.AsType[*problem](err); refused {
		return w.written > 0
	}
	return w.accepted || w.ctx.Err() != nil
}

func promptTokens(req Request) int {
	size, images := len(req.System), 0
	for _, t := range req.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	for _, m := range req.Messages {
		size, images = size+len(m.Text), images+len(m.Images)
		for _, c := range m.Calls {
			size += len(c.Name) + len(c.Args)
		}
	}
	return 1 + size/BytesPerToken + images*tokensPerImage
}
