package github

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Verify checks a delivery's SHA-256 signature over its raw body.
func Verify(header http.Header, body []byte, secret string) error {
	signature := header.Get(github.SHA256SignatureHeader)
	switch {
	case secret == "":
		return refuse("github.webhook_secret is not set")
	case !strings.HasPrefix(signature, "sha256="):
		return refuse("the delivery has no SHA-256 signature")
	case github.ValidateSignature(signature, body, []byte(secret)) != nil:
		return refuse("the delivery's signature does not match github.webhook_secret")
	}
	return nil
}

// Strip removes every custom_properties field from JSON, because go-github v62
// fails on one that holds a list. Anything else is returned as it is.
func Strip(payload []byte) []byte {
	if !bytes.Contains(payload, []byte(`"custom_properties"`)) || !json.Valid(payload) {
		return payload
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber() // IDs outgrow a float
	var tree any
	if decoder.Decode(&tree) != nil {
		return payload
	}
	prune(tree)
	stripped, err := json.Marshal(tree)
	if err != nil {
		return payload
	}
	return stripped
}

func prune(node any) {
	switch node := node.(type) {
	case map[string]any:
		delete(node, "custom_properties")
		for _, child := range node {
			prune(child)
		}
	case []any:
		for _, child := range node {
			prune(child)
		}
	}
}
