package mirrors

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"superagent/internal/egress"
)

// mavenSettings is the part of settings.xml that a sandbox gets.
type mavenSettings struct {
	Mirrors  []*mavenRepository `xml:"mirrors>mirror"`
	Profiles []struct {
		ID           string             `xml:"id"`
		Activation   *verbatim          `xml:"activation"`
		Repositories []*mavenRepository `xml:"repositories>repository"`
		Plugins      []*mavenRepository `xml:"pluginRepositories>pluginRepository"`
	} `xml:"profiles>profile"`
	Active []string `xml:"activeProfiles>activeProfile"`
}

type mavenRepository struct {
	ID        string    `xml:"id"`
	URL       string    `xml:"url"`
	MirrorOf  string    `xml:"mirrorOf,omitempty"`
	Blocked   string    `xml:"blocked,omitempty"`
	Releases  *verbatim `xml:"releases"`
	Snapshots *verbatim `xml:"snapshots"`
}

type verbatim struct {
	XML string `xml:",innerxml"`
}

// ownMavenSettings is all that is read of the owner's.
type ownMavenSettings struct {
	mavenSettings
	Servers []mavenLogin `xml:"servers>server"`
	Proxies []struct {
		mavenLogin
		Active string `xml:"active"`
		Host   string `xml:"host"`
		Port   string `xml:"port"`
		Except string `xml:"nonProxyHosts"`
	} `xml:"proxies>proxy"`
}

type mavenLogin struct {
	ID       string `xml:"id"`
	Username string `xml:"username"`
	Password string `xml:"password"`
}

var mavenVariable = regexp.MustCompile(`\$\{env\.\w+\}`)

func (o Owner) readMavenSettings() (own ownMavenSettings, err error) {
	file, err := os.Open(filepath.Join(o.get("HOME"), ".m2", "settings.xml"))
	if errors.Is(err, fs.ErrNotExist) {
		return own, nil
	} else if err != nil {
		return own, err
	}
	defer file.Close()
	decoder := xml.NewDecoder(file)
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&own); err != nil {
		return own, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return own, nil
}

func (o Owner) mavenValue(text string) string {
	return mavenVariable.ReplaceAllStringFunc(strings.TrimSpace(text), func(use string) string {
		return o.get(use[len("${env.") : len(use)-1])
	})
}

func (o Owner) mavenUser(l mavenLogin) *url.Userinfo {
	if l.Username == "" {
		return nil
	}
	return url.UserPassword(o.mavenValue(l.Username), o.mavenValue(l.Password))
}

func (o Owner) mavenUpstream(own ownMavenSettings) egress.Upstream {
	for _, p := range own.Proxies {
		if strings.TrimSpace(p.Active) != "false" {
			host := net.JoinHostPort(o.mavenValue(p.Host), cmp.Or(o.mavenValue(p.Port), "8080"))
			address := url.URL{Scheme: "http", Host: host, User: o.mavenUser(p.mavenLogin)}
			return upstream(address.String(), strings.ReplaceAll(p.Except, "|", ","))
		}
	}
	return nil
}

// maven gives Java a home in the cache, which moves both the settings and the downloads there.
func (o Owner) maven(_ context.Context, s *Settings) error {
	options := []string{"-Duser.home=" + filepath.Join(o.Cache, "maven")}
	for option := range strings.FieldsSeq(o.get("MAVEN_OPTS")) {
		if strings.HasPrefix(option, "-Djavax.net.ssl.trustStore") || strings.HasPrefix(option, "-X") {
			options = append(options, option)
		}
		if store, found := strings.CutPrefix(option, "-Djavax.net.ssl.trustStore="); found {
			s.Show = append(s.Show, store)
		}
	}
	s.Env = append(s.Env, "MAVEN_OPTS="+strings.Join(options, " "), "MAVEN_USER_HOME="+filepath.Join(o.Cache, "maven", ".m2"))
	own, err := o.readMavenSettings()
	if err != nil {
		return err
	}
	repositories := own.Mirrors
	for _, profile := range own.Profiles {
		repositories = slices.Concat(repositories, profile.Repositories, profile.Plugins)
	}
	for _, r := range repositories {
		m, ok := parse(o.mavenValue(r.URL))
		if !ok || strings.TrimSpace(r.Blocked) == "true" {
			continue
		}
		for _, server := range own.Servers {
			if user := o.mavenUser(server); user != nil && strings.TrimSpace(server.ID) == strings.TrimSpace(r.ID) {
				m.Authorization = egress.Basic(user)
			}
		}
		m.Upstream, r.URL = o.mavenUpstream(own), m.URL.String()
		if m.Authorization != "" { // Java would not trust the proxy to speak for it
			r.URL = m.Relayed()
		}
		s.Mirrors = append(s.Mirrors, m)
	}
	var settings bytes.Buffer
	err = xml.NewEncoder(&settings).EncodeElement(own.mavenSettings, xml.StartElement{Name: xml.Name{Local: "settings"}})
	s.Files = append(s.Files, File{"maven/.m2/settings.xml", settings.Bytes()})
	return err
}

var mavenOffline = regexp.MustCompile(`Cannot access \S+ \((https?://[^)]+)\) in offline mode`)

// mavenDefault has Maven look for a plugin while offline.
func (o Owner) mavenDefault(ctx context.Context) []egress.Mirror {
	dir, err := os.MkdirTemp("", "maven")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir)
	said, _ := o.run(ctx, nil, "mvn", "--offline", "--batch-mode", "-Dmaven.repo.local="+dir, "probe:probe:1:probe")
	match := mavenOffline.FindSubmatch(said)
	if match == nil {
		return nil
	}
	m, ok := parse(string(match[1]))
	if !ok {
		return nil
	}
	own, _ := o.readMavenSettings()
	m.Upstream = o.mavenUpstream(own)
	return []egress.Mirror{m}
}
