package stories

import (
	"context"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
)

func TestAJoinPageKeepsItsCodeAndReplacesNoMachine(t *testing.T) {
	tm := newTeam(t)
	v, code := tm.signedIn(ana), regexp.MustCompile(`sajoin_[\w-]+`)
	for _, name := range []string{"u0ana-ноутбук", "u0ana-ноутбук-2"} {
		_, page := v.fetch("POST", "/machines", "name", "Ноутбук")
		path := "/machines/" + name + "/join"
		require.Regexp(t, code, page)
		assert.Equal(t, code.FindString(page), code.FindString(v.reads(path)), "a reload")
		assert.NotRegexp(t, code, tm.signedIn(ana).reads(path))
		assert.Equal(t, 404, tm.signedIn(ben).statusOf(path))
		assert.Contains(t, tm.newComputer("laptop", nil).must("join", code.FindString(page)), "as "+name+",")
		assert.Contains(t, v.reads(path), "It has joined")
	}
	tm.awaitMachine("u0ana-ноутбук", store.Offline)
	tm.script(func(_ context.Context, t turn) *answer {
		if line, heard := t.Heard("trigger", "one more"); heard {
			return do(scripted.Use("add_machine", args{"trigger": line.ID, "name": "ноутбук"}))
		}
		return nil
	})
	tm.requireOnly(tm.say(message{Channel: fakeslack.DM(ana), User: ana, Text: "one more"}), "call u0ana-ноутбук-3.")

	require.Equal(t, 200, v.submit("/machines/u0ana-ноутбук/revoke"))
	assert.Contains(t, v.reads("/machines"), "Revoked by u0ana")
	_, page := v.fetch("POST", "/machines", "name", "ноутбук")
	assert.Contains(t, page, "Connect u0ana-ноутбук<")
	again := tm.newComputer("again", nil)
	again.must("join", code.FindString(page))
	again.switchOn()
	tm.requireOnly(tm.mention(ana, "run: pwd"), again.root)

	tm.machineCommand("revoke", "u0ana-ноутбук")
	_, page = v.fetch("POST", "/machines", "name", "ноутбук")
	assert.Contains(t, page, "The operator revoked u0ana-ноутбук")
}
