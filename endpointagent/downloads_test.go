package endpointagent

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/mirrors"
	"superagent/internal/standin/fakemirror"
	"superagent/internal/testkit"
)

// behindProxy gives the owner a new home, from which the only way out is a proxy on loopback.
func behindProxy(t *testing.T, tools ...string) (mirror *fakemirror.Server, home string) {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			testkit.Missing(t, "no "+tool)
		}
	}
	mirror, home = fakemirror.New(), realPath(t.TempDir())
	t.Cleanup(mirror.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); mirrors.Matters(name) && !slices.Contains(inherited, name) || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	t.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")))
	t.Setenv("HOME", home)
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
		mirrors.File{Name: ".npmrc", Content: []byte("registry=" + base + "/npm/\r\ncafile=~/company.pem\r\n//" + fakemirror.Host + "/npm/:_authToken=" + fakemirror.Password)},
		mirrors.File{Name: ".config/go/env", Content: []byte("GOPROXY=" + base + "/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\n")},
		mirrors.File{Name: ".netrc", Content: []byte("machine " + fakemirror.Host + " login " + fakemirror.User + " password " + fakemirror.Password)},
		mirrors.File{Name: ".config/pip/pip.conf", Content: []byte("[global]\nindex-url = https://" + login + fakemirror.Host + "/pypi/simple\n")},
		mirrors.File{Name: ".cargo/config.toml", Content: []byte("source.crates-io.replace-with = 'company'\nregistries.company.index = 'sparse+" + base + "/cargo/'")},
		mirrors.File{Name: ".cargo/credentials.toml", Content: []byte("registries.company.token = '" + fakemirror.Password + "'")},
		mirrors.File{Name: ".m2/settings.xml", Content: []byte(`<settings><mirrors><mirror><id>company</id><mirrorOf>*</mirrorOf><url>` + base + `/maven</url></mirror></mirrors>
<servers><server><id>company</id><username>` + fakemirror.User + `</username><password>` + fakemirror.Password + `</password></server></servers></settings>`)},
	))
	checkout, _ := project(t, `echo '{"dependencies": {"seven": "1.0.0"}}' > package.json
echo '{"lockfileVersion": 3, "packages": {"": {"dependencies": {"seven": "1.0.0"}}, "node_modules/seven": {"version": "1.0.0"}}}' > package-lock.json
printf 'module app\ngo 1.22\nrequire example.com/seven v1.0.0\n' > go.mod
printf 'package = {name = "app", version = "0.1.0"}\nlib.path = "a.txt"\ndependencies.seven = "1"\n' > Cargo.toml
echo '<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><packaging>pom</packaging>
<parent><groupId>example</groupId><artifactId>seven</artifactId><version>1</version></parent></project>' > pom.xml`)
	r := newRig(t, sandboxOn(t, checkout))
	for _, task := range []string{"task_a", "task_b"} {
		r.beTask(task)
		assert.Equal(t, "7", r.run(`npm ci --no-audit --prefer-offline >/dev/null && node -p 'require("seven")'`))
		assert.Contains(t, r.run("go mod download && cat $GOMODCACHE/example.com/seven@v1.0.0/seven.go"), "N = 7")
		assert.Contains(t, r.run("cargo fetch && cat Cargo.lock"), "checksum")
		assert.Contains(t, r.run("mvn --batch-mode validate"), "BUILD SUCCESS")
	}
	for _, file := range []string{".tgz", ".zip", "/download", ".pom.sha1"} {
		assert.Equal(t, 1, mirror.Served(file), file)
	}
	r.run("pip install seven")
	assert.Equal(t, "7", r.run("python3 -c 'import seven; print(seven.N)'"))

	// The count is taken inside, where nothing is masked.
	assert.Equal(t, "0", r.run("{ env; grep -rsh mirror-pass ~ $TMPDIR $XDG_CACHE_HOME/..; } | grep -c 'planted.mirror'; true"))
	status := func(words string) string { return r.run("curl -so /dev/null -w %{http_code} " + words) }
	assert.Equal(t, "200", status(base+"/npm/seven"))
	assert.Equal(t, "401", status("-X PUT "+base+"/npm/seven"), "no command publishes as the owner")
	assert.Equal(t, "401", status("--path-as-is "+base+"/npm/../admin"))
	r.confined = true
	assert.Equal(t, "401", status(base+"/npm/seven"))
	assert.Contains(t, r.fails(machine.RunTool, args{"command": "curl -fs " + fakemirror.Elsewhere}), "gets no other host")
}

func TestACommandCannotMakeTheWorkerWriteOutsideTheCache(t *testing.T) {
	cache, outside := t.TempDir(), t.TempDir()
	sh(t, cache, "ln -s "+outside+"/file link; ln -s "+outside+" folder; mkfifo pipe")
	require.NoError(t, writeFiles(cache, mirrors.File{Name: "link", Content: []byte("a")}, mirrors.File{Name: "pipe", Content: []byte("b")}))
	assert.Equal(t, "ab", sh(t, cache, "cat link pipe"))
	require.Error(t, writeFiles(cache, mirrors.File{Name: "folder/file"}))
	assert.Empty(t, sh(t, outside, "ls"))
}
