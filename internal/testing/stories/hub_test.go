package stories

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/lab"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// hub is a team that has GitHub too. Ana and Ben may write to its repository.
type hub struct {
	*team
	github *fakegithub.Server
	repo   *fakegithub.Repo
}

type (
	toolCalls = []fakemodel.Call
	remark    = fakegithub.Comment
	hubFault  = fakegithub.Fault
)

var redJob, greenJob = fakegithub.Job{Name: "test", Failed: true, Log: "FAIL: TestPrices\n"},
	fakegithub.Job{Name: "test"}

func newHub(t testing.TB, changes ...settings) *hub {
	h := prepareHub(t, changes...)
	h.start()
	return h
}

func prepareHub(t testing.TB, changes ...settings) *hub {
	// It is made first so that it closes last.
	github := fakegithub.New(t.TempDir())
	t.Cleanup(func() {
		github.Close()
		assert.Empty(t, github.Violations())
	})
	h := &hub{github: github, team: prepare(t, append([]settings{{
		"github.token": fakegithub.Token, "github.webhook_secret": fakegithub.WebhookSecret,
		"github.api_url": github.URL(),
		"github.repos":   []string{lab.RepoName}, "people": []settings{{"name": "Ana", "slack": ana, "github": "ana"}},
	}}, changes...)...)}
	h.repo = github.AddRepo(lab.RepoName, lab.RetriesFiles)
	h.repo.Allow("ana", "ben")
	h.plan(nil)
	return h
}

// start returns once the server has begun to poll, since it hears nothing older.
func (h *hub) start() {
	polls := h.github.Calls(fakegithub.ListIssues)
	h.team.start()
	h.github.SendTo(h.url + "/webhooks/github")
	h.await("the first poll", func() bool { return h.github.Calls(fakegithub.ListIssues) > polls })
}

// plan has tasks answer a trigger with own's calls. Where it has none, they do as the text
// says: "propose WORD" opens a pull request with that word in a file, and "write WORD" changes it.
func (h *hub) plan(own func(view.Line) toolCalls) {
	colleague := scripted.Colleague{Plan: func(_ turn, trigger view.Line) toolCalls {
		if own != nil {
			if calls := own(trigger); calls != nil {
				return calls
			}
		}
		if _, word, found := strings.Cut(trigger.Text, "propose "); found {
			return slices.Concat(toolCalls{scripted.Use("checkout", args{})}, pushWord(word),
				toolCalls{openPull("Say "+word, "It says so.")})
		} else if _, word, found := strings.Cut(trigger.Text, "write "); found {
			return pushWord(word)
		}
		return nil
	}}
	h.script(func(_ context.Context, t turn) *answer { return new(colleague.Answer(t)) })
}

func commitWord(word string) fakemodel.Call {
	return scripted.Run(
		"echo " + word + " > word && git add word && git -c commit.gpgsign=false commit -qm 'Change the word'")
}

func pushWord(word string) toolCalls {
	return toolCalls{commitWord(word), scripted.Use("push", args{})}
}

func openPull(title, change string) fakemodel.Call {
	return scripted.Use("open_pull_request", args{
		"title": title, "background": "Asked for.", "change": change, "verification": "None.",
	})
}

// propose has Ana ask in Slack for pull request 1.
func (h *hub) propose() message {
	h.Helper()
	thread := h.mention(ana, "propose A")
	h.awaitReply(thread, "/pull/1")
	h.rest()
	return thread
}

// rest waits until only people can move the work on.
func (h *hub) rest() {
	h.Helper()
	h.await("the work to come to rest", func() bool { return read(h.team, lab.AtRest) })
}

func (h *hub) head() string { return h.repo.Issue(1).Head }

// awaitWord waits until pull request 1 holds a word, and all has been said.
func (h *hub) awaitWord(word string) {
	h.Helper()
	h.await("the pull request to hold "+word, func() bool { return h.repo.File(h.head(), "word") == word })
	h.rest()
}

// comments returns the agent's comments on an issue that hold some words.
func (h *hub) comments(number int, words string) []remark {
	return slices.DeleteFunc(h.repo.Issue(number).Replies(), func(c remark) bool {
		return !strings.Contains(c.Body, words)
	})
}

func (h *hub) awaitComment(number int, words string) remark {
	h.Helper()
	h.await("a comment with "+words, func() bool { return len(h.comments(number, words)) > 0 })
	h.rest()
	require.Len(h, h.comments(number, words), 1)
	return h.comments(number, words)[0]
}

// heard returns the triggers holding some words that the Router or tasks were given, each as often as it was.
func (h *hub) heard(who func(turn) bool, words string) (lines []view.Line) {
	for _, t := range h.turns(who) {
		for _, line := range t.New {
			if line.Kind == "trigger" && strings.Contains(line.Text, words) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// awaitPolls waits until some whole polls have begun and ended. Every replica makes its own.
func (h *hub) awaitPolls(n int) {
	until := h.github.Calls(fakegithub.ListIssues) + (n+1)*replicas()
	h.await(fmt.Sprint(n, " polls"), func() bool { return h.github.Calls(fakegithub.ListIssues) >= until })
}

// agePull makes it look as if a task last did anything some days ago.
func (h *hub) agePull(task string, days int) {
	require.NoError(h, h.store.Do(h.Context(), func(tx *store.Tx) {
		step := tx.Steps.Get(task, tx.Agents.Get(task).Step)
		step.At = tx.Now.Add(-time.Duration(days) * 24 * time.Hour)
		tx.Steps.Put(step)
		tx.Wake(task, "", "time has passed")
	}))
}
