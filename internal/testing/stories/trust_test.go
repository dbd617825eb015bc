package stories

import (
	"fmt"
	"testing"

	"github.com/go-rod/rod"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/console/api"
	"superagent/internal/machine"
	"superagent/internal/store"
)

// check is one thing that the console must get right.
type check struct {
	name string
	run  func(tab)
}

// TestTheConsoleCanBeTrusted has one browser visit two servers. The first only draws pages, of what the checks
// put in its store. On the second, agents work.
func TestTheConsoleCanBeTrusted(t *testing.T) {
	t.Parallel()
	people := settings{"people": []settings{{"name": "ana", "slack": ana}, {"name": "ben", "slack": ben}}}
	still := prepare(serial{t}, people, settings{"model.base_url": "", "model.name": "", "maintainers": []string{"ben"}})
	still.start("console")
	b := still.browse(machine.Operator)
	b.runChecks(t, emptyChecks, typingChecks, settingChecks, pageChecks, restartChecks)
	still.stop()

	silent := settings{"watchdog.channel": ""} // a notice could take a fault that is meant for another post
	b = tab{newTeam(serial{t}, people, watched, silent, withRules(settings{"name": "help", "text": "Help."})), b.page}
	b.script(workingScript)
	b.signInAs(machine.Operator)
	b.runChecks(t, workingChecks)
}

func (b tab) runChecks(t *testing.T, lists ...[]check) {
	whole := b.TB
	for _, list := range lists {
		for _, c := range list {
			t.Run(c.name, func(t *testing.T) {
				b.TB = t
				defer func() { b.TB = whole }()
				c.run(b)
			})
		}
	}
}

func (b tab) valueOf(selector string) string {
	return b.eval(`(selector) => document.querySelector(selector).value`, selector)
}

func (b tab) countOf(selector string) string {
	return b.eval(`(selector) => document.querySelectorAll(selector).length`, selector)
}

// lacks checks a page that is known to have loaded.
func (b tab) lacks(selector, words string) {
	b.Helper()
	assert.Equal(b, "false", b.eval(`(selector, words) =>
		[...document.querySelectorAll(selector)].some((e) => e.innerText.includes(words))`, selector, words),
		"%s shows %s", selector, words)
}

func (b tab) choose(selector, option string) {
	b.Helper()
	element, err := b.page.Timeout(patience).Element(selector)
	require.NoError(b, err)
	require.NoError(b, element.Select([]string{option}, true, rod.SelectorTypeText))
}

func (tm *team) policy() config.Policy {
	return read(tm, func(tx *store.Tx) config.Policy { return tx.Policies.Current().Policy.V })
}

// colleagueEdits changes the policy through the API.
func (tm *team) colleagueEdits(edit func(*config.Policy)) {
	p, err := tm.api.Policy(tm.Context())
	require.NoError(tm, err)
	edit(&p.Policy)
	_, err = tm.api.ChangePolicy(tm.Context(), api.PolicyChange{Base: p.Version, Policy: p.Policy})
	require.NoError(tm, err)
}

// filterField picks a field of the first row of filters.
func filterField(name string) string { return fmt.Sprintf(".filter:first-child [name=%s]", name) }
