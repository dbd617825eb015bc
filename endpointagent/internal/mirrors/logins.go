package mirrors

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// login matches a setting that may hold a credential. It errs towards yes, since a sandbox gets settings of its own.
var login = regexp.MustCompile(`(?i)\S@|token|password|_auth|credential|secret|private key`)

// hide keeps from commands those of some settings files that hold a credential.
func (s *Settings) hide(files ...string) {
	for _, file := range files {
		if text, _ := os.ReadFile(file); filepath.IsAbs(file) && login.Match(text) {
			s.Hide = append(s.Hide, file)
		}
	}
}

// knownFiles hides what can be found without asking a tool, which may be absent, or fail.
func (o Owner) knownFiles(s *Settings) {
	s.hide("/etc/pip.conf", "/etc/npmrc")
	for _, name := range []string{
		"NETRC", "PIP_CONFIG_FILE", "GOENV", "npm_config_userconfig", "npm_config_globalconfig",
	} {
		s.hide(o.get(name), o.get(strings.ToUpper(name)))
	}
}

// uses notes the variables to which a settings file refers, by a pattern whose group is the name.
func (s *Settings) uses(reference *regexp.Regexp, text []byte) {
	for _, match := range reference.FindAllSubmatch(text, -1) {
		s.Uses = append(s.Uses, string(match[1]))
	}
}

// Withholds reports whether a NAME=value may hold a mirror's credential, which is the proxy's to add.
func (s Settings) Withholds(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains(s.Uses, name) || Matters(name) && login.MatchString(variable)
}
