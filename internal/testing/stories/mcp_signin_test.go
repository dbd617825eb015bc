package stories

import (
	"context"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/testing/standin/fakeoauth"
	"superagent/internal/testing/standin/scripted"
)

func TestAnMCPServerBehindOAuthWorksAcrossATokensExpiry(t *testing.T) {
	issuer := fakeoauth.New(t, fakeoauth.Options{Life: 3 * time.Second})
	tm := newTeam(t, settings{
		"local_machine.mcp": []args{{"name": "wiki", "url": issuer.Wiki(), "allow": []string{"read"}}},
	})
	awaitTool := func(name string) {
		tm.await(name, func() bool {
			return slices.ContainsFunc(tm.localProfile().Tools, func(t machine.Tool) bool { return t.Name == name })
		})
	}
	use := func(tool, want string) {
		tm.script(func(_ context.Context, t turn) *answer {
			switch {
			case !t.IsTask():
				return nil
			case t.Has("job", want):
				return do(scripted.Report("done", "Got "+want))
			case t.Has("job", ""):
				return &answer{Text: "Waiting."}
			}
			return do(scripted.Use(tool, args{}))
		})
		tm.awaitReply(tm.mention(ana, "run: look at the wiki"), "Got "+want)
	}
	awaitTool("mcp_wiki-needs-sign-in")
	use("mcp_wiki-needs-sign-in", "superagent mcp login wiki")

	login := exec.CommandContext(t.Context(), program(tm, "superagent"), "mcp", "login", "wiki", "--config", tm.file())
	terminal := fakeoauth.Person{Elsewhere: true}.Terminal(t)
	login.Stdin, login.Stdout, login.Stderr = terminal.In, terminal.Out, terminal.Out
	require.NoError(t, login.Run())
	awaitTool("mcp_wiki_read")
	use("mcp_wiki_read", "the page, for [redacted]")

	renewals, issued := issuer.Renewals(), issuer.Issued()
	tm.await("the token to expire", func() bool { return issuer.UserOf(issued[len(issued)-2]) == "" })
	use("mcp_wiki_read", "the page, for [redacted]")
	assert.Greater(t, issuer.Renewals(), renewals)
}
