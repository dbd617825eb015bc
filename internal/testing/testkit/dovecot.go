package testkit

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

const dovecotBinary = "/usr/sbin/dovecot"

// dovecotSettings are for Dovecot 2.3, running as one user with no privileges.
const dovecotSettings = `
base_dir = %[1]s/run
state_dir = %[1]s/state
log_path = %[1]s/log
mail_location = maildir:%[1]s/mail
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
first_valid_uid = 1
default_login_user = %[2]s
default_internal_user = %[2]s
default_internal_group = %[3]s
%[5]s
userdb {
  driver = static
  args = uid=%[2]s gid=%[3]s home=%[1]s
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = %[4]d
  }
  inet_listener imaps {
    port = 0
  }
}
`

const (
	dovecotPassword = `
passdb {
  driver = static
  args = password=%s
}`
	dovecotTokens = `
auth_mechanisms = xoauth2
auth_failure_delay = 0
passdb {
  driver = oauth2
  mechanisms = xoauth2
  args = %s
}`
	dovecotIntrospection = `
introspection_mode = post
introspection_url = %s
username_attribute = username
active_attribute = active
active_value = true
`
)

// Dovecot is a real IMAP server on loopback, with one inbox that any user name opens.
type Dovecot struct {
	URL, Password string

	t         testing.TB
	dir, addr string
	process   *exec.Cmd
	uid, gid  int
}

// StartDovecot starts a server that ends with the test. It needs Debian's dovecot-imapd.
func StartDovecot(t testing.TB) *Dovecot {
	t.Helper()
	return startDovecot(t, func(d *Dovecot) string { return fmt.Sprintf(dovecotPassword, d.Password) })
}

// StartDovecotWithTokens starts one that takes only XOAUTH2, and asks at an address whose each token is (RFC 7662).
func StartDovecotWithTokens(t testing.TB, introspection string) *Dovecot {
	t.Helper()
	return startDovecot(t, func(d *Dovecot) string {
		return fmt.Sprintf(dovecotTokens, d.write("oauth2.conf", fmt.Sprintf(dovecotIntrospection, introspection)))
	})
}

func startDovecot(t testing.TB, passdb func(*Dovecot) string) *Dovecot {
	t.Helper()
	if _, err := os.Stat(dovecotBinary); err != nil {
		Missing(t, "dovecot-imapd is not installed")
	}
	owner, err := user.Current()
	if os.Getuid() == 0 { // Dovecot refuses to read mail as root
		owner, err = user.Lookup("nobody")
	}
	require.NoError(t, err)
	group, err := user.LookupGroupId(owner.Gid)
	require.NoError(t, err)
	port, err := config.ReservePort(t.Context())
	require.NoError(t, err)
	//nolint:usetesting // a test's own folder is closed to other users, and too long for a socket
	dir, err := os.MkdirTemp("", "dovecot")
	require.NoError(t, err)

	addr := fmt.Sprint("127.0.0.1:", port)
	d := &Dovecot{URL: "imap://" + addr, Password: rand.Text(), t: t, dir: dir, addr: addr}
	_, err = fmt.Sscan(owner.Uid+" "+owner.Gid, &d.uid, &d.gid)
	require.NoError(t, err)
	t.Cleanup(func() {
		d.Stop()
		if log, _ := os.ReadFile(filepath.Join(dir, "log")); t.Failed() {
			t.Logf("Dovecot's log:\n%s", log)
		}
		_ = os.RemoveAll(dir)
	})
	for _, folder := range []string{".", "mail", "mail/tmp", "mail/new", "mail/cur"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, folder), 0o700))
		require.NoError(t, os.Chown(filepath.Join(dir, folder), d.uid, d.gid))
	}
	d.write("dovecot.conf", fmt.Sprintf(dovecotSettings, dir, owner.Username, group.Name, port, passdb(d)))
	d.Start()
	return d
}

func (d *Dovecot) write(name, content string) string {
	path := filepath.Join(d.dir, name)
	require.NoError(d.t, os.WriteFile(path, []byte(content), 0o600))
	require.NoError(d.t, os.Chown(path, d.uid, d.gid))
	return path
}

// Start starts a stopped server again, with the same port and mail.
func (d *Dovecot) Start() {
	d.t.Helper()
	d.process = exec.CommandContext(context.WithoutCancel(d.t.Context()), dovecotBinary, "-F", "-c",
		filepath.Join(d.dir, "dovecot.conf"))
	d.process.Dir, d.process.Stderr = d.dir, os.Stderr
	d.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Getuid() == 0 {
		d.process.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(d.uid), Gid: uint32(d.gid)}
	}
	require.NoError(d.t, d.process.Start())
	require.Eventually(d.t, func() bool {
		conn, err := new(net.Dialer).DialContext(d.t.Context(), "tcp", d.addr)
		return err == nil && conn.Close() == nil
	}, 30*time.Second, 20*time.Millisecond, "Dovecot did not start")
}

// Stop ends the server and the sessions that it has forked.
func (d *Dovecot) Stop() {
	if d.process == nil || d.process.Process == nil {
		return
	}
	_ = syscall.Kill(-d.process.Process.Pid, syscall.SIGKILL)
	_ = d.process.Wait()
	_ = os.Remove(filepath.Join(d.dir, "run", "master.pid"))
	_ = os.Remove(filepath.Join(d.dir, "mail", "dovecot-uidlist.lock")) // a killed session's can stand for minutes
	d.process = nil
	require.Eventually(d.t, func() bool {
		l, err := new(net.ListenConfig).Listen(context.WithoutCancel(d.t.Context()), "tcp", d.addr)
		return err == nil && l.Close() == nil
	}, 30*time.Second, 20*time.Millisecond, "Dovecot did not give up its port")
}

// Deliver puts a mail in the inbox, whether or not the server runs.
func (d *Dovecot) Deliver(raw string) {
	now := time.Now()
	name := fmt.Sprintf("%d.M%06d.test", now.Unix(), now.Nanosecond()/1000)
	require.NoError(d.t, os.Rename(d.write("mail/tmp/"+name, raw), filepath.Join(d.dir, "mail", "new", name)))
}

// Renumber has a stopped server forget its indexes, so that the inbox gets a new UIDVALIDITY.
func (d *Dovecot) Renumber() {
	for _, pattern := range []string{"dovecot-uidlist", "dovecot*.index*"} {
		files, err := filepath.Glob(filepath.Join(d.dir, "mail", pattern))
		require.NoError(d.t, err)
		for _, file := range files {
			require.NoError(d.t, os.Remove(file))
		}
	}
}
