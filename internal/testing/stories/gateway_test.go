package stories

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/taskqueue/v1"
	ws "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"superagent/internal/machine"
	"superagent/internal/machine/uplink"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
)

// direct uses a computer's token without its daemon.
func (c *computer) direct() (*uplink.Link, ws.WorkflowServiceClient) {
	member, err := uplink.Load(c.data())
	require.NoError(c.tm, err)
	link, err := uplink.Dial(member)
	require.NoError(c.tm, err)
	c.tm.Cleanup(link.Close)
	temporal, err := link.Temporal(slog.New(slog.DiscardHandler))
	require.NoError(c.tm, err)
	c.tm.Cleanup(temporal.Close)
	return link, temporal.WorkflowService()
}

func pollOf(name string) *ws.PollActivityTaskQueueRequest {
	return &ws.PollActivityTaskQueueRequest{TaskQueue: &taskqueue.TaskQueue{Name: name}}
}

func TestATokenReachesOnlyItsOwnMachinesWork(t *testing.T) {
	tm, ctx := newTeam(t), t.Context()
	_, anas := tm.joinComputer("anas", ana, nil).direct()
	other := tm.joinComputer("bens", ben, nil)
	bensLink, bens := other.direct()
	tm.mention(ana, "run: echo private")
	for _, queue := range []string{"machine/anas", "machine/local", "agents", "llm", "/_sys/machine/anas/1"} {
		_, err := bens.PollActivityTaskQueue(ctx, pollOf(queue))
		assert.ErrorContains(t, err, "may poll only machine/bens")
	}

	task, err := anas.PollActivityTaskQueue(ctx, pollOf("machine/anas"))
	require.NoError(t, err)
	for _, token := range [][]byte{task.GetTaskToken(), task.GetTaskToken()[sha256.Size:], nil} {
		_, completed := bens.RespondActivityTaskCompleted(ctx,
			&ws.RespondActivityTaskCompletedRequest{TaskToken: token})
		_, failed := bens.RespondActivityTaskFailed(ctx, &ws.RespondActivityTaskFailedRequest{TaskToken: token})
		_, cancelled := bens.RespondActivityTaskCanceled(ctx, &ws.RespondActivityTaskCanceledRequest{TaskToken: token})
		_, beat := bens.RecordActivityTaskHeartbeat(ctx, &ws.RecordActivityTaskHeartbeatRequest{TaskToken: token})
		for _, err := range []error{completed, failed, cancelled, beat} {
			assert.ErrorContains(t, err, "was not handed that task")
		}
	}
	_, err = anas.RecordActivityTaskHeartbeat(ctx,
		&ws.RecordActivityTaskHeartbeatRequest{TaskToken: task.GetTaskToken()})
	require.NoError(t, err)

	var call string
	require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(task.GetInput(), &call))
	_, err = bensLink.Confirm(ctx, call)
	for _, err := range []error{
		err, bensLink.Update(ctx, call, machine.Update{State: machine.Done}), bensLink.Decide(ctx, call, machine.Once),
		bensLink.Cancel(ctx, call),
	} {
		assert.ErrorContains(t, err, "no such call")
	}

	member, err := uplink.Load(other.data())
	require.NoError(t, err)
	conn, err := grpc.NewClient(member.Addr,
		grpc.WithTransportCredentials(credentials.NewTLS(uplink.TLS(member.Fingerprint))))
	require.NoError(t, err)
	defer conn.Close()
	invoke := func(method string, protocol int, token string) error {
		ctx := metadata.AppendToOutgoingContext(ctx, uplink.ProtocolHeader, fmt.Sprint(protocol), uplink.TokenHeader,
			token)
		return conn.Invoke(ctx, "/"+ws.WorkflowService_ServiceDesc.ServiceName+"/"+method, &emptypb.Empty{},
			&emptypb.Empty{})
	}
	var served []string
	for _, method := range ws.WorkflowService_ServiceDesc.Methods {
		if status.Code(invoke(method.MethodName, uplink.Protocol, member.Token)) != codes.PermissionDenied {
			served = append(served, method.MethodName)
		}
	}
	assert.ElementsMatch(t, []string{"GetSystemInfo", "DescribeNamespace", "ShutdownWorker"}, served,
		"which the gateway answers itself")
	assert.Equal(t, codes.Unauthenticated, status.Code(invoke("GetSystemInfo", uplink.Protocol, "")))
	assert.ErrorContains(t, invoke("GetSystemInfo", uplink.OldestProtocol-1, member.Token),
		"this superagent-machine is too old")
	assert.ErrorContains(t, invoke("GetSystemInfo", uplink.Protocol+1, member.Token), "the server is too old")
}

func TestCodesAndTokensEnd(t *testing.T) {
	tm := newTeam(t, settings{"database.url": testkit.Postgres(t)})
	laptop := tm.newComputer("laptop", nil)
	laptop.refuses("has not joined", "run")
	laptop.refuses("has expired", "join", tm.machineCommand("add", "laptop", "--owner", ana, "--expires", "1ms"))
	code := tm.machineCommand("add", "laptop", "--owner", ana)
	laptop.refuses("not a whole join code", "join", code[:len(code)-4])
	elsewhere, err := machine.ParseJoinCode(code)
	require.NoError(t, err)
	elsewhere.Fingerprint = uplink.Fingerprint([]byte("another certificate"))
	laptop.refuses("not the one in the join code", "join", elsewhere.String())
	laptop.must("join", code)
	laptop.refuses("already been used", "join", code)

	shutOut := func(daemon *process) {
		tm.await("the daemon's open polls to end", func() bool {
			return strings.Contains(daemon.printed(), "revoked or replaced")
		})
		require.Error(t, daemon.cmd.Wait())
	}
	daemon := laptop.switchOn()
	code = tm.machineCommand("rotate", "laptop")
	shutOut(daemon)
	waited := tm.mention(ana, "run: echo rotated")
	tm.awaitReply(waited, "not joined")
	laptop.must("join", code)
	daemon = laptop.switchOn()
	tm.requireOnly(waited, "not joined", "exit 0: rotated")

	running := tm.mention(ana, "run: "+untilReleased)
	tm.awaitWaiting("the job")
	tm.machineCommand("revoke", "laptop")
	shutOut(daemon)
	tm.requireOnly(running, "has been revoked")
	assert.Regexp(t, `^laptop +slack:U0ANA +no +revoked `, tm.machineCommand("list"))
	out, err := tm.command("", "superagent", "machine", "add", "laptop", "--owner", ben)
	require.Error(t, err)
	assert.Contains(t, out, "is taken")
}

// authority returns a certificate for localhost and 127.0.0.1, in files. It is its own root.
func (tm *team) authority() (certificate tls.Certificate, certFile, keyFile string) {
	if runtime.GOOS != "linux" {
		testkit.Missing(tm, "only Linux takes its roots from SSL_CERT_FILE")
	}
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(tm, err)
	template := &x509.Certificate{
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotAfter: time.Now().Add(time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(tm, err)
	certificate = tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	require.NoError(tm, err)
	certFile, keyFile = filepath.Join(tm.dir, "cert.pem"), filepath.Join(tm.dir, "key.pem")
	require.NoError(tm, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{
		Type: "CERTIFICATE", Bytes: certificate.Certificate[0],
	}), 0o600))
	require.NoError(tm, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return certificate, certFile, keyFile
}

func TestAMachineConnectsThroughAnIngress(t *testing.T) {
	tm := prepare(t)
	certificate, certFile, _ := tm.authority()
	ingress := tls.NewListener(tm.listen(), &tls.Config{
		Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2"},
	})
	gateway := spareAddr(t)
	tm.carry(ingress, gateway, nil)
	tm.set(settings{"gateway.addr": gateway, "gateway.public_addr": ingress.Addr().String(), "gateway.plain": true})
	tm.start()
	laptop, code := tm.newComputer("laptop", nil), tm.machineCommand("add", "laptop", "--owner", ana)
	laptop.refuses("unknown authority", "join", code)
	laptop.env = append(laptop.env, "SSL_CERT_FILE="+certFile)
	laptop.must("join", code)
	laptop.switchOn()
	tm.requireOnly(tm.mention(ana, "run: pwd"), laptop.root)
}

func TestAMachineConnectsThroughAProxy(t *testing.T) {
	tm := prepare(t)
	_, certFile, keyFile := tm.authority()
	proxy, gateway := tm.listen(), spareAddr(t)
	// Go sends "localhost" past any proxy, but not "LOCALHOST". Nothing listens there, so only the proxy gets through.
	public := strings.Replace(spareAddr(t), "127.0.0.1", "LOCALHOST", 1)
	tm.carry(proxy, gateway, func(c net.Conn) bool {
		r, err := http.ReadRequest(bufio.NewReader(c))
		if err != nil || r.Method != http.MethodConnect || r.Host != public {
			return false
		}
		_, err = fmt.Fprint(c, "HTTP/1.1 200 OK\r\n\r\n")
		return err == nil
	})
	tm.set(settings{
		"gateway.addr": gateway, "gateway.public_addr": public,
		"gateway.cert_file": certFile, "gateway.key_file": keyFile,
	})
	tm.start()
	laptop := tm.newComputer("laptop", nil)
	laptop.env = append(laptop.env, "SSL_CERT_FILE="+certFile, "HTTPS_PROXY=http://"+proxy.Addr().String())
	laptop.must("join", tm.machineCommand("add", "laptop", "--owner", ana))
	laptop.switchOn()
	tm.requireOnly(tm.mention(ana, "run: pwd"), laptop.root)
}

func TestInstallingKeepsTheOwnersPathForTheService(t *testing.T) {
	if runtime.GOOS != "linux" {
		testkit.Missing(t, "the stand-in is for systemd")
	}
	tm, tools := newTeam(t), t.TempDir()
	laptop := tm.joinComputer("laptop", ana, nil)
	require.NoError(t, os.WriteFile(filepath.Join(tools, "systemctl"),
		[]byte("#!/bin/sh\necho \"$*\" >> "+laptop.root+"/asked\n"), 0o700))
	bare := laptop.env
	laptop.env = append(slices.Clone(bare), "PATH="+tools+":"+os.Getenv("PATH"), "PIP_TIMEOUT=9", "NEXUS_PASS=used",
		"OTHER_PASS=unused")
	require.NoError(t, os.Mkdir(filepath.Join(laptop.dir, ".m2"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(laptop.dir, ".m2/settings.xml"),
		[]byte("<settings><servers><server><password>${env.NEXUS_PASS}</password></server></servers></settings>"),
		0o600))
	laptop.must("install")
	unitFile := filepath.Join(laptop.dir, ".config/systemd/user/superagent-machine.service")
	unit, err := os.ReadFile(unitFile)
	require.NoError(t, err)
	assert.Contains(t, string(unit),
		fmt.Sprintf("ExecStart=%q \"run\" \"--config\" %q\n", program(t, "superagent-machine"), laptop.file()))
	assert.Contains(t, string(unit), "Environment=\"PIP_TIMEOUT=9\"\nEnvironment=\"NEXUS_PASS=used\"\n")
	assert.NotContains(t, string(unit), "OTHER_PASS")
	assert.Contains(t, laptop.written("asked"), "--user enable --now superagent-machine")
	laptop.must("uninstall")
	assert.NoFileExists(t, unitFile)

	laptop.env = bare
	laptop.switchOn()
	tm.awaitMachine("laptop", store.Online)
	tm.requireOnly(tm.mention(ana, "run: command -v systemctl"), tools)
}
