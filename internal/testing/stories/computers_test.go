package stories

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
)

// computer is somewhere that the real superagent-machine runs.
type computer struct {
	tm              *team
	name, dir, root string
	env             []string
}

// newComputer has not joined. Its mode is open, unless policy says otherwise.
func (tm *team) newComputer(name string, policy settings) *computer {
	c := &computer{tm: tm, name: name, dir: tm.TempDir(), root: tm.TempDir()}
	tm.Cleanup(func() { // a job or a git may outlive the daemon, and still be writing
		tm.await("the folders of "+name+" to be removed", func() bool {
			return errors.Join(os.RemoveAll(c.dir), os.RemoveAll(c.root)) == nil
		})
	})
	c.env = []string{"HOME=" + c.dir, "PATH=" + os.Getenv("PATH")}
	all := settings{"data_dir": c.data(), "roots": []string{c.root}, "mode": "open"}
	for key, value := range policy {
		all[key] = value
	}
	text, err := json.Marshal(all)
	require.NoError(tm, err)
	require.NoError(tm, os.WriteFile(c.file(), text, 0o600))
	return c
}

// joinComputer adds a machine and joins it, with the real commands.
func (tm *team) joinComputer(name, owner string, policy settings) *computer {
	c := tm.newComputer(name, policy)
	c.must("join", tm.machineCommand("add", name, "--owner", owner))
	return c
}

// machineCommand runs "superagent machine", and returns the last line that it printed.
func (tm *team) machineCommand(arguments ...string) string {
	tm.Helper()
	out, err := tm.command("", "superagent", append([]string{"machine", "--config", tm.file()}, arguments...)...)
	require.NoError(tm, err, out)
	lines := strings.Split(strings.TrimSpace(out), "\n")
	return lines[len(lines)-1]
}

func (c *computer) file() string { return filepath.Join(c.dir, "machine.json") }
func (c *computer) data() string { return filepath.Join(c.dir, "data") }

func (c *computer) cmd(ctx context.Context, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program(c.tm, "superagent-machine"), append(arguments, "--config", c.file())...)
	cmd.Env = c.env
	return cmd
}

func (c *computer) try(arguments ...string) (string, error) {
	require.NoError(c.tm, buildPrograms()) // which is no part of the wait
	ctx, cancel := context.WithTimeout(c.tm.Context(), patience)
	defer cancel()
	out, err := c.cmd(ctx, arguments...).CombinedOutput()
	return string(out), err
}

func (c *computer) must(arguments ...string) string {
	c.tm.Helper()
	out, err := c.try(arguments...)
	require.NoError(c.tm, err, out)
	return out
}

func (c *computer) refuses(why string, arguments ...string) {
	c.tm.Helper()
	out, err := c.try(arguments...)
	require.Error(c.tm, err, out)
	require.Contains(c.tm, out, why)
}

// switchOn starts the daemon, and waits until it has connected.
func (c *computer) switchOn() *process {
	p := &process{cmd: c.cmd(context.Background(), "run")}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	require.NoError(c.tm, p.cmd.Start())
	c.tm.Cleanup(func() {
		p.kill()
		if c.tm.Failed() {
			c.tm.Log(c.name, "printed:\n", p.printed())
		}
	})
	c.tm.await(c.name+" to connect", func() bool { return strings.Contains(p.printed(), "msg=connected") })
	return p
}

func (c *computer) written(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.root, name))
	return strings.TrimSpace(string(text))
}

func (c *computer) release() {
	require.NoError(c.tm, os.WriteFile(filepath.Join(c.root, "released"), nil, 0o600))
}

func (tm *team) awaitMachine(name string, state store.MachineState) {
	tm.Helper()
	tm.await(name+" to be "+string(state), func() bool {
		return read(tm, func(tx *store.Tx) bool {
			m, _ := tx.Machines.Find(name)
			return m.State(tx.Now) == state
		})
	})
}

// awaitCard waits for a message in Ana's DM whose blocks hold some words.
func (tm *team) awaitCard(words string) message {
	tm.Helper()
	var cards []message
	tm.await("a card with "+words, func() bool {
		cards = tm.slack.Messages(func(m message) bool {
			return m.Channel == fakeslack.DM(ana) && strings.Contains(string(m.Blocks), words)
		})
		return len(cards) > 0
	})
	return cards[0]
}

// network carries a listener's connections to the gateway, and can fail as networks do.
type network struct {
	mu    sync.Mutex
	down  bool
	links []*networkLink
}

type networkLink struct {
	near, far net.Conn
	// silent leaves the gateway's end open, with nobody there.
	silent atomic.Bool
}

// carry passes each connection on once greet, if there is one, has accepted it.
func (tm *team) carry(l net.Listener, gateway string, greet func(net.Conn) bool) *network {
	n := &network{}
	tm.Cleanup(func() {
		_ = l.Close()
		n.setDown(true)
	})
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			go func() {
				defer near.Close()
				if greet == nil || greet(near) {
					n.connect(tm.Context(), near, gateway)
				}
			}()
		}
	}()
	return n
}

func (n *network) connect(ctx context.Context, near net.Conn, gateway string) {
	far, err := new(net.Dialer).DialContext(ctx, "tcp", gateway)
	if err != nil {
		return
	}
	link := &networkLink{near: near, far: far}
	n.mu.Lock()
	down := n.down
	n.links = append(n.links, link)
	n.mu.Unlock()
	if !down {
		go func() {
			_, _ = io.Copy(near, far)
			_ = near.Close()
		}()
		_, _ = io.Copy(far, near)
	}
	if !link.silent.Load() {
		_ = far.Close()
	}
}

func (n *network) setDown(down bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down = down
	if down {
		for _, link := range n.links {
			_, _ = link.near.Close(), link.far.Close()
		}
	}
}

// vanish drops the machine's end of every connection without the gateway hearing of it.
func (n *network) vanish() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, link := range n.links {
		link.silent.Store(true)
		_ = link.near.Close()
	}
}

func (tm *team) listen() net.Listener {
	l, err := new(net.ListenConfig).Listen(tm.Context(), "tcp", "127.0.0.1:0")
	require.NoError(tm, err)
	return l
}

// behindNetwork has machines reach the gateway through a network. Call it before the server starts.
func (tm *team) behindNetwork() *network {
	l, gateway := tm.listen(), spareAddr(tm)
	tm.set(settings{"gateway.addr": gateway, "gateway.public_addr": l.Addr().String()})
	return tm.carry(l, gateway, nil)
}
