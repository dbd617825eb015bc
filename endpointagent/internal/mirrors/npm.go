package mirrors

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"superagent/endpointagent/internal/egress"
)

var npmVariable = regexp.MustCompile(`\$\{(\w+)\??\}`)

func (o Owner) npm(ctx context.Context, s *Settings) error {
	out, err := o.run(ctx, nil, "npm", "config", "list", "--json", "--no-update-notifier", "--logs-max=0")
	if err != nil {
		return err
	}
	var said struct{ Registry, GlobalConfig, UserConfig string }
	if err := json.Unmarshal(out, &said); err != nil {
		return err
	}
	// npm prints nothing that holds a credential, so the rest comes from the files that it names.
	config := map[string]string{"registry": said.Registry}
	o.readNpmrc(s, said.GlobalConfig, config)
	o.readNpmrc(s, said.UserConfig, config)
	for _, variable := range o.Env {
		name, value, _ := strings.Cut(variable, "=")
		switch key, found := strings.CutPrefix(strings.ToLower(name), "npm_config_"); {
		case !found || value == "":
		case strings.HasPrefix(key, "//"):
			config[name[len("npm_config_"):]] = value
		default:
			config[strings.ReplaceAll(key, "_", "-")] = value
		}
	}
	s.trust(strings.Replace(config["cafile"], "~/", o.get("HOME")+"/", 1))
	via := upstream(cmp.Or(config["https-proxy"], config["proxy"]),
		cmp.Or(config["noproxy"], o.get("no_proxy", "NO_PROXY")))
	var npmrc string
	for _, key := range slices.Sorted(maps.Keys(config)) {
		m, ok := parse(config[key])
		switch {
		case ok && (key == "registry" || strings.HasSuffix(key, ":registry")):
			m.Upstream, m.Authorization = via, cmp.Or(m.Authorization, npmCredential(config, m.URL))
			s.Mirrors = append(s.Mirrors, m)
			npmrc += key + "=" + m.URL.String() + "\n"
		case npmLogin.MatchString(key):
			if m, ok := npmPlace(npmLogin.FindStringSubmatch(key)[1]); ok {
				m.Upstream, m.Authorization = via, npmCredential(config, m.URL)
				s.guessed = append(s.guessed, m)
			}
		case slices.Contains(npmCarried, key):
			npmrc += key + "=" + config[key] + "\n"
		}
	}
	s.Files = append(s.Files, File{"npmrc", []byte(npmrc)})
	s.Env = append(s.Env, "npm_config_userconfig="+anyCache+"/npmrc", "npm_config_update_notifier=false")
	return nil
}

// npmLogin matches the key of a login.
// Its place may be a registry that only a project names, or where one keeps its files.
var npmLogin = regexp.MustCompile(`^(//.+):(?:_authToken|_auth|username)$`)

// npmPlace takes //host/path to be HTTPS, unless it is on this computer.
func npmPlace(place string) (egress.Mirror, bool) {
	m, ok := parse("https:" + place)
	if ok {
		if t, _ := egress.TargetOf(m.URL); t.Loopback() {
			m.URL.Scheme = "http"
		}
	}
	return m, ok
}

// npmCarried are the other settings that decide what is installed, and what a lock file says of it.
var npmCarried = []string{
	"strict-ssl", "replace-registry-host", "omit-lockfile-registry-resolved", "ignore-scripts", "legacy-peer-deps",
	"min-release-age", "save-exact", "audit", "fund", "nodedir",
}

// readNpmrc adds a file's settings to config.
func (o Owner) readNpmrc(s *Settings, file string, config map[string]string) {
	text, _ := os.ReadFile(file)
	s.hide(file)
	s.uses(npmVariable, text)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = npmVariable.ReplaceAllStringFunc(line, func(use string) string {
			return o.get(strings.Trim(use, "${}?"))
		})
		key, value, found := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if comment := strings.IndexAny(value, ";#"); comment >= 0 && !strings.ContainsAny(value[:1], `"'`) {
			value = strings.TrimSpace(value[:comment])
		}
		value = strings.Trim(value, `"'`)
		switch {
		case !found || strings.IndexAny(key, ";#") == 0 || value == "null":
		case key == "ca" || key == "ca[]":
			s.Certificates = append(s.Certificates, strings.ReplaceAll(value, `\n`, "\n")+"\n"...)
		default:
			config[key] = value
		}
	}
}

// npmCredential looks from a registry's own path upwards, as npm does.
func npmCredential(config map[string]string, registry *url.URL) string {
	for place := "//" + registry.Host + strings.TrimSuffix(registry.Path, "/"); len(place) > 1; {
		get := func(key string) string { return cmp.Or(config[place+"/:"+key], config[place+":"+key]) }
		password, _ := base64.StdEncoding.DecodeString(get("_password"))
		switch {
		case get("_authToken") != "":
			return "Bearer " + get("_authToken")
		case get("_auth") != "":
			return "Basic " + get("_auth")
		case get("username") != "":
			return egress.Basic(url.UserPassword(get("username"), string(password)))
		}
		place = place[:strings.LastIndexByte(place, '/')]
	}
	return ""
}
