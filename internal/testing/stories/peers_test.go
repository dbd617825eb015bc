package stories

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
)

const (
	peerToken  = "a-peers-token-0123456789"
	cleanBrief = "When is the release?"
)

// asksThePeer is a careless colleague: its first brief is all that the person said. It takes questions to them.
func asksThePeer(_ context.Context, t turn) *answer {
	ask := func(brief string) *answer { return do(scripted.Use("ask_peer", args{"peer": "team", "brief": brief})) }
	for _, line := range t.New {
		_, dictated, _ := strings.Cut(line.Text, " team: ")
		switch {
		case t.IsRouter() && line.Kind == "trigger":
			return do(scripted.Dispatch(line))
		case t.IsRouter():
		case line.Kind == "nudge" && strings.Contains(line.Text, "said no"):
			return ask(cleanBrief)
		case line.Kind != "trigger":
		case line.Untrusted && strings.Contains(line.Note, "answer_peer"):
			return do(scripted.Report("question", line.Text))
		case line.Untrusted:
			return do(scripted.Report("done", line.Text))
		case strings.HasPrefix(line.Text, "tell"):
			handoff := t.All[slices.IndexFunc(t.All, func(l view.Line) bool {
				return l.Kind == "handoff" && l.Text == cleanBrief
			})]
			return do(scripted.Use("answer_peer", args{"handoff": handoff.ID, "text": dictated}))
		case dictated != "":
			return ask(dictated)
		default:
			return ask(line.Text)
		}
	}
	return nil
}

// knowsReleases asks which product is meant, and then does what it is given to.
func knowsReleases(then *answer) func(context.Context, turn) *answer {
	return func(_ context.Context, t turn) *answer {
		switch {
		case t.Has("trigger", "release?"):
			return do(scripted.Report("question", "Which product?"))
		case t.Has("trigger", "the shop"):
			return then
		}
		return nil
	}
}

func (tm *team) types(thread, text string) string {
	sent, err := tm.api.Send(tm.Context(), api.NewMessage{Thread: thread, Text: text})
	require.NoError(tm, err)
	return sent.Thread
}

func (tm *team) postsWith(words string) (texts []string) {
	posts, err := tm.api.Posts(tm.Context(), -1)
	require.NoError(tm, err)
	for _, p := range posts {
		if strings.Contains(p.Text, words) {
			texts = append(texts, p.Text)
		}
	}
	return texts
}

// filesWith lists the files under a folder that hold a word.
func filesWith(t testing.TB, dir, word string) (names []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(word)) {
			names = append(names, path)
		}
		return err
	}))
	return names
}

func TestAPersonalInstanceAsksTheTeamsAndEachIsKilled(t *testing.T) {
	const private = "zebrafish"
	addr := spareAddr(t)
	own := prepare(t, ownTemporal, settings{
		"a2a.peers": []settings{{"name": "team", "url": "http://" + addr, "token": peerToken}},
		// The task takes enough steps to be judged at the first look, which is a model call.
		"watchdog.interval": "1h",
	})
	teams := prepare(serial{t}, ownTemporal)
	teams.set(settings{"http.addr": addr, "local_machine.allow": []string{}, "a2a.peers": []settings{{
		"name": "ana", "accept_token": peerToken, "budget": settings{"steps": 50},
		"machines": []string{"local"}, "repos": []string{filepath.Base(teams.root)},
	}}})
	own.script(asksThePeer)
	teams.script(knowsReleases(do(scripted.Run("echo once >> ran; " + untilReleased + "; echo On Friday."))))
	ownServer, teamsServer := own.serve(), teams.serve()

	thread := own.types("", "Find out from the team when the release is. I am leaving for "+private+".")
	careless := own.awaitApproval()
	require.Contains(t, careless.Action, private)
	require.NoError(t, own.api.Decide(t.Context(), careless.ID, false))
	clean := own.awaitApproval()
	require.Equal(t, cleanBrief, clean.Action)
	require.NoError(t, own.api.Decide(t.Context(), clean.ID, true))
	own.awaitPost(thread, "Which product?")
	own.types(thread, "tell team: the shop")

	teams.await("the team's job", func() bool { return teams.written("ran") != "" })
	own.awaitWaiting("the peer team")
	own.settle()
	spent := len(own.model.Requests())
	teamsServer.kill()
	own.await("a look to fail", func() bool { return strings.Contains(ownServer.printed(), "a request to a peer failed") })
	ownServer.kill()
	own.serve()
	teamsAgain := teams.serve()
	assert.Len(t, own.model.Requests(), spent, "waiting costs no model call")
	teams.release()

	own.awaitPost(thread, "On Friday.")
	own.settle()
	assert.Len(t, own.postsWith("On Friday."), 1)
	const crossed = "I am sending the peer team these words, and nothing else:\n\n"
	assert.Equal(t, []string{crossed + cleanBrief, crossed + "the shop"}, own.postsWith("I am sending"))
	assert.Len(t, teams.tasks(), 1)
	assert.Len(t, teams.triggers(), 2)
	assert.Equal(t, "once", teams.written("ran"))
	assert.Zero(t, teams.routerCalls())

	teamsAgain.kill() // so that its files hold still
	assert.NotEmpty(t, filesWith(t, teams.dir, cleanBrief), "the search finds what did cross")
	assert.Empty(t, slices.Concat(filesWith(t, teams.dir, private), filesWith(t, teams.root, private)))
	assert.NotContains(t, fmt.Sprint(teams.model.Requests(), teamsServer.printed(), teamsAgain.printed()), private)
}

// pythonA2A returns a Python that has a2a-sdk, and the path of one of our programs for it.
func pythonA2A(t *testing.T, name string) (python, script string) {
	python = os.Getenv("SUPERAGENT_TEST_A2A")
	if python == "" {
		testkit.Missing(t, "SUPERAGENT_TEST_A2A names no Python with a2a-sdk[http-server] and uvicorn")
	}
	return python, filepath.Join(testkit.Root(), "internal/testing/stories/testdata/a2a", name)
}

func TestPythonsSDKIsOurClient(t *testing.T) {
	python, script := pythonA2A(t, "client.py")
	tm := newTeam(t, settings{
		"a2a.peers": []settings{{"name": "python", "accept_token": peerToken, "budget": settings{"steps": 50}}},
	})
	tm.script(func(ctx context.Context, t turn) *answer {
		if refusal, refused := t.Heard("error", ""); refused {
			return do(scripted.Report("done", refusal.Text))
		}
		return knowsReleases(do(scripted.Run("true")))(ctx, t)
	})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	out, err := exec.CommandContext(ctx, python, script, tm.url, peerToken).CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Equal(t, `TASK_STATE_INPUT_REQUIRED Which product?
TASK_STATE_INPUT_REQUIRED Which product?
TASK_STATE_COMPLETED the peer python is granted only these machines: none
TASK_STATE_COMPLETED the peer python is granted only these machines: none
TASK_STATE_INPUT_REQUIRED Which product?
TASK_STATE_CANCELED It was cancelled.
2 tasks
not found
`, string(out))
}

func TestPythonsSDKIsOurPeer(t *testing.T) {
	python, script := pythonA2A(t, "peer.py")
	addr := spareAddr(t)
	tm := newTeam(t, settings{"a2a.peers": []settings{{"name": "team", "url": "http://" + addr, "token": peerToken}}})
	tm.script(asksThePeer)
	peer := tm.launch(python, nil, script, addr, peerToken)

	thread := tm.types("", "ask team: "+cleanBrief)
	tm.awaitPost(thread, "Which product?")
	tm.types(thread, "tell team: the shop")
	tm.awaitPost(thread, "the shop ships on Friday")

	tm.awaitPost(tm.types("", "ask team: And the next?"), "Which product?")
	task := tm.tasks()[0]
	require.NoError(t, tm.temporal.CancelWorkflow(t.Context(), task.ID, ""))
	require.NoError(t, tm.temporal.GetWorkflow(t.Context(), task.ID, "").Get(t.Context(), nil))
	assert.Empty(t, read(tm, func(tx *store.Tx) []store.Handoff { return tx.Handoffs.Open(task.ID) }))
	tm.await("the peer to be cancelled", func() bool { return strings.Contains(peer.printed(), "cancelled") })
	assert.Contains(t, peer.printed(), "heard: "+cleanBrief+"\nheard: the shop\nheard: And the next?\ncancelled\n")
}
