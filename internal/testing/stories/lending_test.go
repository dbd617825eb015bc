package stories

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/setup"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

// sharedComputer has no checkout and no git credentials.
func (h *hub) sharedComputer() *computer {
	return h.joinComputer("rig", machine.Operator, settings{"allow": []string{machine.Everyone}, "roots": []string{}})
}

func (h *hub) doctorOnLending() setup.Finding {
	findings := setup.Examine(h.Context(), h.config())
	return findings[slices.IndexFunc(findings, func(f setup.Finding) bool { return f.Subject == "machines.lend_git" })]
}

// textUnder joins all the files under a folder.
func textUnder(t *testing.T, dir string) string {
	var all strings.Builder
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) && path != dir { // a temporary folder may have gone
			return nil
		}
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path) // and so may a file
			all.Write(text)
		}
		return err
	}))
	return all.String()
}

func TestASharedMachineClonesAndPushesWithABorrowedCredential(t *testing.T) {
	h := prepareHub(t, settings{"machines.lend_git": []string{"rig"}})
	h.set(settings{"github.token": "", "github.app_id": fakegithub.AppID, "github.private_key": h.github.PrivateKey()})
	server := h.serve()
	rig := h.sharedComputer()
	daemon := rig.switchOn()
	h.plan(func(view.Line) toolCalls {
		begin := toolCalls{scripted.Use("checkout", args{}), scripted.Run("(env; git config --list) > $HOME/seen")}
		return slices.Concat(begin, pushWord("A"), toolCalls{openPull("Say A", "It says so.")})
	})
	h.propose()
	task := h.tasks()[0]
	assert.Equal(t, "rig", task.Machine)
	assert.Equal(t, "A", h.repo.File(h.head(), "word"))
	assert.Equal(t, setup.OK, h.doctorOnLending().Verdict)

	everywhere := map[string]string{
		"the machine's files": textUnder(t, rig.dir), "the machine's log": daemon.printed(),
		"the server's files": textUnder(t, h.dir), "the server's log": server.printed(),
		"the history": h.historyText(task.ID), "the prompts": fmt.Sprint(h.model.Requests()),
	}
	require.FileExists(t, filepath.Join(rig.dir, "seen"), "what a command saw is among the machine's files")
	require.Contains(t, server.printed(), "lent a git credential")
	pushes := 0
	for token, reach := range h.github.Tokens() {
		if len(reach.Permissions) > 0 && reach.CanPush() { // the server's own tokens name none
			pushes++
		}
		header := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
		for where, text := range everywhere {
			assert.False(t, strings.Contains(text, token) || strings.Contains(text, header), "a token is in %s", where)
		}
	}
	assert.Equal(t, 1, pushes, "only the push could write")
}

func TestAMachineThatIsLentNothingSaysWhyAndCanUseItsOwnCredentials(t *testing.T) {
	h := prepareHub(t, settings{"gateway.addr": spareAddr(t)})
	h.start()
	rig := h.sharedComputer()
	rig.switchOn()
	h.plan(func(trigger view.Line) toolCalls {
		if strings.Contains(trigger.Text, "just look") {
			return toolCalls{scripted.Use("checkout", args{})}
		}
		return nil
	})
	h.mention(ana, "just look")
	h.awaitTurn(turn.IsTask, "job", "the operator has not put rig in machines.lend_git")
	h.rest()

	h.restart(settings{"machines.lend_git": []string{"rig"}})
	h.mention(ana, "just look again")
	h.awaitTurn(turn.IsTask, "job", "it is never lent; the operator must set up a GitHub App")
	assert.Equal(t, setup.Warning, h.doctorOnLending().Verdict)
	h.rest()

	helper := "!f() { echo username=rig; echo password=" + fakegithub.Token + "; }; f"
	gitconfig := fmt.Appendf(nil, "[credential]\nhelper = %q\n", helper)
	require.NoError(t, os.WriteFile(filepath.Join(rig.dir, ".gitconfig"), gitconfig, 0o600))
	h.propose()
	assert.Equal(t, "A", h.repo.File(h.head(), "word"))
}
