package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Secret is a value that commands get in the variable Name, and tasks never see.
type Secret struct {
	Name string `mapstructure:"name"`
	// It comes from one of these: the file's contents, the worker's own variable, or the value itself.
	File  string `mapstructure:"file"`
	Env   string `mapstructure:"env"`
	Value string `mapstructure:"value"`
	// Programs may have it. Each is a program, and optionally the arguments that must come first.
	Programs []string `mapstructure:"programs"`
}

// MCPServer is a source of tools: a program to start, or a URL.
type MCPServer struct {
	Name    string   `mapstructure:"name"`
	Command string   `mapstructure:"command"`
	Args    []string `mapstructure:"args"`
	// Env holds NAME=value, and Secrets names secrets, for Command.
	Env     []string `mapstructure:"env"`
	Secrets []string `mapstructure:"secrets"`
	URL     string   `mapstructure:"url"`
	// Token names the secret that is sent to URL as a bearer token.
	Token string `mapstructure:"token"`
	// Allow lists the tools that need no approval, or "*".
	Allow []string `mapstructure:"allow"`
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// serverName has no underscore, which parts it from a tool's name.
	serverName = regexp.MustCompile(`^[A-Za-z0-9-]{1,24}$`)
)

func (p *problems) variables(key string, pairs []string) {
	for i, pair := range pairs {
		name, _, found := strings.Cut(pair, "=")
		p.unless(found && variableName.MatchString(name), fmt.Sprintf("%s[%d]", key, i), "it must be NAME=value")
	}
}

func (m *Machine) secretNamed(name string) int {
	return slices.IndexFunc(m.Secrets, func(s Secret) bool { return s.Name == name })
}

func (m *Machine) checkSecrets(p *problems, prefix string) {
	for i, s := range m.Secrets {
		key := fmt.Sprintf("%ssecrets[%d]", prefix, i)
		p.unless(variableName.MatchString(s.Name) && m.secretNamed(s.Name) == i, key+".name",
			"it must suit a variable, and be used once")
		sources := slices.DeleteFunc([]string{s.File, s.Env, s.Value}, func(source string) bool { return source == "" })
		p.unless(len(sources) == 1, key, "it needs one of file, env and value")
		p.unless(s.File == "" || filepath.IsAbs(s.File), key+".file", "it must start with / or ~/")
		for _, program := range s.Programs {
			name, _, _ := strings.Cut(strings.TrimSpace(program), " ")
			p.unless(filepath.IsAbs(name) || name != "" && !strings.Contains(name, "/"),
				key+".programs", "%q is not a name on the PATH or an absolute path", program)
		}
	}
}

func (m *Machine) checkMCP(p *problems, prefix string) {
	for i, s := range m.MCP {
		key := fmt.Sprintf("%smcp[%d]", prefix, i)
		first := slices.IndexFunc(m.MCP, func(other MCPServer) bool { return other.Name == s.Name })
		p.unless(serverName.MatchString(s.Name) && first == i, key+".name",
			"it must be up to 24 letters, digits and hyphens, and be used once")
		p.unless((s.Command == "") != (s.URL == ""), key, "it needs either command or url")
		p.url(key+".url", s.URL)
		p.variables(key+".env", s.Env)
		for _, name := range append([]string{s.Token}, s.Secrets...) {
			p.unless(name == "" || m.secretNamed(name) >= 0, key, "it names a secret that is not under secrets")
		}
	}
}
