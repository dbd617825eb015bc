package endpointagent

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/endpointagent/internal/mirrors"
	"superagent/internal/machine"
	"superagent/internal/testing/standin/fakemirror"
	"superagent/internal/testing/testkit"
)

// The proxy looks up a host that the owner has not named. No test may ask a name server.
func init() {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests have no name server")
	}}
	ownerLacks = func(tool string) bool { return !slices.Contains(strings.Fields(os.Getenv(ownersTools)), tool) }
}

// ownersTools is the variable that lists the tools which a machine may ask for their settings.
const ownersTools = "SUPERAGENT_TEST_OWNERS_TOOLS"

// behindProxy gives the owner some tools and a new home, from which the only way out is a proxy on loopback.
func behindProxy(t *testing.T, tools ...string) (mirror *fakemirror.Server, home string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			testkit.Missing(t, "no "+tool)
		}
	}
	mirror, home = fakemirror.New(), realPath(t.TempDir())
	t.Cleanup(mirror.Close)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if mirrors.Matters(name) && !slices.Contains(inherited, name) || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	t.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")))
	t.Setenv("HOME", home)
	t.Setenv(ownersTools, strings.NewReplacer("pip", "python3", "mvn", "mvn keytool").Replace(strings.Join(tools, " ")))
	t.Setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") // which halves Java's time to start
	t.Setenv("HTTP_PROXY", mirror.Proxy())
	t.Setenv("HTTPS_PROXY", mirror.Proxy())
	t.Setenv("GO_TELEMETRY_CHILD", "2") // or go leaves a child that writes in the home
	return mirror, home
}

func TestEachPackageManagerDownloadsAsTheOwnersWouldAndTasksShareTheCache(t *testing.T) {
	mirror, home := behindProxy(t, "npm", "go", "pip", "cargo", "mvn")
	const login, base = fakemirror.User + ":" + fakemirror.Password + "@", "https://" + fakemirror.Host
	require.NoError(t, writeFiles(home,
		mirrors.File{Name: "company.pem", Content: mirror.Certificate()},
		mirrors.File{
			Name: ".npmrc", Content: []byte("registry=" + base + "/npm/\r\ncafile=~/company.pem\r\n//" +
				fakemirror.Host + "/npm/:_authToken=${COMPANY_PASS}\r\n//" +
				fakemirror.Host + "/npm-files/:_authToken=${COMPANY_PASS}"),
		},
		mirrors.File{
			Name: ".config/go/env", Content: []byte("GOPROXY=" + base + "/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\n"),
		},
		mirrors.File{
			Name: ".netrc", Content: []byte(
				"machine " + fakemirror.Host + " login " + fakemirror.User + " password " + fakemirror.Password),
		},
		mirrors.File{
			Name:    ".config/pip/pip.conf",
			Content: []byte("[global]\nindex-url = https://" + login + fakemirror.Host + "/pypi/simple\n"),
		},
		mirrors.File{
			Name: ".cargo/config.toml", Content: []byte(
				"source.crates-io.replace-with = 'company'\nregistries.company.index = 'sparse+" + base + "/cargo/'\n" +
					"registries.company.token = '" + fakemirror.Password + "'"),
		},
		mirrors.File{
			Name: ".m2/settings.xml",
			Content: []byte(`<settings><mirrors><mirror><id>company</id><mirrorOf>*</mirrorOf><url>` + base +
				`/maven</url></mirror></mirrors>
<servers><server><id>company</id><username>` + fakemirror.User + `</username><password>` + fakemirror.Password +
				`</password></server></servers></settings>`),
		},
	))
	checkout, _ := project(t, `echo '{"dependencies": {"seven": "1.0.0"}}' > package.json
echo '{"lockfileVersion": 3, "packages": {"": {"dependencies": {"seven": "1.0.0"}}, "node_modules/seven": {"version": "1.0.0"}}}' > package-lock.json
printf 'module app\ngo 1.22\nrequire example.com/seven v1.0.0\n' > go.mod
printf 'package = {name = "app", version = "0.1.0"}\nlib.path = "a.txt"\ndependencies.seven = "1"\n' > Cargo.toml
echo '<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><packaging>pom</packaging>
<parent><groupId>example</groupId><artifactId>seven</artifactId><version>1</version></parent></project>' > pom.xml`)
	policy := sandboxOn(t, checkout)
	policy.Env = []string{"COMPANY_PASS=" + fakemirror.Password}
	r := newRig(t, policy)
	// where Cargo finds the owner's settings above it
	r.options.Policy.Workspace = filepath.Join(home, ".superagent", "workspace")
	r.restart()
	for _, task := range []string{"task_a", "task_b"} {
		r.beTask(task)
		assert.Equal(t, "7", r.run(`npm ci --no-audit --prefer-offline >/dev/null && node -p 'require("seven")'`))
		assert.Contains(t, r.run("go mod download && cat $GOMODCACHE/example.com/seven@v1.0.0/seven.go"), "N = 7")
		assert.Contains(t, r.run("cargo fetch && cat Cargo.lock"), "checksum")
		assert.Contains(t, r.run("mvn --batch-mode validate"), "BUILD SUCCESS")
		assert.Equal(t, "7", r.run("! python3 -c 'import seven' 2>/dev/null && pip install -q seven 2>/dev/null && "+
			"python3 -c 'import seven; print(seven.N)'"))
	}
	for _, file := range []string{".whl", ".tgz", ".zip", "/download", ".pom.sha1"} {
		assert.Equal(t, 1, mirror.Served(file), file)
	}

	// The count is taken inside, where nothing is masked.
	assert.Equal(t, "0",
		r.run("{ env; grep -rsh mirror-pass ~ $TMPDIR $XDG_CACHE_HOME/..; } | grep -c 'planted.mirror'; true"))
	status := func(words string) string { return r.run("curl -so /dev/null -w %{http_code} " + words) }
	assert.Equal(t, "200", status(base+"/npm/seven"))
	assert.Equal(t, "401", status("-X PUT "+base+"/npm/seven"), "no command publishes as the owner")
	assert.Equal(t, "401", status("--path-as-is "+base+"/npm/../admin"))
	r.confined = true
	assert.Equal(t, "401", status(base+"/npm/seven"))
	assert.Contains(t, r.fails(machine.RunTool, args{"command": "curl -fs " + fakemirror.Elsewhere}),
		"gets no other host")
}

func TestMavenUsesAProfilesRepositoryAndOneWhoseLoginIsAnotherTools(t *testing.T) {
	mirror, home := behindProxy(t, "mvn", "npm")
	const url, password = "<url>https://" + fakemirror.Host + "/maven</url>", fakemirror.Password
	// With central at the stand-in too, Maven knows no other host.
	const repositories = "<repositories><repository><id>central</id>" + url + "</repository></repositories>"
	const pom = `<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><packaging>pom</packaging>
<parent><groupId>example</groupId><artifactId>seven</artifactId><version>1</version></parent>`
	t.Setenv("SSL_CERT_FILE", filepath.Join(home, "company.pem"))
	t.Setenv("COMPANY_PASS", password)
	for name, files := range map[string][]mirrors.File{
		"profile": {
			{Name: "app/pom.xml", Content: []byte(pom + "</project>")}, {Name: ".m2/settings.xml", Content: []byte(
				`<settings><profiles><profile><id>work</id>` + repositories +
					`</profile></profiles><activeProfiles><activeProfile>work</activeProfile></activeProfiles>
<servers><server><id>central</id><username>` + fakemirror.User +
					`</username><password>${env.COMPANY_PASS}</password></server></servers></settings>`)},
		},
		"project": {
			{Name: "app/pom.xml", Content: []byte(pom + repositories + "</project>")},
			{Name: ".npmrc", Content: []byte("//" + fakemirror.Host + "/:_authToken=" + password)},
		},
	} {
		sh(t, home, "rm -rf .m2 .npmrc")
		require.NoError(t,
			writeFiles(home, append(files, mirrors.File{Name: "company.pem", Content: mirror.Certificate()})...))
		assert.Contains(t, newRig(t, sandboxOn(t, filepath.Join(home, "app"))).run("mvn --batch-mode validate"),
			"BUILD SUCCESS", name)
	}
}

func TestNoFileOrVariableShowsACommandAMirrorsCredential(t *testing.T) {
	mirror, home := behindProxy(t, "npm", "pip", "go", "curl")
	const index = "https://" + fakemirror.User + ":" + fakemirror.Password + "@" + fakemirror.Host + "/pypi/simple"
	var files []mirrors.File
	for name, text := range map[string]string{
		".cargo/config.toml":    "registries.company.token = 'planted'",
		"rust/credentials.toml": "registry.token = 'planted'",
		"rust/config":           "http.proxy = 'ana:planted@proxy.example.com'",
		"etc/npmrc":             "//npm.example.com/:_auth=planted", "etc/netrc": "machine a login b password planted",
		"etc/pip/pip.conf": "[global]\nindex-url = " + index, ".config/pip/pip.conf": "[global]\nindex-url = " + index,
		".config/go/env": "GOPROXY=" + index, "company.pem": string(mirror.Certificate()), "notes": "seen",
	} {
		files = append(files, mirrors.File{Name: name, Content: []byte(text)})
	}
	require.NoError(t, writeFiles(home, files...))
	t.Setenv("XDG_CONFIG_DIRS", home+"/etc")
	policy := sandboxOn(t, home)
	policy.Env = []string{
		"CARGO_HOME=" + home + "/rust", "NPM_CONFIG_GLOBALCONFIG=" + home + "/etc/npmrc",
		"NETRC=" + home + "/etc/netrc",
		"PIP_INDEX_URL=" + index, "PIP_CERT=" + home + "/company.pem",
		"CARGO_REGISTRY_TOKEN=planted", "ALL_PROXY=" + mirror.SOCKS(),
		"PIP_TIMEOUT=77", "GOCACHE=" + home + "/mine", "MAVEN_OPTS=-Dcolour=blue -Dhttps.proxyPassword=planted",
	}
	r := newRig(t, policy)
	// Only names come out, since the values would be masked.
	assert.Empty(t, r.run("env | grep planted | cut -d= -f1; grep -rls planted ~; true"))
	assert.Equal(t, "seen 77 "+home+"/mine -Dcolour=blue",
		r.run("echo $(cat ~/notes) $PIP_TIMEOUT $GOCACHE ${MAVEN_OPTS%% *}"))
	for _, name := range []string{".cargo/config.toml", ".config/pip/pip.conf", ".config/go/env"} {
		assert.Contains(t, r.fails(machine.ReadFileTool, args{"path": name}), "hidden")
	}
	r.run("pip install seven")

	// pip has cached the index, and may go straight to where that keeps its files.
	const wheel = "curl -fso /dev/null https://" + fakemirror.FilesHost + "/seven-1.0-py3-none-any.whl"
	r.confined, r.agent.fetching.found = true, time.Time{}
	r.run(wheel)
	r.restart()
	r.run(wheel)
}

func TestACommandCannotMakeTheWorkerWriteOutsideTheCache(t *testing.T) {
	t.Parallel()
	cache, outside := t.TempDir(), t.TempDir()
	sh(t, cache, "ln -s "+outside+"/file link; ln -s "+outside+" folder; mkfifo pipe")
	require.NoError(t, writeFiles(cache, mirrors.File{Name: "link", Content: []byte("a")},
		mirrors.File{Name: "pipe", Content: []byte("b")}))
	assert.Equal(t, "ab", sh(t, cache, "cat link pipe"))
	require.Error(t, writeFiles(cache, mirrors.File{Name: "folder/file"}))
	assert.Empty(t, sh(t, outside, "ls"))
}
