package stories

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	serverapi "go.temporal.io/server/common/api"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"superagent/internal/config"
	"superagent/internal/setup"
	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
	"superagent/internal/work"
	"superagent/workers"
)

const cloudHost, cloudKey = "temporal.test", "cloud-api-key"

var errUnauthorized = status.Error(codes.PermissionDenied, "Request unauthorized.")

// cloudAllows reports whether Write on one namespace is enough for a call to Temporal Cloud: it must be
// about that namespace, name it in a header, and not administer it. Every SDK's first call is the exception.
func cloudAllows(ctx context.Context, method, namespace string) bool {
	if method == workflowservice.WorkflowService_GetSystemInfo_FullMethodName {
		return true
	}
	about := serverapi.GetMethodMetadata(method)
	return about.Scope == serverapi.ScopeNamespace && about.Access != serverapi.AccessAdmin &&
		slices.Equal(metadata.ValueFromIncomingContext(ctx, "temporal-namespace"), []string{namespace})
}

// selfSigned writes NAME.pem and NAME.key beside the settings.
func (tm *team) selfSigned(name string) tls.Certificate {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(tm, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(tm, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(tm, err)
	file := filepath.Join(tm.dir, name)
	require.NoError(tm,
		os.WriteFile(file+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	require.NoError(tm,
		os.WriteFile(file+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	pair, err := tls.LoadX509KeyPair(file+".pem", file+".key")
	require.NoError(tm, err)
	return pair
}

// cloud puts TLS in front of the stories' Temporal, and wants the API key or else the certificate client.pem.
// A call that Temporal Cloud would refuse is refused, and fails the story.
func (tm *team) cloud(mutual bool) (address string) {
	security := &tls.Config{Certificates: []tls.Certificate{tm.selfSigned(cloudHost)}, ClientCAs: x509.NewCertPool()}
	if mutual {
		security.ClientAuth = tls.RequireAndVerifyClientCert
		security.ClientCAs.AddCert(tm.selfSigned("client").Leaf)
	}
	namespace := tm.config().Temporal.Namespace
	refuse := func(method string) error {
		tm.Errorf("Temporal Cloud would refuse %s", method)
		return errUnauthorized
	}
	otherService := func(_ any, stream grpc.ServerStream) error { // such as gRPC's health check, or the operator's
		method, _ := grpc.MethodFromServerStream(stream)
		return refuse(method)
	}
	admit := func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if !cloudAllows(ctx, info.FullMethod, namespace) {
			return nil, refuse(info.FullMethod)
		}
		if !mutual && !slices.Contains(metadata.ValueFromIncomingContext(ctx, "authorization"), "Bearer "+cloudKey) {
			return nil, errUnauthorized
		}
		resp, err := handle(ctx, req)
		return resp, serviceerror.ToStatus(err).Err()
	}
	proxy, err := client.NewWorkflowServiceProxyServer(client.WorkflowServiceProxyOptions{
		Client: tm.temporal.WorkflowService(), DisableHeaderForwarding: true,
	})
	require.NoError(tm, err)
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(security)),
		grpc.UnaryInterceptor(admit), grpc.UnknownServiceHandler(otherService))
	l := tm.listen()
	workflowservice.RegisterWorkflowServiceServer(server, proxy)
	go server.Serve(l) //nolint:errcheck // it ends with the story
	tm.Cleanup(func() {
		tm.stop()
		server.Stop()
	})
	return l.Addr().String()
}

func (tm *team) doctorOnTemporal() setup.Finding {
	findings := setup.Examine(tm.Context(), tm.config())
	return findings[slices.IndexFunc(findings, func(f setup.Finding) bool { return f.Subject == "Temporal" })]
}

func TestTemporalWithAnAPIKey(t *testing.T) {
	tm := prepare(t)
	tm.set(settings{
		"temporal.address": tm.cloud(false), "temporal.api_key": "wrong",
		"temporal.tls.ca_file": cloudHost + ".pem", "temporal.tls.server_name": cloudHost,
	})
	assert.Contains(t, tm.doctorOnTemporal().Detail, "unauthorized")
	tm.set(settings{"temporal.api_key": cloudKey})
	tm.start()
	tm.requireOnly(tm.mention(ana, "run: echo over-tls"), "over-tls")
	assert.Equal(t, setup.OK, tm.doctorOnTemporal().Verdict)
}

func TestEveryUseOfTemporalWorksWithAnAPIKey(t *testing.T) {
	tm := prepare(t, watched)
	tm.set(settings{
		"temporal.address": tm.cloud(false), "temporal.api_key": cloudKey,
		"temporal.tls.ca_file": cloudHost + ".pem", "temporal.tls.server_name": cloudHost,
	})
	tm.start()
	tm.joinComputer("laptop", ana, nil).switchOn()
	tm.requireOnly(tm.mention(ana, "run: echo on-a-laptop"), "on-a-laptop")

	tm.script(func(_ context.Context, t turn) *answer {
		return onWords(t, "every year", func(l view.Line) fakemodel.Call {
			return scripted.Use("schedule", args{"trigger": l.ID, "text": "Celebrate.", "cron": "0 9 1 1 *"})
		})
	})
	tm.awaitReply(tm.mention(ana, "every year"), "")
	schedule := tm.temporal.ScheduleClient().GetHandle(t.Context(), tm.schedules()[0].ID)
	tm.await("the schedule", func() bool {
		_, err := schedule.Describe(t.Context())
		return err == nil
	})

	tm.watchdogDoes(map[string]step{"the history": {"history", args{"workflow": "router"}}})
	tm.awaitReply(tm.tellWatchdog(ben, "read the history"), "WorkflowExecutionStarted")
	tm.awaitLooks(3) // and as many probes
	assert.Empty(t, tm.incidentsOf("outage"))
	assert.Equal(t, "ok\n", fetch(tm, tm.url+"/readyz"))
	assert.Contains(t, fetch(tm, tm.url+"/metrics"), "superagent_temporal_up 1")

	tm.stop()
	tm.tamper(work.Resync)
	tm.start()
	tm.await("the resync", func() bool {
		return read(tm, func(tx *store.Tx) string { return tx.Marks.Get(work.ResyncMark) }) == ""
	})
}

func TestTheProbeNeedsTheNamespaceButNoClaimOnIt(t *testing.T) {
	t.Parallel()
	_, unclaimed := newNamespace(t)
	require.Eventually(t, func() bool { return cluster.Ping(t.Context(), unclaimed) == nil }, patience, time.Second/10)

	settings := config.Temporal{Address: temporalAddress, Namespace: "never-created"}
	missing, err := cluster.Dial(settings, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	defer missing.Close()
	assert.ErrorContains(t, cluster.Ping(t.Context(), missing), "never-created")
}

func TestTemporalWithAClientCertificate(t *testing.T) {
	tm := prepare(t)
	tm.set(settings{
		"temporal.address": tm.cloud(true), "temporal.tls.ca_file": cloudHost + ".pem",
		"temporal.tls.server_name": cloudHost,
	})
	assert.Equal(t, setup.Failed, tm.doctorOnTemporal().Verdict)
	tm.set(settings{"temporal.tls.cert_file": "client.pem", "temporal.tls.key_file": "client.key"})
	tm.start()
	tm.requireOnly(tm.mention(ana, "run: echo over-mtls"), "over-mtls")
}

func TestTemporalFromItsOwnVariables(t *testing.T) {
	tm := prepare(t)
	address, namespace := tm.cloud(false), tm.config().Temporal.Namespace
	tm.set(settings{"temporal.address": "", "temporal.namespace": "default", "temporal.profile": "env"})
	tm.awaitServing(tm.launch(program(t, "superagent"), []string{
		"TEMPORAL_ADDRESS=" + address, "TEMPORAL_NAMESPACE=" + namespace, "TEMPORAL_API_KEY=" + cloudKey,
		"TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + cloudHost + ".pem", "TEMPORAL_TLS_SERVER_NAME=" + cloudHost,
	}, "serve"))
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	tm.awaitHistory("router", tm.triggers()[0].ID)
}

func TestATaskCannotReadTheTemporalProfile(t *testing.T) {
	tm := prepareSandbox(t)
	profile := filepath.Join(tm.dir, "temporal.toml")
	require.NoError(t,
		os.WriteFile(profile, []byte("[profile.prod]\napi_key = '"+cloudKey+"' # planted words\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(tm.root, "copy"), []byte("before "+cloudKey), 0o600))
	tm.set(settings{
		"temporal.address": tm.cloud(false), "temporal.profile": "prod",
		"local_machine.roots": []string{tm.root, tm.dir},
	})
	tm.awaitServing(tm.launch(program(t, "superagent"), []string{
		"TEMPORAL_CONFIG_FILE=temporal.toml", "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + cloudHost + ".pem",
		"TEMPORAL_TLS_SERVER_NAME=" + cloudHost,
	}, "serve"))
	results := tm.oneByOne(scripted.Run("cat " + profile + " " + tm.root + "/copy"))()
	assert.Contains(t, results[0].Text, "before")
	tm.requireInNoPrompt("planted words")
	tm.requireInNoPrompt(cloudKey)
}

func TestANamespaceBelongsToOneStore(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.mention(ana, "first"), "first")
	tm.set(settings{"data_dir": t.TempDir(), "database.url": ""})
	refusal := func() error {
		other, err := workers.Start(t.Context(), tm.config(), nil, slog.New(slog.DiscardHandler))
		if err != nil {
			return err
		}
		defer other.Stop()
		select { // Temporal was slow to answer
		case err = <-other.Refused():
		case <-time.After(patience):
		}
		return err
	}
	require.ErrorContains(t, refusal(), "belongs to another superagent's store")
	assert.Contains(t, tm.doctorOnTemporal().Advice, "terminate")
	tm.requireOnly(tm.mention(ana, "second"), "second")
}

func TestAStoreHasOneTemporal(t *testing.T) {
	tm := prepare(t, settings{"database.url": testkit.Postgres(t), "watchdog.interval": "3s"})
	first, url := tm.serveFrom(tm.file(), nil)
	tm.reach(url)
	tm.requireOnly(tm.mention(ana, "hello"), "hello")
	other, _ := newNamespace(t)
	tm.set(settings{"data_dir": t.TempDir(), "temporal.namespace": other})
	_, url = tm.serveFrom(tm.file(), nil)
	tm.reach(url)
	tm.await("the first server to give way", func() bool {
		return strings.Contains(first.printed(), "with a different Temporal or namespace")
	})
	require.EqualError(t, first.cmd.Wait(), "exit status 1")
	tm.requireOnly(tm.mention(ana, "run: echo still here"), "still here")
}

func TestAServerStartsWhileTemporalIsDown(t *testing.T) {
	tm := prepare(t)
	l := tm.listen()
	between := tm.carry(l, temporalAddress, nil)
	between.setDown(true)
	tm.set(settings{"temporal.address": l.Addr().String()})
	tm.start()
	thread := tm.mention(ana, "run: echo kept")
	assert.Equal(t, "ok\n", fetch(tm, tm.url+"/readyz"))
	assert.Contains(t, fetch(tm, tm.url+"/metrics"), "superagent_temporal_up 0")
	between.setDown(false)
	tm.requireOnly(thread, "kept")
	tm.stop()
}
