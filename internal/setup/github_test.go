package setup

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakegithub"
)

func TestTheDoctorSaysWhatEachKindOfGitHubCredentialCanDo(t *testing.T) {
	github := fakegithub.New(t.TempDir())
	t.Cleanup(github.Close)
	github.AddRepo("acme/shop", nil).Allow(fakegithub.Login)
	examine := func(settings config.GitHub, name string) (account, repo Finding) {
		settings.APIURL, settings.Repos = github.URL(), []string{name}
		findings := checkGitHub(t.Context(), config.Server{GitHub: settings})
		require.Len(t, findings, 2)
		return findings[0], findings[1]
	}
	token := config.GitHub{Token: fakegithub.Token}
	app := config.GitHub{AppID: fakegithub.AppID, PrivateKey: github.PrivateKey()}

	_, repo := examine(token, "acme/shop")
	assert.Equal(t, OK, repo.Verdict)
	assert.Contains(t, repo.Detail, "cannot read other CI's check runs")

	github.FailNext(fakegithub.ListWorkflowRuns, fakegithub.Fault{Status: http.StatusForbidden})
	_, repo = examine(token, "acme/shop")
	assert.Equal(t, Failed, repo.Verdict)
	assert.Contains(t, repo.Detail, "read the workflow runs")

	account, repo := examine(app, "acme/shop")
	assert.Contains(t, account.Detail, `"@superagent review this"`)
	assert.Equal(t, Finding{Subject: "acme/shop", Verdict: OK, Detail: "it can work there"}, repo)

	github.FailNext(fakegithub.ListCheckRuns, fakegithub.Fault{Status: http.StatusForbidden})
	_, repo = examine(app, "acme/shop")
	assert.Equal(t, Failed, repo.Verdict, "an App can be given that permission")

	_, repo = examine(app, "other/site")
	assert.Contains(t, repo.Detail, "not installed on other/site")
	assert.Contains(t, repo.Advice, "must belong to other")
}

func TestInitOffersAPrivateAppForAnOrganisationAndForAPerson(t *testing.T) {
	steps := NextSteps("", "superagent.yaml", "slack-manifest.json")
	assert.Regexp(t, `https://github\.com/organizations/YOUR-ORG/settings/apps/new\?\S*actions=read\S*public=false`,
		steps)
	assert.Regexp(t, `https://github\.com/settings/apps/new\?\S*actions=read\S*public=false`, steps)
}
