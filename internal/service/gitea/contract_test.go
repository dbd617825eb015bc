package gitea

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/testkit"
)

const (
	agent  = "superagent"
	secret = "a webhook secret"
)

// TestOnARealGitea holds every case that needs the server, so that they share one.
func TestOnARealGitea(t *testing.T) {
	site := testkit.StartGitea(t)
	var repos atomic.Int32
	prepare := func(t *testing.T) repository {
		t.Parallel()
		name := fmt.Sprint("acme/shop", repos.Add(1))
		r := repository{site.AddRepo(t, name, map[string]string{"README.md": "A shop.\n"}), t, site}
		r.Allow(agent, "admin")
		r.Allow("ana", "write")
		return r
	}
	contract.Forge(t, func(t *testing.T) contract.ForgeUnderTest { return prepare(t).underTest() })
	for name, test := range cases {
		t.Run(name, func(t *testing.T) { test(t, prepare(t)) })
	}
}

type repository struct {
	*testkit.GiteaRepo
	t    *testing.T
	site *testkit.Gitea
}

func (r repository) underTest() contract.ForgeUnderTest {
	settings := config.Gitea{
		URL: r.site.URL, Token: r.site.Token(r.t, agent), WebhookSecret: secret, Repos: []string{r.Owner + "/" + r.Name},
	}
	return contract.ForgeUnderTest{
		Repository: r, Config: config.Server{Gitea: settings}, Connect: Connect,
		Writer: "ana", Stranger: "eve", Mention: "@" + agent,
	}
}

// run starts the connector, with webhooks.
func (r repository) run() contract.RunningForge {
	f := contract.StartForge(r.t, r.underTest())
	r.Join(f.URL)
	return f
}

func (r repository) as(login string) *gitea.Client { return r.site.As(r.t, login) }

// ok ends the test if a call of the library's failed.
func (r repository) ok(results ...any) {
	r.t.Helper()
	err, _ := results[len(results)-1].(error)
	require.NoError(r.t, err)
}

func (r repository) Join(url string)           { r.AddWebhook(url+"/webhooks/gitea", secret) }
func (r repository) Posts(number int) []string { return r.Comments(number, agent) }
func (r repository) Fail(commit, why string)   { r.SetStatus(commit, "test", "failure", why) }

func (r repository) Edit(id int64, text string) {
	r.ok(r.as("ana").EditIssueComment(r.Owner, r.Name, id, gitea.EditIssueCommentOption{Body: text}))
}

func (r repository) Assign(number int, by, to string) {
	r.ok(r.as(by).EditIssue(r.Owner, r.Name, int64(number), gitea.EditIssueOption{Assignees: strings.Fields(to)}))
}

func (r repository) RequestReview(number int, by, of string) {
	r.ok(r.as(by).CreateReviewRequests(r.Owner, r.Name, int64(number),
		gitea.PullReviewRequestOptions{Reviewers: []string{of}}))
}

func (r repository) OpenPull(by, branch string) int {
	pull, _, err := r.as(by).CreatePullRequest(r.Owner, r.Name, gitea.CreatePullRequestOption{Title: "A change", Head: branch, Base: "main"})
	require.NoError(r.t, err)
	return int(pull.Index)
}

func (r repository) Close(number int, by string)  { r.setState(number, by, gitea.StateClosed) }
func (r repository) Reopen(number int, by string) { r.setState(number, by, gitea.StateOpen) }

func (r repository) setState(number int, by string, state gitea.StateType) {
	r.ok(r.as(by).EditPullRequest(r.Owner, r.Name, int64(number), gitea.EditPullRequestOption{State: &state}))
}
