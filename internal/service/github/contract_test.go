package github_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/config"
	"superagent/internal/service/github"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/standin/fakegithub"
)

func TestTheForgeContract(t *testing.T) {
	contract.Forge(t, func(t *testing.T) contract.ForgeUnderTest {
		fake := fakegithub.New(t.TempDir())
		t.Cleanup(func() {
			fake.Close()
			assert.Empty(t, fake.Violations())
		})
		repo := fake.AddRepo("acme/shop", fakegithub.Files{"README.md": "A shop.\n"})
		repo.Allow("ana")
		settings := config.GitHub{
			Token: fakegithub.Token, WebhookSecret: fakegithub.WebhookSecret,
			APIURL: fake.URL(), Repos: []string{"acme/shop"},
		}
		return contract.ForgeUnderTest{
			Repository: repository{repo, fake}, Config: config.Server{GitHub: settings}, Connect: github.Connect,
			Writer: "ana", Stranger: "eve", Mention: "@" + fakegithub.Login,
		}
	})
}

type repository struct {
	*fakegithub.Repo
	fake *fakegithub.Server
}

func (r repository) Join(url string) { r.fake.SendTo(url + "/webhooks/github") }

func (r repository) Commit(branch, file, text string) {
	r.Repo.Commit(branch, fakegithub.Files{file: text})
}

func (r repository) Posts(number int) (texts []string) {
	for _, c := range r.Issue(number).Replies() {
		texts = append(texts, c.Body)
	}
	for _, review := range r.Issue(number).Reviews {
		texts = append(texts, review.Body)
	}
	return texts
}

func (r repository) Review(number int, by, file string, line int, text string) {
	r.Repo.Review(number, by, fakegithub.ChangesRequested, "", fakegithub.Comment{Path: file, Line: line, Body: text})
}

func (r repository) Fail(commit, why string) {
	r.RunCI(commit, fakegithub.Job{Name: "test", Failed: true, Log: why})
}

func (r repository) OpenPull(by, branch string) int {
	return r.Repo.OpenPull(by, "A change", r.Repo, branch)
}
