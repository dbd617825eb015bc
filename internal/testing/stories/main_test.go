package stories

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"

	"superagent/internal/config"
	"superagent/internal/temporal/embedded"
	"superagent/internal/testing/testkit"
)

// The stories share one Temporal server, and each has a namespace of its own.
// To them it is an outside one. Those with ownTemporal have the embedded one as it ships.
var temporalAddress, scratch string

func TestMain(m *testing.M) {
	for _, name := range []string{"GOGC", "ANTHROPIC_API_KEY", "DEEPSEEK_API_KEY", "OPENAI_API_KEY"} {
		_ = os.Unsetenv(name)
	}
	debug.SetGCPercent(400) // the server's garbage is otherwise a tenth of the stories' time
	var err error
	if scratch, err = os.MkdirTemp("", "stories"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	_ = os.Setenv("ZONEINFO", scratch) // for time zones that stories make up
	start := startEmbedded
	if onCluster {
		start = startExternal
	}
	stop, err := start(context.Background())
	if err != nil {
		log.Panic(err)
	}
	defer stop()
	m.Run()
}

func startEmbedded(ctx context.Context) (stop func(), err error) {
	server, err := embedded.Start(ctx, embedded.Options{
		DataDir: scratch, UIPort: -1, Namespace: "default", Log: slog.New(slog.DiscardHandler), Throwaway: true,
	})
	if err != nil {
		return nil, err
	}
	temporalAddress = server.Settings(config.Temporal{}).Address
	return server.Stop, nil
}

func newNamespace(t testing.TB) (string, client.Client) {
	name := "story-" + rand.Text()
	c, err := client.Dial(client.Options{
		HostPort: temporalAddress, Namespace: name, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	_, err = c.WorkflowService().RegisterNamespace(t.Context(), &workflowservice.RegisterNamespaceRequest{
		Namespace: name, WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
	})
	require.NoError(t, err)
	// The server runs a worker for each namespace until it is deleted, and hundreds would slow it down.
	t.Cleanup(func() {
		deletion := &workflowservice.UpdateNamespaceRequest{
			Namespace: name, UpdateInfo: &namespace.UpdateNamespaceInfo{State: enums.NAMESPACE_STATE_DELETED},
		}
		// It is refused while another story changes its own namespace.
		assert.EventuallyWithT(t, func(attempt *assert.CollectT) {
			_, err := c.WorkflowService().UpdateNamespace(context.WithoutCancel(t.Context()), deletion)
			assert.NoError(attempt, err)
		}, patience, 50*time.Millisecond)
	})
	return name, c
}

// release is the version of the real binaries.
const release = "v9.8.7"

// programs outlasts a run, so that the next one links only what has changed. "make dist" finds them there too.
var programs = filepath.Join(testkit.Root(), "bin", "stories", runtime.GOOS+"_"+runtime.GOARCH)

var buildPrograms = sync.OnceValue(func() error {
	build := exec.CommandContext(context.Background(), "make", "build", "BIN="+programs, "VERSION="+release)
	build.Dir = testkit.Root()
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// program returns the path of a real binary.
func program(t testing.TB, name string) string {
	require.NoError(t, buildPrograms())
	return filepath.Join(programs, name)
}

// storyLog falls silent when its story ends. A job may outlive that, and the testing package panics at a late line.
type storyLog struct {
	mu  sync.Mutex
	out io.Writer
}

func newStoryLog(t testing.TB) *storyLog {
	l := &storyLog{out: t.Output()}
	t.Cleanup(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.out = io.Discard
	})
	return l
}

func (l *storyLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.out.Write(line)
}
