package encryption

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"go.temporal.io/sdk/converter"
)

// maxRequest fits Temporal's largest message, in base64.
const maxRequest = 8 << 20

// Mount serves a codec under /codec, for Temporal's CLI and for pages of the UI at uiURL.
// The token comes as a bearer token or, since the UI cannot send one of ours, as /codec/TOKEN.
func Mount(mux *http.ServeMux, codec converter.PayloadCodec, token, uiURL string) {
	var origin string
	if ui, err := url.Parse(uiURL); err == nil && ui.Host != "" {
		origin = ui.Scheme + "://" + ui.Host
	}
	recode := http.MaxBytesHandler(converter.NewPayloadCodecHTTPHandler(codec), maxRequest)
	serve := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Vary", "Origin")
		w.Header().Set("Cache-Control", "no-store")
		if origin != "" && r.Header.Get("Origin") == origin {
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Allow-Headers",
				"Authorization, Authorization-Extras, Content-Type, X-Namespace")
		}
		given := cmp.Or(r.PathValue("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		switch {
		case r.Method == http.MethodOptions:
			w.WriteHeader(http.StatusNoContent)
		case given == "" || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, "send temporal.encryption.codec_token as Authorization: Bearer TOKEN, or use /codec/TOKEN",
				http.StatusUnauthorized)
		default:
			recode.ServeHTTP(w, r)
		}
	}
	for _, path := range []string{"/codec/{verb}", "/codec/{token}/{verb}"} {
		mux.HandleFunc("POST "+path, serve)
		mux.HandleFunc("OPTIONS "+path, serve)
	}
}
