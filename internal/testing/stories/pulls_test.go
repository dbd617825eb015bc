package stories

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/lab"
	"superagent/internal/service/github"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

func TestOneTaskGoesFromChatToAMergedPullRequest(t *testing.T) {
	h := newHub(t)
	h.script(func(ctx context.Context, t turn) *answer { return new(lab.RetriesScript(ctx, t.Request)) })
	thread := h.mention(ana, lab.RetriesRequest)
	h.awaitReply(thread, "/pull/1")
	h.rest()
	pull := h.repo.Issue(1)
	assert.Contains(t, h.repo.File(pull.Branch, "fetch.sh"), "sleep 1")
	for _, part := range []string{"Requested by @ana", "## Background", "## Change", "## Verification"} {
		assert.Contains(t, pull.Body, part)
	}

	asked := h.repo.Review(1, "ben", fakegithub.ChangesRequested, "Nearly.",
		remark{Path: "fetch.sh", Line: 5, Body: lab.RetriesReview})
	assert.Equal(t, asked[0], h.awaitComment(1, "exponential backoff").ReplyTo)
	batch := h.awaitTurn(turn.IsTask, "trigger", lab.RetriesReview)
	assert.True(t, batch.Has("trigger", "Review: changes requested\n\nNearly."), "a review is one batch")
	assert.True(t, batch.Has("trigger", "On fetch.sh:5") && batch.Has("trigger", "+  sleep 1\n```"),
		"with file, line and hunk")

	h.repo.RunCI(h.head(), lab.RetriesCI(h.repo, h.head()))
	h.awaitReply(thread, "changelog")
	h.rest()
	calls := len(h.model.Requests())
	h.repo.RunCI(h.head(), lab.RetriesCI(h.repo, h.head()))
	h.repo.RunCI(pull.Head, redJob)
	h.repo.Merge(1, "ben")
	h.requireOnly(thread, "/pull/1", "exponential backoff", "changelog", "was merged")
	h.awaitClosed(h.tasks()[0].ID)

	assert.Len(t, h.model.Requests(), calls, "green CI, an outdated failure and a merge need no model")
	assert.Len(t, h.heard(turn.IsRouter, ""), 1, "the Router decided on the request alone")
	assert.Len(t, h.heard(turn.IsTask, "CI failed"), 1)
	assert.Len(t, h.tasks(), 1)
	assert.Len(t, h.repo.Issues(), 1)
	assert.Equal(t, []string{"main", pull.Branch}, h.repo.Branches())
	assert.True(t, strings.HasPrefix(pull.Branch, "superagent/"))
	assert.Contains(t, h.repo.File("main", "fetch.sh"), "1 << (try - 1)")
	assert.Contains(t, h.repo.Issue(1).Body, "exponential backoff")
	assert.Contains(t, h.awaitComment(1, "**Status:**").Body, h.head()[:7]+".", "two pushes, and one status comment")
}

func TestTheDemoPlaysToItsEnd(t *testing.T) {
	embeddedOnly(t)
	tm := prepare(t)
	out, err := tm.command("", "superagent-lab", "demo", "--scripted", "--exit")
	require.NoError(t, err, out)
	for _, want := range []string{
		"The model is scripted", "Temporal UI: http://127.0.0.1",
		"(in the review thread)", "was merged", "Tasks: 1. Pull requests: 1.",
	} {
		assert.Contains(t, out, want)
	}
}

func TestTwoTasksOnOnePullRequestBothHearEachEvent(t *testing.T) {
	h := newHub(t)
	h.propose()
	pull := read(h.team, func(tx *store.Tx) store.Thread { return tx.Threads.Followed(github.Source, lab.RepoName)[0] })
	h.plan(func(trigger view.Line) toolCalls {
		if strings.Contains(trigger.Text, "watch it") {
			return toolCalls{
				scripted.Use("subscribe", args{"thread": pull.ID}),
				scripted.Report("question", "Watching. Until when?"),
			}
		}
		return nil
	})
	h.awaitReply(h.mention(ben, "watch it"), "Watching")
	h.repo.Comment(1, "ana", "a remark")
	h.repo.Review(1, "ana", fakegithub.Approved, "")
	h.repo.RunCI(h.head(), redJob)
	for _, words := range []string{"a remark", "Review: approved", "CI failed"} {
		h.await("both to hear "+words, func() bool { return len(h.heard(turn.IsTask, words)) >= 2 })
		lines := h.heard(turn.IsTask, words)
		require.Len(t, lines, 2)
		assert.NotEqual(t, lines[0].Task, lines[1].Task)
		assert.Empty(t, h.heard(turn.IsRouter, words))
	}
}

func TestAnswersGoToTheReviewThreadThatAsked(t *testing.T) {
	h := newHub(t)
	h.propose()
	// This Router names no comment to answer under, so code has to.
	colleague := *h.override.Load()
	h.script(func(ctx context.Context, t turn) *answer {
		if t.IsRouter() {
			return nil
		}
		return colleague(ctx, t)
	})
	root := h.repo.Review(1, "ben", fakegithub.Commented, "", remark{Path: "word", Line: 1, Body: "write B"})[0]
	h.awaitWord("B")
	h.repo.Reply(root, "ana", "@superagent write C")
	h.awaitWord("C")
	replies := h.comments(1, "Pushed")
	require.Len(t, replies, 3, "the status, and two answers")
	assert.Equal(t, []int64{0, root, root}, []int64{replies[0].ReplyTo, replies[1].ReplyTo, replies[2].ReplyTo})
}

func TestAnAuthorHasCIFixedOnTheirOwnPullRequest(t *testing.T) {
	h := newHub(t)
	h.repo.Commit("feature", fakegithub.Files{"word": "broken\n"})
	h.repo.OpenPull("ana", "My feature", h.repo, "feature")
	h.plan(func(trigger view.Line) toolCalls {
		switch {
		case strings.Contains(trigger.Text, "fix CI"):
			return append(toolCalls{scripted.Use("checkout", args{"pull_request": 1})},
				pushWord("fixed-for-"+trigger.From)...)
		case strings.Contains(trigger.Text, "merge mine"):
			_, advice, _ := strings.Cut(h.comments(1, "git merge")[0].Body, "`")
			merge, _, _ := strings.Cut(advice, "`")
			return toolCalls{scripted.Run(merge + " --no-edit --no-gpg-sign"), scripted.Use("push", args{})}
		}
		return nil
	})
	h.awaitReply(h.mention(ben, "fix CI on Ana's pull request"), "to the branch superagent/")
	assert.Equal(t, "broken", h.repo.File("feature", "word"), "only its author can ask for commits there")

	h.mention(ana, "fix CI on my pull request")
	h.awaitWord("fixed-for-Ana")
	theirs := h.repo.Commit("feature", fakegithub.Files{"notes": "by Ana\n"})
	h.repo.Comment(1, "ana", "write again")
	h.awaitComment(1, "nothing was pushed")
	assert.Equal(t, theirs, h.head())
	h.repo.Comment(1, "ana", "merge mine")
	h.awaitWord("again")
	assert.Equal(t, "by Ana", h.repo.File("feature", "notes"))
	assert.Len(t, h.repo.Issues(), 1)
}

func TestCIOnAForkIsMatchedByCommitAndARerunIsNews(t *testing.T) {
	h := newHub(t, settings{"github.poll": "200ms"})
	fork := h.repo.Fork("ben")
	fork.Commit("main", fakegithub.Files{"word": "forked\n"})
	h.repo.OpenPull("ben", "From my fork", fork, "main")
	h.plan(func(trigger view.Line) toolCalls {
		if trigger.Addressed {
			return toolCalls{scripted.Use("checkout", args{"pull_request": 1}), scripted.Run("cat word")}
		}
		return nil
	})
	h.repo.Comment(1, "ben", "@superagent look after this")
	h.awaitComment(1, "forked")
	failures := func() int {
		h.awaitNoneHeld()
		h.awaitPolls(1)
		return len(slices.DeleteFunc(h.triggers(), func(t api.Trigger) bool { return t.Event != store.FailedCI }))
	}
	h.repo.RunCI(h.head(), redJob, fakegithub.Job{Name: "lint", Failed: true})
	assert.Equal(t, 1, failures(), "four webhooks and the polls tell of one failure")
	h.repo.RunCI(h.head(), redJob)
	assert.Equal(t, 2, failures())
	h.repo.RunCI(h.head(), greenJob, fakegithub.Job{Name: "lint"})
	assert.Equal(t, 2, failures())
	h.repo.SetStatus(h.head(), fakegithub.Job{Name: "jenkins", Failed: true})
	h.repo.SetStatus(h.head(), fakegithub.Job{Name: "jenkins", Failed: true})
	assert.Equal(t, 4, failures())
	h.awaitTurn(turn.IsTask, "trigger", `"jenkins" ended in failure`)
}

func TestRepeatedCIFailuresEndInAQuestion(t *testing.T) {
	h := newHub(t)
	thread := h.propose()
	h.plan(func(trigger view.Line) toolCalls {
		if trigger.Event == store.FailedCI && !slices.ContainsFunc(h.replies(thread), isQuestion) {
			return pushWord(trigger.ID)
		}
		return nil
	})
	for range 3 {
		failed := h.head()
		h.repo.RunCI(failed, redJob)
		h.await("a fix", func() bool { return h.head() != failed })
		h.rest()
	}
	calls := len(h.turns(turn.IsTask))
	h.repo.RunCI(h.head(), redJob)
	h.awaitReply(thread, "after 3 tries at a fix. How should I go on?")
	h.rest()
	assert.Len(t, h.turns(turn.IsTask), calls)
	h.followUp(thread, ana, "write B")
	h.awaitWord("B")
}

func isQuestion(text string) bool { return strings.HasSuffix(text, "?") }

func TestATaskEndsWithItsPullRequestAndACommentBringsItBack(t *testing.T) {
	h := newHub(t)
	thread := h.propose()
	task := h.tasks()[0].ID
	h.agePull(task, 13)
	h.rest()
	assert.Equal(t, "its pull request", h.tasks()[0].Waiting)
	h.agePull(task, 14)
	h.awaitReply(thread, "quiet for 14 days")
	h.awaitClosed(task)

	h.repo.Comment(1, "ben", "write B")
	h.awaitWord("B")
	assert.Contains(t, fmt.Sprint(h.awaitTurn(turn.IsTask, "trigger", "write B").All), "propose A",
		"it has its transcript")

	h.repo.Close(1, "ben")
	h.awaitReply(thread, "was closed")
	h.awaitClosed(task)
	h.repo.Comment(1, "ben", "thanks anyway")
	h.rest()
	assert.Equal(t, "done", h.tasks()[0].Status)

	h.repo.Reopen(1, "ben")
	h.awaitNoneHeld()
	h.repo.Comment(1, "ben", "write C")
	h.awaitWord("C")
	assert.Len(t, h.tasks(), 1)
	assert.Equal(t, "its pull request", h.tasks()[0].Waiting)
}

func TestAReviewOnRequestIsOneReviewWithInlineComments(t *testing.T) {
	h := newHub(t)
	h.repo.Commit("feature", fakegithub.Files{"word": "one\ntwo\n"})
	h.repo.OpenPull("stranger", "Count", h.repo, "feature")
	review := func(line int) *answer {
		return do(scripted.Use("review", args{
			"number": 1, "summary": "One doubt.",
			"comments": []args{{"path": "word", "line": line, "body": "Why two?"}},
		}))
	}
	h.script(func(_ context.Context, t turn) *answer {
		switch {
		case t.IsTask() && t.Has("trigger", "Asked you to review"):
			return do(scripted.Use("read_github", args{"number": 1, "part": "diff"}))
		case t.Has("job", "+two"):
			return review(9)
		case t.Has("job", "word:9 is outside the diff (its lines in that file: 1-2)"):
			h.github.FailNext(fakegithub.CreateReview, hubFault{Lost: true})
			return review(2)
		}
		return new(scripted.Colleague{Plan: func(turn, view.Line) toolCalls { return nil }}.Answer(t))
	})
	h.repo.RequestReview(1, "ben", fakegithub.Login)
	h.awaitComment(1, "#pullrequestreview-")
	reviews := h.repo.Issue(1).Reviews
	require.Len(t, reviews, 1)
	assert.Equal(t, fakegithub.Commented, reviews[0].State)
	assert.Equal(t, 2, h.awaitComment(1, "Why two?").Line)
	assert.Equal(t, "done", h.tasks()[0].Status)
}

func TestAnIssueIsFiledOnce(t *testing.T) {
	h := newHub(t)
	h.plan(func(view.Line) toolCalls {
		return toolCalls{
			scripted.Use("file_issue", args{"title": "Prices are stale", "body": "cc @acme/everyone and @superagent"}),
		}
	})
	h.github.FailNext(fakegithub.CreateIssue, hubFault{Lost: true})
	h.requireOnly(h.mention(ana, "file an issue"), "/issues/1")
	require.Len(t, h.repo.Issues(), 1)
	assert.NotContains(t, h.repo.Issue(1).Body, "@acme/everyone")
	assert.Len(t, h.tasks(), 1)
}

func TestAnAssignedIssueGetsOneStatusComment(t *testing.T) {
	h := newHub(t)
	h.script(func(_ context.Context, t turn) *answer {
		if !t.IsTask() {
			return new(scripted.Colleague{}.Answer(t))
		}
		if len(t.Messages) > 6 {
			h.await("the last part", func() bool { return len(h.comments(1, "Part 3")) > 0 })
			return do(scripted.Report("done", "All three are done."))
		}
		h.await("the last status", func() bool { return len(t.Messages) == 1 || len(h.comments(1, "**Status:**")) > 0 })
		return do(scripted.Report("progress", fmt.Sprint("Part ", len(t.Messages)/2+1)))
	})
	h.repo.Assign(h.repo.OpenIssue("stranger", "Three things", "Please do them."), "ana", fakegithub.Login)
	h.awaitComment(1, "All three are done.")
	assert.NotContains(t, h.awaitComment(1, "**Status:** Done.").Body, "Part")
	assert.Len(t, h.comments(1, ""), 2)
	assert.True(t, h.repo.Issue(1).Seen)
	assert.True(t, h.heard(turn.IsTask, "Assigned")[0].Parent.Untrusted)
}
