package contract

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/webhooks"
)

// Repository is one repository of a forge, from the side of its people.
type Repository interface {
	// Join has the service send its events to a server's address.
	Join(url string)
	OpenIssue(by, title, body string) (number int)
	// Commit adds a file on a new branch.
	Commit(branch, file, text string)
	Merge(number int, by string)
	// Posts lists the agent's comments and reviews on an issue or pull request.
	Posts(number int) []string
}

// ForgeUnderTest is a forge's connector, with the one repository that it serves.
type ForgeUnderTest struct {
	Repository
	Config  config.Server
	Connect webhooks.Connect
	// Writer may push there, and Stranger may not. Mention is how a comment addresses the agent.
	Writer, Stranger, Mention string
}

type forgeTest struct {
	*server
	ForgeUnderTest
	forge service.Forge
	repo  string
}

// Forge runs the suite for a forge. Each case has a repository of its own.
func Forge(t *testing.T, prepare func(*testing.T) ForgeUnderTest) {
	for name, test := range map[string]func(forgeTest){
		"trusts only writers":             forgeTest.knowsRights,
		"comments once":                   forgeTest.commentsOnce,
		"sees a pull request through":     forgeTest.keepsAPull,
		"files an issue once":             forgeTest.filesOnce,
		"keeps its credential to its own": forgeTest.guardsItsToken,
		"refuses strangers":               forgeTest.refusesStrangers,
	} {
		t.Run(name, func(t *testing.T) {
			forge := prepare(t)
			s := start(t, forge.Config, forge.Connect)
			require.Equal(t, store.Forge, s.connector.Service.Medium)
			forge.Join(s.url)
			test(forgeTest{s, forge, s.connector.Forge, s.connector.Forge.Repos()[0]})
		})
	}
}

func (f forgeTest) knowsRights() {
	for account, want := range map[string]bool{f.Writer: true, f.Stranger: false} {
		f.OpenIssue(account, "Lamps", f.Mention+" asked by "+account)
		request, thread := f.heard("asked by " + account)
		writes, err := f.forge.CanWrite(f.Context(), f.repo, account)
		require.NoError(f, err)
		assert.Equal(f, want, writes)
		assert.Equal(f, want, request.Trusted)
		assert.True(f, request.Addressed)
		assert.Equal(f, identity.Handle(f.forge.Source(), account), request.Person)
		assert.Equal(f, thread.Key(), request.Key)
	}
}

func (f forgeTest) commentsOnce() {
	number := f.OpenIssue(f.Writer, "Lamps", f.Mention+" count them")
	_, thread := f.heard("count them")
	f.sendTwice(thread, "Seven.")
	assert.Len(f, f.Posts(number), 1)
	conversation, err := f.forge.ReadIssue(f.Context(), f.repo, number)
	require.NoError(f, err)
	assert.Contains(f, conversation, "Seven.")
}

func (f forgeTest) keepsAPull() {
	f.Commit("superagent/lamps", "lamps.txt", "seven\n")
	for range 2 {
		pull, err := f.forge.OpenPull(f.Context(), service.NewPull{
			ID: "task_a", Repo: f.repo, Branch: "superagent/lamps", Title: "Count", Body: "Counted.",
		})
		require.NoError(f, err)
		assert.Equal(f, 1, pull.Number)
		_, err = f.forge.Review(f.Context(), "job_a", f.repo, 1, "Fine.", nil)
		require.NoError(f, err)
	}
	assert.Len(f, f.Posts(1), 1)
	diff, err := f.forge.ReadDiff(f.Context(), f.repo, 1)
	require.NoError(f, err)
	assert.Contains(f, diff, "+seven")

	f.Merge(1, f.Writer)
	fact, _ := f.heard("was merged")
	assert.Equal(f, store.Merged, fact.Event)
	pull, err := f.forge.GetPull(f.Context(), f.repo, 1)
	require.NoError(f, err)
	assert.True(f, pull.Merged && !pull.Open)
}

func (f forgeTest) filesOnce() {
	for range 2 {
		number, _, err := f.forge.FileIssue(f.Context(), "job_a", f.repo, "Lamps", "One is broken.")
		require.NoError(f, err)
		assert.Equal(f, 1, number)
	}
}

func (f forgeTest) guardsItsToken() {
	own, err := f.forge.CloneURL(f.Context(), f.repo)
	require.NoError(f, err)
	for remote, want := range map[string]bool{own: true, strings.Replace(own, f.repo, "other/repo", 1): false} {
		token, err := f.forge.GitToken(f.Context(), remote)
		require.NoError(f, err)
		assert.Equal(f, want, token != "", remote)
	}
}
