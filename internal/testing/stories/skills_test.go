package stories

import (
	"context"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/scripted"
)

// learning has a task write up its last command as a skill, and a later one run what its first skill says.
func learning(ctx context.Context, t turn) *answer {
	asked, teach := t.Heard("trigger", "remember how")
	opened, open := t.Heard("skill", "")
	switch {
	case teach && t.IsRouter():
		return do(scripted.Use("steer", args{"task": asked.Tasks[0].ID, "triggers": []string{asked.ID}, "text": "Do."}))
	case teach:
		command := regexp.MustCompile(`run: (echo (\w+)[^"]*)`).FindStringSubmatch(t.Messages[0].Text)
		return do(scripted.Use("draft_skill", args{
			"trigger": asked.ID, "name": command[2], "description": "Ships.", "instructions": "`" + command[1] + "`",
		}), scripted.Report("done", "I have drafted it."))
	case t.IsTask() && t.Has("trigger", "on laptop"):
		brief, _ := t.Heard("task", "")
		return do(scripted.Use("recall", args{"id": brief.Skills[0].ID}))
	case open:
		return do(scripted.Run(regexp.MustCompile("`(.*)`").FindStringSubmatch(opened.Text)[1]))
	}
	return onLaptop(ctx, t)
}

func TestASkillTaughtInOneThreadGuidesAnotherMachineAndOneFromADMStaysThere(t *testing.T) {
	tm := newTeam(t, settings{"maintainers": []string{"slack:" + ana}})
	laptop := tm.joinComputer("laptop", ana, nil)
	laptop.switchOn()
	tm.script(learning)
	teach := func(thread message) {
		tm.awaitReply(thread, "exit 0")
		tm.followUp(thread, ben, "remember how we did that")
		tm.awaitReply(thread, "I have drafted it")
	}
	private := tm.say(message{Channel: "D0BEN", User: ben, Text: "run: echo merger"})
	teach(private)
	open := tm.mention(ben, "run: echo shipped | tee log")
	teach(open)
	assert.Contains(t, string(tm.awaitCard("skill shipped").Blocks), "description: Ships.")

	b := tm.browse("slack:" + ben)
	b.see(".need", "name: merger")
	b.press("Approve")
	tm.awaitReply(private, "The skill merger is now in use")

	b.signInAs("slack:" + ana)
	b.open("/skills")
	b.see("#list", "Proposed")
	assert.NotContains(t, b.eval(`() => document.body.innerText`), "merger")
	b.press("shipped")
	b.press("Approve")
	tm.awaitReply(open, "The skill shipped is now in use")
	b.see("button", "Retire")
	b.fill("[name=instructions]", "`echo shipped twice | tee log`")
	b.press("Save as a new version")
	b.see("header", "Version 2")

	tm.awaitReply(tm.mention(ana, "ship it on laptop"), "exit 0")
	assert.Equal(t, "shipped twice", laptop.written("log"))
	first := tm.awaitTurn(turn.IsTask, "trigger", "on laptop")
	require.Len(t, first.New[0].Skills, 1)
	assert.NotContains(t, fmt.Sprint(first.Messages), "merger")
	assert.NotContains(t, fmt.Sprint(first.Messages), "twice", "the instructions come on demand")
}
