package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatCannotBeSeenInAFileIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"hide:\n\t- /a\n":                       "line 2, column 1 has a tab",
		"hide:\n  - /a\n  - /b\n \t- /c\n":      "line 4, column 2 has a tab",
		"# a\tb\nmode: ask\t# c\nhide:\n\t- /a": "line 4, column 1 has a tab",
		"mode:\u00a0ask\nmax_jobs: 2\n":         "line 1, column 6 has a no-break space",
		"mode:\u00a0ask\n":                      "line 1, column 6 has a no-break space",
		"http:\n\u00a0\u00a0addr: x\n":          "line 2, column 1 has a no-break space",
		"hide:\n  - /secret\u00a0\n":            "line 2, column 12 has a no-break space",
		"repos:\n- setup: |\n    npm\u00a0ci\n": "line 3, column 8 has a no-break space",
		"hide: ['/secret\u200b']\n":             "line 1, column 16 has an invisible character (U+200B)",
		"http:\n\u3000addr: x\n":                "line 2, column 1 has a special space (U+3000)",
		"allow: [“ana”]\n":                      "line 1, column 9 has a curly quote",
		"max_jobs: 2\nmode：ask\nnetwork: true":  "line 2, column 5 has a full-width ：",
		"max_jobs: 2\nmode:\xa0ask\n":           "line 2 is not UTF-8",
		"```yaml\nmode: ask\n```\n":             "line 1 is a Markdown code fence",
		"a: “b” c\nhide: [\n":                   "yaml: line 2",
		"# a\u00a0b\nmode: ask\nhide: [\n":      "yaml: line 3",
	} {
		file := write(t, "s.yaml", text)
		_, err := Load(file, nil)
		assert.ErrorContains(t, err, file+": "+want)
		_, err = LoadMachine(file)
		assert.ErrorContains(t, err, file+": "+want)
		_, err = ReadYAML(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
	for text, want := range map[string]string{
		"{\n\t\"mode\":\u00a0\"ask\"}":   "line 2, column 9 has a no-break space",
		"{\n\t\"hide\": [\"/a\u00a0\"]}": "line 2, column 14 has a no-break space",
		"{\n\t\"mode\": \"ask\",\n}":     "line 3: invalid character '}'",
	} {
		_, err := LoadMachine(write(t, "m.json", text))
		assert.ErrorContains(t, err, want)
	}
}

func TestProseAndQuotedValuesKeepTheirSpaces(t *testing.T) {
	s, err := Load(write(t, "s.yaml",
		"# à\u00a0voir\npeople: [{name: 山田\u3000太郎}]\nlocal_machine: {hide: ['/a\u202fb']}\n"+
			"policy:\n  rules: [{name: r, text: Vite\u00a0!}]\n  prompts:\n    chat: "+
			"|\n      “Oui”\u00a0:\n      \tnon\n"),
		nil)
	require.NoError(t, err)
	assert.Equal(t, "山田\u3000太郎", s.People[0].Name)
	assert.Equal(t, []string{"/a\u202fb"}, s.LocalMachine.Hide)
	assert.Equal(t, "Vite\u00a0!", s.Policy.Rules[0].Text)
	assert.Equal(t, "“Oui”\u00a0:\n\tnon\n", s.Policy.Prompts.Chat)
}

func TestASecretsFileLosesWhatCannotBeSeenAroundIt(t *testing.T) {
	for _, text := range []string{"\u200bkey\u00a0\r\n", "\xff\xfek\x00e\x00y\x00\n\x00"} {
		value, err := readValue(write(t, "key", text))
		require.NoError(t, err)
		assert.Equal(t, "key", value)
	}
}
