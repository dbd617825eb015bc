package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// loadWithKeys loads settings with only these of the vendors' keys set, each to its own name.
func loadWithKeys(t *testing.T, settings string, variables ...string) Models {
	t.Helper()
	for _, v := range vendors {
		t.Setenv(v.variable, "")
	}
	for _, variable := range variables {
		t.Setenv(variable, variable)
	}
	s, err := Load(write(t, "s.yaml", settings), nil)
	require.NoError(t, err)
	return s.Models
}

func TestEachVendorsKeyNamesItsModels(t *testing.T) {
	for variable, want := range map[string][]string{
		"DEEPSEEK_API_KEY":  {"https://api.deepseek.com", "deepseek-flash", "deepseek-v4-pro"},
		"OPENAI_API_KEY":    {"https://api.openai.com/v1", "gpt-6-luna", "gpt-6-sol"},
		"ANTHROPIC_API_KEY": {"https://api.anthropic.com", "claude-haiku-5-5", "claude-sonnet-5-6"},
	} {
		m := loadWithKeys(t, "", variable)
		assert.Equal(t, want, []string{m.Task.BaseURL, m.Router.Name, m.Task.Name})
		assert.Equal(t, variable, m.Task.APIKey)
		assert.Contains(t, VendorKeys, variable)
	}
}

func TestOfSeveralKeysTheAddressOrTheOrderPicksOne(t *testing.T) {
	m := loadWithKeys(t, "models: {task: {base_url: 'https://api.anthropic.com/v1'}}",
		"ANTHROPIC_API_KEY", "OPENAI_API_KEY")
	assert.Equal(t, "OPENAI_API_KEY", m.Router.APIKey)
	assert.Equal(t, "ANTHROPIC_API_KEY", m.Task.APIKey)
}

func TestAnthropicsKeyAloneDoesNotUndoAChoice(t *testing.T) {
	local := Choice{BaseURL: "http://localhost:11434/v1", Name: "qwen3"}
	found := loadWithKeys(t, "", "ANTHROPIC_API_KEY").Task
	assert.Equal(t, found, found.Or(Choice{}, true))
	chosen := found.Or(local, true)
	assert.Equal(t, []string{local.BaseURL, "qwen3", ""}, []string{chosen.BaseURL, chosen.Name, chosen.APIKey})

	named := loadWithKeys(t, "model: {base_url: 'https://api.anthropic.com'}", "ANTHROPIC_API_KEY").Task
	assert.Equal(t, named, named.Or(local, true))
}

func TestAnthropicsKeyAloneGivesNoRoleAModelBesideATeamsOwnServer(t *testing.T) {
	const local = "{base_url: 'http://localhost:11434/v1', name: qwen3}"
	m := loadWithKeys(t, "models: {router: "+local+", task: "+local+"}", "ANTHROPIC_API_KEY")
	assert.Empty(t, m.Watchdog.BaseURL+m.Watchdog.APIKey+m.Task.APIKey)

	m = loadWithKeys(t, "models: {task: {base_url: 'https://api.anthropic.com'}}", "ANTHROPIC_API_KEY")
	assert.True(t, m.Router.Ready())
}

func TestAVendorsKeyGoesToEachFormOfItsAddressAndNoOther(t *testing.T) {
	for address, want := range map[string]string{
		"https://api.anthropic.com/v1/messages":      "ANTHROPIC_API_KEY",
		"https://api.openai.com/v1/chat/completions": "OPENAI_API_KEY",
		"http://api.openai.com/v1":                   "",
		"https://api.openai.com.example.org/v1":      "",
		"https://api.openai.co/v1":                   "",
	} {
		m := loadWithKeys(t, "model: {name: m, base_url: '"+address+"'}", "ANTHROPIC_API_KEY", "OPENAI_API_KEY")
		assert.Equal(t, want, m.Task.APIKey, address)
	}
}
