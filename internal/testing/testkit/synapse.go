package testkit

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

// SynapseName is the server's part of every id there.
const SynapseName = "synapse.test"

// synapseSettings keep it to loopback: it federates with nobody, and may call no address.
const synapseSettings = `
server_name: ` + SynapseName + `
listeners:
  - {port: %d, bind_addresses: [127.0.0.1], type: http, resources: [{names: [client], compress: false}]}
database: {name: sqlite3, args: {database: synapse.db}}
media_store_path: media
signing_key_path: signing.key
log_config: log.yaml
macaroon_secret_key: %s
report_stats: false
federation_domain_whitelist: []
trusted_key_servers: []
ip_range_blacklist: [0.0.0.0/0, "::/0"]
presence: {enabled: false}
# What no test reads is not kept up: the search index, statistics, and the directory of users.
enable_search: false
stats: {enabled: false}
update_user_directory_from_worker: nobody
gc_thresholds: [100000, 50, 50]
enable_registration: true
enable_registration_without_verification: true
bcrypt_rounds: 4
max_upload_size: 5M
rc_message: &plenty {per_second: 10000, burst_count: 10000}
rc_registration: *plenty
rc_room_creation: *plenty
rc_media_create: *plenty
rc_joins_per_room: *plenty
rc_login: {address: *plenty, account: *plenty}
rc_joins: {local: *plenty}
rc_invites: {per_room: *plenty, per_user: *plenty, per_issuer: *plenty}
`

const synapseLogging = `
version: 1
handlers: {console: {class: logging.StreamHandler}}
root: {level: WARNING, handlers: [console]}
`

// Synapse is a real Matrix homeserver on loopback.
type Synapse struct {
	URL string

	t           testing.TB
	binary, dir string
	process     *exec.Cmd
	ended       chan struct{}
}

// StartSynapse starts a server that ends with the test. It needs PyPI's matrix-synapse on PATH.
func StartSynapse(t testing.TB) *Synapse {
	t.Helper()
	binary, err := exec.LookPath("synapse_homeserver")
	if err != nil {
		Missing(t, "synapse_homeserver is not on PATH")
	}
	port, err := config.ReservePort(t.Context())
	require.NoError(t, err)
	s := &Synapse{URL: fmt.Sprint("http://127.0.0.1:", port), t: t, binary: binary, dir: t.TempDir()}
	seed := make([]byte, 32)
	_, _ = rand.Read(seed)
	for name, content := range map[string]string{
		"synapse.yaml": fmt.Sprintf(synapseSettings, port, rand.Text()),
		"log.yaml":     synapseLogging,
		"signing.key":  "ed25519 test " + base64.RawStdEncoding.EncodeToString(seed),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	}
	t.Cleanup(func() {
		s.Stop()
		if log, _ := os.ReadFile(filepath.Join(s.dir, "log")); t.Failed() {
			t.Logf("The end of Synapse's log:\n%s", log[max(0, len(log)-4000):])
		}
	})
	s.Start()
	return s
}

// Start starts a stopped server again, with the same port and data.
func (s *Synapse) Start() {
	s.t.Helper()
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(s.t, err)
	defer log.Close()
	process := exec.CommandContext(context.WithoutCancel(s.t.Context()), s.binary, "-c", "synapse.yaml")
	process.Dir, process.Stdout, process.Stderr = s.dir, log, log
	process.Env = []string{"PATH=" + os.Getenv("PATH")} // and so no proxy
	require.NoError(s.t, process.Start())
	ended := make(chan struct{})
	s.process, s.ended = process, ended
	go func() {
		_ = process.Wait()
		close(ended)
	}()
	for deadline := time.After(3 * time.Minute); !s.answers(); {
		select {
		case <-ended:
			s.t.Fatal("Synapse ended as it started")
		case <-deadline:
			s.t.Fatal("Synapse did not start")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s *Synapse) answers() bool {
	ctx, cancel := context.WithTimeout(s.t.Context(), 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/_matrix/client/versions", nil)
	require.NoError(s.t, err)
	answer, err := synapseClient.Do(request)
	return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
}

// Stop kills the server.
func (s *Synapse) Stop() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		<-s.ended
		s.process = nil
	}
}
