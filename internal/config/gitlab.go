package config

import "regexp"

// GitLab holds the settings of gitlab.com or, with a URL, of a self-managed GitLab. Repos may be in subgroups.
type GitLab Forge

var projectPath = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)+$`)

func (g GitLab) check(p *problems) {
	Forge(g).check(p, "gitlab", projectPath, "group/name or group/subgroup/name")
}

// Secrets are the values that no task may see.
func (g GitLab) Secrets() []string { return []string{g.Token, g.WebhookSecret} }
