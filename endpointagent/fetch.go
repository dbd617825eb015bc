package endpointagent

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"superagent/endpointagent/internal/worktree"
	"superagent/internal/config"
	"superagent/internal/machine"
)

// checkFetch holds an address from the server to what the owner has allowed. Git would
// otherwise fetch for it whatever the owner can read, a folder of their own included.
func (a *Agent) checkFetch(name, address string) error {
	q := machine.Question{
		Reason: "May tasks fetch and read this repository with your git's credentials, from now on?",
		Action: fmt.Sprintf("fetch %s from\n%s", name, address), Repo: address,
	}
	if a.heedsServer(q) {
		return nil
	}
	allowed, err := a.control.Repos().List()
	if err != nil || slices.Contains(allowed, address) {
		return err
	}
	// The policy gives no host, so the first that the name is fetched from is kept.
	listed := slices.ContainsFunc(a.options.Policy.Repos, func(r config.Repo) bool {
		return strings.EqualFold(r.Name, name)
	})
	elsewhere := slices.ContainsFunc(allowed, func(other string) bool {
		return strings.EqualFold(worktree.NameOf(other), name)
	})
	if listed && !elsewhere && isWebAddressOf(name, address) {
		return a.control.Repos().Add(address)
	}
	return askFirst{q}
}

func isWebAddressOf(name, address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.RawQuery+u.Fragment == "" &&
		strings.EqualFold(strings.TrimSuffix(u.EscapedPath(), ".git"), "/"+name)
}
