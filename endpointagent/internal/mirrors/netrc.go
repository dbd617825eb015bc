package mirrors

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"superagent/endpointagent/internal/egress"
)

// withNetrc gives a mirror that has no credential the one that the owner's .netrc has for its host.
func (o Owner) withNetrc(m egress.Mirror) egress.Mirror {
	text, _ := os.ReadFile(cmp.Or(o.get("NETRC"), filepath.Join(o.get("HOME"), ".netrc")))
	var host, login, password string
	for words := strings.Fields(string(text)); len(words) > 1 && m.Authorization == ""; words = words[1:] {
		switch words[0] {
		case "machine", "default":
			host, login, password = words[1], "", ""
		case "login":
			login = words[1]
		case "password":
			password = words[1]
		}
		if (host == m.URL.Hostname() || host == m.URL.Host) && login != "" && password != "" {
			m.Authorization = egress.Basic(url.UserPassword(login, password))
		}
	}
	return m
}
