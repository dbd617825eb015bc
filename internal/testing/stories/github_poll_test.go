package stories

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"superagent/internal/testing/standin/fakegithub"
)

func TestPollingHearsWhatWebhooksDoAndNothingTwice(t *testing.T) {
	t.Parallel()
	for name, secret := range map[string]string{"polling alone": "", "both": fakegithub.WebhookSecret} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, settings{"github.poll": "100ms", "github.webhook_secret": secret})
			thread := h.propose()
			said := h.repo.Comment(1, "ben", "a remark")
			h.awaitTurn(turn.IsTask, "trigger", "a remark")
			h.repo.Edit(said, "a better remark")
			h.repo.Review(1, "ben", fakegithub.ChangesRequested, "", remark{Path: "word", Line: 1, Body: "write B"})
			h.awaitWord("B")
			h.repo.RunCI(h.head(), redJob)
			h.awaitTurn(turn.IsTask, "trigger", "CI failed")
			h.repo.Close(1, "ben")
			h.awaitReply(thread, "was closed")
			h.awaitComment(1, "**Status:** Done.") // the last change that the agent makes
			h.repo.Reopen(1, "ben")
			h.awaitPolls(2)

			var events []string
			for _, trigger := range h.triggers() {
				events = append(events, fmt.Sprintf("%s: %.9s", trigger.Event, trigger.Text))
			}
			assert.ElementsMatch(t, []string{
				"message: @superage", "message: Say A\n\nRe",
				"message: a remark", "edit: a better ", "message: Review: c", "message: On word:1",
				"ci failed: CI failed", "closed: The pull ", "reopened: The pull ",
			}, events)

			calls, free := h.github.Calls(fakegithub.Any), h.github.Unchanged()
			h.awaitPolls(3)
			h.stop()
			assert.InDelta(t, h.github.Calls(fakegithub.Any)-calls, h.github.Unchanged()-free, 2,
				"quiet polls are answered 304")
		})
	}
}

func TestEventsDuringDowntimeAreCaughtUpThroughEveryPage(t *testing.T) {
	h := newHub(t)
	h.script(func(context.Context, turn) *answer { return nil })
	busy, quiet := h.repo.OpenIssue("ben", "Busy", ""), h.repo.OpenIssue("ben", "Quiet", "")
	h.repo.Comment(quiet, "ana", "@superagent before")
	h.awaitComment(quiet, "before")
	h.stop()
	h.github.SendTo("")
	for i := range 105 {
		h.repo.Comment(busy, "ben", fmt.Sprint("remark ", i))
	}
	h.repo.Comment(busy, "ana", "@superagent on the second page")
	h.repo.Assign(quiet, "ana", fakegithub.Login)
	opened := h.repo.OpenIssue("ana", "New", "@superagent meanwhile")
	h.start()
	h.awaitComment(busy, "on the second page")
	h.awaitComment(quiet, "Assigned this to you")
	h.awaitComment(opened, "meanwhile")
	h.awaitComment(quiet, "before")
}

func TestOnAPersonsOwnAccountTheAgentDoesNotAnswerItself(t *testing.T) {
	h := newHub(t, settings{"github.poll": "100ms", "github.mention": "helper"})
	h.script(func(context.Context, turn) *answer { return nil })
	h.repo.Allow(fakegithub.Login)
	h.repo.OpenIssue(fakegithub.Login, "Mine", "@helper hello")
	h.awaitComment(1, "You said")
	h.repo.Commit("feature", fakegithub.Files{"word": "theirs\n"})
	pull := h.repo.OpenPull("ben", "For the person", h.repo, "feature")
	h.repo.Assign(pull, "ben", fakegithub.Login)
	h.repo.RequestReview(pull, "ben", fakegithub.Login)
	h.awaitPolls(2)
	assert.Len(t, h.triggers(), 2, "the two opening posts, and nothing that was handed to the person")
}
