package config

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) {
	for _, v := range vendors {
		_ = os.Unsetenv(v.variable)
	}
	m.Run()
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAFlagBeatsAVariableBeatsTheFile(t *testing.T) {
	file := write(t, "s.yaml", "data_dir: here\nhttp: {addr: 'file:1', token: file}\nlocal_machine: {roots: [src]}")
	t.Setenv("SUPERAGENT_HTTP_ADDR", "variable:1")
	t.Setenv("SUPERAGENT_HTTP_TOKEN", "variable")
	t.Setenv("SUPERAGENT_LOCAL_MACHINE_ALLOW", "U1,U2")
	t.Setenv("TEMPORAL_ADDRESS", "stray:7233")
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddFlags(flags)
	require.NoError(t, flags.Parse([]string{"--addr=flag:1", "--repo=/repo"}))
	s, err := Load(file, flags)
	require.NoError(t, err)
	assert.Equal(t, HTTP{Addr: "flag:1", Token: "variable"}, s.HTTP)
	assert.Equal(t, []string{"U1", "U2"}, s.LocalMachine.Allow)
	assert.Equal(t, []string{"/repo", filepath.Join(filepath.Dir(file), "src")}, s.LocalMachine.Roots)
	assert.Equal(t, filepath.Join(filepath.Dir(file), "here"), s.DataDir)
	assert.Empty(t, s.Temporal.Address)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "policy:\n  filters:\n    - {channel: C1, mode: ignore}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"bom.yaml": "\ufeff" + clean, "crlf.yml": strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf16.yaml": utf16, "upper.yaml": strings.ToUpper(clean),
		"tabs.json": "\ufeff{\n\t\"Policy\": {\"filters\": [{\"channel\": \"C1\", \"mode\": \"ignore\"}]}}",
	} {
		s, err := Load(write(t, name, text), nil)
		require.NoError(t, err, name)
		assert.Equal(t, []Filter{{Channel: "C1", Mode: "ignore"}}, s.Policy.Filters, name)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"modl: {name: x}": "modl",
		"policy: {filters: [{chanel: C, mode: ignore}]}": "policy.filters[0].chanel",
		"policy: {filters: [{mode: quiet}]}":             "policy.filters[0].mode",
		"local_machine: {max_jobs: many}":                "local_machine.max_jobs",
		"local_machine: {mode: sandbx}":                  "local_machine.mode",
		"model: {base_url: 'localhost:1', name: x}":      "model.base_url",
		"model: {base_url: 'http://localhost:1'}":        "model.name",
		"http: {addr: 8080}":                             "http.addr",
		"http:\n\taddr: x":                               "line 2",
		strings.Repeat("#", 2<<20):                       "over the limit",
	} {
		_, err := Load(write(t, "s.yaml", text), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestAVendorsKeyIsEnoughAndGoesNowhereElse(t *testing.T) {
	t.Setenv("DEEPSEEK_API_KEY", "sk-vendor")
	s, err := Load(write(t, "s.yaml", "models: {watchdog: {base_url: 'http://localhost:1/v1', name: small}}"), nil)
	require.NoError(t, err)
	assert.Equal(t, "sk-vendor", s.Models.Router.APIKey)
	assert.True(t, s.Models.Task.Ready())
	assert.NotEqual(t, s.Models.Router.Name, s.Models.Task.Name)
	assert.Empty(t, s.Models.Watchdog.APIKey)

	s, err = Load(write(t, "s.yaml",
		"model: {base_url: 'http://a', api_key: k, name: m}\nmodels: {task: {base_url: 'http://b'}}"), nil)
	require.NoError(t, err)
	assert.Equal(t, "k", s.Models.Router.APIKey)
	assert.Empty(t, s.Models.Task.APIKey)
}

func TestOnlyDefaultPortsStepAside(t *testing.T) {
	busy, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer busy.Close()
	s := Server{
		HTTP: HTTP{Addr: busy.Addr().String()}, Gateway: Gateway{Addr: busy.Addr().String()},
		given: []string{"gateway.addr"},
	}
	s.StepPastBusyPorts()
	assert.NotEqual(t, busy.Addr().String(), s.HTTP.Addr)
	assert.Equal(t, busy.Addr().String(), s.Gateway.Addr)
}
