package webhooks

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"superagent/internal/store"
)

// ReadBody answers for itself if it cannot read a body of at most limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, ok bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("the body is over the limit of %d MB", limit>>20), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the body was cut short", http.StatusBadRequest)
	}
	return body, err == nil
}

// Acknowledge answers 200 only if the payload was stored. A webhook has a deadline, and the next
// is sent whether or not this one has been answered, so it need not wait to be judged.
func (in *Intake) Acknowledge(w http.ResponseWriter, r *http.Request, from string, payload []byte) {
	event := store.Held{Source: from, Payload: string(payload)}
	err := in.accept(r.Context(), event, func(ctx context.Context, audience string, change func(*store.Tx)) error {
		return in.Store.Receive(ctx, audience, event, change)
	})
	if err != nil {
		in.Log.Error("could not store an event", "source", from, "error", err)
		http.Error(w, "the event could not be stored; send it again", http.StatusServiceUnavailable)
	}
}
