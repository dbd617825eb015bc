package github

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/testing/standin/fakegithub"
)

const shop = "acme/shop"

// proposal is a GitHub on which pull request 1 adds some files.
type proposal struct {
	*testing.T
	github *fakegithub.Server
	repo   *fakegithub.Repo
	head   string
}

func propose(t *testing.T, files fakegithub.Files) proposal {
	t.Parallel()
	github := fakegithub.New(t.TempDir())
	t.Cleanup(func() {
		github.Close()
		assert.Empty(t, github.Violations())
	})
	repo := github.AddRepo(shop, fakegithub.Files{"README.md": "A shop.\n"})
	head := repo.Commit("feature", files)
	repo.OpenPull("ana", "A change", repo, "feature")
	return proposal{t, github, repo, head}
}

func (p proposal) client(settings config.GitHub) *Client {
	settings.APIURL = p.github.URL()
	c, err := New(settings)
	require.NoError(p, err)
	return c
}

func (p proposal) withToken() *Client { return p.client(config.GitHub{Token: fakegithub.Token}) }

func (p proposal) asApp() *Client {
	return p.client(config.GitHub{AppID: fakegithub.AppID, PrivateKey: p.github.PrivateKey()})
}

// checks lists the head's checks, each as its name, conclusion and re-runs.
func (p proposal) checks(c *Client) (list []string) {
	ci, err := c.CI(p.Context(), shop, p.head)
	require.NoError(p, err)
	for _, check := range ci.Checks {
		list = append(list, fmt.Sprintf("%s:%s:%d", check.Name, check.Conclusion, check.Reruns))
	}
	return list
}

func (p proposal) failures(c *Client) string {
	text, err := c.ReadFailures(p.Context(), shop, 1)
	require.NoError(p, err)
	return text
}

var (
	oneFile = fakegithub.Files{"word": "one\n"}
	redTest = fakegithub.Job{Name: "test", Failed: true, Log: "FAIL: TestPrices\n"}
)

func TestActionsReadTheSameToAFineGrainedTokenAndAnApp(t *testing.T) {
	p := propose(t, oneFile)
	clients := []*Client{p.withToken(), p.asApp()}
	expect := func(why string, want ...string) {
		for _, c := range clients {
			assert.Equal(t, want, p.checks(c), why)
		}
	}
	p.repo.RunCI(p.repo.Head(fakegithub.DefaultBranch), redTest)
	expect("another commit's run")
	p.repo.RunCI(p.head, redTest, fakegithub.Job{Name: "slow", Running: true})
	expect("a job fails before its run ends", "test:failure:0", "slow::0")
	p.repo.RunCI(p.head, redTest)
	expect("a re-run", "test:failure:1")
	p.repo.RunCIAfresh(p.head, fakegithub.Job{Name: "test"})
	expect("a newer run of the workflow", "CI:success:0")
	p.repo.RunCIAfresh(p.head)
	expect("a run with no jobs", "CI:startup_failure:0")
}

func TestFailuresComeWithLogsAndSayWhatCannotBeSeen(t *testing.T) {
	p := propose(t, oneFile)
	p.repo.RunCI(p.head, redTest)
	p.repo.SetStatus(p.head, fakegithub.Job{Name: "jenkins", Failed: true, Log: "2 tests failed"})
	for range 2 {
		p.repo.RunCheck(p.head, "scanner", fakegithub.Job{Name: "scan", Failed: true, Log: "A weak cipher"})
	}
	byToken, byApp := p.failures(p.withToken()), p.failures(p.asApp())
	for _, text := range []string{byToken, byApp} {
		assert.Contains(t, text, "The end of its log:\nFAIL: TestPrices")
		assert.Contains(t, text, "2 tests failed")
	}
	assert.Contains(t, byToken, "outside GitHub Actions are left out")
	assert.NotContains(t, byApp, "left out")
	assert.Contains(t, byApp, "A weak cipher")
	assert.Equal(t, []string{"test:failure:0", "scan:failure:1", "jenkins:failure:0"}, p.checks(p.asApp()))
}

func TestRefusedCheckRunsAreNotAskedForAtEachPoll(t *testing.T) {
	p := propose(t, oneFile)
	c := p.withToken()
	p.checks(c)
	p.checks(c)
	assert.Equal(t, 1, p.github.Calls(fakegithub.ListCheckRuns))
	c.checksRefused.Add(shop, time.Now().Add(-refusalLife))
	p.checks(c)
	assert.Equal(t, 2, p.github.Calls(fakegithub.ListCheckRuns), "a permission may have been granted since")
}

func TestARateLimitIsNotTakenForARefusalOfCheckRuns(t *testing.T) {
	p := propose(t, oneFile)
	c := p.asApp()
	p.repo.RunCheck(p.head, "scanner", fakegithub.Job{Name: "scan", Failed: true})
	p.github.FailNext(fakegithub.ListCheckRuns, fakegithub.Fault{Status: http.StatusForbidden, RetryAfter: time.Second})
	_, err := c.ReadFailures(t.Context(), shop, 1)
	require.Error(t, err)
	assert.False(t, service.IsFinal(err))
	assert.Equal(t, []string{"scan:failure:0"}, p.checks(c))
}

func TestAnAppThatMayNotReadActionsStillSeesTheirCheckRuns(t *testing.T) {
	p := propose(t, oneFile)
	p.repo.RunCI(p.head, redTest)
	p.github.FailNext(fakegithub.ListWorkflowRuns, fakegithub.Fault{Status: http.StatusForbidden})
	text := p.failures(p.asApp())
	assert.Contains(t, text, "Others may be missing: read the workflow runs")
	assert.Contains(t, text, `Check "test": failure`)
}
