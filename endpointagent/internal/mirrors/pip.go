package mirrors

import (
	"context"
	"encoding/json"
	"html"
	"regexp"
	"strings"
)

// askPip prints the options of "pip install", since "pip config" leaves out the defaults.
const askPip = `import importlib.util, json, site
said = {"site": site.getusersitepackages(), "base": site.getuserbase()}
if importlib.util.find_spec("pip"):
    from pip._internal.commands import create_command
    from pip._internal.configuration import get_configuration_files
    o, _ = create_command("install").parse_args([])
    said.update(indexes=[o.index_url] + o.extra_index_urls, trusted=o.trusted_hosts, cert=o.cert, proxy=o.proxy)
    said.update(files=sum(get_configuration_files().values(), []))
print(json.dumps(said))`

var href = regexp.MustCompile(`href="(https?://[^"/]+)/[^"]*\.(?:whl|tar\.gz)[#?"]`)

func (o Owner) pip(ctx context.Context, s *Settings) error {
	out, err := o.run(ctx, nil, "python3", "-c", askPip)
	if err != nil {
		return err
	}
	var said struct {
		Indexes, Trusted, Files []string
		Cert, Proxy, Site, Base string
	}
	if err := json.Unmarshal(out, &said); err != nil {
		return err
	}
	s.PythonSite, s.PythonBase = said.Site, said.Base
	s.trust(said.Cert)
	s.hide(said.Files...)
	var indexes []string
	for _, index := range said.Indexes {
		m, ok := parse(index)
		if !ok {
			continue
		}
		indexes = append(indexes, m.URL.String())
		m = o.withNetrc(m)
		m.Upstream = upstream(said.Proxy, o.get("no_proxy", "NO_PROXY"))
		// Files are kept beside the index, or on a host that only a project's page names.
		above := m
		above.URL = m.URL.JoinPath("..")
		m.Listing, m.Links = "pip/", packageLinks
		s.Mirrors = append(s.Mirrors, m, above)
	}
	if len(indexes) > 0 {
		s.Env = append(s.Env, "PIP_INDEX_URL="+indexes[0], "PIP_EXTRA_INDEX_URL="+strings.Join(indexes[1:], " "),
			"PIP_TRUSTED_HOST="+strings.Join(said.Trusted, " "))
	}
	// The system's packages are read-only in a sandbox, so there is nothing to break.
	s.Env = append(s.Env, "PIP_BREAK_SYSTEM_PACKAGES=1", "PIP_DISABLE_PIP_VERSION_CHECK=1")
	// After an install pyenv rewrites its shims, and would fail because they are read-only.
	s.Files = append(s.Files, File{
		"pyenv/exec/no-rehash.bash", []byte("pyenv-rehash() { :; }; export -f pyenv-rehash\n"),
	})
	s.Env = append(s.Env, "PYENV_HOOK_PATH="+anyCache+"/pyenv")
	return nil
}

func packageLinks(page []byte) (links []string) {
	for _, match := range href.FindAllSubmatch(page, -1) {
		links = append(links, html.UnescapeString(string(match[1])))
	}
	return links
}
