package stories

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/testing/standin/scripted"
)

func TestTheFirstRunAsksForAModel(t *testing.T) {
	tm := newTeam(t, settings{"model.base_url": "", "model.name": ""})
	tm.model.SetKey("the-key")
	early := tm.ask("hello before")
	tm.awaitPost(early.Thread, "no model is set")

	b := tm.browse(machine.Operator)
	b.see("h1", "choose a model")
	b.press("Another server")
	b.fill("[name=base_url]", tm.model.URL)
	b.fill("[name=name]", "picked")
	b.fill("[name=api_key]", "wrong")
	b.press("Test and use")
	b.see(".problem", "key was refused")
	b.fill("[name=api_key]", " the-key ")
	b.press("Test and use")
	b.see(".problem", "without calling a tool")

	tm.script(func(_ context.Context, t turn) *answer {
		if !t.IsRouter() {
			return do(scripted.Use("ping", args{"word": "ready"}))
		}
		return nil
	})
	b.press("Test and use")
	b.see("h1", "What shall I do?")
	b.await("the banner to go, which moves the topics", func() bool { return b.countOf("#parked") == "0" })
	b.press("hello before")
	b.see(".post", "You said: hello before")
	_, shown := tm.request("GET", "/api/v1/model", bearer(), "")
	assert.NotContains(t, shown, "the-key")

	tm.restart(nil)
	tm.awaitPost(tm.ask("again").Thread, "You said: again")
	assert.Equal(t, "picked", tm.awaitTurn(turn.IsRouter, "trigger", "again").Model)

	tm.restart(settings{"model.base_url": tm.model.URL, "model.name": "set", "model.api_key": "the-key"})
	tm.ask("and now")
	assert.Equal(t, "set", tm.awaitTurn(turn.IsRouter, "trigger", "and now").Model)
	_, err := tm.api.ChooseModel(t.Context(), config.Choice{BaseURL: tm.model.URL, Name: "picked"})
	assert.ErrorContains(t, err, "the settings name the model")
}

func TestFromChatThroughAnApprovalToAResult(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.mode": "ask"})
	b := tm.browse(machine.Operator)
	b.keys(input.KeyG, input.KeyC)
	b.write("run: echo once >> ran; echo first-$((6*7))")
	b.see(".need", "echo once")

	b.press("New topic")
	b.see("h1", "What shall I do?")
	b.write("a second topic")
	b.see(".post", "You said: a second topic")

	b.open("/")
	b.see("#needs", "echo once")
	assert.Empty(t, tm.written("ran"))
	b.press("Approve")
	b.see("#ended", "Done")
	b.open("/chat")
	b.press("run: echo once")
	b.see(".post", "exit 0: first-42")
	assert.Equal(t, "once", tm.written("ran"))
}

func TestATaskIsSteeredTakenOverAndCancelledFromItsPage(t *testing.T) {
	tm := prepare(t, settings{"temporal.ui_url": "http://127.0.0.1:1/"})
	tm.commitFiles(map[string]string{"a.txt": "one\n"})
	tm.start()
	tm.script(func(_ context.Context, t turn) *answer {
		if t.IsTask() && t.Has("job", "Branch") {
			return &answer{Text: "Seen."}
		}
		return nil
	})
	thread := tm.mention(ana, `run: echo live-$((6*7)); while [ -d "`+tm.root+`" ]; do sleep 0.1; done`)
	task := tm.awaitWaiting("the job")
	b := tm.browse(machine.Operator)
	b.press(task.Title)
	b.see(".output", "live-42")
	assert.Contains(t, b.eval(`() => document.querySelector("aside").innerHTML`), "/workflows/"+task.ID)

	b.resize(1280, 240)
	b.fill("[data-send]", "use the other")
	require.Equal(t, "30", b.eval(`() => (scrollTo(0, 30), scrollY)`))
	tm.followUp(thread, ana, "any news?")
	b.see("#timeline", "any news?")
	assert.Equal(t, "30", b.eval(`() => scrollY`))
	b.resize(1280, 800)
	require.NoError(t, b.page.InsertText(" way")) // typing and focus have outlived an update
	routed := tm.routerCalls()
	b.keys(input.Enter)
	said, _ := tm.awaitTurn(turn.IsTask, "trigger", "use the other way").Heard("trigger", "use the other way")
	assert.Equal(t, machine.Operator, said.From)
	assert.Equal(t, routed, tm.routerCalls(), "it went straight to the task")
	b.see("#timeline", "use the other way")

	b.press("Pause or take over")
	b.see("#takeover", "superagent/work-for")
	folder := b.eval(`() => document.querySelector("#takeover code").innerText`)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.txt"), []byte("mine\n"), 0o600))
	b.fill("#takeover input", "I fixed a.txt")
	b.press("Resume")
	tm.awaitTurn(turn.IsTask, "job", "+mine")
	tm.awaitTurn(turn.IsTask, "nudge", "I fixed a.txt")
	b.see("#diff .add", "+mine")

	b.press("Cancel task")
	b.press("Yes")
	b.see("#state", "Cancelled")
	tm.requireOnly(thread, "Stopped", "left work")

	b.see("#timeline", "stopped")
	b.write("run: echo again-$((6*7))")
	b.see("#timeline .post", "exit 0: again-42")
}

func TestBeingSignedOutKeepsWhatWasTyped(t *testing.T) {
	tm := prepare(t)
	tm.start("console")
	b := tm.browse(ana)
	b.open("/chat")
	b.fill("[data-send]", "a long thought")
	require.NoError(t, tm.api.SignOut(t.Context(), ana))
	b.see("#toast", "You are signed out")
	assert.Equal(t, "a long thought", b.eval(`() => document.querySelector("[data-send]").value`))
	b.eval(`() => (document.querySelector("[data-send]").value = "")`)
	b.see("h1", "Sign in with a link")
}

func TestARuleIsEditedAndRolledBack(t *testing.T) {
	tm := newTeam(t, withRules(settings{"name": "triage", "text": "Look into crashes.", "mode": "observe"}))
	tm.script(func(_ context.Context, t turn) *answer { return onWords(t, "it crashes", underRule("triage")) })
	tm.say(message{Channel: bugs, User: ben, Text: "it crashes"})
	b := tm.browse(machine.Operator)
	inForce := func() config.Policy {
		p, err := tm.api.Policy(t.Context())
		require.NoError(t, err)
		return p.Policy
	}
	before := inForce()
	b.open("/events")
	b.see(".why", "Would have started a task")
	b.press("triage")
	b.see("#done", "Look into it")

	b.fill("[name=text]", "Look into crashes.\nAnd hangs.")
	b.fill("[name=repos]", "not a repo")
	b.press("Save")
	b.see(".problem", "is not owner/name")
	b.fill("[name=repos]", "acme/shop")
	b.press("Acts unasked")
	b.press("Save")
	b.see("#rules", "And hangs.")
	assert.Equal(t, config.Rule{
		Name: "triage", Text: "Look into crashes.\nAnd hangs.", Mode: config.On, Repos: []string{"acme/shop"},
	}, inForce().Rules[0])

	b.press("History")
	b.see("#version-2 .add", "And hangs.")
	b.press("Roll back to this")
	b.press("Yes")
	b.see("#version-3", "Back to version 1")
	assert.Equal(t, before, inForce())
}

func TestMarkupFromOutsideStaysText(t *testing.T) {
	const markup = `<script>document.title="ran"</script><img src=x onerror="document.title='ran'"> ` +
		`[link](javascript:document.title='ran') ![image](/pixel)`
	tm := newTeam(t)
	require.NoError(t, os.WriteFile(filepath.Join(tm.root, "markup"), []byte(markup), 0o600))
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "run: "); heard && t.IsRouter() {
			return do(scripted.Use("dispatch", args{"triggers": []string{line.ID}, "title": markup, "brief": markup}))
		}
		return nil
	})
	asked := tm.ask(markup + " run: cat markup")
	tm.awaitPost(asked.Thread, "exit 0: <script>")
	b := tm.browse(machine.Operator)
	for _, path := range []string{
		"/", "/events", "/chat/" + asked.Thread, "/text/" + asked.ID, "/tasks/" + tm.tasks()[0].ID,
	} {
		b.open(path)
		b.see("main", `<script>document.title="ran"</script>`)
		assert.Equal(t, "0", b.eval(
			`() => document.querySelectorAll("main :is(script, img, [onerror], [href^='javascript' i])").length`), path)
		assert.True(t, strings.HasSuffix(b.eval(`() => document.title`), "superagent"), path)
	}
	b.press("cat markup")
	for _, place := range []string{"h1", ".message", ".output", ".report", ".post", "aside"} {
		b.see(place, "<script>")
	}
}
