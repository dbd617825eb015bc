package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSettings(f *testing.F) {
	f.Add("data_dir: ~/x\nhttp: {addr: 'a:1'}\nmodel: {name: m, base_url: 'http://a', vision: true}\nbudgets: {day: " +
		"{money: 1.5}}\ntimezone: UTC")
	f.Add("people: [{name: Ana, slack: U1}]\npolicy: {filters: [{channel: C1, mode: candidate}], rules: [{name: r, " +
		"mode: observe}]}")
	f.Add("github: {token: t, repos: [a/b], poll: 30s}\nlocal_machine: {roots: [src], repos: [{name: a, copy: " +
		"['*']}], env: [A=b]}")
	f.Add(`{"temporal": {"history_events": 20}, "gateway": {"plain": true, "public_addr": "a:1"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"s.yaml", "s.json"} {
			s, err := Load(write(t, name, text), nil)
			if err != nil {
				require.NotEmpty(t, err.Error())
				continue
			}
			require.NoError(t, s.check(), "what was accepted stays acceptable")
			require.Contains(t, []string{Sandbox, Ask, Open}, s.LocalMachine.Mode)
			require.Positive(t, min(s.Models.Router.MaxCalls, s.Models.Task.MaxCalls, s.Models.Task.ContextTokens,
				s.LocalMachine.MaxJobs))
		}
	})
}
