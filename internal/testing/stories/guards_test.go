package stories

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"superagent/internal/machine"
	"superagent/internal/temporal/cluster"
	"superagent/internal/testing/testkit"
)

// ports lists every address on which a process listens.
func (p *process) ports(t testing.TB) (addresses []string) {
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		testkit.Missing(t, "this system has no /proc")
	}
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.cmd.Process.Pid))
	for i, file := range files {
		files[i], _ = os.Readlink(file)
	}
	for line := range strings.Lines(string(table)) {
		if f := strings.Fields(line); f[3] == "0A" && slices.Contains(files, "socket:["+f[9]+"]") {
			port, err := strconv.ParseUint(strings.TrimPrefix(f[1], "0100007F:"), 16, 16)
			require.NoError(t, err, "it listens beyond loopback")
			addresses = append(addresses, fmt.Sprint("127.0.0.1:", port))
		}
	}
	return addresses
}

// answers reports whether a gRPC server lets a caller in.
func (tm *team) answers(address string, as credentials.TransportCredentials) bool {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(as))
	require.NoError(tm, err)
	defer conn.Close()
	_, err = health.NewHealthClient(conn).Check(tm.Context(), &health.HealthCheckRequest{})
	return status.Code(err) != codes.Unavailable
}

// showing trusts the server of one data folder, and shows the credentials of any others.
func (tm *team) showing(server string, folders ...string) credentials.TransportCredentials {
	own, err := cluster.Credential(server)
	require.NoError(tm, err)
	security := &tls.Config{RootCAs: x509.NewCertPool()}
	security.RootCAs.AppendCertsFromPEM([]byte(own.CA))
	for _, folder := range folders {
		credential, err := cluster.Credential(folder)
		require.NoError(tm, err)
		pair, err := tls.X509KeyPair([]byte(credential.Cert), []byte(credential.Key))
		require.NoError(tm, err)
		security.Certificates = append(security.Certificates, pair)
	}
	return credentials.NewTLS(security)
}

func TestTheEmbeddedTemporalLetsInOnlyItsOwn(t *testing.T) {
	tm := prepare(t, ownTemporal)
	server, data := tm.serve(), tm.config().DataDir
	announced := func(what string) string {
		return regexp.MustCompile(what + ` +(\S+:\d+)`).FindStringSubmatch(server.printed())[1]
	}
	ui := announced("Temporal UI")
	services := slices.DeleteFunc(server.ports(t), func(address string) bool {
		return slices.Contains([]string{tm.url, ui, "http://" + announced("Gateway")}, "http://"+address)
	})
	require.Len(t, services, 4, "the frontend, history, matching and worker")
	for _, address := range services {
		assert.True(t, tm.answers(address, tm.showing(data, data)), address)
		assert.False(t, tm.answers(address, insecure.NewCredentials()), address)
		assert.False(t, tm.answers(address, tm.showing(data)), address)
		assert.False(t, tm.answers(address, tm.showing(data, t.TempDir())), address)
	}
	for _, path := range []string{"/", "/api/v1/namespaces", "/render"} {
		assert.Contains(t, fetch(t, ui+path), "only the operator")
	}
	code, _ := tm.request("GET", "/metrics", http.Header{"X-Forwarded-For": {"127.0.0.1"}}, "")
	assert.Equal(t, http.StatusUnauthorized, code)

	tm.awaitPost(tm.ask("hello").Thread, "hello")
	b := tm.browse(machine.Operator)
	require.NoError(t, b.page.Navigate(ui+"/namespaces/"+tm.config().Temporal.Namespace+"/workflows"))
	b.see("table", "router/person:operator")

	if _, err := exec.LookPath("temporal"); err != nil {
		testkit.Missing(t, "Temporal's CLI is not installed")
	}
	cli := tm.launch("temporal", []string{"TEMPORAL_CONFIG_FILE=data/temporal.toml"}, "workflow", "list")
	require.NoError(t, cli.cmd.Wait())
	assert.Contains(t, cli.printed(), "router/person:operator")
}
