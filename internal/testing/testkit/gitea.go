package testkit

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

// giteaSettings keep it offline and quick.
const giteaSettings = `
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$16
[webhook]
ALLOWED_HOST_LIST = loopback
; It gives each one try, by default of five seconds.
DELIVER_TIMEOUT = 60
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// giteaAdmin makes the other accounts, and owns the organisations.
const giteaAdmin = "site-admin"

// giteaClient has its own connections. An httptest server that closes can break an empty answer on the default ones.
var giteaClient = &http.Client{Transport: &http.Transport{}}

// Gitea is a real Gitea on loopback. Tests that run at the same time can share one.
type Gitea struct {
	URL string

	dir, password string
	owner         *syscall.Credential
	process       *exec.Cmd
	mu            sync.Mutex
	tokens        map[string]string
}

// StartGitea starts one that ends with the test. It needs gitea on PATH.
func StartGitea(t testing.TB) *Gitea {
	t.Helper()
	if _, err := exec.LookPath("gitea"); err != nil {
		Missing(t, "gitea is not on PATH")
	}
	port, err := config.ReservePort(t.Context())
	require.NoError(t, err)
	//nolint:usetesting // a test's own folder is closed to other users
	dir, err := os.MkdirTemp("", "gitea")
	require.NoError(t, err)
	g := &Gitea{
		URL: fmt.Sprint("http://127.0.0.1:", port), dir: dir, password: rand.Text(), tokens: map[string]string{},
	}
	t.Cleanup(func() { g.stop(t) })
	settings := filepath.Join(dir, "app.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, dir, port), 0o600))
	if os.Getuid() == 0 { // Gitea refuses to run as root
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		g.owner = &syscall.Credential{}
		_, err = fmt.Sscan(nobody.Uid+" "+nobody.Gid, &g.owner.Uid, &g.owner.Gid)
		require.NoError(t, err)
		for _, path := range []string{dir, settings} {
			require.NoError(t, os.Chown(path, int(g.owner.Uid), int(g.owner.Gid)))
		}
	}
	for _, args := range []string{
		"migrate",
		"admin user create --admin --must-change-password=false --email admin@example.com --username " + giteaAdmin +
			" --password " + g.password,
	} {
		out, err := g.command(t.Context(), strings.Fields(args)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	log, err := os.Create(filepath.Join(dir, "output"))
	require.NoError(t, err)
	defer log.Close()
	g.process = g.command(context.WithoutCancel(t.Context()), "web")
	g.process.Stdout, g.process.Stderr = log, log
	require.NoError(t, g.process.Start())
	require.Eventually(t, func() bool {
		_, _, err := g.client(t, gitea.SetBasicAuth(giteaAdmin, g.password)).GetMyUserInfo()
		return err == nil
	}, 2*time.Minute, 50*time.Millisecond, "Gitea did not start")
	return g
}

func (g *Gitea) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "gitea", append(args, "--config", filepath.Join(g.dir, "app.ini"))...)
	cmd.Dir = g.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.dir, "GITEA_WORK_DIR=" + g.dir, "USER=git"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: g.owner}
	return cmd
}

func (g *Gitea) stop(t testing.TB) {
	if g.process != nil && g.process.Process != nil {
		_ = syscall.Kill(-g.process.Process.Pid, syscall.SIGKILL)
		_ = g.process.Wait()
	}
	if log, _ := os.ReadFile(filepath.Join(g.dir, "output")); t.Failed() {
		t.Logf("Gitea's log:\n%s", log)
	}
	_ = os.RemoveAll(g.dir)
}

func (g *Gitea) client(t testing.TB, signIn gitea.ClientOption) *gitea.Client {
	api, err := gitea.NewClient(g.URL, signIn, gitea.SetHTTPClient(giteaClient), gitea.SetGiteaVersion(""))
	require.NoError(t, err)
	return api
}

// Token returns an account's token, and makes the account if it is new.
func (g *Gitea) Token(t testing.TB, login string) string {
	t.Helper()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.tokens[login] != "" {
		return g.tokens[login]
	}
	if login != giteaAdmin {
		_, _, err := g.client(t, gitea.SetBasicAuth(giteaAdmin, g.password)).AdminCreateUser(gitea.CreateUserOption{
			Username: login, Email: login + "@example.com", Password: g.password, MustChangePassword: new(false),
		})
		require.NoError(t, err)
	}
	// These are the scopes that the guide asks for.
	scopes := []gitea.AccessTokenScope{"write:repository", "write:issue", "read:user", "read:organization"}
	if login == giteaAdmin {
		scopes = []gitea.AccessTokenScope{"all"}
	}
	token, _, err := g.client(t, gitea.SetBasicAuth(login, g.password)).
		CreateAccessToken(gitea.CreateAccessTokenOption{Name: "tests", Scopes: scopes})
	require.NoError(t, err)
	g.tokens[login] = token.Token
	return token.Token
}

// As returns the API as an account uses it, for what GiteaRepo does not offer.
func (g *Gitea) As(t testing.TB, login string) *gitea.Client {
	return g.client(t, gitea.SetToken(g.Token(t, login)))
}

// Admin returns the API as the site's administrator uses it.
func (g *Gitea) Admin(t testing.TB) *gitea.Client { return g.As(t, giteaAdmin) }

// AddRepo makes a public repository "org/name", with files in a first commit on main.
func (g *Gitea) AddRepo(t testing.TB, repo string, files map[string]string) *GiteaRepo {
	t.Helper()
	r := &GiteaRepo{t: t, site: g}
	r.Owner, r.Name, _ = strings.Cut(repo, "/")
	admin := g.Admin(t)
	g.mu.Lock() // Gitea fails one of two that make an organisation at once
	_, resp, err := admin.CreateOrg(gitea.CreateOrgOption{Name: r.Owner})
	g.mu.Unlock()
	if resp == nil || resp.StatusCode != http.StatusUnprocessableEntity { // it exists
		require.NoError(t, err)
	}
	_, _, err = admin.CreateOrgRepo(r.Owner, gitea.CreateRepoOption{Name: r.Name, DefaultBranch: "main"})
	require.NoError(t, err)
	r.commit("main", files)
	return r
}
