package gitea

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"code.gitea.io/sdk/gitea"

	"superagent/internal/service/forgekit"
)

func signed(header http.Header, body []byte, secret string) bool {
	signature := cmp.Or(header.Get("X-Gitea-Signature"), header.Get("X-Forgejo-Signature"))
	// A form's signature covers only the JSON in it.
	ok, err := gitea.VerifyWebhookSignature(secret, signature, payload(header, body))
	return ok && err == nil
}

func payload(header http.Header, body []byte) []byte {
	if !strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		return body
	}
	form, _ := url.ParseQuery(string(body))
	return []byte(form.Get("payload"))
}

func readHook(header http.Header, body []byte) (forgekit.Nudge, error) {
	var hook struct {
		Action, State string
		Repository    struct {
			Name string `json:"full_name"`
		}
		Issue struct{ Number int }
		Pull  struct{ Number int } `json:"pull_request"`
	}
	err := json.Unmarshal(payload(header, body), &hook)
	event := cmp.Or(header.Get("X-Gitea-Event"), header.Get("X-Forgejo-Event"))
	return forgekit.Nudge{
		Repo: hook.Repository.Name, Number: cmp.Or(hook.Issue.Number, hook.Pull.Number),
		Gone: hook.Action == "deleted" && (event == "issues" || event == "pull_request"),
		CI:   event == "status" && failed(gitea.StatusState(hook.State)),
	}, err
}
