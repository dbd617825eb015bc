package webhooks

import (
	"errors"
	"fmt"
	"io"
	"net/http"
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

// Acknowledge answers 200 only if the payload was stored.
func (in *Intake) Acknowledge(w http.ResponseWriter, r *http.Request, from string, payload []byte) {
	if err := in.Accept(r.Context(), from, payload); err != nil {
		in.Log.Error("could not store an event", "source", from, "error", err)
		http.Error(w, "the event could not be stored; send it again", http.StatusServiceUnavailable)
	}
}
