package mirrors

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
)

// goVariables say where Go finds modules, and what it checks them against.
var goVariables = []string{"GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOINSECURE", "GOFLAGS"}

var goProxyEntry = regexp.MustCompile(`([^,|]+)([,|]?)`)

func (o Owner) golang(ctx context.Context, s *Settings) error {
	out, err := o.run(ctx, nil, "go", "env", "-json")
	if err != nil {
		return err
	}
	var env map[string]string
	if err := json.Unmarshal(out, &env); err != nil {
		return err
	}
	downloaded := filepath.Join(env["GOMODCACHE"], "cache", "download")
	env["GOPROXY"] = o.goProxies(s, env["GOPROXY"], downloaded)
	// GOSUMDB is a name, which may be followed by +key and by an address.
	if words := strings.Fields(env["GOSUMDB"]); len(words) > 0 && words[0] != "off" {
		name, _, _ := strings.Cut(words[0], "+")
		if m, ok := parse(cmp.Or(strings.Join(words[1:], ""), "https://"+name)); ok {
			s.Mirrors = append(s.Mirrors, m)
		}
	}
	for _, name := range goVariables {
		s.Env = append(s.Env, name+"="+env[name])
	}
	s.Show = append(s.Show, downloaded)
	s.hide(env["GOENV"])
	return nil
}

// goProxies rewrites the owner's list. What they have downloaded comes after their mirrors, for when they are offline.
func (o Owner) goProxies(s *Settings, list, downloaded string) string {
	var before, last string
	for _, entry := range goProxyEntry.FindAllStringSubmatch(list, -1) {
		address, separator := strings.TrimSpace(entry[1]), cmp.Or(entry[2], ",")
		if address == "direct" || address == "off" {
			last = "," + address
			break
		}
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		if m, ok := parse(address); ok {
			s.Mirrors = append(s.Mirrors, o.withNetrc(m))
			address = m.Relayed()
		} else if folder, local := strings.CutPrefix(address, "file://"); local {
			s.Show = append(s.Show, folder)
		} else {
			continue
		}
		before += address + separator
	}
	if before != "" {
		before = before[:len(before)-1] + "|"
	}
	return before + "file://" + downloaded + last
}
