package mirrors

import (
	"cmp"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/endpointagent/internal/egress"
	"superagent/internal/testing/testkit"
)

// Nothing here dials: the tools are only asked.

// newOwner has some tools, and a home with no settings.
func newOwner(t *testing.T, tools ...string) Owner {
	t.Parallel()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			testkit.Missing(t, "no "+tool)
		}
	}
	home := t.TempDir()
	return Owner{Env: []string{
		"HOME=" + home, "MAVEN_OPTS=" + javaBriefly + " -Duser.home=" + home,
		"PATH=" + os.Getenv("PATH"), "JAVA_HOME=" + os.Getenv("JAVA_HOME"),
		"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup")),
	}}
}

func (o Owner) write(t *testing.T, name, text string) {
	path := filepath.Join(o.get("HOME"), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestCargoAndMavenTellTheirDefaultsUnlessTheOwnerHasReplacedThem(t *testing.T) {
	o := newOwner(t, "cargo", "mvn")
	found := o.Defaults(t.Context())
	require.Len(t, found, 2)
	assert.Equal(t, "https://index.crates.io/", found[0].URL.String())
	assert.Equal(t, "https://repo.maven.apache.org/maven2", found[1].URL.String())
	assert.Equal(t, []string{"https://files.example.com/crates/"},
		found[0].Links([]byte(`{"dl": "https://files.example.com/crates/{crate}"}`)))

	o.write(t, ".cargo/config.toml", "source.crates-io.replace-with = 'company'")
	assert.Empty(t, o.cargoDefault(t.Context()))
}

func TestAMavenPasswordIsDecryptedOrElseNotSent(t *testing.T) {
	o := newOwner(t, "mvn")
	encrypt := func(flag, text string) string {
		out, err := o.run(t.Context(), nil, "mvn", "--batch-mode", flag, text)
		require.NoError(t, err)
		return mavenEncrypted.FindString(string(out))
	}
	sent := func(password string) (string, error) {
		o.write(t, ".m2/settings.xml",
			`<settings><mirrors><mirror><id>company</id><url>https://mirror.example.com</url></mirror></mirrors>
<servers><server><id>company</id><username>ana</username><password>`+password+
				`</password></server></servers></settings>`)
		var s Settings
		err := o.maven(t.Context(), &s)
		require.Len(t, s.Mirrors, 1)
		return s.Mirrors[0].Authorization, err
	}
	const plain = "a {plain} one, of over two blocks"
	o.write(t, ".m2/settings-security.xml",
		"<settingsSecurity><master>"+encrypt("-emp", "master")+"</master></settingsSecurity>")
	encrypted := encrypt("-ep", plain)
	require.NotEmpty(t, encrypted)
	for _, password := range []string{plain, encrypted, "changed in May " + encrypted} {
		header, err := sent(password)
		require.NoError(t, err)
		assert.Equal(t, egress.Basic(url.UserPassword("ana", plain)), header)
	}
	for _, security := range []string{
		"", "<settingsSecurity><master>{" + strings.Repeat("A", 44) + "}</master></settingsSecurity>",
	} {
		o.write(t, ".m2/settings-security.xml", security)
		header, err := sent(encrypted)
		require.ErrorContains(t, err, `the login "company" is not used: its password cannot be decrypted`)
		assert.Empty(t, header)
	}
}

func TestEachPlaceForWhichNpmHasALoginIsAMirror(t *testing.T) {
	o := newOwner(t, "npm")
	o.Env = append(o.Env, "TEAM_PASS=two", "npm_config_//env.example.com/My_Feed/:_authToken=four")
	o.write(t, ".npmrc", `registry=http://old.example.com:8081/npm/
//old.example.com:8081/files/:_authToken=one
//git.example.com/projects/7/npm/:_authToken=${TEAM_PASS}
//localhost:4873/:_auth=three
//other.example.com/:always-auth=true`)
	var s Settings
	require.NoError(t, o.npm(t.Context(), &s))
	s.addGuessed()
	logins := map[string]string{}
	for _, m := range s.Mirrors {
		logins[m.URL.String()] = m.Authorization
	}
	assert.Equal(t, map[string]string{
		"http://old.example.com:8081/npm/": "", "http://old.example.com:8081/files/": "Bearer one",
		"https://git.example.com/projects/7/npm/": "Bearer two",
		"http://localhost:4873/":                  "Basic three", "https://env.example.com/My_Feed/": "Bearer four",
	}, logins)
	assert.Contains(t, s.Uses, "TEAM_PASS")
}
