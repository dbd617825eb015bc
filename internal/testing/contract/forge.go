package contract

import (
	"strconv"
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
	Comment(number int, by, text string) (id int64)
	Edit(id int64, text string)
	// Review posts a review with one comment, on a line of a file.
	Review(number int, by, file string, line int, text string)
	Assign(number int, by, to string)
	RequestReview(number int, by, of string)
	// Fail has a check called "test" fail on a commit, and say why.
	Fail(commit, why string)
	Close(number int, by string)
	Reopen(number int, by string)
	// Commit adds a file on a new branch.
	Commit(branch, file, text string)
	OpenPull(by, branch string) (number int)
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
	// IssuesFrom is added to an issue's own number, where issues and pull requests are numbered apart.
	IssuesFrom int
}

// RunningForge is a connector on a server, for the suite and for a forge's own tests.
type RunningForge struct {
	*server
	ForgeUnderTest
	Forge     service.Forge
	Repo, URL string
}

// Forge runs the suite for a forge. Each case has a repository of its own.
func Forge(t *testing.T, prepare func(*testing.T) ForgeUnderTest) {
	for name, test := range map[string]func(RunningForge){
		"trusts only writers":             RunningForge.knowsRights,
		"comments once":                   RunningForge.commentsOnce,
		"sees a pull request through":     RunningForge.keepsAPull,
		"hears comments and edits":        RunningForge.hearsComments,
		"is handed work":                  RunningForge.takesHandovers,
		"edits a comment in place":        RunningForge.editsInPlace,
		"reviews and answers inline":      RunningForge.talksInline,
		"hears of failed checks":          RunningForge.hearsFailures,
		"hears a closing and a reopening": RunningForge.hearsClosing,
		"files an issue once":             RunningForge.filesOnce,
		"keeps its credential to its own": RunningForge.guardsItsToken,
		"refuses strangers":               RunningForge.refusesStrangers,
	} {
		t.Run(name, func(t *testing.T) {
			f := StartForge(t, prepare(t))
			f.Join(f.URL)
			test(f)
		})
	}
}

// StartForge runs a connector until the test ends. It gets webhooks only after Join.
func StartForge(t *testing.T, forge ForgeUnderTest) RunningForge {
	s := start(t, forge.Config, forge.Connect)
	require.Equal(t, store.Forge, s.connector.Service.Medium)
	return RunningForge{s, forge, s.connector.Forge, s.connector.Forge.Repos()[0], s.url}
}

// Heard waits for the first trigger with some words.
func (f RunningForge) Heard(words string) (store.Trigger, store.Thread) { return f.heard(words) }

// Saying returns the triggers that have some words now, the newest first.
func (f RunningForge) Saying(words string) (found []store.Trigger) {
	f.do(func(tx *store.Tx) { found = saying(tx, words) })
	return found
}

// Await waits until something is so in the store.
func (f RunningForge) Await(what string, ready func(*store.Tx) bool) { f.await(what, ready) }

// Propose opens a pull request that adds lamps.txt, with one line, and has a task follow it.
func (f RunningForge) Propose() service.Pull {
	f.Commit("superagent/lamps", "lamps.txt", "seven\n")
	pull, err := f.Forge.OpenPull(f.Context(), service.NewPull{
		ID: "task_a", Repo: f.Repo, Branch: "superagent/lamps", Title: "Count", Body: "Counted.",
	})
	require.NoError(f, err)
	f.do(func(tx *store.Tx) {
		thread := tx.Threads.Ensure(store.Thread{
			Source: f.Forge.Source(), Place: f.Repo, Ref: f.At(pull.Number).Thread,
		})
		tx.Threads.Subscribe(tx.Tasks.Add(store.Task{Title: "Count", Askers: []string{thread.ID}}).ID, thread.ID)
	})
	return pull
}

// At is the address of an issue or pull request.
func (f RunningForge) At(number int) service.Address {
	return service.Address{Place: f.Repo, Thread: strconv.Itoa(number)}
}

func (f RunningForge) knowsRights() {
	for account, want := range map[string]bool{f.Writer: true, f.Stranger: false} {
		f.OpenIssue(account, "Lamps", f.Mention+" asked by "+account)
		request, thread := f.heard("asked by " + account)
		writes, err := f.Forge.CanWrite(f.Context(), f.Repo, account)
		require.NoError(f, err)
		assert.Equal(f, want, writes)
		assert.Equal(f, want, request.Trusted)
		assert.True(f, request.Addressed)
		assert.Equal(f, identity.Handle(f.Forge.Source(), account), request.Person)
		assert.Equal(f, thread.Key(), request.Key)
	}
}

func (f RunningForge) commentsOnce() {
	number := f.OpenIssue(f.Writer, "Lamps", f.Mention+" count them")
	_, thread := f.heard("count them")
	f.sendTwice(thread, "Seven.")
	assert.Len(f, f.Posts(number), 1)
	conversation, err := f.Forge.ReadIssue(f.Context(), f.Repo, number)
	require.NoError(f, err)
	assert.Contains(f, conversation, "Seven.")
}

func (f RunningForge) keepsAPull() {
	f.Commit("superagent/lamps", "lamps.txt", "seven\n")
	for range 2 {
		pull, err := f.Forge.OpenPull(f.Context(), service.NewPull{
			ID: "task_a", Repo: f.Repo, Branch: "superagent/lamps", Title: "Count", Body: "Counted.",
		})
		require.NoError(f, err)
		assert.Equal(f, 1, pull.Number)
		_, err = f.Forge.Review(f.Context(), "job_a", f.Repo, 1, "Fine.", nil)
		require.NoError(f, err)
	}
	assert.Len(f, f.Posts(1), 1)
	diff, err := f.Forge.ReadDiff(f.Context(), f.Repo, 1)
	require.NoError(f, err)
	assert.Contains(f, diff, "+seven")

	f.Merge(1, f.Writer)
	fact, _ := f.heard("was merged")
	assert.Equal(f, store.Merged, fact.Event)
	pull, err := f.Forge.GetPull(f.Context(), f.Repo, 1)
	require.NoError(f, err)
	assert.True(f, pull.Merged && !pull.Open)
}

func (f RunningForge) filesOnce() {
	for range 2 {
		number, _, err := f.Forge.FileIssue(f.Context(), "job_a", f.Repo, "Lamps", "One is broken.")
		require.NoError(f, err)
		assert.Equal(f, f.IssuesFrom+1, number)
	}
}

func (f RunningForge) guardsItsToken() {
	own, err := f.Forge.CloneURL(f.Context(), f.Repo)
	require.NoError(f, err)
	for remote, want := range map[string]bool{own: true, strings.Replace(own, f.Repo, "other/repo", 1): false} {
		token, err := f.Forge.GitToken(f.Context(), remote)
		require.NoError(f, err)
		assert.Equal(f, want, token != "", remote)
	}
}

func (f RunningForge) hearsComments() {
	number := f.OpenIssue(f.Writer, "Lamps", "Some are dim.")
	f.Comment(number, f.Writer, "> "+f.Mention+" was quoted")
	quote, _ := f.heard("was quoted")
	assert.False(f, quote.Addressed)
	id := f.Comment(number, f.Writer, f.Mention+" count them <!-- and hide this -->")
	request, _ := f.heard("count them")
	assert.True(f, request.Addressed)
	assert.NotContains(f, request.Text, "hide this")
	for range 2 {
		require.NoError(f, f.Forge.React(f.Context(), f.At(number), request.Ref))
		require.NoError(f, f.Forge.React(f.Context(), f.At(number), "issue"))
	}
	f.Edit(id, f.Mention+" weigh them")
	edit, _ := f.heard("weigh them")
	assert.Equal(f, request.ID, edit.Amends)
	assert.Len(f, f.Saying("Some are dim."), 1)
}

func (f RunningForge) takesHandovers() {
	agent := strings.TrimPrefix(f.Mention, "@")
	f.Commit("feature", "lamps.txt", "seven\n")
	f.Assign(f.OpenIssue(f.Stranger, "Lamps", "Some are dim."), f.Writer, agent)
	f.RequestReview(f.OpenPull(f.Writer, "feature"), f.Writer, agent)
	for _, words := range []string{"Assigned this to you", "Asked you to review"} {
		request, _ := f.heard(words)
		assert.True(f, request.Trusted && request.Addressed, words)
		assert.Equal(f, identity.Handle(f.Forge.Source(), f.Writer), request.Person)
	}
}

func (f RunningForge) editsInPlace() {
	number := f.OpenIssue(f.Writer, "Lamps", "Some are dim.")
	first, err := f.Forge.Send(f.Context(), service.Message{ID: "post_a", To: f.At(number), Text: "Counting."})
	require.NoError(f, err)
	second, err := f.Forge.Send(f.Context(),
		service.Message{ID: "post_b", To: f.At(number), Text: "Counted.", Replaces: first})
	require.NoError(f, err)
	assert.Equal(f, first, second)
	require.Len(f, f.Posts(number), 1)
	assert.Contains(f, f.Posts(number)[0], "Counted.")

	_, err = f.Forge.Send(f.Context(),
		service.Message{ID: "post_c", To: f.At(number), Text: "Again.", Replaces: "comment/987654"})
	require.NoError(f, err)
	assert.Len(f, f.Posts(number), 2, "a comment that is gone is posted afresh")
	f.Comment(number, f.Writer, "Thanks.")
	f.heard("Thanks.")
	assert.Empty(f, f.Saying("Again."), "the agent does not hear itself")
}

func (f RunningForge) talksInline() {
	pull := f.Propose()
	f.Review(pull.Number, f.Writer, "lamps.txt", 1, "Why seven?")
	remark, _ := f.heard("Why seven?")
	assert.Contains(f, remark.Text, "On lamps.txt:1")
	assert.Contains(f, remark.Text, "+seven")
	m := service.Message{ID: "post_a", To: f.At(pull.Number), Text: "I counted.", Within: remark.Ref}
	answer, err := f.Forge.Send(f.Context(), m)
	require.NoError(f, err)
	require.NotEmpty(f, service.ReviewThread(remark.Ref))
	assert.Equal(f, service.ReviewThread(remark.Ref), service.ReviewThread(answer))
	m.Doubtful = true
	again, err := f.Forge.Send(f.Context(), m)
	require.NoError(f, err)
	assert.Equal(f, answer, again)

	comments := []service.Comment{{Path: "lamps.txt", Line: 9, Body: "Use a digit."}}
	_, err = f.Forge.Review(f.Context(), "job_a", f.Repo, pull.Number, "One thing.", comments)
	assert.True(f, service.IsFinal(err))
	assert.ErrorContains(f, err, "lamps.txt:9 is outside the diff")
	comments[0].Line = 1
	for range 2 {
		_, err = f.Forge.Review(f.Context(), "job_b", f.Repo, pull.Number, "One thing.", comments)
		require.NoError(f, err)
	}
	conversation, err := f.Forge.ReadIssue(f.Context(), f.Repo, pull.Number)
	require.NoError(f, err)
	for _, words := range []string{"Why seven?", "I counted.", "One thing.", "Use a digit."} {
		assert.Equal(f, 1, strings.Count(conversation, words), words)
	}
}

func (f RunningForge) hearsFailures() {
	pull := f.Propose()
	f.Fail(pull.Head, "eight were expected")
	fact, _ := f.heard("CI failed")
	assert.Equal(f, store.FailedCI, fact.Event)
	assert.Equal(f, pull.Head, fact.Ref)
	failures, err := f.Forge.ReadFailures(f.Context(), f.Repo, pull.Number)
	require.NoError(f, err)
	assert.Contains(f, failures, `Check "test"`)
	assert.Contains(f, failures, "eight were expected")
}

func (f RunningForge) hearsClosing() {
	pull := f.Propose()
	f.Close(pull.Number, f.Writer)
	fact, _ := f.heard("was closed")
	assert.Equal(f, store.Closed, fact.Event)
	same, err := f.Forge.OpenPull(f.Context(), service.NewPull{
		ID: "task_a", Repo: f.Repo, Branch: pull.Branch, Title: "Count", Body: "Counted.",
	})
	require.NoError(f, err)
	assert.Equal(f, pull.Number, same.Number, "a repeat does not open it again")
	f.Reopen(pull.Number, f.Writer)
	fact, _ = f.heard("was reopened")
	assert.Equal(f, store.Reopened, fact.Event)
}
