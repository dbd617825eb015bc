package gitea

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
	"superagent/internal/testing/contract"
)

const workflow = "name: CI\non: push\njobs:\n  test:\n    runs-on: any\n    steps:\n      - run: make test\n"

// runner speaks as much of an Actions runner's protocol as it takes to fail a job.
type runner struct {
	repository
	UUID, Token string
}

type object = map[string]any

func (r runner) post(path string, request object, answer any) {
	body, _ := json.Marshal(request)
	req, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.site.URL+path, bytes.NewReader(body))
	require.NoError(r.t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Runner-Uuid": {r.UUID}, "X-Runner-Token": {r.Token}}
	if r.UUID == "" {
		req.Header.Set("Authorization", "token "+r.site.Token(r.t, "site-admin"))
	}
	resp, err := http.DefaultClient.Do(req)
	require.NoError(r.t, err)
	defer resp.Body.Close()
	body, _ = io.ReadAll(resp.Body)
	require.Equal(r.t, http.StatusOK, resp.StatusCode, "%s: %s", path, body)
	require.NoError(r.t, json.Unmarshal(body, answer))
}

func (r runner) fail(log string) {
	const rpc = "/api/actions/runner.v1.RunnerService/"
	var answer struct {
		Token  string
		Runner struct{ UUID, Token string }
		Task   struct{ ID string }
	}
	r.post("/api/v1/repos/"+r.Owner+"/"+r.Name+"/actions/runners/registration-token", nil, &answer)
	r.post(rpc+"Register", object{"name": "tests", "token": answer.Token, "labels": []string{"any"}}, &answer)
	r.UUID, r.Token = answer.Runner.UUID, answer.Runner.Token
	require.Eventually(r.t, func() bool {
		r.post(rpc+"FetchTask", object{}, &answer)
		return answer.Task.ID != ""
	}, time.Minute, 100*time.Millisecond)
	now, id := time.Now(), answer.Task.ID
	r.post(rpc+"UpdateLog", object{"taskId": id, "rows": []object{{"time": now, "content": log}}, "noMore": true}, &answer)
	r.post(rpc+"UpdateTask", object{"state": object{"id": id, "result": "RESULT_FAILURE", "stoppedAt": now}}, &answer)
}

func readsJobLogs(t *testing.T, r repository) {
	f := r.run()
	r.Commit("superagent/ci", ".gitea/workflows/ci.yml", workflow)
	pull, err := f.Forge.OpenPull(t.Context(), service.NewPull{ID: "task_a", Repo: f.Repo, Branch: "superagent/ci", Title: "CI"})
	require.NoError(t, err)
	runner{repository: r}.fail("FAIL: TestPrices")
	failures, err := f.Forge.ReadFailures(t.Context(), f.Repo, pull.Number)
	require.NoError(t, err)
	assert.Contains(t, failures, "has 1 checks, 0 of them unfinished")
	assert.Contains(t, failures, `Check "CI / test (push)": failure `+r.site.URL)
	assert.Contains(t, failures, "The end of its log:\nFAIL: TestPrices")

	admin := r.site.Admin(t)
	r.ok(admin.EditRepo(r.Owner, r.Name, gitea.EditRepoOption{Private: new(true)}))
	failures, err = f.Forge.ReadFailures(t.Context(), f.Repo, pull.Number)
	require.NoError(t, err)
	assert.Contains(t, failures, "Its log could not be read: list the runs: 403")

	owner := r.underTest()
	owner.Config.Gitea.Token = r.site.Token(t, "olga")
	const owners = 1 // the first team of the first organisation
	r.ok(admin.AddTeamMember(owners, "olga"))
	failures, err = contract.StartForge(t, owner).Forge.ReadFailures(t.Context(), f.Repo, pull.Number)
	require.NoError(t, err)
	assert.Contains(t, failures, "The end of its log:\nFAIL: TestPrices")
}
