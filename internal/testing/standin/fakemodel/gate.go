package fakemodel

import (
	"net/http"
	"strings"
)

// turnAway returns the failure for a request whose address or headers are wrong, and otherwise nil.
func turnAway(r *http.Request, v Vendor, key string) *Failure {
	bearer := r.Header.Get("Authorization") == "Bearer "+key
	// Azure's dated APIs are those outside /openai/v1.
	dated := v == Azure && !strings.HasPrefix(r.URL.Path, "/openai/v1/")
	switch {
	case (v == Azure) != strings.HasPrefix(r.URL.Path, "/openai/"), dated && !r.URL.Query().Has("api-version"):
		return failure(http.StatusNotFound, "", "404", "Resource not found").Fail
	case v == Anthropic && r.Header.Get("Anthropic-Version") == "":
		return anthropicFailure(http.StatusBadRequest, "invalid_request_error",
			"anthropic-version: header is required").Fail
	case key == "":
		return nil
	case v == Anthropic && !bearer && r.Header.Get("X-Api-Key") != key:
		return anthropicFailure(http.StatusUnauthorized, "authentication_error", "invalid x-api-key").Fail
	case v == Anthropic, v == Azure && r.Header.Get("Api-Key") == key, bearer && !dated:
		return nil
	}
	return WrongKey().Fail
}

// invalid refuses a request that breaks the protocol.
func invalid(v Vendor, err error) *Failure {
	const kind = "invalid_request_error"
	if v == Anthropic {
		return anthropicFailure(http.StatusBadRequest, kind, err.Error()).Fail
	}
	return failure(http.StatusBadRequest, kind, kind, err.Error()).Fail
}
