package stories

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/testkit"
)

// recordedOutcomes gives, by event and action, the kind and some words of the trigger that
// a recorded payload makes when the agent is octocat. Every other payload makes none.
var recordedOutcomes = map[string][2]string{
	"issues/opened":                       {store.Message, "Issue #1: "},
	"issues/deleted":                      {store.Deletion, ""},
	"issue_comment/created":               {store.Message, "You are totally right!"},
	"issue_comment/edited":                {store.Message, "You are totally right!"},
	"issue_comment/deleted":               {store.Deletion, ""},
	"pull_request/opened":                 {store.Message, "Pull request #2: "},
	"pull_request/closed":                 {store.Closed, "was closed"},
	"pull_request/reopened":               {store.Reopened, "was reopened"},
	"pull_request/review_requested":       {store.Message, "Asked you to review"},
	"pull_request_review_comment/created": {store.Message, "On README.md:265\n```diff"},
	"pull_request_review_comment/edited":  {store.Message, "Maybe you should use more emoji"},
}

func TestRecordedGitHubPayloads(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "github"), "*", "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	// Each delivery gets a repository of its own, so that none is a repeat of another.
	var repos []string
	for i := range 2 * len(files) {
		repos = append(repos, fmt.Sprint("recorded/r", i))
	}
	h := prepareHub(t, settings{"github.repos": repos})
	h.team.start("intake", "console")
	h.github.SendTo(h.url + "/webhooks/github")
	for i, repo := range repos {
		file := files[i/2]
		payload, err := os.ReadFile(file)
		require.NoError(t, err)
		payload = []byte(strings.NewReplacer(`"Codertocat/Hello-World"`,
			`"`+repo+`"`, `"octo-org/octo-repo"`, `"`+repo+`"`,
			`"login": "octocat"`, `"login": "`+fakegithub.Login+`"`).Replace(string(payload)))
		event := filepath.Base(filepath.Dir(file))
		action, _, _ := strings.Cut(filepath.Base(file), ".")

		before := h.lastTrigger()
		h.github.SendForms(i%2 == 1)
		require.NoError(t, h.github.Deliver(event, payload), file)
		h.awaitNoneHeld()
		got := h.lastTrigger()
		if want, makes := recordedOutcomes[event+"/"+action]; makes {
			assert.NotEqual(t, before.ID, got.ID, file)
			assert.Equal(t, want[0], got.Event, file)
			assert.Contains(t, got.Text, want[1], file)
			assert.NotEqual(t, store.Explicit, got.Verdict, "%s: a payload's OWNER is no proof of permission", file)
		} else {
			assert.Equal(t, before, got, file)
		}
	}
}

func (h *hub) lastTrigger() store.Trigger {
	return read(h.team, func(tx *store.Tx) store.Trigger {
		return append(tx.Triggers.Page(math.MaxInt64, 1), store.Trigger{})[0]
	})
}

// Most kinds of result and review were recorded only as successes or plain comments, so these are varied.
func TestRecordedReviewsAndFailuresReachTheirTask(t *testing.T) {
	dir := testkit.Shared(t, "github")
	h := newHub(t)
	h.repo.Allow("Codertocat")
	h.repo.OpenIssue("ana", "Only here to be number 1", "")
	h.awaitReply(h.mention(ana, "propose A"), "/pull/2")
	head := h.repo.Issue(2).Head
	for i, c := range []struct{ file, from, to, want string }{
		{
			"pull_request_review/submitted.payload.json",
			`"state": "commented"`, `"state": "approved"`, "Review: approved",
		},
		{
			"pull_request_review/submitted.payload.json",
			`"state": "commented"`, `"state": "changes_requested"`, "Review: changes requested",
		},
		{
			"issue_comment/created.payload.json", `"number": 1,`,
			`"number": 2, "pull_request": {},`, "You are totally right!",
		},
		{"check_run/completed.1.payload.json", `"failure"`, `"failure"`, `"Octocoders-linter" ended in failure`},
		{"check_suite/completed.payload.json", `"success"`, `"timed_out"`, "ended in timed_out"},
		{"workflow_run/completed.payload.json", `"success"`, `"startup_failure"`, "ended in startup_failure"},
		{"status/payload.json", `"success"`, `"error"`, "ended in error"},
	} {
		payload, err := os.ReadFile(filepath.Join(dir, c.file))
		require.NoError(t, err)
		payload = []byte(strings.NewReplacer(c.from, c.to, `"Codertocat/Hello-World"`,
			`"`+h.repo.Name+`"`, `"octo-org/octo-repo"`, `"`+h.repo.Name+`"`,
			`"custom_properties": {}`, `"custom_properties": {"teams": ["a", "b"]}`,
			"237895671", fmt.Sprint(i+1), "118578147", fmt.Sprint(i+1)).Replace(string(payload)))
		h.github.SendForms(i%2 == 1)
		require.NoError(t, h.github.Deliver(filepath.Dir(c.file), commitID.ReplaceAll(payload, []byte(head))))
		h.await(c.want, func() bool { return strings.Contains(h.lastTrigger().Text, c.want) })
	}
	h.awaitTurn(turn.IsTask, "trigger", "ended in error")
	assert.Len(t, h.heard(turn.IsTask, "CI failed"), 4)
	assert.Len(t, h.heard(turn.IsTask, "Review: "), 2)
}

var commitID = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

func TestGitHubsWebhookRefusesWhatItCannotTrust(t *testing.T) {
	h := newHub(t)
	post := func(body, secret string) int {
		return h.status("POST", "/webhooks/github", fakegithub.Sign("issues", []byte(body), secret), body)
	}
	assert.Equal(t, http.StatusUnauthorized, post("{}", "another secret"))
	assert.Equal(t, http.StatusUnauthorized, h.status("POST", "/webhooks/github", nil, "{}"))
	assert.Equal(t, http.StatusBadRequest, post("{", fakegithub.WebhookSecret))
	for _, odd := range []string{
		`[]`, `null`, `{"action":"opened","repository":{"full_name":"acme/shop"}}`,
		`{"issue":7,"repository":{"full_name":"acme/shop"}}`,
	} {
		assert.Equal(t, http.StatusOK, post(odd, fakegithub.WebhookSecret), odd)
	}
	unserved := h.github.AddRepo("acme/other", nil)
	unserved.Allow("ana")
	unserved.OpenIssue("ana", "Elsewhere", "@superagent hello")
	assert.Empty(t, h.triggers())
}
