package stories

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/lab"
	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

// selfHosted is a team on a real Synapse and a real Gitea. Its server is the real binary.
type selfHosted struct {
	*hub
	synapse    *testkit.Synapse
	agent, ana *testkit.MatrixUser
	room       string
	repo       *testkit.GiteaRepo
	server     *process
}

func newSelfHosted(t *testing.T) *selfHosted {
	tm := prepare(t, mortalTemporal())
	s := &selfHosted{hub: &hub{team: tm}, synapse: testkit.StartSynapse(t)}
	s.agent, s.ana = s.synapse.Account(t, "agent"), s.synapse.Account(t, "ana")
	s.room = s.ana.Room(s.agent.ID)
	forge := testkit.StartGitea(t)
	s.repo = forge.AddRepo(t, lab.RepoName, map[string]string{"word": "none\n"})
	s.repo.Allow("agent", gitea.AccessModeAdmin)
	s.repo.Allow("ben", gitea.AccessModeWrite)
	tm.set(settings{
		"matrix.url": s.synapse.URL, "matrix.user": s.agent.ID, "matrix.token": s.agent.Token,
		"matrix.team_rooms": []string{s.room},
		"gitea.url":         forge.URL, "gitea.token": forge.Token(t, "agent"), "gitea.poll": "1s",
		"gitea.repos": []string{lab.RepoName},
		"people":      []settings{{"name": "Ana", "slack": ana, "matrix": s.ana.ID}},
	})
	s.plan(func(trigger view.Line) toolCalls {
		if trigger.Event == store.FailedCI {
			return pushWord("green")
		}
		return nil
	})
	s.server = tm.serve()
	s.ana.AwaitMembership(s.room, s.agent.ID, "join")
	return s
}

// await looks less often than a team's, since each look is real work for Synapse or Gitea.
func (s *selfHosted) await(what string, ready func() bool) {
	s.Helper()
	pace := time.Tick(400 * time.Millisecond)
	s.team.await(what, func() bool {
		if ready() {
			return true
		}
		<-pace
		return false
	})
}

// said returns the agent's messages in a thread of the room.
func (s *selfHosted) said(thread string) (texts []string) {
	for _, m := range s.ana.Messages(s.room) {
		if m.Sender == s.agent.ID && m.Thread == thread {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func holds(texts []string, words string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, words) })
}

func (s *selfHosted) awaitWord(word string) (pull *gitea.PullRequest) {
	s.Helper()
	s.await("the pull request to hold "+word, func() bool {
		if pulls := s.repo.Pulls(); len(pulls) > 0 {
			pull = pulls[0]
		}
		return pull != nil && s.repo.File(pull.Head.Sha, "word") == word+"\n"
	})
	return pull
}

// Both stories share the two servers, which are slow to start.
func TestATeamOnMatrixAndGitea(t *testing.T) {
	s := newSelfHosted(t)
	assert.NotContains(t, s.doctor(), "failed")
	s.fromARequestToAMergeThroughOutages()
	s.fromSlackByMatrixToGitea()
}

func (s *selfHosted) doctor() string {
	out, _ := s.command("", "superagent", "doctor", "--config", s.file()) // the scripted model fails its probe
	var lines []string
	for line := range strings.Lines(out) {
		if strings.Contains(line, "Matrix") || strings.Contains(line, "Gitea") || strings.Contains(line, lab.RepoName) {
			lines = append(lines, line)
		}
	}
	require.GreaterOrEqual(s, len(lines), 3, out)
	return strings.Join(lines, "")
}

func (s *selfHosted) fromARequestToAMergeThroughOutages() {
	thread := s.ana.Say(s.room, "", s.agent.ID+" propose first")
	s.team.await("a pull request", func() bool { return len(s.repo.Pulls()) > 0 }) // often, so that the kill is soon
	s.awaitWord("first")
	s.server.kill() // perhaps before it has recorded the pull request, or told of it
	s.server = s.serve()
	s.await("the link", func() bool { return holds(s.said(thread), "/pulls/1") })
	s.rest()

	s.server.kill()
	s.repo.Review(1, "ben", "word", 1, "Please write second")
	s.server = s.serve()
	head := s.awaitWord("second").Head.Sha
	s.await("an answer to the review", func() bool { return holds(s.repo.Comments(1, "agent"), "ok: Pushed") })
	s.rest()

	s.synapse.Stop()
	s.repo.SetStatus(head, "test", gitea.StatusFailure, "TestWord failed")
	head = s.awaitWord("green").Head.Sha
	s.await("a post to fail", func() bool {
		waiting := read(s.team, func(tx *store.Tx) []store.Post { return tx.Posts.Waiting(10) })
		return slices.ContainsFunc(waiting, func(p store.Post) bool { return p.Error != "" })
	})
	s.synapse.Start()
	s.rest()
	s.repo.Merge(1, "ben")
	s.await("the merge to be announced", func() bool { return holds(s.said(thread), "was merged") })
	status := "**Status:** Done. Pushed " + head[:7] + "."
	s.await(status, func() bool { return holds(s.repo.Comments(1, "agent"), status) })
	s.settle()

	said := s.said(thread)
	require.Len(s, said, 4, "the link, two fixes and the merge: %q", said)
	assert.Len(s, slices.Compact(slices.Clone(said)), 4)
	comments := s.repo.Comments(1, "agent")
	assert.Len(s, comments, 2, "the status and the answer: %q", comments)
	assert.True(s, holds(comments, status), comments)
	assert.Equal(s, "green\n", s.repo.File("main", "word"))
	assert.Len(s, s.repo.Pulls(), 1)
	assert.Len(s, s.tasks(), 1)
}

func (s *selfHosted) fromSlackByMatrixToGitea() {
	s.script(func(_ context.Context, t turn) *answer {
		line, corrected := t.Heard("trigger", "make that")
		switch {
		case t.IsRouter() && corrected:
			return do(scripted.Use("steer", args{
				"task": line.Elsewhere[0].ID, "triggers": []string{line.ID}, "text": "A correction.",
			}))
		case t.IsTask() && t.Has("trigger", "a colour"):
			return do(scripted.Report("question", "Is red right?"))
		}
		return new(scripted.Colleague{Plan: func(turn, view.Line) toolCalls {
			return slices.Concat(toolCalls{scripted.Use("checkout", args{})}, pushWord("blue"),
				toolCalls{openPull("Say blue", "It says so.")})
		}}.Answer(t))
	})
	asked := s.mention(ana, "propose a colour")
	s.awaitReply(asked, "Is red right?")
	corrected := s.ana.Say(s.room, "", s.agent.ID+" make that blue")
	s.awaitWord("blue")
	s.awaitReply(asked, "/pulls/2")
	s.await("word in Matrix", func() bool { return holds(s.said(corrected), "I have passed that on") })
	require.Len(s, s.tasks(), 2)
	people := read(s.team, func(tx *store.Tx) []string { return tx.Tasks.Get(s.tasks()[0].ID).People })
	assert.Equal(s, []string{"Ana"}, people)
}
