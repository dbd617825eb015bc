package gitlab

import (
	"crypto/subtle"
	"encoding/json"
	"net/http"

	"superagent/internal/service/forgekit"
)

// hasSecret compares the secret itself, which GitLab sends in place of a signature.
func hasSecret(header http.Header, _ []byte, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(header.Get("X-Gitlab-Token")), []byte(secret)) == 1
}

func readHook(_ http.Header, body []byte) (forgekit.Nudge, error) {
	type numbered struct{ IID int }
	var hook struct {
		Kind    string `json:"object_kind"`
		Project struct {
			Path string `json:"path_with_namespace"`
		}
		Object struct {
			IID    int
			Status any // only a pipeline's is sure to be a word
		} `json:"object_attributes"`
		Issue       numbered
		Merge       numbered `json:"merge_request"`
		BuildStatus string   `json:"build_status"`
	}
	err := json.Unmarshal(body, &hook)
	nudge := forgekit.Nudge{Repo: hook.Project.Path}
	switch hook.Kind {
	case "issue", "work_item":
		nudge.Number = issuesFrom + hook.Object.IID
	case "merge_request":
		nudge.Number = hook.Object.IID
	case "note": // one on a commit or a snippet has neither number
		nudge.Number = hook.Merge.IID
		if hook.Issue.IID != 0 {
			nudge.Number = issuesFrom + hook.Issue.IID
		}
	case "pipeline", "build":
		nudge.CI = hook.Object.Status == "failed" || hook.BuildStatus == "failed"
	}
	return nudge, err
}
