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

	"superagent/endpointagent/internal/egress"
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

var mavenVariable = regexp.MustCompile(`\$\{env\.(\w+)\}`)

func (o Owner) readMavenSettings(s *Settings) (own ownMavenSettings, err error) {
	file := filepath.Join(o.get("HOME"), ".m2", "settings.xml")
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return own, nil
	} else if err != nil {
		return own, err
	}
	s.uses(mavenVariable, text)
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = charset.NewReaderLabel
	if err := decoder.Decode(&own); err != nil {
		return own, fmt.Errorf("%s: %w", file, err)
	}
	return own, nil
}

func (o Owner) mavenValue(text string) string {
	return mavenVariable.ReplaceAllStringFunc(strings.TrimSpace(text), func(use string) string {
		return o.get(use[len("${env.") : len(use)-1])
	})
}

func (o Owner) mavenUser(l mavenLogin) (*url.Userinfo, error) {
	if l.Username == "" {
		return nil, nil
	}
	password, err := o.mavenPassword(o.mavenValue(l.Password))
	if err != nil {
		return nil, fmt.Errorf("maven: the login %q is not used: %w", l.ID, err)
	}
	return url.UserPassword(o.mavenValue(l.Username), password), nil
}

func (o Owner) mavenUpstream(own ownMavenSettings) (egress.Upstream, error) {
	for _, p := range own.Proxies {
		if strings.TrimSpace(p.Active) != "false" {
			user, err := o.mavenUser(p.mavenLogin)
			address := url.URL{
				Scheme: "http", Host: net.JoinHostPort(o.mavenValue(p.Host), cmp.Or(o.mavenValue(p.Port), "8080")),
				User: user,
			}
			return upstream(address.String(), strings.ReplaceAll(p.Except, "|", ",")), err
		}
	}
	return nil, nil
}

func (o Owner) maven(_ context.Context, s *Settings) error {
	own, err := o.readMavenSettings(s)
	if err != nil {
		return err
	}
	via, unread := o.mavenUpstream(own)
	repositories := own.Mirrors
	for _, profile := range own.Profiles {
		repositories = slices.Concat(repositories, profile.Repositories, profile.Plugins)
	}
	for _, r := range repositories {
		m, ok := parse(o.mavenValue(r.URL))
		if !ok || strings.TrimSpace(r.Blocked) == "true" {
			continue
		}
		i := slices.IndexFunc(own.Servers, func(l mavenLogin) bool {
			return strings.TrimSpace(l.ID) == strings.TrimSpace(r.ID)
		})
		if i >= 0 {
			user, err := o.mavenUser(own.Servers[i])
			unread = errors.Join(unread, err)
			if user != nil {
				m.Authorization = egress.Basic(user)
			}
		}
		m.Upstream, r.URL = via, m.URL.String()
		s.Mirrors = append(s.Mirrors, m)
	}
	var settings bytes.Buffer
	err = xml.NewEncoder(&settings).EncodeElement(own.mavenSettings,
		xml.StartElement{Name: xml.Name{Local: "settings"}})
	s.Files = append(s.Files, File{"maven/.m2/settings.xml", settings.Bytes()})
	return errors.Join(unread, err)
}

var mavenOffline = regexp.MustCompile(`Cannot access \S+ \((https?://[^)]+)\) in offline mode`)

// mavenDefault has Maven look for a plugin while offline.
func (o Owner) mavenDefault(ctx context.Context) []egress.Mirror {
	dir, err := os.MkdirTemp("", "maven")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir)
	said, _ := o.run(ctx, []string{"MAVEN_OPTS=" + o.get("MAVEN_OPTS") + " " + javaBriefly},
		"mvn", "--offline", "--batch-mode", "-Dmaven.repo.local="+dir, "probe:probe:1:probe")
	match := mavenOffline.FindSubmatch(said)
	if match == nil {
		return nil
	}
	m, ok := parse(string(match[1]))
	if !ok {
		return nil
	}
	own, _ := o.readMavenSettings(&Settings{})
	m.Upstream, _ = o.mavenUpstream(own) // Find has reported the error
	return []egress.Mirror{m}
}
